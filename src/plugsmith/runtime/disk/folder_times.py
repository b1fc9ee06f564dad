"""Tells when a folder's entries last changed. The usual call comes here, so it avoids `os`."""

from __future__ import annotations

import sys

from .paths import native

if sys.platform == "win32":
    from nt import stat
else:
    from posix import stat


def changed_at(folder: str) -> float:
    """Return when a file was last added to the folder, renamed or removed; 0 if it is missing."""
    try:
        status = stat(native(folder))
    except (OSError, ValueError):
        return 0
    return max(status.st_mtime, status.st_ctime)  # tar and rsync set the first of these back
