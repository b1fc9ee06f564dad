"""Notes of the requests for which a permission prompt was shown. If such a request then runs, it was approved."""

from __future__ import annotations

import contextlib
import hashlib
import os

from ..disk.old_files import remove_old_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..judge.event import Event

_KEEP_SECONDS = 7 * 24 * 3600  # a prompt can stay open for days


def note(event: Event) -> None:
    """A note that cannot be written approves nothing."""
    if not event.plugin.data:
        return
    path = _path(event)
    folder = os.path.dirname(path)
    with contextlib.suppress(OSError):
        os.makedirs(folder, exist_ok=True)
        open(path, "wb").close()
        remove_old_files(folder, _KEEP_SECONDS)


def take(event: Event) -> bool:
    """Whether this call has a note, which is thereby used up."""
    if not event.plugin.data:
        return False
    try:
        os.unlink(_path(event))
    except OSError:
        return False
    return True


def _path(event: Event) -> str:
    """PermissionRequest has no id for the call, so a call is known by all that decides whether it is prompted for."""
    call = event.call
    parts = [call.session, call.agent, call.tool, call.command, call.description, call.leaves_sandbox]
    return f"{event.plugin.data}/prompts/{hashlib.sha256(ascii(parts).encode()).hexdigest()}"
