"""Restates another agent's tool call as the calls that Claude Code would have made.

The modules for Codex and Copilot CLI share this. One call can become several. Some of those are
implied: they show guards a further effect, such as the `rm` in a patch that deletes a file.
"""

from __future__ import annotations

import sys

from ..disk.paths import absolute, is_absolute, native, on_windows
from ..errors import Failure
from .claude_code import read_input
from .jsonio import decode_start, dumps, texts_in
from .patch import ADD, BEGIN, DELETE, read_patch
from .printed_answer import all_fields

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from ..rules import Rules
    from ..shell.command import Command
    from .neutral import HookInput
    from .patch import PatchedFile

# By these fields a tool that we do not know shows that it runs a command or touches a file.
_COMMAND_FIELDS = ("command", "commands", "cmd", "script", "chars")
_PATH_FIELDS = ("path", "paths", "file", "files", "file_path", "file_paths", "filePath", "filename")
_SHELL_WORDS = ("bash", "shell", "terminal")
_READING_VERBS = ("read", "view", "list", "grep")  # a tool whose name starts otherwise may write
_UNKNOWN_VALUE = "⟦"  # how the shell reader starts a value that the command's text does not give


def portable_rules(rules: Rules) -> Rules:
    """Drop actions and /PLUGIN:allow, which need Claude Code's permissions and typed commands."""
    helpers = [helper for helper in rules["helpers"] if helper["kind"] != "approval"]
    return {**rules, "helpers": helpers, "actions": [], "overrides": []}


def own_folder(environ: dict[str, str], variable: str, name: str) -> str:
    home = environ.get("HOME") or environ.get("USERPROFILE")
    return absolute("/", environ.get(variable) or f"{home}/{name}")


def fields_of(payload: dict[str, Any]) -> dict[str, Any]:
    given = payload.get("tool_input")
    if not isinstance(given, dict):
        tool = payload.get("tool_name")
        raise Failure(f"its call of {tool} has no fields that a guard could read")
    return given


def as_list(value: Any) -> list[Any]:
    """Read a field that may hold nothing, one value or a list of values."""
    if isinstance(value, list):
        return value
    return [value] if value else []


def as_call(payload: dict[str, Any], tool: str, given: dict[str, Any]) -> HookInput:
    return read_input(payload | {"tool_name": tool, "tool_input": given})


def full_path(payload: dict[str, Any], path: object) -> str:
    """Make a path absolute, as Claude Code does. `..` stays, because links change its meaning."""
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
        response = {"stdout": payload["tool_response"], "stderr": "", "interrupted": False}
        payload = payload | {"tool_response": response}
    if sys.platform == "win32" or str(payload.get("tool_name")).lower() == "powershell":
        return as_call(payload, "PowerShell", given)
    return as_call(payload, "Bash", given)


def patch_calls(payload: dict[str, Any], patch: object) -> list[HookInput]:
    if not isinstance(patch, str):
        raise Failure("its patch is no text")
    changes = read_patch(patch)
    last_added = {change.path: index for index, change in enumerate(changes) if change.kind == ADD}
    calls: list[HookInput] = []
    for index, change in enumerate(changes):
        is_added_again = change.kind == DELETE and last_added.get(change.path, -1) > index
        if not is_added_again:  # or else the later Write says it all
            calls += _change_calls(payload, change)
    return calls


def _change_calls(payload: dict[str, Any], change: PatchedFile) -> Iterator[HookInput]:
    """The lines around a change are left out, or a content guard would object to what is there."""
    path = full_path(payload, change.path)
    target = full_path(payload, change.moves_to or change.path)
    if change.kind == DELETE:
        yield from _removal_calls(payload, path, ["rm", "--", path])
        return
    added = "".join(f"{line}\n" for line in change.added)
    removed = "".join(f"{line}\n" for line in change.removed)
    if change.kind == ADD:
        yield as_call(payload, "Write", {"file_path": target, "content": added})
    else:
        given = {"file_path": target, "old_string": removed, "new_string": added}
        edit = as_call(payload, "Edit", given)
        edit.change = change
        yield edit
    if target != path:
        yield from _removal_calls(payload, path, ["mv", "--", path, target])


def _removal_calls(payload: dict[str, Any], path: str, command: list[str]) -> Iterator[HookInput]:
    """Claude Code would use the shell. The Edit is for guards that watch only the file tools."""
    edit = {"file_path": path, "old_string": "", "new_string": ""}
    yield _mark_implied(as_call(payload, "Edit", edit))
    yield _mark_implied(as_call(payload, "Bash", {"command": _command_line(command)}))


def patches_in_shell(shell: HookInput, commands: list[Command]) -> list[HookInput]:
    """Return the calls for each patch that a shell command hands to the program `apply_patch`."""
    calls = []
    for command in commands:
        if command.program in ("apply_patch", "applypatch") and command.args != ["--help"]:
            payload = shell.payload | {"cwd": native(command.cwd)}
            calls += patch_calls(payload, _patch_of(command))
    for call in calls:
        call.can_ask = shell.can_ask
    return calls


def _patch_of(command: Command) -> str:
    patch = command.stdin or ""
    if command.args:
        patch = command.args[0]
    directives = filter(_may_be_directive, patch.split("\n"))
    has_unknown = any(_UNKNOWN_VALUE in text for text in (command.cwd, *directives))
    if BEGIN not in patch or has_unknown:
        fix = "Use the tool of that name"
        raise Failure(f"its text does not show what apply_patch would change. {fix}")
    return patch


def _may_be_directive(line: str) -> bool:
    """Whether a line of a patch may name a file, as `*** Add File: a.txt` does."""
    if line.startswith(" "):
        return "***" in line
    return not line.startswith(("+", "-", "@@"))


def unknown_tool_calls(payload: dict[str, Any]) -> list[HookInput]:
    """Return the call as it is, and as what its fields suggest: a patch, a command or a file tool."""
    tool = payload.get("tool_name")
    if not isinstance(tool, str):
        raise Failure("its input has no text in its field tool_name")
    given = payload.get("tool_input")
    fields = given if isinstance(given, dict) else {"input": given}
    calls = []
    for text in texts_in(fields):
        if text.lstrip().startswith(BEGIN):
            calls += patch_calls(payload, text)
    for name, value in fields.items():
        if value and _holds_command(tool, name):
            for command in _read_commands(tool, name, value):
                calls.append(shell_call(payload, {"command": command}))
        elif name in _PATH_FIELDS:
            calls += _file_calls(payload, tool, fields, name)
    return [as_call(payload, tool, fields), *map(_mark_implied, calls)]


def _holds_command(tool: str, field: str) -> bool:
    if field == "input":
        return any(word in tool.lower() for word in _SHELL_WORDS)
    return field in _COMMAND_FIELDS


def _read_commands(tool: str, field: str, value: object) -> list[str]:
    """A list under `commands` holds whole commands. Any other list holds the words of one."""
    if isinstance(value, str):
        return [value]
    if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
        raise Failure(f"the tool {tool} has a {field} in a shape that no guard can read")
    if field == "commands":
        return value
    return [_command_line(value)]


def _file_calls(payload: dict[str, Any], tool: str, fields: dict[str, Any], path_field: str) -> Iterator[HookInput]:
    """Each file is taken to be read, and to be written with the texts of all other fields."""
    others = {name: value for name, value in fields.items() if name != path_field}
    content = "\n".join(texts_in(others))
    for path in as_list(fields[path_field]):
        file = {"file_path": full_path(payload, path)}
        yield as_call(payload, "Read", file)
        if not tool.lower().startswith(_READING_VERBS):
            yield as_call(payload, "Write", file | {"content": content})


def _command_line(words: list[str]) -> str:
    import shlex

    return shlex.join(words)


def _mark_implied(call: HookInput) -> HookInput:
    call.is_implied = True
    return call


def refusal(reason: str) -> str:
    """With exit status 2, this JSON blocks a call or a prompt on every agent, and keeps its reason."""
    block = {"decision": "block", "reason": reason}
    denial = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return dumps(block | denial)


def answer_fields(line: str) -> dict[str, Any]:
    """Return the fields of an answer that was written for Claude Code. Plain text has none."""
    if not line.startswith("{"):
        return {}
    body, _ = decode_start(line)
    return all_fields(body)


def pick(fields: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: fields[name] for name in names if name in fields}


def output_text(output: object) -> str:
    """Turn a tool's changed result into the one text that these agents take in its place."""
    if isinstance(output, str):
        return output
    if isinstance(output, dict) and "stdout" in output:
        return str(output["stdout"])
    return dumps(output)
