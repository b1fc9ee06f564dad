"""Running a program: no shell, no secret that it was not given, and bounds on its time and its output."""

from __future__ import annotations

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import threading

from ..hosts.wire import Failure
from ..plugin import OPTION_PREFIX, InstalledPlugin
from .masking import DISTINCTIVE, longest_spelling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO

SHOWN = 8000  # characters of output; the host moves longer context into a file
_KEPT = 256 * 1024  # bytes at either end


class Capture(threading.Thread):
    """Drains a pipe, and keeps the beginning and the end."""

    def __init__(self, pipe: IO[bytes]) -> None:
        super().__init__(daemon=True)
        self.pipe, self.head, self.tail, self.size = pipe, b"", b"", 0
        self.start()

    def run(self) -> None:
        with self.pipe:
            while chunk := self.pipe.read(_KEPT):
                room = _KEPT - len(self.head)
                self.head += chunk[:room]
                self.tail = (self.tail + chunk[room:])[-_KEPT:]
                self.size += len(chunk)

    def text(self, plugin: InstalledPlugin) -> str:
        """Masked first and shortened after, so that no cut leaves half of a secret."""
        if self.size <= 2 * _KEPT:
            head = tail = plugin.mask((self.head + self.tail).decode(errors="replace")).rstrip()
            if len(head) <= SHOWN:
                return head
        else:
            edge = longest_spelling(plugin.secrets.values()) + 1
            head = plugin.mask(self.head.decode(errors="replace"))[:-edge]
            tail = plugin.mask(self.tail.decode(errors="replace"))[edge:].rstrip()
        gap = f"[output truncated: it was {self.size:,} bytes long, and its middle is left out]"
        return f"{head[: SHOWN // 2]}\n{gap}\n{tail[-SHOWN // 2 :]}"


class Finished:
    def __init__(self, status: int | None, stdout: Capture, stderr: Capture) -> None:
        self.status = status  # None when it ran out of time
        self.stdout, self.stderr = stdout, stderr


def environment(plugin: InstalledPlugin) -> dict[str, str]:
    """The hook's environment with the options' defaults, and without secrets under whatever name."""
    secrets = [value for value in plugin.secrets.values() if len(value) >= DISTINCTIVE]
    env = {
        name: value
        for name, value in plugin.environ.items()
        if not name.startswith(OPTION_PREFIX) and not any(secret in value for secret in secrets)
    }
    env.setdefault("PYTHONUTF8", "1")  # its output is read as UTF-8
    env["PYTHONDONTWRITEBYTECODE"] = "1"  # a script's imports would litter the plugin
    return env | {OPTION_PREFIX + key.upper(): value for key, value in plugin.options.items()}


def command_line(plugin: InstalledPlugin, words: list[str], file: str | None = None) -> list[str]:
    """The words of a `run`, with variables filled in and the plugin's own files found."""

    def resolve(word: str) -> str:
        own = os.path.join(plugin.root, word)
        return os.path.normpath(own) if os.path.isfile(own) else plugin.expand(word, file)

    program, *arguments = map(resolve, words)
    interpreter = {".py": sys.executable, ".sh": "sh"}.get(os.path.splitext(program)[1])
    script = os.path.join(plugin.project, program)
    if interpreter and os.path.isfile(script) and (sys.platform == "win32" or not os.access(script, os.X_OK)):
        return [interpreter, script, *arguments]
    found = shutil.which(program)  # on Windows, pnpm is pnpm.cmd
    stub = program == "python3" and plugin.python_command != program
    return [sys.executable if stub or (program == "python" and not found) else found or program, *arguments]


def _feed(pipe: IO[bytes], data: bytes) -> None:
    with contextlib.suppress(OSError), pipe:
        rest = memoryview(data)
        while rest:
            rest = rest[pipe.write(rest) :]


def _end(process: subprocess.Popen[bytes]) -> None:
    """End the program and all that it started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
    else:
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def run(
    plugin: InstalledPlugin,
    argv: list[str],
    seconds: float,
    *,
    stdin: str = "",
    env: dict[str, str] | None = None,
    apart: bool = False,
) -> Finished:
    """Run in the project. `env` adds variables; stderr is mixed into stdout unless it is wanted `apart`."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("the host stopped the hook"))  # so that the program ends too
    try:
        process = subprocess.Popen(
            argv,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if apart else subprocess.STDOUT,
            cwd=plugin.project if os.path.isdir(plugin.project) else None,
            env=environment(plugin) | (env or {}),
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise Failure(f"{argv[0]} could not be started: {getattr(error, 'strerror', error)}") from None
    captures = [Capture(pipe) for pipe in (process.stdout, process.stderr) if pipe]
    threading.Thread(target=_feed, args=(process.stdin, stdin.encode()), daemon=True).start()
    try:
        status = process.wait(seconds)
    except subprocess.TimeoutExpired:
        status = None
    finally:
        if process.returncode is None:
            _end(process)
    for capture in captures:
        capture.join(0.5)  # something that it left running may hold the pipe open
    return Finished(status, captures[0], captures[-1])
