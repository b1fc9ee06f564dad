"""The plugin under check, with the readings that several rules share."""

import contextlib
import json
import os
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from plugsmith.check.command_line import ROOT, CommandLine
from plugsmith.check.handler import Handler
from plugsmith.check.rule import Severity
from plugsmith.check.script import ScriptCode
from plugsmith.compile.references import files_named
from plugsmith.host.events import EVENTS
from plugsmith.host.hooks import HookTable
from plugsmith.host.links import PartNames
from plugsmith.host.plugin import Component, Plugin
from plugsmith.host.variables import Tier
from plugsmith.layout import COMPILED_RULES

# In a text about writing plugins, variables and paths are examples.
TEACHES_HOOKS = r'hooks\.json|plugin\.json|PreToolUse|"type": "command"|"mcpServers"'


@dataclass(frozen=True, eq=False)
class Subject:
    """`only` names the skills, commands and agents to read, by path. `since` is a git revision to compare with."""

    plugin: Plugin
    only: Collection[Path] | None = None
    since: str | None = None

    @cached_property
    def compiled_rules(self) -> dict[str, Any]:
        """What plugsmith compiled for the plugin. Empty for a hand-written one, and where that file is damaged."""
        try:
            rules = json.loads(self.read_bytes(COMPILED_RULES) or b"")
        except (ValueError, RecursionError):
            return {}
        return rules if isinstance(rules, dict) else {}

    @cached_property
    def used_files(self) -> list[str]:
        """The plugin's files that its hooks and servers name, by their paths in it."""
        paths = [
            each.source.path.relative_to(self.plugin.root).as_posix()
            for one in self.command_lines
            for each in one.files
        ]
        paths += [
            start.plugin_path for launch in self.command_lines for start in launch.started_files if start.plugin_path
        ]
        words = (word for launch in self.command_lines for call in launch.calls for word in call.words)
        paths += [os.path.normpath(word.removeprefix(f"{ROOT}/")) for word in words if word.startswith(f"{ROOT}/")]
        with contextlib.suppress(LookupError, TypeError, AttributeError):  # a damaged file has its own rule
            paths += map(str, files_named(self.compiled_rules))
        return list(dict.fromkeys(paths))

    def read_bytes(self, relative: str) -> bytes | None:
        """A regular file of the plugin; None for anything else."""
        path = self.plugin.locate(relative)
        try:
            return path.read_bytes() if path and path.is_file() else None
        except OSError:
            return None

    @cached_property
    def components(self) -> list[Component]:
        return [each for each in self.plugin.components if self.only is None or each.path in self.only]

    @cached_property
    def names(self) -> PartNames:
        return PartNames(self.plugin)

    @property
    def agents(self) -> list[Component]:
        return [each for each in self.components if each.kind == "agent"]

    @cached_property
    def tables(self) -> list[HookTable]:
        """Those that the host registers: the plugin's and its skills', and in a project also commands' and agents'."""
        tables = list(self.plugin.hook_tables)
        for each in self.components:
            if each.fields["hooks"] and (each.kind == "skill" or self.plugin.is_project):
                tables.append(HookTable(each.fields["hooks"], "agent" if each.kind == "agent" else "skill"))
        return tables

    @cached_property
    def handlers(self) -> list[Handler]:
        return [
            Handler(hook.event, hook.group, hook.entry, hook.level, CommandLine(self.plugin, hook.entry, hook.args))
            for table in self.tables
            for hook in table.hooks()
            if hook.event in EVENTS
        ]

    @cached_property
    def guards(self) -> list[Handler]:
        return [handler for handler in self.handlers if handler.is_guard and not self._refuses_elsewhere(handler)]

    def guards_beside(self, guard: Handler) -> list[Handler]:
        """Those that may judge the same things as this one, itself included. Ours knows nothing of an author's."""
        return [each for each in self.guards if each.is_generated == guard.is_generated]

    def severity_if_dead(self, handler: Handler) -> Severity:
        """For a matcher that misses what it is meant for. With a guard behind it, that protection certainly fails."""
        return "error" if handler.blocks_on_failure or handler in self.guards else "warning"

    def _refuses_elsewhere(self, handler: Handler) -> bool:
        """A prompt hook whose script also serves Stop, and tells the events apart, most likely refuses for Stop."""
        refusing = [script for script in handler.scripts if script.refuses]
        shared = refusing and all(not each.inline and "Stop" in self._events[each.source.path] for each in refusing)
        unsure = handler.event == "UserPromptSubmit" and not handler.blocks_on_failure
        return bool(
            unsure and shared and any(each.has(r"""== ?["']Stop["']""") for each in handler.command_line.files[:2])
        )

    @cached_property
    def servers(self) -> list[CommandLine]:
        """The MCP servers that are programs."""
        entries = (entry for entry in self.plugin.mcp_servers.values() if entry["command"].text)
        return [CommandLine(self.plugin, entry, [item.text for item in entry["args"].items]) for entry in entries]

    @property
    def command_lines(self) -> list[CommandLine]:
        return [launch for _, launch in self.programs]

    @cached_property
    def programs(self) -> list[tuple[Tier, CommandLine]]:
        """Each hook's and server's program, with the tier that it runs in."""
        hooks = ((handler.tier, handler.command_line) for handler in self.handlers if handler.kind == "command")
        return [*hooks, *(("mcp", server) for server in self.servers)]

    @cached_property
    def prompts(self) -> list[tuple[Tier, ScriptCode]]:
        """The bodies of skills, commands and agents, read as the shell commands that they may hold."""
        return [("agent" if each.kind == "agent" else "skill", _body(each)) for each in self.components]

    @cached_property
    def hook_scripts(self) -> list[ScriptCode]:
        return list(dict.fromkeys(script for handler in self.handlers for script in handler.scripts))

    def own_scripts(self, handler: Handler) -> list[ScriptCode]:
        """Those that serve no other event, so that all of their text is about this one."""
        return [each for each in handler.scripts if each.inline or self._events[each.source.path] == {handler.event}]

    @cached_property
    def _events(self) -> dict[Path, set[str]]:
        events: dict[Path, set[str]] = {}
        for handler in self.handlers:
            for script in handler.scripts:
                events.setdefault(script.source.path, set()).add(handler.event)
        return events


def _body(component: Component) -> ScriptCode:
    start = component.frontmatter.end
    return ScriptCode(component.source, "sh", " " * start + component.source.text[start:])
