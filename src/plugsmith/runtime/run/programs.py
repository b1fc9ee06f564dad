"""Finds and runs the program of a guard, a hook, a detector or an action.

It runs without a shell, gets no secret that it was not given, and is ended at its time limit.
"""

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
from ..start.deadline import SECONDS, set_deadline
from .capture import Capture
from .environment import program_environment
from .scripts import BY_SUFFIX, interpreter_for, readable_by_shell
from .variables import expand, working_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO, Any

    from ..judge.event import Event
    from ..rules import DetectorRule, HelperRule


class Finished:
    def __init__(self, status: int | None, stdout: Capture, stderr: Capture) -> None:
        self.status = status  # None if it ran out of time
        self.stdout = stdout
        self.stderr = stderr


def command_line(event: Event, words: list[str]) -> list[str]:
    """Turn the words of a `run` into a command that can start: fill in variables, find the program."""
    folder = working_folder(event)
    environ = event.plugin.environ
    first, *arguments = [expand(event, word) for word in words]
    program, *arguments = [*_starting_words(first, folder, environ), *arguments]
    found = program if os.path.isabs(program) else next(programs_named(program, environ), None)
    if program in ("python", "python3") and _needs_our_python(event, program, found, arguments):
        return [sys.executable, *arguments]
    if not found:  # given the bare name, Windows would look in the working folder
        raise Failure(f"{program} could not be started: No such file or directory")
    return readable_by_shell([found, *arguments], folder)


def _starting_words(word: str, folder: str, environ: dict[str, str]) -> list[str]:
    """Return what starts the first word of a `run`: a name on PATH, a path, or an interpreter and a path."""
    is_path = bool(os.path.dirname(word))
    if not is_path and not word.endswith(tuple(BY_SUFFIX)):
        return [word]
    path = os.path.join(folder, word)
    if is_path and on_windows():  # npm puts `eslint.cmd` beside `eslint`, which is a script for sh
        path = program_at(path) or path
    interpreter = interpreter_for(path, environ)
    if interpreter or is_path:
        return [*interpreter, path]
    return [word]


def _needs_our_python(event: Event, name: str, found: str | None, arguments: list[str]) -> bool:
    """Whether the first Python of this name on PATH is missing, or one that the launcher passed over."""
    ours = event.plugin.python
    if not found or "WindowsApps" in found:  # there it may only offer to install Python
        return True
    if name == "python" or found == ours:
        return False
    if any(word.startswith(event.plugin.root) for word in arguments):
        return True
    # The project's own commands keep its Python, even an old one, unless no python3 works at all.
    our_name = os.path.splitext(os.path.basename(ours))[0]
    return our_name in ("python", "py")


def run(
    event: Event,
    argv: list[str],
    seconds: float,
    *,
    stdin: str = "",
    env: dict[str, str] | None = None,
    apart: bool = False,
) -> Finished:
    """Run a command where the agent works. `env` adds variables. `apart` keeps stderr out of stdout."""
    # If the host stops the hook, the `finally` below ends the program too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("the host stopped the hook"))
    process = _start(event, argv, env or {}, apart=apart)
    given = stdin.encode()
    # An answer may hold the whole input, which JSON's escapes can make three times as long.
    captures = [Capture(pipe, 3 * len(given)) for pipe in (process.stdout, process.stderr) if pipe]
    threading.Thread(target=_write_all, args=(process.stdin, given), daemon=True).start()
    try:
        status = process.wait(seconds)
    except subprocess.TimeoutExpired:
        status = None
    finally:
        if process.returncode is None:
            _kill_tree(process)
    for capture in captures:
        capture.join(0.5)  # something that it left running may hold the pipe open
    return Finished(status, captures[0], captures[-1])


def run_with_payload(
    event: Event,
    rule: DetectorRule | HelperRule,
    payload: dict[str, Any],
    *,
    env: dict[str, str] | None = None,
    apart: bool = False,
) -> Finished:
    """Run the program of a hook or a detector with a hook's input. Running out of time is a Failure."""
    words = rule["run"]
    seconds = rule["timeout"]
    set_deadline(seconds + SECONDS)
    argv = command_line(event, words)
    finished = run(event, argv, seconds, stdin=input_line(payload), env=env, apart=apart)
    if finished.status is None:
        raise Failure(f"{os.path.basename(words[0])} timed out after {seconds} s")
    return finished


def _start(event: Event, argv: list[str], env: dict[str, str], *, apart: bool) -> subprocess.Popen[bytes]:
    folder = working_folder(event)
    command: list[str] | str = argv
    if on_windows() and argv[0].lower().endswith((".cmd", ".bat")):
        from .batch_files import command_text

        command = command_text(system_program("cmd.exe", event.plugin.environ), argv)
    try:
        return subprocess.Popen(
            command,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if apart else subprocess.STDOUT,
            cwd=folder if os.path.isdir(folder) else None,
            env=program_environment(event) | {"CLAUDE_PROJECT_DIR": folder} | env,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise Failure(f"{argv[0]} could not be started: {cause}") from None


def _write_all(pipe: IO[bytes], data: bytes) -> None:
    with contextlib.suppress(OSError), pipe:
        rest = memoryview(data)
        while rest:
            rest = rest[pipe.write(rest) :]


def _kill_tree(process: subprocess.Popen[bytes]) -> None:
    """End the program and all that it started."""
    if sys.platform == "win32":
        taskkill = system_program("taskkill.exe", os.environ)
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            argv = [taskkill, "/T", "/F", "/PID", str(process.pid)]
            subprocess.run(argv, capture_output=True, timeout=5)
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
