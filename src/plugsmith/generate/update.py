"""Plan bringing a plugin in line with its `plugin.yaml`, its team template and this release of plugsmith."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from plugsmith.errors import UserError, shown
from plugsmith.generate.dangling import check_files, check_requests
from plugsmith.generate.loading import Loader, open_project, read_project, team_at
from plugsmith.generate.pipeline import Plan, PlannedFiles, plan_files, with_lock
from plugsmith.generate.project import Project, located
from plugsmith.generate.release import (
    competing_versions,
    content_digest,
    manifest_with_version,
    next_version,
    release_notes,
    with_listing,
)
from plugsmith.host.marketplace import CATALOG
from plugsmith.host.source import read_json
from plugsmith.layout import COMPILED_RULES
from plugsmith.spec import edit
from plugsmith.spec.wiring import FORMAT
from plugsmith.sync.files import Change, read
from plugsmith.sync.history import recorded_releases
from plugsmith.sync.lock import Release
from plugsmith.team.marketplace import SETTINGS, inherited_template, relist
from plugsmith.team.source import TemplateSource, reach_notes


@dataclass(frozen=True)
class Request:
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
    if request.moves_pin:
        project, rules, notes = _with_moved_pin(root, request)
    else:
        project, rules, notes = open_project(root, request.load, request.carrier), [], []
    competing = competing_versions(project.root)
    version = competing[-1] if competing else project.plugin.manifest["version"].value
    with located(project.document):
        project.check()
        planned = plan_files(project, edited_manifest=manifest_with_version(root, version) if competing else None)
        check_files(project, planned.changes)
    check_requests(project)
    notes += planned.notes + _guard_code_notes(project, planned.changes)
    alerts = []
    if competing:
        alerts = [f"Two branches have released {' and '.join(competing)}, and neither holds the other's changes."]
    elif _is_released_twice(project):
        alerts = ["Two branches have released different content under one version, so users would miss one."]
    if alerts:
        planned = _with_next_version(project, version, request.bump or "patch")
        notes += alerts + planned.notes
    elif request.bump:
        planned = _bumped(project, planned, request.bump, always=request.bump_unchanged)
        notes += planned.notes
    else:
        notes += release_notes(project, planned.changes)
    changes = planned.changes
    if project.workspace != project.root and all(change.path != project.workspace / CATALOG for change in changes):
        changes = changes + relist(project.workspace, project.name, None)
    changes = with_lock(project.root, *with_listing(project, changes, planned.lock))
    return Plan(project.root, changes, notes, rules, alerts, templated=bool(project.team))


def _bumped(project: Project, planned: PlannedFiles, level: str, *, always: bool) -> PlannedFiles:
    """The files with the next version, if what users get has changed. Its notes say what became of the version."""
    version = project.plugin.manifest["version"].value
    if version is None:
        return replace(planned, notes=["The plugin has no version to raise; Claude Code then goes by its git commit."])
    current = Release(version=str(version), digest=content_digest(project, planned.changes))
    if planned.lock.release == current and not always:
        return replace(planned, notes=[f"Nothing that users get has changed since {version}, so the version stays."])
    return _with_next_version(project, version, level)


def _is_released_twice(project: Project) -> bool:
    version = project.plugin.manifest["version"].value
    if project.lock.release is None or project.lock.release.version != version:
        return False
    return len({release.digest for release in recorded_releases(project.root) if release.version == version}) > 1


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
    """Record a new template at a marketplace's top, for the plugins that are yet to come."""
    if not request.template and not (request.no_template and (root / SETTINGS).exists()):
        return Plan(root, [])
    inherited_template(root)  # refuses a file that is not ours to edit
    source = request.load(request.template, None).source.written(root, root) if request.template else None
    before = read(root / SETTINGS)
    after = edit.assign(before or f"format: {FORMAT}\n".encode(), shown(root / SETTINGS), "template", source)
    return Plan(root, [Change(root / SETTINGS, before, after)], reach_notes(source))


def repinned(project: Project, request: Request) -> Project:
    source = None if request.no_template else request.template or project.named_template()
    return project.following(team_at(project.root, source, None, request.load, request.carrier) if source else None)


def _with_moved_pin(root: Path, request: Request) -> tuple[Project, list[tuple[str, str]], list[str]]:
    project = read_project(root)
    moved = repinned(project, request)
    pins = project.lock.template, moved.lock.template
    old, new = (pin.commit.removeprefix("folder-")[:8] if pin else "none" for pin in pins)
    before, after = (pin.required if pin else {} for pin in pins)
    rules = [] if moved.carrier else list(_changed_requirements(before, after))
    if old != new:
        note = f"The team template moves from {old} to {new}."
    else:
        note = f"The team template is current, at {new}." if moved.team else "The plugin has no team template."
    named_now = request.template and project.workspace == project.root
    return moved, rules, [note, *reach_notes(moved.own.template if named_now else None)]


def _changed_requirements(before: dict[str, str], after: dict[str, str]) -> Iterator[tuple[str, str]]:
    for part in before | after:
        if part not in before:
            yield "added", part
        elif part not in after:
            yield "removed", part
        elif before[part] != after[part]:
            yield "changed", part


def _guard_code_notes(project: Project, changes: list[Change]) -> list[str]:
    """A slip in a guard's path must not swap its code for the example."""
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
