"""Start a program, cut off from the network where the system allows it, and leave nothing of it running."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import IO

Process = subprocess.Popen[bytes]
Environment = Callable[[int], dict[str, str]]  # from the port of the listener

_PORT = 18080  # free for certain, in a namespace that is new
_running: set[Process] = set()


@cache
def can_seal() -> bool:
    """Whether a loopback-only network namespace can be made here, with or without root."""
    if sys.platform != "linux":
        return False
    try:
        process, listener = _sealed([sys.executable, "-I", "-S", "-c", ""], lambda _: {}, Path("/"), subprocess.DEVNULL)
    except OSError:
        return False
    with process, listener:
        return process.wait() == 0


@contextlib.contextmanager
def started(
    program: Sequence[str], env: Environment, cwd: Path, stderr: IO[bytes], *, sealed: bool
) -> Iterator[tuple[Process, socket.socket]]:
    """The running program, and a listener on the loopback interface that it sees."""
    process, listener = (_sealed if sealed and can_seal() else _unsealed)(program, env, cwd, stderr)
    _running.add(process)
    with contextlib.suppress(BrokenPipeError), process, listener:
        try:
            yield process, listener
        finally:
            end(process)
            _running.discard(process)


def end(process: Process) -> None:
    """Ask first, because only the host knows the process groups of its hooks."""
    process.terminate()
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(2)
    if sys.platform == "win32":
        process.kill()
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)


def end_all() -> None:
    """For Ctrl-C, which reaches neither other threads nor programs in a session of their own."""
    for process in list(_running):
        end(process)


def _spawn(program: Sequence[str], env: dict[str, str], cwd: Path, stderr: IO[bytes] | int, *keep: int) -> Process:
    pipe = subprocess.PIPE
    return subprocess.Popen(
        program, env=env, cwd=cwd, stdin=pipe, stdout=pipe, stderr=stderr, pass_fds=keep, start_new_session=True
    )


def _unsealed(
    program: Sequence[str], env: Environment, cwd: Path, stderr: IO[bytes] | int
) -> tuple[Process, socket.socket]:
    listener = socket.create_server(("127.0.0.1", 0))
    try:
        return _spawn(program, env(listener.getsockname()[1]), cwd, stderr), listener
    except OSError:
        listener.close()
        raise


def _sealed(
    program: Sequence[str], env: Environment, cwd: Path, stderr: IO[bytes] | int
) -> tuple[Process, socket.socket]:
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            script = [sys.executable, "-I", "-S", str(Path(__file__).with_name("seal.py"))]
            process = _spawn(
                [*script, str(theirs.fileno()), str(_PORT), *program], env(_PORT), cwd, stderr, theirs.fileno()
            )
        descriptors = socket.recv_fds(ours, 1, 1)[1]
    if not descriptors:
        process.communicate()
        raise OSError("a network namespace could not be made.")
    listener = socket.socket(fileno=descriptors[0])
    listener.set_inheritable(False)
    return process, listener
