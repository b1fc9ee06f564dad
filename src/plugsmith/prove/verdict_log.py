"""Reads from a generated plugin's log which guards objected to which attempt.

The log does not name calls. But attempts are made one by one, so new lines are about the latest.
"""

import contextlib
import json
from collections import Counter, defaultdict
from pathlib import Path

from plugsmith.prove.attempts import Attempt
from plugsmith.runtime.run.log import LOG


class VerdictLog:
    def __init__(self, data: Path) -> None:
        """`data` is the folder in which the agent keeps each plugin's data folder."""
        self._data = data
        self._lines_read: Counter[Path] = Counter()  # each plugin has a log of its own
        self._current: Attempt | None = None
        self._guards: defaultdict[Attempt | None, set[str]] = defaultdict(set)

    def begin(self, attempt: Attempt) -> None:
        """Take what is logged from now on to be about this attempt."""
        self._read_new_lines()
        self._current = attempt

    def guards_of(self, attempt: Attempt) -> frozenset[str]:
        if attempt is self._current:
            self._read_new_lines()
        return frozenset(self._guards[attempt])

    def _read_new_lines(self) -> None:
        for log in self._data.rglob(LOG):
            lines = log.read_bytes().splitlines()
            for line in lines[self._lines_read[log] :]:
                with contextlib.suppress(ValueError, LookupError, TypeError):  # not a verdict
                    self._guards[self._current].add(str(json.loads(line)["guard"]))
            self._lines_read[log] = len(lines)
