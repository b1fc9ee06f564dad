"""From a project to the files that it should hold, each in its class."""

import re
from collections.abc import Sequence
from typing import Any

from plugsmith.compile.entries import hook_entries, runtime_files
from plugsmith.compile.scenarios import scenario_files
from plugsmith.errors import UserError
from plugsmith.generate import seeds
from plugsmith.generate.declarations import SHARED, shared_files
from plugsmith.generate.frontmatter import as_markdown
from plugsmith.generate.project import Project
from plugsmith.generate.render import render
from plugsmith.host.marketplace import CATALOG
from plugsmith.host.plugin import HOOKS_FILE
from plugsmith.host.versions import REFERENCE
from plugsmith.layout import RUNTIME
from plugsmith.spec.starting import Agent, Skill
from plugsmith.sync.apply import STAGE
from plugsmith.sync.files import LOCK, SCHEMA, WIRING, File, Wanted, read
from plugsmith.team.layers import TEMPLATES, Layer, built_in, read_recipe
from plugsmith.team.marketplace import marketplace_name
from plugsmith.team.settings import plugsmith_source

WORKFLOW = ".github/workflows/plugins.yml"


def wanted_files(
    project: Project, manifest: dict[str, Any], skills: Sequence[Skill], agents: Sequence[Agent], *, new: bool
) -> Wanted:
    """`skills` and `agents` are those being added; `new` is true for a plugin that plugin-new is making."""
    ours = built_in("plugin")
    overlays = [read_recipe(project.lock.recipe)[1]] if project.lock.recipe else []
    overlays += [project.team.layer] if project.team else []
    shipped = {path for layer in overlays for path in layer.paths}
    hooks = hook_entries(project.name, project.wiring)
    loops = seeds.loops(project, skills, agents, {*shipped, *ours.paths, *project.lock.seeded})
    only_ours = (ours.paths - shipped) | {part["path"] for parts in loops.values() for part in parts}
    starters = _starters(project, new=new, has_hooks=bool(hooks))

    def managed(path: str) -> bool:
        return path not in only_ours and any(layer.manages(path) for layer in overlays)

    def needed(path: str) -> bool:
        """Copier is slow to start, so a template that would change nothing is not rendered."""
        if path in only_ours and (loop := re.search(r"from (\w+) %\}", path)):
            return bool(loops[loop[1]])
        if path in SHARED:
            return path in shipped or not (project.root / path).exists()
        if path in (CATALOG, WORKFLOW) and project.workspace != project.root:
            return False  # the marketplace has its own
        return managed(path) or (path not in project.lock.seeded and (path in starters or path not in only_ours))

    data = loops | _facts(project, manifest, new=new) | {"hooks": hooks.get(HOOKS_FILE, {})}
    rendered = render([ours, *overlays], data, needed)
    _refuse_reserved(rendered, overlays)
    shared = shared_files(project, hooks, rendered)
    files = {path: file for path, file in rendered.items() if path not in shared}
    runtime = runtime_files(project.name, project.wiring, project.skills)
    scenarios = scenario_files(
        project.name, project.wiring, project.skills, lambda path: path not in project.lock.seeded
    )
    return Wanted(
        managed={path: File(content) for path, content in runtime.items()}
        | {SCHEMA: File((TEMPLATES / SCHEMA).read_bytes())}
        | {path: file for path, file in files.items() if managed(path)},
        seeded={path: File(text.encode()) for path, text in scenarios.items() if path not in files}
        | {path: file for path, file in files.items() if not managed(path)},
        shared=shared,
    )


def _starters(project: Project, *, new: bool, has_hooks: bool) -> set[str]:
    """Which of our repository files it gets. A hand-written plugin has made its own choice of them."""
    if new:
        return {CATALOG, WORKFLOW, "README.md", ".gitattributes"}
    pinned = b"* text=auto eol=lf" in (read(project.root / ".gitattributes") or b"")
    pinned = pinned or ".gitattributes" in project.lock.seeded
    return {"hooks/.gitattributes"} if has_hooks and not pinned else set()


def _facts(project: Project, manifest: dict[str, Any], *, new: bool) -> dict[str, Any]:
    plugin = {"description": "", "version": "", "author": {"name": ""}} | manifest
    policy = project.team.policy if project.team else None
    return {
        "plugin": plugin,
        "manifest": manifest,
        "summary": as_markdown(str(plugin["description"])),
        "wiring": project.wiring.model_dump(by_alias=True),
        "marketplace": marketplace_name(project.root, project.name),
        # After the first run only the policy counts, or a managed file would differ from machine to machine.
        "plugsmith_source": plugsmith_source(policy) if new else (policy and policy.plugsmith) or "",
        "host_version": REFERENCE,
    }


def _refuse_reserved(rendered: dict[str, File], overlays: Sequence[Layer]) -> None:
    for path in rendered:
        lower = path.lower()
        if lower in (WIRING, LOCK, SCHEMA) or lower.startswith((RUNTIME, STAGE)) or ".git" in lower.split("/"):
            where = overlays[-1].origin if overlays else WIRING
            raise UserError(f"{path} is not for a template to write.", where=where, fix="Remove it, or rename it.")
