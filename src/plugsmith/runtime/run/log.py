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
_LOCKED_BYTE = 2**30


def _rotate(folder: str) -> None:
    with open(f"{folder}/events.lock", "ab") as lock:
        if sys.platform != "win32":  # where a file that another hook has open cannot be renamed anyway
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if system.stat(f"{folder}/{LOG}").st_size >= MAX_BYTES:  # another hook may have been first
            system.replace(f"{folder}/{LOG}", f"{folder}/{OLDER_LOG}")


def _append(folder: str, line: bytes) -> int:
    """Returns the log's size. One appending write keeps concurrent lines apart, except on Windows."""
    with open(f"{folder}/{LOG}", "ab", buffering=0) as log:
        if sys.platform == "win32":
            _wait_for_turn(log.fileno())
        log.write(line)
        return log.tell()


if sys.platform == "win32":

    def _wait_for_turn(log: int) -> None:
        """Lock a byte far past the end, which hinders no reader. Closing the file gives it back."""
        import msvcrt

        system.lseek(log, _LOCKED_BYTE, 0)
        for _ in range(200):
            try:
                msvcrt.locking(log, msvcrt.LK_NBLCK, 1)
                break
            except OSError:
                time.sleep(0.005)


def record(plugin: InstalledPlugin, event: str, **names: str) -> None:
    """Append a line. A log that cannot be written changes no verdict."""
    if not plugin.data:
        return
    entry = {"time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), "plugin": plugin.name, "event": event}
    entry |= {key: plugin.mask(name)[:_MAX_NAME] for key, name in names.items() if name}
    try:
        if _append(plugin.data, dumps(entry).encode() + b"\n") >= MAX_BYTES:
            _rotate(plugin.data)
    except OSError:
        pass
