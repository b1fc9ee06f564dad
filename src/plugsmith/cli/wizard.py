"""The questions that `plugin-new` asks on a terminal.

Each step returns a new draft of the plugin. Nothing is written until the person accepts the summary.
"""

import functools
from dataclasses import replace
from pathlib import Path

import typer

from plugsmith.cli.dialogue import converse, is_replaying, revising
from plugsmith.cli.draft import Draft, DraftPart, show_summary
from plugsmith.cli.form import Form
from plugsmith.cli.output import paint, say, show_error
from plugsmith.cli.prompts import confirm, line, select, several
from plugsmith.cli.questions import ExistingParts, ask_kind, ask_part, existing_parts, new_secret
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

_BLOCK = "block mistakes"
_SKILLS = "write skills"
_BUILD = "build features"
_SHARE = "share my set-up"
# A newcomer reads this first, so it uses none of plugsmith's own words.
_PURPOSES = {
    _BLOCK: "stop Claude's dangerous commands and edits",
    _SKILLS: "teach Claude a task, or add a slash command",
    _BUILD: "have separate agents plan, write and review the work",
    _SHARE: "copy a project's .claude/ folder and .mcp.json",
}
_PRESETS_LABEL = "what to block"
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
        say(paint("For a marketplace, or for rules that a team's plugins share, use --kind.", dim=True))
    return converse(lambda: _review(_first_questions(start), has_team=start.team is not None))


def _first_questions(draft: Draft) -> Draft:
    if draft.product != "plugin":
        draft = _ask_basics(draft, None)
        if draft.product == "marketplace" and not draft.team:
            return _ask_template(draft)
        return draft
    if not draft.recipe:
        return _ask_purpose(draft)
    draft = _ask_basics(draft, draft.recipe)
    if create.default_parts(draft.team, draft.recipe):
        return _ask_defaults(draft)
    return draft


def _ask_purpose(draft: Draft) -> Draft:
    why = "This is only the start: you can add anything else later."
    purpose = select("What is it for?", why, _PURPOSES)
    if purpose == _SKILLS:
        # The recipe only lends its description. The person's skills replace its example.
        return _ask_skills(_ask_basics(draft, "skills"))
    if purpose == _SHARE:
        why = "Its skills, commands, agents, hooks and MCP servers are copied. The project is left as it is."
        folder = line("Project folder", why, ".", _why_not_convertible, optional=False)
        return _ask_basics(replace(draft, source=Path(folder).expanduser()), None)
    if purpose == _BUILD:
        draft = replace(draft, recipe="harness")
    return _ask_defaults(_ask_basics(draft, draft.recipe))


def _ask_skills(draft: Draft) -> Draft:
    while True:
        draft = _ask_part(draft, KINDS["skill"])
        if not confirm("Another skill?", "plugin-add adds one at any time.", default=False):
            return draft


def _why_not_convertible(typed: str) -> str:
    try:
        convert(Path(typed).expanduser(), "plugin")
    except UserError as error:
        return f"{error.where} {error.what}"
    return ""


def _ask_basics(draft: Draft, recipe: str | None, only: str | None = None) -> Draft:
    """Ask for the name, description, author and license, unless a flag has given them.

    `only` names one of them that is to be asked for again.
    """

    def why_occupied(name: str) -> str:
        try:
            create.check_vacant(draft.root_for(name))
        except UserError as error:
            return f"{error.where} {error.what} Choose another name."
        return ""

    form = Form(Spec, {key: value for key, value in draft.basics.items() if key != only})
    folder_name = draft.folder.resolve().name if draft.folder else ""
    name = slug(folder_name) or f"my-{draft.product}"
    form.text("name", "Name", _NAME_HINTS[draft.product], default=name, refuse=why_occupied)

    description = create.default_description(draft.product, draft.team, recipe, has_guards=not draft.source)
    form.text("description", "Description", "One line for its README and its listing.", default=description)

    author = create.default_author(draft.team, form.values["name"])
    author_text = create.author_text(author)
    form.text("author", "Author", "It tells people whom to turn to.", default=author_text)
    if form.values["author"] == author_text:
        form.values["author"] = author.written()

    if draft.product == "plugin" and only in (None, "license"):
        _ask_license(form, draft.team)
    return replace(draft, basics=form.values)


def _ask_license(form: Form, team: Team | None) -> None:
    team_license = ""
    if team:
        team_license = team.policy.defaults.license or ""
    why = "Such as MIT or Apache-2.0. A plugin for the public needs one."
    form.text("license", "License", why, default=team_license, optional=True, trusts_default=True)
    # The template supplies its license later, and may word it in a way that a spec could not.
    if form.values.get("license") == team_license:
        del form.values["license"]


def _ask_defaults(draft: Draft) -> Draft:
    proposed = create.default_parts(draft.team)
    draft = _ask_presets(draft, [guard["preset"] for guard in proposed["guards"]])
    why = "plugin-log then shows which skills are used. The log stays on the machine, and holds no prompt text."
    if proposed["detectors"] and confirm("Log skill use?", why):
        return draft.with_part(DraftPart(KINDS["detector"], proposed["detectors"][0]))
    return draft


def _ask_presets(draft: Draft, ticked: list[str]) -> Draft:
    """Offer the built-in guards that the team does not require anyway."""
    required = set()
    if draft.team:
        required = {guard.id for guard in draft.team.policy.require.guards}
    choices = {name: meaning for name, meaning in HINTS.items() if name not in required}
    if not choices:
        return draft
    why = "Each looks at a command or an edit before it happens, and stops it or asks you."
    if required:
        why += f" Your team requires {', '.join(sorted(required))} in any case."
    present = _presets(draft)
    presets = []
    for name in several("Guards", why, choices, ticked):
        presets.append(present.get(name) or DraftPart(KINDS["guard"], {"preset": name}))
    others = [part for part in draft.parts if "preset" not in part.values]
    return replace(draft, parts=(*presets, *others))


def _presets(draft: Draft) -> dict[str, DraftPart]:
    return {part.values["preset"]: part for part in draft.parts if "preset" in part.values}


def _ask_part(draft: Draft, kind: Kind, old: DraftPart | None = None) -> Draft:
    """Ask for a new part, or for changes to `old`. A part that does not fit can be mended at once."""
    existing = _existing_parts(draft, kind, old)
    answers = old.answers if old else {}
    while True:
        with revising(answers) as answers:
            values = kind.with_implied(ask_part(kind, {}, existing))
        changed = draft.with_part(DraftPart(kind, values, answers), old)
        secret = new_secret(kind, values, existing)
        if secret:
            changed = changed.with_part(DraftPart(KINDS["secret"], secret))
        if _fits(changed):
            return changed
        choices = {"mend": "go through its questions again", "cancel": "leave the plugin as it was"}
        if select("What now?", "Your answers are kept.", choices) == "cancel":
            return draft


def _existing_parts(draft: Draft, kind: Kind, old: DraftPart | None) -> ExistingParts:
    spec = draft.spec()
    taken = {part.id.lower() for part in getattr(spec, kind.key)}
    taken |= {item.name.lower() for item in draft.copied_items() if item.kind == kind.word}
    if old:
        taken.discard(old.id.lower())
    requested = {name for skill in spec.skills for name in skill.actions}
    return existing_parts(spec, taken, [skill.name for skill in spec.skills], requested)


def _fits(draft: Draft) -> bool:
    """Check that the draft makes a valid plugin, and show the error if it does not."""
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
    """Show the summary and take changes to it, until the person accepts it.

    `has_team` says that a team template was chosen before the wizard began, so it cannot be changed.
    """
    summarized = None
    while True:
        if draft is not summarized and not is_replaying():
            show_summary(draft)
            summarized = draft
        settings = draft.settings()
        if has_team:
            settings.pop("template")
        droppable = _droppable_answers(draft, settings)
        step = _ask_next_step(draft.product, can_drop=bool(droppable))
        if step == "make":
            return draft
        if step == "quit":
            say("Nothing was written.")
            raise typer.Exit(130)
        if step == "add":
            changed = _ask_part(draft, ask_kind())
        elif step == "change":
            changed = _change(draft, settings)
        else:
            changed = _drop(draft, select("Drop what?", "Esc keeps everything.", droppable))
        if _fits(changed):
            draft = changed


def _ask_next_step(product: str, *, can_drop: bool) -> str:
    menu = {"make": "write the files"}
    if product == "plugin":
        menu["add"] = "a skill, a hook or anything else"
    menu["change"] = "an answer"
    if can_drop:
        menu["drop"] = "an answer"
    menu["quit"] = "write nothing"
    return select(f"Make this {product}?", "Nothing has been written yet.", menu)


def _droppable_answers(draft: Draft, settings: dict[str, str]) -> dict[str, str]:
    optional = {"license": draft.basics.get("license"), "template": settings.get("template")}
    answers = {label: value for label, value in optional.items() if value}
    return answers | {part.label: part.text for part in draft.parts}


def _change(draft: Draft, settings: dict[str, str]) -> Draft:
    menu = {key: value or "none" for key, value in settings.items()}
    if draft.product == "plugin":
        menu[_PRESETS_LABEL] = ", ".join(_presets(draft)) or "none"
    for part in draft.parts:
        if part.answers or "preset" not in part.values:  # a ticked preset has no questions
            menu[part.label] = part.text
    label = select("Change what?", "Esc keeps everything.", menu)
    chosen = draft.find_part(label)
    if chosen:
        return _ask_part(draft, chosen.kind, chosen)
    if label == "template":
        return _ask_template(draft)
    if label == _PRESETS_LABEL:
        return _ask_presets(draft, list(_presets(draft)))
    with revising({label.capitalize(): settings[label]}):
        return _ask_basics(draft, draft.recipe, only=label)


def _drop(draft: Draft, label: str) -> Draft:
    part = draft.find_part(label)
    if part:
        return draft.without_part(part)
    if label == "template":
        return replace(draft, team=None)
    basics = {key: value for key, value in draft.basics.items() if key != label}
    return replace(draft, basics=basics)
