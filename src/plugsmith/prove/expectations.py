"""Hold what was observed against what a scenario expects, and a skill's two paths against each other."""

import re
from collections.abc import Iterator
from functools import partial

from plugsmith.errors import UserError, suggest
from plugsmith.host.hooks import Hook
from plugsmith.host.matchers import read_matcher
from plugsmith.host.plugin import Plugin
from plugsmith.host.source import Part, read_json
from plugsmith.prove.attempts import CHOSEN, TYPED, Attempt
from plugsmith.prove.outcome import PATHS, SCENARIOS, Outcome
from plugsmith.prove.stage import RULES
from plugsmith.prove.verdicts import Observation
from plugsmith.runtime.judge import CREDENTIALS_GUARD
from plugsmith.spec.scenario import FOLDER, Scenario

Seen = dict[Attempt, Observation]
_STRENGTH = ("allow", "warn", "ask", "block")


def _compiled(plugin: Plugin, key: str) -> dict[str, Part]:
    """A generated plugin's guards or actions, by name."""
    return {each["name"].text: each for each in read_json(plugin.root / RULES).top[key].items}


def refuse_unknown_names(plugin: Plugin, where: str, scenario: Scenario) -> None:
    for kind, names, known in (
        ("option", [*scenario.options], plugin.options),
        (
            "action",
            [scenario.action] if scenario.action else [],
            _compiled(plugin, "actions") if scenario.action else {},
        ),
    ):
        for name in names:
            if name not in known:
                fix = suggest(name, known) if known else f"Add it with plugin-add {kind}, or remove the scenario."
                raise UserError(f"the plugin has no {kind} {name}.", where=where, fix=fix)


def judge_scenario(plugin: Plugin, where: str, scenario: Scenario, seen: Seen) -> Outcome:
    outcome = partial(Outcome, SCENARIOS, scenario.title, where=where)
    if not seen:
        return outcome("fail", "neither the person nor the model can invoke this skill.")
    for attempt, observed in seen.items():
        on = f" when {attempt.path}" if attempt.path else ""
        failed = partial(outcome, "fail", hooks=observed.hooks)
        if observed.verdict is None:
            return failed(f"expected {scenario.expect}{on}, but it could not be tried: {observed.message}")
        if _as_expected(attempt, observed, scenario.expect) != scenario.expect:
            detail = f"expected {scenario.expect}{on}, observed {observed.verdict}."
            others = _speakers(observed) - {scenario.guard}
            stronger = _STRENGTH.index(observed.verdict) > _STRENGTH.index(scenario.expect)
            objects = scenario.guard in _speakers(observed)
            if scenario.guard and others and stronger and not objects:
                return outcome("note", f"{detail} That is the guard {min(others)}, not {scenario.guard}.")
            return failed(detail, _advice(plugin, scenario, observed))
        if scenario.message and _squeezed(scenario.message) not in _squeezed(observed.message):
            return failed(f"expected a message with: {scenario.message}\nobserved{on}: {observed.message}")
        if scenario.context and _squeezed(scenario.context) not in _squeezed(observed.received):
            return failed(f"expected context with: {scenario.context}\nit did not reach the model{on}.")
    return outcome(hooks=[answer for observed in seen.values() for answer in observed.hooks])


def _as_expected(attempt: Attempt, observed: Observation, expected: str | None) -> str | None:
    """The host cannot ask about a prompt, so there a refusal is all that `ask` can be."""
    return "ask" if not attempt.call and (expected, observed.verdict) == ("ask", "block") else observed.verdict


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def _speakers(observed: Observation) -> set[str]:
    """The generated guards that had something to say."""
    return set(re.findall(r"(?:by|from) the guard ([\w-]+)", observed.message))


def _advice(plugin: Plugin, scenario: Scenario, observed: Observation) -> str:
    """Scenarios are never rewritten, so a guard that was changed on purpose leaves them behind."""
    if scenario.guard and read_json(plugin.root / RULES).flaw is None:
        guard = _compiled(plugin, "guards").get(scenario.guard)
        if guard is None:
            return f"The plugin no longer has the guard {scenario.guard}. If that is meant, delete its scenarios."
        if scenario.expect != "allow" and observed.verdict == (action := guard["action"].text or "block"):
            return f"The guard {scenario.guard} is now set to {action}. If that is meant, write `expect: {action}`."
        if observed.verdict == "allow" and observed.hooks and guard["except"]:
            return f"If the `except` of the guard {scenario.guard} is meant to cover it, write `expect: allow`."
    if not observed.hooks:
        return "No hook ran for it. Check the matcher, and that the hooks load; plugin-check says more."
    return ""


def untested_guards(plugin: Plugin, scenarios: list[Scenario], seen: Seen) -> Iterator[Outcome]:
    tested = {each.guard for each in scenarios if each.expect != "allow"}.union(*map(_speakers, seen.values()))
    for name in _compiled(plugin, "guards"):
        if name not in tested and name != CREDENTIALS_GUARD["name"]:
            fix = f"Give it an `example:` in plugin.yaml and run plugin-sync, or write {FOLDER}/{name}.yaml."
            yield Outcome(SCENARIOS, f"the guard {name} is untested", "note", "no scenario sets it off.", fix)


def _watches_the_skill_tool(hook: Hook) -> bool:
    return hook.event == "PreToolUse" and read_matcher(hook.matcher).singles_out("Skill")


def watches_skills(plugin: Plugin) -> bool:
    return any(hook.event == "UserPromptExpansion" or _watches_the_skill_tool(hook) for hook in plugin.hooks)


def judge_paths(plugin: Plugin, name: str, seen: Seen) -> Outcome:
    by_path = {attempt.path: (attempt, observed) for attempt, observed in seen.items()}
    (typing, typed), (_, chosen) = by_path[TYPED], by_path[CHOSEN]
    outcome = partial(Outcome, PATHS, name, hooks=typed.hooks + chosen.hooks)
    fix = "Watch both: UserPromptExpansion, and PreToolUse with the matcher Skill."
    if untried := next((each for each in (typed, chosen) if each.verdict is None), None):
        return outcome("fail", f"it could not be tried: {untried.message}")
    if _as_expected(typing, typed, chosen.verdict) != chosen.verdict:
        return outcome("fail", f"{typed.verdict} when {TYPED}, but {chosen.verdict} when {CHOSEN}.", fix)
    # A watcher that only logs gives no verdict to compare.
    expanded = any(answer["hook_event"] == "UserPromptExpansion" for answer in typed.hooks)
    watched = any(map(_watches_the_skill_tool, plugin.hooks))
    if typed.verdict != "block" and (not chosen.hooks if expanded else watched and chosen.hooks):
        return outcome("note", f"a hook sees it only when it is {TYPED if expanded else CHOSEN}.", fix, hooks=[])
    return Outcome(PATHS, f"{name}: {chosen.verdict}", hooks=typed.hooks + chosen.hooks)
