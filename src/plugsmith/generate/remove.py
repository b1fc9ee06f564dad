"""Plan taking one part out of a plugin. Only a file that is still as it was written is deleted."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from plugsmith import jsontext
from plugsmith.errors import UserError, shown, suggest
from plugsmith.generate.add import taken_names
from plugsmith.generate.mentions import Mention, is_file_named, mentions
from plugsmith.generate.pipeline import Plan, manifest_text, plan_files, with_backups, with_lock
from plugsmith.generate.project import Project, located
from plugsmith.generate.release import release_notes
from plugsmith.host.offered import offered_agents, offered_styles
from plugsmith.host.plugin import MANIFEST, SKILL_FILE
from plugsmith.layout import AUTHORS_FILES, RUNTIME
from plugsmith.spec import edit
from plugsmith.spec.base import DanglingName
from plugsmith.spec.kinds import Kind
from plugsmith.spec.scenario import read_scenarios
from plugsmith.spec.wiring import Wiring
from plugsmith.sync.files import Change, is_recorded


def names_of(project: Project, kind: Kind) -> list[str]:
    if kind.key in Wiring.model_fields:
        return [part.id for part in getattr(project.own, kind.key)]
    return list(_files_by_name(project, kind))


def plan_removal(project: Project, kind: Kind, name: str, *, force: bool) -> Plan:
    """With `force`, an edited skill, agent or style is taken out too, and kept as a .bak."""
    name = _offered_name(project, kind, name)
    _refuse_unknown(project, kind, name)
    main = _files_by_name(project, kind).get(name)
    own = [main] if main else []
    _refuse_mentioned(kind, name, mentions(project, kind, name, own))
    if main:
        changes = _without_main_file(project, kind, name, main, force=force)
        reduced = replace(project, removed=(_relative(project, main),))
        _check(project, reduced, kind, name)
        files = list(_files_beside(project, main))
    else:
        index = names_of(project, kind).index(name)
        changes, reduced = [], replace(project, text=edit.remove(project.text, project.document.name, kind.key, index))
        _check(project, reduced, kind, name)
        files = _files_only_of_part(project, reduced)
    notes = [f"Your text is left in {_relative(project, each.path)}." for each in changes if each.after]
    for relative in files:
        path = project.root / relative
        if relative in reduced.lock.managed and relative not in reduced.overlay_paths:
            continue  # the template brought it for this part alone, so the sync below takes it out
        if why := _why_left(reduced, relative, own):
            changes.append(Change(path, b"", b""))
            notes.append(f"{relative} is left, because {why}.")
        else:
            changes.append(Change(path, path.read_bytes(), None))
    gone = [_relative(project, change.path) for change in changes if change.after is None]
    reduced = _forgetting(reduced, gone)
    with located(reduced.document):
        planned = plan_files(reduced, edited_manifest=_manifest_without(project, main))
    changes = planned.changes + changes  # what names a file changes before the file goes
    gone = [_relative(project, change.path) for change in changes if change.after is None]
    notes += [*_scenario_notes(project, kind, name, gone), *planned.notes, *release_notes(project, changes)]
    return Plan(project.root, with_lock(project.root, changes, planned.lock), notes)


def _relative(project: Project, path: Path) -> str:
    return path.relative_to(project.root).as_posix()


def _files_by_name(project: Project, kind: Kind) -> dict[str, Path]:
    """For the kinds of part that are a file."""
    plugin = project.plugin
    if kind.key == "skills":
        return {each.name: each.path for each in (*plugin.commands, *plugin.skills)}
    if kind.key == "agents":
        return offered_agents(plugin)
    return offered_styles(plugin) if kind.key == "output_styles" else {}


def _offered_name(project: Project, kind: Kind, typed: str) -> str:
    """An agent or a style may also be given by its file's name."""
    files = _files_by_name(project, kind)
    alike = [name for name, path in files.items() if path.stem == typed]
    return alike[0] if typed not in files and len(alike) == 1 and kind.key != "skills" else typed


def _refuse_unknown(project: Project, kind: Kind, name: str) -> None:
    required = getattr(project.team.policy.require, kind.key, ()) if project.team else ()
    if name in [part.id for part in required]:
        fix = "Take it out of the template's policy.yaml, then run plugin-sync --upgrade."
        raise UserError(f"the team template requires the {kind.noun} {name}.", fix=fix, status=1)
    names = names_of(project, kind)
    if name in names:
        return
    taken = taken_names(project, kind)
    if kind.key == "hooks":  # plugin-explain lists a hand-written one by its event
        taken |= {hook.event.lower() for hook in project.plugin.hooks if RUNTIME not in hook.command}
    if name.lower().partition(" on ")[0] in taken - {each.lower() for each in names}:
        raise UserError(f"the {kind.noun} {name} was not written by plugsmith.", fix="Remove its entry by hand.")
    fix = suggest(name, names) if names else "plugin-explain lists what it has."
    raise UserError(f"the plugin has no {kind.noun} {name}.", fix=fix)


def _refuse_mentioned(kind: Kind, name: str, found: list[Mention]) -> None:
    if found:
        raise UserError(
            f"the {kind.noun} {name} is still in use, so nothing was removed.",
            detail="\n".join(f"{each.where}: {each.who} names it" for each in found),
            fix="Remove those parts first, or take the name out of them.",
            status=1,
        )


def _check(project: Project, reduced: Project, kind: Kind, name: str) -> None:
    """A pattern, such as `acme:deploy*`, can lose its last skill without naming it."""
    with located(project.document):
        try:
            reduced.check()
        except DanglingName as problem:
            project.check()  # it may have led nowhere before
            _refuse_mentioned(kind, name, [Mention("a pattern", project.document.where(problem.at))])


def _without_main_file(project: Project, kind: Kind, name: str, path: Path, *, force: bool) -> list[Change]:
    relative = _relative(project, path)
    if relative in project.lock.managed:
        fix = "Take it out of the template, then run plugin-sync --upgrade."
        raise UserError("is kept current by a template.", where=shown(path), fix=fix, status=1)
    if path.resolve() != path:
        raise UserError("lies behind a link.", where=shown(path), fix="Remove the link by hand.", status=1)
    content = path.read_bytes()
    is_ours = is_recorded(relative, content, project.lock.seeded.get(relative))
    if not is_ours and not force:
        raise UserError(
            f"holds your own work, so it is left, and with it the {kind.noun} {name}. Nothing was removed.",
            where=shown(path),
            fix=f"Run again with --force, which keeps the text as {path.name}.bak.",
            status=1,
        )
    return with_backups([Change(path, content, None, conflict=not is_ours)])


def _files_beside(project: Project, main: Path) -> Iterator[str]:
    """The other files in a skill's own folder."""
    if main.name == SKILL_FILE and main.parent != project.root:
        for path in sorted(main.parent.rglob("*")):
            if path != main and path.is_file() and "__pycache__" not in path.parts:
                yield _relative(project, path)


def _files_only_of_part(project: Project, reduced: Project) -> list[str]:
    """Its scripts: what the wiring names with the part, and not without it."""
    paths = set(project.own_files) - set(reduced.own_files) - {MANIFEST, *AUTHORS_FILES}
    return sorted(path for path in paths if os.path.isfile(project.root / path))


def _why_left(reduced: Project, relative: str, own: list[Path]) -> str:
    path = reduced.root / relative
    if relative in reduced.lock.managed:
        return "a template keeps it current"
    if relative in reduced.own_files or is_file_named(reduced, relative, own):
        return "another part names it"
    if relative not in reduced.lock.seeded or path.resolve() != path:
        return "plugsmith did not write it"
    if not is_recorded(relative, path.read_bytes(), reduced.lock.seeded[relative]):
        return "you have edited it"
    return ""


def _forgetting(project: Project, gone: list[str]) -> Project:
    """A later part may be seeded with these files again. A template's stay on record, or sync would bring them back."""
    forgotten = set(gone) - project.overlay_paths
    seeded = {path: known for path, known in project.lock.seeded.items() if path not in forgotten}
    return replace(project, lock=project.lock.model_copy(update={"seeded": seeded}))


def _manifest_without(project: Project, main: Path | None) -> str | None:
    """The manifest, if it lists the part's file or folder: a path that leads nowhere is an error to the host."""
    if main is None:
        return None
    plugin = project.plugin
    targets = (main, main.parent) if main.name == SKILL_FILE else (main,)
    for key in ("skills", "commands", "agents", "outputStyles"):
        listed = plugin.manifest[key].each
        kept = [each.value for each in listed if not (each.text and plugin.locate(each.text) in targets)]
        if len(kept) < len(listed):
            return jsontext.put(manifest_text(project), (key,), kept)
    return None


def _scenario_notes(project: Project, kind: Kind, name: str, gone: list[str]) -> Iterator[str]:
    """Scenarios are the user's to change, and those about the part will now fail."""
    try:
        scenarios = read_scenarios(project.root)
    except UserError:  # plugin-test reports it
        return
    deleted = {shown(project.root / path) for path in gone}
    places = [where for where, scenario in scenarios if getattr(scenario, kind.word, None) == name]
    for file in dict.fromkeys(where.rpartition(":")[0] or where for where in places):
        if file not in deleted:
            yield f"{file} still has scenarios for the {kind.noun} {name}. Take them out before plugin-test."
