from pathlib import Path

import pytest
from samples import agent, write_plugin

from plugsmith.host.frontmatter import read_frontmatter
from plugsmith.host.source import Source

READABLE = {
    "a: b": "a: b",
    "*a": "*a",
    "[a] [b]": "[a] [b]",
    "[a, b]": ["a", "b"],
    ",a": ",a",
    "no": "no",
    "True": True,
    "5": 5,
    '"5"': "5",
    "a\n  b": "a b",
    "\n\t- a": ["a"],
    "[a,\n b\n]": ["a", "b"],
    "x\ndescription: y": "y",
    r'"\ud83d\ude80"': "\ufffd\ufffd",
}
UNREADABLE = ['"a" b', "'it's'", "a:", "a\nb", "a\n  b: c", '"a\nb"', "[a,\nb]", r'"\q"', "\n  - *a"]


def read(text):
    return read_frontmatter(Source(Path("a.md"), text))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("written", READABLE)
def test_values(written, line_end):
    text = f"\ufeff---\ndescription: {written}\ntools: Read\n---\n".replace("\n", line_end)
    assert read(text).fields.value == {"description": READABLE[written], "tools": "Read"}


def test_positions_count_characters():
    text = "---\nname: 한글 🚀\ntools: [읽기, Grep]\n---\n"
    span = read(text).fields["tools"].items[1].span
    assert text[span.start : span.end] == "Grep"


def test_it_ends_at_the_first_three_dashes():
    assert read("---\ndescription: a --- b\ntools: Read\n---\n").fields.value == {"description": "a"}


def test_the_host_fails_on_the_same_values(tmp_path, reference_host):
    values = [*READABLE, *UNREADABLE]
    texts = [agent(description=value)["agents/a.md"] for value in values]
    root = write_plugin(tmp_path / "p", {f"agents/a{number}.md": text for number, text in enumerate(texts)})
    reports = reference_host.cli("plugin", "validate", root).stdout.split("Validating agent")
    failed = "".join(report for report in reports if "failed to parse" in report)
    assert [value for number, value in enumerate(values) if f"a{number}.md" in failed] == UNREADABLE
    assert [value for value, text in zip(values, texts, strict=True) if read(text).parse_error] == UNREADABLE
