"""Converts the hooks of a project's settings into `event` hooks, or into guards where they refuse at PreToolUse."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from plugsmith.compile.programs import PLUGIN_ROOT, PROJECT_DIR
from plugsmith.compile.started_code import started_files
from plugsmith.convert import hook_code, programs
from plugsmith.convert.conversion import CannotMove, Conversion
from plugsmith.host.answers import PROTOCOLS, SESSION_END_SECONDS
from plugsmith.host.shapes import HOOK_KEYS
from plugsmith.host.tools import RETIRED
from plugsmith.spec.spellings.text import split_at
from plugsmith.spec.written_secrets import holds_a_secret

_USUAL_TIMEOUT = 60
_MAX_GUARD_TIMEOUT = 600
_MAX_HOOK_TIMEOUT = 3600
_KEYS_THAT_MOVE = ("type", "command", "args", "shell", "timeout", "if", "async", "asyncRewake", "rewakeMessage")
_NAMES_IN_A_REGEX = re.compile(
    r"""
      \^? \( (?:\?:)? (?P<names> [\w|]+ ) \) \$?    # (Edit|Write) or ^(?:Edit|Write)$
    | \^ (?P<name> \w+ ) \$                         # ^Bash$
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class _ProjectHook:
    event: str
    matcher: Any
    entry: dict[str, Any]

    @property
    def label(self) -> str:
        if self.matcher:
            return f"the {self.event} hook for {self.matcher}"
        return f"the {self.event} hook"

    def get(self, key: str) -> Any:
        """Return the value of a key, or None if it is not of the kind that Claude Code takes."""
        value = self.entry.get(key)
        return value if HOOK_KEYS["command"][key].fits(value) else None

    def timeout(self, limit: int) -> int | None:
        seconds = self.get("timeout")
        if not seconds:
            return None
        return max(round(min(seconds, limit)), 1)


def convert_hooks(conversion: Conversion, table: object) -> None:
    for hook in _hooks_in(conversion, table):
        files_before = dict(conversion.files)
        notes_before = list(conversion.to_check)
        try:
            _check_can_move(hook)
            _convert_hook(conversion, hook)
        except CannotMove as reason:
            conversion.files = files_before
            conversion.to_check = notes_before
            conversion.not_moved.append(f"{hook.label}: {reason}")
            conversion.staying_hooks.append({"matcher": hook.matcher, **hook.entry})


def _hooks_in(conversion: Conversion, table: object) -> Iterator[_ProjectHook]:
    if not isinstance(table, dict):
        conversion.not_moved.append("hooks of .claude/settings.json: it is no table of events.")
        return
    for event, groups in table.items():
        if not isinstance(groups, list):
            conversion.not_moved.append(f"{event} of .claude/settings.json: it is no list, so it never ran.")
            continue
        for group in groups:
            if not _has_list_of_hooks(group):
                conversion.not_moved.append(f"an entry under {event}: it has no list of hooks, so it never ran.")
                continue
            for entry in group["hooks"]:
                yield _ProjectHook(event, group.get("matcher") or "", entry)


def _has_list_of_hooks(group: object) -> bool:
    if not isinstance(group, dict) or not isinstance(group.get("hooks"), list):
        return False
    return all(isinstance(entry, dict) for entry in group["hooks"])


def _check_can_move(hook: _ProjectHook) -> None:
    kind = hook.entry.get("type", "command")
    if kind != "command":
        raise CannotMove(f'its type is "{kind}", and only a hook of the type "command" can move.')
    command = hook.get("command")
    if not command or not command.strip():
        raise CannotMove("it has no command.")
    if not isinstance(hook.matcher, str):
        raise CannotMove('its matcher must be one string, such as "Edit|Write".')
    if not isinstance(hook.entry.get("args") or [], list):
        raise CannotMove("its args must be a list of strings.")
    if holds_a_secret(" ".join(_command_and_args(hook))):
        raise CannotMove("its command holds a secret. Add it with plugin-add hook --secret.")
    if hook.get("shell") == "powershell":
        raise CannotMove("save its PowerShell text as a script, and add it with plugin-add hook.")


def _command_and_args(hook: _ProjectHook) -> list[str]:
    arguments = hook.entry.get("args") or []
    return [hook.entry["command"], *map(str, arguments)]


def _convert_hook(conversion: Conversion, hook: _ProjectHook) -> None:
    command = hook.entry["command"]
    has_args = isinstance(hook.entry.get("args"), list)  # then no shell reads the command
    words = _command_and_args(hook) if has_args else programs.split_command(command)
    bare_words = [_without_folder_variable(word) for word in words]
    script = next(started_files(bare_words), "")
    name = conversion.new_hook_name(PurePosixPath(script).stem or hook.event)
    code = hook_code.read_code(conversion, command, bare_words)
    is_guard = _becomes_a_guard(conversion, hook, name, code)

    if words:
        run = programs.run_for_words(conversion, words, copies_scripts=is_guard)
    else:
        run = programs.run_for_shell_command(conversion, name, command)
    _check_scripts_exist(conversion, run)
    if is_guard:
        conversion.add_part("guards", {"name": name, "run": run, **_guard_keys(hook, code)})
    else:
        conversion.add_part("hooks", {"name": name, "run": run, **_event_hook_keys(hook)})
        if _needs_time_at_the_end(hook):
            conversion.to_check.append(
                f"The hook {name} now runs in the background, since Claude Code stops a plugin's hook "
                f"{SESSION_END_SECONDS} s after the session ends."
            )
    _note_lost_keys(conversion, hook, is_guard=is_guard)


def _becomes_a_guard(conversion: Conversion, hook: _ProjectHook, name: str, code: str) -> bool:
    can_refuse = hook.get("onFailure") == "block" or hook_code.may_refuse(code)
    if hook.event != "PreToolUse" or not can_refuse:
        return False
    if hook_code.rewrites_the_call(code):
        reason = "it rewrites the call"
    elif hook.get("if"):
        reason = "it has an `if`"
    elif hook.get("async") or hook.get("asyncRewake"):
        reason = "it runs in the background"
    else:
        return True
    conversion.to_check.append(f"The hook {name} is no guard, since {reason}. If it breaks, calls go on.")
    return False


def _without_folder_variable(word: str) -> str:
    return word.removeprefix(PROJECT_DIR).removeprefix(PLUGIN_ROOT)


def _check_scripts_exist(conversion: Conversion, run: list[str]) -> None:
    for script in started_files([_without_folder_variable(word) for word in run]):
        may_be_installed_later = "node_modules/" in script
        if PROJECT_DIR + script not in run or may_be_installed_later:
            continue
        if not os.path.exists(conversion.project / script):
            raise CannotMove(f"its script {script} is missing, so it never ran.")


def _note_lost_keys(conversion: Conversion, hook: _ProjectHook, *, is_guard: bool) -> None:
    for key, value in hook.entry.items():
        shape = HOOK_KEYS["command"].get(key)
        if key == "args" or (key == "onFailure" and (is_guard or value == "continue")):
            continue  # the converted hook does the same
        if not shape or key not in _KEYS_THAT_MOVE:
            conversion.not_moved.append(f"{key} of {hook.label}: plugin.yaml has no such setting for a hook.")
        elif not shape.fits(value):
            conversion.not_moved.append(f"{key} of {hook.label}: it must be {shape.expected}.")


def _simplify_matcher(matcher: str) -> str:
    """Write a matcher that only lists tools as `Edit|Write`, without the tools that no longer exist."""
    if matcher in ("*", ".*"):
        return ""
    regex = _NAMES_IN_A_REGEX.fullmatch(matcher)
    if regex:
        matcher = regex["names"] or regex["name"]
    if not re.fullmatch(r"[\w|]+", matcher):
        return matcher
    current = [name for name in matcher.split("|") if name not in RETIRED]
    return "|".join(current) or matcher


def _guard_keys(hook: _ProjectHook, code: str) -> dict[str, Any]:
    patterns = split_at("|", _simplify_matcher(hook.matcher) or ".*")
    keys: dict[str, Any] = {
        "tools": [each for each in patterns if each not in RETIRED],
        "timeout": hook.timeout(_MAX_GUARD_TIMEOUT) or _USUAL_TIMEOUT,
    }
    if hook_code.logs_to_stdout(code):
        keys["logs"] = True
    return keys


def _needs_time_at_the_end(hook: _ProjectHook) -> bool:
    """Whether its `timeout` is more than a plugin's SessionEnd hook gets, unless that runs in the background."""
    if hook.event != "SessionEnd" or hook.get("async"):
        return False
    return (hook.timeout(_MAX_HOOK_TIMEOUT) or 0) > SESSION_END_SECONDS


def _event_hook_keys(hook: _ProjectHook) -> dict[str, Any]:
    """The matcher is dropped if this event takes none."""
    keys: dict[str, Any] = {"event": hook.event}
    if hook.event not in PROTOCOLS or PROTOCOLS[hook.event].subject:
        keys["matcher"] = _simplify_matcher(hook.matcher)
    keys["if"] = hook.get("if")
    keys["timeout"] = hook.timeout(_MAX_HOOK_TIMEOUT)
    if hook.get("asyncRewake"):
        keys["rewake"] = True
        keys["rewake_message"] = hook.get("rewakeMessage")
    else:
        keys["async"] = hook.get("async") or _needs_time_at_the_end(hook)
    return {key: value for key, value in keys.items() if value}
