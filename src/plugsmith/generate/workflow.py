"""Plans `plugin-sync --ci`: this release's CI workflow for a plugin, a marketplace or a template."""

import re
from pathlib import Path

from plugsmith.generate.ci import WORKFLOWS, source_notes
from plugsmith.generate.loading import open_project
from plugsmith.generate.render import render
from plugsmith.host.discover import is_marketplace, is_plugin
from plugsmith.host.versions import REFERENCE
from plugsmith.sync.files import PlannedChange, digest, read
from plugsmith.team.layers import built_in
from plugsmith.team.marketplace import inherited_template
from plugsmith.team.settings import plugsmith_source
from plugsmith.team.source import TemplateSource
from plugsmith.team.template import Team, load_team

_PINNED_SOURCE = re.compile(
    rb"""^[ ]* PLUGSMITH_SOURCE: [ ]* ["']? (?P<url> git\+ (?!file:) [^\s"']+ )""",
    re.MULTILINE | re.VERBOSE,
)


def workflow_change(top: Path, ci: str) -> tuple[PlannedChange, list[str]]:
    """Return the change and its notes. A workflow that exists and differs is a conflict."""
    kind, team = _kind_and_team(top)
    path = WORKFLOWS[ci]
    source = _pinned_source(top, path) or plugsmith_source(team.policy if team else None)
    data = {kind: {}, "plugsmith_source": source, "host_version": REFERENCE}
    content = render([built_in(kind)], data, lambda each: each == path)[path].content
    before = read(top / path)
    if before is not None and digest(before) == digest(content):
        return PlannedChange(top / path, before, before), []
    change = PlannedChange(top / path, before, content, conflict=before is not None)
    return change, source_notes(ci, source)


def _kind_and_team(top: Path) -> tuple[str, Team | None]:
    if is_plugin(top):
        return "plugin", open_project(top).team
    if is_marketplace(top):
        source = inherited_template(top)
        return "marketplace", load_team(source) if source else None
    return "template", load_team(TemplateSource(str(top), is_working_tree=True))


def _pinned_source(top: Path, first: str) -> str:
    """Find where the present workflows install plugsmith from, so that a new one does the same."""
    for path in (first, *WORKFLOWS.values()):
        found = _PINNED_SOURCE.search(read(top / path) or b"")
        if found:
            return found["url"].decode(errors="replace")
    return ""
