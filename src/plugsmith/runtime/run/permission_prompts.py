"""Remembers the tool calls for which a permission prompt was shown, each in an empty file.

If such a call then runs, the person has approved it.
"""

from __future__ import annotations

import contextlib
import hashlib
import os

from ..disk.old_files import remove_old_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..judge.event import Event

_KEEP_SECONDS = 7 * 24 * 3600  # a prompt can stay open for days


def note_prompt(event: Event) -> None:
    """Errors are ignored: without its note, the call simply does not count as approved."""
    if not event.plugin.data:
        return
    path = _note_file(event)
    folder = os.path.dirname(path)
    with contextlib.suppress(OSError):
        os.makedirs(folder, exist_ok=True)
        open(path, "wb").close()
        remove_old_files(folder, _KEEP_SECONDS)


def take_prompt_note(event: Event) -> bool:
    """Remove this call's note, and return whether there was one."""
    if not event.plugin.data:
        return False
    try:
        os.unlink(_note_file(event))
    except OSError:
        return False
    return True


def _note_file(event: Event) -> str:
    """PermissionRequest gives no id, so a call is known by all that decides whether it gets a prompt."""
    call = event.call
    parts = [call.session, call.agent, call.tool, call.command, call.description, call.leaves_sandbox]
    return f"{event.plugin.data}/prompts/{hashlib.sha256(ascii(parts).encode()).hexdigest()}"
