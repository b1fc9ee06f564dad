"""Values that are pasted from a web page, or that hold only a separator."""

import re

import pytest

from plugsmith.errors import UserError
from plugsmith.spec import yamlfile
from plugsmith.spec.base import build
from plugsmith.spec.spellings.regexes import read_regex
from plugsmith.spec.spellings.statements import read_statement
from plugsmith.spec.wiring import Wiring


def refusal(text):
    with pytest.raises(UserError) as caught:
        build(Wiring, yamlfile.parse(text, "f"))
    return caught.value.what


@pytest.mark.parametrize("read", [read_regex, read_statement])
def test_a_no_break_space_between_words_matches_a_plain_one_too(read):
    assert re.search(read("drop\xa0table"), "drop table users")


@pytest.mark.parametrize("pattern", ["\xa0", "\u200b|\xa0|\u2028", "[\xa0\u202f]", "\\d\xa0\\d"])
def test_a_pattern_for_the_no_break_space_itself_matches_no_plain_one(pattern):
    assert re.search(read_regex(pattern), "1\xa02")
    assert not re.search(read_regex(pattern), "1 2")


def test_a_no_break_space_after_a_program_is_named():
    assert "no-break space" in refusal("hooks: [{name: h, when: stop, run: pnpm\xa0test}]")


@pytest.mark.parametrize("keys", ["command: git, flags: ''", "preset: protected-branch, branches: ','", "tool: '|'"])
def test_a_value_that_names_nothing_is_refused(keys):
    assert "names nothing" in refusal(f"guards: [{{name: g, {keys}}}]")


def test_an_alias_of_an_empty_value_is_no_item():
    assert yamlfile.parse("a: &a\nb: [*a, x]\n", "f").data == {"a": None, "b": ["x"]}
