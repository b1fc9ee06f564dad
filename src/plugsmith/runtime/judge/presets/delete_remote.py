"""For the preset `delete`: judges a delete in a container or on another machine by its text."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from ...disk.paths import absolute, name_of, parent_of, within
from ...shell.scope import REMOTE_FOLDER, REMOTE_HOME, REMOTE_ROOT
from ...shell.values import is_known, with_unknowns_as
from ..verdict import Hit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...shell.access import Access

# All that these hold is the system's, or a service's data.
_SYSTEM_TREES = "/bin /boot /etc /lib /lib64 /sbin /usr /var/lib /var/backups /System /Library".split()
# These lie in those trees, but are routinely cleared or deployed to.
_ROUTINE = "/var/lib/apt/lists /usr/src /usr/share/nginx /usr/local/src".split()
# Each folder right in these is a home folder, a disk, or a part of the system.
_PARENTS = "/ /home /Users /var /mnt /media /Volumes".split()
_TEMP_FOLDERS = ("/tmp", "/var/tmp")


def check_remote(access: Access) -> Iterator[Hit]:
    shown = access.path.replace(REMOTE_HOME, "~").replace(f"{REMOTE_FOLDER}/", "")
    if access.rooted and _is_vital(with_unknowns_as(access.path, "name"), access.tree):
        yield Hit("remote-system", shown, sure=not access.guessed)
    elif _may_be_vital(access):
        yield Hit("remote-system", shown, sure=False)


def _may_be_vital(access: Access) -> bool:
    """A variable may be empty. At the start of a tree's path it may also be any folder."""
    if is_known(access.path):
        return False
    if access.tree and not access.rooted:
        return True
    without_variables = with_unknowns_as(access.path, "")
    return bool(without_variables) and _is_vital(without_variables, access.tree)


def _is_vital(path: str, recursive: bool) -> bool:
    path = absolute("/", path)
    while name_of(path) in ("*", "**", ".*", "{}"):  # emptying a folder is as good as deleting it
        path = parent_of(path)
        recursive = True
    if any(within(path, tree) for tree in _SYSTEM_TREES):
        is_routine = any(within(path, folder) for folder in _ROUTINE)
        return not is_routine and not path.endswith((".pid", ".lock"))
    if not recursive or path in _TEMP_FOLDERS:
        return False
    return path in (REMOTE_ROOT, REMOTE_HOME, f"{REMOTE_HOME}/.ssh") or parent_of(path) in _PARENTS
