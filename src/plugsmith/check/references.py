"""Finds each place where a plugin writes `${user_config.KEY}`, or the path of one of its own files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from plugsmith.check.subject import Subject
from plugsmith.host.plugin import Component, Plugin
from plugsmith.host.source import Span, Value
from plugsmith.host.variables import Tier
from plugsmith.layout import PACKAGE_FOLDERS

_REFERENCE = re.compile(r"\$\{user_config\.([^}\s]{1,200})\}")
_OWN_FILE = re.compile(
    r"""
    \$\{ CLAUDE_ (?P<folder> PLUGIN_ROOT | SKILL_DIR ) \} "? /
    (?P<path> [\w./-]{1,300} \. [a-z]{1,4} )
    (?! [\w/${<*-] | \.\w )         # the path ends here, and goes on with no placeholder or wildcard
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class OptionReference:
    """A `${user_config.KEY}`. `tier` is the kind of place, which decides whether the host fills it in."""

    key: str
    tier: Tier
    span: Span
    on_command_line: bool = False


def option_references(subject: Subject) -> Iterator[OptionReference]:
    for tier, command_line in subject.programs:
        yield from _in_values(command_line.texts, tier, on_command_line=True)
    for server in subject.plugin.mcp_servers.values():
        yield from _in_values(server_settings(server), "mcp")
    for tier, body in subject.prompts:
        for found in _REFERENCE.finditer(body.code):
            yield OptionReference(found[1], tier, body.span(*found.span()))


def files_in_text(plugin: Plugin, part: Component) -> Iterator[tuple[Path, Span]]:
    """Yield the plugin's paths that a skill or an agent names by a variable of the host. They may not exist."""
    for found in _OWN_FILE.finditer(part.source.text, part.frontmatter.end):
        if found["folder"] == "SKILL_DIR" and part.kind == "skill":
            path = plugin.locate(f"{part.path.parent}/{found['path']}")
        elif found["folder"] == "PLUGIN_ROOT" and not plugin.is_project:
            path = plugin.locate(found["path"])
        else:
            continue
        if path and not set(path.parts) & set(PACKAGE_FOLDERS):
            yield path, Span(part.source, *found.span())


def server_settings(server: Value) -> list[Value]:
    """Return the values of an MCP server in which variables are replaced, apart from its command line."""
    return [server["url"], *server["env"].entries.values(), *server["headers"].entries.values()]


def _in_values(parts: list[Value], tier: Tier, *, on_command_line: bool = False) -> Iterator[OptionReference]:
    for part in parts:
        for found in _REFERENCE.finditer(part.text):
            yield OptionReference(found[1], tier, part.find(found[0]), on_command_line)
