"""Picks one spelling for each path on macOS, and holds what that has in common with Windows.

Their disks accept many spellings of a name, such as `.ENV` for `.env`, and guards compare paths as
text.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# macOS also shows this volume's folders at the root, without a link.
_DATA_VOLUME = "/System/Volumes/Data"
_NO_FOLLOW = "/.nofollow"
_PRIVATE = ("/private/tmp/", "/private/var/", "/private/etc/")


class Naming:
    """How a system names files. `system` is the built-in module beneath `os`: `posix` or `nt`."""

    is_windows = False

    def __init__(self, system: Any) -> None:
        self._system = system
        # By folder, the stored name for each spelling that was seen.
        self._stored: dict[str, dict[str, str]] = {}

    def join(self, folder: str, path: str) -> str | None:
        """Return `path` as seen from `folder`, or None if this system joins paths as Linux does."""
        return None

    def native(self, path: str) -> str:
        """Return the path as the system's own functions take it."""
        return path

    def canonical(self, path: str) -> str:
        """Return the one spelling of an absolute path without `.` and `..`.

        Links are not followed.
        """
        raise NotImplementedError

    def other_readings(self, names: list[str], *, creates: bool) -> list[str]:
        """Return the other files that some programs take the path with these names for."""
        return []

    def root_target(self, path: str) -> str | None:
        """Return where a drive or a share leads, or "" if to itself. None for any other path."""
        return None

    def _with_stored_names(self, root: str, names: list[str]) -> str:
        """Spell each name of a path as the disk stores it, as far as the path exists."""
        for at, name in enumerate(names):
            stored = self._stored_name(root, name)
            if stored is None:
                return "/".join([root, *names[at:]])
            root = f"{root}/{stored}"
        return root or "/"

    def _stored_name(self, folder: str, name: str) -> str | None:
        """Return a name as the disk stores it, or None if the folder has no such entry.

        The disk is asked, so that a case-sensitive folder stays case-sensitive.
        """
        known = self._stored.setdefault(folder, {})
        if name in known:
            return known[name]
        identity = self._identity(f"{folder}/{name}")
        if identity is None:
            return None
        entries = self._entries(folder)
        known.update(zip(entries, entries))
        if name not in known:
            known[name] = self._find_entry(folder, entries, name, identity)
        return known[name]

    def _find_entry(self, folder: str, entries: list[str], name: str, identity: tuple[int, int]) -> str:
        _, inode = identity
        if not inode:  # some network disks give their files no numbers
            entries = [entry for entry in entries if entry.lower() == name.lower()]
        for entry in sorted(entries, key=lambda entry: _difference(entry, name)):
            if self._identity(f"{folder}/{entry}") == identity:
                return entry
        return name

    def _identity(self, path: str) -> tuple[int, int] | None:
        """Return the device and the inode of a file, or None if it is missing."""
        try:
            status = self._system.lstat(self.native(path))
        except (OSError, ValueError):
            return None
        return status.st_dev, status.st_ino

    def _entries(self, folder: str) -> list[str]:
        try:
            return list(self._system.listdir(self.native(folder or "/")))
        except (OSError, ValueError):
            return []


class MacNaming(Naming):
    """The runtime writes `/tmp` for `/private/tmp`, as people and presets do."""

    def native(self, path: str) -> str:
        private = f"/private{path}"
        return private if private.startswith(_PRIVATE) else path

    def canonical(self, path: str) -> str:
        path = self._with_stored_names("", path.split("/")[1:])
        for prefix in _NO_FOLLOW, _DATA_VOLUME:
            if path.startswith(f"{prefix}/"):
                path = self._with_stored_names("", path.removeprefix(prefix).split("/")[1:])
        if f"{path}/".startswith(_PRIVATE):
            return path.removeprefix("/private")
        return path


def _difference(entry: str, name: str) -> tuple[bool, bool]:
    """Sort the likeliest entries first, since each costs a look at the disk.

    `ENV~1` is a short name of `.env`.
    """
    entry, name = entry.lower(), name.lower()
    return entry != name, entry.lstrip(".")[:2] != name.lstrip(".")[:2]
