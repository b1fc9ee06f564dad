"""What the names in a plugin's wiring stand for."""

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
        """A pattern for the tools. Whoever watches Bash means every tool that runs commands, and likewise Write."""
        names: list[str] = []
        for tool in tools:
            names += next((kind for kind in (SHELL, WRITE) if tool in kind), [self.tool(tool)])
        return "|".join(dict.fromkeys(names))

    def skill(self, name: str) -> str:
        """The full name of a skill."""
        return name if ":" in name else f"{self.plugin}:{name}"

    def own_skill(self, name: str) -> str | None:
        """The bare name or pattern, if it can only mean certain skills of this plugin."""
        bare = name.removeprefix(f"{self.plugin}:")
        may_be_others = ":" in bare or ("*" in name and bare == name)
        return None if may_be_others or bare == "*" else bare

    def own_skills(self, names: Iterable[str]) -> list[str]:
        """Those of the names that stand for skills of this plugin. A policy may name some that it does not have."""
        return [skill for skill in map(self.own_skill, names) if skill and is_among(skill, self.skills)]


def is_among(name: str, skills: Collection[str]) -> bool:
    """Whether a bare name or pattern stands for one of the skills."""
    return fits(name, list(skills)) if "*" in name else name in skills
