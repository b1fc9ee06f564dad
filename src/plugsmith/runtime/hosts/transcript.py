"""Reads times from Claude Code's transcript of a session, which has one JSON object a line."""

from __future__ import annotations

import json
import os
from datetime import datetime

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_MAX_BYTES = 2_000_000  # only so much is read, at the start or at the end


def first_time(transcript: str) -> float | None:
    """Return when the session began, or None if the transcript does not tell."""
    for _, time in _entries(transcript, from_end=False):
        return time
    return None


def last_reply_time(transcript: str) -> float | None:
    """Return when the model last said or did something."""
    times = [time for kind, time in _entries(transcript, from_end=True) if kind == "assistant"]
    return max(times, default=None)


def _entries(transcript: str, *, from_end: bool) -> Iterator[tuple[str, float]]:
    """Yield the type and the time of each entry near the start or the end."""
    if not os.path.isfile(transcript):
        return
    try:
        with open(transcript, "rb") as file:
            if from_end:
                file.seek(max(0, os.path.getsize(transcript) - _MAX_BYTES))
            lines = file.read(_MAX_BYTES).splitlines()
    except OSError:
        return
    for line in lines:
        try:
            entry = json.loads(line)
            time = datetime.fromisoformat(entry["timestamp"].replace("Z", "+00:00"))
        except (ValueError, LookupError, TypeError, AttributeError):
            continue
        yield entry.get("type", ""), time.timestamp()
