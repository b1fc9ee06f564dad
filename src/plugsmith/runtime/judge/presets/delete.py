"""The preset `delete`, which stops deletes that cannot be undone.

A delete is judged first by where it lands (delete_targets.py), and then by the files that it would
take (delete_work.py). delete_removals.py leads each delete through those steps.
"""

from __future__ import annotations

from ...hosts import tools
from ...shell.access import REMOVE
from ..verdict import Hit
from . import About, PresetRule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..event import Event
    from . import PresetGuardRule

ABOUT = About(
    "deletes outside the project, or of unsaved work",
    "Deletes outside the project, of the project itself, of its history, or of work that git "
    "cannot bring back. The agent may delete the files that it made in the session, but not "
    "[those that you made meanwhile](guards.md#deletes).",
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
        passes="rm -f .git/index.lock",
    ),
    PresetRule(
        "outside-file",
        "this deletes a file outside the project, which cannot be undone.",
        instead="Leave it, or let the person decide.",
        stops="rm ~/notes.txt",
        passes="rm /tmp/notes.txt",
        only_asks=True,
    ),
    PresetRule(
        "unsaved-work",
        "this deletes work that git cannot bring back, and that you did not make in this session.",
        instead="Delete only what you made, move the rest aside with `mv`, or let the person decide.",
        stops="rm -rf notes",
        passes="rm -rf node_modules",
        only_asks=True,
    ),
    PresetRule(
        "remote-system",
        "this deletes system files or a whole home folder, on another machine or in a container.",
        instead="Name the application's own folder, with no variable that may be empty.",
        stops="ssh web 'rm -rf /var/lib'",
        passes="ssh web 'rm -rf /tmp/upload'",
    ),
)


def check(event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    if not event.script:
        return
    removals = [access for access in event.accesses if access.mode == REMOVE]
    if removals:
        from .delete_removals import check_removals

        yield from check_removals(removals, event, guard)
    for program, commands in event.programs.items():
        if program.endswith("⟧"):  # the program is not known, as in `$RM -rf ~`
            from .delete_targets import check_as_rm

            for hit in check_as_rm(commands, event, guard):
                yield Hit(hit.rule, hit.subject, sure=False)
