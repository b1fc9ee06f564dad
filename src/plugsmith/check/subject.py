"""The `Subject` of a check is the plugin or project that a rule is given. It reads once what several rules need."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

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
from plugsmith.jsontext import object_in
from plugsmith.layout import COMPILED_RULES

# Matches a text that teaches how to write plugins. The variables and paths in such a text are only examples.
TEACHES_HOOKS = r'hooks\.json|plugin\.json|PreToolUse|"type": "command"|"mcpServers"'
_TESTS_FOR_STOP = r"""== ?["']Stop["']"""


@dataclass(frozen=True, eq=False)
class Subject:
    plugin: Plugin
    since: str | None = None  # a git revision to compare with
    skips_components: bool = False  # no skill, command or agent is read

    @cached_property
    def compiled_rules(self) -> dict[str, Any]:
        """What plugsmith compiled for the plugin. Empty for a hand-written one, and where that file is damaged."""
        return object_in(self.read_bytes(COMPILED_RULES) or b"")

    @cached_property
    def used_files(self) -> list[str]:
        """The plugin's files that its hooks and servers name, by their paths in it."""
        paths: list[str] = []
        for command_line in self.command_lines:
            paths += self._files_used_by(command_line)
        with contextlib.suppress(LookupError, TypeError, AttributeError):  # a damaged file has its own rule
            paths += map(str, files_named(self.compiled_rules))
        return list(dict.fromkeys(paths))

    def _files_used_by(self, command_line: CommandLine) -> Iterator[str]:
        for script in command_line.files:
            yield script.source.path.relative_to(self.plugin.root).as_posix()
        for started in command_line.started_files:
            if started.plugin_path:
                yield started.plugin_path
        for call in command_line.calls:
            for word in call.words:
                if word.startswith(f"{ROOT}/"):
                    yield os.path.normpath(word.removeprefix(f"{ROOT}/"))

    def read_bytes(self, relative: str) -> bytes | None:
        """Return None if the path is no regular file of the plugin, or cannot be read."""
        path = self.plugin.locate(relative)
        try:
            return path.read_bytes() if path and path.is_file() else None
        except OSError:
            return None

    @cached_property
    def components(self) -> list[Component]:
        return [] if self.skips_components else self.plugin.components

    @cached_property
    def names(self) -> PartNames:
        return PartNames(self.plugin)

    @property
    def agents(self) -> list[Component]:
        return [each for each in self.components if each.kind == "agent"]

    @cached_property
    def tables(self) -> list[HookTable]:
        """The tables of hooks that the host registers. In a plugin, it ignores those of commands and agents."""
        tables = list(self.plugin.hook_tables)
        for each in self.components:
            if each.fields["hooks"] and (each.kind == "skill" or self.plugin.is_project):
                level: Literal["agent", "skill"] = "agent" if each.kind == "agent" else "skill"
                tables.append(HookTable(each.fields["hooks"], level))
        return tables

    @cached_property
    def handlers(self) -> list[Handler]:
        handlers = []
        for table in self.tables:
            for hook in table.hooks():
                if hook.event in EVENTS:
                    command_line = CommandLine(self.plugin, hook.entry, hook.args)
                    handlers.append(Handler(hook.event, hook.group, hook.entry, hook.level, command_line))
        return handlers

    @cached_property
    def guards(self) -> list[Handler]:
        return [handler for handler in self.handlers if handler.is_guard and not self._refuses_only_at_stop(handler)]

    def guards_beside(self, guard: Handler) -> list[Handler]:
        """Return this guard and those that may fill its gaps: all generated ones, or else all hand-written ones."""
        return [each for each in self.guards if each.is_generated == guard.is_generated]

    def severity_if_dead(self, handler: Handler) -> Severity:
        """Return how serious it is if the hook never fires. For a guard, a protection is then certain to fail."""
        return "error" if handler.blocks_on_failure or handler in self.guards else "warning"

    def _refuses_only_at_stop(self, handler: Handler) -> bool:
        """A prompt hook whose script also serves Stop, and tells the events apart, most likely refuses for Stop."""
        if handler.event != "UserPromptSubmit" or handler.blocks_on_failure:
            return False
        refusing = [script for script in handler.scripts if script.refuses]
        if not refusing:
            return False
        for script in refusing:
            if script.inline or "Stop" not in self._events_by_script[script.source.path]:
                return False
        return any(script.has(_TESTS_FOR_STOP) for script in handler.command_line.files[:2])

    @cached_property
    def servers(self) -> list[CommandLine]:
        """The MCP servers that are programs."""
        servers = []
        for entry in self.plugin.mcp_servers.values():
            if entry["command"].text:
                args = [item.text for item in entry["args"].items]
                servers.append(CommandLine(self.plugin, entry, args))
        return servers

    @property
    def command_lines(self) -> list[CommandLine]:
        return [command_line for _, command_line in self.programs]

    @cached_property
    def programs(self) -> list[tuple[Tier, CommandLine]]:
        """The command of each hook and server, with its tier: the kind of place, which decides its variables."""
        hooks = ((handler.tier, handler.command_line) for handler in self.handlers if handler.kind == "command")
        return [*hooks, *(("mcp", server) for server in self.servers)]

    @cached_property
    def prompts(self) -> list[tuple[Tier, ScriptCode]]:
        """The bodies of skills, commands and agents, read as the shell commands that they may hold."""
        prompts = []
        for each in self.components:
            tier: Tier = "agent" if each.kind == "agent" else "skill"
            prompts.append((tier, _body_as_script(each)))
        return prompts

    @cached_property
    def hook_scripts(self) -> list[ScriptCode]:
        return list(dict.fromkeys(script for handler in self.handlers for script in handler.scripts))

    def own_scripts(self, handler: Handler) -> list[ScriptCode]:
        """Return the hook's scripts that serve no other event, so that all of their text is about this one."""
        events = self._events_by_script
        return [each for each in handler.scripts if each.inline or events[each.source.path] == {handler.event}]

    @cached_property
    def _events_by_script(self) -> dict[Path, set[str]]:
        events: dict[Path, set[str]] = {}
        for handler in self.handlers:
            for script in handler.scripts:
                events.setdefault(script.source.path, set()).add(handler.event)
        return events


def _body_as_script(component: Component) -> ScriptCode:
    """The frontmatter is blanked, so that offsets stay those of the file."""
    start = component.frontmatter.end
    return ScriptCode(component.source, "sh", " " * start + component.source.text[start:])
