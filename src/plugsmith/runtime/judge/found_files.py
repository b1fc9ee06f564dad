"""The guarded files that a `find` hands to a command which changes them, however deep they lie."""

from __future__ import annotations

from ..disk.path_patterns import covers, covers_below
from ..disk.paths import absolute, entries_in
from ..shell.access import READ
from ..shell.find import Find
from ..shell.find_filter import finds
from ..shell.values import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..disk.places import Places
    from .event import Event

_MOST_ENTRIES = 10_000
_MADE_BY_TOOLS = (".git", "node_modules", ".venv")


def changed_by_find(event: Event, patterns: list[str]) -> Iterator[str]:
    changed = {absolute("/", access.path): access for access in event.local_accesses if access.mode != READ}
    for command in event.programs["find"]:
        find = Find(command.args)
        found = [absolute(command.cwd, path) for path in find.found]
        accesses = [changed[path] for path in found if path in changed]
        if not accesses or command.remote:
            continue
        with_folders = not find.deletes and any(access.tree for access in accesses)  # -delete spares a full folder
        for root in filter(is_known, find.roots):
            top = absolute(command.cwd, root)
            for path in _guarded_below(top, patterns, event.places):
                if finds(find.expression, root, top, path, with_folders=with_folders):
                    yield path


def _guarded_below(top: str, patterns: list[str], places: Places) -> Iterator[str]:
    """The nearest first. Only the folders that a pattern may lead into are read."""
    fits_anywhere = any("**/" in pattern for pattern in patterns)
    folders, budget = [top], _MOST_ENTRIES
    for folder in folders:
        for name, is_folder, _ in entries_in(folder):
            budget -= 1
            if budget < 0:
                return
            path = f"{folder.rstrip('/')}/{name}"
            if not is_folder:
                if covers(patterns, path, places):
                    yield path
                continue
            is_named = covers(patterns, path, places) or covers_below(patterns, path, places)
            if is_named or (fits_anywhere and name not in _MADE_BY_TOOLS):
                folders.append(path)
