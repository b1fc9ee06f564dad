"""A plugin's hooks as the host sees them, whether in a hooks file, the manifest or frontmatter."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from plugsmith.host.source import Value
from plugsmith.host.variables import Tier
from plugsmith.layout import RUNTIME

Level = Literal["plugin", "skill", "agent"]


@dataclass(frozen=True, eq=False)
class HookEntry:
    """One hook. `entry` is its own object, and `group` is the object around it, with the matcher.

    `level` says whether it is the plugin's own, or in the frontmatter of a skill or an agent.
    """

    event: str
    group: Value
    entry: Value
    level: Level

    @property
    def where(self) -> str:
        """Its `file:line`, for a message."""
        return self.entry.source.where(self.entry.node.start)

    @property
    def matcher(self) -> str:
        return self.group["matcher"].text

    @property
    def kind(self) -> str:
        return self.entry["type"].text

    @property
    def command(self) -> str:
        return self.entry["command"].text if self.kind == "command" else ""

    @property
    def is_generated(self) -> bool:
        """Whether it starts plugsmith's runtime."""
        return RUNTIME in self.command.replace("\\", "/")

    @property
    def args(self) -> list[str] | None:
        """The program's arguments, or None if there is no `args` and so a shell reads `command`."""
        if not self.entry["args"]:
            return None
        return [item.text for item in self.entry["args"].items]

    @property
    def in_background(self) -> bool:
        return self.entry["async"].value is True or self.entry["asyncRewake"].value is True

    @property
    def blocks_on_failure(self) -> bool:
        return self.entry["onFailure"].text == "block"

    @property
    def tier(self) -> Tier:
        if self.level != "plugin":
            return "frontmatter-hook"
        return "hook-shell" if self.args is None else "hook-exec"


@dataclass(frozen=True, eq=False)
class HookTable:
    """A mapping from events to matcher groups."""

    events: Value
    level: Level

    def hooks(self) -> Iterator[HookEntry]:
        for event, groups in self.events.entries.items():
            for group in groups.items:
                for entry in group["hooks"].items:
                    if isinstance(entry.value, dict):
                        yield HookEntry(event, group, entry, self.level)
