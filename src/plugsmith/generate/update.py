"""Plan bringing a plugin in line with its `plugin.yaml`, its team template and this release of plugsmith."""

from dataclasses import dataclass
from pathlib import Path

from plugsmith import jsontext
from plugsmith.errors import UserError, shown
from plugsmith.generate.pipeline import Plan, manifest_text, plan_files, with_lock
from plugsmith.generate.project import Loader, Project, located, open_project, read_project
from plugsmith.generate.release import content_digest, next_version, release_notes
from plugsmith.host.source import read_json
from plugsmith.layout import COMPILED_RULES
from plugsmith.spec import edit
from plugsmith.spec.wiring import FORMAT
from plugsmith.sync.files import Change, read
from plugsmith.sync.lock import Release
from plugsmith.team.marketplace import SETTINGS, inherited_template, relist
from plugsmith.team.source import TemplateSource, reach_notes


@dataclass(frozen=True)
class Request:
    load: Loader
    upgrade: bool = False
    template: TemplateSource | None = None
    no_template: bool = False
    bump: bool = False

    @property
    def moves_pin(self) -> bool:
        return self.upgrade or self.no_template or self.template is not None


def plan_sync(root: Path, request: Request) -> Plan:
    project, rules, notes = (
        _repinned(root, request) if request.moves_pin else (open_project(root, request.load), [], [])
    )
    with located(project.document):
        project.check()
    changes, lock = plan_files(project)
    version = project.plugin.manifest["version"].value
    if not request.bump:
        notes += release_notes(project, changes)
    elif version is None:
        notes.append("The plugin has no version to raise; Claude Code then goes by its git commit.")
    elif lock.release == Release(version=str(version), digest=content_digest(project.root, changes)):
        notes.append(f"Nothing that users get has changed since {version}, so the version stays.")
    else:
        raised = next_version(project.root, version)
        changes, lock = plan_files(project, edited_manifest=jsontext.put(manifest_text(project), ("version",), raised))
        release = Release(version=raised, digest=content_digest(project.root, changes))
        lock = lock.model_copy(update={"release": release})
        changes += relist(project.workspace, project.name, raised)
        notes.append(f"The version rises from {version} to {raised}.")
    notes += _guard_code_notes(project, changes)
    return Plan(project.root, with_lock(project.root, changes, lock), notes, rules, templated=bool(project.team))


def plan_marketplace(root: Path, request: Request) -> Plan:
    """Record a new template at a marketplace's top, for the plugins that are yet to come."""
    if not request.template and not (request.no_template and (root / SETTINGS).exists()):
        return Plan(root, [])
    inherited_template(root)  # refuses a file that is not ours to edit
    source = request.load(request.template, None).source.written(root, root) if request.template else None
    before = read(root / SETTINGS)
    after = edit.assign(before or f"format: {FORMAT}\n".encode(), shown(root / SETTINGS), "template", source)
    return Plan(root, [Change(root / SETTINGS, before, after)], reach_notes(source))


def _repinned(root: Path, request: Request) -> tuple[Project, list[tuple[str, str]], list[str]]:
    project = read_project(root)
    source = None if request.no_template else request.template or project.named_template()
    moved = project.following(request.load(source, None) if source else None)
    pins = project.lock.template, moved.lock.template
    old, new = (pin.commit.removeprefix("folder-")[:8] if pin else "none" for pin in pins)
    before, after = (pin.required if pin else {} for pin in pins)
    rules = [
        ("added" if part not in before else "removed" if part not in after else "changed", part)
        for part in before | after
        if before.get(part) != after.get(part)
    ]
    if old != new:
        note = f"The team template moves from {old} to {new}."
    else:
        note = f"The team template is current, at {new}." if source else "The plugin has no team template."
    named_now = request.template and project.workspace == project.root
    return moved, rules, [note, *reach_notes(moved.own.template if named_now else None)]


def _guard_code_notes(project: Project, changes: list[Change]) -> list[str]:
    """A slip in a guard's path must not swap its code for the example."""
    created = {change.path for change in changes if change.before is None}
    compiled = read_json(project.root / COMPILED_RULES).top["guards"].items
    earlier = {guard["name"].text: guard["python"].text for guard in compiled}
    notes = []
    for index, guard in enumerate(project.own.guards):
        if not guard.python or (project.root / guard.python).exists():
            continue
        if earlier.get(guard.id) not in (None, "", guard.python):
            raise UserError(
                f"{guard.python} does not exist; until now the guard {guard.id} was in {earlier[guard.id]}.",
                where=project.document.where(("guards", index, "python")),
                fix="Correct the path, or move the file.",
            )
        if project.root / guard.python in created:
            notes.append(f"{guard.python} starts as an example. Write the guard {guard.id} into it.")
        else:
            notes.append(f"{guard.python} is missing, so the guard {guard.id} blocks every call. Restore the file.")
    return notes
