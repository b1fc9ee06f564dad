"""Which generated guards objected to which attempt. The plugin's log says so, and attempts are made one by one."""

import contextlib
import json
from collections import Counter, defaultdict
from pathlib import Path

from plugsmith.prove.attempts import Attempt
from plugsmith.prove.workspace import Workspace
from plugsmith.runtime.run.log import LOG


class VerdictLog:
    def __init__(self, workspace: Workspace, data: Path | None = None) -> None:
        """`data` holds the data folder of each plugin, on another agent."""
        self._data = data or workspace.host.home / ".claude/plugins/data"
        self._lines_read: Counter[Path] = Counter()  # each plugin has a log of its own
        self._current: Attempt | None = None
        self._guards: defaultdict[Attempt | None, set[str]] = defaultdict(set)

    def begin(self, attempt: Attempt) -> None:
        """What is logged from now on is about this attempt."""
        self._read_new_lines()
        self._current = attempt

    def guards_of(self, attempt: Attempt) -> frozenset[str]:
        self._read_new_lines()
        return frozenset(self._guards[attempt])

    def _read_new_lines(self) -> None:
        for log in self._data.rglob(LOG):
            lines = log.read_bytes().splitlines()
            for line in lines[self._lines_read[log] :]:
                with contextlib.suppress(ValueError, LookupError, TypeError):  # another kind of line
                    self._guards[self._current].add(str(json.loads(line)["guard"]))
            self._lines_read[log] = len(lines)
