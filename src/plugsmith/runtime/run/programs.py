"""Running a program: no shell, no secret that it was not given, and bounds on its time and its output."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import threading

from ..disk.executables import program_at, programs_named, system_program
from ..disk.paths import on_windows
from ..errors import Failure
from ..hosts.jsonio import input_line
from ..plugin import InstalledPlugin
from ..start.deadline import SECONDS, set_deadline
from .environment import program_environment
from .masking import longest_spelling
from .scripts import BY_SUFFIX, interpreter_for, readable_by_shell
from .shorten import MAX_OUTPUT, join_ends
from .variables import expand, working_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO

    from ..judge.event import Event

_KEPT = 256 * 1024  # bytes at either end


class Capture(threading.Thread):
    """Drains a pipe, and keeps the beginning and the end. `more` is the extra room for the beginning."""

    def __init__(self, pipe: IO[bytes], more: int) -> None:
        super().__init__(daemon=True)
        self.pipe, self.head, self.tail, self.size = pipe, bytearray(), b"", 0
        self.longest_head = _KEPT + more
        self.start()

    def run(self) -> None:
        with self.pipe:
            while chunk := self.pipe.read(_KEPT):
                room = self.longest_head - len(self.head)
                self.head += chunk[:room]
                self.tail = (self.tail + chunk[room:])[-_KEPT:]
                self.size += len(chunk)

    def whole(self) -> str | None:
        """None if there was so much that its middle was not kept."""
        kept = self.head + self.tail
        return kept.decode("utf-8-sig", "replace") if len(kept) == self.size else None

    def text(self, plugin: InstalledPlugin) -> str:
        """Masked first and shortened after, so that no cut leaves half of a secret."""
        if self.size <= len(self.head) + len(self.tail):
            head = tail = plugin.mask((self.head + self.tail).decode(errors="replace")).rstrip()
            if len(head) <= MAX_OUTPUT:
                return head
        else:
            edge = longest_spelling(plugin.secrets.values()) + 1
            head = plugin.mask(self.head[:_KEPT].decode(errors="replace"))[:-edge]
            tail = plugin.mask(self.tail.decode(errors="replace"))[edge:].rstrip()
        return join_ends(head, tail, MAX_OUTPUT, f"{self.size:,} bytes")


class Finished:
    def __init__(self, status: int | None, stdout: Capture, stderr: Capture) -> None:
        self.status = status  # None when it ran out of time
        self.stdout, self.stderr = stdout, stderr


def command_line(event: Event, words: list[str]) -> list[str]:
    """The words of a compiled `run`, ready to be started."""
    folder = working_folder(event)
    program, *arguments = [expand(event, word) for word in words]
    script = os.path.join(folder, program)
    is_path = bool(os.path.dirname(program))
    if is_path and on_windows():  # npm puts `eslint.cmd` beside `eslint`, which is a script for sh
        script = program_at(script) or script
    environ = event.plugin.environ
    interpreter = interpreter_for(script, environ) if is_path or program.endswith(tuple(BY_SUFFIX)) else []
    if interpreter:
        program, arguments = interpreter[0], [*interpreter[1:], script, *arguments]
    elif is_path:
        program = script
    found = program if os.path.isabs(program) else next(programs_named(program, environ), None)
    if program in ("python", "python3") and _needs_our_python(event, program, found, arguments):
        return [sys.executable, *arguments]
    if not found:  # given the bare name, Windows would look in the working folder
        raise Failure(f"{program} could not be started: No such file or directory")
    return readable_by_shell([found, *arguments], folder)


def _needs_our_python(event: Event, name: str, found: str | None, arguments: list[str]) -> bool:
    """Whether the first Python of this name on PATH is missing, or one that the launcher passed over."""
    chosen = event.plugin.python
    if not found or "WindowsApps" in found:  # there it may only offer to install Python
        return True
    if name == "python" or found == chosen:
        return False
    # The project's own commands keep its environment, even an old one, unless no python3 works at all.
    runs_our_script = any(word.startswith(event.plugin.root) for word in arguments)
    return runs_our_script or os.path.splitext(os.path.basename(chosen))[0] in ("python", "py")


def _feed(pipe: IO[bytes], data: bytes) -> None:
    with contextlib.suppress(OSError), pipe:
        rest = memoryview(data)
        while rest:
            rest = rest[pipe.write(rest) :]


def _end(process: subprocess.Popen[bytes]) -> None:
    """End the program and all that it started."""
    if sys.platform == "win32":
        taskkill = [system_program("taskkill.exe", os.environ), "/T", "/F", "/PID", str(process.pid)]
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            subprocess.run(taskkill, capture_output=True, timeout=5)
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _as_started(event: Event, argv: list[str]) -> list[str] | str:
    if not on_windows() or not argv[0].lower().endswith((".cmd", ".bat")):
        return argv
    from .batch_files import command_text

    return command_text(system_program("cmd.exe", event.plugin.environ), argv)


def run(
    event: Event,
    argv: list[str],
    seconds: float,
    *,
    stdin: str = "",
    env: dict[str, str] | None = None,
    apart: bool = False,
) -> Finished:
    """Run where the agent works. `env` adds variables; stderr is mixed into stdout unless it is wanted `apart`."""
    folder = working_folder(event)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("the host stopped the hook"))  # so that the program ends too
    try:
        process = subprocess.Popen(
            _as_started(event, argv),
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if apart else subprocess.STDOUT,
            cwd=folder if os.path.isdir(folder) else None,
            env=program_environment(event) | {"CLAUDE_PROJECT_DIR": folder} | (env or {}),
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise Failure(f"{argv[0]} could not be started: {getattr(error, 'strerror', error)}") from None
    # An answer may hold the whole input, which JSON's escapes can make three times as long.
    given = stdin.encode()
    captures = [Capture(pipe, 3 * len(given)) for pipe in (process.stdout, process.stderr) if pipe]
    threading.Thread(target=_feed, args=(process.stdin, given), daemon=True).start()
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


def run_observer(event: Event, words: list[str], seconds: int, more: dict[str, str]) -> tuple[int, str]:
    """The exit status and output of a helper's or a detector's program. It gets the hook's input, with `more`."""
    set_deadline(seconds + SECONDS)
    finished = run(event, command_line(event, words), seconds, stdin=input_line(event.call.payload | more))
    if finished.status is None:
        raise Failure(f"{os.path.basename(words[0])} timed out after {seconds} s")
    return finished.status, finished.stdout.text(event.plugin)
