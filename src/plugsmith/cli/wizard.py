"""The questions of `plugin-new`. They only build a spec: nothing is written until it is confirmed."""

from pathlib import Path
from typing import Any

import typer

from plugsmith.cli.form import Form, confirm, select, several
from plugsmith.cli.output import paint, say, show_error, wrap
from plugsmith.cli.questions import Known, ask_part, kind_menu, known_from
from plugsmith.cli.writing import team_loader
from plugsmith.errors import UserError, shown
from plugsmith.generate import create
from plugsmith.spec.base import build, slug
from plugsmith.spec.guards.preset import HINTS
from plugsmith.spec.kinds import KINDS, Kind
from plugsmith.spec.policy import Settings
from plugsmith.spec.starting import Spec
from plugsmith.spec.yamlfile import Document
from plugsmith.team.source import parse_source
from plugsmith.team.template import Team, under_policy


def run_wizard(
    kind: str, folder: Path | None, given: dict[str, Any], team: Team | None, recipe: str | None
) -> tuple[dict[str, Any], Team | None]:
    """The spec's values, and the team template, which may have been chosen on the way."""
    if folder:
        create.check_vacant(folder.resolve())
    say(paint(f"A new {kind}.", bold=True) + " Enter takes the (default); Ctrl-C leaves without writing.")
    if kind == "plugin" and not folder:
        say(paint("For a marketplace or a team template, start again with --kind.", dim=True))
    form = Form(Spec, dict(given))
    _ask_basics(form, kind, folder, team, recipe)
    values, spec = form.values, build(Spec, Document(form.values, ""))
    if kind == "marketplace" and not team:
        team = _ask_template()
    if kind == "plugin":
        _ask_defaults(values, team)
        values, team = _ask_parts(values, team, recipe)
        spec = _whole(values, team, recipe)
    _show_summary(spec, folder or create.default_folder(spec.name), team)
    if not confirm(f"Make this {kind}?", "Nothing has been written yet."):
        say("Nothing was written.")
        raise typer.Exit(130)
    return values, team


def _whole(values: dict[str, Any], team: Team | None, recipe: str | None) -> Spec:
    document = Document(values, "")
    return under_policy(create.whole_spec(build(Spec, document), document, team, recipe), team)


def _ask_parts(values: dict[str, Any], team: Team | None, recipe: str | None) -> tuple[dict[str, Any], Team | None]:
    while True:
        spec = _whole(values, team, recipe)
        menu = {"done": "go on to the summary"} | kind_menu() | ({} if team else {"template": "your team's rules"})
        word = select("Add anything else?", "Each of these can also be added later.", menu)
        if word == "done":
            return values, team
        if word == "template":
            extended, followed = values, _ask_template()
        else:
            kind = KINDS[word]
            part = kind.completed(ask_part(kind, {}, _known(spec, kind)))
            extended, followed = values | {kind.key: [*values.get(kind.key, []), part]}, team
        try:
            _whole(extended, followed, recipe)
            values, team = extended, followed
        except UserError as error:
            show_error(error)


def _ask_template() -> Team | None:
    why = "A git URL or a folder. Its required guards apply, and plugin-sync --upgrade brings its changes."
    while True:
        form = Form(Settings, {})
        form.text("template", "Team template", why, optional=True)
        try:
            return team_loader()(parse_source(form.values["template"], Path.cwd()), None) if form.values else None
        except UserError as error:
            show_error(error)


def _ask_basics(form: Form, kind: str, folder: Path | None, team: Team | None, recipe: str | None) -> None:
    def occupied(name: str) -> str:
        try:
            create.check_vacant((folder or create.default_folder(name)).resolve())
        except UserError as error:
            return f"{error.where} {error.what}"
        return ""

    why = {
        "plugin": "Its skills are typed as /name:skill, and it is installed by this name.",
        "marketplace": "Its plugins are installed as plugin@name.",
        "template": "It names the folder and its README.",
    }[kind]
    form.text(
        "name", "Name", why, default=slug(folder.resolve().name if folder else "") or f"my-{kind}", refuse=occupied
    )
    description = create.default_description(kind, team, recipe)
    form.text("description", "Description", "One line for its README and its listing.", default=description)
    author = create.default_author(team, form.values["name"])
    default = f"{author.name} <{author.email}>" if author.email else author.name
    form.text("author", "Author", "It tells people whom to turn to.", default=default)
    if form.values["author"] == default:
        form.values["author"] = author.written()


def _ask_defaults(values: dict[str, Any], team: Team | None) -> None:
    proposed = create.default_parts(team)
    required = {guard.id for guard in team.policy.require.guards} if team else set()
    if free := {name: meaning for name, meaning in HINTS.items() if name not in required}:
        why = "Guards stop the agent's mistakes, and keep blocking when they break."
        why += f" Your team requires {', '.join(sorted(required))} in any case." if required else ""
        ticked = [guard["preset"] for guard in proposed["guards"]]
        values["guards"] = [{"preset": name} for name in several("Guards", why, free, ticked)]
    why = "plugin-log then shows which skills are used. The log stays on the machine, and holds no prompt text."
    if proposed["detectors"] and confirm("Log skill use?", why):
        values["detectors"] = proposed["detectors"]


def _known(spec: Spec, kind: Kind) -> Known:
    taken = {part.id.lower() for part in getattr(spec, kind.key)}
    requested = {name for skill in spec.skills for name in skill.actions}
    return known_from(spec, taken, [skill.name for skill in spec.skills], requested)


def _show_summary(spec: Spec, folder: Path, team: Team | None) -> None:
    rows = {"folder": shown(folder.resolve()), "name": spec.name, "description": spec.description}
    rows["author"] = spec.author.name if spec.author else ""
    rows["template"] = team.layer.origin if team else ""
    rows |= {kind.key: ", ".join(part.id for part in getattr(spec, kind.key)) for kind in KINDS.values()}
    rows["options"] = ", ".join(option.name for option in spec.options if not option.secret)
    rows["secrets"] = ", ".join(spec.secrets)
    say()
    for label, value in rows.items():
        if value:
            say(wrap(value, " " * 15, first=f"  {label:<13}"))
