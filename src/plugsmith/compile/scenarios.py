"""Writes each guard's first scenarios: calls that it stops, and similar ones that it lets pass.

A scenario is a test case for plugin-test. The guard's class proposes the calls, and the runtime's
own verdict sorts them, so a new plugin passes its scenarios.
"""

from collections.abc import Callable

from plugsmith.compile.simulator import Simulator
from plugsmith.runtime.rules import GuardRule, Rules
from plugsmith.spec.conditions import example_settings, in_setting
from plugsmith.spec.edit import dump
from plugsmith.spec.guards.base import ExampleCall, Guard
from plugsmith.spec.scenario import FOLDER
from plugsmith.spec.scope import PluginScope

_EVERYDAY_CALLS: list[ExampleCall] = [
    {"bash": "git status"},
    {"bash": "echo hello"},
    {"read": "notes.txt"},
]
_MANY_GUARDS = 100
_HEADER = """\
# Scenarios for the guard {}, yours to change. plugin-test tries them on Claude Code, and never carries them out.
# Each has one of bash, read, write, edit, tool, prompt or skill, and expects allow, block, ask or warn.
"""


def scenario_path(guard: Guard) -> str:
    return f"{FOLDER}/{guard.id}.yaml"


def scenario_files(
    guards: list[Guard], rules: Rules, scope: PluginScope, needed: Callable[[str], bool] = lambda path: True
) -> dict[str, str]:
    """Return the `needed` files by path. A guard gets none if no example call sets it off."""
    stand_ins = {each.id: getattr(each, "example", None) for each in guards if each.runs_own_code}
    with_all_guards = Simulator(rules, scope, stand_ins)
    files = {}
    for guard, rule in zip(guards, rules["guards"], strict=False):
        if not needed(scenario_path(guard)):
            continue
        simulator = with_all_guards
        if len(guards) > _MANY_GUARDS and guard.action == "block":
            # Trying each guard's calls on all others is quadratic. No other guard can lift a block,
            # and one that stops a call which was to pass costs only a note in plugin-test.
            simulator = Simulator(rules | {"guards": [rule]}, scope, stand_ins)
        scenarios = [each | {"guard": guard.id} for each in _scenarios(guard, simulator)]
        lines = dict.fromkeys(f"- {dump(each, flow=True)}" for each in scenarios)
        if lines:
            files[scenario_path(guard)] = _HEADER.format(guard.id) + "".join(lines)
    return files


def stops_an_example(guard: Guard, rule: GuardRule, rules: Rules, scope: PluginScope) -> bool:
    """Say whether the guard, on its own, stops any of the calls that its class proposes."""
    unconditional = rule.copy()
    unconditional.pop("conditions", None)
    simulator = Simulator(rules | {"guards": [unconditional]}, scope, {})
    return not all(map(simulator.allows, guard.example_calls(scope)))


def _scenarios(guard: Guard, simulator: Simulator) -> list[ExampleCall]:
    # A setting is a repository, a branch and a target. The guard applies only in the first setting.
    guarded_setting, *exempt_settings = example_settings(guard.only, guard.unless)
    calls = list(guard.example_calls(simulator.scope))
    stopped = []
    for call in calls:
        if simulator.verdict(in_setting(call, guarded_setting), by=guard.id) == guard.action:
            stopped.append(call)
    if not stopped:
        return []
    allowed = []
    for call in calls:
        # It must pass without the setting too, or it may pass only while that repository is empty.
        if simulator.allows(call) and simulator.allows(in_setting(call, guarded_setting)):
            allowed.append(in_setting(call, guarded_setting))
    if not allowed:
        allowed = _first_allowed(simulator, _EVERYDAY_CALLS, guarded_setting)
    for setting in exempt_settings:
        allowed += _first_allowed(simulator, stopped, setting)
    scenarios = [in_setting(call, guarded_setting) | {"expect": guard.action} for call in stopped]
    return scenarios + [call | {"expect": "allow"} for call in allowed]


def _first_allowed(simulator: Simulator, calls: list[ExampleCall], setting: dict[str, str]) -> list[ExampleCall]:
    for call in calls:
        if simulator.allows(in_setting(call, setting)):
            return [in_setting(call, setting)]
    return []
