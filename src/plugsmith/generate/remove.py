"""Plans plugin-remove, which takes one part out of a plugin.

A skill, an agent or an output style is a Markdown file, its "main file". Any other part is an entry
in plugin.yaml. The part's further files are deleted only if they are still as plugsmith wrote them.
"""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from plugsmith import jsontext
from plugsmith.errors import UserError, file_of, shown, suggest
from plugsmith.generate.add import taken_names
from plugsmith.generate.mentions import Mention, find_mentions, is_file_named
from plugsmith.generate.pipeline import plan_files
from plugsmith.generate.plan import Plan, with_backups, with_lock
from plugsmith.generate.project import Project, located
from plugsmith.generate.release import release_notes
from plugsmith.generate.validate import check_project
from plugsmith.host.offered import offered_agents, offered_styles
from plugsmith.host.plugin import MANIFEST, SKILL_FILE
from plugsmith.layout import AUTHORS_FILES
from plugsmith.spec import edit
from plugsmith.spec.base import DanglingName
from plugsmith.spec.kinds import Kind
from plugsmith.spec.scenario import read_scenarios
from plugsmith.spec.wiring import Wiring
from plugsmith.sync.files import PlannedChange, is_recorded


def names_of(project: Project, kind: Kind) -> list[str]:
    if kind.key in Wiring.model_fields:
        return [part.id for part in getattr(project.own, kind.key)]
    return list(_main_files(project, kind))


def plan_removal(project: Project, kind: Kind, name: str, *, force: bool) -> Plan:
    """With `force`, an edited skill, agent or style is taken out too, and kept as a .bak."""
    name = _resolve_name(project, kind, name)
    _refuse_required_or_unknown(project, kind, name)
    main = _main_files(project, kind).get(name)
    own_files = [main] if main else []
    _refuse_mentioned(kind, name, find_mentions(project, kind, name, own_files))
    if main:
        changes = _remove_main_file(project, kind, name, main, force=force)
        reduced = replace(project, removed=(project.relative(main),))
        _refuse_broken_patterns(project, reduced, kind, name)
        further_files = list(_files_beside(project, main))
    else:
        changes = []
        index = names_of(project, kind).index(name)
        text = edit.remove(project.text, project.document.name, kind.key, index)
        reduced = replace(project, text=text)
        _refuse_broken_patterns(project, reduced, kind, name)
        further_files = _files_no_longer_named(project, reduced)
    backups = [project.relative(change.path) for change in changes if change.after]
    notes = [f"Your text is left in {path}." for path in backups]
    further = _remove_further_files(reduced, further_files, own_files)
    changes += further.changes
    # A later part may be seeded with these files again. A template's would come back at once.
    reduced = reduced.without_seeded(_deleted(project, changes) - reduced.overlay_paths)
    with located(reduced.document):
        planned = plan_files(reduced, edited_manifest=_manifest_without(project, main))
    changes = planned.changes + changes  # Whatever names a file changes before that file goes.
    notes += further.notes
    notes += _scenario_notes(project, kind, name, _deleted(project, changes))
    notes += planned.notes + release_notes(project, changes)
    return Plan(project.root, with_lock(project.root, changes, planned.lock), notes)


def _remove_further_files(reduced: Project, paths: list[str], own_files: list[Path]) -> Plan:
    plan = Plan(reduced.root, [])
    for relative in paths:
        if relative in reduced.lock.managed and relative not in reduced.overlay_paths:
            continue  # The template brought it for this part alone, so `plan_files` removes it.
        path = reduced.root / relative
        reason = _reason_to_keep(reduced, relative, own_files)
        if reason:
            plan.changes.append(PlannedChange(path, b"", b""))  # This is shown as "keep".
            plan.notes.append(f"{relative} is left, because {reason}.")
        else:
            plan.changes.append(PlannedChange(path, path.read_bytes(), None))
    return plan


def _deleted(project: Project, changes: list[PlannedChange]) -> set[str]:
    return {project.relative(change.path) for change in changes if change.after is None}


def _main_files(project: Project, kind: Kind) -> dict[str, Path]:
    """Map the names of skills, agents or output styles to their files. Other kinds have none."""
    plugin = project.plugin
    if kind.key == "skills":
        return {each.name: each.path for each in (*plugin.commands, *plugin.skills)}
    if kind.key == "agents":
        return offered_agents(plugin)
    if kind.key == "output_styles":
        return offered_styles(plugin)
    return {}


def _resolve_name(project: Project, kind: Kind, typed: str) -> str:
    """An agent or a style may also be given by its file's name."""
    files = _main_files(project, kind)
    if typed in files or kind.key == "skills":
        return typed
    matching = [name for name, path in files.items() if path.stem == typed]
    return matching[0] if len(matching) == 1 else typed


def _refuse_required_or_unknown(project: Project, kind: Kind, name: str) -> None:
    required = getattr(project.team.policy.require, kind.key, ()) if project.team else ()
    if name in [part.id for part in required]:
        fix = "Take it out of the template's policy.yaml, then run plugin-sync --upgrade."
        raise UserError(f"the team template requires the {kind.noun} {name}.", fix=fix, status=1)
    names = names_of(project, kind)
    if name in names:
        return
    if _is_hand_written(project, kind, name):
        what = f"the {kind.noun} {name} was not written by plugsmith."
        raise UserError(what, fix="Remove its entry by hand.")
    fix = suggest(name, names) if names else "plugin-explain lists what it has."
    raise UserError(f"the plugin has no {kind.noun} {name}.", fix=fix)


def _is_hand_written(project: Project, kind: Kind, name: str) -> bool:
    taken = taken_names(project, kind)
    if kind.key == "hooks":  # plugin-explain names a hand-written one as "EVENT on MATCHER".
        taken |= {hook.event.lower() for hook in project.plugin.hooks if not hook.is_generated}
    ours = {each.lower() for each in names_of(project, kind)}
    return name.lower().partition(" on ")[0] in taken - ours


def _refuse_mentioned(kind: Kind, name: str, found: list[Mention]) -> None:
    if found:
        raise UserError(
            f"the {kind.noun} {name} is still in use, so nothing was removed.",
            detail="\n".join(f"{each.where}: {each.who} names it" for each in found),
            fix="Remove those parts first, or take the name out of them.",
            status=1,
        )


def _refuse_broken_patterns(project: Project, reduced: Project, kind: Kind, name: str) -> None:
    """A pattern, such as `acme:deploy*`, can lose its last skill without naming it."""
    with located(project.document):
        try:
            check_project(reduced)
        except DanglingName as problem:
            check_project(project)  # If it matched nothing before, that is the error to show.
            mention = Mention("a pattern", project.document.where(problem.at))
            _refuse_mentioned(kind, name, [mention])


def _remove_main_file(project: Project, kind: Kind, name: str, path: Path, *, force: bool) -> list[PlannedChange]:
    relative = project.relative(path)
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
    return with_backups([PlannedChange(path, content, None, conflict=not is_ours)])


def _files_beside(project: Project, main: Path) -> Iterator[str]:
    """Yield the other files in a skill's own folder."""
    if main.name == SKILL_FILE and main.parent != project.root:
        for path in sorted(main.parent.rglob("*")):
            if path != main and path.is_file() and "__pycache__" not in path.parts:
                yield project.relative(path)


def _files_no_longer_named(project: Project, reduced: Project) -> list[str]:
    """List the scripts and texts that only the removed part named."""
    paths = set(project.own_files) - set(reduced.own_files) - {MANIFEST, *AUTHORS_FILES}
    return sorted(path for path in paths if os.path.isfile(project.root / path))


def _reason_to_keep(reduced: Project, relative: str, own: list[Path]) -> str:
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


def _manifest_without(project: Project, main: Path | None) -> str | None:
    """Return the manifest's new text if it lists the part, since a missing path is a load error."""
    if main is None:
        return None
    plugin = project.plugin
    targets = (main, main.parent) if main.name == SKILL_FILE else (main,)
    for key in ("skills", "commands", "agents", "outputStyles"):
        listed = plugin.manifest[key].each
        kept = []
        for each in listed:
            if not each.text or plugin.locate(each.text) not in targets:
                kept.append(each.value)
        if len(kept) < len(listed):
            return jsontext.put(project.manifest_text(), (key,), kept)
    return None


def _scenario_notes(project: Project, kind: Kind, name: str, gone: set[str]) -> Iterator[str]:
    """Name the files that still test the part. They are the user's to change, and will now fail."""
    try:
        scenarios = read_scenarios(project.root)
    except UserError:  # plugin-test reports it
        return
    deleted = {shown(project.root / path) for path in gone}
    places = [where for where, scenario in scenarios if getattr(scenario, kind.word, None) == name]
    for file in dict.fromkeys(map(file_of, places)):
        if file not in deleted:
            yield f"{file} still has scenarios for the {kind.noun} {name}. Take them out before plugin-test."
