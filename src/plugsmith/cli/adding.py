"""What every `plugin-add` subcommand does with its values."""

import re
from typing import Any

from plugsmith.cli.flags import Flags, current_root, on_terminal
from plugsmith.cli.output import say, wrap
from plugsmith.cli.writing import apply_plan, show_check, team_loader
from plugsmith.errors import UserError
from plugsmith.generate.add import plan_addition, taken_names
from plugsmith.generate.project import Project, open_project
from plugsmith.host.discover import is_plugin
from plugsmith.spec.base import Part, build
from plugsmith.spec.guard import SUBJECTS, Guard
from plugsmith.spec.kinds import KINDS, Kind, completed
from plugsmith.spec.wiring import HOOK_KEYS
from plugsmith.sync.apply import finish, locked
from plugsmith.team.marketplace import workspace_of


def add_part(word: str | None, values: dict[str, Any], *, dry_run: bool, force: bool) -> None:
    root, load = current_root(), team_loader()
    if not is_plugin(root):
        raise UserError("this is a marketplace.", fix="Go to one of its plugins, or run: plugin-new plugins/NAME")
    if word is None and not on_terminal():
        raise UserError("KIND is missing.", fix=f"Give one of: {', '.join(KINDS)}.")
    if word is None or (on_terminal() and _lacks_something(word, values)):
        word, values = _ask(open_project(root, load), word, values)
    kind, base = KINDS[word], workspace_of(root)
    flags = Flags(completed(kind, values), "", spellings={"name": "NAME"})
    _name_missing_flags(kind, values)
    part = build(kind.model, flags)
    request = f"add {root} {kind.key} {part.model_dump_json()}"
    with locked(base):
        if not dry_run and finish(base, request):
            say(f"Finished adding the {kind.noun} {part.id}.")
            return
        plan = plan_addition(open_project(root, load), kind, part, flags)
        apply_plan(base, plan, request, dry_run=dry_run, force=force)
    if not dry_run:
        if advice := _advice(kind, part):
            say(wrap(advice))
        show_check(root)


def _choice_needed(word: str, values: dict[str, Any]) -> tuple[str, ...]:
    """The keys of which the kind needs one and has none."""
    effects = HOOK_KEYS.get(str(values.get("when")).lower(), ((), ()))[1]
    keys = {"guard": SUBJECTS, "mcp": ("run", "url"), "hook": effects}.get(word, ())
    return () if values.keys() & set(keys) else keys


def _lacks_something(word: str, values: dict[str, Any]) -> bool:
    needed = {key for key, field in KINDS[word].model.model_fields.items() if field.is_required()} | {"name"}
    have = completed(KINDS[word], values).keys() | ({"name"} if "preset" in values else set())
    return bool(needed - have or _choice_needed(word, values))


def _name_missing_flags(kind: Kind, values: dict[str, Any]) -> None:
    if keys := _choice_needed(kind.word, values):
        flags = ", ".join(f"--{key.replace('_', '-')}" for key in keys)
        raise UserError(f"the {kind.noun} has nothing to do.", fix=f"Give one of: {flags}.")


def _ask(project: Project, word: str | None, values: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    from plugsmith.cli.questions import ask_kind, ask_part, known_from

    kind = KINDS[word] if word else ask_kind()
    texts = (skill.source.text for skill in project.plugin.skills)
    requested = {name for text in texts for name in re.findall(r'/request" ([\w-]+)', text)}
    known = known_from(project.with_all_options(project.wiring), taken_names(project, kind), project.skills, requested)
    return kind.word, ask_part(kind, values, known)


def _advice(kind: Kind, part: Part) -> str:
    if isinstance(part, Guard) and (part.content or part.tool) and not part.example:
        return f"To have it tested, write a scenario in tests/{part.id}.yaml; plugin-test says if one is needed."
    return {
        "secret": f"Next, let an action use it: plugin-add action NAME --secret {part.id}",
        "action": f"Next, let a skill request it: plugin-add skill NAME --action {part.id}",
    }.get(kind.word, "")
