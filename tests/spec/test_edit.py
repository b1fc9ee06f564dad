import pytest

from plugsmith.errors import UserError
from plugsmith.spec import edit, yamlfile

ITEM = {"name": "n", "flags": ["-A"]}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "guards:\n  - name: n\n    flags: [-A]\n"),
        ("# only a comment", "# only a comment\nguards:\n  - name: n\n    flags: [-A]\n"),
        ("format: 1 # one", "format: 1 # one\nguards:\n  - name: n\n    flags: [-A]\n"),
        ("format: 1\n...\n", "format: 1\nguards:\n  - name: n\n    flags: [-A]\n...\n"),
        ("guards: # none\nshell: sh\n", "guards: # none\n  - name: n\n    flags: [-A]\nshell: sh\n"),
        ("guards: [] # none\n", "guards: # none\n  - name: n\n    flags: [-A]\n"),
        ("Guards: ~\n", "Guards:\n  - name: n\n    flags: [-A]\n"),
        ("guards:\n- git # a\n\n# b\nshell: sh\n", "guards:\n- git # a\n- name: n\n  flags: [-A]\n\n# b\nshell: sh\n"),
        ("guards:\n    - m: |\n        x\n", "guards:\n    - m: |\n        x\n    - name: n\n      flags: [-A]\n"),
        ("guards: [git, ] # a\n", "guards: [git, {name: n, flags: [-A]}, ] # a\n"),
        ("guards: git\n", "guards: [git, {name: n, flags: [-A]}]\n"),
        ("guards:\n  a: 1 # a\n  b: 2\n", "guards:\n  - a: 1 # a\n    b: 2\n  - name: n\n    flags: [-A]\n"),
        ('{"format": 1}', '{"format": 1, guards: [{name: n, flags: [-A]}]}'),
        ('{"guards": []}', '{"guards":  [{name: n, flags: [-A]}]}'),
    ],
)
def test_an_item_is_inserted_and_the_rest_stays(before, after):
    assert edit.append(before.encode(), "f", "guards", ITEM).decode() == after


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_encoding_and_line_ends_stay(encoding, newline):
    before = "# 한글 😀\nguards:\n  - git\n"
    edited = edit.append(before.replace("\n", newline).encode(encoding), "f", "guards", {"name": "가"})
    assert edited == f"{before}  - name: 가\n".replace("\n", newline).encode(encoding)


@pytest.mark.parametrize(
    "text", ["no", "1.10", "null", "~", "a: b", "#", "- x", "*a", "a\nb\n", " x ", "\x85\u2028\x1b", "'\""]
)
def test_any_text_reads_back_as_itself(text):
    for before in (b"", b"guards: [git]"):
        edited = edit.append(before, "f", "guards", {"message": text, "paths": [text]})
        assert yamlfile.parse(edited, "f").data["guards"][-1] == {"message": text, "paths": [text]}


def test_a_value_is_set_replaced_and_emptied():
    first = edit.assign(b"format: 1\n", "f", "template", "git@example.com:a/b.git@v1")
    assert yamlfile.parse(first, "f").data["template"] == "git@example.com:a/b.git@v1"
    assert edit.assign(b"template: a # why\nb: 1\n", "f", "template", "c") == b"template: c # why\nb: 1\n"
    assert edit.assign(b"template: a # why\n", "f", "template", None) == b"template: # why\n"


def test_an_edit_that_would_change_something_else_is_refused():
    with pytest.raises(UserError, match="cannot be changed safely") as caught:
        edit.append(b"guards: &same [a]\nhooks: *same\n", "f", "guards", ITEM)
    assert "name: n" in caught.value.detail
