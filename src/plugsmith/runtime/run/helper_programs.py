"""The helper hooks that run a program. They differ in who gets its output, and when.

A script that was written for Claude Code's own protocol works too: its JSON answer is read, and
the person is told of the fields that a helper cannot act on.
"""

from __future__ import annotations

from ..errors import Failure
from ..hosts.printed_answer import (
    APPROVALS,
    DECISION_FIELDS,
    REFUSALS,
    all_fields,
    decision_of,
    split_answer,
)
from .hook_program import choose_mask, run_hook_program
from .shorten import shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..hosts.neutral import Answer
    from ..judge.event import Event
    from ..rules import HelperRule

_CHECKS = ("report", "check", "gate")  # the kinds whose failure the model is told of
_WITHOUT_CONTEXT = ("task", "gate")  # the kinds at whose events the model gets no context
_KNOWN_FIELDS = (
    *DECISION_FIELDS,
    *("additionalContext", "systemMessage", "continue", "stopReason", "suppressOutput"),
)


class _Outcome:
    def __init__(self, status: int, output: str) -> None:
        self.status = status
        self.output = output
        self.has_failed = status != 0  # a check also fails by printing a refusal


def give_output(event: Event, helper: HelperRule, answer: Answer) -> None:
    """Give the model what the program has printed."""
    outcome = _run(event, helper, answer)
    if outcome.has_failed:
        cause = _describe_exit(outcome)
        if outcome.status == 2 and event.call.can_block:
            cause += f"\nA helper stops nothing. {_how_to_decide(event)}"
        raise Failure(cause)
    if outcome.output:
        answer.context.append(outcome.output)


def run_task(event: Event, helper: HelperRule, answer: Answer) -> None:
    """Run the program, and drop its output."""
    outcome = _run(event, helper, answer)
    if outcome.has_failed:
        raise Failure(_describe_exit(outcome))


def report_on_call(event: Event, helper: HelperRule, answer: Answer) -> None:
    """Give the model what the program has printed after a tool call, also if it has failed."""
    outcome = _run(event, helper, answer)
    if outcome.has_failed:
        failed = _describe_failed_check(event, helper, outcome)
        answer.context.append(f"{failed} after this call of {event.tool}.\n{outcome.output}")
    elif outcome.output:
        answer.context.append(outcome.output)


def check_edit(event: Event, helper: HelperRule, answer: Answer) -> None:
    """Give the model the program's output only if it has failed."""
    outcome = _run(event, helper, answer)
    if outcome.has_failed:
        failed = _describe_failed_check(event, helper, outcome)
        answer.context.append(f"{failed} after the edit of {event.call.writes}.\n{outcome.output}")


def check_stop(event: Event, helper: HelperRule, answer: Answer) -> None:
    """Send the model back to work if the program fails, but only so many times in a turn."""
    from .holds import count_hold, reset_holds

    is_first_stop = not event.call.was_sent_back
    if "repeat" in helper and is_first_stop:
        reset_holds(event, helper["name"])
    outcome = _run(event, helper, answer)
    if not outcome.has_failed:
        return
    holds = count_hold(event, helper["name"]) if "repeat" in helper else None
    may_send_back = is_first_stop if holds is None else holds <= helper["repeat"]
    failed = _describe_failed_check(event, helper, outcome)
    if may_send_back:
        answer.unfinished.append(f"{failed}. Mend that before you finish.\n{outcome.output}")
    else:
        answer.notices.append(f"{failed}, and the turn has ended all the same.")


def _run(event: Event, helper: HelperRule, answer: Answer) -> _Outcome:
    """Run the program. If it prints a JSON answer, pass on its context and its message."""
    finished = run_hook_program(event, helper)
    status = finished.status or 0
    mask = choose_mask(event)
    output = finished.stdout.whole()
    if output is None:  # too long to be an answer
        return _Outcome(status, mask(finished.stdout.text(event.plugin)))
    printed, text = split_answer(output)
    outcome = _Outcome(status, shorten(mask(text).rstrip()))
    fields = all_fields(printed or {})
    for name, value in fields.items():
        if isinstance(value, str):
            fields[name] = shorten(mask(value))
    _pass_on_fields(event, helper, fields, answer)
    decision, reason = decision_of(fields)
    if decision in REFUSALS and helper["kind"] in _CHECKS:
        outcome.has_failed = True
        outcome.output = f"{reason}\n{outcome.output}".strip()
    return outcome


def _pass_on_fields(event: Event, helper: HelperRule, fields: dict[str, Any], answer: Answer) -> None:
    if fields.get("additionalContext") and helper["kind"] not in _WITHOUT_CONTEXT:
        answer.context.append(str(fields["additionalContext"]))
    if fields.get("systemMessage"):
        answer.notices.append(str(fields["systemMessage"]))
    ignored = _ignored_fields(helper["kind"], fields)
    if ignored:
        answer.notices.append(
            f"{event.plugin.name}: the hook {helper['name']} answered {', '.join(ignored)}. "
            f"That had no effect, because it is a helper. {_how_to_decide(event)}"
        )


def _ignored_fields(kind: str, fields: dict[str, Any]) -> list[str]:
    ignored = [name for name in fields if name not in _KNOWN_FIELDS]
    if fields.get("continue") is False:
        ignored.append("continue: false")
    decision, reason = decision_of(fields)
    is_result_of_check = kind in _CHECKS and decision in (*REFUSALS, *APPROVALS)
    if decision and not is_result_of_check:
        ignored.append(f"{decision} ({reason})" if reason else decision)
    if fields.get("additionalContext") and kind in _WITHOUT_CONTEXT:
        ignored.append("additionalContext")
    return ignored


def _how_to_decide(event: Event) -> str:
    use_event = f"write `event: {event.name}` in place of `when` in plugin.yaml"
    if event.call.can_ask:
        return f"To let it decide, make it a guard, or {use_event}."
    return f"To let it decide, {use_event}."


def _describe_exit(outcome: _Outcome) -> str:
    return f"its program ended with status {outcome.status}: {outcome.output}"


def _describe_failed_check(event: Event, helper: HelperRule, outcome: _Outcome) -> str:
    failed = f"{event.plugin.name}: the check {helper['name']} failed"
    if outcome.status:
        failed += f" with exit status {outcome.status}"
    return failed


BY_KIND = {
    "output": give_output,
    "task": run_task,
    "report": report_on_call,
    "check": check_edit,
    "gate": check_stop,
}
