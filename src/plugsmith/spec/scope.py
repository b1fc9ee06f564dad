"""Turns the short names in a plugin's wiring into the full names of its tools and skills."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from plugsmith.host.tools import mcp_prefix
from plugsmith.runtime.hosts.tools import SHELL, WRITE
from plugsmith.runtime.judge.skills import fits


@dataclass(frozen=True)
class PluginScope:
    plugin: str
    servers: Collection[str] = ()  # the plugin's own MCP servers
    skills: Collection[str] = ()

    def tool(self, pattern: str) -> str:
        """A tool's name or pattern, with the plugin's own MCP servers named as the host names them."""
        for server in self.servers:
            pattern = pattern.replace(f"mcp__{server}__", mcp_prefix(self.plugin, server))
        return pattern

    def tools_with_siblings(self, tools: Iterable[str]) -> str:
        """A pattern for the tools. Any shell tool stands for all of them, and so does any editing tool."""
        names: list[str] = []
        for tool in tools:
            if tool in SHELL:
                names += SHELL
            elif tool in WRITE:
                names += WRITE
            else:
                names.append(self.tool(tool))
        return "|".join(dict.fromkeys(names))

    def skill(self, name: str) -> str:
        """The full name of a skill."""
        return name if ":" in name else f"{self.plugin}:{name}"

    def own_skill(self, name: str) -> str | None:
        """The name or pattern without the prefix, if it can only mean certain skills of this plugin."""
        bare = name.removeprefix(f"{self.plugin}:")
        if ":" in bare or bare == "*":
            return None
        if "*" in name and bare == name:  # a pattern with no prefix matches other plugins' skills too
            return None
        return bare

    def own_skills(self, names: Iterable[str]) -> list[str]:
        """The names that stand for skills of this plugin. A policy may name some that it lacks."""
        own = [self.own_skill(name) for name in names]
        return [skill for skill in own if skill and is_among(skill, self.skills)]


def is_among(name: str, skills: Collection[str]) -> bool:
    """Whether a bare name or pattern stands for one of the skills."""
    return fits(name, list(skills)) if "*" in name else name in skills
