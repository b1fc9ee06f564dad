import pytest
from commands import write_tree

from plugsmith.errors import UserError
from plugsmith.spec.scenario import read_scenarios

CLEAN = "- {name: 강제 push, bash: git push --force, expect: block}\n- {read: .env, expect: ask}\n"


def read(tmp_path, content, name="a.yaml"):
    return [scenario for _, scenario in read_scenarios(write_tree(tmp_path, {f"tests/{name}": content}))]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.yaml", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("a.yaml", CLEAN.encode("utf-16")),
        ("a.yaml", CLEAN.replace("expect: block", "Expect: BLOCK, message: ")),
        ("A.YML", f"---\n{CLEAN}-\n"),
    ],
)
def test_a_file_as_people_save_it(tmp_path, name, content):
    scenarios = read(tmp_path, content, name)
    assert [(each.title, each.expect) for each in scenarios] == [
        ("강제 push", "block"),
        ("read .env needs confirmation", "ask"),
    ]


def test_one_scenario_needs_no_list_and_an_empty_file_has_none(tmp_path):
    assert read(tmp_path, "# later\n") == []
    assert [each.call for each in read(tmp_path, "bash: true\nexpect: allow\n")] == [("Bash", {"command": "true"})]


def test_tool_input_has_types_only_where_nothing_is_lost(tmp_path):
    given = "{n: 5, x: -0.5, on: True, quoted: '5', version: 1.10, zip: 007, word: no, list: [1], content: 5}"
    [scenario] = read(tmp_path, f"- {{tool: mcp__a__b, input: {given}, expect: allow}}")
    words = {"quoted": "5", "version": "1.10", "zip": "007", "word": "no", "content": "5"}
    assert scenario.call == ("mcp__a__b", {"n": 5, "x": -0.5, "on": True, "list": [1]} | words)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("{bash: ls}", "expect is missing"),
        ("{bash: ls, expect: blocked}", "Did you mean block?"),
        ("{bsh: ls, expect: block}", "Did you mean bash?"),
        ("{command: ls, expect: block}", "Write `bash:`"),
        ("{expect: block}", "nothing to try"),
        ("{bash: ls, read: a, expect: block}", "has bash and read"),
        ("{bash: ls, content: a, expect: block}", "content does nothing beside bash"),
        ("{bash: ls, expect: allow, message: hi}", "gets no message"),
        ("{bash: [ls], expect: allow}", "bash must be text"),
        ("{tool: Bsh, expect: block}", "Did you mean Bash?"),
        ("{tool: [Read, Write], expect: block}", "one tool"),
        ("{skill: 'p:*', expect: block}", "is a pattern"),
        ("{bash: ls, files: {../a: b}, expect: block}", "outside the scratch"),
        ("{bash: ls, files: {/a: b}, expect: block}", "outside the scratch"),
        ("git push", "must be keys with values"),
    ],
)
def test_a_slip_is_named_with_its_line(tmp_path, line, said):
    with pytest.raises(UserError) as refusal:
        read(tmp_path, f"- {{bash: ls, expect: allow}}\n- {line}\n")
    assert refusal.value.where.endswith("tests/a.yaml:2")
    assert said in f"{refusal.value.what} {refusal.value.fix}"
