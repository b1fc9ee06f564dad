"""The record of which guards the person has lifted in a session, and until when.

Each line is signed. So a line that the model has written, changed or copied from another session lifts nothing.
"""

from __future__ import annotations

import contextlib
import hmac
import os
import time

from ..disk.old_files import remove_old_files
from ..disk.paths import start_of
from ..errors import Failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..plugin import InstalledPlugin

_KEY = "override.key"
_KEEP_SECONDS = 24 * 3600
_MOST_BYTES = 1_000_000


def grant(plugin: InstalledPlugin, path: str, guard: str, seconds: int) -> None:
    """`path` is the session's file, which is named after it."""
    if not path:
        raise Failure("Claude Code has given the plugin no place to note it.")
    until = str(int(time.time()) + seconds)
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        remove_old_files(os.path.dirname(path), _KEEP_SECONDS)
        _make_key(plugin)
        key = _key(plugin)
        with open(path, "a", encoding="utf-8") as file:
            file.write(f"\n{guard} {until} {_signature(key, path, guard, until)}\n")
    except OSError as error:
        raise Failure(f"it could not be noted in {path}: {error.strerror}.") from None


def lifted_guards(plugin: InstalledPlugin, path: str) -> set[str]:
    """Those that are lifted now, and still allow that."""
    key = _key(plugin)
    lifted = set()
    for line in start_of(path, _MOST_BYTES).splitlines():
        with contextlib.suppress(ValueError, TypeError):
            guard, until, signature = line.split()
            is_genuine = key and hmac.compare_digest(signature, _signature(key, path, guard, until))
            if is_genuine and time.time() < int(until):
                lifted.add(guard)
    return lifted.intersection(plugin.liftable_guards)


def _signature(key: str, path: str, guard: str, until: str) -> str:
    return hmac.new(key.encode(), f"{os.path.basename(path)} {guard} {until}".encode(), "sha256").hexdigest()


def _key(plugin: InstalledPlugin) -> str:
    """The key file's text, inode and change time. So copying or rewriting that file voids every earlier signature."""
    path = f"{plugin.data}/{_KEY}"
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{start_of(path)} {status.st_ino} {status.st_ctime_ns}"


def _make_key(plugin: InstalledPlugin) -> None:
    with contextlib.suppress(FileExistsError):
        descriptor = os.open(f"{plugin.data}/{_KEY}", os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        with open(descriptor, "w") as file:
            file.write(os.urandom(32).hex())
