"""The end of every writing command: show the plan, apply it, and check the result."""

import difflib
import functools
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from plugsmith.check.repair import RepairPlan, plan_repairs
from plugsmith.check.rule import Finding
from plugsmith.check.run import check_plugin, load_failures, new_findings
from plugsmith.cli.findings import count_by_severity, group_by_rule, show_groups
from plugsmith.cli.output import paint, plain, relative_name, say, wrap, wrap_lines
from plugsmith.errors import UserError, shown
from plugsmith.generate.loading import Loader
from plugsmith.generate.plan import Plan, with_backups
from plugsmith.host.source import Reader
from plugsmith.sync.apply import apply, finish_staged, locked, trial_copy
from plugsmith.sync.files import PlannedChange
from plugsmith.team.fetch import has_uncommitted_work
from plugsmith.team.marketplace import workspace_of
from plugsmith.team.source import TemplateSource
from plugsmith.team.template import Team, load_team

_COLORS = {"create": "green", "added": "green", "update": "yellow", "changed": "yellow", "keep": None}
_DIFF_LINES = 40
_RULES_SHOWN = 5


def apply_plan(workspace: Path, plan: Plan, request: str, *, dry_run: bool, force: bool = False) -> None:
    """Write the plan's files, and print a line for each.

    `request` names the command, so that running it again can finish it after an interruption.
    """
    if force:
        plan = replace(plan, changes=with_backups(plan.changes))
    _refuse_conflicts(plan)
    _refuse_unloadable(plan)
    if not dry_run:
        apply(workspace, plan.changes, request)
    _show_changes(plan.root, plan.changes)
    for word, rule in plan.rules:
        _show_status(word, rule)
    for note in plan.notes:
        say(wrap_lines(note))
    if dry_run and plan.writes:
        say("Nothing was written.")


def _refuse_conflicts(plan: Plan) -> None:
    conflicts = [change for change in plan.changes if change.conflict]
    if not conflicts:
        return
    _show_changes(plan.root, conflicts)
    raise UserError(
        "this would replace your own work in what plugsmith keeps current, so nothing was written.",
        detail="\n".join(_diff(plan.root, change) for change in conflicts),
        fix="Undo the edit or move your file, or run plugin-sync --force, which keeps yours as a .bak. "
        "What is generated changes through plugin.yaml or the team template.",
        status=1,
    )


def apply_repairs(check: Callable[[Reader], list[Finding]], roots: Sequence[Path]) -> RepairPlan:
    """Plan and write plugin-check's repairs. The writer leaves a file alone that has changed meanwhile."""
    workspaces = sorted({workspace_of(root.resolve()) for root in roots})
    for workspace in workspaces:
        with locked(workspace):
            finish_staged(workspace)
    plan = plan_repairs(check, roots)
    waiting = plan.changes()
    for workspace in reversed(workspaces):  # the innermost first
        with locked(workspace):
            apply(workspace, [change for change in waiting if change.path.is_relative_to(workspace)], "fix")
        waiting = [change for change in waiting if not change.path.is_relative_to(workspace)]
    return plan


def team_loader() -> Loader:
    """Make a loader that fetches each team template once, however many plugins follow it."""

    @functools.cache
    def load(source: TemplateSource, commit: str | None) -> Team:
        if commit is None and has_uncommitted_work(source):
            say(wrap(f"{source.location} has uncommitted changes. Only what is committed is used."))
        return load_team(source, commit)

    return load


def _show_changes(root: Path, changes: list[PlannedChange]) -> None:
    for change in changes:
        _show_status(change.status, relative_name(change.path, root))


def show_check(root: Path, before: Sequence[Finding] = ()) -> None:
    """Print plugin-check's findings, except those from `before`. They change no exit status."""
    findings = new_findings(before, check_plugin(root))
    if not findings:
        return
    say()
    show_groups(group_by_rule(findings)[:_RULES_SHOWN])
    more = " more than before" if before else ""
    say(f"plugin-check finds {count_by_severity(findings)}{more}.")


def _load_errors(root: Path) -> list[Finding]:
    return [finding for finding in load_failures(root) if finding.severity == "error"]


def _refuse_unloadable(plan: Plan) -> None:
    """Try the plan on a copy, and refuse it if Claude Code would not load the result.

    What plugsmith writes always loads. So this is done only if the plan is `templated`, which means
    that a team template has a say, or if the plugin does not load as it is.
    """
    root = plan.root
    if not (plan.templated and plan.writes) and not _load_errors(root):
        return
    with tempfile.TemporaryDirectory() as scratch:
        copy = trial_copy(root, plan.changes, Path(scratch))
        errors = _load_errors(copy)
    if not errors:
        return
    error = errors[0]
    path = root / error.path.relative_to(copy)
    # If the file has the fault already, point to the line where the person will find it.
    present = {(each.rule, each.path): each for each in _load_errors(root)}
    error = present.get((error.rule, path), error)
    fix = error.fix
    if error.repair:
        fix += " plugin-check --fix does that."
    raise UserError(
        f"{error.message} Claude Code would not load the result, so nothing was written.",
        where=f"{shown(path)}:{error.line}",
        fix=fix,
        status=1,
    )


def _show_status(word: str, subject: str) -> None:
    label = paint(f"{word:>8}", _COLORS.get(word, "red"), bold=True)
    say(f"{label}  {plain(subject)}")


def _diff(root: Path, change: PlannedChange) -> str:
    yours = (change.before or b"").decode(errors="replace").splitlines()
    ours = (change.after or b"").decode(errors="replace").splitlines()
    name = relative_name(change.path, root)
    diff = difflib.unified_diff(yours, ours, f"{name} (yours)", f"{name} (generated)", n=2, lineterm="")
    lines = [line[:200] for line in islice(diff, _DIFF_LINES + 1)]
    if len(lines) > _DIFF_LINES:
        lines[-1] = "..."
    return "\n".join(lines)
