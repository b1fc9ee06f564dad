"""Helper hooks. Whatever goes wrong in one, the call goes on and the others still run."""

from __future__ import annotations

from ..errors import Failure
from ..hosts.neutral import MAX_CONTEXT, context_length
from ..patterns import search
from .variables import expand

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..hosts.neutral import Answer
    from ..judge.event import Event
    from ..rules import HelperRule

_CHECKS = ("report", "check", "gate")  # the kinds whose failure the model is told of
_READ_FIELDS = ("additionalContext", "systemMessage", "continue", "stopReason", "suppressOutput")
_OBJECTED = -1000  # in place of an exit status: the program ended well, and printed a refusal


def assist(event: Event, helpers: list[HelperRule], answer: Answer) -> None:
    for helper in helpers:
        try:
            if _passes_filters(event, helper):
                _KINDS[helper["kind"]](event, helper, answer)
        except Failure as failure:
            notice = f"{event.plugin.name}: the hook {helper['name']} failed: {failure}"
            answer.notices.append(notice)
            if helper["kind"] in ("check", "report"):  # or the model would take silence for a passed check
                answer.context.append(notice)
    # Only checks can come to more than the host passes on. They share a process, so that they run in order.
    if len(answer.context) > 1:
        from .shorten import share

        answer.context = share(answer.context, MAX_CONTEXT + 1)


def decode_context(content: bytes, file: str) -> str:
    """The text of a context file, as the model gets it."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeError:
        raise Failure(f"{file} is not saved as UTF-8") from None
    if "\0" in text:  # UTF-16 without a byte order mark
        raise Failure(f"{file} is not saved as UTF-8")
    return text.replace("\r\n", "\n").strip()


def _passes_filters(event: Event, helper: HelperRule) -> bool:
    if "match" in helper and not search(helper["match"], event.prompt, ignore_case=True):
        return False
    if "causes" in helper and event.call.cause not in helper["causes"]:
        return False
    if helper["kind"] != "event" and event.call.is_internal:
        return False
    if "paths" not in helper:
        return True
    from ..disk.path_patterns import covers

    paths = [path for access in event.local_accesses for path in event.spellings(access)]
    return any(covers(helper["paths"], path, event.places) for path in paths)


def _give_text(event: Event, helper: HelperRule, answer: Answer) -> None:
    answer.context.append(expand(event, helper["text"]))


def _give_file(event: Event, helper: HelperRule, answer: Answer) -> None:
    try:
        with open(f"{event.plugin.root}/{helper['file']}", "rb") as file:
            text = decode_context(file.read(), helper["file"])
    except OSError as error:
        raise Failure(f"{helper['file']} cannot be read: {error.strerror}") from None
    answer.context.append(text)
    if context_length(text) > MAX_CONTEXT:
        raise Failure(f"{helper['file']} has over {MAX_CONTEXT:,} characters, so the model gets only its beginning")


def _give_output(event: Event, helper: HelperRule, answer: Answer) -> None:
    status, output = _run(event, helper, answer)
    if status:
        raise Failure(f"its program ended with status {status}: {output}{_hint(event, status)}")
    if output:
        answer.context.append(output)


def _do_task(event: Event, helper: HelperRule, answer: Answer) -> None:
    status, output = _run(event, helper, answer)
    if status:
        raise Failure(f"its program ended with status {status}: {output}")


def _report_on_call(event: Event, helper: HelperRule, answer: Answer) -> None:
    status, output = _run(event, helper, answer)
    if status:
        answer.context.append(f"{_failed(event, helper, status)} after this call of {event.tool}.\n{output}")
    elif output:
        answer.context.append(output)


def _check_edit(event: Event, helper: HelperRule, answer: Answer) -> None:
    status, output = _run(event, helper, answer)
    if status:
        answer.context.append(f"{_failed(event, helper, status)} after the edit of {event.call.writes}.\n{output}")


def _gate_stop(event: Event, helper: HelperRule, answer: Answer) -> None:
    from .holds import forget_holds, may_hold

    most = helper.get("repeat")
    if most and not event.call.held_before:
        forget_holds(event, helper["name"])
    status, output = _run(event, helper, answer)
    if not status:
        return
    failed = _failed(event, helper, status)
    holds = may_hold(event, helper["name"], most) if most else not event.call.held_before
    if holds:
        answer.unfinished.append(f"{failed}. Mend that before you finish.\n{output}")
    else:  # the model has had its chances; holding it again could go on for ever
        answer.notices.append(f"{failed}, and the turn has ended all the same.")


def _watch_requests(event: Event, helper: HelperRule, answer: Answer) -> None:
    if "request" in (event.call.command or ""):
        from .approval import watch

        watch(event, answer)


def _relay(event: Event, helper: HelperRule, answer: Answer) -> None:
    from .relay import relay

    relay(event, helper, answer)


def _run(event: Event, helper: HelperRule, answer: Answer) -> tuple[int, str]:
    """The program's exit status and output. A script that was written for the host's protocol is understood too."""
    from ..hosts.printed_answer import DECISION_FIELDS, REFUSALS, decision_of
    from .hook_program import run_helper

    status, output, fields = run_helper(event, helper)
    decision, reason = decision_of(fields)
    ignored = [name for name in fields if name not in (*DECISION_FIELDS, *_READ_FIELDS)]
    if fields.get("continue") is False:
        ignored.append("continue: false")
    if decision in REFUSALS and helper["kind"] in _CHECKS:
        status, output = status or _OBJECTED, f"{reason}\n{output}".strip()
    elif decision and not (helper["kind"] in _CHECKS and decision in ("allow", "approve")):
        ignored.append(f"{decision} ({reason})" if reason else decision)
    if fields.get("additionalContext") and helper["kind"] in ("task", "gate"):
        ignored.append("additionalContext")
    elif fields.get("additionalContext"):
        answer.context.append(str(fields["additionalContext"]))
    if fields.get("systemMessage"):
        answer.notices.append(str(fields["systemMessage"]))
    if ignored:
        answer.notices.append(
            f"{event.plugin.name}: the hook {helper['name']} answered {', '.join(ignored)}. "
            f"That had no effect, because it is a helper. {_way_to_decide(event)}"
        )
    return status, output


def _hint(event: Event, status: int) -> str:
    if status == 2 and event.call.can_block:
        return f"\nA helper stops nothing. {_way_to_decide(event)}"
    return ""


def _way_to_decide(event: Event) -> str:
    guard = "make it a guard, or " if event.call.can_ask else ""
    return f"To let it decide, {guard}write `event: {event.name}` in place of `when` in plugin.yaml."


def _failed(event: Event, helper: HelperRule, status: int) -> str:
    how = "" if status == _OBJECTED else f" with exit status {status}"
    return f"{event.plugin.name}: the check {helper['name']} failed{how}"


_KINDS = {
    "text": _give_text,
    "file": _give_file,
    "output": _give_output,
    "task": _do_task,
    "report": _report_on_call,
    "check": _check_edit,
    "gate": _gate_stop,
    "approval": _watch_requests,
    "event": _relay,
}
