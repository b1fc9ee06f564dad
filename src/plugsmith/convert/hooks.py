"""The hooks of a project's settings. One that refuses calls becomes a guard, and any other an `event` hook."""

import os
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from plugsmith.compile.programs import PLUGIN_ROOT, PROJECT_DIR
from plugsmith.compile.started_code import started_files
from plugsmith.convert import programs
from plugsmith.convert.conversion import Conversion
from plugsmith.host.answers import PROTOCOLS, SESSION_END_SECONDS
from plugsmith.host.tools import RETIRED
from plugsmith.runtime.disk.paths import start_of
from plugsmith.spec.spellings.text import split_at
from plugsmith.spec.written_secrets import holds_a_secret

_REFUSES = re.compile(r"(?i)exit\w*\s*[(= ]\s*2\b|return 2\b|SystemExit\(2|\b(?:deny|block)\b|[\"']ask\\?[\"']")
# A line that prints words of its own, which are neither JSON nor only a variable.
_PRINTS_TEXT = re.compile(r"""\s*(?:echo (?:-e )?["']?|(?:print|console\.log)\(f?["'`])[^{$"'`-]""")
_SENT_ELSEWHERE = re.compile(r"[>|] ?[&\w\"/$]|file=")
_REWRITES = "updatedInput"
_USUAL_TIMEOUT = 60


def convert_hooks(conversion: Conversion, table: object) -> None:
    for event, matcher, handler in _handlers(conversion, table):
        origin = f"the {event} hook{f' for {matcher}' if matcher else ''}"
        command = handler.get("command")
        if handler.get("type", "command") != "command" or not isinstance(command, str) or not command.strip():
            conversion.left.append(f"{origin}: only a hook that runs a command can move.")
        elif holds_a_secret(f"{command} {' '.join(map(str, handler.get('args') or ()))}"):
            conversion.left.append(f"{origin}: its command holds a secret. Add it with plugin-add hook --secret.")
        elif handler.get("shell") == "powershell":
            conversion.left.append(f"{origin}: save its PowerShell text as a script, and add it with plugin-add hook.")
        else:
            _convert(conversion, event, _without_retired_tools(matcher), handler, origin)


def _handlers(conversion: Conversion, table: object) -> Iterator[tuple[str, str, dict[str, Any]]]:
    if not isinstance(table, dict):
        conversion.left.append("hooks of .claude/settings.json: it is no table of events.")
        return
    for event, groups in table.items():
        for group in groups if isinstance(groups, list) else [None]:
            entry = group if isinstance(group, dict) else {}
            handlers = entry.get("hooks")
            if isinstance(handlers, list) and all(isinstance(each, dict) for each in handlers):
                yield from ((event, str(entry.get("matcher") or ""), handler) for handler in handlers)
            else:
                conversion.left.append(f"an entry under {event}: it has no list of hooks, so it never ran.")


def _without_retired_tools(matcher: str) -> str:
    matcher = re.sub(r"^\^?\((?:\?:)?([\w|]+)\)\$?$|^\^(\w+)\$$", r"\1\2", matcher)
    if not re.fullmatch(r"[\w|]+", matcher):
        return "" if matcher in ("*", ".*") else matcher
    return "|".join(name for name in matcher.split("|") if name not in RETIRED) or matcher


def _convert(conversion: Conversion, event: str, matcher: str, handler: dict[str, Any], origin: str) -> None:
    command, arguments = handler["command"], handler.get("args")
    words = [command, *map(str, arguments)] if isinstance(arguments, list) else programs.words_of(command)
    name = conversion.free_name(_script_name(words or []) or event)
    code = _code(conversion, command, words or [])
    is_guard = event == "PreToolUse" and bool(_REFUSES.search(code))
    if is_guard and (why := _why_no_guard(handler, code)):
        conversion.to_check.append(f"The hook {name} is no guard, since {why}. If it breaks, calls go on.")
        is_guard = False
    before = set(conversion.files)
    run = (
        programs.moved(conversion, words, takes_script=is_guard)
        if words
        else programs.as_script(conversion, name, command)
    )
    missing = [word for word in run if word.startswith(PROJECT_DIR) and not _in_project(conversion, word)]
    if missing and missing[0].removeprefix(PROJECT_DIR) in started_files([_bare(word) for word in run]):
        conversion.left.append(f"{origin}: its script {_bare(missing[0])} is missing, so it never ran.")
        return
    part = _guard(matcher, handler, code) if is_guard else _hook(event, matcher, handler)
    if not conversion.add("guards" if is_guard else "hooks", {"name": name, "run": run, **part}, origin):
        conversion.files = {path: file for path, file in conversion.files.items() if path in before}


def _bare(word: str) -> str:
    return word.removeprefix(PROJECT_DIR).removeprefix(PLUGIN_ROOT)


def _in_project(conversion: Conversion, word: str) -> bool:
    return os.path.exists(conversion.project / _bare(word)) or "node_modules/" in word


def _script_name(words: list[str]) -> str:
    return next((PurePosixPath(word).stem for word in started_files([_bare(word) for word in words])), "")


def _code(conversion: Conversion, command: str, words: list[str]) -> str:
    """The command, with the scripts that it names and those beside them that have the same stem."""
    named = [*map(_bare, words), *re.findall(r"\.claude/[\w./-]+", command)]
    paths = [conversion.project / word for word in named if "/" in word or "." in word[1:]]
    inside = [path for path in paths if os.path.isfile(path) and path.resolve().is_relative_to(conversion.project)]
    related = [each for path in inside for each in path.parent.iterdir() if each.stem == path.stem]
    return "\n".join([command, *(start_of(each.as_posix(), 10**6) for each in related)])


def _why_no_guard(handler: dict[str, Any], code: str) -> str:
    if _REWRITES in code:
        return "it rewrites the call"
    if handler.get("if"):
        return "it has an `if`"
    return "it runs in the background" if handler.get("async") or handler.get("asyncRewake") else ""


def _guard(matcher: str, handler: dict[str, Any], code: str) -> dict[str, Any]:
    tools = [each for each in split_at("|", matcher or ".*") if each not in RETIRED]
    keys: dict[str, Any] = {"tools": tools, "timeout": _seconds(handler, 600) or _USUAL_TIMEOUT}
    if any(_PRINTS_TEXT.match(line) and not _SENT_ELSEWHERE.search(line) for line in code.splitlines()):
        keys["logs"] = True
    return keys


def _hook(event: str, matcher: str, handler: dict[str, Any]) -> dict[str, Any]:
    """A matcher or a timeout that the host ignores at this event is dropped."""
    has_matcher = event not in PROTOCOLS or PROTOCOLS[event].subject
    is_cut_short = event == "SessionEnd" and not handler.get("async")
    keys = {
        "event": event,
        "matcher": matcher if has_matcher else "",
        "if": handler.get("if"),
        "timeout": _seconds(handler, int(SESSION_END_SECONDS) if is_cut_short else 3600),
        "async": handler.get("async") and not handler.get("asyncRewake"),
        "rewake": handler.get("asyncRewake"),
        "rewake_message": handler.get("asyncRewake") and handler.get("rewakeMessage"),
    }
    return {key: value for key, value in keys.items() if value}


def _seconds(handler: dict[str, Any], most: int) -> int:
    timeout = handler.get("timeout")
    return min(max(round(timeout), 1), most) if isinstance(timeout, int | float) and timeout > 0 else 0
