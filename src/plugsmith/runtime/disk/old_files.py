"""Clears out the files that the runtime keeps for a session or a call."""

from __future__ import annotations

import contextlib
import os
import time


def remove_old_files(folder: str, seconds: int) -> None:
    """Remove the files that were last written longer ago than this.

    Another hook may be doing the same.
    """
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with contextlib.suppress(OSError):
                if entry.stat().st_mtime < time.time() - seconds:
                    os.unlink(entry.path)
