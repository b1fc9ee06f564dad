"""Hooks with `event:`, whose programs speak the host's own protocol.

The host drops an answer of the wrong shape without a word. So a misplaced field is moved to where the host reads it,
and the person is told of a field that the event does not take.
"""

from __future__ import annotations

import sys

from ..errors import Failure
from ..hosts.claude_code import with_texts_changed
from ..hosts.jsonio import dumps
from ..hosts.printed_answer import REFUSALS, TOP_FIELDS, all_fields, decision_of, split_answer
from .hook_program import mask_for, start, whole_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..hosts.neutral import Answer
    from ..judge.event import Event
    from ..rules import HelperRule

_BLOCKS = 2  # the exit status


def relay(event: Event, hook: HelperRule, answer: Answer) -> None:
    finished = start(event, hook, apart=True)
    mask = mask_for(event)
    complaint = mask(finished.stderr.text(event.plugin))
    output = whole_text(finished.stdout)
    if output is None:
        raise Failure(f"its program printed {finished.stdout.size:,} bytes, which is too much for an answer")
    printed, text = split_answer(output)
    fields = all_fields(printed or {})
    if finished.status == _BLOCKS and hook["blocks"]:
        reason = complaint or mask(decision_of(fields)[1] or text.strip()) or "It gave no reason."
        print(reason, file=sys.stderr, flush=True)
        answer.relayed = (True, dumps(_refusal(event, hook, reason)) if _shows_command(event, hook) else "")
        return
    if finished.status and decision_of(fields)[0] not in REFUSALS:
        powerless = ", which stops nothing here" if finished.status == _BLOCKS else ""
        raise Failure(f"its program ended with status {finished.status}{powerless}: {complaint}")
    if printed is None and text.lstrip().startswith("{") and not hook["plain"]:
        raise Failure(f"its program printed something that is no answer to {event.name}: {mask(text.strip())[:200]}")
    if printed is None and hook["plain"] == "result":
        answer.relayed = (False, " ".join(mask(text).strip().splitlines()))  # the launcher passes on one line
        return
    if printed is None and hook["plain"] == "context" and text.strip():
        fields = {"additionalContext": text.strip()}
    body = with_texts_changed(_shaped(event, hook, fields), mask)
    answer.relayed = (False, dumps(body) if body else "")


def _shows_command(event: Event, hook: HelperRule) -> bool:
    """Without JSON beside status 2, the host puts the hook's whole command before the reason."""
    return event.call.can_block and "background" not in hook


def _refusal(event: Event, hook: HelperRule, reason: str) -> dict[str, Any]:
    if "permissionDecision" not in hook["fields"]:
        return {"decision": "block", "reason": reason}
    specific = {"hookEventName": event.name, "permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": specific}


def _shaped(event: Event, hook: HelperRule, fields: dict[str, Any]) -> dict[str, Any]:
    """The answer in the shape that this event takes."""
    decision, reason = decision_of(fields)
    can_decide = hook["blocks"] and "background" not in hook
    unheard = [] if can_decide else ["decision"]
    if not event.call.shows_notices:
        unheard.append("systemMessage")
    body: dict[str, Any] = {}
    if decision in REFUSALS and can_decide:  # whichever event's words it came in
        body = _refusal(event, hook, reason)
        spoken = ("decision", "reason", "permissionDecision", "permissionDecisionReason")
        fields = {name: value for name, value in fields.items() if name not in spoken}
    elif decision in REFUSALS and "decision" in hook["fields"] and not isinstance(fields.get("decision"), dict):
        fields = {"decision": {"behavior": "deny", "message": reason}}
    ignored = []
    for name, value in fields.items():
        if name in hook["fields"]:
            body.setdefault("hookSpecificOutput", {"hookEventName": event.name})[name] = value
        elif name in TOP_FIELDS and name not in unheard:
            body[name] = value
        else:
            ignored.append(name)
    if ignored:
        where = f"{event.name} in the background" if "background" in hook else event.name
        what = f"answered with {', '.join(ignored)}, which {where} ignores"
        if not body and not event.call.shows_notices:
            raise Failure(f"it {what}")
        notice = f"{event.plugin.name}: the hook {hook['name']} {what}."
        body["systemMessage"] = f"{body.get('systemMessage', '')}\n{notice}".strip()
    return body
