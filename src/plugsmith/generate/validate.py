"""Refuses a project whose parts do not fit together, or name something that is not there."""

from collections.abc import Iterator, Sequence

from plugsmith.compile.references import (
    BrokenReference,
    broken_references,
    missing_file,
    requested_actions,
    unknown_action,
)
from plugsmith.compile.rules import resolve_part_run, resolve_runs
from plugsmith.errors import DanglingError
from plugsmith.generate.project import Project
from plugsmith.host.links import preloads
from plugsmith.jsontext import Place
from plugsmith.spec.base import DanglingName, Problem
from plugsmith.spec.consistency import check_preloads, check_wiring
from plugsmith.spec.kinds import KINDS
from plugsmith.spec.wiring import Wiring
from plugsmith.sync.files import PlannedChange


def check_project(project: Project) -> None:
    """Raise a `Problem` with its place in plugin.yaml, if the parts do not fit together."""
    check_wiring(project.with_all_options(project.own), project.name, project.skills)
    resolve_runs(project.own, project.has_file)
    _check_preloaded_skills(project, project.own)
    in_force = project.in_force
    try:
        resolve_runs(project.declared, project.has_file)
        _check_preloaded_skills(project, project.declared)
        _check_preloaded_skills(project, in_force)
    except Problem as problem:  # The plugin's own parts have passed, so this is one of the team's.
        raise Problem(problem.what, problem.fix, "template") from None


def check_files(project: Project, changes: Sequence[PlannedChange], only: Place | None = None) -> None:
    """Refuse changes after which a part would name a missing or unusable file or skill.

    With `only`, just the part at that place in plugin.yaml is looked at.
    """
    for broken in _broken_after(project, changes):
        own_names = [part.id for part in getattr(project.own, broken.key)]
        place: Place = ("template",)
        if broken.part in own_names:
            place = (broken.key, own_names.index(broken.part))
        if only in (None, place):
            raise DanglingName(broken.what, broken.fix, *place)


def check_requests(project: Project) -> None:
    """Refuse a skill or an agent that requests an action which the plugin does not have."""
    actions = [action.name for action in project.wiring.actions]
    for name, span in requested_actions(project.plugin.components):
        if name not in actions:
            what, fix = unknown_action(name, actions)
            raise DanglingError(what, fix=fix, where=span.source.where(span.start))


def _check_preloaded_skills(project: Project, wiring: Wiring) -> None:
    if any(guard.guarded_skills()[0] for guard in wiring.guards):
        by_agent = {}
        for agent in project.plugin.agents:
            by_agent[agent.name] = [name for name, _ in preloads(agent)]
        check_preloads(by_agent, wiring, project.name)


def _broken_after(project: Project, changes: Sequence[PlannedChange]) -> Iterator[BrokenReference]:
    coming = {change.path: change.after for change in changes if change.is_write}

    def read(relative: str) -> bytes | None:
        path = project.root / relative
        if path in coming:
            return coming[path]
        return path.read_bytes() if path.is_file() else None

    yield from broken_references(project.rules, read, project.skills)
    for kind in (KINDS["mcp"], KINDS["lsp"]):
        for server in getattr(project.wiring, kind.key):
            for path in resolve_part_run(server, project.has_file).files:
                if read(path) is None:
                    what, fix = missing_file(path)
                    what = f"the {kind.noun} {server.name} cannot work: {what}"
                    yield BrokenReference(kind.key, server.name, path, what, fix)
