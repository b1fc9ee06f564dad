"""The questions of `plugin-new`. They only build a spec: nothing is written until it is confirmed."""

from pathlib import Path
from typing import Any

import typer

from plugsmith.cli.form import Form, confirm, select, several
from plugsmith.cli.output import paint, say, show_error, wrap
from plugsmith.cli.questions import PRESETS, Known, ask_part, kind_menu
from plugsmith.errors import UserError, shown
from plugsmith.generate import create
from plugsmith.generate.team import Team
from plugsmith.spec.base import build, slug
from plugsmith.spec.kinds import KINDS, Kind, completed
from plugsmith.spec.starting import Spec
from plugsmith.spec.yamlfile import Document


def run_wizard(
    kind: str, folder: Path | None, given: dict[str, Any], team: Team | None, recipe: str | None
) -> dict[str, Any]:
    if folder:
        create.check_vacant(folder.resolve())
    say(paint(f"A new {kind}.", bold=True) + " Enter takes the (default); Ctrl-C leaves without writing.")
    form = Form(Spec, dict(given))
    _ask_basics(form, kind, folder, team, recipe)

    def complete(values: dict[str, Any]) -> Spec:
        document = Document(values, "")
        return create.whole_spec(build(Spec, document), document, team, recipe)

    spec = build(Spec, Document(form.values, ""))
    if kind == "plugin":
        _ask_defaults(form.values, team)
        spec = complete(form.values)
        menu = {"done": "go on to the summary"} | kind_menu()
        while (word := select("Add anything else?", "plugin-add can also add each of these later.", menu)) != "done":
            part = completed(KINDS[word], ask_part(KINDS[word], {}, _known(spec, KINDS[word])))
            extended = form.values | {KINDS[word].key: [*form.values.get(KINDS[word].key, []), part]}
            try:
                spec, form.values = complete(extended), extended
            except UserError as error:
                show_error(error)
    _show_summary(spec, folder or Path(spec.name))
    if not confirm(f"Make this {kind}?", "Nothing has been written yet."):
        say("Nothing was written.")
        raise typer.Exit(130)
    return form.values


def _ask_basics(form: Form, kind: str, folder: Path | None, team: Team | None, recipe: str | None) -> None:
    def occupied(name: str) -> str:
        try:
            create.check_vacant((folder or Path(name)).resolve())
        except UserError:
            return f"The folder {name} exists already. Choose another name."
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
    form.text("description", "Description", "People read it when they choose what to install.", default=description)
    author = create.default_author(team, form.values["name"])
    default = f"{author.name} <{author.email}>" if author.email else author.name
    form.text("author", "Author", "Who to turn to; Claude Code's strict validation wants one.", default=default)
    if form.values["author"] == default:
        form.values["author"] = author.written()


def _ask_defaults(values: dict[str, Any], team: Team | None) -> None:
    proposed = create.default_parts(team)
    required = {guard.id for guard in team.policy.require.guards} if team else set()
    if free := {name: meaning for name, meaning in PRESETS.items() if name not in required}:
        why = "Guards stop the agent's mistakes, and keep blocking when they break."
        why += f" Your team requires {', '.join(sorted(required))} in any case." if required else ""
        ticked = [guard["preset"] for guard in proposed["guards"]]
        values["guards"] = [{"preset": name} for name in several("Guards", why, free, ticked)]
    why = "plugin-log then shows which skills are used. The log stays on the machine, and holds no prompt text."
    if proposed["detectors"] and confirm("Log skill use?", why):
        values["detectors"] = proposed["detectors"]


def _known(spec: Spec, kind: Kind) -> Known:
    taken = {part.id.lower() for part in getattr(spec, kind.key)}
    return Known(taken, [skill.name for skill in spec.skills], spec.secrets, [action.name for action in spec.actions])


def _show_summary(spec: Spec, folder: Path) -> None:
    rows = {"folder": shown(folder.resolve()), "name": spec.name, "description": spec.description}
    rows["author"] = spec.author.name if spec.author else ""
    rows |= {kind.key: ", ".join(part.id for part in getattr(spec, kind.key)) for kind in KINDS.values()}
    rows["options"] = ", ".join(option.name for option in spec.options if not option.secret)
    rows["secrets"] = ", ".join(spec.secrets)
    say()
    for label, value in rows.items():
        if value:
            say(wrap(value, " " * 15, first=f"  {label:<13}"))
