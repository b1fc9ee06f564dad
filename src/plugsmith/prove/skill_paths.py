"""Hold a skill's two paths against each other: typed by the person, and chosen by the model."""

from functools import partial

from plugsmith.host.matchers import read_matcher
from plugsmith.host.plugin import Plugin
from plugsmith.prove.attempts import CHOSEN, TYPED, Attempt, skill_attempts
from plugsmith.prove.compiled_rules import is_generated, rules_by_name
from plugsmith.prove.outcome import PATHS, Outcome
from plugsmith.prove.session import Observations
from plugsmith.prove.suite import as_expected
from plugsmith.prove.workspace import Target
from plugsmith.spec.scenario import OUTCOMES

_FOREIGN = "another-plugin:hello"
_WATCH_BOTH = "Watch both: UserPromptExpansion, and PreToolUse with the matcher Skill."


def skill_pairs(target: Target) -> dict[str, list[Attempt]]:
    """Both uses of each skill that has two. Hooks may be there for other plugins' skills, so one may stand in."""
    pairs = {f"skill {name}": skill_attempts(target, name) for name in target.plugin.skill_names}
    pairs = {name: pair for name, pair in pairs.items() if len(pair) == 2}
    if not pairs and (_watches_typing(target.plugin) or _watches_choosing(target.plugin)):
        return {"another plugin's skill": skill_attempts(target, _FOREIGN)}
    return pairs


def judge_paths(plugin: Plugin, name: str, seen: Observations) -> Outcome:
    by_path = {attempt.path: (attempt, observed) for attempt, observed in seen.items()}
    (typing, typed), (_, chosen) = by_path[TYPED], by_path[CHOSEN]
    outcome = partial(Outcome, PATHS, name, hooks=typed.hooks + chosen.hooks)
    if typed.verdict is None or chosen.verdict is None:
        return outcome("note", f"it could not be tried: {(chosen if typed.verdict else typed).message}")
    if as_expected(typing, typed, chosen.verdict) != chosen.verdict:
        return outcome("fail", f"{typed.verdict} when {TYPED}, but {chosen.verdict} when {CHOSEN}.", _WATCH_BOTH)
    # Equal verdicts are not enough: the hook may only log, or refuse other arguments or other skills.
    if typed.verdict != "block":
        if chosen.hooks and _watches_choosing(plugin) and not _watches_typing(plugin):
            return outcome("fail", f"a hook sees it only when it is {CHOSEN}.", _WATCH_BOTH)
        is_seen_typed = any(answer["hook_event"] == "UserPromptExpansion" for answer in typed.hooks)
        if not chosen.hooks and is_seen_typed and _watches_typing(plugin):
            return outcome("fail", f"a hook sees it only when it is {TYPED}.", _WATCH_BOTH)
    return outcome(remark=f"{OUTCOMES[chosen.verdict]}, {TYPED} or {CHOSEN}")


def _watches_typing(plugin: Plugin) -> bool:
    """The generated hook that only waits for /PLUGIN:allow does not count: that is for the person alone."""
    hooks = [hook for hook in plugin.hooks if hook.event == "UserPromptExpansion"]
    if hooks and all(map(is_generated, hooks)):
        rules = (
            rule for key in ("guards", "helpers", "detectors") for rule in rules_by_name(plugin.root, key).values()
        )
        return any(event.text == "UserPromptExpansion" for rule in rules for event in rule["events"].items)
    return bool(hooks)


def _watches_choosing(plugin: Plugin) -> bool:
    return any(hook.event == "PreToolUse" and read_matcher(hook.matcher).singles_out("Skill") for hook in plugin.hooks)
