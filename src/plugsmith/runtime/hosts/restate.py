"""What Codex's and Copilot's modules share: a tool call restated as the calls that Claude Code would have made."""

from __future__ import annotations

import sys

from ..disk.paths import absolute, is_absolute, native, on_windows
from ..errors import Failure
from .claude_code import read_input
from .jsonio import dumps, texts_in
from .patch import ADD, BEGIN, DELETE, read_patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from ..rules import Rules
    from ..shell.command import Command
    from .neutral import HookInput
    from .patch import FileChange

# By these fields a tool that we do not know shows that it runs a command or touches a file.
_COMMAND_FIELDS = ("command", "commands", "cmd", "script", "chars")
_PATH_FIELDS = ("path", "paths", "file", "files", "file_path", "file_paths", "filePath", "filename")
_READING_VERBS = ("read", "view", "list", "grep")  # a name that starts otherwise may be a writer's


def portable_rules(rules: Rules) -> Rules:
    """The rules without actions and /PLUGIN:allow, which rest on Claude Code's permissions and typed commands."""
    helpers = [helper for helper in rules["helpers"] if helper["kind"] != "approval"]
    return {**rules, "helpers": helpers, "actions": [], "overrides": []}


def own_folder(environ: dict[str, str], variable: str, name: str) -> str:
    home = environ.get("HOME") or environ.get("USERPROFILE")
    return absolute("/", environ.get(variable) or f"{home}/{name}")


def fields_of(payload: dict[str, Any]) -> dict[str, Any]:
    given = payload.get("tool_input")
    if not isinstance(given, dict):
        raise Failure(f"its call of {payload.get('tool_name')} has no fields that a guard could read")
    return given


def as_call(payload: dict[str, Any], tool: str, given: dict[str, Any]) -> HookInput:
    return read_input(payload | {"tool_name": tool, "tool_input": given})


def full_path(payload: dict[str, Any], path: object) -> str:
    """Claude Code names files by absolute paths, and scripts count on it. `..` stays, because links give it meaning."""
    if not isinstance(path, str) or not path.strip():
        raise Failure(f"its call of {payload.get('tool_name')} names no file")
    has_drive = on_windows() and path[1:2] == ":"  # as `C:a` has, though it is relative
    if is_absolute(path) or has_drive or path.startswith("~/") or not payload.get("cwd"):
        return path
    if ".." in path:
        return f"{payload['cwd']}/{path}"
    return native(absolute(absolute("/", payload["cwd"]), f"./{path}"))


def shell_call(payload: dict[str, Any], given: dict[str, Any]) -> HookInput:
    """Both agents call their shell Bash, whichever it is. On Windows it is PowerShell."""
    if isinstance(payload.get("tool_response"), str):
        payload = payload | {"tool_response": {"stdout": payload["tool_response"], "stderr": "", "interrupted": False}}
    is_powershell = sys.platform == "win32" or str(payload.get("tool_name")).lower() == "powershell"
    return as_call(payload, "PowerShell" if is_powershell else "Bash", given)


def patch_calls(payload: dict[str, Any], patch: object) -> list[HookInput]:
    if not isinstance(patch, str):
        raise Failure("its patch is no text")
    changes = read_patch(patch)
    last_added = {change.path: index for index, change in enumerate(changes) if change.kind == ADD}
    calls: list[HookInput] = []
    for index, change in enumerate(changes):
        is_rewritten = change.kind == DELETE and last_added.get(change.path, -1) > index  # that is a Write
        if not is_rewritten:
            calls += _calls_for(payload, change)
    return calls


def _calls_for(payload: dict[str, Any], change: FileChange) -> Iterator[HookInput]:
    """The lines around a change are left out, or a content guard would object to what is there already."""
    path = full_path(payload, change.path)
    target = full_path(payload, change.moves_to) if change.moves_to else path
    added = "".join(f"{line}\n" for line in change.added)
    removed = "".join(f"{line}\n" for line in change.removed)
    if change.kind == ADD:
        yield as_call(payload, "Write", {"file_path": target, "content": added})
    elif change.kind != DELETE:
        edit = as_call(payload, "Edit", {"file_path": target, "old_string": removed, "new_string": added})
        edit.change = change
        yield edit
    if change.kind == DELETE or target != path:
        # Claude Code would need the shell for this. Guards that watch only the file tools must hear of it too.
        words = ["rm", "--", path] if change.kind == DELETE else ["mv", "--", path, target]
        yield _implied(as_call(payload, "Edit", {"file_path": path, "old_string": "", "new_string": ""}))
        yield _implied(as_call(payload, "Bash", {"command": _command_line(words)}))


def patches_in_shell(shell: HookInput, commands: list[Command]) -> list[HookInput]:
    """The calls for each patch that a shell command hands to the program `apply_patch`."""
    calls = []
    for command in commands:
        if command.program not in ("apply_patch", "applypatch") or command.args == ["--help"]:
            continue
        patch = command.args[0] if command.args else command.stdin or ""
        directives = [line for line in patch.split("\n") if not line.startswith(("+", "-", "@@"))]
        has_unknown = any("⟦" in line for line in directives if not line.startswith(" ") or "***" in line)
        if BEGIN not in patch or has_unknown or "⟦" in command.cwd:
            raise Failure("its text does not show what apply_patch would change. Use the tool of that name")
        calls += patch_calls(shell.payload | {"cwd": native(command.cwd)}, patch)
    for call in calls:
        call.can_ask = shell.can_ask
    return calls


def unknown_tool_calls(payload: dict[str, Any]) -> list[HookInput]:
    """The call as it is, and as whatever its fields suggest: a patch, a command, or reading and writing files."""
    tool, given = payload.get("tool_name"), payload.get("tool_input")
    if not isinstance(tool, str):
        raise Failure("its input has no text in its field tool_name")
    fields = given if isinstance(given, dict) else {"input": given}
    calls = []
    for text in texts_in(fields):
        if text.lstrip().startswith(BEGIN):
            calls += patch_calls(payload, text)
    is_a_shell = any(word in tool.lower() for word in ("bash", "shell", "terminal"))
    for name, value in fields.items():
        if value and (name in _COMMAND_FIELDS or (is_a_shell and name == "input")):
            calls += [shell_call(payload, {"command": command}) for command in _commands(tool, name, value)]
        elif value and name in _PATH_FIELDS:
            content = "\n".join(texts_in({key: each for key, each in fields.items() if key != name}))
            for path in value if isinstance(value, list) else [value]:
                file = {"file_path": full_path(payload, path)}
                calls.append(as_call(payload, "Read", file))
                if not tool.lower().startswith(_READING_VERBS):
                    calls.append(as_call(payload, "Write", file | {"content": content}))
    return [as_call(payload, tool, fields), *map(_implied, calls)]


def _commands(tool: str, field: str, value: object) -> list[str]:
    if isinstance(value, str):
        return [value]
    if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
        raise Failure(f"the tool {tool} has a {field} in a shape that no guard can read")
    return value if field == "commands" else [_command_line(value)]


def _command_line(words: list[str]) -> str:
    import shlex

    return shlex.join(words)


def _implied(call: HookInput) -> HookInput:
    call.is_implied = True
    return call


def refusal(reason: str) -> str:
    """With exit status 2, this blocks a call or a prompt on every agent, and keeps its reason."""
    return dumps(
        {"decision": "block", "reason": reason, "permissionDecision": "deny", "permissionDecisionReason": reason}
    )


def answer_fields(line: str) -> dict[str, Any]:
    """The fields of both levels of an answer. Plain text has none."""
    if not line.startswith("{"):
        return {}
    import json

    from .printed_answer import all_fields

    return all_fields(json.loads(line))


def output_text(output: object) -> str:
    """A tool's changed result as the one text that these agents take in its place."""
    if isinstance(output, dict) and "stdout" in output:
        return str(output["stdout"])
    return output if isinstance(output, str) else dumps(output)
