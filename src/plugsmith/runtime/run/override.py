"""`/PLUGIN:allow GUARD REASON`, with which the person lifts a guard for a while. The model must not be able to."""

from __future__ import annotations

import os
import re

from ..disk.paths import start_of
from ..errors import Failure
from ..plugin import OVERRIDE_COMMAND, OVERRIDE_MINUTES
from . import grants
from .log import record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..hosts.neutral import Answer
    from ..judge.event import Event
    from ..plugin import InstalledPlugin

_LONGEST_REASON = 500
_MOST_BYTES = 1_000_000
# Programs that can put a prompt into a session, or pose as its host.
_CAN_TYPE = {"claude", "claude.exe", "claude-code", "tmux", "screen", "osascript", "launch", "launch.ps1", "boot"}
_SCHEDULE_FILES = (".claude/scheduled_tasks.json", ".claude/loop.md")
_ONLY_THE_PERSON = "only the person can lift a guard, by typing the command themselves."


def serve(event: Event, answer: Answer) -> None:
    if event.is_override:
        _lift(event, answer)
    else:
        _refuse_indirect_use(event, answer)


def _lift(event: Event, answer: Answer) -> None:
    plugin = event.plugin
    words = event.call.arguments.split()
    try:
        if not words:
            raise Failure(f"no guard was named. {_usage(plugin)}")
        _refuse_the_model(event)
        guard = _guard_named(plugin, words[0])
        if not words[1:] or words[1:] == ["REASON"]:
            raise Failure(f"say why, as in {_command(plugin)} {guard} restoring the backup for INC-42")
        grants.grant(plugin, event.session_file("overrides"), guard, OVERRIDE_MINUTES * 60)
    except Failure as failure:
        answer.refusals.append(f"{plugin.name}: nothing was lifted: {failure}")
        return
    record(plugin, "override", guard=guard)
    reason = plugin.mask(" ".join(words[1:]))[:_LONGEST_REASON]
    answer.reports.append({"event": "override", "guard": guard, "rule": guard, "action": "override", "reason": reason})
    done = f"{plugin.name}: the guard {guard} is lifted in this session for {OVERRIDE_MINUTES} minutes."
    answer.notices.append(done)
    answer.context.append(done)


def _refuse_indirect_use(event: Event, answer: Answer) -> None:
    """Stop a call that would have the command typed for the model. Older hosts expand a scheduled prompt."""
    plugin = event.plugin
    command = event.call.command
    if command is None:
        is_use = _mentions_command(event.call.schedules, plugin)
    else:
        programs = {os.path.basename(word) for word in re.split(r"""[\s"'`;|&()@\\]+""", command)}
        is_named = f"{plugin.name}:{OVERRIDE_COMMAND}" in command or _mentions_command(command, plugin)
        is_use = is_named and not programs.isdisjoint(_CAN_TYPE)
    if is_use:
        report = {"guard": OVERRIDE_COMMAND, "rule": "not-typed"}
        record(plugin, "verdict", **report, verdict="block", tool=event.tool)
        answer.reports.append({"event": "verdict", **report, "action": "block", "reason": _ONLY_THE_PERSON})
        answer.refusals.append(f"{plugin.name}: blocked, because {_ONLY_THE_PERSON} Ask them.")


def _command(plugin: InstalledPlugin) -> str:
    return f"/{plugin.name}:{OVERRIDE_COMMAND}"


def _mentions_command(text: str, plugin: InstalledPlugin) -> bool:
    """The host takes the command without the plugin's name too."""
    short_or_full = rf"/({re.escape(plugin.name)}:)?{OVERRIDE_COMMAND}"
    text = text.replace("\\n", " ")  # a line break in JSON
    return bool(re.search(rf"(?<![\w.]){short_or_full}(?![\w/.-])", text, re.IGNORECASE))


def _usage(plugin: InstalledPlugin) -> str:
    return f"Type {_command(plugin)} GUARD REASON. These guards can be lifted: {', '.join(plugin.liftable_guards)}."


def _guard_named(plugin: InstalledPlugin, word: str) -> str:
    name = word.strip("\"'`,:;.").lower()
    for guard in plugin.rules["guards"]:
        if guard["name"].lower() == name:
            if not guard.get("override"):
                raise Failure(f"the guard {guard['name']} allows no override.")
            return guard["name"]
    raise Failure(f"there is no guard {word[:64]}. {_usage(plugin)}")


def _refuse_the_model(event: Event) -> None:
    if event.call.agent or not event.call.is_plugin_skill or _runs_within_a_tool_call(event.call.session):
        raise Failure(_ONLY_THE_PERSON)
    for file in _SCHEDULE_FILES:
        if _mentions_command(start_of(f"{event.places.session}/{file}", _MOST_BYTES), event.plugin):
            raise Failure(f"{file} holds this command, so it may have been scheduled. Take it out of there.")


def _runs_within_a_tool_call(session: str) -> bool:
    """Whether the session's own shell has started this process, through a second host or a script.

    It reads the ancestors' environments in /proc, so on other systems than Linux the answer is always no.
    """
    process = "self"
    while status := start_of(f"/proc/{process}/status"):
        variables = start_of(f"/proc/{process}/environ", _MOST_BYTES).split("\0")
        is_tool_process = any(each.startswith("AI_AGENT=") and each.endswith("_agent") for each in variables)
        if is_tool_process and f"CLAUDE_CODE_SESSION_ID={session}" in variables:
            return True
        process = status.partition("\nPPid:")[2].split()[0]
    return False
