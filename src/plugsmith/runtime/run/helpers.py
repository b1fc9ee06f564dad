"""Runs the plugin's hooks that are no guards. If one fails, the call goes on and the others run.

A hook is compiled into one rule for each thing that it does, and the rule's `kind` says which:

    text, file   give the model a text from plugin.yaml, or from a file of the plugin
    approval     watch the request for an action (approval.py)
    event        relay the answer of a program that speaks the host's protocol (relay.py)
    any other    run a program (helper_programs.py)
"""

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


def run_helpers(event: Event, helpers: list[HelperRule], answer: Answer) -> None:
    for helper in helpers:
        try:
            if _applies(event, helper):
                _run_helper(event, helper, answer)
        except Failure as failure:
            notice = f"{event.plugin.name}: the hook {helper['name']} failed: {failure}"
            answer.notices.append(notice)
            if helper["kind"] in ("check", "report"):  # or the model would take silence for a pass
                answer.context.append(notice)
    # Checks share a process so that they run in order. Together they can exceed the host's limit.
    if len(answer.context) > 1:
        from .shorten import shorten_to_fit

        answer.context = shorten_to_fit(answer.context, MAX_CONTEXT)


def decode_context(content: bytes, file: str) -> str:
    """Return the text of a context file, as the model gets it."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeError:
        raise Failure(f"{file} is not saved as UTF-8") from None
    if "\0" in text:  # UTF-16 without a byte order mark
        raise Failure(f"{file} is not saved as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def _applies(event: Event, helper: HelperRule) -> bool:
    if "match" in helper and not search(helper["match"], event.prompt, ignore_case=True):
        return False
    if "causes" in helper and event.call.cause not in helper["causes"]:
        return False
    if helper["kind"] != "event" and event.call.is_internal:
        return False
    return "paths" not in helper or _touches_any(event, helper["paths"])


def _touches_any(event: Event, patterns: list[str]) -> bool:
    from ..disk.path_patterns import covers

    for access in event.local_accesses:
        if any(covers(patterns, path, event.places) for path in event.spellings(access)):
            return True
    return False


def _run_helper(event: Event, helper: HelperRule, answer: Answer) -> None:
    kind = helper["kind"]
    if kind == "text":
        answer.context.append(expand(event, helper["text"]))
    elif kind == "file":
        _give_file(event, helper["file"], answer)
    elif kind == "approval":
        if "request" in (event.call.command or ""):  # any other shell call is spared the import
            from .approval import watch_request

            watch_request(event, answer)
    elif kind == "event":
        from .relay import relay

        relay(event, helper, answer)
    else:
        from .helper_programs import BY_KIND

        BY_KIND[kind](event, helper, answer)


def _give_file(event: Event, name: str, answer: Answer) -> None:
    try:
        with open(f"{event.plugin.root}/{name}", "rb") as file:
            text = decode_context(file.read(), name)
    except OSError as error:
        raise Failure(f"{name} cannot be read: {error.strerror}") from None
    answer.context.append(text)
    if context_length(text) > MAX_CONTEXT:
        limit = f"{MAX_CONTEXT:,} characters"
        raise Failure(f"{name} has over {limit}, so the model gets only its beginning")
