"""Plans plugin-sync, which brings a plugin in line with its plugin.yaml and its team template.

The lock "pins" the template to one commit, and only --upgrade and --template move that pin.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from plugsmith.errors import UserError, shown
from plugsmith.generate.listing import with_listing
from plugsmith.generate.loading import Loader, named_template, open_project, read_project, team_at
from plugsmith.generate.pipeline import PlannedFiles, plan_files
from plugsmith.generate.plan import Plan, with_lock
from plugsmith.generate.project import Project, located
from plugsmith.generate.release import (
    content_digest,
    edited_since_release,
    hand_edit_notes,
    release_notes,
)
from plugsmith.generate.validate import check_files, check_project, check_requests
from plugsmith.generate.versions import competing_versions, manifest_with_version, next_version
from plugsmith.host.marketplace import CATALOG
from plugsmith.host.source import read_json
from plugsmith.layout import COMPILED_RULES
from plugsmith.spec import edit
from plugsmith.spec.wiring import FORMAT
from plugsmith.sync.files import PlannedChange, read
from plugsmith.sync.history import recorded_releases
from plugsmith.sync.lock import Pin, Release
from plugsmith.team.marketplace import SETTINGS, inherited_template, relist
from plugsmith.team.source import TemplateSource, reach_notes


@dataclass(frozen=True)
class Request:
    """The flags of plugin-sync."""

    load: Loader
    upgrade: bool = False
    template: TemplateSource | None = None
    no_template: bool = False
    bump: str | None = None  # patch, minor or major
    bump_unchanged: bool = False  # even if users would get nothing new
    carrier: Project | None = None  # the marketplace's, as this command leaves it

    @property
    def moves_pin(self) -> bool:
        return self.upgrade or self.no_template or self.template is not None


def plan_sync(root: Path, request: Request) -> Plan:
    requirements, notes = [], []
    if request.moves_pin:
        before = read_project(root)
        project = with_requested_template(before, request)
        requirements = list(_changed_requirements(before, project))
        notes = _pin_notes(before, project, request)
    else:
        project = open_project(root, request.load, request.carrier)
    competing = competing_versions(project.root)
    version = project.plugin.manifest["version"].value
    edited_manifest = None
    if competing:
        version = competing[-1]
        edited_manifest = manifest_with_version(root, version)
    with located(project.document):
        check_project(project)
        planned = plan_files(project, edited_manifest=edited_manifest)
        check_files(project, planned.changes)
    check_requests(project)
    notes += planned.notes + _python_guard_notes(project, planned.changes)

    alerts = _merge_alerts(project, competing)
    if alerts:
        planned = _with_next_version(project, version, request.bump or "patch")
        notes += alerts + planned.notes
    elif request.bump:
        planned = _bump_if_changed(project, planned, request.bump, always=request.bump_unchanged)
        notes += planned.notes
    else:
        notes += release_notes(project, planned.changes) or hand_edit_notes(project)
    changes = _with_catalog_and_lock(project, planned)
    return Plan(project.root, changes, notes, requirements, alerts, templated=bool(project.team))


def _with_catalog_and_lock(project: Project, planned: PlannedFiles) -> list[PlannedChange]:
    changes = planned.changes
    changes_catalog = any(change.path == project.workspace / CATALOG for change in changes)
    if project.is_in_marketplace and not changes_catalog:
        changes = changes + relist(project.workspace, project.name, None)
    changes, lock = with_listing(project, changes, planned.lock)
    return with_lock(project.root, changes, lock)


def _merge_alerts(project: Project, competing: list[str]) -> list[str]:
    """Say why a git merge has made a new version necessary, if it has."""
    if competing:
        both = " and ".join(competing)
        return [f"Two branches have released {both}, and neither holds the other's changes."]
    if _is_released_twice(project):
        return ["Two branches have released different content under one version, so users would miss one."]
    return []


def _bump_if_changed(project: Project, planned: PlannedFiles, level: str, *, always: bool) -> PlannedFiles:
    """Raise the version if what users get has changed. The notes then say only what became of it."""
    version = project.plugin.manifest["version"].value
    if version is None:
        note = "The plugin has no version to raise; Claude Code then goes by its git commit."
        return replace(planned, notes=[note])
    current = Release(version=str(version), digest=content_digest(project, planned.changes))
    if always or planned.lock.release != current or edited_since_release(project):
        return _with_next_version(project, version, level)
    note = f"Nothing that users get has changed since {version}, so the version stays."
    return replace(planned, notes=[note])


def _is_released_twice(project: Project) -> bool:
    version = project.plugin.manifest["version"].value
    if project.lock.release is None or project.lock.release.version != version:
        return False
    digests = {each.digest for each in recorded_releases(project.root) if each.version == version}
    return len(digests) > 1


def _with_next_version(project: Project, version: object, level: str) -> PlannedFiles:
    raised = next_version(project.root, version, level)
    planned = plan_files(project, edited_manifest=manifest_with_version(project.root, raised))
    release = Release(version=raised, digest=content_digest(project, planned.changes))
    return PlannedFiles(
        changes=planned.changes + relist(project.workspace, project.name, raised),
        lock=planned.lock.model_copy(update={"release": release}),
        notes=[f"The version rises from {version} to {raised}."],
    )


def plan_marketplace(root: Path, request: Request) -> Plan:
    """Record a change of template at a marketplace's top, for the plugins that are yet to come."""
    path = root / SETTINGS
    removes_template = request.no_template and path.exists()
    if not request.template and not removes_template:
        return Plan(root, [])
    inherited_template(root)  # This refuses a file that is not ours to edit.
    source = None
    if request.template:
        source = request.load(request.template, None).source.written(root, root)
    before = read(path)
    after = edit.assign(before or f"format: {FORMAT}\n".encode(), shown(path), "template", source)
    return Plan(root, [PlannedChange(path, before, after)], reach_notes(source))


def with_requested_template(project: Project, request: Request) -> Project:
    """Pin the project to the latest commit of the template that the request gives or leaves it."""
    if request.no_template:
        return project.with_team(None)
    source = request.template or named_template(project)
    if not source:
        return project.with_team(None)
    return project.with_team(team_at(project.root, source, None, request.load, request.carrier))


def _pin_notes(before: Project, after: Project, request: Request) -> list[str]:
    old, new = _short_commit(before.lock.template), _short_commit(after.lock.template)
    if old != new:
        notes = [f"The team template moves from {old} to {new}."]
    elif after.team:
        notes = [f"The team template is current, at {new}."]
    else:
        notes = ["The plugin has no team template."]
    if request.template and not after.is_in_marketplace:
        notes += reach_notes(after.own.template)
    return notes


def _short_commit(pin: Pin | None) -> str:
    return pin.commit.removeprefix("folder-")[:8] if pin else "none"


def _changed_requirements(before: Project, after: Project) -> Iterator[tuple[str, str]]:
    """Yield what becomes of each part that the team requires, such as ("added", "guard git")."""
    if after.carrier:  # They are listed once, for the plugin that runs them.
        return
    old = before.lock.template.required if before.lock.template else {}
    new = after.lock.template.required if after.lock.template else {}
    for part in old | new:
        if part not in old:
            yield "added", part
        elif part not in new:
            yield "removed", part
        elif old[part] != new[part]:
            yield "changed", part


def _python_guard_notes(project: Project, changes: list[PlannedChange]) -> list[str]:
    """Announce each Python guard that gets an example as its code.

    If the guard had another file until now, the new path is probably a slip, and is refused.
    """
    created = {change.path for change in changes if change.before is None}
    compiled = read_json(project.root / COMPILED_RULES).top["guards"].items
    earlier = {guard["name"].text: guard["file"].text for guard in compiled}
    notes = []
    for index, guard in enumerate(project.own.guards):
        file = guard.own_file()
        if not file or project.root / file not in created:
            continue
        if earlier.get(guard.id) not in (None, "", file):
            raise UserError(
                f"{file} does not exist; until now the guard {guard.id} was in {earlier[guard.id]}.",
                where=project.document.where(("guards", index, guard.subject)),
                fix="Correct the path, or move the file.",
            )
        notes.append(f"{file} starts as an example. Write the guard {guard.id} into it.")
    return notes
