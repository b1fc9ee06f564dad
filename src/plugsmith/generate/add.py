"""Plan the addition of one part to a plugin, generated or hand-written."""

import os
from dataclasses import replace

from plugsmith.errors import UserError
from plugsmith.generate.pipeline import Plan, manifest_text, plan_files, with_lock
from plugsmith.generate.project import Project
from plugsmith.generate.release import release_notes
from plugsmith.generate.seeds import seed_of
from plugsmith.spec import edit
from plugsmith.spec.base import Part, Problem
from plugsmith.spec.consistency import check_starting
from plugsmith.spec.kinds import Kind
from plugsmith.spec.starting import Agent, Skill, Starting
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
    return {name.lower() for name in names}


def plan_addition(project: Project, kind: Kind, part: Part, given: Document) -> Plan:
    """`given` is where `part` was written, for messages."""
    key, seeds = kind.key, [seed_of(part) or "", f"tests/{part.id}.yaml" if kind.key == "guards" else ""]
    skills, agents = [part] if isinstance(part, Skill) else [], [part] if isinstance(part, Agent) else []
    if part.id.lower() in taken_names(project, kind) or (
        (skills or agents) and os.path.lexists(project.root / seeds[0])
    ):
        own = skills or agents or part.id in [each.id for each in getattr(project.own, key)]
        fix = "Choose another name, or edit the one that is there." if own else "Choose another name."
        raise UserError(f"the {kind.noun} {part.id} exists already.", fix=fix)
    index = len(getattr(project.own, key, ()))
    text = project.text if skills or agents else edit.append(project.text, project.document.name, key, part.written())
    # Asked for by name, a part gets its files even if the user once deleted others of that name.
    seeded = {path: known for path, known in project.lock.seeded.items() if path not in seeds}
    lock = project.lock.model_copy(update={"seeded": seeded})
    added = replace(project, text=text, lock=lock, new_skills=tuple(skill.name for skill in skills))
    try:
        added.check()
        check_starting(
            Starting(skills=skills, agents=agents), added.with_all_options(added.wiring), added.name, added.skills
        )
    except Problem as problem:
        if problem.at[:2] == (key, index):
            raise UserError(problem.what, fix=problem.fix, where=given.where(problem.at[2:])) from None
        raise problem.located(project.document) from None
    changes, lock = plan_files(added, skills=skills, agents=agents, edited_manifest=_made_loadable(project, part))
    return Plan(project.root, with_lock(project.root, changes, lock), release_notes(added, changes))


def _made_loadable(project: Project, part: Part) -> str | None:
    """The manifest, where it must change for the host to load both the new part and those that are there."""
    plugin = project.plugin
    if isinstance(part, Agent) and plugin.manifest["agents"]:  # the key replaces the default folder
        return add_item(manifest_text(project), ("agents",), f"./agents/{part.name}.md")
    has_root_skill = isinstance(part, Skill) and any(skill.path.parent == plugin.root for skill in plugin.skills)
    if has_root_skill and not plugin.manifest["skills"]:  # a skills folder would hide it
        return add_item(manifest_text(project), ("skills",), "./")
    return None
