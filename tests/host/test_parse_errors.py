"""A file that does not parse gets a message that names the cause."""

from pathlib import Path

import pytest

from plugsmith.host.frontmatter import read_frontmatter
from plugsmith.host.source import Source, read_json


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("// exported\n{}", "no comments"),
        ('{"a": 1 /* one */}', "no comments"),
        ("```json\n{}\n```", "Markdown fence"),
        ("{\n<<<<<<< ours\n}", "merge conflict"),
        ('{"a":\xa01}', "no-break space"),
        ("{\u201ca\u201d: 1}", "straight double quotes"),
        ('{"a": True}', "lower case"),
        ("\n", "is empty"),
        ('{"a": 1,}', "Trailing comma"),
    ],
)
def test_json(tmp_path, text, cause):
    (tmp_path / "f.json").write_text(text, encoding="utf-8")
    assert cause in read_json(tmp_path / "f.json").parse_error.what


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        ("name:\xa0a\ndescription: b\n", "no-break space", 2),
        ("name: a\ndescription:\xa0b\nmodel: c\n", "no-break space", 3),
        ("```yaml\nname: a\n```\n", "Markdown fence", 2),
        ("name: a\n<<<<<<< ours\nmodel: b\n", "merge conflict", 3),
    ],
)
def test_frontmatter(text, cause, line):
    source = Source(Path("SKILL.md"), f"---\n{text}---\n")
    error = read_frontmatter(source).parse_error
    assert (cause in error.what, source.position(error.offset)[0]) == (True, line)
