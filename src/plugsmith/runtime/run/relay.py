"""Hooks with `event:`, whose programs speak the host's own protocol.

The host drops an answer of the wrong shape without a word. So a misplaced field is moved to where the host reads it,
and the person is told of a field that the event does not take.
"""

from __future__ import annotations

import sys

from ..errors import Failure
from ..hosts.jsonio import dumps, with_texts_changed
from ..hosts.printed_answer import DECISION_FIELDS, REFUSALS, TOP_FIELDS, all_fields, decision_of, split_answer
from .hook_program import mask_for, start

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..hosts.neutral import Answer
    from ..judge.event import Event
    from ..rules import HelperRule

_BLOCKS = 2  # the exit status
_RESULT_FIELDS = ("worktreePath", "additionalContext")


def relay(event: Event, hook: HelperRule, answer: Answer) -> None:
    finished = start(event, hook, apart=True)
    mask = mask_for(event)
    complaint = mask(finished.stderr.text(event.plugin))
    output = finished.stdout.whole()
    if output is None:
        raise Failure(f"its program printed {finished.stdout.size:,} bytes, which is too much for an answer")
    printed, text = split_answer(output, (*hook["fields"], *_RESULT_FIELDS), event.call.payload)
    fields = all_fields(printed or {})
    decision, reason = decision_of(fields)
    if finished.status == _BLOCKS and hook["blocks"]:
        _block(event, hook, answer, complaint or mask(reason or text.strip()))
    elif decision in REFUSALS and hook["blocks"] and _needs_status(event, hook):
        _block(event, hook, answer, mask(reason) or complaint)
    elif finished.status and decision not in REFUSALS:
        powerless = ", which stops nothing here" if finished.status == _BLOCKS else ""
        raise Failure(
            f"its program ended with status {finished.status}{powerless}: {complaint or mask(text.strip())[:200]}"
        )
    elif hook["plain"] == "result":
        answer.relayed = (False, mask(_result(event, fields, text)))
    elif printed is None and text.lstrip().startswith("{") and not hook["plain"]:
        raise Failure(f"its program printed something that is no answer to {event.name}: {mask(text.strip())[:200]}")
    else:
        if hook["plain"] == "context" and text.strip() and "additionalContext" not in fields:
            fields["additionalContext"] = text.strip()
        body = with_texts_changed(_shaped(event, hook, fields), mask)
        answer.relayed = (False, dumps(body) if body else "")


def _needs_status(event: Event, hook: HelperRule) -> bool:
    """Only status 2 wakes the model. At the rarer events, too, it is the one refusal that all of them document."""
    return "background" in hook or not event.call.shows_notices


def _block(event: Event, hook: HelperRule, answer: Answer, reason: str) -> None:
    """Without JSON beside status 2, the host puts the hook's whole command before the reason."""
    reason = reason or "It gave no reason."
    print(reason, file=sys.stderr, flush=True)
    answer.relayed = (True, "" if "background" in hook else dumps(_refusal(event, hook, reason)))


def _result(event: Event, fields: dict[str, Any], text: str) -> str:
    """The host takes this event's output as it stands, JSON included. The launcher passes on one line."""
    ignored = [name for name in fields if name not in (*_RESULT_FIELDS, "continue", "suppressOutput")]
    if fields.get("continue") is False:
        ignored.append("continue: false")
    if ignored:
        raise Failure(f"it answered with {', '.join(ignored)}, which {event.name} ignores")
    result = next((str(fields[name]) for name in _RESULT_FIELDS if name in fields), text)
    lines = result.strip().splitlines()
    if event.name == "WorktreeCreate":  # git prints lines of its own before the script prints the path
        lines = lines[-1:]
    return " ".join(lines)


def _refusal(event: Event, hook: HelperRule, reason: str) -> dict[str, Any]:
    if "permissionDecision" not in hook["fields"]:
        return {"decision": "block", "reason": reason}
    specific = {"hookEventName": event.name, "permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": specific}


def _decision_in_own_words(hook: HelperRule, fields: dict[str, Any]) -> dict[str, Any] | None:
    """The fields that say the answer's decision at this event. None if it cannot be said there."""
    decision, reason = decision_of(fields)
    refuses = decision in REFUSALS
    if "permissionDecision" in hook["fields"]:
        word = {"block": "deny", "approve": "allow"}.get(decision, decision)
        if word not in ("allow", "ask", "deny", "defer"):
            return None
        return (
            {"permissionDecision": word, "permissionDecisionReason": reason} if reason else {"permissionDecision": word}
        )
    if "decision" in hook["fields"]:  # at PermissionRequest
        if isinstance(fields.get("decision"), dict):
            return {"decision": fields["decision"]}
        return {"decision": {"behavior": "deny", "message": reason}} if refuses else None
    if refuses and hook["blocks"]:
        return {"decision": "block", "reason": reason or "It gave no reason."}
    return {} if decision in ("allow", "approve") else None


def _shaped(event: Event, hook: HelperRule, fields: dict[str, Any]) -> dict[str, Any]:
    """The answer in the shape that this event takes."""
    unheard: list[str] = []
    if not event.call.shows_notices:
        unheard.append("systemMessage")
    body: dict[str, Any] = {}
    ignored = []
    if decision_of(fields)[0]:  # it may have come in another event's words
        words = _decision_in_own_words(hook, fields)
        if words is not None:
            fields = {name: value for name, value in fields.items() if name not in DECISION_FIELDS} | words
        else:
            unheard += DECISION_FIELDS
    for name, value in fields.items():
        if name in hook["fields"] and name not in unheard:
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
