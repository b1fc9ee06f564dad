"""Appends to the log that plugin-log reads. A line holds only names: no argument, path or prompt."""

from __future__ import annotations

import sys
import time

from ..disk.paths import system  # type: ignore[attr-defined]
from ..hosts.jsonio import dumps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..plugin import InstalledPlugin

LOG = "events.jsonl"
OLDER_LOG = "events.1.jsonl"
MAX_BYTES = 1_000_000  # of each of the two

_MAX_NAME_LENGTH = 200
_LOCKED_BYTE = 2**30


def timestamp() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def record(plugin: InstalledPlugin, event: str, **names: str) -> None:
    """Append a line to the log. Errors are ignored, because the log must not change a verdict."""
    if not plugin.data:
        return
    entry = {"time": timestamp(), "plugin": plugin.name, "event": event}
    for key, name in names.items():
        if name:
            entry[key] = plugin.mask(name)[:_MAX_NAME_LENGTH]
    try:
        size = _append(plugin.data, dumps(entry).encode() + b"\n")
        if size >= MAX_BYTES:
            _rotate(plugin.data)
    except OSError:
        pass


def _append(folder: str, line: bytes) -> int:
    """Return the log's new size. One appending write keeps lines apart, except on Windows."""
    with open(f"{folder}/{LOG}", "ab", buffering=0) as log:
        if sys.platform == "win32":
            _lock_on_windows(log.fileno())
        log.write(line)
        return log.tell()


def _rotate(folder: str) -> None:
    with open(f"{folder}/events.lock", "ab") as lock:
        # Windows needs no lock: there, a file that another hook has open cannot be renamed.
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if system.stat(f"{folder}/{LOG}").st_size >= MAX_BYTES:  # another hook may have been first
            system.replace(f"{folder}/{LOG}", f"{folder}/{OLDER_LOG}")


if sys.platform == "win32":

    def _lock_on_windows(log: int) -> None:
        """Lock a byte far past the end, which hinders no reader. Closing the file unlocks it."""
        import msvcrt

        system.lseek(log, _LOCKED_BYTE, 0)
        for _ in range(200):
            try:
                msvcrt.locking(log, msvcrt.LK_NBLCK, 1)
                break
            except OSError:
                time.sleep(0.005)
