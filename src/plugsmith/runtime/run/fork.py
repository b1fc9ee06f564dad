"""Runs a function in a copy of this process, which takes a fraction of the time that starting Python again does."""

from __future__ import annotations

import os
import select
import time

from ..start.deadline import cancel_deadline, set_deadline

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

_KEPT = 64 * 1024  # bytes of each output
_POLL_SECONDS = 0.02  # between two checks of whether the child has ended
_EXITING_SECONDS = 0.0002  # the same once its pipes have closed, which is just before it ends
_SIGKILL = 9  # importing `signal` would take longer than the fork


def run_forked(work: Callable[[], None], seconds: float, given: bytes) -> tuple[int | None, bytes, bytes]:
    """Run `work` in a child process. Return its exit status, and the start of its stdout and stderr.

    The status is None if it ran out of time. `given` is its standard input, all of which it must
    read before it does anything else.
    """
    stdin_end, stdin = os.pipe()
    stdout, stdout_end = os.pipe()
    stderr, stderr_end = os.pipe()
    left = cancel_deadline()  # a thread does not survive a fork, so both processes start it again
    try:
        child = os.fork()
    finally:
        if left is not None:
            set_deadline(left)
    if not child:
        os.close(stdin)
        _work_and_exit(work, (stdin_end, stdout_end, stderr_end))
    for end in stdin_end, stdout_end, stderr_end:
        os.close(end)
    _feed(stdin, given)
    outputs = {stdout: bytearray(), stderr: bytearray()}
    status = _wait(child, outputs, time.monotonic() + seconds)
    os.close(stdout)
    os.close(stderr)
    return status, bytes(outputs[stdout]), bytes(outputs[stderr])


def _work_and_exit(work: Callable[[], None], streams: tuple[int, int, int]) -> NoReturn:
    """Whatever happens, the child must not return into the code that answers the host."""
    status = 1
    try:
        os.setsid()  # so that it can be ended with all that it starts
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        work()
        status = 0
    finally:
        os._exit(status)


def _feed(pipe: int, given: bytes) -> None:
    try:
        with open(pipe, "wb") as file:
            file.write(given)
    except BrokenPipeError:  # it has ended already, and its status says why
        return


def _wait(child: int, outputs: dict[int, bytearray], deadline: float) -> int | None:
    """Fill `outputs` from their pipes until the child ends. Something that it left running may keep a pipe open."""
    pipes = list(outputs)
    while time.monotonic() < deadline:
        pause = _POLL_SECONDS if pipes else _EXITING_SECONDS
        _read_ready(pipes, outputs, pause)
        has_ended, status = os.waitpid(child, os.WNOHANG)
        if has_ended:
            _read_ready(pipes, outputs, 0)
            return os.waitstatus_to_exitcode(status)
    os.killpg(child, _SIGKILL)
    os.waitpid(child, 0)
    return None


def _read_ready(pipes: list[int], outputs: dict[int, bytearray], seconds: float) -> None:
    """Read once from each pipe that has something within this time. One that has closed leaves `pipes`."""
    ready, _, _ = select.select(pipes, [], [], seconds)
    for pipe in ready:
        chunk = os.read(pipe, _KEPT)
        if not chunk:
            pipes.remove(pipe)
        outputs[pipe] += chunk[: _KEPT - len(outputs[pipe])]
