"""Runs a hook with `event:`, whose program speaks Claude Code's own protocol, and relays its answer.

The host drops an answer of the wrong shape without a word. So a misplaced field is moved to where
the host reads it, and the person is told of a field that the event does not take.
"""

from __future__ import annotations

import sys

from ..errors import Failure
from ..hosts.jsonio import dumps, map_texts
from ..hosts.printed_answer import (
    APPROVALS,
    DECISION_FIELDS,
    NO_REASON,
    REFUSALS,
    TOP_FIELDS,
    all_fields,
    decision_of,
    split_answer,
)
from .hook_program import choose_mask, run_hook_program
from .rewrites import judge_rewrite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..hosts.neutral import Answer
    from ..judge.event import Event
    from ..rules import HelperRule

    Fields = dict[str, Any]

_BLOCKING_STATUS = 2
_RESULT_FIELDS = ("worktreePath", "additionalContext")
# These go to a tool and not to the model, so the project's secrets must stay in them.
_FIELDS_FOR_TOOLS = ("updatedInput", "decision", "content")
_PERMISSION_DECISIONS = ("allow", "ask", "deny", "defer")
_OLDER_DECISION_WORDS = {"block": "deny", "approve": "allow"}
_MAX_QUOTE_LENGTH = 200


class _ProgramAnswer:
    """What the hook's program has printed, and how it has ended."""

    def __init__(self, event: Event, hook: HelperRule) -> None:
        finished = run_hook_program(event, hook, apart=True)
        output = finished.stdout.whole()
        if output is None:
            size = finished.stdout.size
            raise Failure(f"its program printed {size:,} bytes, which is too much for an answer")
        known_fields = (*hook["fields"], *_RESULT_FIELDS)
        printed, text = split_answer(output, known_fields, event.call.payload)
        self.status = finished.status
        self.mask = choose_mask(event)
        self.stderr = self.mask(finished.stderr.text(event.plugin))
        self.has_json = printed is not None
        self.fields = all_fields(printed or {})
        self.text = text.strip()  # what it printed beside the JSON

    @property
    def quoted_text(self) -> str:
        return self.mask(self.text)[:_MAX_QUOTE_LENGTH]


def relay(event: Event, hook: HelperRule, answer: Answer) -> None:
    program = _ProgramAnswer(event, hook)
    decision, reason = decision_of(program.fields)
    refuses = decision in REFUSALS
    if hook["blocks"] and program.status == _BLOCKING_STATUS:
        _block(event, hook, answer, program.stderr or program.mask(reason or program.text))
    elif hook["blocks"] and refuses and _blocks_only_by_status(event, hook):
        _block(event, hook, answer, program.mask(reason) or program.stderr)
    elif program.status and not refuses:
        raise Failure(_describe_exit(program))
    elif hook["plain"] == "result":
        mask = event.plugin.mask if event.name == "WorktreeCreate" else program.mask  # a path must stay whole
        answer.relayed = (False, mask(_plain_result(event, program)))
    else:
        _relay_json(event, hook, program, answer)


def _blocks_only_by_status(event: Event, hook: HelperRule) -> bool:
    """From the background, only status 2 wakes the model. It is also the one refusal that all rarer events document."""
    return "background" in hook or not event.call.shows_notices


def _block(event: Event, hook: HelperRule, answer: Answer, reason: str) -> None:
    reason = reason or NO_REASON
    print(reason, file=sys.stderr, flush=True)
    if "background" in hook:
        answer.relayed = (True, "")
        return
    # Without JSON beside status 2, the host puts the hook's whole command before the reason.
    body: Fields = {"decision": "block", "reason": reason}
    if "permissionDecision" in hook["fields"]:
        denial = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        body = {"hookSpecificOutput": {"hookEventName": event.name, **denial}}
    answer.relayed = (True, dumps(body))


def _describe_exit(program: _ProgramAnswer) -> str:
    ending = f"its program ended with status {program.status}"
    if program.status == _BLOCKING_STATUS:
        ending += ", which stops nothing here"
    return f"{ending}: {program.stderr or program.quoted_text}"


def _plain_result(event: Event, program: _ProgramAnswer) -> str:
    """Return the one line for an event at which the host takes the output as it stands."""
    fields = program.fields
    ignored = [name for name in fields if name not in (*_RESULT_FIELDS, "continue", "suppressOutput")]
    if fields.get("continue") is False:
        ignored.append("continue: false")
    if ignored:
        raise Failure(f"it answered with {', '.join(ignored)}, which {event.name} ignores")
    results = [str(fields[name]) for name in _RESULT_FIELDS if name in fields]
    result = results[0] if results else program.text
    lines = result.strip().splitlines()
    if event.name == "WorktreeCreate":  # git prints lines of its own before the script prints the path
        lines = lines[-1:]
    return " ".join(lines)


def _relay_json(event: Event, hook: HelperRule, program: _ProgramAnswer, answer: Answer) -> None:
    fields = program.fields
    if not program.has_json and program.text.startswith("{") and not hook["plain"]:
        quote = program.quoted_text
        raise Failure(f"its program printed something that is no answer to {event.name}: {quote}")
    if hook["plain"] == "context" and program.text:
        fields.setdefault("additionalContext", program.text)
    can_rewrite = "updatedInput" in hook["fields"] or "decision" in hook["fields"]
    if can_rewrite and decision_of(fields)[0] not in REFUSALS:
        fields = judge_rewrite(event, hook["name"], fields, answer)
    for name in fields:
        mask = event.plugin.mask if name in _FIELDS_FOR_TOOLS else program.mask
        fields[name] = map_texts(fields[name], mask)
    decision = fields.get("decision")
    if isinstance(decision, dict) and "message" in decision:  # the part of it that the model gets
        decision["message"] = map_texts(decision["message"], program.mask)
    body = _build_body(event, hook, fields)
    answer.relayed = (False, dumps(body) if body else "")


def _build_body(event: Event, hook: HelperRule, fields: Fields) -> Fields:
    """Put each field at the level where the host reads it at this event."""
    unsupported: list[str] = []
    if not event.call.shows_notices:
        unsupported.append("systemMessage")
    if decision_of(fields)[0]:
        decision = _translate_decision(hook, fields)
        if decision is None:
            unsupported += DECISION_FIELDS
        else:
            fields = {name: fields[name] for name in fields if name not in DECISION_FIELDS} | decision
    body: Fields = {}
    ignored = []
    for name, value in fields.items():
        if name in unsupported or name not in (*hook["fields"], *TOP_FIELDS):
            ignored.append(name)
        elif name in hook["fields"]:
            body.setdefault("hookSpecificOutput", {"hookEventName": event.name})[name] = value
        else:
            body[name] = value
    if ignored:
        _report_ignored(event, hook, ignored, body)
    return body


def _translate_decision(hook: HelperRule, fields: Fields) -> Fields | None:
    """Return the fields that state the decision at this event, or None if the event has no such."""
    decision, reason = decision_of(fields)
    if "permissionDecision" in hook["fields"]:  # at PreToolUse
        return _permission_decision(decision, reason)
    if "decision" in hook["fields"]:  # at PermissionRequest
        if isinstance(fields.get("decision"), dict):
            return {"decision": fields["decision"]}
        if decision in REFUSALS:
            return {"decision": {"behavior": "deny", "message": reason}}
        return None
    if decision in REFUSALS and hook["blocks"]:
        return {"decision": "block", "reason": reason or NO_REASON}
    if decision in APPROVALS:
        return {}
    return None


def _permission_decision(decision: str, reason: str) -> Fields | None:
    decision = _OLDER_DECISION_WORDS.get(decision, decision)
    if decision not in _PERMISSION_DECISIONS:
        return None
    fields = {"permissionDecision": decision}
    if reason:
        fields["permissionDecisionReason"] = reason
    return fields


def _report_ignored(event: Event, hook: HelperRule, ignored: list[str], body: Fields) -> None:
    where = event.name
    if "background" in hook:
        where += " in the background"
    problem = f"answered with {', '.join(ignored)}, which {where} ignores"
    if not body and not event.call.shows_notices:  # here the person sees only a hook that fails
        raise Failure(f"it {problem}")
    notice = f"{event.plugin.name}: the hook {hook['name']} {problem}."
    body["systemMessage"] = f"{body.get('systemMessage', '')}\n{notice}".strip()
