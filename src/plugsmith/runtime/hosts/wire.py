"""JSON to and from the host. Importing `json` takes longer than judging a call, so its C half is used directly."""

from __future__ import annotations

from _json import encode_basestring_ascii, make_scanner

from .tools import SHELL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_INPUT = 64 * 2**20

# What must be text for an event, or a tool's call, to be judged at all.
_EVENT_FIELDS = {
    "PreToolUse": "tool_name",
    "PostToolUse": "tool_name",
    "PreSkillShellCommand": "tool_name",
    "UserPromptExpansion": "command_name",
    "UserPromptSubmit": "prompt",
    "SessionStart": "hook_event_name",
    "Stop": "hook_event_name",
}
_TOOL_FIELDS = {
    **dict.fromkeys(SHELL, "command"),
    **dict.fromkeys(("Read", "Write", "Edit"), "file_path"),
    "NotebookEdit": "notebook_path",
    "Skill": "skill",
}


class Failure(Exception):
    """Why the runtime cannot do its work, in words for the person who has to mend it."""


class _Settings:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_int = int
    parse_float = parse_constant = float


def dumps(value: object) -> str:
    """Text and nested objects as ASCII, which no locale can garble."""
    if isinstance(value, str):
        return encode_basestring_ascii(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{dumps(key)}: {dumps(item)}" for key, item in value.items()) + "}"
    import json

    return json.dumps(value)


def read_payload() -> dict[str, Any]:
    """The event on standard input."""
    raw = bytearray()
    with open(0, "rb", closefd=False) as stdin:
        while len(raw) <= MAX_INPUT and (chunk := stdin.read(2**16)):
            raw += chunk
    if len(raw) > MAX_INPUT:
        raise Failure(f"its input is larger than {MAX_INPUT // 2**20} MB. Work in smaller parts")
    try:
        text = raw.decode().lstrip("\ufeff \t\r\n")
        del raw  # a large call is held once, not twice
        payload, end = _decode(text)
    except (ValueError, RecursionError):
        raise Failure("its input is not JSON") from None
    if text[end:].strip() or not isinstance(payload, dict):
        raise Failure("its input is not one JSON object")
    _check(payload)
    return payload


def _decode(text: str) -> tuple[Any, int]:
    """The value at the start of the text, and where it ends."""
    try:
        return make_scanner(_Settings)(text, 0)  # type: ignore[arg-type]
    except Exception:  # the scanner is private and changes with Python, so `json` has the last word
        import json

        return json.JSONDecoder().raw_decode(text)


def _check(payload: dict[str, Any]) -> None:
    field = _EVENT_FIELDS.get(str(payload.get("hook_event_name")))
    if not field:
        raise Failure("its input names no known hook_event_name")
    if not isinstance(value := payload.get(field), str) or not (value or field == "prompt"):
        raise Failure(f"its input has no {field}")
    if field == "tool_name":
        if not isinstance(call := payload.get("tool_input"), dict):
            raise Failure("its input has no tool_input")
        needed = _TOOL_FIELDS.get(payload[field])
        watches_socket = needed == "command" and "ws" in call and needed not in call  # Monitor's other form
        if needed and not watches_socket and not isinstance(call.get(needed), str):
            raise Failure(f"its input has no tool_input.{needed}")
