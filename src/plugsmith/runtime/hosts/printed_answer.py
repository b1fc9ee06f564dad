"""Finds a hook's JSON answer in what a program has printed, and reads its decision.

Claude Code's protocol has fields at two levels: at the top, and inside `hookSpecificOutput`.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator
    from typing import Any

TOP_FIELDS = ("continue", "stopReason", "suppressOutput", "systemMessage", "decision", "reason", "terminalSequence")
DECISION_FIELDS = ("decision", "reason", "permissionDecision", "permissionDecisionReason")
REFUSALS = ("block", "deny")
APPROVALS = ("allow", "approve")
NO_REASON = "It gave no reason."

# JSON with one of these is an answer, and not a program's data.
_ANSWER_FIELDS = (
    *("hookSpecificOutput", "permissionDecision", "additionalContext", "updatedInput"),
    *("systemMessage", "stopReason", "suppressOutput", "updatedToolOutput"),
)
_DECISIONS = (*REFUSALS, *APPROVALS, "ask")
_MAX_TRIES = 200  # a log in JSON lines has a brace at the start of every line


def split_answer(
    output: str, fields: Collection[str] = (), given: dict[str, Any] | None = None
) -> tuple[dict[str, Any] | None, str]:
    """Return the answer, if the output holds one on lines of its own, and the rest of the output.

    JSON with one of `fields` is an answer too. So is a copy of `given`, the program's input,
    because many scripts pass by printing that. Several answers are merged into the strictest.
    """
    answers = []
    rest = ""
    position = 0
    for start, end, value in _json_objects(output):
        if given is not None and "hook_event_name" in value:
            answers.append(_changed_fields(value, given))
        elif _is_answer(value, fields) or (not value and not output[end:].strip()):
            answers.append(value)
        else:
            continue
        rest += output[position:start].lstrip("\r\n")
        position = end
    if not answers:
        return None, output
    return _merge(answers), rest + output[position:].lstrip()


def _json_objects(output: str) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """Yield the start, the end and the value of each JSON object that starts a line."""
    if "{" not in output:
        return
    import json
    import re

    indents = list(re.finditer(r"^[ \t\ufeff]*(?=\{)", output, re.MULTILINE))
    del indents[1:-_MAX_TRIES]
    end = 0
    for indent in indents:
        if indent.start() < end:  # inside the object before
            continue
        try:
            value, end = json.JSONDecoder().raw_decode(output, indent.end())
        except (ValueError, RecursionError):
            continue
        yield indent.start(), end, value


def _changed_fields(copy: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    return {name: copy[name] for name in copy if name not in given or copy[name] != given[name]}


def _is_answer(value: dict[str, Any], fields: Collection[str]) -> bool:
    """Other JSON is a program's data, even where it has a field named decision."""
    if str(value.get("decision")).lower() in _DECISIONS or isinstance(value.get("continue"), bool):
        return True
    if "decision" in value and value["decision"] is None:
        return True
    return any(field in value for field in (*_ANSWER_FIELDS, *fields))


def _merge(answers: list[dict[str, Any]]) -> dict[str, Any]:
    if len(answers) == 1:
        return answers[0]
    merged: dict[str, Any] = {}
    for fields in sorted(map(all_fields, answers), key=_strictness):
        if decision_of(fields)[0]:
            merged = {name: value for name, value in merged.items() if name not in DECISION_FIELDS}
        for name in "additionalContext", "systemMessage":
            if name in merged and name in fields:
                fields[name] = f"{merged[name]}\n{fields[name]}"
        merged |= fields
    return merged


def _strictness(fields: dict[str, Any]) -> tuple[bool, bool, bool]:
    decision = decision_of(fields)[0]
    return fields.get("continue") is False, decision in REFUSALS, decision == "ask"


def all_fields(answer: dict[str, Any]) -> dict[str, Any]:
    """Return the fields of both levels, since authors mix them up. Those that are null are dropped."""
    fields = dict(answer)
    specific = fields.pop("hookSpecificOutput", None)
    if isinstance(specific, dict):
        fields |= specific
    fields.pop("hookEventName", None)
    return {name: value for name, value in fields.items() if value is not None}


def decision_of(fields: dict[str, Any]) -> tuple[str, str]:
    """Return the answer's decision in lower case, and its reason. Either may be empty."""
    decision = fields.get("permissionDecision") or fields.get("decision") or ""
    if fields.get("decision") in REFUSALS:
        decision = fields["decision"]
    reason = fields.get("permissionDecisionReason") or fields.get("reason") or ""
    if isinstance(decision, dict):  # at PermissionRequest
        decision, reason = decision.get("behavior", ""), decision.get("message", "")
    return str(decision).lower(), str(reason)
