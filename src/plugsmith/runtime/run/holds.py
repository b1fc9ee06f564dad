"""How often a check has sent the model back to work in this turn. The host says only whether any hook has."""

from __future__ import annotations

import contextlib
import os
from binascii import crc32

from ..disk.old_files import remove_old_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..judge.event import Event

_STALE_SECONDS = 24 * 60 * 60


def forget_holds(event: Event, check: str) -> None:
    with contextlib.suppress(OSError):
        os.unlink(_tally(event, check))


def may_hold(event: Event, check: str, most: int) -> bool:
    """Counts one more hold. Where none can be counted, only the turn's first is allowed."""
    try:
        path = _tally(event, check)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "ab") as file:
            file.write(b".")
            count = file.tell()
    except OSError:
        return not event.call.held_before
    remove_old_files(os.path.dirname(path), _STALE_SECONDS)
    return count <= most


def _tally(event: Event, check: str) -> str:
    """A file with a byte for each hold."""
    if not event.plugin.cache:
        raise FileNotFoundError
    owner = ascii((event.plugin.name, event.call.session, event.call.agent, check))
    return f"{event.plugin.cache}/holds/{crc32(owner.encode())}"
