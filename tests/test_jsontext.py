import json
import random

import pytest

from plugsmith import jsontext


def random_value(rng, depth=0):
    kind = rng.choice(["object", "list", "scalar"] if depth < 3 else ["scalar"])
    if kind == "object":
        return {key: random_value(rng, depth + 1) for key in rng.sample(["a", "한", 'q"', "z"], rng.randrange(4))}
    if kind == "list":
        return [random_value(rng, depth + 1) for _ in range(rng.randrange(3))]
    return rng.choice([1, 2.5, None, True, "x\n}", "😀"])


@pytest.mark.parametrize("indent", [None, 2, 4, "\t"])
def test_an_edit_changes_one_value_and_removing_it_restores_the_bytes(indent):
    rng = random.Random(1)
    for _ in range(200):
        data, value = {"first": random_value(rng), "list": [random_value(rng)]}, random_value(rng)
        text = json.dumps(data, indent=indent).replace("\n", rng.choice(["\n", "\r\n"]))
        assert jsontext.parse(text).value == data
        added = jsontext.put(text, ("new", "inner"), value)
        assert json.loads(added) == {**data, "new": {"inner": value}}
        assert jsontext.remove(added, ("new",)) == text
        appended = jsontext.put(text, ("list", 1), value)
        assert json.loads(appended)["list"] == [*data["list"], value]
        assert json.loads(jsontext.remove(appended, ("list", 0)))["list"] == [value]


def test_new_entries_take_the_files_indentation_and_line_ends():
    text = '{\r\n\t"n": 1.10\r\n}\r\n'
    assert jsontext.put(text, ("a",), ["한"]) == '{\r\n\t"n": 1.10,\r\n\t"a": [\r\n\t\t"한"\r\n\t]\r\n}\r\n'


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('{\n"a": 1,\n}', 2, "Trailing comma"),
        ("{\n'a': 1}", 2, "double quotes"),
        ('{"a": NaN}', 1, "Expecting value"),
        ("{}\n{}", 2, "Extra data"),
        ("", 1, "Expecting value"),
        ("[1", 1, "Expecting ','"),
        pytest.param("[" * 10_000, 1, "levels deep", id="deep"),
    ],
)
def test_bad_json_is_refused_with_its_line(text, line, cause):
    with pytest.raises(json.JSONDecodeError, match=cause) as caught:
        jsontext.parse(text)
    assert caught.value.lineno == line


@pytest.mark.parametrize("indent", [None, 2])
def test_many_keys_are_set_and_removed_at_once(indent):
    rng = random.Random(2)
    for _ in range(300):
        table = {key: [key] for key in rng.sample("abcdef", rng.randrange(6))}
        changes = {key: rng.choice([None, {"new": key}]) for key in rng.sample("abcdef", rng.randrange(6))}
        edited = jsontext.update(json.dumps({"t": table, "z": 1}, indent=indent), ("t",), changes)
        expected = {key: value for key, value in (table | changes).items() if value is not None}
        assert list(json.loads(edited)["t"].items()) == list(expected.items())
