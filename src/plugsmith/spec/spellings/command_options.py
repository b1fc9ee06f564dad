"""Reads the options in a guarded command, and those under a guard's `flags`."""

import itertools
import re
import shlex

from plugsmith.spec.base import Problem, split_words
from plugsmith.spec.spellings.commands import with_plain_dashes
from plugsmith.spec.spellings.text import alternatives, as_typed, split_at

_OPTION = re.compile(r"--?[\w*][\w.:*?@+-]*")
_BETWEEN_FLAGS = re.compile(r"(?<=\S)[,|/] *(?=-)")  # `-f,--force` and `-f/--force`
_LIST_OF_VALUES = re.compile(r"\w[\w*.-]*(?:,\w[\w*.-]*)+")
_REGEX_SIGNS = re.compile(r"^\^|\$$|\.[*+]$|\|")


def refuse_odd_options(words: list[str]) -> None:
    for word in itertools.takewhile(lambda word: word != "--", words):
        if word.startswith("-") and word != "-":
            _refuse_odd_option(word)


def _refuse_odd_option(word: str) -> None:
    if not _OPTION.fullmatch(word.partition("=")[0]):
        raise Problem(
            f"{word:.80} is not one option.",
            "Write each with its dashes, such as `flags: [--force, -f]`.",
        )


def listed_values(value: str) -> list[str]:
    """`prod` and `staging` for `prod,staging`. Any other text is one value."""
    return value.split(",") if _LIST_OF_VALUES.fullmatch(value) else [value]


def read_flags(entry: str) -> list[list[str]]:
    """The words of each flag in the entry. `-n a,b` gives `-n=a`, `-n=b` and also `-n a,b`."""
    flags = []
    for flag in _with_braces_expanded(_split_flags(entry)):
        name, _, value = "=".join(flag).partition("=")
        _refuse_odd_option("=".join(flag))
        if _REGEX_SIGNS.search(value):
            what = f"{entry:.80} looks like a regular expression, and a value is a glob."
            fix = "Write * for any text and {a,b} for a choice, as in --context=prod*."
            raise Problem(what, fix)
        values = listed_values(value)
        if len(values) > 1:
            flags += [[f"{name}={each}"] for each in values]
        flags.append(flag)
    return flags


def _split_flags(entry: str) -> list[list[str]]:
    """`-f, -n prod` gives `[["-f"], ["-n", "prod"]]`."""
    text = _BETWEEN_FLAGS.sub(" ", with_plain_dashes(as_typed(entry)))
    words = [word for line in split_at("\n", text) for word in split_words(line)]
    flags: list[list[str]] = []
    takes_value = False
    for word in words:
        if word.startswith("-"):
            flags.append([word])
            takes_value = "=" not in word
        elif takes_value:
            flags[-1].append(word)
            takes_value = False
        else:
            fix = "Write each flag with its dashes, such as [--all, -A]."
            raise Problem(f"{word:.80} is not a flag.", fix)
    return flags


def _with_braces_expanded(flags: list[list[str]]) -> list[list[str]]:
    return [split_words(choice) for flag in flags for choice in alternatives(shlex.join(flag))]
