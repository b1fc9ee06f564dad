"""Asks plugins' guards about a tool call for plugin-explain, through the code that their hook runs.

The call is never carried out. A verdict is one guard's objection to it, such as "block" or "ask".
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from plugsmith.errors import UserError, suggest
from plugsmith.host.tools import TOOLS
from plugsmith.report.guard_set import GuardSet
from plugsmith.runtime.disk.paths import absolute, exists
from plugsmith.runtime.errors import Failure
from plugsmith.runtime.hosts import tools
from plugsmith.runtime.hosts.claude_code import read_input
from plugsmith.runtime.judge.conditions.parts import parts_of
from plugsmith.runtime.judge.conditions.values import ConditionValue
from plugsmith.runtime.judge.decide import decide, objections, outcome
from plugsmith.runtime.judge.event import Event
from plugsmith.runtime.judge.verdict import ACTIONS, Objection, Verdict
from plugsmith.runtime.rules import GuardRule
from plugsmith.runtime.shell.command import Command
from plugsmith.runtime.shell.limits import TooLarge
from plugsmith.spec.conditions import KEYS
from plugsmith.words import same_word


class ConditionRow(NamedTuple):
    """A value that a guard's condition asks about, such as the branch that a command runs on."""

    command: Command | None  # None if the value belongs to the whole call
    key: str
    value: ConditionValue


@dataclass(frozen=True)
class Explanation:
    title: str
    event: Event
    guards: list[GuardRule]  # those that were asked
    verdicts: list[Verdict]  # the strongest first
    plugins: list[str]  # the plugin that gave each verdict

    @property
    def action(self) -> str:
        return outcome(self.event, self.verdicts)

    @property
    def note(self) -> str:
        if not self.verdicts:
            return "No guard objects. Claude Code's own permission check still applies."
        if self.action == "log":
            return "The call goes on. A guard on trial only records it."
        if self.action != self.verdicts[0].action:
            return "Claude Code cannot ask on this path, so the question becomes a refusal."
        return ""

    @property
    def conditions(self) -> list[ConditionRow]:
        keys = _condition_keys(self.guards)
        if not keys:
            return []
        try:
            parts = parts_of(self.event)
        except TooLarge:  # the verdict says so
            return []
        rows = {}
        for part in parts:
            for key in filter(part.is_relevant_to, keys):
                for value in part.values_of(key):
                    identity = (part.command, key, *value.names, value.source)
                    rows[identity] = ConditionRow(part.command, key, value)
        return list(rows.values())

    @property
    def files(self) -> list[tuple[str, str]]:
        """List what a shell command does to which file, such as `("read", ".env")`."""
        event = self.event
        if not event.script or event.script.exceeded_limit:
            return []
        try:
            accesses = list(event.accesses)
        except TooLarge:  # the verdict says so
            return []
        files = []
        for access in accesses:
            if access.guessed and not exists(access.path):  # an argument that only might be a file
                continue
            path = access.path
            if access.rooted:
                path = event.places.shown(absolute("/", path))
            files.append((access.mode, path))
        return list(dict.fromkeys(files))


class Explainer:
    """Asks all plugins about each call, as Claude Code does. The calls are made in the folder `cwd`."""

    def __init__(self, guards: GuardSet, cwd: Path) -> None:
        self.guards = guards
        self.cwd = cwd

    def explain_tool(self, typed_name: str, command: str | None) -> Explanation:
        name = _checked_tool_name(typed_name, has_command=command is not None)
        for scope in self.guards.scopes:
            name = scope.tool(name)
        tool_input = {} if command is None else {"command": command}
        return self._explain(name, tool_name=name, tool_input=tool_input)

    def explain_path(self, file: str, content: str) -> list[Explanation]:
        read = {"file_path": file}
        write = {"file_path": file, "content": content}
        return [
            self._explain(f"Read {file}", tool_name="Read", tool_input=read),
            self._explain(f"Write {file}", tool_name="Write", tool_input=write),
        ]

    def explain_skill(self, name: str) -> list[Explanation]:
        """Explain both ways in which a skill starts: a person types it, or the model chooses it."""
        call = {"tool_name": "Skill", "tool_input": {"skill": name}}
        # Only the plugin that has the skill knows its full name, plugin:skill.
        names = [event.skill for event in self._events(**call)]
        full_name = next((each for each in names if ":" in each), names[0] or name)
        typed = {"hook_event_name": "UserPromptExpansion", "command_name": full_name, "prompt": f"/{full_name}"}
        return [self._explain("Typed", **typed), self._explain("Chosen by the model", **call)]

    def _events(self, **fields: Any) -> list[Event]:
        payload = {"hook_event_name": "PreToolUse", "cwd": str(self.cwd), **fields}
        return [Event(read_input(payload), plugin) for plugin in self.guards.plugins]

    def _explain(self, title: str, **fields: Any) -> Explanation:
        events = self._events(**fields)
        guards: list[GuardRule] = []
        by_plugin = []
        for event in events:
            guards += event.applicable(event.plugin.rules["guards"])
            by_plugin += [(verdict, event.plugin.name) for verdict in _verdicts(event)]
        by_plugin.sort(key=lambda pair: ACTIONS.index(pair[0].action))
        verdicts = [verdict for verdict, _ in by_plugin]
        plugins = [plugin for _, plugin in by_plugin]
        return Explanation(title, events[0], guards, verdicts, plugins)


def _checked_tool_name(typed: str, *, has_command: bool) -> str:
    """Spell the tool's name as Claude Code does, and refuse a tool that the arguments do not fit."""
    name = same_word(typed, TOOLS) or typed
    if name not in TOOLS and not name.startswith("mcp__"):
        raise UserError(f"Claude Code has no tool {name}.", where="--tool", fix=suggest(name, TOOLS))
    if (name in tools.SHELL) != has_command:
        what = f"{name} takes no command." if has_command else f"{name} needs a command."
        fix = f"A COMMAND goes with {', '.join(tools.SHELL)}, and with no other tool."
        raise UserError(what, where="--tool", fix=fix)
    if name in (*tools.READ, *tools.WRITE, "Skill"):
        flag = "--skill NAME" if name == "Skill" else "--path FILE"
        what = f"{name} is judged by what it is used on."
        raise UserError(what, where="--tool", fix=f"Use {flag} instead.")
    return name


def _condition_keys(guards: list[GuardRule]) -> list[str]:
    """List the keys, such as `branch`, that any of the guards' conditions use."""
    used: set[str] = set()
    for guard in guards:
        for conditions in guard.get("conditions", {}).values():
            used.update(*conditions)
    return [key for key in KEYS if key in used]


def _verdicts(event: Event) -> list[Verdict]:
    failures = []

    def check(event: Event, guard: GuardRule) -> Iterator[Objection]:
        """Record a guard's failure and go on, where the hook would stop at it."""
        try:
            yield from objections(event, guard)
        except Failure as failure:
            if guard["action"] == "log":  # its failure blocks nothing
                raise
            reason = f"A guard that fails blocks: {failure}"
            failures.append(Verdict(guard["name"], guard["name"], "block", reason))

    verdicts = decide(event, check)
    return failures + verdicts
