"""Plan writing the instructions for actions into a skill that exists."""

from collections.abc import Sequence

from plugsmith.compile.references import requested_actions, unknown_action
from plugsmith.errors import UserError, shown
from plugsmith.generate.instructions import action_instructions
from plugsmith.generate.pipeline import Plan, with_lock
from plugsmith.generate.project import Project, located
from plugsmith.generate.release import release_notes
from plugsmith.host.plugin import Component
from plugsmith.sync.files import Change, file_digest, is_recorded


def find_skill(project: Project, name: str) -> Component | None:
    plugin = project.plugin
    return next((each for each in (*plugin.skills, *plugin.commands) if each.name == name), None)


def plan_attachment(project: Project, skill: Component, names: Sequence[str]) -> Plan:
    """The instructions go at the end of the file. All that is there stays as it is."""
    with located(project.document):
        project.check()
    actions = {action.name: action for action in project.wiring.actions}
    for name in names:
        if name not in actions:
            raise UserError(f"the plugin has no action {name}.", where="--action", fix=unknown_action(name, actions)[1])
    relative = skill.path.relative_to(project.root).as_posix()
    _refuse_unfit(project, skill, relative)
    requested = {name for name, _ in requested_actions([skill])}
    new = [actions[name] for name in dict.fromkeys(names) if name not in requested]
    before = skill.path.read_bytes()
    after = before
    for action in new:
        after = _with_section(after, action_instructions(action))
    lock, changes = project.lock, [Change(skill.path, before, after)]
    if is_recorded(relative, before, lock.seeded.get(relative)):  # our addition is no edit of the user's
        lock = lock.model_copy(update={"seeded": lock.seeded | {relative: file_digest(relative, after)}})
        changes = with_lock(project.root, changes, lock)
    notes = [f"The skill {skill.name} requests {name} already." for name in names if name in requested]
    return Plan(project.root, changes, notes + release_notes(project, changes))


def _refuse_unfit(project: Project, skill: Component, relative: str) -> None:
    where = shown(skill.path)
    if relative in project.lock.managed:
        raise UserError("is kept current by a template.", where=where, fix="Add the action to the template's skill.")
    if b"\0" in skill.path.read_bytes():
        raise UserError("is not UTF-8 text.", where=where, fix="Save it as UTF-8.")
    agent = skill.fields["agent"].text.removeprefix(f"{project.name}:")
    if skill.fields["context"].text == "fork" and not project.known_parts.has_shell.get(agent, True):
        what = f"runs in the agent {agent}, which has no Bash and so cannot request an action."
        raise UserError(what, where=where, fix="Add Bash to the agent's tools.")


def _with_section(content: bytes, section: str) -> bytes:
    line_end = b"\r\n" if content.count(b"\r\n") * 2 > content.count(b"\n") else b"\n"
    gap = line_end if content.endswith(b"\n") else line_end * 2
    return content + gap + section.encode().replace(b"\n", line_end)
