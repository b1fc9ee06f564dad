"""Renders and compiles the files that a project should have.

Each is managed (always renewed), seeded (written once) or shared (merged); see `sync/files.py`.
"""

from collections.abc import Collection, Sequence
from typing import Any

from plugsmith.compile.entries import hook_entries
from plugsmith.compile.hook_scenarios import hook_scenario_files
from plugsmith.compile.runtime_files import runtime_files
from plugsmith.compile.scenarios import scenario_files
from plugsmith.errors import UserError
from plugsmith.generate.ci import WORKFLOWS
from plugsmith.generate.declarations import SHARED, shared_files
from plugsmith.generate.frontmatter import as_markdown
from plugsmith.generate.project import Project
from plugsmith.generate.render import render
from plugsmith.generate.seeds import Seed, template_data
from plugsmith.host.marketplace import CATALOG
from plugsmith.host.plugin import HOOKS_FILE
from plugsmith.host.versions import REFERENCE
from plugsmith.layout import LOCK, RUNTIME, SCHEMA, WIRING
from plugsmith.spec.guards import with_every_key
from plugsmith.sync.apply import STAGE
from plugsmith.sync.files import File, Wanted
from plugsmith.team.layers import TEMPLATES, Layer, built_in
from plugsmith.team.marketplace import marketplace_name
from plugsmith.team.settings import plugsmith_source, policy_source

# The files of a new repository. A hand-written plugin has made its own choice of them.
_STARTERS = (CATALOG, "README.md", ".gitattributes", ".gitignore")


def wanted_files(
    project: Project, manifest: dict[str, Any], seeds: Sequence[Seed], *, is_new: bool, ci: str | None
) -> Wanted:
    """`is_new` is true in plugin-new, and `ci` is the service that the plugin gets a workflow for."""
    hooks = hook_entries(project.rules)
    data = _template_variables(project, manifest, is_new=is_new)
    data["hooks"] = hooks.get(HOOKS_FILE, {})
    data["seeds"] = [template_data(seed, project) for seed in seeds]
    layers = [built_in("plugin"), *project.overlays]
    if seeds:
        layers.insert(0, built_in("parts"))
    choice = _TemplateChoice(project, seeds, is_new=is_new, ci=ci)
    rendered = render(layers, data, choice.is_needed)
    _refuse_reserved(rendered, project.overlays)
    shared = shared_files(project, hooks, rendered)
    files = {path: file for path, file in rendered.items() if path not in shared}
    managed = _generated_files(project)
    seeded = _first_scenarios(project, files)
    seeded |= {path: file for path, file in project.brought.items() if path not in rendered}
    for path, file in files.items():
        if choice.is_managed(path):
            managed[path] = file
        else:
            seeded[path] = file
    return Wanted(managed, seeded, shared)


class _TemplateChoice:
    """Decides which templates a command renders, and which of their files are managed."""

    def __init__(self, project: Project, seeds: Sequence[Seed], *, is_new: bool, ci: str | None) -> None:
        self.project = project
        # The files that come from our templates, and not from a recipe's or the team's.
        self.built_in = built_in("plugin").paths - project.overlay_paths
        self.built_in |= {seed.path for seed in seeds}
        self.requested = {WORKFLOWS[ci]} if ci in WORKFLOWS else set()
        if is_new:
            self.requested.update(_STARTERS)

    def is_managed(self, path: str) -> bool:
        if path in self.built_in:
            return False
        return any(layer.manages(path) for layer in self.project.overlays)

    def is_needed(self, path: str) -> bool:
        """Copier is slow to start, so a template that would change nothing is not rendered."""
        project = self.project
        if path in SHARED:
            return path in project.overlay_paths or not (project.root / path).exists()
        if project.is_in_marketplace and path in (CATALOG, *WORKFLOWS.values()):
            return False  # The marketplace has its own.
        if path in project.lock.seeded and not self.is_managed(path):
            return False
        return path in self.requested or path not in self.built_in


def _generated_files(project: Project) -> dict[str, File]:
    contents = runtime_files(project.rules)
    contents[SCHEMA] = (TEMPLATES / SCHEMA).read_bytes()
    return {path: File(content) for path, content in contents.items()}


def _first_scenarios(project: Project, rendered: Collection[str]) -> dict[str, File]:
    def needed(path: str) -> bool:
        return path not in project.lock.seeded and path not in rendered

    new_files = [path for path in rendered if not (project.root / path).exists()]
    of_hooks = hook_scenario_files(project.wiring.hooks, project.rules, new_files)
    texts = {path: text for path, text in of_hooks.items() if needed(path)}
    texts |= scenario_files(project.wiring.guards, project.rules, project.scope, needed)
    return {path: File(text.encode()) for path, text in texts.items()}


def _template_variables(project: Project, manifest: dict[str, Any], *, is_new: bool) -> dict[str, Any]:
    plugin = {"description": "", "version": "", "author": {"name": ""}} | manifest
    policy = project.team.policy if project.team else None
    # Later only the policy counts, or a managed file would differ from machine to machine.
    source = plugsmith_source(policy) if is_new else policy_source(policy)
    guards = [with_every_key(guard) for guard in project.wiring.guards]
    return {
        "plugin": plugin,
        "manifest": manifest,
        "summary": as_markdown(str(plugin["description"])),
        "license": as_markdown(str(manifest.get("license", ""))),
        "wiring": project.wiring.model_dump(by_alias=True) | {"guards": guards},
        "marketplace": marketplace_name(project.root, project.name),
        "plugsmith_source": source,
        "carrier": project.carrier.name if project.carrier else "",
        "host_version": REFERENCE,
    }


def _refuse_reserved(rendered: dict[str, File], overlays: Sequence[Layer]) -> None:
    for path in rendered:
        lower = path.lower()
        is_ours = lower in (WIRING, LOCK, SCHEMA) or lower.startswith((RUNTIME, STAGE))
        if is_ours or ".git" in lower.split("/"):
            where = overlays[-1].origin if overlays else WIRING
            what = f"{path} is not for a template to write."
            raise UserError(what, where=where, fix="Remove it, or rename it.")
