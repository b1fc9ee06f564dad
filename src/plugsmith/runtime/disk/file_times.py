"""When a file was made and when it was last written, in seconds since 1970."""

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
    """Moving a file does not change it. It is 0 for a file that cannot be looked at."""
    try:
        return os.lstat(native(path)).st_mtime
    except OSError:
        return 0


def made_at(path: str) -> float | None:
    """None where the system does not keep it."""
    if sys.platform == "linux":
        return _from_statx(path)
    try:
        status = os.lstat(native(path))
    except OSError:
        return None
    field = "st_ctime" if sys.platform == "win32" else "st_birthtime"
    return getattr(status, field, None)


def _from_statx(path: str) -> float | None:
    """Linux keeps the time, but `os.stat` does not report it."""
    try:
        import ctypes
        import struct

        result = ctypes.create_string_buffer(_STATX_SIZE)
        failed = ctypes.CDLL(None).statx(_AT_FDCWD, os.fsencode(path), _AT_SYMLINK_NOFOLLOW, _STATX_BTIME, result)
    except (ImportError, OSError, AttributeError):
        return None
    [known_fields] = struct.unpack_from("I", result.raw)
    if failed or not known_fields & _STATX_BTIME:
        return None
    seconds, nanoseconds = struct.unpack_from("qI", result.raw, _BTIME_OFFSET)
    return float(seconds + nanoseconds / 1e9)
