"""Judges an event by a plugin's guards, for the hook, plugin-explain and the first scenarios."""

from __future__ import annotations

from ..errors import Failure
from ..shell.limits import TooLarge
from . import subjects
from .verdict import ACTIONS, UNSURE_ADVICE, Objection, Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from ..rules import GuardRule
    from ..shell.walk import Script
    from .event import Event

    Check = Callable[[Event, GuardRule], Iterable[Objection]]

_CD_ADVICE = (
    "A `cd` in this call may fail or be skipped, so the commands after it were also judged in the folder before it. "
    "Join them to the `cd` with `&&` if they must not run there."
)


def objections(event: Event, guard: GuardRule) -> Iterable[Objection]:
    """Ask one guard about the call, without regard to its conditions."""
    return subjects.load(guard["kind"]).check(event, guard)


def decide(event: Event, check: Check = objections) -> list[Verdict]:
    """Return the verdicts on a call, the strongest first. The call may pass if there is none."""
    if event.is_override:  # otherwise a guard on skills could never be lifted
        return []
    guards = event.applicable(event.plugin.rules["guards"])
    for index, guard in enumerate(guards):
        if guard["name"] in event.lifted_guards:
            guards[index] = {**guard, "action": "log"}
    verdicts: list[Verdict] = []
    shell_guards = [guard for guard in guards if guard["reads_shell"]]
    if shell_guards and event.script:
        verdicts += _judge_readability(event.script, shell_guards)
        if event.script.exceeded_limit:
            guards = [guard for guard in guards if not guard["reads_shell"]]
    for guard in guards:
        verdicts += _judge_by_guard(event, guard, check)
    return sorted(verdicts, key=lambda verdict: ACTIONS.index(verdict.action))


def outcome(event: Event, verdicts: list[Verdict]) -> str:
    """Say what becomes of the call: allow, log, warn, ask or block."""
    if not verdicts:
        return "allow"
    if verdicts[0].action == "ask" and not event.call.can_ask:
        return "block"
    return verdicts[0].action


def _judge_readability(script: Script, guards: list[GuardRule]) -> list[Verdict]:
    """Object to shell text that cannot be read, in the name of the strictest of the guards."""
    from .unreadable import unreadable_parts

    strictest = min(guards, key=lambda guard: ACTIONS.index(guard["action"]))
    if script.exceeded_limit:
        return [_too_large(strictest, script.exceeded_limit)]
    action = _weakest(strictest["action"], "ask")
    name = strictest["name"]
    return [Verdict(name, part.rule, action, part.reason) for part in unreadable_parts(script)]


def _judge_by_guard(event: Event, guard: GuardRule, check: Check) -> list[Verdict]:
    """Return one verdict for each of the guard's rules that the call breaks."""
    earlier_context = list(event.context)
    try:
        found = _one_per_rule(_objections_under_conditions(event, guard, check))
    except TooLarge as error:
        return [_too_large(guard, str(error))]
    except Failure as failure:
        if not _may_fail_open(guard):
            raise
        reason = f"The call could not be judged: {str(failure).rstrip('.')}."
        found = [Objection(reason, rule="failure")]
    if guard["action"] == "log":
        event.context = earlier_context  # a guard that only logs tells the model nothing
    return [_verdict(guard, objection, event) for objection in found]


def _may_fail_open(guard: GuardRule) -> bool:
    """Whether the call goes on when the guard fails. Otherwise the failure blocks it."""
    # A server's outage hits a whole team at once, and only the server's owner can mend it.
    is_advisory_server = guard["kind"] == "url" and guard["action"] == "warn"
    return is_advisory_server or guard["action"] == "log"


def _objections_under_conditions(
    event: Event,
    guard: GuardRule,
    check: Check,
) -> Iterable[Objection]:
    if "conditions" not in guard:
        return check(event, guard)
    from .conditions import objections_where_it_applies

    return objections_where_it_applies(event, guard, check)


def _one_per_rule(found: Iterable[Objection]) -> list[Objection]:
    """Keep each rule's first sure objection, or else its first."""
    by_rule: dict[str, Objection] = {}
    for objection in found:
        earlier = by_rule.get(objection.rule)
        if earlier is None or (objection.sure and not earlier.sure):
            by_rule[objection.rule] = objection
    return list(by_rule.values())


def _verdict(guard: GuardRule, objection: Objection, event: Event) -> Verdict:
    action = _weakest(guard["action"], objection.at_most)
    sentences = [objection.reason]
    if not objection.sure:
        action = _weakest(action, "ask")
        sentences.append(UNSURE_ADVICE)
    if guard["reads_shell"] and event.script and event.script.has_uncertain_cd:
        sentences.append(_CD_ADVICE)
    sentences.append(guard["message"] or objection.instead)
    reason = " ".join(filter(None, sentences))
    return Verdict(guard["name"], objection.rule or guard["name"], action, reason)


def _too_large(guard: GuardRule, exceeded_limit: str) -> Verdict:
    advice = "Split it, or write files with a file tool."
    reason = f"The call {exceeded_limit}, which is too much to judge. {advice}"
    return Verdict(guard["name"], "too-large", guard["action"], reason)


def _weakest(*actions: str) -> str:
    return max(actions, key=ACTIONS.index)
