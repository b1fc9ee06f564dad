"""Counts holds: the times that a check has sent the model back to work in this turn.

The host says only whether any hook has done that, so each check has a file with a byte per hold.
"""

from __future__ import annotations

import contextlib
import os
from binascii import crc32

from ..disk.old_files import remove_old_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..judge.event import Event

_KEEP_SECONDS = 24 * 60 * 60


def reset_holds(event: Event, check: str) -> None:
    if event.plugin.cache:
        with contextlib.suppress(OSError):
            os.unlink(_counter_file(event, check))


def count_hold(event: Event, check: str) -> int | None:
    """Count one more hold and return their number, or None if there is no place to keep it."""
    if not event.plugin.cache:
        return None
    path = _counter_file(event, check)
    folder = os.path.dirname(path)
    try:
        os.makedirs(folder, exist_ok=True)
        with open(path, "ab") as file:
            file.write(b".")
            count = file.tell()
    except OSError:
        return None
    remove_old_files(folder, _KEEP_SECONDS)
    return count


def _counter_file(event: Event, check: str) -> str:
    owner = ascii((event.plugin.name, event.call.session, event.call.agent, check))
    return f"{event.plugin.cache}/holds/{crc32(owner.encode())}"
