"""Reads from Claude Code's transcripts when the agent's tools ran, and which files they named.

A transcript has one JSON object a line. Those of subagents lie in a folder beside the session's.
"""

from __future__ import annotations

import contextlib
import json
import math
import os
import re
import time
from datetime import datetime

from ..disk.paths import absolute, name_of, resolve
from . import tools

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_SECONDS_TO_WAIT = 0.5  # the host writes its transcript about a tenth of a second late
_SECONDS_TO_READ = 2
_LAST_BYTES = 50_000_000
_RECENT_BYTES = 1_000_000
# A skill may run commands, and TaskOutput waits for one that runs in the background.
_MAY_WRITE = (*tools.SHELL, *tools.WRITE, "Skill", "TaskOutput", "EnterWorktree")
_AMPERSAND_ALONE = re.compile(r"(?<![&>|])&(?![&>])")  # as in `serve &`, and not in `&&` or `2>&1`
_FILE_NAME = re.compile(r"""[^\s/\\"'`;&|<>()=]+""")


class WritingCall:
    """A call of a tool that can write files. Its times are in seconds since 1970."""

    def __init__(self, tool: str, tool_input: dict[str, Any], start: float) -> None:
        self.start = start
        self.end = math.inf  # until its result is seen
        self.file = ""  # the only file that it writes, if it is a file tool
        self.may_create = tool not in tools.WRITE  # a file tool's result may still say that it did
        self.command = ""
        self.is_powershell = tool == "PowerShell"
        if tool in tools.WRITE:
            path = tool_input.get("file_path") or tool_input.get("notebook_path")
            self.file = resolve(absolute("/", str(path)))
        elif tool in tools.SHELL:
            self.command = str(tool_input.get("command", ""))
        is_detached = tool == "Monitor" or _AMPERSAND_ALONE.search(self.command)
        self.goes_on = bool(is_detached or tool_input.get("run_in_background"))  # after its result

    def mentions(self, path: str) -> bool:
        """Whether the file's name is a word of the command."""
        name = name_of(path)
        return name in self.command and name in _FILE_NAME.findall(self.command)


def writing_calls(transcript: str, current_call_id: str) -> list[WritingCall] | None:
    """Return the session's calls that can write files, or None if the transcript shows no call at all."""
    if transcript and current_call_id:
        _wait_for(current_call_id, transcript)
    calls = []
    unanswered: dict[str, WritingCall] = {}
    shows_any_call = False
    for moment, block in _blocks(transcript):
        shows_any_call = True
        tool = str(block.get("name"))
        if block.get("type") == "tool_use" and (tool in _MAY_WRITE or tool.startswith("mcp__")):
            calls.append(WritingCall(tool, block["input"], moment))
            unanswered[block["id"]] = calls[-1]
        elif block.get("tool_use_id") in unanswered:
            call = unanswered.pop(block["tool_use_id"])
            call.end = moment
            if str(block.get("content")).startswith("File created"):
                call.may_create = True
    return calls if shows_any_call else None


def _wait_for(call_id: str, transcript: str) -> None:
    """Once a transcript holds the current call, it holds all that came before."""
    deadline = time.monotonic() + _SECONDS_TO_WAIT
    while time.monotonic() < deadline:
        if any(call_id.encode() in _end_of(file, _RECENT_BYTES) for file in _files(transcript)):
            return
        time.sleep(0.02)


def _files(transcript: str) -> Iterator[str]:
    """Yield the session's transcript, and then those of its subagents."""
    yield transcript
    for folder, _, names in os.walk(transcript.removesuffix(".jsonl") + "/subagents"):
        yield from (os.path.join(folder, name) for name in names if name.endswith(".jsonl"))


def _blocks(transcript: str) -> Iterator[tuple[float, dict[str, Any]]]:
    """Yield the content blocks of the messages that call a tool or hold its result, with times."""
    deadline = time.monotonic() + _SECONDS_TO_READ
    for file in _files(transcript):
        if time.monotonic() > deadline:
            return
        for line in _end_of(file, _LAST_BYTES).splitlines():
            if b'"tool_use' not in line:
                continue
            with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError):
                entry = json.loads(line)
                moment = datetime.fromisoformat(entry["timestamp"].replace("Z", "+00:00"))
                for block in filter(_is_well_formed_tool_block, entry["message"]["content"]):
                    yield moment.timestamp(), block


def _is_well_formed_tool_block(block: object) -> bool:
    if not isinstance(block, dict):
        return False
    if block.get("type") == "tool_result":
        return isinstance(block.get("tool_use_id"), str)
    return isinstance(block.get("id"), str) and isinstance(block.get("input"), dict)


def _end_of(path: str, size: int) -> bytes:
    if not os.path.isfile(path):
        return b""
    try:
        with open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - size))
            return file.read(size)
    except OSError:
        return b""
