"""Puts a call to the rules that a plugin's wiring compiles to, through the hook's own code."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plugsmith.errors import UserError, shown, suggest
from plugsmith.generate.project import Project, located, open_project, read_project
from plugsmith.host.dependencies import local_dependencies
from plugsmith.host.tools import TOOLS
from plugsmith.layout import COMPILED_RULES, WIRING
from plugsmith.runtime.disk.paths import absolute, exists
from plugsmith.runtime.errors import Failure
from plugsmith.runtime.hosts import tools
from plugsmith.runtime.hosts.claude_code import read_input
from plugsmith.runtime.judge.conditions.found import Found
from plugsmith.runtime.judge.conditions.parts import parts_of
from plugsmith.runtime.judge.decide import decide, objections, outcome
from plugsmith.runtime.judge.event import Event
from plugsmith.runtime.judge.verdict import ACTIONS, Objection, Verdict
from plugsmith.runtime.plugin import InstalledPlugin
from plugsmith.runtime.rules import GuardRule
from plugsmith.runtime.shell.command import Command
from plugsmith.runtime.shell.limits import TooLarge
from plugsmith.spec.conditions import KEYS


@dataclass(frozen=True)
class Explanation:
    title: str
    event: Event
    verdicts: list[Verdict]  # the strongest first
    plugins: list[str]  # the plugin that gave each verdict

    @property
    def action(self) -> str:
        return outcome(self.event, self.verdicts)

    @property
    def note(self) -> str:
        if not self.verdicts:
            return "No guard objects. Claude Code's own permission check still applies."
        if self.action != self.verdicts[0].action:
            return "Claude Code cannot ask on this path, so the question becomes a refusal."
        return ""

    @property
    def conditions(self) -> list[tuple[Command | None, str, Found]]:
        """Each value that the guards' conditions ask about, after its command if it has one, and its key."""
        guards = self.event.applicable(self.event.plugin.rules["guards"])
        sides = [side for guard in guards for side in guard.get("conditions", {}).values()]
        keys = [key for key in KEYS if any(key in condition for side in sides for condition in side)]
        try:
            parts = parts_of(self.event) if keys else []
        except TooLarge:  # the verdict says so
            return []
        rows = {}
        for part in parts:
            for key in filter(part.tells_of, keys):
                for found in part.found(key):
                    rows[part.command, key, *found.names, found.source] = (part.command, key, found)
        return list(rows.values())

    @property
    def files(self) -> list[tuple[str, str]]:
        """What a shell command does to which file, leaving out the arguments that only might be files."""
        event = self.event
        if not event.script or event.script.excess:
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
    """The plugin at `root`, at work in `project` beside the plugins that it depends on."""

    def __init__(self, root: Path, project: Path) -> None:
        roots = [root, *(plugin.root for plugin in local_dependencies(root))]
        if not any((each / WIRING).exists() for each in roots):
            fix = "Go to the folder of a plugin that has one, or start it with plugin-add guard."
            raise UserError(f"has no {WIRING}, so there is no guard to explain.", where=shown(root), fix=fix)
        self.source = open_project(root) if (root / WIRING).exists() else read_project(root)
        self.project = str(project)
        needed = [open_project(each) for each in roots[1:] if (each / WIRING).exists()]
        self.plugins = [self._installed(source) for source in (self.source, *needed)]

    def _installed(self, source: Project) -> InstalledPlugin:
        with located(source.document):
            rules = source.rules | {"skills": source.skills}
        return InstalledPlugin(source.root.as_posix(), rules, {**os.environ, "CLAUDE_PROJECT_DIR": self.project})

    @property
    def stale(self) -> bool:
        """Whether the hooks on disk have other guards than the wiring."""
        return any(_guards_on_disk(Path(plugin.root)) != plugin.rules["guards"] for plugin in self.plugins)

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
        name = self.source.scope.tool(name)
        return self._explain(name, tool_name=name, tool_input={} if command is None else {"command": command})

    def path(self, file: str, content: str) -> list[Explanation]:
        return [
            self._explain(f"Read {file}", tool_name="Read", tool_input={"file_path": file}),
            self._explain(f"Write {file}", tool_name="Write", tool_input={"file_path": file, "content": content}),
        ]

    def skill(self, name: str) -> list[Explanation]:
        chosen = self._explain("Chosen by the model", tool_name="Skill", tool_input={"skill": name})
        full_name = chosen.event.skill or name
        typed = {"command_name": full_name, "prompt": f"/{full_name}"}
        return [self._explain("Typed", hook_event_name="UserPromptExpansion", **typed), chosen]

    def _explain(self, title: str, **fields: Any) -> Explanation:
        payload = {"hook_event_name": "PreToolUse", "cwd": self.project, **fields}
        events = [Event(read_input(payload), plugin) for plugin in self.plugins]
        found = [(verdict, event.plugin.name) for event in events for verdict in _verdicts(event)]
        found.sort(key=lambda pair: ACTIONS.index(pair[0].action))
        return Explanation(title, events[0], [verdict for verdict, _ in found], [plugin for _, plugin in found])


def _verdicts(event: Event) -> list[Verdict]:
    failures = []

    def check(event: Event, guard: GuardRule) -> Iterator[Objection]:
        """The hook stops at the first guard that fails. Here the others are heard too."""
        try:
            yield from objections(event, guard)
        except Failure as failure:
            failures.append(Verdict(guard["name"], guard["name"], "block", f"A guard that fails blocks: {failure}"))

    verdicts = decide(event, check)
    return failures + verdicts


def _guards_on_disk(root: Path) -> object:
    try:
        return json.loads((root / COMPILED_RULES).read_bytes())["guards"]
    except (OSError, ValueError, LookupError, TypeError):
        return []
