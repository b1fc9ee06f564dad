"""Loads a team template at a commit: its policy.yaml, and the files that it gives to each plugin."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from plugsmith.compile.programs import PROJECT_DIR
from plugsmith.compile.rules import resolve_runs
from plugsmith.errors import UserError
from plugsmith.jsontext import Place
from plugsmith.spec import yamlfile
from plugsmith.spec.base import Part, Problem, build
from plugsmith.spec.consistency import check_names, check_wiring
from plugsmith.spec.policy import Policy, Required, W, with_required
from plugsmith.spec.wiring import Wiring
from plugsmith.sync.files import digest
from plugsmith.team.carrier import Carrier
from plugsmith.team.fetch import fetch
from plugsmith.team.layers import Layer, output_path
from plugsmith.team.locate import POLICY
from plugsmith.team.source import TemplateSource, without_credentials

_COPIER_SETTINGS = ("files/copier.yml", "files/copier.yaml")  # a template may not configure copier


@dataclass(frozen=True)
class Team:
    source: TemplateSource
    commit: str
    policy: Policy
    layer: Layer
    used_files: frozenset[str] = frozenset()  # those that the required parts name
    carrier: Carrier | None = None  # the plugin that holds the policy in this one's place
    is_carrier: bool = False

    def required_digests(self) -> dict[str, str]:
        """Hash each required part with its files, under a key such as "guard git".

        The lock keeps these, so that an upgrade can tell what changed even if the old commit is gone.
        """
        digests = {}
        for key, parts in self.policy.require:
            for part in parts:
                digests[f"{key.removesuffix('s')} {part.id}"] = self._digest_of(part)
        return digests

    def _digest_of(self, part: Part) -> str:
        written = part.written()
        content = json.dumps(written).encode()
        for name, file in self.layer.files.items():
            if output_path(name) in str(written):
                content += file.content
        return digest(content)


def load_team(source: TemplateSource, commit: str | None = None) -> Team:
    """Load the template at `commit`, or else at its latest."""
    is_pinned = commit is not None
    commit, files = fetch(source, commit)
    origin = without_credentials(source.location)
    document = yamlfile.refuse_empty(yamlfile.parse(files[POLICY].content, f"{origin}/{POLICY}"))
    try:
        policy = build(Policy, document)
    except UserError as error:
        if is_pinned:  # an earlier release accepted it, and mending the template does not move the pin
            error.fix = f"{error.fix} Commit that in the team template, and run plugin-sync --upgrade."
        raise
    templates = {}
    for name, file in files.items():
        if name.startswith("files/") and name not in _COPIER_SETTINGS:
            templates[name.removeprefix("files/")] = file
    seeds = {name: file for name, file in files.items() if name.startswith("seeds/")}
    used = _check_policy(policy, document, {output_path(name) for name in templates})
    # Whoever can edit a required guard's code can soften it, so every sync rewrites those files.
    layer = Layer(origin, templates, [*policy.manage, *used], seeds)
    return Team(source, commit, policy, layer, frozenset(used))


def _check_policy(policy: Policy, document: yamlfile.Document, shipped: set[str]) -> list[str]:
    """Refuse a policy that does not fit together, and list the files that its required parts use."""
    try:
        check_names(policy.defaults)
    except Problem as problem:
        raise problem.located(document, ("defaults",)) from None
    try:
        check_wiring(Wiring.model_construct(**dict(policy.require)), "", skills=None)
        return list(_files_used(policy.require, shipped))
    except Problem as problem:
        raise problem.located(document, ("require",)) from None


def under_policy(wiring: W, team: Team | None) -> W:
    """Add the parts that the team requires."""
    return with_required(wiring, team.policy.require) if team else wiring


def _files_used(required: Required, shipped: set[str]) -> Iterator[str]:
    named: dict[Place, str | None] = {}
    for index, guard in enumerate(required.guards):
        named["guards", index, guard.subject] = guard.own_file()
    for index, hook in enumerate(required.hooks):
        named["hooks", index, "context_file"] = hook.context_file
    for place, path in named.items():
        if path and path not in shipped:
            raise Problem(f"the template does not ship {path}.", f"Add files/{path} to it.", *place)
    yield from filter(None, named.values())
    for place, run in resolve_runs(required, shipped.__contains__).items():
        if run.script and run.script not in shipped:
            fix = f"Add files/{run.script} to it. A project's file is {PROJECT_DIR}{run.script}"
            raise Problem(f"the template does not ship {run.script}.", fix, *place, "run")
        yield from run.files
