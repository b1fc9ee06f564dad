"""Serves `/PLUGIN:allow GUARD REASON`, with which the person lifts a guard for a while.

The model must not be able to do that, so calls that would send the command for it are blocked.
"""

from __future__ import annotations

import os
import re

from ..disk.paths import read_start
from ..errors import Failure
from ..judge.verdict import Verdict
from ..plugin import OVERRIDE_COMMAND, OVERRIDE_MINUTES
from . import grants
from .log import record
from .verdicts import record_verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..hosts.neutral import Answer
    from ..judge.event import Event
    from ..plugin import InstalledPlugin

_MAX_REASON_LENGTH = 500
_MAX_BYTES = 1_000_000
# Programs that can put a prompt into a session, or pose as its host.
_PROMPT_SENDERS = {
    *("claude", "claude.exe", "claude-code"),
    *("tmux", "screen", "osascript"),
    *("launch", "launch.ps1", "boot"),
}
_BETWEEN_WORDS = r"""[\s"'`;|&()@\\]+"""
_SCHEDULE_FILES = (".claude/scheduled_tasks.json", ".claude/loop.md")
_ONLY_THE_PERSON = "only the person can lift a guard, by typing the command themselves."


def serve(event: Event, answer: Answer) -> None:
    name = event.plugin.name
    if event.is_override:
        try:
            _lift_guard(event, answer)
        except Failure as failure:
            answer.refusals.append(f"{name}: nothing was lifted: {failure}")
    elif _would_send_command(event):
        verdict = Verdict(OVERRIDE_COMMAND, "not-typed", "block", _ONLY_THE_PERSON)
        record_verdict(event, verdict, answer)
        answer.refusals.append(f"{name}: blocked, because {_ONLY_THE_PERSON} Ask them.")


def _lift_guard(event: Event, answer: Answer) -> None:
    plugin = event.plugin
    words = event.call.arguments.split()
    if not words:
        raise Failure(f"no guard was named. {_usage(plugin)}")
    _require_person(event)
    guard = _find_liftable_guard(plugin, words[0])
    reason = " ".join(words[1:])
    if reason in ("", "REASON"):
        raise Failure(f"say why, as in {_command(plugin)} {guard} restoring the backup for INC-42")
    grants.grant(plugin, event.session_file("overrides"), guard, OVERRIDE_MINUTES * 60)

    record(plugin, "override", guard=guard)
    reason = plugin.mask(reason)[:_MAX_REASON_LENGTH]
    answer.add_report("override", guard=guard, rule=guard, action="override", reason=reason)
    lifted = f"the guard {guard} is lifted in this session for {OVERRIDE_MINUTES} minutes"
    answer.notices.append(f"{plugin.name}: {lifted}.")
    answer.context.append(f"{plugin.name}: {lifted}.")


def _would_send_command(event: Event) -> bool:
    """Whether a tool call would type the command or schedule it. Older hosts expand what is scheduled."""
    plugin = event.plugin
    command = event.call.command
    if command is None:
        return _mentions_command(event.call.schedules, plugin)
    if f"{plugin.name}:{OVERRIDE_COMMAND}" not in command and not _mentions_command(command, plugin):
        return False
    words = re.split(_BETWEEN_WORDS, command)
    return any(os.path.basename(word) in _PROMPT_SENDERS for word in words)


def _command(plugin: InstalledPlugin) -> str:
    return f"/{plugin.name}:{OVERRIDE_COMMAND}"


def _mentions_command(text: str, plugin: InstalledPlugin) -> bool:
    """Whether the text holds `/PLUGIN:allow` or `/allow`, other than as a part of a path."""
    command = rf"/({re.escape(plugin.name)}:)?{OVERRIDE_COMMAND}"
    text = text.replace("\\n", " ")  # a line break in JSON
    return bool(re.search(rf"(?<![\w.]){command}(?![\w/.-])", text, re.IGNORECASE))


def _usage(plugin: InstalledPlugin) -> str:
    guards = ", ".join(plugin.liftable_guards)
    return f"Type {_command(plugin)} GUARD REASON. These guards can be lifted: {guards}."


def _find_liftable_guard(plugin: InstalledPlugin, word: str) -> str:
    name = word.strip("\"'`,:;.").lower()
    for guard in plugin.rules["guards"]:
        if guard["name"].lower() == name:
            if not guard.get("override"):
                raise Failure(f"the guard {guard['name']} allows no override.")
            return guard["name"]
    raise Failure(f"there is no guard {word[:64]}. {_usage(plugin)}")


def _require_person(event: Event) -> None:
    """Fail if the command may have come from the model."""
    call = event.call
    if call.agent or not call.is_plugin_skill or _was_started_by_tool_call(call.session):
        raise Failure(_ONLY_THE_PERSON)
    for file in _SCHEDULE_FILES:
        schedule = read_start(f"{event.places.session}/{file}", _MAX_BYTES)
        if _mentions_command(schedule, event.plugin):
            fix = "Take it out of there."
            raise Failure(f"{file} holds this command, so it may have been scheduled. {fix}")


def _was_started_by_tool_call(session: str) -> bool:
    """Whether the session's own shell has started this process, through a second host or a script.

    It reads the ancestors' environments in /proc, so outside Linux the answer is always no.
    """
    process = "self"
    while True:
        status = read_start(f"/proc/{process}/status")
        if not status:
            return False
        variables = read_start(f"/proc/{process}/environ", _MAX_BYTES).split("\0")
        if f"CLAUDE_CODE_SESSION_ID={session}" in variables and any(map(_marks_tool, variables)):
            return True
        process = status.partition("\nPPid:")[2].split()[0]


def _marks_tool(variable: str) -> bool:
    """The host ends AI_AGENT with `_agent` for a tool's process, and with `_harness` for a hook's."""
    return variable.startswith("AI_AGENT=") and variable.endswith("_agent")
