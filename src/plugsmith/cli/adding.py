"""Adds a part to a plugin for `plugin-add`, after asking for whatever its flags left out."""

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
    """`word` is the kind of part, such as "skill", and `values` are what the flags gave."""
    root, load = current_root(), team_loader()
    if not is_plugin(root):
        fix = "Go to one of its plugins, or run: plugin-new plugins/NAME"
        raise UserError("this is a marketplace.", fix=fix)
    if word is None and not on_terminal():
        raise UserError("KIND is missing.", fix=f"Give one of: {', '.join(KINDS)}.")
    gives_only_actions = word == "skill" and values.keys() == {"name", "actions"}
    if gives_only_actions and _attach_actions(root, load, values, dry_run=dry_run):
        return
    if word is None or (on_terminal() and _is_incomplete(KINDS[word], values)):
        answers = _ask(open_project(root, load), word, values)
    else:
        answers = _Answers(word, values, None)
    _write_part(root, load, answers, dry_run=dry_run, force=force)


def _write_part(root: Path, load: Loader, answers: _Answers, *, dry_run: bool, force: bool) -> None:
    kind = KINDS[answers.word]
    missing = kind.one_needed(answers.values)
    if missing:
        choices = ", ".join(f"--{key.replace('_', '-')}" for key in missing)
        raise UserError(f"the {kind.noun} has nothing to do.", fix=f"Give one of: {choices}.")
    flags = Flags(kind.with_implied(answers.values), "", spellings={"name": "NAME"})
    part = kind.read(flags)
    request = f"add {root} {kind.key} {part.model_dump_json()}"
    workspace = workspace_of(root)
    with locked(workspace):
        if not dry_run and finish_staged(workspace, request):
            say(f"Finished adding the {kind.noun} {part.id}.")
            return
        project = open_project(root, load)
        if answers.new_secret:
            project = with_secret(project, KINDS["secret"].read(Flags(answers.new_secret, "")))
        plan = plan_addition(project, kind, part, flags)
        before = [] if dry_run else check_plugin(root)
        apply_plan(workspace, plan, request, dry_run=dry_run, force=force)
    if dry_run:
        return
    advice = _advice(kind, part, root)
    if advice:
        say(wrap(advice))
    show_check(root, before)


def _attach_actions(root: Path, load: Loader, values: dict[str, Any], *, dry_run: bool) -> bool:
    """Give the actions to the existing skill of that name. Return False if there is none."""
    workspace = workspace_of(root)
    with locked(workspace):
        if not dry_run:
            finish_staged(workspace)
        project = open_project(root, load)
        skill = find_skill(project, values["name"])
        if skill is None:
            return False
        apply_plan(workspace, plan_attachment(project, skill, values["actions"]), f"attach {root}", dry_run=dry_run)
    return True


def _is_incomplete(kind: Kind, values: dict[str, Any]) -> bool:
    if kind.one_needed(values):
        return True
    needed = set()
    for key, infos in kind.fields().items():
        is_in_every_model = len(infos) == len(kind.models)
        if is_in_every_model and infos[0].is_required():
            needed.add(key)
    if "preset" not in values:  # a preset goes by its own name
        needed.add("name")
    return bool(needed - kind.with_implied(values).keys())


def _ask(project: Project, word: str | None, values: dict[str, Any]) -> _Answers:
    from plugsmith.cli.dialogue import converse
    from plugsmith.cli.questions import ask_kind, ask_part, existing_parts, new_secret

    def questions() -> _Answers:
        kind = KINDS[word] if word else ask_kind()
        requested = {name for name, _ in requested_actions(project.plugin.components)}
        wiring = project.with_all_options(project.wiring)
        existing = existing_parts(wiring, taken_names(project, kind), project.skills, requested)
        answers = ask_part(kind, values, existing)
        if "secret" in values:  # an unknown secret in a flag may be a typo, so it is not added
            return _Answers(kind.word, answers, None)
        return _Answers(kind.word, answers, new_secret(kind, answers, existing))

    return converse(questions)


def _advice(kind: Kind, part: Part, root: Path) -> str:
    if isinstance(part, Guard) and not (root / scenario_path(part)).exists():
        return f"To have it tested, write a scenario in {scenario_path(part)}; plugin-test says if one is needed."
    return {
        "secret": f"Next, let an action use it: plugin-add action NAME --secret {part.id}",
        "action": f"Next, let a skill request it: plugin-add skill NAME --action {part.id}",
        "lsp": "Claude Code does not install a language server. Say in the README how to get its program.",
    }.get(kind.word, "")
