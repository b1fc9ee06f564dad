"""How one part of a plugin names a skill or an agent, and which one the host then finds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from plugsmith.host.plugin import Component, Plugin
from plugsmith.host.source import Span
from plugsmith.words import same_word


@dataclass(frozen=True, eq=False)
class PartNames:
    """A plugin's skills, commands and agents by the names that the host accepts, unprefixed."""

    plugin: Plugin

    @cached_property
    def agents(self) -> dict[str, Component]:
        return {self.plugin.agent_name(agent): agent for agent in self.plugin.agents}

    @cached_property
    def skills(self) -> dict[str, Component]:
        """Each skill and command, by the name from its path and by the `name` in its frontmatter."""
        parts = [*self.plugin.skills, *self.plugin.commands]
        # Of two with one name the host takes the one that the model can start, so those come last.
        parts.sort(key=lambda part: not part.is_user_only)
        aliases = {part.fields["name"].text: part for part in parts if part.fields["name"].text}
        return aliases | {part.name: part for part in parts}

    def has_skill(self, name: str) -> bool:
        return name in self.skills or name in self.plugin.skill_names

    def has_agent(self, name: str) -> bool:
        """Whether the Agent tool finds it. That tool ignores letter case and separators."""
        return same_word(name, self.agents) is not None


def preloads(agent: Component) -> Iterator[tuple[str, Span]]:
    """The names under an agent's `skills`, which is a list or a line of words."""
    for part in agent.fields["skills"].each:
        for name in part.text.replace(",", " ").split():
            yield name, part.find(name)


def full_name_pattern(plugin: str, name: str = r"[\w-]+(?::[\w-]+)*") -> str:
    """A regular expression for PLUGIN:NAME in running text. `name` is a regular expression too."""
    # The look-behind follows the prefix, since a search is much faster if it starts with plain text.
    start = f"{re.escape(plugin)}:"
    return rf"{start}(?<![\w-]{start})(?P<name>{name})(?![\w-]|:\w)"
