"""Reads when a file was made and when it was last written, in seconds since 1970."""

from __future__ import annotations

import os
import sys

from .paths import native

# From linux/stat.h and fcntl.h.
_AT_FDCWD = -100
_AT_SYMLINK_NOFOLLOW = 0x100
_STATX_BTIME = 0x800
_STATX_SIZE = 256
_BTIME_OFFSET = 80


def written_at(path: str) -> float:
    """Return when the file was last written, or 0 if that cannot be read.

    Moving a file keeps this time.
    """
    try:
        return os.lstat(native(path)).st_mtime
    except OSError:
        return 0


def made_at(path: str) -> float | None:
    """Return when the file was made, or None if the system does not record that."""
    if sys.platform == "linux":
        return _from_statx(path)
    try:
        status = os.lstat(native(path))
    except OSError:
        return None
    field = "st_ctime" if sys.platform == "win32" else "st_birthtime"
    return getattr(status, field, None)


def _from_statx(path: str) -> float | None:
    """Ask Linux directly, since `os.stat` does not report when a file was made."""
    try:
        import ctypes
        import struct

        result = ctypes.create_string_buffer(_STATX_SIZE)
        statx = ctypes.CDLL(None).statx
        failed = statx(_AT_FDCWD, os.fsencode(path), _AT_SYMLINK_NOFOLLOW, _STATX_BTIME, result)
    except (ImportError, OSError, AttributeError):
        return None
    [known_fields] = struct.unpack_from("I", result.raw)
    if failed or not known_fields & _STATX_BTIME:
        return None
    seconds, nanoseconds = struct.unpack_from("qI", result.raw, _BTIME_OFFSET)
    return float(seconds + nanoseconds / 1e9)
