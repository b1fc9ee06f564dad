"""Helper hooks. Whatever goes wrong in one, the call goes on and the others still run."""

from __future__ import annotations

from ..errors import Failure
from ..hosts.claude_code import MAX_CONTEXT, context_length
from ..patterns import search
from .variables import expand

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..hosts.neutral import Answer
    from ..judge.event import Event
    from ..rules import HelperRule


def assist(event: Event, helpers: list[HelperRule], answer: Answer) -> None:
    for helper in helpers:
        try:
            if _passes_filters(event, helper):
                _KINDS[helper["kind"]](event, helper, answer)
        except Failure as failure:
            notice = f"{event.plugin.name}: the hook {helper['name']} failed: {failure}"
            answer.notices.append(notice)
            if helper["kind"] == "check":  # or the model would take silence for a passed check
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
    status, output = _run(event, helper)
    if status:
        raise Failure(f"its program ended with status {status}: {output}")
    if output:
        answer.context.append(output)


def _check_edit(event: Event, helper: HelperRule, answer: Answer) -> None:
    status, output = _run(event, helper)
    if status:
        answer.context.append(f"{_failed(event, helper, status)} after the edit of {event.call.writes}.\n{output}")


def _gate_stop(event: Event, helper: HelperRule, answer: Answer) -> None:
    status, output = _run(event, helper)
    if not status:
        return
    failed = _failed(event, helper, status)
    if event.call.held_before:  # the model has had its chance; holding it again could go on for ever
        answer.notices.append(f"{failed}, and the turn has ended all the same.")
    else:
        answer.unfinished.append(f"{failed}. Mend that before you finish.\n{output}")


def _watch_requests(event: Event, helper: HelperRule, answer: Answer) -> None:
    given = event.call.payload.get("tool_input") or {}
    if "request" in str(given.get("command")):
        from .approval import watch

        watch(event, answer)


def _run(event: Event, helper: HelperRule) -> tuple[int, str]:
    from .programs import run_observer

    return run_observer(event, helper["run"], helper["timeout"], {})


def _failed(event: Event, helper: HelperRule, status: int) -> str:
    return f"{event.plugin.name}: the check {helper['name']} failed with exit status {status}"


_KINDS = {
    "text": _give_text,
    "file": _give_file,
    "output": _give_output,
    "check": _check_edit,
    "gate": _gate_stop,
    "approval": _watch_requests,
}
