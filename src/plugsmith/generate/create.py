"""Plan a new plugin, marketplace or team template."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from plugsmith.errors import UserError, shown
from plugsmith.generate.ci import is_for_another_ci, source_notes
from plugsmith.generate.dangling import check_files
from plugsmith.generate.frontmatter import as_markdown
from plugsmith.generate.pipeline import Plan, plan_files, with_lock
from plugsmith.generate.project import EMPTY_WIRING, Project, located
from plugsmith.generate.release import content_digest, with_listing
from plugsmith.generate.render import render
from plugsmith.git import ask_git
from plugsmith.host.marketplace import CATALOG
from plugsmith.host.names import is_reserved_marketplace
from plugsmith.host.plugin import MANIFEST
from plugsmith.host.versions import REFERENCE
from plugsmith.spec import edit
from plugsmith.spec.base import Model, Problem
from plugsmith.spec.consistency import check_starting, check_wiring
from plugsmith.spec.guards.preset import PresetGuard
from plugsmith.spec.kinds import KINDS
from plugsmith.spec.policy import Recipe, Required
from plugsmith.spec.presets import PRESETS
from plugsmith.spec.starting import Author, Spec, Starting
from plugsmith.spec.wiring import MANIFEST_KEYS, Wiring
from plugsmith.spec.yamlfile import Document
from plugsmith.sync.apply import STAGE
from plugsmith.sync.files import Change, File
from plugsmith.sync.lock import Lock, Release
from plugsmith.team.layers import built_in, read_recipe
from plugsmith.team.marketplace import carrier_name, register
from plugsmith.team.settings import plugsmith_source
from plugsmith.team.source import reach_notes
from plugsmith.team.template import Team, under_policy


def check_vacant(root: Path) -> None:
    """A fresh `git init` or clone of an empty repository counts as vacant."""
    if root.exists() and (not root.is_dir() or {path.name for path in root.iterdir()} - {".git", ".DS_Store", STAGE}):
        fix = "Choose a new or empty folder. To add to a plugin that exists, run plugin-add in it."
        raise UserError("exists already and is not empty.", where=shown(root), fix=fix)


def default_folder(name: str) -> Path:
    """At a marketplace's top, plugins go into plugins/."""
    return Path("plugins", name) if Path(CATALOG).exists() and not Path(MANIFEST).exists() else Path(name)


def default_parts(team: Team | None, recipe: str | None = None) -> dict[str, list[dict[str, str]]]:
    """What `--yes` gives, and the wizard proposes, beside what the team requires."""
    if recipe and not read_recipe(recipe)[0].default_guards:
        return {}
    if team and team.carrier:  # every member would run them again; what all should have belongs in the policy
        return {"guards": [], "detectors": []}
    required = team.policy.require if team else Required()
    taken = {guard.id for guard in required.guards}
    taken |= {guard.preset for guard in required.guards if isinstance(guard, PresetGuard)}
    presets = [name for name, preset in PRESETS.items() if preset.about.is_default and name not in taken]
    return {
        "guards": [{"preset": name} for name in presets],
        "detectors": [] if required.detectors else [{"name": "usage"}],
    }


def default_author(team: Team | None, name: str) -> Author:
    if team and team.policy.defaults.author:
        return team.policy.defaults.author
    if user := ask_git("config", "user.name"):
        return Author(name=user, email=ask_git("config", "user.email") or None)
    return Author(name=f"The {name} maintainers")


def author_text(author: Author) -> str:
    return f"{author.name} <{author.email}>" if author.email else author.name


def default_description(kind: str, team: Team | None, recipe: str | None, *, has_guards: bool = True) -> str:
    from_team = team.policy.defaults.description if team and kind == "plugin" else None
    usual = {"marketplace": "The team's plugins for Claude Code.", "template": "The team's rules for its plugins."}
    from_recipe = recipe and read_recipe(recipe)[0].description
    usual["plugin"] = "Guards and skills for Claude Code." if has_guards else "A plugin for Claude Code."
    return from_recipe or from_team or usual[kind]


def whole_spec(spec: Spec, document: Document, team: Team | None, recipe: str | None) -> Spec:
    """The spec with its recipe's parts and all defaults, once it fits together. `document` is where it was written."""
    with located(document):
        if recipe:
            _refuse_replacing(spec, read_recipe(recipe)[0])
        spec = _with_defaults(spec, "plugin", team, recipe)
        names = [skill.name for skill in spec.skills]
        check_wiring(spec, spec.name, names)
        check_starting(spec, under_policy(spec, team), spec.name, names)
    return spec


def plan_plugin(
    root: Path,
    spec: Spec,
    document: Document,
    team: Team | None,
    recipe: str | None,
    brought: dict[str, File] | None = None,
    ci: str | None = None,
) -> Plan:
    spec = whole_spec(spec, document, team, recipe)
    own = Wiring.model_construct(**{key: getattr(spec, key) for key in Wiring.model_fields if key != "template"})
    names = tuple(skill.name for skill in spec.skills)
    project = Project(root, spec.name, EMPTY_WIRING, Lock(recipe=recipe and recipe.lower()), new_skills=names)
    project = replace(project, brought=brought or {}).following(team)
    sections = [edit.dump({key: value}) for key, value in own.written().items()]
    project = replace(project, text=project.text + "".join(f"\n{section}" for section in sections).encode())
    parts = [part for key in dict.fromkeys(kind.key for kind in KINDS.values()) for part in getattr(spec, key)]
    with located(document):
        project.check()
        check_starting(spec, project.in_force, spec.name, names)  # a member lacks the options that its carrier has
        planned = plan_files(project, added=parts, new=_manifest(spec), ci=ci)
        check_files(project, planned.changes)
    changes = planned.changes
    release = Release(version=spec.version, digest=content_digest(project, changes))
    if project.workspace != root:
        changes.append(register(project.workspace, root, spec.name, spec.description or ""))
    changes, lock = with_listing(project, changes, planned.lock.model_copy(update={"release": release}))
    notes = planned.notes
    if project.workspace == root:
        notes += _ci_notes(team, project.own.template, ci)
    outer = [folder for folder in root.parents if (folder / MANIFEST).exists()]
    notes += [f"It lies inside the plugin at {folder}, and would be shipped as a part of that." for folder in outer]
    return Plan(root, with_lock(root, changes, lock), notes, templated=bool(team))


def plan_repository(kind: str, root: Path, spec: Spec, team: Team | None, ci: str | None) -> Plan:
    """A marketplace or a team template. All their files are the user's from the start."""
    if kind == "marketplace" and is_reserved_marketplace(spec.name):
        raise UserError(f"Claude Code reserves the marketplace name {spec.name}.", fix="Give another with --name.")
    spec = _with_defaults(spec, kind, team, None)
    template = team.source.written(root, root) if team else None
    data = {
        kind: _manifest(spec),
        "summary": as_markdown(spec.description or ""),
        "template_line": edit.dump({"template": template}) if template else "",
        "carrier": carrier_name(spec.name) if team else "",
        "author_lines": edit.dump({"author": _manifest(spec)["author"]}),
        "plugsmith_source": plugsmith_source(team.policy if team else None),
        "host_version": REFERENCE,
        "default_presets": [guard["preset"] for guard in default_parts(None)["guards"]],
    }
    files = render([built_in(kind)], data, lambda path: not is_for_another_ci(path, ci))
    changes = [Change(root / path, None, file.content) for path, file in files.items()]
    return Plan(root, changes, _ci_notes(team, template, ci))


def _ci_notes(team: Team | None, template: str | None, ci: str | None) -> list[str]:
    """What would make the first push fail."""
    return reach_notes(template) + source_notes(ci, plugsmith_source(team.policy if team else None))


def _refuse_replacing(spec: Spec, recipe: Recipe) -> None:
    for kind in KINDS.values():
        theirs = {part.id: part.written() for part in getattr(recipe, kind.key)}
        for index, part in enumerate(getattr(spec, kind.key)):
            if theirs.get(part.id, part.written()) != part.written():
                raise Problem(f"the recipe has its own {kind.noun} {part.id}.", "Choose another name.", kind.key, index)


def _filled_from(spec: Spec, extra: Model) -> Spec:
    """The spec, with the values and parts of `extra` that it does not give itself."""
    update = {}
    for key in extra.model_fields_set & Spec.model_fields.keys():
        if any(kind.key == key for kind in KINDS.values()):
            taken = {part.id for part in getattr(spec, key)}
            update[key] = getattr(spec, key) + [part for part in getattr(extra, key) if part.id not in taken]
        elif key not in spec.model_fields_set:
            update[key] = getattr(extra, key)
    return spec.model_copy(update=update)


def _with_defaults(spec: Spec, kind: str, team: Team | None, recipe: str | None) -> Spec:
    if recipe:
        spec = _filled_from(spec, read_recipe(recipe)[0])
    if team and kind == "plugin":
        spec = _filled_from(spec, team.policy.defaults)
    # The host's strict validation wants a description and an author.
    author = spec.author or default_author(team, spec.name)
    description = default_description(kind, team, recipe, has_guards=bool(spec.guards))
    return _filled_from(spec, Starting(author=author, description=description))


def _manifest(spec: Spec) -> dict[str, Any]:
    data = spec.model_dump(include=set(MANIFEST_KEYS), exclude_none=True)
    return {key: data[key] for key in MANIFEST_KEYS if data.get(key)}
