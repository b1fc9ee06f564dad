"""In a plugin, skills, commands, agents and MCP tools carry the plugin's name. This finds and changes the old names."""

import re
from pathlib import Path

from plugsmith.convert.conversion import Conversion
from plugsmith.host.frontmatter import read_frontmatter
from plugsmith.host.plugin import SKILL_FILE
from plugsmith.host.source import Source
from plugsmith.host.tools import mcp_prefix

_END_OF_SERVER_NAME = r"(?=__|(?![\w-]))"
_PERMISSION_RULE = re.compile(r"\b(?P<tool>Skill|Agent|Task)\((?P<name>[\w-]+(?::[\w-]+)*)")
_SLASH_COMMAND = re.compile(
    r"""
    (?<![^\s`"'(*])                   # at the start of a word
    /(?P<name> [\w-]+ (?::[\w-]+)* )
    (?![\w/-] | [.:]\w)               # and no path, such as /fix/it or /fix.md
    """,
    re.VERBOSE,
)


def skill_names(conversion: Conversion) -> set[str]:
    """Return the names by which the project's skills and commands were typed."""
    names = set()
    for path in conversion.files:
        folder, _, below = path.partition("/")
        if folder == "commands" and below.endswith(".md"):
            names.add(below.removesuffix(".md").replace("/", ":"))
        elif folder == "skills" and below.partition("/")[2] == SKILL_FILE:
            names.add(below.partition("/")[0])
    return names


def agent_names(conversion: Conversion) -> dict[str, str]:
    """Map the name of each agent to its name in the plugin, which includes its subfolders."""
    names = {}
    for path, file in conversion.files.items():
        if path.startswith("agents/") and path.endswith(".md"):
            source = Source(Path(path), file.content.decode(errors="replace"))
            name = str(read_frontmatter(source).fields["name"].value or Path(path).stem)
            subfolders = path.split("/")[1:-1]
            names[name] = ":".join([conversion.plugin, *subfolders, name])
    return names


def rename_mcp_tools(conversion: Conversion, text: str) -> str:
    """The tool `mcp__SERVER__list` becomes `mcp__plugin_PLUGIN_SERVER__list`."""
    for old, new in _old_mcp_names(conversion, text).items():
        text = _server_pattern(old).sub(new, text)
    return text


def rename_agent_of_skill(conversion: Conversion, path: str, text: str) -> str:
    """A skill whose `agent` lacks the plugin's name would run with every tool, instead of that agent's."""
    frontmatter = read_frontmatter(Source(Path(path), text))
    old = frontmatter.fields["agent"].value
    if not isinstance(old, str):
        return text
    new = agent_names(conversion).get(old, old)
    agent_line = re.compile(rf"""^(?P<key>agent:\s*["']?){re.escape(old)}""", re.MULTILINE)
    head = agent_line.sub(lambda found: found["key"] + new, text[: frontmatter.end])
    return head + text[frontmatter.end :]


def old_tool_names(conversion: Conversion, text: str) -> dict[str, str]:
    """Map each old name of an MCP server in a text, and each rule such as `Skill(ship)`, to its new spelling."""
    renamed = _old_mcp_names(conversion, text)
    for tool, name in _PERMISSION_RULE.findall(text):
        if tool == "Skill" and name in skill_names(conversion):
            renamed[f"Skill({name})"] = f"Skill({conversion.plugin}:{name})"
        elif tool != "Skill" and name in agent_names(conversion):
            renamed[f"{tool}({name})"] = f"Agent({agent_names(conversion)[name]})"
    return renamed


def slash_commands_in(text: str) -> set[str]:
    return set(_SLASH_COMMAND.findall(text))


def _old_mcp_names(conversion: Conversion, text: str) -> dict[str, str]:
    renamed = {}
    for server in conversion.parts.get("mcp", []):
        old = f"mcp__{server['name']}"
        if _server_pattern(old).search(text):
            renamed[old] = mcp_prefix(conversion.plugin, server["name"]).removesuffix("__")
    return renamed


def _server_pattern(prefix: str) -> re.Pattern[str]:
    return re.compile(rf"\b{re.escape(prefix)}{_END_OF_SERVER_NAME}")
