"""Plans plugin-add: one more part for a plugin, whether generated or hand-written."""

import os
from dataclasses import replace

from plugsmith.compile.scenarios import scenario_path
from plugsmith.errors import UserError
from plugsmith.generate.pipeline import plan_files
from plugsmith.generate.plan import Plan, with_lock
from plugsmith.generate.project import Project
from plugsmith.generate.release import release_notes
from plugsmith.generate.seeds import seeds_of
from plugsmith.generate.validate import check_files, check_project
from plugsmith.host.offered import forced_styles, offered_styles
from plugsmith.spec import edit
from plugsmith.spec.base import Part, Problem
from plugsmith.spec.consistency import check_forced_styles, check_starting
from plugsmith.spec.delegation import hooks_on_user_only_skills
from plugsmith.spec.guards.base import Guard
from plugsmith.spec.hook import Hook
from plugsmith.spec.kinds import KINDS, Kind
from plugsmith.spec.starting import OutputStyle, Skill, Starting, Subagent
from plugsmith.spec.yamlfile import Document
from plugsmith.sync.merge import add_item

_FilePart = Skill | Subagent | OutputStyle  # Each is a Markdown file, and not an entry in plugin.yaml.


def taken_names(project: Project, kind: Kind) -> set[str]:
    """List in lower case the names that parts of this kind have, hand-written ones included."""
    plugin = project.plugin
    names = [part.id for part in getattr(project.wiring, kind.key, ())]
    if kind.key == "skills":
        names += project.skills
    elif kind.key == "agents":
        for agent in plugin.agents:
            names += [agent.name, agent.fields["name"].text]
    elif kind.key == "options":
        names += plugin.options
    elif kind.key == "mcp":
        names += plugin.mcp_servers
    elif kind.key == "lsp":
        names += plugin.lsp_servers
    elif kind.key == "output_styles":
        names += offered_styles(plugin)
    return {name.lower() for name in names}


def plan_addition(project: Project, kind: Kind, part: Part, given: Document) -> Plan:
    """`given` holds the flags or the file that describe the part, so that errors can point there."""
    _refuse_taken(project, kind, part)
    place = (kind.key, len(getattr(project.own, kind.key, ())))
    try:
        extended = _with_part(project, kind, part)
        planned = plan_files(extended, added=[part], edited_manifest=_manifest_for(project, part))
        check_files(extended, planned.changes, only=place)
    except Problem as problem:
        if problem.at[:2] != place:
            raise problem.located(project.document) from None
        raise UserError(problem.what, fix=problem.fix, where=given.where(problem.at[2:])) from None
    notes = planned.notes + _carrier_notes(extended, kind, part)
    notes += release_notes(extended, planned.changes)
    return Plan(project.root, with_lock(project.root, planned.changes, planned.lock), notes)


def _carrier_notes(project: Project, kind: Kind, part: Part) -> list[str]:
    """Say so if the plugin that holds the team's policy runs this very part already."""
    if not project.carrier or isinstance(part, _FilePart):
        return []
    if any(each.id == part.id for each in getattr(project.declared, kind.key)):
        return []
    return [f"{project.carrier.name} has the same {kind.noun}, and runs it in this plugin's place."]


def with_secret(project: Project, secret: Part) -> Project:
    """Add a secret that the new part needs, so that one plan writes both."""
    _refuse_taken(project, KINDS["secret"], secret)
    return _with_part(project, KINDS["secret"], secret)


def _refuse_taken(project: Project, kind: Kind, part: Part) -> None:
    is_taken = part.id.lower() in taken_names(project, kind)
    if isinstance(part, _FilePart):
        is_taken |= os.path.lexists(project.root / seeds_of(part, project)[0].path)
        is_editable = True
    else:
        is_editable = any(each.id == part.id for each in getattr(project.own, kind.key))
    if is_taken:
        fix = "Choose another name."
        if is_editable:
            fix = "Choose another name, or edit the one that is there."
        raise UserError(f"the {kind.noun} {part.id} exists already.", fix=fix)


def _with_part(project: Project, kind: Kind, part: Part) -> Project:
    """Return the project with the part, or raise a `Problem` if that does not fit together."""
    extended = project
    new_files = Starting()
    if isinstance(part, Skill):
        extended = replace(project, new_skills=(part.name,))
        new_files = Starting(skills=[part])
    elif isinstance(part, Subagent):
        new_files = Starting(agents=[part])
    elif isinstance(part, OutputStyle):
        new_files = Starting(output_styles=[part])
        check_forced_styles(new_files, forced_styles(project.plugin))
    else:
        text = edit.append(project.text, project.document.name, kind.key, part.written())
        extended = replace(project, text=text)
    check_project(extended)
    check_starting(new_files, extended.in_force, extended.name, extended.skills, project.known_parts)
    if isinstance(part, Hook):
        _refuse_hook_on_user_only_skill(extended)
    # The user asks for this part, so it gets its files even if they once deleted some of that name.
    paths = [seed.path for seed in seeds_of(part, extended)]
    if isinstance(part, Guard):
        paths.append(scenario_path(part))
    return extended.without_seeded(paths)


def _refuse_hook_on_user_only_skill(project: Project) -> None:
    """Only the last hook, which is the new one, is refused. The others get a note."""
    for problem in hooks_on_user_only_skills(project.own, project.name, project.known_parts):
        if problem.at[1] == len(project.own.hooks) - 1:
            raise problem


def _manifest_for(project: Project, part: Part) -> str | None:
    """Return the manifest's new text, if Claude Code would otherwise miss this part or another."""
    plugin = project.plugin
    # The keys `agents` and `outputStyles` replace the default folder, so they must list the new file.
    if isinstance(part, Subagent) and plugin.manifest["agents"]:
        return add_item(project.manifest_text(), ("agents",), f"./agents/{part.name}.md")
    if isinstance(part, OutputStyle):
        listed = [plugin.locate(each.text) for each in plugin.declared("outputStyles")]
        if listed and project.root / "output-styles" not in listed:
            path = f"./output-styles/{part.name}.md"
            return add_item(project.manifest_text(), ("outputStyles",), path)
    # A skills folder would hide a SKILL.md at the plugin's top.
    if isinstance(part, Skill) and not plugin.manifest["skills"]:
        has_top_skill = any(skill.path.parent == plugin.root for skill in plugin.skills)
        if has_top_skill:
            return add_item(project.manifest_text(), ("skills",), "./")
    return None
