"""The usage log. A line holds names only: never arguments, paths or prompt text."""

from __future__ import annotations

import sys
import time

from ..disk.paths import system  # type: ignore[attr-defined]
from ..hosts.jsonio import dumps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..plugin import InstalledPlugin

LOG, OLDER_LOG = "events.jsonl", "events.1.jsonl"
MAX_BYTES = 1_000_000  # each
_MAX_NAME = 200


def _rotate(folder: str) -> None:
    with open(f"{folder}/events.lock", "ab") as lock:
        if sys.platform != "win32":  # where a file that another hook has open cannot be renamed anyway
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if system.stat(f"{folder}/{LOG}").st_size >= MAX_BYTES:  # another hook may have been first
            system.replace(f"{folder}/{LOG}", f"{folder}/{OLDER_LOG}")


def record(plugin: InstalledPlugin, event: str, **names: str) -> None:
    """Append a line. A log that cannot be written changes no verdict."""
    if not plugin.data:
        return
    entry = {"time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), "plugin": plugin.name, "event": event}
    entry |= {key: plugin.mask(name)[:_MAX_NAME] for key, name in names.items() if name}
    try:
        with open(f"{plugin.data}/{LOG}", "ab", buffering=0) as log:
            log.write(dumps(entry).encode() + b"\n")  # one appending write, so that concurrent lines never mix
            size = log.tell()
        if size >= MAX_BYTES:
            _rotate(plugin.data)
    except OSError:
        pass
