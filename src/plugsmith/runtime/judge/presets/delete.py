"""The preset `delete`."""

from __future__ import annotations

from ...hosts import tools
from ..verdict import Hit
from . import About, PresetRule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..event import Event
    from . import PresetGuardRule

ABOUT = About(
    "recursive deletes outside the project",
    "Recursive deletes outside the project, of the project itself, or of its `.git`.",
    tools.SHELL,
    is_default=True,
    takes_paths=True,
)
RULES: tuple[PresetRule, ...] = (
    PresetRule(
        "outside-project",
        "a recursive delete outside the project cannot be undone.",
        instead="Delete only inside the project or below the temporary folder, or ask the person to do it.",
        stops="rm -rf ~/projects",
        passes="rm -rf ./build",
    ),
    PresetRule(
        "whole-project",
        "this deletes the whole project.",
        instead="Name the folders to delete.",
        stops="rm -rf .",
        passes="rm -rf ./build/*",
    ),
    PresetRule(
        "git-folder",
        "this deletes the repository's history.",
        instead="Use git's own commands to change the repository.",
        stops="rm -rf .git",
        passes="rm -rf .github/old",
    ),
)


def check(event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    if event.script:
        for access in event.local_accesses:
            if access.mode == "remove" and access.tree:
                from .delete_targets import hits

                yield from hits(access, event, guard)
        for program, commands in event.programs.items():
            if program.endswith("⟧"):
                from .delete_targets import hits_if_rm

                yield from (Hit(hit.rule, hit.subject, False) for hit in hits_if_rm(commands, event, guard))
