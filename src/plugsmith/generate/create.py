"""Plans plugin-new: a plugin, a marketplace or a team template, and the defaults that each gets.

A "spec" is all that the user says about it, by flags, answers or a file.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

from plugsmith.errors import UserError, shown
from plugsmith.generate.ci import is_for_another_ci, source_notes
from plugsmith.generate.frontmatter import as_markdown
from plugsmith.generate.listing import with_listing
from plugsmith.generate.pipeline import plan_files
from plugsmith.generate.plan import Plan, with_lock
from plugsmith.generate.project import EMPTY_WIRING, Project, located
from plugsmith.generate.release import content_digest
from plugsmith.generate.render import render
from plugsmith.generate.validate import check_files, check_project
from plugsmith.git import ask_git
from plugsmith.host.marketplace import CATALOG
from plugsmith.host.names import is_reserved_marketplace
from plugsmith.host.plugin import MANIFEST
from plugsmith.host.versions import REFERENCE
from plugsmith.spec import edit
from plugsmith.spec.base import Model, Part, Problem
from plugsmith.spec.consistency import check_starting, check_wiring
from plugsmith.spec.guards.preset import PresetGuard
from plugsmith.spec.kinds import KINDS
from plugsmith.spec.policy import Recipe, Required
from plugsmith.spec.presets import PRESETS
from plugsmith.spec.starting import Author, Spec, Starting
from plugsmith.spec.wiring import MANIFEST_KEYS, Wiring
from plugsmith.spec.yamlfile import Document
from plugsmith.sync.apply import STAGE
from plugsmith.sync.files import File, PlannedChange
from plugsmith.sync.lock import Lock, Release
from plugsmith.team.layers import built_in, read_recipe
from plugsmith.team.marketplace import carrier_name, register
from plugsmith.team.settings import plugsmith_source
from plugsmith.team.source import reach_notes
from plugsmith.team.template import Team, under_policy


def check_vacant(root: Path) -> None:
    """Refuse a folder that holds anything. One that has only had `git init` counts as empty."""
    if not root.exists():
        return
    if root.is_dir() and {path.name for path in root.iterdir()} <= {".git", ".DS_Store", STAGE}:
        return
    fix = "Choose a new or empty folder. To add to a plugin that exists, run plugin-add in it."
    raise UserError("exists already and is not empty.", where=shown(root), fix=fix)


def default_folder(name: str) -> Path:
    """At a marketplace's top, plugins go into plugins/."""
    if Path(CATALOG).exists() and not Path(MANIFEST).exists():
        return Path("plugins", name)
    return Path(name)


def default_parts(team: Team | None, recipe: str | None = None) -> dict[str, list[dict[str, str]]]:
    """Return the guards and detectors that --yes gives, beside those that the team requires."""
    if recipe and not read_recipe(recipe)[0].default_guards:
        return {}
    if team and team.carrier:
        # Each plugin of the marketplace would run them again. What all need belongs in the policy.
        return {"guards": [], "detectors": []}
    required = team.policy.require if team else Required()
    detectors = [] if required.detectors else [{"name": "usage"}]
    guards = [{"preset": name} for name in _default_presets(required)]
    return {"guards": guards, "detectors": detectors}


def _default_presets(required: Required) -> list[str]:
    taken = {guard.id for guard in required.guards}
    taken |= {guard.preset for guard in required.guards if isinstance(guard, PresetGuard)}
    return [name for name, preset in PRESETS.items() if preset.about.is_default and name not in taken]


def default_author(team: Team | None, name: str) -> Author:
    if team and team.policy.defaults.author:
        return team.policy.defaults.author
    user = ask_git("config", "user.name")
    if user:
        return Author(name=user, email=ask_git("config", "user.email") or None)
    return Author(name=f"The {name} maintainers")


def author_text(author: Author) -> str:
    return f"{author.name} <{author.email}>" if author.email else author.name


def default_description(kind: str, team: Team | None, recipe: str | None, *, has_guards: bool = True) -> str:
    if kind == "marketplace":
        return "The team's plugins for Claude Code."
    if kind == "template":
        return "The team's rules for its plugins."
    from_recipe = recipe and read_recipe(recipe)[0].description
    if from_recipe:
        return from_recipe
    if team and team.policy.defaults.description:
        return team.policy.defaults.description
    return "Guards and skills for Claude Code." if has_guards else "A plugin for Claude Code."


def whole_spec(spec: Spec, document: Document, team: Team | None, recipe: str | None) -> Spec:
    """Add the recipe's parts and all defaults to the spec, and refuse it if it does not fit together.

    `document` is where the spec was written, so that an error can point there.
    """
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
    """`brought` are the files of a converted project, and `ci` is the service to write a workflow for."""
    spec = whole_spec(spec, document, team, recipe)
    project = _new_project(root, spec, team, recipe, brought or {})
    with located(document):
        check_project(project)
        # In a marketplace the plugin may lack options that `whole_spec` took from the policy.
        check_starting(spec, project.in_force, spec.name, project.new_skills)
        planned = plan_files(project, added=_all_parts(spec), new_manifest=_manifest(spec), ci=ci)
        check_files(project, planned.changes)
    changes, notes = planned.changes, planned.notes
    release = Release(version=spec.version, digest=content_digest(project, changes))
    lock = planned.lock.model_copy(update={"release": release})
    if project.is_in_marketplace:
        changes.append(register(project.workspace, root, spec.name, spec.description or ""))
    else:
        notes += _ci_notes(team, project.own.template, ci)
    changes, lock = with_listing(project, changes, lock)
    for folder in root.parents:
        if (folder / MANIFEST).exists():
            notes.append(f"It lies inside the plugin at {folder}, and would be shipped as a part of that.")
    return Plan(root, with_lock(root, changes, lock), notes, templated=bool(team))


def _new_project(root: Path, spec: Spec, team: Team | None, recipe: str | None, brought: dict[str, File]) -> Project:
    lock = Lock(recipe=recipe and recipe.lower())
    skills = tuple(skill.name for skill in spec.skills)
    project = Project(root, spec.name, EMPTY_WIRING, lock, new_skills=skills, brought=brought)
    project = project.with_team(team)
    keys = [key for key in Wiring.model_fields if key != "template"]
    wiring = Wiring.model_construct(**{key: getattr(spec, key) for key in keys})
    sections = ["\n" + edit.dump({key: value}) for key, value in wiring.written().items()]
    return replace(project, text=project.text + "".join(sections).encode())


def _all_parts(spec: Spec) -> list[Part]:
    keys = dict.fromkeys(kind.key for kind in KINDS.values())  # Options and secrets share a key.
    return [part for key in keys for part in getattr(spec, key)]


def plan_repository(kind: str, root: Path, spec: Spec, team: Team | None, ci: str | None) -> Plan:
    """Plan a marketplace or a team template. Neither has a lock: all their files are the user's."""
    if kind == "marketplace" and is_reserved_marketplace(spec.name):
        what = f"Claude Code reserves the marketplace name {spec.name}."
        raise UserError(what, fix="Give another with --name.")
    spec = _with_defaults(spec, kind, team, None)
    data = {
        kind: _manifest(spec),
        "summary": as_markdown(spec.description or ""),
        "template_line": "",
        "carrier": "",
        "author_lines": edit.dump({"author": _manifest(spec)["author"]}),
        "plugsmith_source": plugsmith_source(team.policy if team else None),
        "host_version": REFERENCE,
        "default_presets": _default_presets(Required()),
    }
    template = None
    if team:
        template = team.source.written(root, root)
        data["template_line"] = edit.dump({"template": template})
        data["carrier"] = carrier_name(spec.name)
    files = render([built_in(kind)], data, lambda path: not is_for_another_ci(path, ci))
    changes = [PlannedChange(root / path, None, file.content) for path, file in files.items()]
    return Plan(root, changes, _ci_notes(team, template, ci))


def _ci_notes(team: Team | None, template: str | None, ci: str | None) -> list[str]:
    """Warn of what would make the first run of the CI workflow fail."""
    return reach_notes(template) + source_notes(ci, plugsmith_source(team.policy if team else None))


def _refuse_replacing(spec: Spec, recipe: Recipe) -> None:
    for kind in KINDS.values():
        theirs = {part.id: part.written() for part in getattr(recipe, kind.key)}
        for index, part in enumerate(getattr(spec, kind.key)):
            if part.id in theirs and theirs[part.id] != part.written():
                what = f"the recipe has its own {kind.noun} {part.id}."
                raise Problem(what, "Choose another name.", kind.key, index)


def _fill_in(spec: Spec, extra: Model) -> Spec:
    """Give the spec those values and parts of `extra` that it does not have itself."""
    update = {}
    for key in extra.model_fields_set & Spec.model_fields.keys():
        if any(kind.key == key for kind in KINDS.values()):
            taken = {part.id for part in getattr(spec, key)}
            added = [part for part in getattr(extra, key) if part.id not in taken]
            update[key] = getattr(spec, key) + added
        elif key not in spec.model_fields_set:
            update[key] = getattr(extra, key)
    return spec.model_copy(update=update)


def _with_defaults(spec: Spec, kind: str, team: Team | None, recipe: str | None) -> Spec:
    if recipe:
        spec = _fill_in(spec, read_recipe(recipe)[0])
    if team and kind == "plugin":
        spec = _fill_in(spec, team.policy.defaults)
    # The host's strict validation wants a description and an author.
    author = spec.author or default_author(team, spec.name)
    description = default_description(kind, team, recipe, has_guards=bool(spec.guards))
    return _fill_in(spec, Starting(author=author, description=description))


def _manifest(spec: Spec) -> dict[str, Any]:
    data = spec.model_dump(include=set(MANIFEST_KEYS), exclude_none=True)
    return {key: data[key] for key in MANIFEST_KEYS if data.get(key)}
