"""plugin-sync"""

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from plugsmith.cli.boundary import Version, entry_point, from_os_error, new_app
from plugsmith.cli.flags import DryRun, Force, current_root
from plugsmith.cli.output import paint, say, show_error, wrap
from plugsmith.errors import DanglingError, UserError, shown
from plugsmith.host.discover import is_plugin, plugins_in
from plugsmith.host.plugin import read_plugin

if TYPE_CHECKING:
    from plugsmith.generate.update import Request

app = new_app()


class Level(StrEnum):
    patch = "patch"
    minor = "minor"
    major = "major"


class _SyncCommand(TyperCommand):
    """Typer has no option whose value may be left out, so a bare --bump is given its value here."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        completed = list(args)
        for index, following in enumerate([*args[1:], "-"][: len(args)]):
            if args[index] == "--bump" and following.startswith("-"):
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
    """
    from plugsmith.cli.writing import apply_plan, team_loader
    from plugsmith.generate.update import Request, plan_marketplace
    from plugsmith.sync.apply import finish, locked
    from plugsmith.team.fetch import latest_commit
    from plugsmith.team.marketplace import refuse_leaving, workspace_of
    from plugsmith.team.source import parse_source

    if template and no_template:
        raise UserError("--template and --no-template contradict each other.", fix="Give one of them.")
    root = current_root()
    base = workspace_of(root)
    if no_template:
        refuse_leaving(root)
    source = parse_source(template, Path.cwd()) if template else None
    bump_unchanged = bump in (Level.minor, Level.major) and is_plugin(root)
    request = Request(team_loader(), upgrade, source, no_template, bump, bump_unchanged)
    dry_run = dry_run or check
    latest_commit.cache_clear()
    with locked(base):
        if not dry_run:
            finish(base)
        if is_plugin(root):
            status = _sync_plugin(base, root, request, check=check, dry_run=dry_run, force=force)
        else:
            apply_plan(base, plan_marketplace(root, request), "sync", dry_run=dry_run)
            status = _sync_all(root, request, check=check, dry_run=dry_run, force=force)
    raise typer.Exit(status)


def _sync_all(root: Path, request: "Request", **mode: bool) -> int:
    from plugsmith.team.marketplace import was_generated

    plugins, statuses = plugins_in(root), []
    for number, plugin in enumerate(plugins, 1):
        say(paint(f"[{number}/{len(plugins)}] {shown(plugin)}", bold=True))
        if not was_generated(root, plugin, read_plugin(plugin).name):
            say(wrap("Skipped, as it is hand-written. To bring it under plugsmith, run plugin-sync in its folder."))
            continue
        try:
            statuses.append(_sync_plugin(root, plugin, request, **mode))
        except (UserError, OSError) as error:
            known = error if isinstance(error, UserError) else from_os_error(error)
            show_error(known)
            statuses.append(known.status)
    failed = sum(map(bool, statuses))
    say(f"\nPlugins: {len(statuses) - failed} passed, {failed} failed." if plugins else "It has no plugins yet.")
    return max(statuses, default=0)


def _sync_plugin(base: Path, root: Path, request: "Request", *, check: bool, dry_run: bool, force: bool) -> int:
    from plugsmith.cli.writing import apply_plan, show_check
    from plugsmith.generate.update import plan_sync

    try:
        plan = plan_sync(root, request)
    except DanglingError as error:
        if check:
            error.status = 1
        raise
    if check and plan.writes:
        apply_plan(base, replace(plan, changes=plan.writes, notes=plan.alerts), "sync", dry_run=True)
        say(wrap("The plugin has drifted from its plugin.yaml, its files or its team's policy. Run plugin-sync."))
        return 1
    apply_plan(base, plan, "sync", dry_run=dry_run, force=force)
    if not request.moves_pin and (behind := _behind_note(root)):
        say("\n".join(map(wrap, behind.splitlines())))
    elif not plan.writes:
        say("Up to date.")
    if not dry_run:
        show_check(root)
    return 0


def _behind_note(root: Path) -> str | None:
    from plugsmith.sync.lock import read_lock
    from plugsmith.team.fetch import newer_commit
    from plugsmith.team.source import parse_source

    lock = read_lock(root)
    if lock is None or lock.template is None:
        return None
    pin = lock.template
    newer = newer_commit(parse_source(pin.source, root), pin.commit)
    if newer is None:
        return None
    old, new = (commit.removeprefix("folder-")[:8] for commit in (pin.commit, newer))
    return f"The plugin is behind its team template, which has moved from {old} to {new}:\n  plugin-sync --upgrade"


main = entry_point(app)
