"""Finding an answer in Claude Code's hook protocol in what a program has printed."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Any

TOP_FIELDS = ("continue", "stopReason", "suppressOutput", "systemMessage", "decision", "reason", "terminalSequence")
DECISION_FIELDS = ("decision", "reason", "permissionDecision", "permissionDecisionReason")
REFUSALS = ("block", "deny")

_TELLTALE_FIELDS = (
    *("hookSpecificOutput", "permissionDecision", "additionalContext", "updatedInput"),
    *("systemMessage", "stopReason", "suppressOutput", "updatedToolOutput"),
)
_DECISIONS = (*REFUSALS, "ask", "allow", "approve")
_MOST_TRIES = 200  # a log in JSON lines has a brace at the start of every line


def split_answer(
    output: str, fields: Collection[str] = (), given: dict[str, Any] | None = None
) -> tuple[dict[str, Any] | None, str]:
    """The answer, if the output holds one on lines of its own, and the rest of the output.

    `fields` also mark an answer. So does a copy of `given`, the program's input, since many pass by printing that.
    A script with several checks may print several answers. They are merged, and the strictest decision stands.
    """
    if "{" not in output:
        return None, output
    import json
    import re

    answers, rest, kept_from, read_to = [], [], 0, 0
    starts = list(re.finditer(r"^[ \t\ufeff]*(?=\{)", output, re.MULTILINE))
    for start in starts[:1] + starts[1:][-_MOST_TRIES:]:
        if start.start() < read_to:
            continue
        try:
            value, read_to = json.JSONDecoder().raw_decode(output, start.end())
        except (ValueError, RecursionError):
            continue
        is_copy = given is not None and "hook_event_name" in value
        if given and is_copy:
            value = {name: each for name, each in value.items() if name not in given or each != given[name]}
        is_empty = not value and not output[read_to:].strip()
        if is_copy or is_empty or _is_answer(value, fields):
            answers.append(value)
            rest.append(output[kept_from : start.start()].lstrip("\r\n"))
            kept_from = read_to
    if not answers:
        return None, output
    return _merged(answers), "".join(rest) + output[kept_from:].lstrip()


def _is_answer(value: dict[str, Any], fields: Collection[str]) -> bool:
    """Other JSON is a program's data, even where it has a field named decision."""
    if str(value.get("decision")).lower() in _DECISIONS or isinstance(value.get("continue"), bool):
        return True
    if "decision" in value and value["decision"] is None:
        return True
    return any(field in value for field in (*_TELLTALE_FIELDS, *fields))


def _merged(answers: list[dict[str, Any]]) -> dict[str, Any]:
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
    """The fields of both levels, since authors mix them up. One that is null says nothing."""
    fields = dict(answer)
    specific = fields.pop("hookSpecificOutput", None)
    if isinstance(specific, dict):
        fields |= specific
    return {name: value for name, value in fields.items() if value is not None and name != "hookEventName"}


def decision_of(fields: dict[str, Any]) -> tuple[str, str]:
    """What the answer decides, if anything, and why."""
    decision = fields.get("permissionDecision") or fields.get("decision") or ""
    if fields.get("decision") in REFUSALS:
        decision = fields["decision"]
    reason = fields.get("permissionDecisionReason") or fields.get("reason") or ""
    if isinstance(decision, dict):  # at PermissionRequest
        decision, reason = decision.get("behavior", ""), decision.get("message", "")
    return str(decision).lower(), str(reason)
