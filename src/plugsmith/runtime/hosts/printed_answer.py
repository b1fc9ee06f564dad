"""Finding an answer in Claude Code's hook protocol in what a program has printed."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TOP_FIELDS = ("continue", "stopReason", "suppressOutput", "systemMessage", "decision", "reason", "terminalSequence")
REFUSALS = ("block", "deny")

_TELLTALE_FIELDS = (
    *("hookSpecificOutput", "permissionDecision", "additionalContext", "updatedInput"),
    *("systemMessage", "stopReason", "suppressOutput"),
)
_DECISIONS = (*REFUSALS, "ask", "allow", "approve")
_MOST_TRIES = 200  # a log in JSON lines has a brace at the start of every line


def split_answer(output: str) -> tuple[dict[str, Any] | None, str]:
    """The answer, if the output holds one on lines of its own, and the rest of the output."""
    if "{" not in output:
        return None, output
    import json
    import re

    if output.strip() == "{}":
        return {}, ""
    for start in list(re.finditer(r"^[ \t\ufeff]*(?=\{)", output, re.MULTILINE))[-_MOST_TRIES:]:
        try:
            value, end = json.JSONDecoder().raw_decode(output, start.end())
        except (ValueError, RecursionError):
            continue
        if _is_answer(value):
            return value, output[: start.start()] + output[end:].lstrip()
    return None, output


def _is_answer(value: dict[str, Any]) -> bool:
    """Other JSON is a program's data, even where it has a field named decision."""
    if value.get("decision") in _DECISIONS or isinstance(value.get("continue"), bool):
        return True
    return any(field in value for field in _TELLTALE_FIELDS)


def all_fields(answer: dict[str, Any]) -> dict[str, Any]:
    """The fields of both levels, since authors mix them up."""
    fields = dict(answer)
    specific = fields.pop("hookSpecificOutput", None)
    if isinstance(specific, dict):
        fields |= specific
    fields.pop("hookEventName", None)
    return fields


def decision_of(fields: dict[str, Any]) -> tuple[str, str]:
    """What the answer decides, if anything, and why."""
    decision = fields.get("permissionDecision") or fields.get("decision") or ""
    reason = fields.get("permissionDecisionReason") or fields.get("reason") or ""
    if isinstance(decision, dict):  # at PermissionRequest
        decision, reason = decision.get("behavior", ""), decision.get("message", "")
    return str(decision), str(reason)
