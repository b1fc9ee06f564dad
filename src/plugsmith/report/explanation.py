"""Puts a call to plugins' guards, through the hook's own code."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plugsmith.errors import UserError, suggest
from plugsmith.host.tools import TOOLS
from plugsmith.report.guard_set import Asked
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
    def conditions(self) -> list[tuple[Command | None, str, ConditionValue]]:
        """Each value that the guards' conditions ask about, after its command if it has one, and its key."""
        sides = [side for guard in self.guards for side in guard.get("conditions", {}).values()]
        keys = [key for key in KEYS if any(key in condition for side in sides for condition in side)]
        try:
            parts = parts_of(self.event) if keys else []
        except TooLarge:  # the verdict says so
            return []
        rows = {}
        for part in parts:
            for key in filter(part.is_relevant_to, keys):
                for found in part.values_of(key):
                    rows[part.command, key, *found.names, found.source] = (part.command, key, found)
        return list(rows.values())

    @property
    def files(self) -> list[tuple[str, str]]:
        """What a shell command does to which file, leaving out the arguments that only might be files."""
        event = self.event
        if not event.script or event.script.exceeded_limit:
            return []
        try:
            accesses = [access for access in event.accesses if not access.guessed or exists(access.path)]
        except TooLarge:  # the verdict says so
            return []
        files = []
        for access in accesses:
            path = event.places.shown(absolute("/", access.path)) if access.rooted else access.path
            files.append((access.mode, path))
        return list(dict.fromkeys(files))


class Explainer:
    """Puts calls that are made in the folder `cwd` to several plugins at once, as the host does."""

    def __init__(self, asked: Asked, cwd: Path) -> None:
        self.asked, self.cwd = asked, cwd

    def tool(self, written: str, command: str | None) -> Explanation:
        name = next((tool for tool in TOOLS if tool.lower() == written.lower()), written)
        if name not in TOOLS and not name.startswith("mcp__"):
            raise UserError(f"Claude Code has no tool {name}.", where="--tool", fix=suggest(name, TOOLS))
        if (name in tools.SHELL) != (command is not None):
            fix = f"A COMMAND goes with {', '.join(tools.SHELL)}, and with no other tool."
            raise UserError(f"{name} {'needs a' if command is None else 'takes no'} command.", where="--tool", fix=fix)
        if name in (*tools.READ, *tools.WRITE, "Skill"):
            fix = f"Use {'--skill NAME' if name == 'Skill' else '--path FILE'} instead."
            raise UserError(f"{name} is judged by what it is used on.", where="--tool", fix=fix)
        for scope in self.asked.scopes:
            name = scope.tool(name)
        return self._explain(name, tool_name=name, tool_input={} if command is None else {"command": command})

    def path(self, file: str, content: str) -> list[Explanation]:
        return [
            self._explain(f"Read {file}", tool_name="Read", tool_input={"file_path": file}),
            self._explain(f"Write {file}", tool_name="Write", tool_input={"file_path": file, "content": content}),
        ]

    def skill(self, name: str) -> list[Explanation]:
        call = {"tool_name": "Skill", "tool_input": {"skill": name}}
        chosen = self._explain("Chosen by the model", **call)
        names = [event.skill for event in self._events(**call)]  # a plugin gives only its own skill the prefix
        full_name = next((each for each in names if ":" in each), names[0] or name)
        typed = {"command_name": full_name, "prompt": f"/{full_name}"}
        return [self._explain("Typed", hook_event_name="UserPromptExpansion", **typed), chosen]

    def _events(self, **fields: Any) -> list[Event]:
        payload = {"hook_event_name": "PreToolUse", "cwd": str(self.cwd), **fields}
        return [Event(read_input(payload), plugin) for plugin in self.asked.plugins]

    def _explain(self, title: str, **fields: Any) -> Explanation:
        events = self._events(**fields)
        guards = [guard for event in events for guard in event.applicable(event.plugin.rules["guards"])]
        found = [(verdict, event.plugin.name) for event in events for verdict in _verdicts(event)]
        found.sort(key=lambda pair: ACTIONS.index(pair[0].action))
        return Explanation(title, events[0], guards, [verdict for verdict, _ in found], [plugin for _, plugin in found])


def _verdicts(event: Event) -> list[Verdict]:
    failures = []

    def check(event: Event, guard: GuardRule) -> Iterator[Objection]:
        """The hook stops at the first guard that fails. Here the others are heard too."""
        try:
            yield from objections(event, guard)
        except Failure as failure:
            if guard["action"] == "log":  # its failure blocks nothing
                raise
            failures.append(Verdict(guard["name"], guard["name"], "block", f"A guard that fails blocks: {failure}"))

    verdicts = decide(event, check)
    return failures + verdicts
