"""Looks on disk for the guarded files that `find -delete` or `find -exec` would change."""

from __future__ import annotations

from ..disk.path_patterns import covers, covers_below
from ..disk.paths import absolute, entries_in, name_of
from ..shell.access import READ
from ..shell.find import Find
from ..shell.find_filter import find_acts_on
from ..shell.values import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..disk.places import Places
    from .event import Event

_MOST_ENTRIES = 10_000
_MADE_BY_TOOLS = (".git", "node_modules", ".venv")


def changed_by_find(event: Event, patterns: list[str]) -> Iterator[str]:
    """Yield the files that fit the patterns and that a `find` of the call would change."""
    changes = [access for access in event.local_accesses if access.mode != READ]
    change_at = {absolute("/", access.path): access for access in changes}
    for command in event.programs["find"]:
        find = Find(command.args)
        found = [absolute(command.cwd, path) for path in find.found]
        accesses = [change_at[path] for path in found if path in change_at]
        if accesses and not command.remote:
            # `-delete` spares a folder that is not empty.
            with_folders = not find.deletes and any(access.tree for access in accesses)
            yield from _select(find, command.cwd, patterns, event.places, with_folders)


def _select(
    find: Find,
    cwd: str,
    patterns: list[str],
    places: Places,
    with_folders: bool,
) -> Iterator[str]:
    for root in filter(is_known, find.roots):
        top = absolute(cwd, root)
        for path in _guarded_files_below(top, patterns, places):
            if find_acts_on(find.expression, root, top, path, with_folders=with_folders):
                yield path


def _guarded_files_below(top: str, patterns: list[str], places: Places) -> Iterator[str]:
    """Yield the nearest first. Only the folders that a pattern may lead into are read."""
    folders = [top]
    entries_left = _MOST_ENTRIES
    for folder in folders:
        for name, is_folder, _ in entries_in(folder):
            entries_left -= 1
            if entries_left < 0:
                return
            path = f"{folder.rstrip('/')}/{name}"
            if is_folder:
                if _may_hold_guarded_files(path, patterns, places):
                    folders.append(path)
            elif covers(patterns, path, places):
                yield path


def _may_hold_guarded_files(folder: str, patterns: list[str], places: Places) -> bool:
    if covers(patterns, folder, places) or covers_below(patterns, folder, places):
        return True
    fits_anywhere = any("**/" in pattern for pattern in patterns)
    return fits_anywhere and name_of(folder) not in _MADE_BY_TOOLS
