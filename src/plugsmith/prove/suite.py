"""A suite is what there is to try on one plugin: its scenarios, and its hooks that can block."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from plugsmith.errors import UserError, file_of, suggest
from plugsmith.host.events import MATCHES_TOOL
from plugsmith.host.plugin import Plugin
from plugsmith.host.source import Value
from plugsmith.prove.attempts import Attempt
from plugsmith.prove.breaking import BlockingHook
from plugsmith.prove.compiled_rules import hook_names, rules_by_name
from plugsmith.prove.outcome import Outcome
from plugsmith.prove.verdicts import REFUSALS
from plugsmith.spec.scenario import Scenario, hook_scenario_path


@dataclass(frozen=True)
class Suite:
    scenarios: list[tuple[str, Scenario]]  # each with its place, as "file:line"
    blocking_hooks: list[BlockingHook]
    retired: frozenset[str]  # generated guards that were removed on purpose
    required: frozenset[str]  # guards that come from the team's policy
    required_hooks: frozenset[str] = frozenset()  # hooks that come from it

    @property
    def active_scenarios(self) -> list[tuple[str, Scenario]]:
        """The scenarios, without those of retired guards."""
        return [(where, scenario) for where, scenario in self.scenarios if scenario.guard not in self.retired]


@dataclass(frozen=True, eq=False)
class Case:
    """A scenario with the attempts that try it."""

    where: str
    scenario: Scenario
    attempts: list[Attempt]
    unsupported: str = ""  # why another agent cannot make some or all of the scenario's attempts


class _HasAttempts(Protocol):
    @property
    def attempts(self) -> list[Attempt]: ...


def all_attempts(tests: Iterable[_HasAttempts]) -> list[Attempt]:
    return [attempt for test in tests for attempt in test.attempts]


def attempts_to_refuse(cases: list[Case]) -> list[Attempt]:
    return all_attempts(case for case in cases if case.scenario.expect in REFUSALS)


def excuse_team_hook(suite: Suite, case: Case, outcome: Outcome) -> Outcome:
    """Turn a failure into a note if its scenario came with a hook of the team's policy.

    Otherwise a change to the policy would fail the tests of every plugin of the team.
    """
    is_teams = case.scenario.hook in suite.required_hooks and _came_with_hook(case.where, case.scenario)
    if outcome.status == "fail" and is_teams:
        fix = "The hook is the team's. If it has changed, change this too."
        return replace(outcome, status="note", fix=fix)
    return outcome


def _came_with_hook(where: str, scenario: Scenario) -> bool:
    """Return whether the scenario is in the file that was generated along with its hook."""
    return Path(file_of(where)).name == Path(hook_scenario_path(str(scenario.hook))).name


def refuse_unknown_names(plugin: Plugin, where: str, scenario: Scenario) -> None:
    """Raise UserError if the scenario names a hook, option or action that it cannot use."""
    if scenario.hook:
        _check_hook(plugin, where, scenario, scenario.hook)
    for name in scenario.options:
        _require_part("option", name, list(plugin.options), where)
    if scenario.action:
        _require_part("action", scenario.action, list(rules_by_name(plugin.root, "actions")), where)


def _require_part(kind: str, name: str, known: list[str], where: str) -> None:
    if name in known:
        return
    fix = f"Add it with plugin-add {kind}, or remove the scenario."
    if known:
        fix = suggest(name, known)
    raise UserError(f"the plugin has no {kind} {name}.", where=where, fix=fix)


def _check_hook(plugin: Plugin, where: str, scenario: Scenario, name: str) -> None:
    known = hook_names(plugin)
    if name not in known and _came_with_hook(where, scenario):
        return  # the hook has been removed, which is only worth a note
    _require_part("hook", name, known, where)
    if name not in rules_by_name(plugin.root, "sinks"):
        # Of a hook's rules this is the last, which has its program if it has one.
        _check_fits_rule(where, scenario, rules_by_name(plugin.root, "helpers")[name])
    elif scenario.subject != "hook":
        what = f"the hook {name} gets a sample verdict, and no call or prompt."
        raise UserError(what, where=where, fix=f"Remove {scenario.subject}. Fields go under `event:`.")


def _check_fits_rule(where: str, scenario: Scenario, rule: Value) -> None:
    event = rule["events"].items[0].text
    if scenario.prompt:
        subject, fits = "prompt", event.startswith("UserPrompt")
    else:
        subject, fits = "call", event in MATCHES_TOOL
    if scenario.subject != "hook" and not fits:
        what = f"the hook {scenario.hook} runs at {event}, which is about no {subject}."
        fix = f"Remove {scenario.subject}. Fields of the event go under `event:`."
        raise UserError(what, where=where, fix=fix)
    if scenario.has_stand_in and not rule["run"]:
        what = f"the hook {scenario.hook} has no program."
        raise UserError(what, where=where, fix="Remove exits and prints.")
