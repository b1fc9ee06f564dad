"""Each guard's first scenarios: calls that it stops, and near ones that it leaves alone.

The guard's class proposes calls, and the runtime's verdict sorts them. So a fresh plugin passes its scenarios.
"""

from collections.abc import Callable
from itertools import islice

from plugsmith.compile.simulator import Simulator
from plugsmith.runtime.rules import GuardRule, Rules
from plugsmith.spec.conditions import example_settings, in_setting
from plugsmith.spec.edit import dump
from plugsmith.spec.guards.base import ExampleCall, Guard
from plugsmith.spec.scenario import FOLDER
from plugsmith.spec.scope import PluginScope

_EVERYDAY: list[ExampleCall] = [{"bash": "git status"}, {"bash": "echo hello"}, {"read": "notes.txt"}]
_FEW_GUARDS = 100
_HEADER = """\
# Scenarios for the guard {}, yours to change. plugin-test tries them on Claude Code, and never carries them out.
# Each has one of bash, read, write, edit, tool, prompt or skill, and expects allow, block, ask or warn.
"""


def scenario_path(guard: Guard) -> str:
    return f"{FOLDER}/{guard.id}.yaml"


def scenario_files(
    guards: list[Guard], rules: Rules, scope: PluginScope, needed: Callable[[str], bool] = lambda path: True
) -> dict[str, str]:
    """A file for each guard that some call can be shown to set off, where that file is `needed`."""
    stand_ins = {guard.id: getattr(guard, "example", None) for guard in guards if guard.runs_own_code}
    whole = Simulator(rules, scope, stand_ins)
    files = {}
    for guard, rule in zip(guards, rules["guards"], strict=False):
        if not needed(scenario_path(guard)):
            continue
        # Trying each guard's calls on all others is quadratic. No guard can lift a block, and one that stops a call
        # which was to pass costs only a note in plugin-test.
        alone = len(guards) > _FEW_GUARDS and guard.action == "block"
        simulator = Simulator(rules | {"guards": [rule]}, scope, stand_ins) if alone else whole
        lines = [f"- {dump(each | {'guard': guard.id}, flow=True)}" for each in _scenarios(guard, simulator)]
        if lines:
            files[scenario_path(guard)] = _HEADER.format(guard.id) + "".join(dict.fromkeys(lines))
    return files


def stops_an_example(guard: Guard, rule: GuardRule, rules: Rules, scope: PluginScope) -> bool:
    """Whether the guard, on its own, is set off by any of the calls that its class proposes."""
    unconditional = rule.copy()
    unconditional.pop("conditions", None)
    simulator = Simulator(rules | {"guards": [unconditional]}, scope, {})
    return any(simulator.verdict(call) != "allow" for call in guard.example_calls(scope))


def _scenarios(guard: Guard, simulator: Simulator) -> list[ExampleCall]:
    inside, *outside = example_settings(guard.only, guard.unless)

    def is_stopped(call: ExampleCall) -> bool:
        return simulator.verdict(call, by=guard.id) == guard.action

    def passes(call: ExampleCall) -> bool:
        return simulator.verdict(call) == "allow"

    calls = list(guard.example_calls(simulator.scope))
    stopped = [call for call in calls if is_stopped(in_setting(call, inside))]
    if not stopped:
        return []
    # A call that passes only because a scenario's repository holds no work would fail once it holds a file.
    passing = [call for call in calls if passes(call) and passes(in_setting(call, inside))]
    if not passing:
        passing = [call for call in _EVERYDAY if passes(in_setting(call, inside))][:1]
    scenarios = [in_setting(call, inside) | {"expect": guard.action} for call in stopped]
    scenarios += [in_setting(call, inside) | {"expect": "allow"} for call in passing]
    for setting in outside:
        exempt = (in_setting(call, setting) for call in stopped)
        scenarios += [call | {"expect": "allow"} for call in islice(filter(passes, exempt), 1)]
    return scenarios
