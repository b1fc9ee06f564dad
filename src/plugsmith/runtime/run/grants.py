"""Records which guards the person has lifted in a session, and until when.

Each session has a file of lines `GUARD UNTIL SIGNATURE`. Because of the signature, a line that the
model has written, changed or copied from another session lifts nothing.
"""

from __future__ import annotations

import contextlib
import hmac
import os
import time

from ..disk.old_files import remove_old_files
from ..disk.paths import read_start
from ..errors import Failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..plugin import InstalledPlugin

_KEY_FILE = "override.key"
_KEEP_SECONDS = 24 * 3600
_MAX_BYTES = 1_000_000


def grant(plugin: InstalledPlugin, path: str, guard: str, seconds: int) -> None:
    """Lift the guard for this long. `path` is the session's file, named after the session."""
    if not path:
        raise Failure("Claude Code has given the plugin no place to note it.")
    until = str(int(time.time()) + seconds)
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        remove_old_files(os.path.dirname(path), _KEEP_SECONDS)
        _make_key(plugin)
        key = _read_key(plugin)
        with open(path, "a", encoding="utf-8") as file:
            file.write(f"\n{guard} {until} {_sign(key, path, guard, until)}\n")
    except OSError as error:
        raise Failure(f"it could not be noted in {path}: {error.strerror}.") from None


def lifted_guards(plugin: InstalledPlugin, path: str) -> set[str]:
    """Return the guards that are lifted now, and that the rules still allow to be lifted."""
    key = _read_key(plugin)
    lifted = set()
    for line in read_start(path, _MAX_BYTES).splitlines():
        with contextlib.suppress(ValueError, TypeError):
            guard, until, signature = line.split()
            is_genuine = key and hmac.compare_digest(signature, _sign(key, path, guard, until))
            if is_genuine and time.time() < int(until):
                lifted.add(guard)
    return lifted.intersection(plugin.liftable_guards)


def _sign(key: str, path: str, guard: str, until: str) -> str:
    session = os.path.basename(path)
    return hmac.new(key.encode(), f"{session} {guard} {until}".encode(), "sha256").hexdigest()


def _read_key(plugin: InstalledPlugin) -> str:
    """The key includes its file's inode and change time, so a copied or rewritten file is useless."""
    path = f"{plugin.data}/{_KEY_FILE}"
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{read_start(path)} {status.st_ino} {status.st_ctime_ns}"


def _make_key(plugin: InstalledPlugin) -> None:
    with contextlib.suppress(FileExistsError):
        descriptor = os.open(f"{plugin.data}/{_KEY_FILE}", os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        with open(descriptor, "w") as file:
            file.write(os.urandom(32).hex())
