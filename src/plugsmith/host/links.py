"""How one part of a plugin names another, and which part the host then finds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from plugsmith.host.plugin import Component, Plugin
from plugsmith.host.source import Span


@dataclass(frozen=True, eq=False)
class PartNames:
    """A plugin's skills, commands and agents by the names that the host takes, without the plugin's prefix."""

    plugin: Plugin

    @cached_property
    def agents(self) -> dict[str, Component]:
        return {self.plugin.agent_name(agent): agent for agent in self.plugin.agents}

    @cached_property
    def skills(self) -> dict[str, Component]:
        """By path and by `name`. Of two with one name, the one that the model can start counts."""
        parts = sorted([*self.plugin.skills, *self.plugin.commands], key=lambda each: not each.is_user_only)
        aliases = {each.fields["name"].text: each for each in parts if each.fields["name"].text}
        return aliases | {each.name: each for each in parts}

    def has_skill(self, name: str) -> bool:
        return name in self.skills or name in self.plugin.skill_names

    def has_agent(self, name: str) -> bool:
        """The Agent tool forgives letter case and separators."""
        return _loosely(name) in map(_loosely, self.agents)


def preloads(agent: Component) -> Iterator[tuple[str, Span]]:
    """The names under an agent's `skills`, which is a list or a line of words."""
    for part in agent.fields["skills"].each:
        for name in part.text.replace(",", " ").split():
            yield name, part.find(name)


def full_name_pattern(plugin: str, name: str = r"[\w-]+(?::[\w-]+)*") -> str:
    """A regular expression for PLUGIN:NAME in running text. `name` is one too."""
    start = f"{re.escape(plugin)}:"  # a pattern that starts with plain text is searched for much faster
    return rf"{start}(?<![\w-]{start})(?P<name>{name})(?![\w-]|:\w)"


def _loosely(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()
