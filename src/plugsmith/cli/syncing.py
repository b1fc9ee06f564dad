"""Does the work of `plugin-sync`, for one plugin or for all the plugins of a marketplace.

The workspace is the marketplace that a plugin lies in, or else the plugin itself. A marketplace's
carrier is the one plugin that holds its team's policy. The others, its members, depend on it.
"""

from dataclasses import dataclass, replace
from pathlib import Path

from plugsmith.cli.boundary import as_user_error
from plugsmith.cli.output import paint, say, show_error, wrap, wrap_lines
from plugsmith.cli.writing import apply_plan, show_check
from plugsmith.errors import DanglingError, UserError, shown
from plugsmith.generate.carrier import carrier_after, check_listed, has_carrier, plan_dependency, plan_move
from plugsmith.generate.loading import open_carrier
from plugsmith.generate.plan import Plan
from plugsmith.generate.project import Project
from plugsmith.generate.release import is_marketplace_released
from plugsmith.generate.update import Request, plan_marketplace, plan_sync
from plugsmith.generate.workflow import workflow_change
from plugsmith.host.discover import is_plugin, plugins_in
from plugsmith.host.plugin import read_plugin
from plugsmith.sync.apply import finish_staged, locked
from plugsmith.sync.lock import read_lock
from plugsmith.team.catalog import mend_catalog
from plugsmith.team.fetch import latest_commit, newer_commit
from plugsmith.team.marketplace import (
    carrier_folder,
    marketplace_name,
    refuse_leaving,
    was_generated,
    workspace_of,
)
from plugsmith.team.source import parse_source


@dataclass(frozen=True)
class WriteMode:
    check: bool  # a difference gives exit status 1
    dry_run: bool  # nothing is written, which `check` implies
    force: bool


def run_sync(root: Path, request: Request, mode: WriteMode, *, make_carrier: bool) -> int:
    """Sync the plugin or the marketplace at `root`, and return the exit status."""
    workspace = workspace_of(root)
    root = _folder_to_sync(workspace, root, request, make_carrier=make_carrier)
    if not is_plugin(root):
        request = replace(request, bump_unchanged=False)
    latest_commit.cache_clear()
    with locked(workspace):
        if not mode.dry_run:
            finish_staged(workspace)
        if not make_carrier and not has_carrier(workspace):
            # This refuses a missing carrier before the listing is changed.
            open_carrier(workspace, request.load)
        if _mend_listing(workspace, root, mode) and mode.check:
            say(wrap("The marketplace's listing has drifted from its plugins. Run plugin-sync."))
            return 1
        if is_plugin(root):
            return _sync_with_carrier(workspace, root, request, mode)
        return _sync_marketplace(root, request, mode, make_carrier=make_carrier)


def write_workflow(top: Path, ci: str, mode: WriteMode) -> int:
    """Write the CI workflow of the repository at `top`, and return the exit status."""
    with locked(top):
        change, notes = workflow_change(top, ci)
        if change.conflict and not mode.force:
            raise UserError(
                "differs from this release's workflow.",
                where=shown(change.path),
                fix=f"To replace it and keep yours as a .bak, run: plugin-sync --ci {ci} --force",
                status=1,
            )
        apply_plan(top, Plan(top, [change], notes), "ci", dry_run=mode.dry_run, force=mode.force)
    return int(mode.check and change.is_write)


def _folder_to_sync(workspace: Path, root: Path, request: Request, *, make_carrier: bool) -> Path:
    """Widen the command to the whole marketplace if it changes what all the plugins share."""
    if make_carrier and is_plugin(workspace):
        raise UserError("--carrier is for a marketplace, and this plugin lies in none.", fix="Leave it out.")
    if request.no_template:
        refuse_leaving(root)
    if root != workspace and (make_carrier or _moves_shared_policy(workspace, root, request)):
        say(wrap("The marketplace has one policy for all its plugins, so this covers them all."))
        return workspace
    return root


def _moves_shared_policy(workspace: Path, root: Path, request: Request) -> bool:
    carrier = carrier_folder(workspace)
    if request.template:
        return root == carrier
    return request.upgrade and carrier is not None


def _mend_listing(workspace: Path, root: Path, mode: WriteMode) -> bool:
    """Mend the marketplace's list of plugins, and say whether it needed that.

    In a plugin's folder, only that plugin's entry is touched.
    """
    if is_plugin(workspace):
        return False
    changes, notes = mend_catalog(workspace, only=None if root == workspace else root)
    apply_plan(workspace, Plan(workspace, changes, notes), "listing", dry_run=mode.dry_run)
    return bool(changes)


def _sync_with_carrier(workspace: Path, root: Path, request: Request, mode: WriteMode) -> int:
    """Sync one plugin. If a carrier runs its guards, sync that first."""
    for_carrier = replace(request, template=None, upgrade=False, bump_unchanged=False)
    carrier = None if root == workspace else carrier_after(workspace, for_carrier)
    status = 0
    if carrier and carrier.root != root:
        check_listed(workspace, carrier)
        say(paint(shown(carrier.root), bold=True))
        status = _sync_plugin(workspace, carrier.root, for_carrier, mode)
        say(paint(root.name, bold=True))
    return max(status, _sync_plugin(workspace, root, request, mode))


def _sync_marketplace(top: Path, request: Request, mode: WriteMode, *, make_carrier: bool) -> int:
    new_carrier = None
    if make_carrier and not has_carrier(top):
        plan, new_carrier = plan_move(top, request)
        request = replace(request, carrier=new_carrier)
    else:
        request = replace(request, carrier=carrier_after(top, request))
        plan = plan_marketplace(top, request)
    apply_plan(top, plan, "sync", dry_run=mode.dry_run)
    if request.carrier and has_carrier(top):
        check_listed(top, request.carrier)
    status = _sync_each_plugin(top, request, mode)
    if new_carrier and is_marketplace_released(top):
        _show_release_advice(new_carrier)
    return status


def _show_release_advice(carrier: Project) -> None:
    advice = (
        "An update may not install a new dependency, and a plugin that lacks one does not load: no guard runs. "
        "Before you release this, tell those who have a plugin installed to run with their update:\n"
        f"  claude plugin install {carrier.name}@{marketplace_name(carrier.root, carrier.name)}"
    )
    say("\n" + wrap_lines(advice))


def _sync_each_plugin(top: Path, request: Request, mode: WriteMode) -> int:
    """Sync the carrier and then the other plugins. An error in one of those does not stop the rest."""
    carrier = request.carrier.root if request.carrier else None
    plugins = sorted(plugins_in(top), key=lambda plugin: plugin != carrier)
    if not plugins:
        say("It has no plugins yet.")
        return 0
    statuses = []
    for number, plugin in enumerate(plugins, 1):
        say(paint(f"[{number}/{len(plugins)}] {shown(plugin)}", bold=True))
        try:
            if was_generated(top, plugin, read_plugin(plugin).name):
                statuses.append(_sync_plugin(top, plugin, request, mode))
            elif not _sync_hand_written(top, plugin, request, mode):
                statuses.append(1)
        except (UserError, OSError) as error:
            if plugin == carrier and not mode.dry_run:
                raise  # the members would give up parts that the carrier has not taken
            user_error = as_user_error(error)
            show_error(user_error)
            statuses.append(user_error.status)
    passed = statuses.count(0)
    say(f"\nPlugins: {passed} passed, {len(statuses) - passed} failed.")
    return max(statuses, default=0)


def _sync_hand_written(top: Path, root: Path, request: Request, mode: WriteMode) -> bool:
    """Make a hand-written plugin depend on the carrier. Return False if --check finds that it does not."""
    plan = plan_dependency(top, root, request)
    if mode.check:
        plan = replace(plan, notes=[])
    apply_plan(top, plan, "sync", dry_run=mode.dry_run)
    if not plan.writes:
        say(wrap("Skipped, as it is hand-written. To bring it under plugsmith, run plugin-sync in its folder."))
    elif mode.check:
        say(wrap("The plugin does not depend on the one that holds the team's policy. Run plugin-sync."))
        return False
    return True


def _sync_plugin(workspace: Path, root: Path, request: Request, mode: WriteMode) -> int:
    try:
        plan = plan_sync(root, request)
    except DanglingError as error:
        if mode.check:
            error.status = 1
        raise
    if mode.check and plan.writes:
        differences = replace(plan, changes=plan.writes, notes=plan.alerts)
        apply_plan(workspace, differences, "sync", dry_run=True)
        say(wrap("The plugin has drifted from its plugin.yaml, its files or its team's policy. Run plugin-sync."))
        return 1
    apply_plan(workspace, plan, "sync", dry_run=mode.dry_run, force=mode.force)
    note = None if request.moves_pin else _newer_template_note(root)
    if note:
        say(wrap_lines(note))
    elif not plan.writes:
        say("Up to date.")
    if not mode.dry_run:
        show_check(root)
    return 0


def _newer_template_note(root: Path) -> str | None:
    lock = read_lock(root)
    if lock is None or lock.template is None:
        return None
    pin = lock.template
    newer = newer_commit(parse_source(pin.source, root), pin.commit)
    if newer is None:
        return None
    old, new = (commit.removeprefix("folder-")[:8] for commit in (pin.commit, newer))
    return f"The plugin is behind its team template, which has moved from {old} to {new}:\n  plugin-sync --upgrade"
