"""The runtime's own time limit. It ends before the host's, which on older hosts lets a guarded call through."""

from __future__ import annotations

import faulthandler
import sys

SECONDS = 10
TIMED_OUT = 1  # the exit status with which faulthandler ends the process


def set_deadline(seconds: int) -> None:
    """End the process after this long, in place of any earlier deadline.

    A thread outside the interpreter does that. A signal handler would have to wait for a slow regular expression.
    """
    nowhere = open("nul" if sys.platform == "win32" else "/dev/null", "wb")  # noqa: SIM115  (it takes the traceback)
    faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
