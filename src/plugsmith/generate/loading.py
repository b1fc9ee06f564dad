"""Reads a `Project` from the disk, with its team template."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from plugsmith.errors import UserError, shown
from plugsmith.generate.project import EMPTY_WIRING, Project, read_despite_conflicts
from plugsmith.layout import LOCK, WIRING
from plugsmith.spec import yamlfile
from plugsmith.spec.wiring import Wiring
from plugsmith.sync.history import last_committed_lock
from plugsmith.sync.lock import Lock, read_lock
from plugsmith.team.carrier import (
    HOOKED_PARTS,
    Carrier,
    is_portable,
)
from plugsmith.team.marketplace import SETTINGS, carrier_folder, workspace_of
from plugsmith.team.source import TemplateSource, parse_source
from plugsmith.team.template import Team, load_team

Loader = Callable[[TemplateSource, str | None], Team]


def read_project(root: Path) -> Project:
    """The project without its team template. A hand-written plugin gets an empty wiring."""
    root = root.resolve()
    lock = read_lock(root)
    if (root / WIRING).exists():
        lock = lock or last_committed_lock(root)
        text = yamlfile.read_bytes(root / WIRING, shown(root / WIRING))
    elif lock:
        fix = f"Restore it from git. To start over, delete {LOCK} too."
        raise UserError("is missing, and with it every guard.", where=shown(root / WIRING), fix=fix, status=1)
    else:
        text = EMPTY_WIRING
    return Project(root, read_despite_conflicts(root).name, text, lock or Lock())


def open_project(root: Path, load: Loader = load_team, carrier: Project | None = None) -> Project:
    """The project with its team template at the pinned commit. `carrier` stands for the one on the disk."""
    project = read_project(root)
    source, pin = project.named_template(), project.lock.template
    if pin and source != parse_source(pin.source, project.root):
        raise UserError(
            f"the plugin is pinned to the team template {pin.source}, and this no longer says so.",
            where=project.document.where(("template",)),
            fix=f"Put it back, or run plugin-sync {'--upgrade' if source else '--no-template'}.",
            status=1,
        )
    if not source:
        return project
    return project.following(team_at(project.root, source, pin.commit if pin else None, load, carrier))


def team_at(
    root: Path, source: TemplateSource, commit: str | None, load: Loader, carrier: Project | None = None
) -> Team:
    """The team template, as it applies to the plugin at `root`. A member takes its carrier's commit."""
    workspace = workspace_of(root)
    folder = carrier_folder(workspace) if workspace != root else None
    if root == (carrier.root if carrier else folder):
        return replace(load(source, commit), is_carrier=True)
    if folder and not carrier:
        carrier = open_carrier(workspace, load)
    if not carrier or not carrier.team:
        return load(source, commit)
    is_alike = carrier.team.source == source
    team = carrier.team if is_alike else load(source, commit)
    carried = {}
    for key in HOOKED_PARTS:
        # Equal words mean an equal part only if they name no file, or one that comes from the same template.
        required = getattr(team.policy.require, key) if is_alike else []
        carried[key] = [part for part in getattr(carrier.declared, key) if part in required or is_portable(part)]
    seen = Carrier(carrier.name, carrier.root, carrier.team.source, Wiring().model_copy(update=carried))
    return replace(team, carrier=seen, is_carrier=False)


def open_carrier(workspace: Path, load: Loader) -> Project | None:
    root = carrier_folder(workspace)
    if root is None:
        return None
    if not (root / WIRING).exists():
        raise UserError(
            f"the plugin that holds the policy is missing: {shown(root)} has no {WIRING}.",
            where=shown(workspace / SETTINGS),
            fix="Restore it from git, or correct `carrier` if it has moved. plugin-sync --carrier makes it anew.",
            status=1,
        )
    return open_project(root, load)
