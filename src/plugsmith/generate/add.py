"""Plan the addition of one part to a plugin, generated or hand-written."""

import os
from dataclasses import replace

from plugsmith.compile.scenarios import scenario_path
from plugsmith.errors import UserError
from plugsmith.generate.dangling import check_files
from plugsmith.generate.pipeline import Plan, manifest_text, plan_files, with_lock
from plugsmith.generate.project import Project
from plugsmith.generate.release import release_notes
from plugsmith.generate.seeds import seeds_of
from plugsmith.host.offered import forced_styles, offered_styles
from plugsmith.spec import edit
from plugsmith.spec.base import Part, Problem
from plugsmith.spec.consistency import check_forced_styles, check_starting
from plugsmith.spec.delegation import hooks_on_user_only_skills
from plugsmith.spec.guards.base import Guard
from plugsmith.spec.hook import Hook
from plugsmith.spec.kinds import KINDS, Kind
from plugsmith.spec.starting import Agent, OutputStyle, Skill, Starting
from plugsmith.spec.yamlfile import Document
from plugsmith.sync.merge import add_item


def taken_names(project: Project, kind: Kind) -> set[str]:
    """In lower case, and with those that the user wrote by hand."""
    plugin = project.plugin
    names = [part.id for part in getattr(project.wiring, kind.key, ())]
    if kind.key == "skills":
        names += project.skills
    elif kind.key == "agents":
        names += [name for agent in plugin.agents for name in (agent.name, agent.fields["name"].text)]
    elif kind.key in ("options", "mcp"):
        names += plugin.options if kind.key == "options" else plugin.mcp_servers
    elif kind.key == "lsp":
        names += plugin.lsp_servers
    elif kind.key == "output_styles":
        names += offered_styles(plugin)
    return {name.lower() for name in names}


def plan_addition(project: Project, kind: Kind, part: Part, given: Document) -> Plan:
    """`given` is where `part` was written, for messages."""
    _refuse_taken(project, kind, part)
    place = (kind.key, len(getattr(project.own, kind.key, ())))
    try:
        extended = _with_part(project, kind, part)
        planned = plan_files(extended, added=[part], edited_manifest=_made_loadable(project, part))
        check_files(extended, planned.changes, only=place)
    except Problem as problem:
        if problem.at[:2] == place:
            raise UserError(problem.what, fix=problem.fix, where=given.where(problem.at[2:])) from None
        raise problem.located(project.document) from None
    if extended.carrier and part.id not in [each.id for each in getattr(extended.declared, kind.key, [part])]:
        planned.notes.append(f"{extended.carrier.name} has the same {kind.noun}, and runs it in this plugin's place.")
    notes = planned.notes + release_notes(extended, planned.changes)
    return Plan(project.root, with_lock(project.root, planned.changes, planned.lock), notes)


def with_secret(project: Project, secret: Part) -> Project:
    """The project with a secret that the part to be added needs, so that one plan writes both."""
    _refuse_taken(project, KINDS["secret"], secret)
    return _with_part(project, KINDS["secret"], secret)


def _refuse_taken(project: Project, kind: Kind, part: Part) -> None:
    is_file = isinstance(part, Skill | Agent | OutputStyle)
    has_file = is_file and os.path.lexists(project.root / seeds_of(part, project)[0].path)
    if part.id.lower() in taken_names(project, kind) or has_file:
        is_own = is_file or part.id in [each.id for each in getattr(project.own, kind.key)]
        fix = "Choose another name, or edit the one that is there." if is_own else "Choose another name."
        raise UserError(f"the {kind.noun} {part.id} exists already.", fix=fix)


def _with_part(project: Project, kind: Kind, part: Part) -> Project:
    """The project as it will be, once that is known to fit together."""
    if isinstance(part, Skill):
        extended, starting = replace(project, new_skills=(part.name,)), Starting(skills=[part])
    elif isinstance(part, Agent):
        extended, starting = project, Starting(agents=[part])
    elif isinstance(part, OutputStyle):
        extended, starting = project, Starting(output_styles=[part])
        check_forced_styles(starting, forced_styles(project.plugin))
    else:
        text = edit.append(project.text, project.document.name, kind.key, part.written())
        extended, starting = replace(project, text=text), Starting()
    extended.check()
    check_starting(starting, extended.in_force, extended.name, extended.skills, project.known_parts)
    if isinstance(part, Hook):
        for problem in hooks_on_user_only_skills(extended.own, extended.name, project.known_parts):
            if problem.at[1] == len(project.own.hooks):
                raise problem
    # Asked for by name, a part gets its files even if the user once deleted others of that name.
    wanted = [seed.path for seed in seeds_of(part, extended)]
    if isinstance(part, Guard):
        wanted.append(scenario_path(part))
    seeded = {path: known for path, known in project.lock.seeded.items() if path not in wanted}
    return replace(extended, lock=project.lock.model_copy(update={"seeded": seeded}))


def _made_loadable(project: Project, part: Part) -> str | None:
    """The manifest, where it must change for the host to load both the new part and those that are there."""
    plugin = project.plugin
    if isinstance(part, Agent) and plugin.manifest["agents"]:  # the key replaces the default folder
        return add_item(manifest_text(project), ("agents",), f"./agents/{part.name}.md")
    styles = [plugin.locate(each.text) for each in plugin.declared("outputStyles")]  # and so does this one
    if isinstance(part, OutputStyle) and styles and project.root / "output-styles" not in styles:
        return add_item(manifest_text(project), ("outputStyles",), f"./output-styles/{part.name}.md")
    has_root_skill = isinstance(part, Skill) and any(skill.path.parent == plugin.root for skill in plugin.skills)
    if has_root_skill and not plugin.manifest["skills"]:  # a skills folder would hide it
        return add_item(manifest_text(project), ("skills",), "./")
    return None
