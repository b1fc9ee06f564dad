"""Spec, render and plan: all that a writing command does before it applies."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from plugsmith import jsontext
from plugsmith.compile.programs import PROJECT_DIR
from plugsmith.compile.rules import resolve_runs
from plugsmith.generate.evidence import Evidence
from plugsmith.generate.other_agents import with_other_agents
from plugsmith.generate.project import Project
from plugsmith.generate.readme import renew_readme, with_parts_listed
from plugsmith.generate.remarks import guard_remarks
from plugsmith.generate.scenarios import outdated_scenarios, renew_scenarios, unseeded
from plugsmith.generate.seeds import Seed, due_seeds
from plugsmith.generate.wanted import wanted_files
from plugsmith.host.plugin import MANIFEST
from plugsmith.layout import LOCK, WIRING
from plugsmith.spec.base import Part
from plugsmith.spec.delegation import hooks_on_user_only_skills
from plugsmith.sync.conflicts import our_side
from plugsmith.sync.files import Change, Wanted, file_digest, json_text, read, resolve_inside
from plugsmith.sync.lock import Lock
from plugsmith.sync.plan import paths_needed, plan
from plugsmith.team.layers import built_in
from plugsmith.team.marketplace import rollout


@dataclass(frozen=True)
class Plan:
    """What a command would do to one folder, and what the user should know about it."""

    root: Path
    changes: list[Change]
    notes: list[str] = field(default_factory=list)
    rules: list[tuple[str, str]] = field(default_factory=list)  # what an upgrade did to the team's requirements
    alerts: list[str] = field(default_factory=list)  # those of the notes that explain a failed --check
    templated: bool = False  # a team template had a hand in it

    @property
    def writes(self) -> list[Change]:
        return [change for change in self.changes if change.is_write]


def manifest_text(project: Project) -> str:
    """The manifest, or the least one that keeps the name which the host gives a plugin without."""
    content = read(project.root / MANIFEST)
    if content is None:
        return json.dumps({"name": project.name}, indent=2, ensure_ascii=False) + "\n"
    return json_text(content, project.root / MANIFEST)


def _manifest_data(project: Project, edited: str | None) -> Any:
    manifest = project.plugin.manifest
    if edited is None and isinstance(manifest.value, dict):
        return manifest.value
    return jsontext.parse(our_side(edited.encode()).decode() if edited else manifest_text(project)).value


@dataclass(frozen=True)
class PlannedFiles:
    changes: list[Change]  # to all but the lock
    lock: Lock  # as it is to be afterwards
    notes: list[str]


def plan_files(
    project: Project,
    *,
    added: Sequence[Part] = (),
    new: dict[str, Any] | None = None,
    edited_manifest: str | None = None,
    ci: str | None = None,
) -> PlannedFiles:
    """`added` are the parts that the command adds. `new` is the manifest of a new plugin, and `ci` its CI service."""
    root = project.root
    seeds = due_seeds(project, added, {*project.overlay_paths, *built_in("plugin").paths, *project.lock.seeded})
    outdated = outdated_scenarios(project)
    manifest = new or _manifest_data(project, edited_manifest)
    wanted = wanted_files(unseeded(project, outdated), manifest, seeds, new=bool(new), ci=ci)
    wanted = with_other_agents(project, manifest, with_parts_listed(project, wanted))
    evidence = Evidence(root)
    known = evidence.added_to(project.lock)
    disk = {path: _found(root, path, wanted, known) for path in paths_needed(wanted, known)}
    edits = {WIRING: project.text}
    if edited_manifest:
        edits[MANIFEST] = edited_manifest.encode()
    planned, lock = plan(root, wanted, disk | edits, known)
    changes = {change.path: evidence.weigh(change) for change in planned}
    for path, content in edits.items():
        change = changes.get(root / path, Change(root / path, None, content))
        before = read(root / path)
        if before != change.after:
            changes[root / path] = replace(change, before=before)
    if not new and not edited_manifest and not wanted.shared[MANIFEST].entries and disk[MANIFEST] is None:
        del changes[root / MANIFEST]
    scenarios = renew_scenarios(project, outdated, wanted, lock.seeded)
    changes |= {change.path: change for change in scenarios.changes}
    lock = lock.model_copy(update={"own_files": project.own_files, "seeded": scenarios.seeded})
    notes = _ownership_notes(project, [seed for seed in seeds if disk.get(seed.path) is None])
    notes += scenarios.notes
    notes += guard_remarks(project)
    notes += (
        f"Note that {each.what} {each.fix}"
        for each in hooks_on_user_only_skills(project.wiring, project.name, project.known_parts)
    )
    renewed, readme_notes = renew_readme(project, wanted)
    changes |= {change.path: change for change in renewed}
    notes += readme_notes
    if project.workspace == root:
        return PlannedFiles(list(changes.values()), lock, notes)
    readme, written = rollout(project.workspace, project.name, project.wiring, lock.rollout)
    return PlannedFiles([*changes.values(), *readme], lock.model_copy(update={"rollout": written}), notes)


def _ownership_notes(project: Project, created: list[Seed]) -> list[str]:
    """Where a word of `run` has just been settled as the plugin's file, the user hears of it."""
    scripts = [seed.path for seed in created if seed.is_script and not seed.template.startswith("action")]
    notes = [f"{path} starts as an example. For the project's file, write {PROJECT_DIR}{path}" for path in scripts]
    inferred = {path for run in resolve_runs(project.own, project.has_file).values() for path in run.inferred}
    for path in sorted(inferred - set(project.lock.own_files)):
        notes.append(f"{path} in `run` is the plugin's file. For the project's, write {PROJECT_DIR}{path}")
    return notes


def with_lock(root: Path, changes: list[Change], lock: Lock) -> list[Change]:
    """The changes with the lock last. A lock that only a formatter or git's line ends have touched is left alone."""
    before, after = read(root / LOCK), lock.dump()
    if before and file_digest("lock.json", before) == file_digest("lock.json", after):
        return changes
    return [*changes, Change(root / LOCK, before, after)]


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
    return read(resolve_inside(root, path))
