"""The runtime's own time limit. It ends before the host's, which on older hosts lets a guarded call through."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` would import enum

SECONDS = 10


class Overdue(BaseException):
    """Not an Exception, so that no handler on the way mistakes it for its own."""


def _overdue(number: int, frame: object) -> None:
    raise Overdue


def set_deadline(seconds: int) -> None:
    """Raise Overdue after this long, even inside a regular expression. Zero lifts the deadline."""
    if hasattr(_signal, "alarm"):
        _signal.signal(_signal.SIGALRM, _overdue)
        _signal.alarm(seconds)
        return
    import faulthandler  # Windows has no alarm; this ends the process instead, which blocks as well

    faulthandler.cancel_dump_traceback_later()
    if seconds:
        faulthandler.dump_traceback_later(seconds, exit=True)
