"""Finds unsaved files, which are those that git could not bring back if they were deleted.

They are the untracked and the edited files, and the precious ones among those that git ignores:
databases and dotenv files.
"""

from __future__ import annotations

import os
from collections import deque
from itertools import islice

from .file_kinds import is_build_output, is_cache, is_precious
from .git_process import InspectionError
from .paths import fold, is_folder, name_of, native, parent_of, within
from .status import EDITED, HIDDEN, IGNORED, UNTRACKED, Change, changes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .git_process import Inspection
    from .places import Places

_MAX_PATHSPECS = 100
# The rest of a folder such as dist/ is taken to be build output too.
_FILES_PER_BUILD_FOLDER = 5_000


def unsaved_files(inspection: Inspection, paths: list[str]) -> Iterator[Change]:
    """Yield the unsaved files at or below the paths."""
    by_top: dict[str, list[str]] = {}
    for path in paths:
        top = _restoring_checkout(inspection.places, path)
        if top:
            by_top.setdefault(top, []).append(path)
        else:
            yield from _outside_git(inspection, path)
    for top, inside in by_top.items():
        try:
            yield from _in_checkout(inspection, top, inside)
        except InspectionError:  # then any of the files may be unsaved
            for path in inside:
                yield from _outside_git(inspection, path)


def precious_files(inspection: Inspection, ignored: str) -> Iterator[str]:
    """Yield the databases and dotenv files at or below a path that git ignores."""
    relative = _path_in_project(inspection, ignored)
    if is_cache(relative):
        return
    files = _walk(inspection, ignored)
    if is_build_output(relative):
        files = islice(files, _FILES_PER_BUILD_FOLDER)
    for file in files:
        if is_precious(file) or not os.access(native(file), os.R_OK):
            yield file


def _restoring_checkout(places: Places, path: str) -> str:
    """Return the top of the checkout that could bring the path back.

    A clone that is deleted whole cannot.
    """
    if ".git" in path.split("/"):
        return ""
    holds_project = within(places.real_project, path)
    start = path if holds_project else parent_of(path)
    checkouts = places.checkouts_of(start)
    return checkouts[0].top if checkouts else ""


def _outside_git(inspection: Inspection, path: str) -> Iterator[Change]:
    relative = _path_in_project(inspection, path)
    folder = relative if is_folder(path) else parent_of(relative)
    if is_build_output(folder):
        return _ignored_changes(inspection, path)
    return _untracked_changes(inspection, path)


def _ignored_changes(inspection: Inspection, path: str) -> Iterator[Change]:
    return (Change(file, IGNORED) for file in precious_files(inspection, path))


def _untracked_changes(inspection: Inspection, path: str) -> Iterator[Change]:
    return (Change(file, UNTRACKED) for file in _walk(inspection, path))


def _in_checkout(inspection: Inspection, top: str, paths: list[str]) -> Iterator[Change]:
    # The usual disks of macOS and Windows take a name in any case.
    wanted = {fold(path) for path in paths}
    ignored = set()
    for change in changes(inspection, top, _pathspecs(top, paths)):
        inspection.seconds_left()  # raises once the time is up
        if change.kind == IGNORED:
            ignored.add(fold(change.path))
        if _lies_in(fold(change.path), wanted):
            yield from _unsaved_in(inspection, top, change)
    for path in paths:
        if _lies_in(fold(parent_of(path)), ignored):  # git names only the ignored folder around it
            yield from _ignored_changes(inspection, path)


def _pathspecs(top: str, paths: list[str]) -> list[str]:
    """Return the paths as git takes them. An empty list stands for the whole checkout."""
    if top in paths or len(paths) > _MAX_PATHSPECS:
        return []
    return [":(literal,icase)" + path.removeprefix(f"{top}/") for path in paths]


def _unsaved_in(inspection: Inspection, top: str, change: Change) -> Iterator[Change]:
    if change.kind in (EDITED, HIDDEN):
        yield change
    elif change.kind == UNTRACKED and not is_cache(change.path.removeprefix(top)):
        yield from _untracked_changes(inspection, change.path)
    elif change.kind == IGNORED:
        yield from _ignored_changes(inspection, change.path)


def _lies_in(path: str, folders: set[str]) -> bool:
    while path not in folders and path != "/":
        path = parent_of(path)
    return path in folders


def _path_in_project(inspection: Inspection, path: str) -> str:
    """Return the part of a path that says what the file is.

    A `build` above the project says nothing.
    """
    checkouts = inspection.places.checkouts_of(parent_of(path))
    if checkouts:
        return path.removeprefix(checkouts[-1].top)
    return inspection.places.in_project(path) or name_of(path)


def _walk(inspection: Inspection, root: str) -> Iterator[str]:
    """Yield the files at or below a path, the nearest first, without links and caches.

    A folder that cannot be read counts as one file, and so does a repository's history.
    """
    if os.path.islink(native(root)):
        return
    if not is_folder(root) or name_of(root) == ".git":
        yield root
        return
    folders = deque([root])
    while folders:
        folder = folders.popleft()
        try:
            with os.scandir(native(folder)) as entries:
                for entry in entries:
                    inspection.seconds_left()  # raises once the time is up
                    if entry.is_symlink() or is_cache(entry.name):
                        continue
                    if entry.is_dir() and entry.name != ".git":
                        folders.append(f"{folder}/{entry.name}")
                    else:
                        yield f"{folder}/{entry.name}"
        except OSError:
            yield folder
