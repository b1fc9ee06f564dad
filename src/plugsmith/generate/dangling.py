"""Refuses a plan that would leave a part naming something that is not there, or that cannot be used."""

from collections.abc import Iterator, Sequence

from plugsmith.compile.references import (
    BrokenReference,
    broken_references,
    missing_file,
    requested_actions,
    unknown_action,
)
from plugsmith.compile.rules import resolve_part_run
from plugsmith.errors import DanglingError, shown
from plugsmith.generate.project import Project
from plugsmith.jsontext import Place
from plugsmith.spec.base import DanglingName
from plugsmith.spec.kinds import KINDS
from plugsmith.sync.files import Change


def check_files(project: Project, changes: Sequence[Change], only: Place | None = None) -> None:
    """With `only`, just the part at that place in plugin.yaml counts, so that parts can be mended one at a time."""
    for broken in _broken_after(project, changes):
        names = [part.id for part in getattr(project.own, broken.key)]
        place: Place = (broken.key, names.index(broken.part)) if broken.part in names else ("template",)
        if only in (None, place):
            raise DanglingName(broken.what, broken.fix, *place)


def check_requests(project: Project) -> None:
    actions = [action.name for action in project.wiring.actions]
    for name, span in requested_actions(project.plugin.components):
        if name not in actions:
            what, fix = unknown_action(name, actions)
            line, _ = span.source.position(span.start)
            raise DanglingError(what, fix=fix, where=f"{shown(span.source.path)}:{line}")


def _broken_after(project: Project, changes: Sequence[Change]) -> Iterator[BrokenReference]:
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
