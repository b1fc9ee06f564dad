import pytest
from commands import write_tree

from plugsmith.compile.rules import compile_rules
from plugsmith.compile.scenarios import scenario_files
from plugsmith.spec.presets import PRESETS
from plugsmith.spec.scenario import read_scenarios
from plugsmith.spec.wiring import Wiring


@pytest.fixture
def derived(tmp_path):
    """The first guard's scenarios as they are read back, by their verdict."""

    def derive(*guards, skills=("deploy",)):
        wiring = Wiring.model_validate({"guards": list(guards)})
        found = {}
        for _, each in read_scenarios(
            write_tree(
                tmp_path, scenario_files(wiring.guards, compile_rules("acme", wiring), wiring.scope("acme", skills))
            )
        ):
            if each.guard == wiring.guards[0].id:
                found.setdefault(each.expect, []).append(
                    each.model_dump(exclude_defaults=True, exclude={"expect", "guard"})
                )
        return found

    return derive


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("action", ["block", "ask", "warn"])
def test_every_rule_of_a_preset_is_shown_both_ways(derived, preset, action):
    found = derived({"preset": preset, "action": action})
    assert found.keys() == {action, "allow"}
    for rule in PRESETS[preset].rules:
        assert ({"bash": rule.stops} in found[action]) != rule.depends_on_files
        assert {"bash": rule.passes} in found["allow"]


@pytest.mark.parametrize(
    ("guard", "stopped"),
    [
        ({"command": "kubectl delete", "flags": ["--all"]}, {"bash": "kubectl delete --all"}),
        ({"command": "dd", "operands": "of=/dev/sd*"}, {"bash": "dd of=/dev/sd"}),
        ({"command": "cat", "operands": "> /dev/sda"}, {"bash": "cat > /dev/sda"}),
        ({"command": "psql", "statement": "^drop table"}, {"bash": "psql <<< 'drop table'"}),
        ({"command": "psql", "statement": "^drop .+", "example": "psql -c 'drop a'"}, {"bash": "psql -c 'drop a'"}),
        ({"command": "env", "remote": True, "shown": True}, {"bash": "docker exec app env"}),
        ({"command": "echo"}, {"bash": "echo"}),
        ({"paths": ["src/**/*.{gen,pb}.[ch]"]}, {"write": "src/example.gen.c"}),
        ({"paths": ["문서 모음/"], "access": "any"}, {"bash": "cat '문서 모음/example.txt'"}),
        ({"paths": ["~/notes/**"]}, {"write": "~/notes/example.txt"}),
        ({"content": r"\bdo not: merge\.|WIP"}, {"write": "example.txt", "content": "do not: merge."}),
        ({"content": "a\\s+b", "example": "a\n\tb # no"}, {"write": "example.txt", "content": "a\n\tb # no"}),
        ({"tool": "mcp__(github|gitlab)__delete_.*"}, {"tool": ["mcp__github__delete_example"]}),
        ({"tool": "mcp__.*"}, {"tool": ["mcp__example__example"]}),
        ({"tool": "Web.*"}, {"tool": ["WebFetch"]}),
        ({"skill": "dep*"}, {"skill": "deploy"}),
        ({"skill": "acme:*"}, {"skill": "deploy"}),
        ({"skill": "vendor:*"}, {"skill": "vendor:example"}),
        ({"skill": "*"}, {"skill": "deploy"}),
        ({"python": "g.py", "tools": "Edit", "example": "null"}, {"write": "example.txt", "content": "null"}),
    ],
)
def test_each_subject_gets_a_call_that_is_stopped_and_one_that_passes(derived, guard, stopped):
    found = derived({"name": "g"} | guard)
    assert stopped in found["block"]
    assert found["allow"]


def test_a_content_pattern_gets_a_text_that_it_matches(derived):
    assert derived({"name": "g", "content": "sk_live_[0-9a-z]+"})["block"] == [
        {"write": "example.txt", "content": "sk_live_a"}
    ]


@pytest.mark.parametrize("guard", [{"content": r"(\d+)-\1"}, {"python": "g.py"}, {"tool": "ExitPlanMode"}])
def test_no_example_is_made_up_where_none_can_be_derived(derived, guard):
    assert derived({"name": "g"} | guard) == {}


def test_an_exception_passes(derived):
    rule = PRESETS["git"].rules[0]
    assert {"bash": rule.stops} in derived({"preset": "git", "except": [rule.id]})["allow"]


def test_what_another_guard_decides_is_left_out(derived):
    found = derived({"preset": "git", "action": "warn"}, {"name": "g", "command": "git push"})
    assert {"bash": "git reset --hard"} in found["warn"]
    assert not [each for some in found.values() for each in some if each["bash"].startswith("git push")]
