"""Makes a sample plugin from a team template's working tree, in a scratch folder.

A template is checked and tested through that plugin. What is found there is reported at the
template's file that it comes from.
"""

import contextlib
import os
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from plugsmith.errors import UserError, shown, split_where
from plugsmith.generate.create import plan_plugin
from plugsmith.host.source import list_folder
from plugsmith.spec.base import build
from plugsmith.spec.scenario import FOLDER
from plugsmith.spec.starting import Spec
from plugsmith.spec.yamlfile import Document
from plugsmith.sync.apply import apply
from plugsmith.sync.files import PlannedChange
from plugsmith.team.locate import POLICY
from plugsmith.team.source import TemplateSource
from plugsmith.team.template import Team, load_team

NAME = "sample"
# The template's scenario files get this prefix in the sample, so that none replaces a guard's.
_OWN_SCENARIOS = f"{FOLDER}/template."
# These templates are used only for a new skill or agent, so the sample gets one to try them.
_SEEDED_PARTS = {
    "seeds/SKILL.md.jinja": (
        "skills",
        {"name": "sample-skill", "description": "Use it to try the team's template."},
    ),
    "seeds/agent.md.jinja": (
        "agents",
        {"name": "sample-agent", "description": "Tries the template.", "tools": ["Read"]},
    ),
}


@dataclass(frozen=True)
class Sample:
    template: Path
    root: Path
    team: Team

    def origin(self, path: Path) -> Path:
        """Find the template's file that a file of the sample comes from, or else name the policy."""
        relative = Path(os.path.relpath(path, self.root)).as_posix()
        candidates = [f"files/{relative}.jinja", f"files/{relative}"]
        if re.fullmatch(r"skills/[^/]+/SKILL\.md", relative):
            candidates.append("seeds/SKILL.md.jinja")
        if relative.startswith(_OWN_SCENARIOS):
            candidates.append(f"{FOLDER}/{relative.removeprefix(_OWN_SCENARIOS)}")
        if relative.startswith("agents/"):
            candidates.append("seeds/agent.md.jinja")
        for name in candidates:
            if os.path.exists(self.template / name):
                return self.template / name
        return self.template / POLICY

    def where(self, place: str) -> str:
        """Turn a `file:line` of the sample into one of the template. Only a plain copy keeps its line."""
        file, line = split_where(place)
        path = Path(os.path.abspath(file))
        if not path.is_relative_to(self.root):
            return place
        origin = self.origin(path)
        if origin == self.template / POLICY and path.parent == self.root / FOLDER:
            return f"{shown(origin)} ({path.stem})"
        if line and self.is_copy(path):
            return f"{shown(origin)}:{line}"
        return shown(origin)

    def is_copy(self, path: Path) -> bool:
        origin = self.origin(path)
        return origin.is_file() and path.is_file() and origin.read_bytes() == path.read_bytes()


@contextlib.contextmanager
def sample_plugin(template: Path) -> Iterator[Sample]:
    """Yield the sample. An error that is raised while it is in use names the template's file."""
    try:
        team = load_team(TemplateSource(str(template), is_working_tree=True))
    except UserError as error:
        error.where = _as_local_path(error.where, template)
        raise
    with tempfile.TemporaryDirectory(prefix="plugsmith-") as scratch:
        sample = Sample(template, Path(scratch).resolve() / NAME, team)
        try:
            _write_sample(sample)
            yield sample
        except UserError as error:
            if error.where:
                error.where = _as_local_path(sample.where(error.where), template)
            raise


def _write_sample(sample: Sample) -> None:
    values: dict[str, object] = {"name": NAME}
    if not sample.team.policy.defaults.description:
        values["description"] = "What this team template gives to every plugin."
    for seed, (key, part) in _SEEDED_PARTS.items():
        if seed in sample.team.layer.includes:
            values[key] = [part]
    document = Document(values, shown(sample.template / POLICY))
    plan = plan_plugin(sample.root, build(Spec, document), document, sample.team, None)
    changes = [change for change in plan.changes if change.path.is_relative_to(sample.root)]
    for entry in list_folder(sample.template / FOLDER):
        is_yaml = entry.name.lower().endswith((".yaml", ".yml"))
        if is_yaml and not entry.name.startswith(".") and entry.is_file():
            copy = sample.root / (_OWN_SCENARIOS + entry.name)
            changes.append(PlannedChange(copy, None, Path(entry).read_bytes()))
    apply(sample.root, changes, NAME)


def _as_local_path(where: str, template: Path) -> str:
    """Turn "policy.yaml:3 in /the/template" into a path from the current folder."""
    if where.endswith(f" in {template}"):
        where = str(template / where.removesuffix(f" in {template}"))
    file, line = split_where(where)
    if not Path(file).is_relative_to(template):
        return where
    return f"{shown(Path(file))}:{line}" if line else shown(Path(file))
