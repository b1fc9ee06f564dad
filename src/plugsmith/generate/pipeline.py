"""Works out the changes that bring a plugin's files in line with a `Project`.

Every command that writes to a plugin comes through `plan_files`. `sync/files.py` defines managed,
seeded and shared files.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from plugsmith import jsontext
from plugsmith.generate.evidence import Evidence
from plugsmith.generate.other_agents import with_other_agents
from plugsmith.generate.project import Project
from plugsmith.generate.readme import renew_readme, with_parts_listed
from plugsmith.generate.remarks import file_owner_notes, sink_notes, wiring_notes
from plugsmith.generate.scenarios import outdated_scenarios, renew_scenarios
from plugsmith.generate.seeds import due_seeds
from plugsmith.generate.wanted import wanted_files
from plugsmith.host.plugin import MANIFEST
from plugsmith.layout import WIRING
from plugsmith.spec.base import Part
from plugsmith.sync.conflicts import our_side
from plugsmith.sync.files import PlannedChange, Wanted, read, resolve_inside
from plugsmith.sync.lock import Lock
from plugsmith.sync.plan import paths_needed, plan
from plugsmith.team.marketplace import rollout


@dataclass(frozen=True)
class PlannedFiles:
    changes: list[PlannedChange]  # to all but the lock
    lock: Lock  # as it is to be afterwards
    notes: list[str]


def plan_files(
    project: Project,
    *,
    added: Sequence[Part] = (),
    new_manifest: dict[str, Any] | None = None,
    edited_manifest: str | None = None,
    ci: str | None = None,
) -> PlannedFiles:
    """Plan every file of the plugin but the lock.

    `added` are the parts that the command adds, and `edited_manifest` is the manifest's text if the
    command changes it. A new plugin has a `new_manifest` instead, and a workflow for the service
    `ci`.
    """
    seeds = due_seeds(project, added)
    outdated = outdated_scenarios(project)
    manifest = new_manifest or _manifest_data(project, edited_manifest)
    is_new = bool(new_manifest)
    wanted = wanted_files(project.without_seeded(outdated), manifest, seeds, is_new=is_new, ci=ci)
    wanted = with_other_agents(project, manifest, with_parts_listed(project, wanted))
    edits = {WIRING: project.text}
    if edited_manifest:
        edits[MANIFEST] = edited_manifest.encode()
    changes, lock = _compare_with_disk(project, wanted, edits)
    needs_manifest = is_new or edited_manifest or wanted.shared[MANIFEST].entries
    if not needs_manifest and not (project.root / MANIFEST).exists():
        del changes[project.root / MANIFEST]

    scenarios = renew_scenarios(project, outdated, wanted, lock.seeded)
    readme_changes, readme_notes = renew_readme(project, wanted)
    changes |= {change.path: change for change in scenarios.changes + readme_changes}
    lock = lock.model_copy(update={"own_files": project.own_files, "seeded": scenarios.seeded})
    notes = [*file_owner_notes(project, seeds), *sink_notes(project, seeds)]
    notes += [*scenarios.notes, *wiring_notes(project), *readme_notes]
    planned = PlannedFiles(list(changes.values()), lock, notes)
    if project.is_in_marketplace:
        return _with_marketplace_readme(project, planned)
    return planned


def _manifest_data(project: Project, edited: str | None) -> Any:
    if edited:
        return jsontext.parse(our_side(edited.encode()).decode()).value
    if isinstance(project.plugin.manifest.value, dict):
        return project.plugin.manifest.value
    return jsontext.parse(project.manifest_text()).value


def _compare_with_disk(
    project: Project, wanted: Wanted, edits: dict[str, bytes]
) -> tuple[dict[Path, PlannedChange], Lock]:
    """Return the changes by path, and the new lock. `edits` are the command's own, to users' files."""
    root = project.root
    evidence = Evidence(root)
    known = evidence.complete_lock(project.lock)
    disk = {path: _read_for_plan(root, path, wanted, known) for path in paths_needed(wanted, known)}
    planned, lock = plan(root, wanted, disk | edits, known)
    changes = {change.path: evidence.clear_false_conflict(change) for change in planned}
    # The plan took the edits for what is on the disk, so they must still be written.
    for path, content in edits.items():
        change = changes.get(root / path, PlannedChange(root / path, None, content))
        before = read(root / path)
        if before != change.after:
            changes[root / path] = replace(change, before=before)
    return changes, lock


def _with_marketplace_readme(project: Project, planned: PlannedFiles) -> PlannedFiles:
    changes, digest = rollout(project.workspace, project.name, project.wiring, planned.lock.rollout)
    lock = planned.lock.model_copy(update={"rollout": digest})
    return PlannedFiles([*planned.changes, *changes], lock, planned.notes)


def _read_for_plan(root: Path, path: str, wanted: Wanted, lock: Lock) -> bytes | None:
    """A seeded file is not read, since only its presence matters and it may be a link to elsewhere."""
    if path in wanted.seeded and (path in lock.seeded or os.path.lexists(root / path)):
        return b""
    return read(resolve_inside(root, path))
