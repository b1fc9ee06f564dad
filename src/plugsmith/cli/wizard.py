"""The questions of `plugin-new`. They only build a draft: nothing is written until it is confirmed."""

import functools
from dataclasses import replace
from pathlib import Path

import typer

from plugsmith.cli.dialogue import converse, is_replaying, revising
from plugsmith.cli.draft import Draft, DraftPart, show_summary
from plugsmith.cli.form import Form
from plugsmith.cli.output import paint, say, show_error
from plugsmith.cli.prompts import confirm, line, select, several
from plugsmith.cli.questions import ask_kind, ask_part, known_from, new_secret
from plugsmith.cli.writing import team_loader
from plugsmith.convert.project import convert
from plugsmith.errors import UserError
from plugsmith.generate import create
from plugsmith.spec.base import slug
from plugsmith.spec.guards.preset import HINTS
from plugsmith.spec.kinds import KINDS, Kind
from plugsmith.spec.policy import Settings
from plugsmith.spec.starting import Spec
from plugsmith.team.source import parse_source
from plugsmith.team.template import Team

_PURPOSES = {
    "guards": "stop the agent's dangerous commands and edits (hooks)",
    "skills": "teach Claude a task, or add a slash command; no hooks",
    "harness": "plan, build and judge a feature with separate agents",
    "project": "share what a project has in its .claude/ folder and .mcp.json",
}
_NAME_HINTS = {
    "plugin": "People install it by this name, and type its skills as /name:skill.",
    "marketplace": "Its plugins are installed as plugin@name.",
    "template": "It names the folder and its README.",
}


def run_wizard(start: Draft) -> Draft:
    """`start` holds what the flags gave."""
    if start.folder:
        create.check_vacant(start.folder.resolve())
    say(paint(f"A new {start.product}.", bold=True) + " Enter takes the (default), Esc goes back, Ctrl-C leaves.")
    if start.product == "plugin" and not start.folder:
        say(paint("For a marketplace or a team template, start again with --kind.", dim=True))
    return converse(lambda: _review(_first_questions(start), has_team=start.team is not None))


def _first_questions(draft: Draft) -> Draft:
    if draft.product != "plugin":
        draft = _ask_basics(draft, None)
        return _ask_template(draft) if draft.product == "marketplace" and not draft.team else draft
    if draft.recipe:
        draft = _ask_basics(draft, draft.recipe)
        return _ask_defaults(draft) if create.default_parts(draft.team, draft.recipe) else draft
    purpose = select("What is it for?", "This is only the start: any plugin can get any part later.", _PURPOSES)
    if purpose == "skills":  # the person's own skill takes the place of the recipe's example
        return _ask_skills(_ask_basics(draft, "skills"))
    if purpose == "project":
        why = "Its skills, commands, agents, hooks and MCP servers are copied. The project is left as it is."
        source = Path(line("Project folder", why, ".", _why_not_convertible, optional=False)).expanduser()
        return _ask_basics(replace(draft, source=source), None)
    draft = replace(draft, recipe="harness" if purpose == "harness" else None)
    return _ask_defaults(_ask_basics(draft, draft.recipe))


def _ask_skills(draft: Draft) -> Draft:
    while True:
        draft = _ask_part(draft, KINDS["skill"])
        choices = {"no": "go on to the summary", "yes": "add one more"}
        if select("Another skill?", "plugin-add adds one at any time.", choices) == "no":
            return draft


def _why_not_convertible(typed: str) -> str:
    try:
        convert(Path(typed).expanduser(), "plugin")
    except UserError as error:
        return f"{error.where} {error.what}"
    return ""


def _ask_basics(draft: Draft, recipe: str | None, only: str | None = None) -> Draft:
    """Asks for those that have no value yet, or for `only` again."""
    folder, team = draft.folder, draft.team

    def occupied(name: str) -> str:
        try:
            create.check_vacant((folder or create.default_folder(name)).resolve())
        except UserError as error:
            return f"{error.where} {error.what} Choose another name."
        return ""

    form = Form(Spec, {key: value for key, value in draft.basics.items() if key != only})
    name = slug(folder.resolve().name if folder else "") or f"my-{draft.product}"
    form.text("name", "Name", _NAME_HINTS[draft.product], default=name, refuse=occupied)
    description = create.default_description(draft.product, team, recipe, has_guards=not draft.source)
    form.text("description", "Description", "One line for its README and its listing.", default=description)
    author = create.default_author(team, form.values["name"])
    form.text("author", "Author", "It tells people whom to turn to.", default=create.author_text(author))
    if form.values["author"] == create.author_text(author):
        form.values["author"] = author.written()
    if draft.product == "plugin" and only in (None, "license"):
        why = "Such as MIT or Apache-2.0. A plugin for the public needs one."
        of_team = (team and team.policy.defaults.license) or ""
        form.text("license", "License", why, default=of_team, optional=True, trusts_default=True)
        if form.values.get("license") == of_team:  # it comes with the template, which may word it freely
            del form.values["license"]
    return replace(draft, basics=form.values)


def _ask_defaults(draft: Draft) -> Draft:
    proposed = create.default_parts(draft.team)
    draft = _ask_presets(draft, [guard["preset"] for guard in proposed["guards"]])
    why = "plugin-log then shows which skills are used. The log stays on the machine, and holds no prompt text."
    if proposed["detectors"] and confirm("Log skill use?", why):
        return draft.with_part(DraftPart(KINDS["detector"], proposed["detectors"][0]))
    return draft


def _ask_presets(draft: Draft, ticked: list[str]) -> Draft:
    required = {guard.id for guard in draft.team.policy.require.guards} if draft.team else set()
    free = {name: meaning for name, meaning in HINTS.items() if name not in required}
    if not free:
        return draft
    why = "Each looks at a command or an edit before it happens, and stops it or asks you."
    if required:
        why += f" Your team requires {', '.join(sorted(required))} in any case."
    present = _presets(draft)
    chosen = several("Guards", why, free, ticked)
    presets = [present.get(name) or DraftPart(KINDS["guard"], {"preset": name}) for name in chosen]
    return replace(draft, parts=(*presets, *(part for part in draft.parts if "preset" not in part.values)))


def _presets(draft: Draft) -> dict[str, DraftPart]:
    return {part.values["preset"]: part for part in draft.parts if "preset" in part.values}


def _ask_part(draft: Draft, kind: Kind, old: DraftPart | None = None) -> Draft:
    """The draft with a new part, or with `old` changed. A part that does not fit can be mended at once."""
    spec = draft.spec()
    taken = {part.id.lower() for part in getattr(spec, kind.key)}
    taken |= {item.name.lower() for item in draft.brought() if item.kind == kind.word}
    if old:
        taken.discard(old.id.lower())
    requested = {name for skill in spec.skills for name in skill.actions}
    known = known_from(spec, taken, [skill.name for skill in spec.skills], requested)
    answers = old.answers if old else {}
    while True:
        with revising(answers) as answers:
            values = kind.with_implied(ask_part(kind, {}, known))
        changed = draft.with_part(DraftPart(kind, values, answers), old)
        if secret := new_secret(kind, values, known):
            changed = changed.with_part(DraftPart(KINDS["secret"], secret))
        if _fits(changed):
            return changed
        choices = {"mend": "go through its questions again", "cancel": "leave the plugin as it was"}
        if select("What now?", "Your answers are kept.", choices) == "cancel":
            return draft


def _fits(draft: Draft) -> bool:
    try:
        draft.spec()
    except UserError as error:
        if not is_replaying():
            show_error(error)
        return False
    return True


@functools.cache
def _load_team(typed: str) -> Team:
    return team_loader()(parse_source(typed, Path.cwd()), None)


def _ask_template(draft: Draft) -> Draft:
    def refuse(typed: str) -> str:
        try:
            replace(draft, team=_load_team(typed)).spec()
        except UserError as error:
            return f"{error.what} {error.fix}"
        return ""

    why = "A git URL or a folder that holds your team's rules for all its plugins, if it has one."
    form = Form(Settings, {})
    form.text("template", "Team template", why, optional=True, refuse=refuse)
    return replace(draft, team=_load_team(form.values["template"])) if form.values else draft


def _review(draft: Draft, *, has_team: bool) -> Draft:
    """The summary, until it is accepted. `has_team` is true where a template was settled before the first question."""
    shown = None
    while True:
        if draft is not shown and not is_replaying():
            show_summary(draft)
            shown = draft
        settings = draft.settings()
        if has_team:
            settings.pop("template")
        parts = {part.label: part for part in draft.parts}
        optional = {"license": draft.basics.get("license"), "template": settings.get("template")}
        droppable = {key: value for key, value in optional.items() if value}
        droppable |= {label: part.text for label, part in parts.items()}
        menu = {"make": "write the files"}
        if draft.product == "plugin":
            menu["add"] = "a skill, a hook or anything else"
        menu["change"] = "an answer"
        if droppable:
            menu["drop"] = "an answer"
        menu["quit"] = "write nothing"
        step = select(f"Make this {draft.product}?", "Nothing has been written yet.", menu)
        if step == "make":
            return draft
        if step == "quit":
            say("Nothing was written.")
            raise typer.Exit(130)
        if step == "add":
            changed = _ask_part(draft, ask_kind())
        elif step == "change":
            changed = _change(draft, settings, parts)
        else:
            changed = _drop(draft, select("Drop what?", "Esc keeps everything.", droppable), parts)
        if _fits(changed):
            draft = changed


def _change(draft: Draft, settings: dict[str, str], parts: dict[str, DraftPart]) -> Draft:
    menu = {key: value or "none" for key, value in settings.items()}
    if draft.product == "plugin":
        menu["ready-made guards"] = ", ".join(_presets(draft)) or "none"
    menu |= {label: part.text for label, part in parts.items() if part.answers or "preset" not in part.values}
    label = select("Change what?", "Esc keeps everything.", menu)
    if label in parts:
        return _ask_part(draft, parts[label].kind, parts[label])
    if label == "template":
        return _ask_template(draft)
    if label not in settings:
        return _ask_presets(draft, list(_presets(draft)))
    with revising({label.capitalize(): settings[label]}):
        return _ask_basics(draft, draft.recipe, only=label)


def _drop(draft: Draft, label: str, parts: dict[str, DraftPart]) -> Draft:
    if label in parts:
        return draft.without_part(parts[label])
    if label == "template":
        return replace(draft, team=None)
    return replace(draft, basics={key: value for key, value in draft.basics.items() if key != label})
