"""Each place where a plugin writes `${user_config.KEY}`, or the path of one of its own files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from plugsmith.check.subject import Subject
from plugsmith.host.discover import PACKAGE_FOLDERS
from plugsmith.host.plugin import Component, Plugin
from plugsmith.host.source import Span, Value
from plugsmith.host.variables import Tier

_REFERENCE = re.compile(r"\$\{user_config\.([^}\s]{1,200})\}")
_OWN_FILE = re.compile(r"\$\{CLAUDE_(PLUGIN_ROOT|SKILL_DIR)\}\"?/([\w./-]{1,300}\.[a-z]{1,4})(?![\w/${<*-]|\.\w)")


@dataclass(frozen=True)
class Reference:
    key: str
    tier: Tier
    span: Span
    on_command_line: bool = False


def option_references(subject: Subject) -> Iterator[Reference]:
    for tier, launch in subject.programs:
        yield from _in_values(launch.texts, tier, on_command_line=True)
    for server in subject.plugin.mcp_servers.values():
        yield from _in_values(server_settings(server), "mcp")
    for tier, body in subject.prompts:
        for found in _REFERENCE.finditer(body.code):
            yield Reference(found[1], tier, body.span(*found.span()))


def files_in_text(plugin: Plugin, part: Component) -> Iterator[tuple[Path, Span]]:
    """The plugin's files that a skill or an agent names from one of the host's variables."""
    for found in _OWN_FILE.finditer(part.source.text, part.frontmatter.end):
        if found[1] == "SKILL_DIR" and part.kind == "skill":
            path = plugin.locate(f"{part.path.parent}/{found[2]}")
        else:
            path = plugin.locate(found[2]) if found[1] == "PLUGIN_ROOT" and not plugin.is_project else None
        if path and not set(path.parts) & set(PACKAGE_FOLDERS):
            yield path, Span(part.source, *found.span())


def server_settings(server: Value) -> list[Value]:
    """The values of an MCP server in which variables are replaced, apart from its command line."""
    return [server["url"], *server["env"].entries.values(), *server["headers"].entries.values()]


def _in_values(parts: list[Value], tier: Tier, *, on_command_line: bool = False) -> Iterator[Reference]:
    for part in parts:
        for found in _REFERENCE.finditer(part.text):
            yield Reference(found[1], tier, part.find(found[0]), on_command_line)
