"""The flags of plugin-new. `creating.py` does the work, and is loaded late to keep --help quick."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from plugsmith.cli.boundary import Version, entry_point, new_app
from plugsmith.cli.flags import DryRun, on_terminal, without_none
from plugsmith.errors import UserError
from plugsmith.spec import yamlfile

app = new_app()


class FolderKind(StrEnum):
    plugin = "plugin"
    marketplace = "marketplace"
    template = "template"


class CiChoice(StrEnum):
    github = "github"
    gitlab = "gitlab"
    none = "none"


@app.command()
def new(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="Where to make it. Default: its name.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing, and take every default.")] = False,
    spec: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Ask nothing, and make what this file says.")
    ] = None,
    source: Annotated[
        Path | None,
        typer.Option(
            "--from", metavar="PROJECT", help="Ask nothing, and convert this project's .claude/ and .mcp.json."
        ),
    ] = None,
    name: Annotated[str | None, typer.Option(help="Default: DIR's name.")] = None,
    description: Annotated[str | None, typer.Option(help="One line on what it is for.")] = None,
    author: Annotated[str | None, typer.Option(help="A name, or `Name <email>`. Default: git's user.")] = None,
    license: Annotated[str | None, typer.Option(metavar="ID", help="The plugin's licence, such as MIT.")] = None,
    kind: Annotated[FolderKind, typer.Option(case_sensitive=False, help="What to make.")] = FolderKind.plugin,
    recipe: Annotated[str | None, typer.Option(metavar="NAME", help="Start from a recipe: skills or harness.")] = None,
    template: Annotated[str | None, typer.Option(metavar="URL[@REF]", help="Follow this team template.")] = None,
    no_template: Annotated[bool, typer.Option("--no-template", help="Ignore your default template.")] = False,
    ci: Annotated[
        CiChoice | None,
        typer.Option(metavar="SERVICE", case_sensitive=False, help="github, gitlab or none. Default: by git's remote."),
    ] = None,
    dry_run: DryRun = False,
    version: Version = False,
) -> None:
    """Make a Claude Code plugin, a marketplace or a team template.

    \b
    Examples:
      plugin-new
      plugin-new acme --yes --description "Team tools" --author "Acme"
      plugin-new acme --yes --recipe skills --license MIT
      plugin-new acme --spec acme.yaml
      plugin-new acme --from ../our-app
      plugin-new rules --kind template --yes
    """
    if source and (spec or recipe or kind != FolderKind.plugin):
        raise UserError("--from makes a plugin of a project alone.", fix="Leave out --spec, --recipe and --kind.")
    is_interactive = not (yes or spec or source)
    if is_interactive and not on_terminal():
        raise UserError("there is no terminal to ask questions on.", fix="Give --yes, or --spec FILE.")
    _refuse_flags_for_plugins(kind, without_none(recipe=recipe, spec=spec, license=license, template=template))

    from plugsmith.cli.creating import Creation, make

    creation = Creation(
        product=kind,
        folder=folder,
        values=without_none(name=name, description=description, author=author, license=license),
        file=yamlfile.refuse_empty(yamlfile.read(spec)) if spec else None,
        project=source,
        recipe=recipe,
        template=template,
        no_template=no_template,
        ci=ci,
        dry_run=dry_run,
    )
    make(creation, is_interactive=is_interactive)


def _refuse_flags_for_plugins(kind: FolderKind, flags: dict[str, Any]) -> None:
    """Refuse the flags that mean nothing for a marketplace or a team template."""
    for key in flags:
        if kind == FolderKind.template or (kind == FolderKind.marketplace and key != "template"):
            raise UserError(f"a {kind} takes no --{key}.", fix=f"Leave out --{key}, or --kind.")


main = entry_point(app)
