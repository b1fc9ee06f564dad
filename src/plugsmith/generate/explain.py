"""Puts a call to the rules that a plugin's wiring compiles to, through the hook's own code."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plugsmith.compile.rules import compile_rules, scoped
from plugsmith.errors import UserError, shown, suggest
from plugsmith.generate.project import open_project
from plugsmith.host.tools import TOOLS
from plugsmith.layout import COMPILED_RULES, RUNTIME
from plugsmith.runtime.disk.paths import absolute, exists
from plugsmith.runtime.hook import custom_verdicts
from plugsmith.runtime.hosts import tools
from plugsmith.runtime.hosts.wire import Failure
from plugsmith.runtime.judge.decide import judge
from plugsmith.runtime.judge.event import Event
from plugsmith.runtime.judge.verdict import ACTIONS, Verdict
from plugsmith.runtime.plugin import InstalledPlugin
from plugsmith.runtime.shell.limits import TooLarge
from plugsmith.sync.files import WIRING


@dataclass(frozen=True)
class Explanation:
    title: str
    event: Event
    verdicts: list[Verdict]  # the strongest first

    @property
    def cannot_ask(self) -> bool:
        return self.event.name != "PreToolUse" and [verdict.action for verdict in self.verdicts[:1]] == ["ask"]

    @property
    def action(self) -> str:
        return "block" if self.cannot_ask else next((verdict.action for verdict in self.verdicts), "allow")

    @property
    def note(self) -> str:
        if self.cannot_ask:
            return "Claude Code cannot ask on this path, so the question becomes a refusal."
        return "" if self.verdicts else "No guard objects. Claude Code's own permission check still applies."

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
        paths = [event.places.shown(absolute("/", each.path)) if each.rooted else each.path for each in accesses]
        return list(dict.fromkeys(zip((access.mode for access in accesses), paths, strict=True)))


class Explainer:
    """The plugin at `root`, at work in `project`."""

    def __init__(self, root: Path, project: Path) -> None:
        if not (root / WIRING).exists():
            fix = "Go to the folder of a plugin that has one, or start it with plugin-add guard."
            raise UserError(f"has no {WIRING}, so there is no guard to explain.", where=shown(root), fix=fix)
        self.source = open_project(root)
        rules = compile_rules(self.source.name, self.source.wiring) | {"skills": self.source.skills}
        self.plugin = InstalledPlugin((root / RUNTIME).as_posix(), rules, cache="")
        self.plugin.project = str(project)

    @property
    def stale(self) -> bool:
        """Whether the hooks on disk have other guards than the wiring."""
        try:
            written = json.loads((self.source.root / COMPILED_RULES).read_bytes())["guards"]
        except (OSError, ValueError, LookupError, TypeError):
            written = []
        return bool(written != json.loads(json.dumps(self.plugin.rules["guards"])))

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
        name = scoped(self.source.name, self.source.wiring, name)
        return self._explain(name, tool_name=name, tool_input={} if command is None else {"command": command})

    def path(self, file: str, content: str) -> list[Explanation]:
        return [
            self._explain(f"Read {file}", tool_name="Read", tool_input={"file_path": file}),
            self._explain(f"Write {file}", tool_name="Write", tool_input={"file_path": file, "content": content}),
        ]

    def skill(self, name: str) -> list[Explanation]:
        chosen = self._explain("Chosen by the model", tool_name="Skill", tool_input={"skill": name})
        typed = {"command_name": chosen.event.skill, "prompt": f"/{chosen.event.skill}"}
        return [self._explain("Typed", hook_event_name="UserPromptExpansion", **typed), chosen]

    def _explain(self, title: str, **fields: Any) -> Explanation:
        payload = {"hook_event_name": "PreToolUse", "cwd": self.plugin.project, **fields}
        event = self.plugin.event(payload)
        verdicts = judge(event, self.plugin.rules)
        try:
            verdicts += custom_verdicts(self.plugin, event, payload)
        except Failure as failure:
            verdicts.append(Verdict("in Python", "in Python", "block", f"A guard that fails blocks: {failure}"))
        return Explanation(title, event, sorted(verdicts, key=lambda verdict: ACTIONS.index(verdict.action)))
