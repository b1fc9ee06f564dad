"""Tells the files of this session from older work, by a record that is made when the session starts."""

from __future__ import annotations

import contextlib
import json
import math
import os
import time

from ..disk.file_times import made_at, written_at
from ..disk.git_process import Inspection, InspectionError
from ..disk.old_files import remove_old_files
from ..disk.status import EDITED
from ..disk.unsaved import unsaved_files
from ..hosts.transcript import first_time, last_reply_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..disk.status import Change
    from .event import Event

_SECONDS_AT_START = 1.5
_MAX_OLDER_FILES = 20_000
_KEEP_SECONDS = 30 * 24 * 3600


class Session:
    """`runs` holds the start and end of each time that it ran; a resumed session has several.

    `older` holds the files that were unsaved when it started. They stay older work when the agent edits them, which
    their times alone would not show.
    """

    def __init__(self, runs: list[list[float]], older: set[str]) -> None:
        self.runs = runs
        self.older = older

    def owns(self, change: Change) -> bool:
        """Whether all that git lacks of this file came about while the session ran."""
        if change.path in self.older or not self._ran_at(written_at(change.path)):
            return False
        if change.kind == EDITED:
            return True
        made = made_at(change.path)
        return made is None or self._ran_at(made)

    def _ran_at(self, moment: float) -> bool:
        return any(start <= moment <= end for start, end in self.runs)


def current_session(event: Event) -> Session:
    """Without a record the transcript tells the start. Without that too, every file is older."""
    recorded = _read_record(event)
    if recorded:
        return recorded
    start = first_time(event.call.transcript)
    if start is None:
        return Session([], set())
    return Session([[start, math.inf]], set())


def record_start(event: Event) -> None:
    """Note that the session starts or is resumed. After a compaction it simply goes on."""
    path = _record_path(event)
    session = _read_record(event)
    if not path or (session and not event.call.resumes):
        return
    now = time.time()
    if session:
        # What the person has done since the model's last reply is not the session's.
        last_run = session.runs[-1]
        last_run[1] = last_reply_time(event.call.transcript) or last_run[0]
    else:
        session = Session([], set())
    _add_older_files(session, event)
    record = {"runs": [*session.runs, [now, math.inf]], "older": sorted(session.older)}
    with contextlib.suppress(OSError):
        _write_record(path, json.dumps(record))


def _add_older_files(session: Session, event: Event) -> None:
    """For those that are not found in time, their own times decide."""
    inspection = Inspection(event.places, event.plugin.environ, _SECONDS_AT_START)
    with contextlib.suppress(InspectionError):
        top = inspection.top_of(event.places.project)  # outside a repository, it may be a whole home folder
        for change in unsaved_files(inspection, [top]):
            if len(session.older) >= _MAX_OLDER_FILES:
                return
            if not session.owns(change):
                session.older.add(change.path)


def _record_path(event: Event) -> str:
    path = event.session_file("sessions")
    return path and f"{path}.json"


def _read_record(event: Event) -> Session | None:
    try:
        with open(_record_path(event), encoding="utf-8") as file:
            record = json.load(file)
        runs = [[float(start), float(end)] for start, end in record["runs"]]
        return Session(runs, set(record["older"])) if runs else None
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _write_record(path: str, text: str) -> None:
    """Write it whole or not at all, and clear away the records of sessions long past."""
    folder = os.path.dirname(path)
    os.makedirs(folder, exist_ok=True)
    with open(f"{path}.{os.getpid()}", "w", encoding="utf-8") as file:
        file.write(text)
    os.replace(file.name, path)
    remove_old_files(folder, _KEEP_SECONDS)
