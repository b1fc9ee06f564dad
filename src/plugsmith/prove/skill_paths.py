"""Tests that hooks treat a skill alike on its two paths: typed, and chosen by the model."""

from dataclasses import replace

from plugsmith.host.matchers import read_matcher
from plugsmith.host.plugin import Plugin
from plugsmith.prove.attempts import CHOSEN, TYPED, Attempt, skill_attempts
from plugsmith.prove.compiled_rules import rules_by_name
from plugsmith.prove.expectations import is_same_verdict
from plugsmith.prove.outcome import PATHS, Outcome
from plugsmith.prove.verdicts import Observation, Observations
from plugsmith.prove.workspace import Target
from plugsmith.spec.scenario import OUTCOMES

_WATCH_BOTH = "Watch both: UserPromptExpansion, and PreToolUse with the matcher Skill."


def skill_pairs(target: Target) -> dict[str, list[Attempt]]:
    """Return the two attempts for each skill that has both paths, by the name of its test."""
    pairs = {}
    for name in target.plugin.skill_names:
        attempts = skill_attempts(target, name)
        if len(attempts) == 2:
            pairs[f"skill {name}"] = attempts
    # The hooks may be there for the skills of other plugins.
    if not pairs and (_watches_typed(target.plugin) or _watches_chosen(target.plugin)):
        pairs["another plugin's skill"] = skill_attempts(target, "another-plugin:hello")
    return pairs


def judge_paths(plugin: Plugin, name: str, observations: Observations) -> Outcome:
    attempts = {attempt.skill_path: attempt for attempt in observations}
    typed = observations[attempts[TYPED]]
    chosen = observations[attempts[CHOSEN]]
    outcome = Outcome(PATHS, name, hooks=typed.hooks + chosen.hooks)
    if typed.verdict is None:
        return outcome.noted(f"it could not be tried: {typed.message}")
    if chosen.verdict is None:
        return outcome.noted(f"it could not be tried: {chosen.message}")
    if not is_same_verdict(attempts[TYPED], typed.verdict, chosen.verdict):
        detail = f"{typed.verdict} when {TYPED}, but {chosen.verdict} when {CHOSEN}."
        return outcome.failed(detail, _WATCH_BOTH)
    # Equal verdicts are not enough: a hook may only log, or refuse other arguments or skills.
    only_path = _only_watched_path(plugin, typed, chosen)
    if only_path and typed.verdict != "block":
        return outcome.failed(f"a hook sees it only when it is {only_path}.", _WATCH_BOTH)
    return replace(outcome, remark=f"{OUTCOMES[chosen.verdict]}, {TYPED} or {CHOSEN}")


def _only_watched_path(plugin: Plugin, typed: Observation, chosen: Observation) -> str:
    if chosen.hooks and _watches_chosen(plugin) and not _watches_typed(plugin):
        return CHOSEN
    was_seen_typed = any(answer["hook_event"] == "UserPromptExpansion" for answer in typed.hooks)
    if not chosen.hooks and was_seen_typed and _watches_typed(plugin):
        return TYPED
    return ""


def _watches_typed(plugin: Plugin) -> bool:
    hooks = [hook for hook in plugin.hooks if hook.event == "UserPromptExpansion"]
    if not hooks or not all(hook.is_generated for hook in hooks):
        return bool(hooks)
    # A generated hook may only wait for /PLUGIN:allow, which the model must not use anyway.
    for section in "guards", "helpers", "detectors":
        for rule in rules_by_name(plugin.root, section).values():
            if any(event.text == "UserPromptExpansion" for event in rule["events"].items):
                return True
    return False


def _watches_chosen(plugin: Plugin) -> bool:
    hooks = [hook for hook in plugin.hooks if hook.event == "PreToolUse"]
    return any(read_matcher(hook.matcher).singles_out("Skill") for hook in hooks)
