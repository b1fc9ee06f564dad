"""Defines `Plan`, which every command that writes makes first, and then shows and applies."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from plugsmith.layout import LOCK
from plugsmith.sync.files import PlannedChange, file_digest, read
from plugsmith.sync.lock import Lock


@dataclass(frozen=True)
class Plan:
    """What a command would do to one folder, and what the user should know about it."""

    root: Path
    changes: list[PlannedChange]
    notes: list[str] = field(default_factory=list)
    # What an upgrade does to the team's required parts, such as ("added", "guard git").
    rules: list[tuple[str, str]] = field(default_factory=list)
    alerts: list[str] = field(default_factory=list)  # the notes that explain a failed --check
    templated: bool = False  # Some of the files come from a team template.

    @property
    def writes(self) -> list[PlannedChange]:
        return [change for change in self.changes if change.is_write]


def with_lock(root: Path, changes: list[PlannedChange], lock: Lock) -> list[PlannedChange]:
    """Add the lock as the last change, unless it would differ only in layout or line ends."""
    before, after = read(root / LOCK), lock.dump()
    if before and file_digest("lock.json", before) == file_digest("lock.json", after):
        return changes
    return [*changes, PlannedChange(root / LOCK, before, after)]


def with_backups(changes: Sequence[PlannedChange]) -> list[PlannedChange]:
    """Resolve each conflict in our favour, after copying the user's version to a .bak file."""
    resolved = []
    for change in changes:
        if change.conflict:
            resolved.append(PlannedChange(_free_backup_path(change.path), None, change.before))
        resolved.append(replace(change, conflict=False))
    return resolved


def _free_backup_path(path: Path) -> Path:
    backup = Path(f"{path}.bak")
    number = 0
    while os.path.lexists(backup):
        number += 1
        backup = Path(f"{path}.bak{number}")
    return backup
