"""Judges an event by a plugin's guards. The hook, plugin-explain and the first scenarios all come here."""

from __future__ import annotations

from ..errors import Failure
from ..shell.limits import TooLarge
from . import subjects
from .verdict import ACTIONS, Objection, Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from ..rules import GuardRule
    from .event import Event

    Check = Callable[[Event, GuardRule], Iterable[Objection]]

_UNSURE = "The call's text does not settle it: write names out in full, or let the person decide."


def objections(event: Event, guard: GuardRule) -> Iterable[Objection]:
    return subjects.load(guard["kind"]).check(event, guard)


def decide(event: Event, check: Check = objections) -> list[Verdict]:
    """The verdicts, the strongest first. The call may pass if there is none. `check` asks one guard."""
    if event.is_override:  # or a guard on skills could never be lifted
        return []
    guards = event.applicable(event.plugin.rules["guards"])
    for index, guard in enumerate(guards):
        if guard["name"] in event.lifted_guards:
            guards[index] = {**guard, "action": "log"}
    verdicts: list[Verdict] = []
    readers = [guard for guard in guards if guard["reads_shell"]]
    if readers and event.script:
        from .unreadable import unreadable_parts

        # Of the guards that read shell, the strictest answers for what could not be read.
        strictest = min(readers, key=lambda guard: ACTIONS.index(guard["action"]))
        if event.script.exceeded_limit:
            verdicts.append(_too_large(strictest, event.script.exceeded_limit))
            guards = [guard for guard in guards if not guard["reads_shell"]]
        else:
            for rule, reason in unreadable_parts(event.script):
                verdicts.append(Verdict(strictest["name"], rule, _weakest(strictest["action"], "ask"), reason))
    for guard in guards:
        verdicts += _verdicts_of(guard, event, check)
    return sorted(verdicts, key=lambda verdict: ACTIONS.index(verdict.action))


def outcome(event: Event, verdicts: list[Verdict]) -> str:
    """What becomes of the call: allow, log, warn, ask or block. Where the host cannot ask, a question blocks."""
    if not verdicts:
        return "allow"
    if verdicts[0].action == "ask" and not event.call.can_ask:
        return "block"
    return verdicts[0].action


def _verdicts_of(guard: GuardRule, event: Event, check: Check) -> list[Verdict]:
    """One verdict for each rule that the call breaks."""
    by_rule: dict[str, Objection] = {}
    is_on_trial = guard["action"] == "log"
    context = list(event.context)
    try:
        for objection in _asked(guard, event, check):
            earlier = by_rule.get(objection.rule)
            if earlier is None or (objection.sure and not earlier.sure):
                by_rule[objection.rule] = objection
    except TooLarge as error:
        return [_too_large(guard, str(error))]
    except Failure as failure:
        if not is_on_trial:
            raise
        return [Verdict(guard["name"], "failure", "log", f"The call could not be judged: {failure}")]
    if is_on_trial:
        event.context = context  # its script has nothing to tell the model either
    return [_verdict(guard, objection) for objection in by_rule.values()]


def _asked(guard: GuardRule, event: Event, check: Check) -> Iterable[Objection]:
    if "conditions" not in guard:
        return check(event, guard)
    from .conditions import objections_where_it_applies

    return objections_where_it_applies(event, guard, check)


def _verdict(guard: GuardRule, objection: Objection) -> Verdict:
    sentences = [objection.reason]
    if not objection.sure:
        sentences.append(_UNSURE)
    sentences.append(guard["message"] or objection.instead)
    reason = " ".join(filter(None, sentences))
    action = _weakest(guard["action"], objection.at_most, "block" if objection.sure else "ask")
    return Verdict(guard["name"], objection.rule or guard["name"], action, reason)


def _too_large(guard: GuardRule, excess: str) -> Verdict:
    reason = f"The call {excess}, which is too much to judge. Split it, or write files with a file tool."
    return Verdict(guard["name"], "too-large", guard["action"], reason)


def _weakest(*actions: str) -> str:
    return max(actions, key=ACTIONS.index)
