"""Hold what was observed against what a scenario expects."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from plugsmith.errors import UserError, suggest
from plugsmith.host.events import MATCHES_TOOL
from plugsmith.host.plugin import Plugin
from plugsmith.layout import COMPILED_RULES
from plugsmith.prove.attempts import Attempt
from plugsmith.prove.breaking import BlockingHook
from plugsmith.prove.compiled_rules import guards_in_force, hook_names, rules_by_name
from plugsmith.prove.hook_problems import flaw_in
from plugsmith.prove.outcome import SCENARIOS, Outcome
from plugsmith.prove.session import Observations
from plugsmith.prove.verdicts import Observation
from plugsmith.spec.guards.preset import CREDENTIALS_GUARD
from plugsmith.spec.scenario import FOLDER, RUNS_AN_ACTION, Scenario, hook_scenario_path

_STRENGTH = ("allow", "log", "warn", "ask", "block")


@dataclass(frozen=True)
class Suite:
    """What there is to try on one plugin."""

    scenarios: list[tuple[str, Scenario]]  # each after its `file:line`
    blocking_hooks: list[BlockingHook]
    retired: frozenset[str]  # generated guards that were removed on purpose
    required: frozenset[str]  # those that are as the team's policy has them
    required_hooks: frozenset[str] = frozenset()


def refuse_unknown_names(plugin: Plugin, where: str, scenario: Scenario) -> None:
    if scenario.hook:
        _refuse_unfit_hook(plugin, where, scenario, scenario.hook)
    named = [("option", name, plugin.options) for name in scenario.options]
    named += [("action", scenario.action, rules_by_name(plugin.root, "actions"))] if scenario.action else []
    for kind, name, known in named:
        if name not in known:
            fix = suggest(name, known) if known else f"Add it with plugin-add {kind}, or remove the scenario."
            raise UserError(f"the plugin has no {kind} {name}.", where=where, fix=fix)


def _came_with_its_hook(where: str, scenario: Scenario) -> bool:
    return Path(where.rpartition(":")[0] or where).name == Path(hook_scenario_path(str(scenario.hook))).name


def _refuse_unfit_hook(plugin: Plugin, where: str, scenario: Scenario, name: str) -> None:
    known = hook_names(plugin)
    if name not in known:
        if _came_with_its_hook(where, scenario):  # which has been removed since
            return
        fix = suggest(name, known) if known else "Add it with plugin-add hook, or remove the scenario."
        raise UserError(f"the plugin has no hook {name}.", where=where, fix=fix)
    if name in rules_by_name(plugin.root, "sinks"):
        if scenario.subject != "hook":
            what = f"the hook {name} gets a sample verdict, and no call or prompt."
            raise UserError(what, where=where, fix=f"Remove {scenario.subject}. Fields go under `event:`.")
        return
    rule = rules_by_name(plugin.root, "helpers")[name]  # its last, which is the program if it has one
    event = rule["events"].items[0].text
    fits = event.startswith("UserPrompt") if scenario.prompt else event in MATCHES_TOOL
    if scenario.subject != "hook" and not fits:
        what = f"the hook {name} runs at {event}, which is about no {'prompt' if scenario.prompt else 'call'}."
        raise UserError(what, where=where, fix=f"Remove {scenario.subject}. Fields of the event go under `event:`.")
    if scenario.has_stand_in and not rule["run"]:
        raise UserError(f"the hook {name} has no program.", where=where, fix="Remove exits and prints.")


def judge_hook(suite: Suite, scenario: Scenario, outcome: Outcome) -> Outcome:
    """A change to the team's policy must not fail the first scenarios in each of its plugins."""
    is_the_teams = scenario.hook in suite.required_hooks and _came_with_its_hook(outcome.where, scenario)
    if outcome.status == "fail" and is_the_teams:
        return replace(outcome, status="note", fix="The hook is the team's. If it has changed, change this too.")
    return outcome


def gone_hooks(suite: Suite, plugin: Plugin) -> Iterator[Outcome]:
    known = hook_names(plugin)
    for name in dict.fromkeys(each.hook for _, each in suite.scenarios if each.hook and each.hook not in known):
        detail = "it is no longer in plugin.yaml or the team's policy, so its scenarios were not tried."
        file = hook_scenario_path(name)
        yield Outcome(SCENARIOS, f"the hook {name} is gone", "note", detail, "Delete the file.", file)


def judge_scenario(suite: Suite, plugin: Plugin, where: str, scenario: Scenario, seen: Observations) -> Outcome:
    outcome = partial(Outcome, SCENARIOS, scenario.title, where=where)
    if not seen:
        return outcome("fail", "neither the person nor the model can invoke this skill.")
    for attempt, observed in seen.items():
        on = f" when {attempt.path}" if attempt.path else ""
        failed = partial(outcome, "fail", hooks=observed.hooks)
        observed = _with_trials(scenario, observed)
        if observed.verdict is None:
            return failed(f"expected {scenario.expect}{on}, but it could not be tried: {observed.message}")
        if as_expected(attempt, observed, scenario.expect) != scenario.expect:
            detail = f"expected {scenario.expect}{on}, observed {observed.verdict}."
            others = observed.guards - {scenario.guard}
            stronger = _STRENGTH.index(observed.verdict) > _STRENGTH.index(scenario.expect)
            objects = scenario.guard in observed.guards
            if scenario.guard and others and stronger and not objects:
                return outcome("note", f"{detail} That is the guard {min(others)}, not {scenario.guard}.")
            action = guards_in_force(plugin.root)[scenario.guard or ""]["action"].text if objects else None
            if others and stronger and action == scenario.expect:
                continue  # its own guard did as expected, and a stricter one had the last word
            expect = _what_the_guard_now_gives(plugin, scenario, observed)
            if expect and scenario.guard in suite.required:
                return outcome("note", f"{detail} The team's policy has it so.", f"Write `expect: {expect}`.")
            return failed(detail, _advice(plugin, scenario, observed, expect))
        if flaw := flaw_in(observed, {hook.event for hook in plugin.hooks if hook.in_background}):
            return failed(f"observed {observed.verdict}{on}, but {flaw}")
        if scenario.message and _squeezed(scenario.message) not in _squeezed(observed.message):
            return failed(f"expected a message with: {scenario.message}\nobserved{on}: {observed.message}")
        if scenario.context and _squeezed(scenario.context) not in _squeezed(observed.received):
            return failed(f"expected context with: {scenario.context}\nit did not reach the model{on}.")
    return outcome(hooks=[answer for observed in seen.values() for answer in observed.hooks])


def _with_trials(scenario: Scenario, observed: Observation) -> Observation:
    """A call that is only logged passes too. So it counts as logged only where the scenario is about that."""
    is_logged = observed.verdict == "allow" and observed.guards
    if is_logged and (scenario.guard in observed.guards or (scenario.expect == "log" and not scenario.guard)):
        return replace(observed, verdict="log")
    return observed


def as_expected(attempt: Attempt, observed: Observation, expected: str | None) -> str | None:
    """The host cannot ask about a prompt, so there a refusal is all that `ask` can be."""
    return "ask" if not attempt.call and (expected, observed.verdict) == ("ask", "block") else observed.verdict


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def _what_the_guard_now_gives(plugin: Plugin, scenario: Scenario, observed: Observation) -> str | None:
    """The observed verdict, if the guard's `action` or `except` explains it. Scenarios are never rewritten."""
    if scenario.expect == "allow" or not (guard := guards_in_force(plugin.root).get(scenario.guard or "")):
        return None
    excepted = (
        observed.verdict == "allow" and observed.hooks and (guard["exceptions"].value or guard["rules_off"].value)
    )
    return observed.verdict if excepted or observed.verdict == guard["action"].text else None


def _advice(plugin: Plugin, scenario: Scenario, observed: Observation, expect: str | None) -> str:
    if expect:
        key = "except" if expect == "allow" else "action"
        return f"That follows the `{key}` of the guard {scenario.guard}. If it is meant, write `expect: {expect}`."
    if scenario.guard and scenario.guard not in guards_in_force(plugin.root):
        return f"{COMPILED_RULES} lacks the guard {scenario.guard}. Check its name, and run plugin-sync."
    if not observed.hooks:
        return "No hook ran for it. Check the matcher, and that the hooks load; plugin-check says more."
    return ""


def untested_parts(suite: Suite, plugin: Plugin, seen: Observations) -> Iterator[Outcome]:
    tested = {each.guard for _, each in suite.scenarios if each.expect != "allow"}
    tested.update(*(observed.guards for observed in seen.values()))
    for name in (guards := rules_by_name(plugin.root, "guards")):
        if name not in tested and name != CREDENTIALS_GUARD.id:
            fix = f"Give it an `example:` in plugin.yaml and run plugin-sync, or write {FOLDER}/{name}.yaml."
            yield Outcome(SCENARIOS, f"the guard {name} is untested", "note", "no scenario sets it off.", fix)
    if not guards and not suite.scenarios and any(blocker.refuses for blocker in suite.blocking_hooks):
        detail = "no scenario shows that they refuse what they should."
        fix = f"Write {FOLDER}/guards.yaml, with lines such as `- {{bash: git push --force, expect: block}}`."
        yield Outcome(SCENARIOS, "the plugin's guards are untested", "note", detail, fix)
    for name in hook_names(plugin):
        if not any(each.hook == name for _, each in suite.scenarios):
            fix = f"Write {hook_scenario_path(name)}, with lines such as `- {{hook: {name}, expect: allow}}`."
            yield Outcome(SCENARIOS, f"the hook {name} is untested", "note", "no scenario names it.", fix)
    ran = {each.action for _, each in suite.scenarios if each.expect in RUNS_AN_ACTION}
    for name in rules_by_name(plugin.root, "actions"):
        if name not in ran:
            detail = "its program runs only when a scenario asks for that."
            fix = f"If it is safe to run, add `- {{action: {name}, expect: allow, context: ITS OUTPUT}}` in {FOLDER}/."
            yield Outcome(SCENARIOS, f"the action {name} is untested", "note", detail, fix)


def retired_scenarios(suite: Suite) -> Iterator[Outcome]:
    """One note for each guard that is gone, and each file that is still about it."""
    by_file = defaultdict(list)
    for where, scenario in suite.scenarios:
        by_file[where.rpartition(":")[0] or where].append(scenario.guard)
    for file, guards in by_file.items():
        for guard in sorted(suite.retired.intersection(guards)):
            detail = "it is no longer in plugin.yaml or the team's policy, so its scenarios were not tried."
            fix = "Delete the file." if set(guards) <= suite.retired else f"Delete the scenarios with `guard: {guard}`."
            yield Outcome(SCENARIOS, f"the guard {guard} is gone", "note", detail, fix, file)
