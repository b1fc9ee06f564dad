"""Clearing out the notes that the runtime keeps for a session or a call."""

from __future__ import annotations

import contextlib
import os
import time


def remove_old_files(folder: str, seconds: int) -> None:
    """Those that were last written longer ago than this. Another hook may be removing the same ones."""
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with contextlib.suppress(OSError):
                if entry.stat().st_mtime < time.time() - seconds:
                    os.unlink(entry.path)
