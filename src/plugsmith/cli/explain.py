"""plugin-explain: what a plugin does, and what its guards say to a call."""

import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from plugsmith.cli.boundary import Version, entry_point, new_app
from plugsmith.cli.output import paint, plain, say, wrap
from plugsmith.errors import UserError

if TYPE_CHECKING:
    from plugsmith.report.explanation import Explanation
    from plugsmith.runtime.judge.conditions.values import ConditionValue
    from plugsmith.runtime.shell.command import Command

app = new_app()

_COLORS = {"block": "red", "ask": "yellow", "warn": "yellow", "log": "cyan", "allow": "green"}
_MOST_ROWS = 40


def _without_passwords(text: str) -> str:
    from plugsmith.runtime.judge.verdict import without_password

    return " ".join(map(without_password, text.split(" ")))


def _word(word: str) -> str:
    """Quoted only where it would not read as one word."""
    word = _without_passwords(word)
    word = word if len(word) <= 200 else word[:199] + "…"
    quoted = shlex.quote(word) if not word or any(char.isspace() or char in "'\";|&<>" for char in word) else word
    return plain(quoted).replace("\n", "\\n")


def _command_line(command: "Command", explanation: "Explanation") -> str:
    words = [*map(_word, command.words), *(f"{operator} {_word(file)}" for operator, file in command.redirects)]
    folder = explanation.event.places.shown(command.cwd)
    return "  " * len(command.via) + " ".join(words) + ("" if folder == "." else paint(f"  (in {folder})", dim=True))


def _value_line(key: str, found: "ConditionValue") -> str:
    line = f"{key} {found.names[0]}, from {found.source}" if found.names else f"{key} undetermined: {found.source}"
    return paint(plain(line), dim=True)


def _section(title: str, rows: list[str]) -> None:
    more = [f"and {len(rows) - _MOST_ROWS} more"] if len(rows) > _MOST_ROWS else []
    for index, row in enumerate(rows[:_MOST_ROWS] + more):
        say(paint(("" if index else title).ljust(10), bold=True) + row)


def _show(explanation: "Explanation", here: str) -> None:
    """`here` is the plugin in whose folder the person stands. Any other is named beside its verdict."""
    event = explanation.event
    _section("Call", [plain(explanation.title)])
    values: dict[Command | None, list[str]] = {}
    for command, key, found in explanation.conditions:
        values.setdefault(command, []).append(_value_line(key, found))
    rows = []
    for command in event.commands:
        indent = "  " * (len(command.via) + 1)
        rows += [_command_line(command, explanation), *(indent + line for line in values.get(command, ()))]
    _section("Commands", rows)
    _section("Where", values.get(None, []))
    _section("Files", [f"{mode} {_word(path)}" for mode, path in explanation.files])
    _section("Skill", [plain(event.skill)] if event.skill else [])
    _section("Verdict", [paint(explanation.action, _COLORS[explanation.action], bold=True)])
    for verdict, plugin in zip(explanation.verdicts, explanation.plugins, strict=True):
        owner = "" if plugin == here else f" (from {plain(plugin)})"
        rule = "" if verdict.rule == verdict.guard else f", rule {verdict.rule}"
        say(" " * 10 + paint(f"guard {verdict.guard}{rule}: {verdict.action}{owner}", _COLORS[verdict.action]))
        say(wrap(verdict.reason, " " * 12))
    if explanation.note:
        say(wrap(explanation.note, " " * 10))


def _as_data(explanation: "Explanation") -> dict[str, Any]:
    return {
        "call": explanation.title,
        "commands": [
            {"words": [*map(_without_passwords, each.words)], "cwd": each.cwd, "via": each.via}
            for each in explanation.event.commands
        ],
        "files": [{"access": mode, "path": path} for mode, path in explanation.files],
        "conditions": [
            {
                "command": explanation.event.commands.index(command) if command else None,
                "key": key,
                "value": found.names[0] if found.names else None,
                "source": found.source,
            }
            for command, key, found in explanation.conditions
        ],
        "verdict": explanation.action,
        "rules": [
            vars(verdict) | {"plugin": plugin}
            for verdict, plugin in zip(explanation.verdicts, explanation.plugins, strict=True)
        ],
    }


# A command without quotes arrives as stray words and options, and deserves a better message than theirs.
@app.command(
    context_settings={**(app.info.context_settings or {}), "ignore_unknown_options": True, "allow_extra_args": True}
)
def explain(
    context: typer.Context,
    command: Annotated[str | None, typer.Argument(help="A shell command, in quotes.")] = None,
    path: Annotated[str | None, typer.Option(metavar="FILE", help="Judge reading and writing this file.")] = None,
    content: Annotated[str, typer.Option(metavar="TEXT", help="With --path: the text to be written.")] = "",
    skill: Annotated[str | None, typer.Option(metavar="NAME", help="Judge a skill, on both of its paths.")] = None,
    tool: Annotated[str | None, typer.Option(metavar="NAME", help="Judge a tool; with COMMAND, the shell.")] = None,
    project: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The project in which the call is made, or whose plugins to list."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    version: Version = False,
) -> None:
    """Show which guard would judge a call, how, and why. The call is never carried out; guards in Python do run.

    Without a call, list what the plugin does. At a marketplace's top both cover every plugin, and in a project
    the installed ones.

    \b
    Examples:
      plugin-explain
      plugin-explain 'cd .. && rm -rf other'
      plugin-explain --tool PowerShell 'Get-Content .env'
      plugin-explain --path .env
      plugin-explain --skill deploy
    """
    if command and (context.args or command.startswith("-")):
        what = f"there is no option {command}." if command.startswith("-") else "the command is not in quotes."
        raise UserError(what, fix="Give it as one argument: plugin-explain 'git push --force'.")
    if project and not project.is_dir():
        raise UserError(f"{project} is not a folder.", where="--project", fix="Name the project's root.")
    if not content and all(each is None for each in (command, tool, path, skill)):
        from plugsmith.cli.overview import explain_plugins

        raise typer.Exit(explain_plugins(project, as_json=as_json))
    if sum(bool(each and each.strip()) for each in (command or tool, path, skill)) != 1 or (content and not path):
        raise UserError("name one call to explain.", fix="Give a COMMAND, or --path, --skill or --tool.")

    from plugsmith.cli.whereabouts import plugin_or_marketplace, project_around
    from plugsmith.generate.sample import sample_plugin
    from plugsmith.report.explanation import Explainer
    from plugsmith.report.guard_set import installed_in, sources_at
    from plugsmith.team.locate import template_around

    cwd, top = (project or Path()).resolve(), plugin_or_marketplace()
    if template := template_around(Path.cwd()):
        top = context.with_resource(sample_plugin(template)).root
    asked = sources_at(top.resolve(), cwd) if top else installed_in(cwd if project else project_around(cwd), cwd)
    here = next((plugin.name for plugin in asked.plugins if top and Path(plugin.root) == top.resolve()), "")
    explainer, notes = Explainer(asked, cwd), list(dict.fromkeys(asked.notes))
    if path:
        explanations = explainer.path(path, content)
    elif skill:
        explanations = explainer.skill(skill)
    else:
        explanations = [explainer.tool(tool or "Bash", command)]
    if as_json:
        say(json.dumps({"calls": [_as_data(each) for each in explanations], "notes": notes}, indent=2))
    else:
        for index, explanation in enumerate(explanations):
            if index:
                say()
            _show(explanation, here)
    for note in notes:
        say(wrap(f"note: {note}"), err=True)


main = entry_point(app)
