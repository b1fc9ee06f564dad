"""The runtime's own time limit.

It ends before Claude Code's limit for the hook, because older builds let a guarded call through
when a hook times out.
"""

from __future__ import annotations

import faulthandler
import sys
import time

SECONDS = 10
SECONDS_FOR_A_PATCH = 60  # for a call of `apply_patch`, which may edit many files
TIMED_OUT = 1  # the exit status with which faulthandler ends the process

_ends_at: float | None = None


def set_deadline(seconds: float) -> None:
    """End the process after this long, in place of any earlier deadline.

    A thread outside the interpreter does that. A signal handler would have to wait for a slow
    regular expression.
    """
    global _ends_at
    _ends_at = time.monotonic() + seconds
    null_device = "nul" if sys.platform == "win32" else "/dev/null"
    nowhere = open(null_device, "wb")  # noqa: SIM115  (faulthandler writes its traceback there)
    faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)


def cancel_deadline() -> float | None:
    """Stop the deadline's thread. Return the seconds that were left, or None if none was set."""
    if _ends_at is None:
        return None
    faulthandler.cancel_dump_traceback_later()
    return max(_ends_at - time.monotonic(), 0.001)
