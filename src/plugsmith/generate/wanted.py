"""From a project to the files that it should hold, each in its class."""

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
    project: Project, manifest: dict[str, Any], seeds: Sequence[Seed], *, new: bool, ci: str | None
) -> Wanted:
    """`new` is true for a plugin that plugin-new is making, and `ci` is the service that it gets a workflow for."""
    ours = built_in("plugin")
    hooks = hook_entries(project.rules)
    only_ours = (ours.paths - project.overlay_paths) | {seed.path for seed in seeds}

    def managed(path: str) -> bool:
        return path not in only_ours and any(layer.manages(path) for layer in project.overlays)

    def needed(path: str) -> bool:
        """Copier is slow to start, so a template that would change nothing is not rendered."""
        if path in SHARED:
            return path in project.overlay_paths or not (project.root / path).exists()
        if path in (CATALOG, *WORKFLOWS.values()) and project.workspace != project.root:
            return False  # the marketplace has its own
        if path in project.lock.seeded and not managed(path):
            return False
        return (new and path in _STARTERS) or path == WORKFLOWS.get(ci or "") or path not in only_ours

    data = _facts(project, manifest, new=new)
    data["hooks"] = hooks.get(HOOKS_FILE, {})
    data["seeds"] = [template_data(seed, project) for seed in seeds]
    layers = [built_in("parts"), ours] if seeds else [ours]
    rendered = render([*layers, *project.overlays], data, needed)
    _refuse_reserved(rendered, project.overlays)
    shared = shared_files(project, hooks, rendered)
    brought = {path: file for path, file in project.brought.items() if path not in rendered}
    files = {path: file for path, file in rendered.items() if path not in shared}
    own = {path: file for path, file in files.items() if not managed(path)}
    return Wanted(
        managed=_generated_files(project) | {path: file for path, file in files.items() if managed(path)},
        seeded=first_scenarios(project, files) | brought | own,
        shared=shared,
    )


def _generated_files(project: Project) -> dict[str, File]:
    contents = runtime_files(project.rules)
    contents[SCHEMA] = (TEMPLATES / SCHEMA).read_bytes()
    return {path: File(content) for path, content in contents.items()}


def first_scenarios(project: Project, rendered: Collection[str]) -> dict[str, File]:
    def needed(path: str) -> bool:
        return path not in project.lock.seeded and path not in rendered

    new_files = [path for path in rendered if not (project.root / path).exists()]
    of_hooks = hook_scenario_files(project.wiring.hooks, project.rules, new_files)
    texts = {path: text for path, text in of_hooks.items() if needed(path)}
    texts |= scenario_files(project.wiring.guards, project.rules, project.scope, needed)
    return {path: File(text.encode()) for path, text in texts.items()}


def _facts(project: Project, manifest: dict[str, Any], *, new: bool) -> dict[str, Any]:
    plugin = {"description": "", "version": "", "author": {"name": ""}} | manifest
    policy = project.team.policy if project.team else None
    guards = [with_every_key(guard) for guard in project.wiring.guards]
    return {
        "plugin": plugin,
        "manifest": manifest,
        "summary": as_markdown(str(plugin["description"])),
        "license": as_markdown(str(manifest.get("license", ""))),
        "wiring": project.wiring.model_dump(by_alias=True) | {"guards": guards},
        "marketplace": marketplace_name(project.root, project.name),
        # After the first run only the policy counts, or a managed file would differ from machine to machine.
        "plugsmith_source": plugsmith_source(policy) if new else policy_source(policy),
        "carrier": project.carrier.name if project.carrier else "",
        "host_version": REFERENCE,
    }


def _refuse_reserved(rendered: dict[str, File], overlays: Sequence[Layer]) -> None:
    for path in rendered:
        lower = path.lower()
        if lower in (WIRING, LOCK, SCHEMA) or lower.startswith((RUNTIME, STAGE)) or ".git" in lower.split("/"):
            where = overlays[-1].origin if overlays else WIRING
            raise UserError(f"{path} is not for a template to write.", where=where, fix="Remove it, or rename it.")
