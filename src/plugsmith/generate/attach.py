"""Plans `plugin-add skill NAME --action ACTION` for a skill that exists already.

The instructions for requesting the action are appended to the skill, and the rest of it stays as it
is.
"""

from collections.abc import Sequence

from plugsmith.compile.references import requested_actions, unknown_action
from plugsmith.errors import UserError, shown
from plugsmith.generate.instructions import action_instructions
from plugsmith.generate.plan import Plan, with_lock
from plugsmith.generate.project import Project, located
from plugsmith.generate.release import release_notes
from plugsmith.generate.validate import check_project
from plugsmith.host.plugin import Component
from plugsmith.sync.files import PlannedChange, file_digest, is_recorded


def find_skill(project: Project, name: str) -> Component | None:
    return next((each for each in project.skill_files if each.name == name), None)


def plan_attachment(project: Project, skill: Component, names: Sequence[str]) -> Plan:
    """Append the instructions for the actions in `names` to the skill."""
    with located(project.document):
        check_project(project)
    actions = {action.name: action for action in project.wiring.actions}
    for name in names:
        if name not in actions:
            fix = unknown_action(name, actions).fix
            raise UserError(f"the plugin has no action {name}.", where="--action", fix=fix)
    _refuse_unsuitable(project, skill)
    requested = {name for name, _ in requested_actions([skill])}
    before = after = skill.path.read_bytes()
    notes = []
    for name in dict.fromkeys(names):
        if name in requested:
            notes.append(f"The skill {skill.name} requests {name} already.")
        else:
            after = _append_section(after, action_instructions(actions[name]))
    changes = [PlannedChange(skill.path, before, after)]
    relative = project.relative(skill.path)
    if is_recorded(relative, before, project.lock.seeded.get(relative)):
        # The skill is as we wrote it, and our addition must not count as the user's edit.
        seeded = project.lock.seeded | {relative: file_digest(relative, after)}
        lock = project.lock.model_copy(update={"seeded": seeded})
        changes = with_lock(project.root, changes, lock)
    return Plan(project.root, changes, notes + release_notes(project, changes))


def _refuse_unsuitable(project: Project, skill: Component) -> None:
    where = shown(skill.path)
    if project.relative(skill.path) in project.lock.managed:
        fix = "Add the action to the template's skill."
        raise UserError("is kept current by a template.", where=where, fix=fix)
    if b"\0" in skill.path.read_bytes():
        raise UserError("is not UTF-8 text.", where=where, fix="Save it as UTF-8.")
    agent = skill.fields["agent"].text.removeprefix(f"{project.name}:")
    runs_in_agent = skill.fields["context"].text == "fork"
    if runs_in_agent and not project.known_parts.has_shell.get(agent, True):
        what = f"runs in the agent {agent}, which has no Bash and so cannot request an action."
        raise UserError(what, where=where, fix="Add Bash to the agent's tools.")


def _append_section(content: bytes, section: str) -> bytes:
    """Add the section after an empty line, with the line ends that most of the file has."""
    is_mostly_crlf = content.count(b"\r\n") * 2 > content.count(b"\n")
    line_end = b"\r\n" if is_mostly_crlf else b"\n"
    if not content.endswith(b"\n"):
        content += line_end
    return content + line_end + section.encode().replace(b"\n", line_end)
