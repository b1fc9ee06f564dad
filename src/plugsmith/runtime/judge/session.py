"""Tells the files that the agent made in this session from the person's work.

Two things show which is which. A record, made when the session starts, lists the files that were
unsaved then. The host's transcript shows when the agent's tools ran, so a file that was written at
any other time is not the agent's.
"""

from __future__ import annotations

import contextlib
import functools
import json
import math
import os
import time

from ..disk.file_times import made_at, written_at
from ..disk.git_process import Inspection, InspectionError
from ..disk.old_files import remove_old_files
from ..disk.paths import name_of, parent_of
from ..disk.status import EDITED
from ..disk.unsaved import unsaved_files
from ..hosts.tool_calls import writing_calls
from ..hosts.transcript import first_time, last_reply_time
from ..shell.access import TOUCH, WRITE
from ..shell.files import accesses
from ..shell.walk import Script

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..disk.status import Change
    from ..hosts.tool_calls import WritingCall
    from .event import Event

_SECONDS_AT_START = 1.5
_MAX_OLDER_FILES = 20_000
_KEEP_SECONDS = 30 * 24 * 3600


class SessionRecord:
    """What is noted when a session starts or is resumed."""

    def __init__(self, runs: list[list[float]], older_files: set[str]) -> None:
        self.runs = runs  # the start and end of each time that it ran
        # The files that were unsaved at a start. They stay older work when the agent edits them.
        self.older_files = older_files

    def was_running_at(self, moment: float) -> bool:
        return any(start <= moment <= end for start, end in self.runs)


class SessionFiles:
    """Tells whether a file is the agent's own work."""

    def __init__(self, event: Event, record: SessionRecord | None = None) -> None:
        self._event = event
        self._record = record or _read_record(event) or _record_from_transcript(event)

    def owns(self, change: Change) -> bool:
        """Whether all that git lacks of this file came from the agent in this session."""
        path = change.path
        if path in self._record.older_files or not self._agent_wrote(path, written_at(path)):
            return False
        if change.kind == EDITED:  # git has the file as it was before
            return True
        made = made_at(path)
        return made is None or self._agent_made(path, made)

    @functools.cached_property
    def _calls(self) -> list[WritingCall] | None:
        """None without a transcript of Claude Code. Then only the session's times can tell."""
        if self._event.plugin.agent.PROGRAM != "claude":
            return None
        call = self._event.call
        calls = writing_calls(call.transcript, str(call.payload.get("tool_use_id", "")))
        this_run_start = self._record.runs[-1][0]
        for each in calls or ():
            if each.end == math.inf and each.start < this_run_start:  # cut off when its run ended
                each.end = each.start
        return calls

    def _agent_wrote(self, path: str, moment: float) -> bool:
        if not self._record.was_running_at(moment):
            return False
        return self._calls is None or any(_may_write(call, path, moment) for call in self._calls)

    def _agent_made(self, path: str, moment: float) -> bool:
        if not self._agent_wrote(path, moment):
            return False
        if self._calls is None:
            return True
        creators = [call for call in self._calls if call.may_create and call.start <= moment]
        if any(_may_write(call, path, moment) for call in creators):
            return True
        # An edit has put a new file in the old one's place, and the old one may be the person's.
        return any(self._wrote_by_name(call, path) for call in creators)

    def _wrote_by_name(self, call: WritingCall, path: str) -> bool:
        """Whether the call's own text says that it writes a file of this name."""
        if call.file or not call.mentions(path):
            return call.file == path
        places = self._event.places
        script = Script(call.command, parent_of(path), places, powershell=call.is_powershell)
        for command in script.commands:
            for access in accesses(command):
                if access.mode in (WRITE, TOUCH) and name_of(access.path) == name_of(path):
                    return True
        return False


def _may_write(call: WritingCall, path: str, moment: float) -> bool:
    if moment < call.start:
        return False
    if moment > call.end:
        # A server may run for hours, so it answers only for the files that its command names.
        return call.goes_on and call.mentions(path)
    return call.file in ("", path)


def record_start(event: Event) -> None:
    """Note that the session starts or is resumed. After a compaction it simply goes on."""
    path = _record_path(event)
    record = _read_record(event)
    if not path or (record and not event.call.resumes):
        return
    now = time.time()
    if record:
        # What the person has done since the model's last reply is not the session's.
        last_run = record.runs[-1]
        last_run[1] = last_reply_time(event.call.transcript) or last_run[0]
    else:
        record = SessionRecord([], set())
    _add_older_files(record, event)
    runs = [*record.runs, [now, math.inf]]
    text = json.dumps({"runs": runs, "older": sorted(record.older_files)})
    with contextlib.suppress(OSError):
        _write_record(path, text)


def _add_older_files(record: SessionRecord, event: Event) -> None:
    """List the unsaved files. Any that are not found in time are later judged by their times."""
    inspection = Inspection(event.places, event.plugin.environ, _SECONDS_AT_START)
    session_files = SessionFiles(event, record)
    with contextlib.suppress(InspectionError):
        # This fails outside a repository, where the project may be a whole home folder.
        top = inspection.top_of(event.places.project)
        for change in unsaved_files(inspection, [top]):
            if len(record.older_files) >= _MAX_OLDER_FILES:
                return
            if not session_files.owns(change):
                record.older_files.add(change.path)


def _record_from_transcript(event: Event) -> SessionRecord:
    """Stand in for a missing record. If the transcript is missing too, every file is older."""
    start = first_time(event.call.transcript)
    if start is None:
        return SessionRecord([], set())
    return SessionRecord([[start, math.inf]], set())


def _record_path(event: Event) -> str:
    path = event.session_file("sessions")
    return path and f"{path}.json"


def _read_record(event: Event) -> SessionRecord | None:
    try:
        with open(_record_path(event), encoding="utf-8") as file:
            record = json.load(file)
        runs = [[float(start), float(end)] for start, end in record["runs"]]
        return SessionRecord(runs, set(record["older"])) if runs else None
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
