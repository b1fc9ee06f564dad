"""The built-in sets of rules. Each module has `SUMMARY`, `TOOLS`, `RULES` and `check(event, guard)`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, Protocol

    from ..event import Event
    from ..verdict import Hit

    class Preset(Protocol):
        SUMMARY: str
        TOOLS: tuple[str, ...]
        RULES: tuple[PresetRule, ...]

        def check(self, event: Event, guard: dict[str, Any]) -> Iterator[Hit]: ...


NAMES = ("git", "delete", "secret-files", "protected-branch", "pipe-to-shell", "tamper")
TAKES_PATHS = ("delete", "secret-files", "tamper")  # their `except` may hold paths beside rule ids


class PresetRule:
    """`stops` is a shell command that it blocks, and `passes` a near one that it leaves alone."""

    def __init__(self, id: str, reason: str, *, instead: str, stops: str, passes: str) -> None:
        self.id = id
        self.reason = reason
        self.instead = instead
        self.stops = stops
        self.passes = passes


def load(name: str) -> Preset:
    preset: Preset = __import__(name.replace("-", "_"), globals(), level=1)
    return preset


def is_excepted(path: str, event: Event, guard: dict[str, Any]) -> bool:
    """Whether the guard's `except` names the path."""
    if "except" not in guard:
        return False
    from ...disk.globs import covers

    ids = [rule.id for rule in load(guard["preset"]).RULES]
    return covers([entry for entry in guard["except"] if entry.lower() not in ids], path, event.places)
