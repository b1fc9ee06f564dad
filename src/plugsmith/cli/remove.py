"""plugin-remove: take a part out of a plugin."""

from typing import Annotated

import typer

from plugsmith.cli.boundary import Version, entry_point, new_app
from plugsmith.cli.flags import DryRun, current_root
from plugsmith.cli.output import say
from plugsmith.errors import UserError, suggest

app = new_app()

_FORCE = "Also take out a skill, an agent or a style that you have edited, keeping its text as a .bak."


def _kinds() -> list[str]:
    from plugsmith.spec.kinds import KINDS  # loaded late, to keep --help quick

    return list(KINDS)


@app.command()
def remove(
    word: Annotated[
        str, typer.Argument(metavar="KIND", help="As for plugin-add, such as guard.", autocompletion=_kinds)
    ],
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="The part's name.")] = None,
    force: Annotated[bool, typer.Option("--force", help=_FORCE)] = False,
    dry_run: DryRun = False,
    version: Version = False,
) -> None:
    """Take a part out of the nearest plugin.

    It refuses while another part names this one. It deletes no file that you have edited, and says what it left.

    \b
    Examples:
      plugin-remove guard git
      plugin-remove skill deploy --dry-run
    """
    from plugsmith.cli.host_words import refuse_host_word
    from plugsmith.cli.writing import apply_plan, show_check, team_loader
    from plugsmith.generate.loading import open_project
    from plugsmith.generate.remove import names_of, plan_removal
    from plugsmith.host.discover import is_plugin
    from plugsmith.spec.kinds import KINDS
    from plugsmith.sync.apply import finish_staged, locked
    from plugsmith.team.marketplace import workspace_of

    kind = KINDS.get(word.lower().replace("_", "-"))
    if kind is None:
        refuse_host_word(word, "plugin-remove")
        raise UserError(f"unknown kind of part: {word}.", fix=suggest(word, KINDS))
    root = current_root()
    if not is_plugin(root):
        raise UserError("this is a marketplace.", fix="Go to one of its plugins.")
    workspace = workspace_of(root)
    request = f"remove {root} {kind.key} {name}"
    with locked(workspace):
        if not dry_run and finish_staged(workspace, request):
            say(f"Finished removing the {kind.noun} {name}.")
            return
        project = open_project(root, team_loader())
        if name is None:
            names = ", ".join(names_of(project, kind))
            fix = f"Give one of: {names}." if names else f"There is no {kind.noun}."
            raise UserError("NAME is missing.", fix=fix)
        # A skill may be named as it is typed, such as /acme:deploy.
        name = name.removeprefix("/").removeprefix(f"{project.name}:")
        plan = plan_removal(project, kind, name, force=force)
        apply_plan(workspace, plan, request, dry_run=dry_run, force=force)
    if not dry_run:
        show_check(root)


main = entry_point(app)
