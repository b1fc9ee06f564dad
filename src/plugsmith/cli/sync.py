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
    from plugsmith.generate.plan import Plan
    from plugsmith.generate.update import Request

app = new_app()


class Level(StrEnum):
    patch = "patch"
    minor = "minor"
    major = "major"


class Service(StrEnum):
    github = "github"
    gitlab = "gitlab"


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
    carrier: Annotated[
        bool, typer.Option("--carrier", help="Move a marketplace's policy into one plugin that the others depend on.")
    ] = False,
    ci: Annotated[
        Service | None,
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
    from plugsmith.cli.writing import apply_plan, team_loader
    from plugsmith.generate.carrier import has_carrier
    from plugsmith.generate.loading import open_carrier
    from plugsmith.generate.release import is_marketplace_released
    from plugsmith.generate.update import Request, plan_marketplace
    from plugsmith.sync.apply import finish_staged, locked
    from plugsmith.team.fetch import latest_commit
    from plugsmith.team.marketplace import carrier_folder, refuse_leaving, workspace_of
    from plugsmith.team.source import parse_source

    if template and no_template:
        raise UserError("--template and --no-template contradict each other.", fix="Give one of them.")
    if carrier and no_template:
        raise UserError("--carrier and --no-template contradict each other.", fix="Give one of them.")
    if ci and (upgrade or bump or template or no_template):
        raise UserError("--ci writes the workflow and nothing else.", fix="Run it on its own.")
    if ci:
        raise typer.Exit(_write_workflow(ci, check=check, dry_run=dry_run or check, force=force))
    root = current_root()
    base = workspace_of(root)
    if carrier and is_plugin(base):
        raise UserError("--carrier is for a marketplace, and this plugin lies in none.", fix="Leave it out.")
    if no_template:
        refuse_leaving(root)
    moves_policy = root == carrier_folder(base) if template else upgrade and carrier_folder(base)
    if root != base and (carrier or moves_policy):
        say(wrap("The marketplace has one policy for all its plugins, so this covers them all."))
        root = base
    source = parse_source(template, Path.cwd()) if template else None
    bump_unchanged = bump in (Level.minor, Level.major) and is_plugin(root)
    request = Request(team_loader(), upgrade, source, no_template, bump, bump_unchanged)
    dry_run = dry_run or check
    latest_commit.cache_clear()
    with locked(base):
        if not dry_run:
            finish_staged(base)
        if not carrier and not has_carrier(base):
            open_carrier(base, request.load)  # it refuses a deleted one, before that loses its entry
        if not is_plugin(base) and _mend_listing(base, root, dry_run=dry_run) and check:
            say(wrap("The marketplace's listing has drifted from its plugins. Run plugin-sync."))
            raise typer.Exit(1)
        mode = {"check": check, "dry_run": dry_run, "force": force}
        if is_plugin(root):
            status = _sync_one(base, root, request, **mode)
        else:
            move, request = _with_carrier(root, request, make=carrier)
            apply_plan(base, move or plan_marketplace(root, request), "sync", dry_run=dry_run)
            status = _sync_all(root, request, **mode)
            if move and is_marketplace_released(root):
                say("\n" + "\n".join(map(wrap, _release_advice(root, request).splitlines())))
    raise typer.Exit(status)


def _with_carrier(top: Path, request: "Request", *, make: bool) -> "tuple[Plan | None, Request]":
    """The plan for a carrier that is yet to be made, and the request with the carrier as this command leaves it."""
    from plugsmith.generate.carrier import carrier_after, has_carrier, plan_move

    if make and not has_carrier(top):
        plan, carrier = plan_move(top, request)
        return plan, replace(request, carrier=carrier)
    return None, replace(request, carrier=carrier_after(top, request))


def _release_advice(top: Path, request: "Request") -> str:
    from plugsmith.team.marketplace import marketplace_name

    assert request.carrier
    name = f"{request.carrier.name}@{marketplace_name(request.carrier.root, request.carrier.name)}"
    return (
        "An update may not install a new dependency, and a plugin that lacks one does not load: no guard runs. "
        f"Before you release this, tell those who have a plugin installed to run with their update:\n"
        f"  claude plugin install {name}"
    )


def _sync_one(base: Path, root: Path, request: "Request", **mode: bool) -> int:
    """A member's guards are its carrier's, so that is kept current with it."""
    from plugsmith.generate.carrier import carrier_after, check_listed

    for_carrier = replace(request, template=None, upgrade=False, bump_unchanged=False)
    carrier = carrier_after(base, for_carrier) if root != base else None
    status = 0
    if carrier and carrier.root != root:
        check_listed(base, carrier)
        say(paint(shown(carrier.root), bold=True))
        status = _sync_plugin(base, carrier.root, for_carrier, **mode)
        say(paint(root.name, bold=True))
    return max(status, _sync_plugin(base, root, request, **mode))


def _sync_hand_written(top: Path, root: Path, request: "Request", *, check: bool, dry_run: bool, force: bool) -> int:
    from plugsmith.cli.writing import apply_plan
    from plugsmith.generate.carrier import plan_dependency

    plan = plan_dependency(top, root, request)
    apply_plan(top, replace(plan, notes=[]) if check else plan, "sync", dry_run=dry_run)
    if not plan.writes:
        say(wrap("Skipped, as it is hand-written. To bring it under plugsmith, run plugin-sync in its folder."))
    elif check:
        say(wrap("The plugin does not depend on the one that holds the team's policy. Run plugin-sync."))
    return int(check and bool(plan.writes))


def _write_workflow(ci: Service, *, check: bool, dry_run: bool, force: bool) -> int:
    from plugsmith.cli.writing import apply_plan
    from plugsmith.generate.plan import Plan
    from plugsmith.generate.workflow import workflow_change
    from plugsmith.sync.apply import locked
    from plugsmith.team.locate import template_around
    from plugsmith.team.marketplace import workspace_of

    top = template_around(Path.cwd()) or workspace_of(current_root())
    with locked(top):
        change, notes = workflow_change(top, ci)
        if change.conflict and not force:
            fix = f"To replace it and keep yours as a .bak, run: plugin-sync --ci {ci} --force"
            raise UserError("differs from this release's workflow.", where=shown(change.path), fix=fix, status=1)
        apply_plan(top, Plan(top, [change], notes), "ci", dry_run=dry_run, force=force)
    return int(check and change.is_write)


def _mend_listing(top: Path, root: Path, *, dry_run: bool) -> bool:
    """In a plugin's folder, only its own entry. True if anything needed mending."""
    from plugsmith.cli.writing import apply_plan
    from plugsmith.generate.plan import Plan
    from plugsmith.team.catalog import mend_catalog

    changes, notes = mend_catalog(top, only=None if root == top else root)
    apply_plan(top, Plan(top, changes, notes), "listing", dry_run=dry_run)
    return bool(changes)


def _sync_all(root: Path, request: "Request", **mode: bool) -> int:
    from plugsmith.generate.carrier import check_listed, has_carrier
    from plugsmith.team.marketplace import was_generated

    carrier = request.carrier.root if request.carrier else None
    if request.carrier and has_carrier(root):
        check_listed(root, request.carrier)
    plugins, statuses = sorted(plugins_in(root), key=lambda plugin: plugin != carrier), []
    for number, plugin in enumerate(plugins, 1):
        say(paint(f"[{number}/{len(plugins)}] {shown(plugin)}", bold=True))
        try:
            if was_generated(root, plugin, read_plugin(plugin).name):
                statuses.append(_sync_plugin(root, plugin, request, **mode))
            elif status := _sync_hand_written(root, plugin, request, **mode):
                statuses.append(status)
        except (UserError, OSError) as error:
            if plugin == carrier and not mode["dry_run"]:
                raise  # the members would give up parts that the carrier has not taken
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
