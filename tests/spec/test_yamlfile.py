import pytest

from plugsmith.errors import UserError
from plugsmith.spec import yamlfile

CLEAN = "name: 한글\nversion: 1.10\nlist:\n  - no\n  - 0x10\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
        f"---\n{CLEAN}---\n".encode(),
        CLEAN.replace("list:\n", "list:\n  -\n").encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(saved):
    document = yamlfile.parse(saved, "f")
    assert document.data == {"name": "한글", "version": "1.10", "list": ["no", "0x10"]}


def test_each_value_knows_its_line():
    document = yamlfile.parse("a: 1\nList:\n  - x: 1\n  - x: 2\n    y-z: 3\n", "f")
    assert document.where(("list", 1, "y_z")) == "f:5"
    assert document.where(("list", 1, "absent")) == "f:4"


def test_aliases_and_merges_are_followed():
    data = yamlfile.parse("a: &a {x: 1, y: 1}\nb: {<<: *a, y: 2}\n", "f").data
    assert data["b"] == {"x": "1", "y": "2"}


def laughs(first):
    return f"a0: &a0 {first}\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}*a{n}]\n" for n in range(12))


REFUSED = {
    "duplicate key": ("a: 1\nb: 2\na: 3\n", "f:3", "already on line 1"),
    "tab": ("a:\n\t- b\n", "f:2", "not valid YAML"),
    "colon in a value": ("a: b: c\n", "f:1", "not valid YAML"),
    "unquoted glob": ("a: [*py]\n", "f:1", "alias"),
    "tag": ("a: !important\n", "f:1", "tag"),
    "jinja": ("a: {{ b }}\n", "f:1", "key that is not text"),
    "two documents": ("a: 1\n---\nb: 2\n", "f:3", "second YAML document"),
    "legacy encoding": ("a: b\nc: 한글\n".encode("cp949"), "f:2", "not UTF-8"),
    "too large": ("a: " + "x" * yamlfile.MAX_BYTES, "f", "larger than 2 MB"),
    "too deep": ("[" * 100_000, "f:1", "32 levels"),
    "too deep by aliases": ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99)), "f:33", "32"),
    "exploding aliases": (laughs("x"), "f:6", "too large"),
    "exploding text": (laughs("x" * 100_000), "f:3", "too large"),
    "alias of itself": ("a: &a [*a]\n", "f:1", "alias"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_file_is_refused_with_its_place_and_cause(case):
    source, where, cause = REFUSED[case]
    with pytest.raises(UserError) as caught:
        yamlfile.parse(source, "f")
    assert (caught.value.where, cause in caught.value.what, bool(caught.value.fix)) == (where, True, True)


@pytest.mark.parametrize(
    ("source", "fix"),
    [
        ("a:\n\t- b\n", "a tab"),
        ("a:\xa0b\nc: d\n", "no-break space"),
        ("```yaml\na: b\n```\n", "Markdown fence"),
        ("a: b\n<<<<<<< ours\nc: d\n", "merge conflict"),
        ('content: "\\d+"\n', "single quotes"),
    ],
)
def test_a_slip_that_is_hard_to_see_is_named(source, fix):
    with pytest.raises(UserError) as caught:
        yamlfile.parse(source.encode(), "f")
    assert fix in caught.value.fix
