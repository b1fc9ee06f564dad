"""Compares what was observed with what a scenario expects."""

from plugsmith.host.plugin import Plugin
from plugsmith.layout import COMPILED_RULES
from plugsmith.prove.attempts import Attempt
from plugsmith.prove.compiled_rules import guards_in_force
from plugsmith.prove.hook_problems import why_unsound
from plugsmith.prove.outcome import SCENARIOS, Outcome
from plugsmith.prove.suite import Case, Suite
from plugsmith.prove.verdicts import Observation, Observations
from plugsmith.runtime.judge.verdict import ACTIONS
from plugsmith.spec.scenario import Scenario

_LENIENT_TO_STRICT = ("allow", *reversed(ACTIONS))


def judge_scenario(suite: Suite, plugin: Plugin, case: Case, observations: Observations) -> Outcome:
    """Return the outcome of the first attempt that is not as expected, or else a pass."""
    passed = Outcome(SCENARIOS, case.scenario.title, where=case.where)
    if not observations:
        return passed.failed("neither the person nor the model can invoke this skill.")
    answers = []
    for attempt, observed in observations.items():
        outcome = _judge_attempt(suite, plugin, case.scenario, attempt, observed, passed)
        if outcome.status != "pass":
            return outcome
        answers += observed.hooks
    return passed.with_hooks(answers)


def _judge_attempt(
    suite: Suite, plugin: Plugin, scenario: Scenario, attempt: Attempt, observed: Observation, passed: Outcome
) -> Outcome:
    """Return `passed`, or a failure or a note that is made from it."""
    with_hooks = passed.with_hooks(observed.hooks)
    when = f" when {attempt.skill_path}" if attempt.skill else ""
    expected = f"expected {scenario.expect}{when}"
    verdict = "log" if _counts_as_logged(scenario, observed) else observed.verdict
    if verdict is None:
        return with_hooks.failed(f"{expected}, but it could not be tried: {observed.message}")
    if is_same_verdict(attempt, verdict, scenario.expect):
        problem = _check_details(plugin, scenario, observed, verdict, when)
        return with_hooks.failed(problem) if problem else passed

    detail = f"{expected}, observed {verdict}."
    others = observed.guards - {scenario.guard}
    is_stricter = _LENIENT_TO_STRICT.index(verdict) > _LENIENT_TO_STRICT.index(scenario.expect)
    if scenario.guard and others and is_stricter:
        if scenario.guard not in observed.guards:
            return passed.noted(f"{detail} That is the guard {min(others)}, not {scenario.guard}.")
        guard = guards_in_force(plugin.root)[scenario.guard]
        if guard["action"].text == scenario.expect:
            return passed  # its own guard did as expected, and a stricter one had the last word
    if not _follows_from_guard(plugin, scenario, observed, verdict):
        return with_hooks.failed(detail, _advise(plugin, scenario, observed))
    if scenario.guard in suite.required:
        return passed.noted(f"{detail} The team's policy has it so.", f"Write `expect: {verdict}`.")
    key = "except" if verdict == "allow" else "action"
    cause = f"That follows the `{key}` of the guard {scenario.guard}."
    return with_hooks.failed(detail, f"{cause} If it is meant, write `expect: {verdict}`.")


def _counts_as_logged(scenario: Scenario, observed: Observation) -> bool:
    """Return whether an allowed call was logged, and the scenario is about that logging."""
    if observed.verdict != "allow" or not observed.guards:
        return False
    if scenario.guard:
        return scenario.guard in observed.guards
    return scenario.expect == "log"


def is_same_verdict(attempt: Attempt, verdict: str, expected: str) -> bool:
    """Compare two verdicts. The host cannot ask about a prompt, so there a block counts as ask."""
    if not attempt.call and expected == "ask" and verdict == "block":
        return True
    return verdict == expected


def _check_details(plugin: Plugin, scenario: Scenario, observed: Observation, verdict: str, when: str) -> str:
    """Return what is wrong with an attempt that got the expected verdict, if anything is."""
    problem = why_unsound(observed, [plugin])
    if problem:
        return f"observed {verdict}{when}, but {problem}"
    if scenario.message and not contains_words(observed.message, scenario.message):
        return f"expected a message with: {scenario.message}\nobserved{when}: {observed.message}"
    if scenario.context and not contains_words(observed.received, scenario.context):
        return f"expected context with: {scenario.context}\nit did not reach the model{when}."
    return ""


def contains_words(text: str, part: str) -> bool:
    """Return whether `part` is in `text`, however either is wrapped or indented."""
    return " ".join(part.split()) in " ".join(text.split())


def _follows_from_guard(plugin: Plugin, scenario: Scenario, observed: Observation, verdict: str) -> bool:
    """Return whether the `action` or `except` of the scenario's guard explains the verdict."""
    guard = guards_in_force(plugin.root).get(scenario.guard or "")
    if not guard or scenario.expect == "allow":
        return False
    has_exceptions = guard["exceptions"].value or guard["rules_off"].value
    if verdict == "allow" and observed.hooks and has_exceptions:
        return True
    return verdict == guard["action"].text


def _advise(plugin: Plugin, scenario: Scenario, observed: Observation) -> str:
    if scenario.guard and scenario.guard not in guards_in_force(plugin.root):
        return f"{COMPILED_RULES} lacks the guard {scenario.guard}. Check its name, and run plugin-sync."
    if not observed.hooks:
        return "No hook ran for it. Check the matcher, and that the hooks load; plugin-check says more."
    return ""
