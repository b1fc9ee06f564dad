"""Speaks Claude Code's PreToolUse protocol with a guard's script or policy server.

We take the host's part here: we write the script's input, and read its reply. Unlike the host, we
let no reply pass that we do not understand.
"""

from __future__ import annotations

import json

from ..errors import Failure
from . import tools
from .jsonio import input_line
from .printed_answer import split_answer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from .neutral import HookInput

_MAX_TEXT_LENGTH = 8000
_MAX_QUOTE_LENGTH = 200
_ACTIONS = {"deny": "block", "block": "block", "ask": "ask", "allow": "", "approve": ""}
_DECISION_KEYS = ("permissionDecision", "decision")
_REASON_KEYS = ("permissionDecisionReason", "reason", "stopReason", "systemMessage")
_OTHER_KEYS = (
    *("hookSpecificOutput", "hookEventName", "additionalContext"),
    *("continue", "suppressOutput", "terminalSequence"),
)


class Reply:
    """`action` is block, ask or warn. It is empty for a pass; a script's `allow` approves nothing."""

    def __init__(self, action: str = "", reason: str = "", context: str = "") -> None:
        self.action = action
        self.reason = reason
        self.context = context  # for the model


def script_input(call: HookInput, expects: list[str], skill: str) -> str:
    """Write the call as a PreToolUse call of a tool that the script expects."""
    tool, given = _as_expected_tool(call, expects)
    if call.skill:
        given = {"args": call.payload.get("command_args", ""), **given, "skill": skill}
    defaults = {"session_id": "", "transcript_path": "", "permission_mode": "default", "tool_use_id": ""}
    restated = {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": given}
    return input_line(defaults | call.payload | restated)


def _as_expected_tool(call: HookInput, expects: list[str]) -> tuple[str, dict[str, Any]]:
    """A script for Bash would let Monitor's commands pass, and one for Write would miss an Edit."""
    if call.acts_as in expects:
        return call.acts_as, call.input
    shells = [tool for tool in expects if tool in tools.SHELL]
    if call.command is not None and shells:
        return shells[0], call.input | {"command": call.command}
    if call.writes and "Edit" in expects:
        texts = {"old_string": call.old_text, "new_string": call.new_text}
        return "Edit", {"file_path": call.writes, **texts}
    if call.writes and "Write" in expects:
        return "Write", {"file_path": call.writes, "content": call.new_text}
    return call.acts_as, call.input


def read_reply(status: int, stdout: str, stderr: str, stdin: str, mask: Callable[[str], str], logs: bool) -> Reply:
    """Read what a script that exited with 0 or 2 has decided. With `logs`, bare text is no failure."""
    printed, log = split_answer(stdout, _DECISION_KEYS, json.loads(stdin))
    fields = _merge_levels(printed or {})
    reason = _first_text(fields, _REASON_KEYS, mask)
    context = _first_text(fields, ["additionalContext"], mask)
    if status == 2:
        return Reply("block", stderr or reason or mask(log)[:_MAX_TEXT_LENGTH])
    actions = {_ACTIONS.get(str(fields.get(key))) for key in _DECISION_KEYS}
    if "block" in actions or fields.get("continue") is False:
        return Reply("block", reason or stderr, context)
    _reject_unknown_fields(fields)
    _reject_stray_text(mask(log).strip(), may_be_log=logs or printed is not None)
    if "ask" in actions:
        return Reply("ask", reason, context)
    warning = _first_text(fields, ["systemMessage"], mask)
    if warning:
        return Reply("warn", warning, context)
    return Reply(context=context)


def _first_text(fields: dict[str, Any], keys: Iterable[str], mask: Callable[[str], str]) -> str:
    """The text is masked before it is cut, so that no half of a secret is left."""
    for key in keys:
        value = fields.get(key)
        if value and isinstance(value, str):
            return mask(value)[:_MAX_TEXT_LENGTH]
    return ""


def _merge_levels(reply: dict[str, Any]) -> dict[str, Any]:
    """Return the keys at the top and in `hookSpecificOutput`. A refusal at either level stands."""
    specific = reply.get("hookSpecificOutput")
    if not isinstance(specific, dict):
        specific = {}
    fields: dict[str, Any] = {}
    for level in (reply, specific):
        for key, value in level.items():
            has_refused_already = key in _DECISION_KEYS and _ACTIONS.get(str(fields.get(key))) == "block"
            if value is not None and not has_refused_already:
                fields[key] = value
    return fields


def _reject_stray_text(text: str, *, may_be_log: bool) -> None:
    """A bare BLOCKED may be meant as a refusal, and so may JSON that we could not read."""
    broken = [line for line in text.splitlines() if line.lstrip().startswith("{")]
    if broken:
        quote = broken[0][:_MAX_QUOTE_LENGTH]
        raise Failure(f"its output is no answer that Claude Code knows: {quote}")
    if text and not may_be_log:
        advice = "If that is only a log, give the guard `logs: true` in plugin.yaml"
        raise Failure(f"it printed text and no answer: {text[:_MAX_QUOTE_LENGTH]}\n{advice}")


def _reject_unknown_fields(fields: dict[str, Any]) -> None:
    """A reply such as {"allow": false} may be meant as a refusal, so it cannot count as a pass."""
    for key, value in fields.items():
        if key == "updatedInput":
            raise Failure("it answered with updatedInput, and a guard cannot change a call")
        if key not in (*_DECISION_KEYS, *_REASON_KEYS, *_OTHER_KEYS):
            raise Failure(f"its answer has the unknown key {key!r}. To refuse, exit with status 2")
        if key in _DECISION_KEYS and str(value) not in _ACTIONS:
            raise Failure(f"its {key} is none of deny, ask and allow")
        if key == "hookSpecificOutput" and not isinstance(value, dict):
            raise Failure("its hookSpecificOutput is no JSON object")
        if key == "continue" and value is not True:
            raise Failure("its continue is neither true nor false")
