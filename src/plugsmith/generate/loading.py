"""Reads a `Project` from the disk, and fetches its team template.

The lock "pins" the template to one commit. In a marketplace one plugin, the "carrier", may run the
parts that the template requires for all the others, which then follow its commit.
"""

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
from plugsmith.team.marketplace import SETTINGS, carrier_folder, inherited_template, workspace_of
from plugsmith.team.source import TemplateSource, parse_source, without_credentials
from plugsmith.team.template import Team, load_team

# Fetches a team template at a commit, or at its latest for None.
Loader = Callable[[TemplateSource, str | None], Team]


def read_project(root: Path) -> Project:
    """Read the project without its team template. A hand-written plugin gets an empty wiring."""
    root = root.resolve()
    lock = read_lock(root)
    if (root / WIRING).exists():
        lock = lock or last_committed_lock(root)
        text = yamlfile.read_bytes(root / WIRING, shown(root / WIRING))
    elif lock:
        fix = f"Restore it from git. To start over, delete {LOCK} too."
        what = "is missing, and with it every guard."
        raise UserError(what, where=shown(root / WIRING), fix=fix, status=1)
    else:
        text = EMPTY_WIRING
    return Project(root, read_despite_conflicts(root).name, text, lock or Lock())


def open_project(root: Path, load: Loader = load_team, carrier: Project | None = None) -> Project:
    """Read the project with its team template at the pinned commit.

    A command that also changes the carrier passes it as it is to be.
    """
    project = read_project(root)
    source = named_template(project)
    pin = project.lock.template
    if pin and source != parse_source(pin.source, project.root):
        flag = "--upgrade" if source else "--no-template"
        raise UserError(
            f"the plugin is pinned to the team template {pin.source}, and this no longer says so.",
            where=project.document.where(("template",)),
            fix=f"Put it back, or run plugin-sync {flag}.",
            status=1,
        )
    if not source:
        return project
    commit = pin.commit if pin else None
    return project.with_team(team_at(project.root, source, commit, load, carrier))


def named_template(project: Project) -> TemplateSource | None:
    """Return the template that plugin.yaml names, or else the marketplace's."""
    named = project.own.template
    # A carrier always follows its marketplace.
    if not named or project.root == carrier_folder(project.workspace):
        return inherited_template(project.workspace)
    if without_credentials(named) != named:
        raise UserError(
            "the template's URL holds credentials.",
            where=project.document.where(("template",)),
            fix="Remove them; git's credential helper or an SSH key can supply them.",
        )
    return parse_source(named, project.root)


def team_at(
    root: Path, source: TemplateSource, commit: str | None, load: Loader, carrier: Project | None = None
) -> Team:
    """Load the team template as it applies to the plugin at `root`."""
    workspace = workspace_of(root)
    carrier_root = None
    if carrier:
        carrier_root = carrier.root
    elif workspace != root:
        carrier_root = carrier_folder(workspace)
    if root == carrier_root:
        return replace(load(source, commit), is_carrier=True)
    if carrier_root and not carrier:
        carrier = open_carrier(workspace, load)
    if not carrier or not carrier.team:
        return load(source, commit)
    team = carrier.team if carrier.team.source == source else load(source, commit)
    return replace(team, carrier=_describe_carrier(carrier, source), is_carrier=False)


def _describe_carrier(carrier: Project, member_source: TemplateSource) -> Carrier:
    """Collect the parts that the carrier can run in the place of a member with this template."""
    assert carrier.team
    carried = {}
    for key in HOOKED_PARTS:
        # Two parts that read alike do the same only if they name no file, or the same template's.
        required = []
        if carrier.team.source == member_source:
            required = getattr(carrier.team.policy.require, key)
        parts = getattr(carrier.declared, key)
        carried[key] = [part for part in parts if part in required or is_portable(part)]
    wiring = Wiring().model_copy(update=carried)
    return Carrier(carrier.name, carrier.root, carrier.team.source, wiring)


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
