"""What every `plugin-add` subcommand does with its values."""

from pathlib import Path
from typing import Any, NamedTuple

from plugsmith.check.run import check_plugin
from plugsmith.cli.flags import Flags, current_root, on_terminal
from plugsmith.cli.output import say, wrap
from plugsmith.cli.writing import apply_plan, show_check, team_loader
from plugsmith.compile.references import requested_actions
from plugsmith.compile.scenarios import scenario_path
from plugsmith.errors import UserError
from plugsmith.generate.add import plan_addition, taken_names, with_secret
from plugsmith.generate.attach import find_skill, plan_attachment
from plugsmith.generate.loading import Loader, open_project
from plugsmith.generate.project import Project
from plugsmith.host.discover import is_plugin
from plugsmith.spec.base import Part
from plugsmith.spec.guards.base import Guard
from plugsmith.spec.kinds import KINDS, Kind
from plugsmith.sync.apply import finish_staged, locked
from plugsmith.team.marketplace import workspace_of


class _Answers(NamedTuple):
    word: str
    values: dict[str, Any]
    new_secret: dict[str, Any] | None


def add_part(word: str | None, values: dict[str, Any], *, dry_run: bool, force: bool) -> None:
    root, load = current_root(), team_loader()
    if not is_plugin(root):
        raise UserError("this is a marketplace.", fix="Go to one of its plugins, or run: plugin-new plugins/NAME")
    if word is None and not on_terminal():
        raise UserError("KIND is missing.", fix=f"Give one of: {', '.join(KINDS)}.")
    if word == "skill" and values.keys() == {"name", "actions"} and _attach(root, load, values, dry_run=dry_run):
        return
    secret = None
    if word is None or (on_terminal() and _lacks_something(KINDS[word], values)):
        word, values, secret = _ask(open_project(root, load), word, values)
    kind, base = KINDS[word], workspace_of(root)
    if keys := kind.one_needed(values):
        choices = ", ".join(f"--{key.replace('_', '-')}" for key in keys)
        raise UserError(f"the {kind.noun} has nothing to do.", fix=f"Give one of: {choices}.")
    flags = Flags(kind.with_implied(values), "", spellings={"name": "NAME"})
    part = kind.read(flags)
    request = f"add {root} {kind.key} {part.model_dump_json()}"
    with locked(base):
        if not dry_run and finish_staged(base, request):
            say(f"Finished adding the {kind.noun} {part.id}.")
            return
        project = open_project(root, load)
        if secret:
            project = with_secret(project, KINDS["secret"].read(Flags(secret, "")))
        plan = plan_addition(project, kind, part, flags)
        before = [] if dry_run else check_plugin(root)
        apply_plan(base, plan, request, dry_run=dry_run, force=force)
    if not dry_run:
        if advice := _advice(kind, part, root):
            say(wrap(advice))
        show_check(root, before)


def _attach(root: Path, load: Loader, values: dict[str, Any], *, dry_run: bool) -> bool:
    """Give the actions to the skill of that name. False if there is none, and so one is to be made."""
    base = workspace_of(root)
    with locked(base):
        if not dry_run:
            finish_staged(base)
        project = open_project(root, load)
        skill = find_skill(project, values["name"])
        if skill is None:
            return False
        apply_plan(base, plan_attachment(project, skill, values["actions"]), f"attach {root}", dry_run=dry_run)
    return True


def _lacks_something(kind: Kind, values: dict[str, Any]) -> bool:
    if kind.one_needed(values):
        return True
    needed = {key for key, infos in kind.fields().items() if len(infos) == len(kind.models) and infos[0].is_required()}
    if "preset" not in values:  # a preset goes by its own name
        needed.add("name")
    return bool(needed - kind.with_implied(values).keys())


def _ask(project: Project, word: str | None, values: dict[str, Any]) -> _Answers:
    from plugsmith.cli.dialogue import converse
    from plugsmith.cli.questions import ask_kind, ask_part, known_from, new_secret

    def questions() -> _Answers:
        kind = KINDS[word] if word else ask_kind()
        requested = {name for name, _ in requested_actions(project.plugin.components)}
        wiring = project.with_all_options(project.wiring)
        known = known_from(wiring, taken_names(project, kind), project.skills, requested)
        answers = ask_part(kind, values, known)
        is_flag = "secret" in values  # a flag's unknown secret may be a slip, so it is refused and not added
        return _Answers(kind.word, answers, None if is_flag else new_secret(kind, answers, known))

    return converse(questions)


def _advice(kind: Kind, part: Part, root: Path) -> str:
    if isinstance(part, Guard) and not (root / scenario_path(part)).exists():
        return f"To have it tested, write a scenario in {scenario_path(part)}; plugin-test says if one is needed."
    return {
        "secret": f"Next, let an action use it: plugin-add action NAME --secret {part.id}",
        "action": f"Next, let a skill request it: plugin-add skill NAME --action {part.id}",
        "lsp": "Claude Code does not install a language server. Say in the README how to get its program.",
    }.get(kind.word, "")
