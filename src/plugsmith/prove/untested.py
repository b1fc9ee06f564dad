"""Notes on parts that no scenario tests, and on scenarios whose part has been removed."""

from collections import defaultdict
from collections.abc import Iterator

from plugsmith.errors import file_of
from plugsmith.host.plugin import Plugin
from plugsmith.prove.compiled_rules import hook_names, rules_by_name
from plugsmith.prove.outcome import SCENARIOS, Outcome
from plugsmith.prove.suite import Suite
from plugsmith.prove.verdicts import Observations
from plugsmith.spec.guards.preset import CREDENTIALS_GUARD
from plugsmith.spec.scenario import FOLDER, RUNS_AN_ACTION, hook_scenario_path

_REMOVED = "it is no longer in plugin.yaml or the team's policy, so its scenarios were not tried."


def untested_parts(suite: Suite, plugin: Plugin, observations: Observations) -> Iterator[Outcome]:
    yield from _untested_guards(suite, plugin, observations)
    yield from _untested_hooks(suite, plugin)
    yield from _untested_actions(suite, plugin)


def _untested_guards(suite: Suite, plugin: Plugin, observations: Observations) -> Iterator[Outcome]:
    tested = {scenario.guard for _, scenario in suite.scenarios if scenario.expect != "allow"}
    for observed in observations.values():
        tested |= observed.guards
    guards = rules_by_name(plugin.root, "guards")
    for name in guards:
        if name not in tested and name != CREDENTIALS_GUARD.id:
            fix = f"Give it an `example:` in plugin.yaml and run plugin-sync, or write {FOLDER}/{name}.yaml."
            yield _note(f"the guard {name} is untested", "no scenario sets it off.", fix)
    if guards or suite.scenarios:
        return
    if any(blocker.refuses for blocker in suite.blocking_hooks):  # they are hand-written
        detail = "no scenario shows that they refuse what they should."
        example = "- {bash: git push --force, expect: block}"
        fix = f"Write {FOLDER}/guards.yaml, with lines such as `{example}`."
        yield _note("the plugin's guards are untested", detail, fix)


def _untested_hooks(suite: Suite, plugin: Plugin) -> Iterator[Outcome]:
    tested = {scenario.hook for _, scenario in suite.scenarios}
    for name in hook_names(plugin):
        if name not in tested:
            example = f"- {{hook: {name}, expect: allow}}"
            fix = f"Write {hook_scenario_path(name)}, with lines such as `{example}`."
            yield _note(f"the hook {name} is untested", "no scenario names it.", fix)


def _untested_actions(suite: Suite, plugin: Plugin) -> Iterator[Outcome]:
    tested = {scenario.action for _, scenario in suite.scenarios if scenario.expect in RUNS_AN_ACTION}
    for name in rules_by_name(plugin.root, "actions"):
        if name not in tested:
            detail = "its program runs only when a scenario asks for that."
            example = f"- {{action: {name}, expect: allow, context: ITS OUTPUT}}"
            fix = f"If it is safe to run, add `{example}` in {FOLDER}/."
            yield _note(f"the action {name} is untested", detail, fix)


def removed_hooks(suite: Suite, plugin: Plugin) -> Iterator[Outcome]:
    known = hook_names(plugin)
    for name in dict.fromkeys(scenario.hook for _, scenario in suite.scenarios):
        if name and name not in known:
            file = hook_scenario_path(name)
            yield _note(f"the hook {name} is gone", _REMOVED, "Delete the file.", file)


def removed_guards(suite: Suite) -> Iterator[Outcome]:
    """Yield a note for each removed guard, and each file that still has scenarios for it."""
    guards_by_file = defaultdict(set)
    for where, scenario in suite.scenarios:
        guards_by_file[file_of(where)].add(scenario.guard)
    for file, guards in guards_by_file.items():
        for guard in sorted(suite.retired.intersection(guards)):
            fix = f"Delete the scenarios with `guard: {guard}`."
            if guards <= suite.retired:
                fix = "Delete the file."
            yield _note(f"the guard {guard} is gone", _REMOVED, fix, file)


def _note(name: str, detail: str, fix: str, where: str = "") -> Outcome:
    return Outcome(SCENARIOS, name, "note", detail, fix, where)
