"""The presets that are written as `command` guards."""

import pytest
from judging import Session, labelled

from plugsmith.runtime.judge.command_preset import ParsedRule
from plugsmith.spec.guards import read_guard
from plugsmith.spec.presets import PRESETS
from plugsmith.spec.presets.compiled import written_rule
from plugsmith.spec.scope import PluginScope

NAMES = [name for name, preset in PRESETS.items() if preset.guards]
RULES = [pytest.param(PRESETS[name], rule, id=rule.id) for name in NAMES for rule in PRESETS[name].rules]
DEFAULTS = [{"preset": name} for name, preset in PRESETS.items() if preset.about.is_default]


@pytest.mark.parametrize("name", NAMES)
def test_each_command_has_its_verdict_under_the_default_presets(name):
    session = Session(DEFAULTS if PRESETS[name].about.is_default else [*DEFAULTS, {"preset": name}])
    results = [(command, owed, session.bash(command)) for owed, command in labelled(name)]
    assert [result for result in results if result[1] != result[2]] == []


@pytest.mark.parametrize(("preset", "rule"), RULES)
def test_the_runtime_reads_a_rule_as_plugin_yaml_would(preset, rule):
    guard = preset.guards[rule.id]
    keys = read_guard(guard).rule_keys(PluginScope("acme"))
    read = ParsedRule(written_rule(rule, guard))
    assert read.patterns == keys.pop("patterns")
    assert read.exceptions == keys.pop("exceptions")
    assert {key: read.conditions[key] for key in keys} == keys
    for program in {pattern["program"] for pattern in read.patterns}:
        own = [pattern for pattern in read.patterns if pattern["program"] == program]
        assert ParsedRule(read.rule, program).patterns == own


@pytest.mark.parametrize("name", NAMES)
def test_copied_rules_judge_as_the_preset_does(name):
    """So the preset's index rules out no call that a rule would stop."""
    copied = Session([guard | {"action": "ask"} for guard in PRESETS[name].guards.values()])
    preset = Session([{"preset": name}])
    commands = [command for _, command in labelled(name)]
    assert [command for command in commands if copied.bash(command) != preset.bash(command)] == []


@pytest.mark.parametrize(
    ("given", "written", "action"),
    [
        ({}, {}, "ask"),
        ({"action": "ask"}, {}, "ask"),
        ({"action": "block"}, {"action": "block"}, "block"),
        ({"action": "warn"}, {"action": "warn"}, "warn"),
    ],
)
def test_they_ask_unless_told_otherwise(given, written, action):
    guard = {"preset": "databases", **given}
    assert read_guard(guard).written() == {"preset": "databases", **written}
    assert Session([guard]).bash("dropdb shop") == action


def test_an_unknown_program_is_taken_for_what_its_variable_is_named_after():
    session = Session([{"preset": "containers", "action": "block"}])
    assert session.bash("$DOCKER_BIN volume prune") == "ask"
    assert session.bash("$APP volume prune") == "allow"
