"""The flags of plugin-sync. `syncing.py` does the work, and is loaded late to keep --help quick."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from plugsmith.cli.boundary import Version, entry_point, new_app
from plugsmith.cli.flags import DryRun, Force, current_root
from plugsmith.errors import UserError

app = new_app()


class Level(StrEnum):
    patch = "patch"
    minor = "minor"
    major = "major"


class WorkflowService(StrEnum):
    github = "github"
    gitlab = "gitlab"


class _SyncCommand(TyperCommand):
    """Typer has no option whose value may be left out, so a bare --bump is given its value here."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        completed = list(args)
        for index, arg in enumerate(args):
            has_value = index + 1 < len(args) and not args[index + 1].startswith("-")
            if arg == "--bump" and not has_value:
                completed[index] = f"--bump={Level.patch}"
        return super().parse_args(ctx, completed)


@app.command(cls=_SyncCommand)
def sync(
    check: Annotated[bool, typer.Option("--check", help="Write nothing, and exit 1 if anything would change.")] = False,
    upgrade: Annotated[bool, typer.Option("--upgrade", help="Move the team template's pin to its latest.")] = False,
    bump: Annotated[
        Level | None,
        typer.Option(
            metavar="[minor|major]",
            case_sensitive=False,
            help="Raise the version. Alone: its last number, if the plugin has changed.",
        ),
    ] = None,
    template: Annotated[str | None, typer.Option(metavar="URL[@REF]", help="Follow this team template.")] = None,
    no_template: Annotated[bool, typer.Option("--no-template", help="Leave the team template.")] = False,
    carrier: Annotated[
        bool, typer.Option("--carrier", help="Move a marketplace's policy into one plugin that the others depend on.")
    ] = False,
    ci: Annotated[
        WorkflowService | None,
        typer.Option(metavar="github|gitlab", case_sensitive=False, help="Only write this release's CI workflow."),
    ] = None,
    force: Force = False,
    dry_run: DryRun = False,
    version: Version = False,
) -> None:
    """Bring the plugin in line with its plugin.yaml and its team template.

    At a marketplace's top it covers every plugin.

    \b
    Examples:
      plugin-sync
      plugin-sync --check
      plugin-sync --upgrade --bump
      plugin-sync --bump minor
      plugin-sync --carrier --bump
    """
    from plugsmith.cli.syncing import WriteMode, run_sync, write_workflow
    from plugsmith.cli.writing import team_loader
    from plugsmith.generate.update import Request
    from plugsmith.team.locate import template_around
    from plugsmith.team.marketplace import workspace_of
    from plugsmith.team.source import parse_source

    if no_template and (template or carrier):
        flag = "--template" if template else "--carrier"
        raise UserError(f"{flag} and --no-template contradict each other.", fix="Give one of them.")
    mode = WriteMode(check=check, dry_run=dry_run or check, force=force)
    if ci:
        if any((upgrade, bump, template, no_template, carrier)):
            raise UserError("--ci writes the workflow and nothing else.", fix="Run it on its own.")
        top = template_around(Path.cwd()) or workspace_of(current_root())
        raise typer.Exit(write_workflow(top, ci, mode))
    root = current_root()
    source = parse_source(template, Path.cwd()) if template else None
    bump_unchanged = bump in (Level.minor, Level.major)
    request = Request(team_loader(), upgrade, source, no_template, bump, bump_unchanged)
    raise typer.Exit(run_sync(root, request, mode, make_carrier=carrier))


main = entry_point(app)
