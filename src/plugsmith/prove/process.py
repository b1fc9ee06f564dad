"""Starts programs, and leaves nothing of them running.

A program is *sealed* when it runs in a network namespace that has only loopback.
"""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import IO, Any

Process = subprocess.Popen[bytes]
# Makes a program's environment from the port on which the scripted model listens.
Environment = Callable[[int], dict[str, str]]

_SEALED_PORT = 18080  # every port is free in a new namespace
_running: set[Process] = set()


@cache
def can_seal() -> bool:
    """Return whether a loopback-only network namespace can be made here."""
    if sys.platform != "linux":
        return False
    program = [sys.executable, "-I", "-S", "-c", ""]
    try:
        process, listener = _start_sealed(program, lambda _: {}, Path("/"), subprocess.DEVNULL)
    except OSError:
        return False
    with process, listener:
        return process.wait() == 0


@contextlib.contextmanager
def started(
    program: Sequence[str], env: Environment, cwd: Path, stderr: IO[bytes], *, sealed: bool = True
) -> Iterator[tuple[Process, socket.socket]]:
    """Yield the running program, and a listening socket that it can reach on loopback."""
    start = _start_sealed if sealed and can_seal() else _start_unsealed
    process, listener = start(program, env, cwd, stderr)
    _running.add(process)
    with contextlib.suppress(BrokenPipeError), process, listener:
        try:
            yield process, listener
        finally:
            end(process)
            _running.discard(process)


def run(
    program: Sequence[str], env: dict[str, str], cwd: Path, stdin: str, timeout: float, *, sealed: bool = True
) -> subprocess.CompletedProcess[str]:
    """Run a program that needs no model to its end."""
    with tempfile.TemporaryFile() as stderr:
        with started(program, lambda _: env, cwd, stderr, sealed=sealed) as (process, _):
            output, _ = process.communicate(stdin.encode(), timeout)
        stdout = output.decode(errors="replace")
        return subprocess.CompletedProcess(program, process.returncode, stdout, read_back(stderr))


def read_back(file: IO[bytes]) -> str:
    """Return all that a program wrote to a temporary file."""
    file.seek(0)
    return file.read().decode(errors="replace")


def send_json(process: Process, message: object) -> None:
    """Write one line of JSON to the program, unless it has stopped reading."""
    assert process.stdin
    if not process.stdin.closed:
        with contextlib.suppress(BrokenPipeError):
            process.stdin.write(json.dumps(message).encode() + b"\n")
            process.stdin.flush()


def parse_json_lines(lines: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    """Yield the JSON objects in a program's output, and skip other text and a cut-off last line."""
    for line in lines:
        if line.startswith(b"{") and line.endswith(b"\n"):
            yield json.loads(line)


class Watchdog:
    """Ends a program when `reset` has not been called for some seconds.

    The `with` block then ends in a TimeoutError.
    """

    def __init__(self, process: Process, name: str, seconds: float) -> None:
        self._process = process
        self._name = name
        self._seconds = seconds
        self._activity = threading.Event()
        self._finished = False
        self._expired = False

    def __enter__(self) -> "Watchdog":
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        self._finished = True
        self.reset()
        if self._expired and error_type is None:
            raise TimeoutError(f"{self._name} was silent for {self._seconds:g} s.")

    def reset(self) -> None:
        self._activity.set()

    def _watch(self) -> None:
        while self._activity.wait(self._seconds):
            self._activity.clear()
            if self._finished:
                return
        self._expired = True
        end(self._process)


def end(process: Process) -> None:
    # SIGTERM comes first, because only the host knows the process groups of its hooks.
    process.terminate()
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(2)
    if sys.platform == "win32":
        process.kill()
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)


def end_all() -> None:
    """End every running program. Ctrl-C does not reach them, since each has its own session."""
    for process in list(_running):
        end(process)


def _spawn(
    program: Sequence[str], env: dict[str, str], cwd: Path, stderr: IO[bytes] | int, *descriptors: int
) -> Process:
    return subprocess.Popen(
        program,
        env=env,
        cwd=cwd,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
        pass_fds=descriptors,
        start_new_session=True,
    )


def _start_unsealed(
    program: Sequence[str], env: Environment, cwd: Path, stderr: IO[bytes] | int
) -> tuple[Process, socket.socket]:
    listener = socket.create_server(("127.0.0.1", 0))
    try:
        return _spawn(program, env(listener.getsockname()[1]), cwd, stderr), listener
    except OSError:
        listener.close()
        raise


def _start_sealed(
    program: Sequence[str], env: Environment, cwd: Path, stderr: IO[bytes] | int
) -> tuple[Process, socket.socket]:
    """Start the program through seal.py, which sends us the listening socket."""
    seal = [sys.executable, "-I", "-S", str(Path(__file__).with_name("seal.py"))]
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            command = [*seal, str(theirs.fileno()), str(_SEALED_PORT), *program]
            process = _spawn(command, env(_SEALED_PORT), cwd, stderr, theirs.fileno())
        descriptors = socket.recv_fds(ours, 1, 1)[1]
    if not descriptors:
        process.communicate()
        raise OSError("a network namespace could not be made.")
    listener = socket.socket(fileno=descriptors[0])
    listener.set_inheritable(False)
    return process, listener
