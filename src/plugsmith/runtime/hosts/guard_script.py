"""Claude Code's PreToolUse protocol from the host's side: what a guard's script is given, and what its reply means."""

from __future__ import annotations

import json

from ..errors import Failure
from . import tools
from .jsonio import input_line
from .printed_answer import split_answer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .neutral import HookInput

_LONGEST_TEXT = 8000
_LONGEST_QUOTE = 200
_ACTIONS = {"deny": "block", "block": "block", "ask": "ask", "allow": "", "approve": ""}
_DECISION_KEYS = ("permissionDecision", "decision")
_REASON_KEYS = ("permissionDecisionReason", "reason", "stopReason", "systemMessage")
_OTHER_KEYS = (
    *("hookSpecificOutput", "hookEventName", "additionalContext"),
    *("continue", "suppressOutput", "terminalSequence"),
)


class Reply:
    """`action` is block, ask or warn. It is empty for a pass, which is all that a script's `allow` means."""

    def __init__(self, action: str = "", reason: str = "", context: str = "") -> None:
        self.action = action
        self.reason = reason
        self.context = context  # for the model


def script_input(call: HookInput, expects: list[str], skill: str) -> str:
    """The call as a PreToolUse call of a tool that the script expects, by whichever way it came."""
    tool, given = _as_expected(call, expects)
    if call.skill:
        given = {"args": call.payload.get("command_args", ""), **given, "skill": skill}
    always = {"session_id": "", "transcript_path": "", "permission_mode": "default", "tool_use_id": ""}
    return input_line(always | call.payload | {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": given})


def _as_expected(call: HookInput, expects: list[str]) -> tuple[str, dict[str, Any]]:
    """A script for Bash would let Monitor's commands pass, and one for Write would miss an edit's text."""
    if call.acts_as in expects:
        return call.acts_as, call.input
    shells = [tool for tool in expects if tool in tools.SHELL]
    if call.command is not None and shells:
        return shells[0], call.input | {"command": call.command}
    if call.writes and "Edit" in expects:
        return "Edit", {"file_path": call.writes, "old_string": call.old_text, "new_string": call.new_text}
    if call.writes and "Write" in expects:
        return "Write", {"file_path": call.writes, "content": call.new_text}
    return call.acts_as, call.input


def read_reply(status: int, stdout: str, stderr: str, stdin: str, mask: Callable[[str], str], logs: bool) -> Reply:
    """What a script that exited with 0 or 2 has decided. Text is masked before it is cut, so no half secret is left."""
    reply, log = split_answer(stdout, _DECISION_KEYS, json.loads(stdin))
    fields = _fields(reply or {})

    def text(*keys: str) -> str:
        values = [fields.get(key) for key in keys]
        return mask(next((value for value in values if value and isinstance(value, str)), ""))[:_LONGEST_TEXT]

    if status == 2:
        return Reply("block", stderr or text(*_REASON_KEYS) or mask(log)[:_LONGEST_TEXT])
    actions = [_ACTIONS.get(str(fields[key])) for key in _DECISION_KEYS if key in fields]
    if "block" in actions or fields.get("continue") is False:
        return Reply("block", text(*_REASON_KEYS) or stderr, text("additionalContext"))
    _refuse_unknown(fields)
    _refuse_other_text(mask(log).strip(), is_log=logs or reply is not None)
    if "ask" in actions:
        return Reply("ask", text(*_REASON_KEYS), text("additionalContext"))
    warning = text("systemMessage")
    return Reply("warn" if warning else "", warning, text("additionalContext"))


def _fields(reply: dict[str, Any]) -> dict[str, Any]:
    """The keys of both levels of the reply. A refusal at either level stands."""
    specific = reply.get("hookSpecificOutput")
    fields: dict[str, Any] = {}
    for level in (reply, specific if isinstance(specific, dict) else {}):
        for key, value in level.items():
            is_refusal = key in _DECISION_KEYS and _ACTIONS.get(str(fields.get(key))) == "block"
            if value is not None and not is_refusal:
                fields[key] = value
    return fields


def _refuse_other_text(text: str, is_log: bool) -> None:
    """A bare BLOCKED may be meant as a refusal, and so may JSON that is broken or has keys of its own."""
    broken = [line for line in text.splitlines() if line.lstrip().startswith("{")]
    if broken:
        raise Failure(f"its output is no answer that Claude Code knows: {broken[0][:_LONGEST_QUOTE]}")
    if text and not is_log:
        advice = "If that is only a log, give the guard `logs: true` in plugin.yaml"
        raise Failure(f"it printed text and no answer: {text[:_LONGEST_QUOTE]}\n{advice}")


def _refuse_unknown(fields: dict[str, Any]) -> None:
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
