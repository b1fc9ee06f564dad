"""The flags of plugin-explain. The modules that do its work are loaded late, to keep --help quick."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from plugsmith.cli.boundary import Version, entry_point, new_app
from plugsmith.errors import UserError

if TYPE_CHECKING:
    from plugsmith.report.guard_set import GuardSet

app = new_app()


# A command without quotes arrives as stray words and options. We take them, to give a better error.
_TAKE_STRAY_WORDS = {"ignore_unknown_options": True, "allow_extra_args": True}


@app.command(context_settings={**(app.info.context_settings or {}), **_TAKE_STRAY_WORDS})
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
    _refuse_stray_words(command, context.args)
    if project and not project.is_dir():
        raise UserError(f"{project} is not a folder.", where="--project", fix="Name the project's root.")
    if not content and all(each is None for each in (command, tool, path, skill)):
        from plugsmith.cli.overview import explain_plugins

        raise typer.Exit(explain_plugins(project, as_json=as_json))
    _require_one_call(command or tool, path, skill, content)

    from plugsmith.cli.explaining import show_explanations
    from plugsmith.report.explanation import Explainer

    cwd = (project or Path()).resolve()
    top = _source_folder(context)
    guards = _gather_guards(top, cwd, is_project=project is not None)
    explainer = Explainer(guards, cwd)
    if path:
        explanations = explainer.explain_path(path, content)
    elif skill:
        explanations = explainer.explain_skill(skill)
    else:
        explanations = [explainer.explain_tool(tool or "Bash", command)]
    show_explanations(explanations, guards, top, as_json=as_json)


def _refuse_stray_words(command: str | None, stray_words: list[str]) -> None:
    fix = "Give it as one argument: plugin-explain 'git push --force'."
    if command and command.startswith("-"):
        raise UserError(f"there is no option {command}.", fix=fix)
    if command and stray_words:
        raise UserError("the command is not in quotes.", fix=fix)


def _require_one_call(tool_call: str | None, path: str | None, skill: str | None, content: str) -> None:
    calls = [each for each in (tool_call, path, skill) if each and each.strip()]
    if len(calls) != 1 or (content and not path):
        raise UserError("name one call to explain.", fix="Give a COMMAND, or --path, --skill or --tool.")


def _source_folder(context: typer.Context) -> Path | None:
    """Find the plugin or the marketplace here. For a team template, make a plugin that follows it."""
    from plugsmith.generate.sample import sample_plugin
    from plugsmith.report.location import plugin_or_marketplace
    from plugsmith.team.locate import template_around

    template = template_around(Path.cwd())
    if template:
        return context.with_resource(sample_plugin(template)).root.resolve()
    top = plugin_or_marketplace()
    return top.resolve() if top else None


def _gather_guards(top: Path | None, cwd: Path, *, is_project: bool) -> "GuardSet":
    from plugsmith.report.guard_set import guards_in_source, installed_guards
    from plugsmith.report.location import nearest_project

    if top:
        return guards_in_source(top, cwd)
    project = cwd if is_project else nearest_project(cwd)
    return installed_guards(project, cwd)


main = entry_point(app)
