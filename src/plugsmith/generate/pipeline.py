"""Spec, render and plan: all that a writing command does before it applies."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from plugsmith import jsontext
from plugsmith.generate.project import Project
from plugsmith.generate.wanted import wanted_files
from plugsmith.host.plugin import MANIFEST
from plugsmith.spec.starting import Agent, Skill
from plugsmith.sync.files import LOCK, WIRING, Change, Wanted, digest, inside, json_text, read
from plugsmith.sync.lock import Lock
from plugsmith.sync.plan import paths_needed, plan
from plugsmith.team.marketplace import rollout


@dataclass(frozen=True)
class Plan:
    """What a command would do to one folder, and what the user should know about it."""

    root: Path
    changes: list[Change]
    notes: list[str] = field(default_factory=list)
    rules: list[tuple[str, str]] = field(default_factory=list)  # what an upgrade did to the team's requirements
    templated: bool = False  # a team template had a hand in it

    @property
    def writes(self) -> list[Change]:
        return [change for change in self.changes if change.before != change.after]


def manifest_text(project: Project) -> str:
    """The manifest, or the least one that keeps the name which the host gives a plugin without."""
    content = read(project.root / MANIFEST)
    if content is None:
        return json.dumps({"name": project.name}, indent=2, ensure_ascii=False) + "\n"
    return json_text(content, project.root / MANIFEST)


def plan_files(
    project: Project,
    *,
    skills: Sequence[Skill] = (),
    agents: Sequence[Agent] = (),
    new: dict[str, Any] | None = None,
    edited_manifest: str | None = None,
) -> tuple[list[Change], Lock]:
    """The changes to all but the lock, and the lock to follow. `new` is the manifest of a plugin that is being made."""
    root = project.root
    manifest = new or jsontext.parse(edited_manifest or manifest_text(project)).value
    wanted = wanted_files(project, manifest, skills, agents, new=bool(new))
    disk = {path: _found(root, path, wanted, project.lock) for path in paths_needed(wanted, project.lock)}
    edits = {WIRING: project.text} | ({MANIFEST: edited_manifest.encode()} if edited_manifest else {})
    planned, lock = plan(root, wanted, disk | edits, project.lock)
    changes = {change.path: change for change in planned}
    for path, content in edits.items():
        change = changes.get(root / path, Change(root / path, None, content))
        if (before := read(root / path)) != change.after:
            changes[root / path] = replace(change, before=before)
    if not new and not edited_manifest and not wanted.shared[MANIFEST].entries and disk[MANIFEST] is None:
        del changes[root / MANIFEST]
    if project.workspace == root:
        return list(changes.values()), lock
    readme, written = rollout(project.workspace, project.name, project.wiring, lock.rollout)
    return [*changes.values(), *readme], lock.model_copy(update={"rollout": written})


def with_lock(root: Path, changes: list[Change], lock: Lock) -> list[Change]:
    """The changes with the lock last. A lock that only git's line ends have touched is left alone."""
    before, after = read(root / LOCK), lock.dump()
    return changes if before and digest(before) == digest(after) else [*changes, Change(root / LOCK, before, after)]


def with_backups(changes: Sequence[Change]) -> list[Change]:
    """Settle each conflict in our favour, after a copy of the user's version."""
    settled = []
    for change in changes:
        if change.conflict:
            names = (f"{change.path}.bak{number or ''}" for number in range(10**6))
            settled.append(Change(Path(next(name for name in names if not os.path.lexists(name))), None, change.before))
        settled.append(replace(change, conflict=False))
    return settled


def _found(root: Path, path: str, wanted: Wanted, lock: Lock) -> bytes | None:
    """What is at `path`. Of a seed only its presence matters, and it may well be a link to elsewhere."""
    if path in wanted.seeded and (path in lock.seeded or os.path.lexists(root / path)):
        return b""
    return read(inside(root, path))
