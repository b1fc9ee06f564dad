"""The presets that need code. A preset is a built-in guard with several rules.

To add one, write a module that has the names of `PresetModule`, and list it in `NAMES`. A module
such as git_losses.py serves the preset that its name starts with, and is loaded only when needed.
Start reading at pipe_to_shell.py, which is a whole preset in one short file.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Protocol

    from ...rules import GuardRule
    from ..event import Event
    from ..verdict import Hit

    class PresetGuardRule(GuardRule):
        preset: str
        rules_off: list[str]
        exceptions: list[str]  # patterns for paths
        branches: list[str]

    class PresetModule(Protocol):
        ABOUT: About
        RULES: tuple[PresetRule, ...]

        def check(self, event: Event, guard: PresetGuardRule) -> Iterator[Hit]: ...


NAMES = ("git", "delete", "secret-files", "protected-branch", "pipe-to-shell", "tamper")


class About:
    """What a preset is for, and what it takes."""

    def __init__(
        self,
        hint: str,
        summary: str,
        tools: tuple[str, ...],
        *,
        is_default: bool = False,
        takes_paths: bool = False,
        masks_output: bool = False,
        branches: tuple[str, ...] = (),
        examples: tuple[dict[str, str], ...] = (),
        deny_paths: tuple[str, ...] = (),
    ) -> None:
        self.hint = hint  # a few words for a menu
        self.summary = summary
        self.tools = tools
        self.is_default = is_default  # new plugins get it
        self.takes_paths = takes_paths  # its `except` may hold paths beside rule ids
        self.masks_output = masks_output  # it also hides secrets in a call's output
        self.branches = branches  # the default, for a preset that takes `branches`
        self.examples = examples  # calls for its first scenarios, beside those of its rules
        self.deny_paths = deny_paths  # for permission rules that back the preset up


class PresetRule:
    """One rule of a preset, with the texts that the model is told and that the docs show."""

    def __init__(
        self,
        id: str,
        reason: str,
        *,
        instead: str,
        stops: str,
        passes: str,
        only_asks: bool = False,
        depends_on_files: bool = False,
    ) -> None:
        self.id = id
        self.reason = reason
        self.instead = instead
        self.stops = stops  # a shell command that it stops
        self.passes = passes  # a similar one that it leaves alone
        self.only_asks = only_asks  # it asks where the guard's action is block
        # Where the rule depends on the files on disk, `stops` may pass in an empty project.
        self.depends_on_files = depends_on_files or only_asks


def load(name: str) -> PresetModule:
    """Import a preset's module. `importlib` would slow the hook's start."""
    preset: PresetModule = __import__(name.replace("-", "_"), globals(), level=1)
    return preset


def is_excepted(path: str, event: Event, guard: PresetGuardRule) -> bool:
    """Whether the guard's `except` names the path."""
    if not guard["exceptions"]:
        return False
    from ...disk.path_patterns import covers

    return covers(guard["exceptions"], path, event.places)
