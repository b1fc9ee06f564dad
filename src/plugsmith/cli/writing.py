"""The end of every writing command: show the plan, apply it, and check the result."""

import difflib
import functools
import os
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from plugsmith.check.repair import RepairPlan, plan_repairs
from plugsmith.check.rule import Finding
from plugsmith.check.run import check_plugin, load_failures, new_findings
from plugsmith.cli.findings import by_rule, count, show_groups
from plugsmith.cli.output import paint, plain, say, wrap
from plugsmith.errors import UserError, shown
from plugsmith.generate.loading import Loader
from plugsmith.generate.plan import Plan, with_backups
from plugsmith.host.source import Reader
from plugsmith.sync.apply import apply, finish_staged, locked, trial_copy
from plugsmith.sync.files import Change
from plugsmith.team.fetch import has_uncommitted_work
from plugsmith.team.marketplace import workspace_of
from plugsmith.team.source import TemplateSource
from plugsmith.team.template import Team, load_team

_COLORS = {"create": "green", "added": "green", "update": "yellow", "changed": "yellow", "keep": None}
_DIFF_LINES = 40
_RULES_SHOWN = 5


def apply_plan(base: Path, plan: Plan, request: str, *, dry_run: bool, force: bool = False) -> None:
    if force:
        plan = replace(plan, changes=with_backups(plan.changes))
    if conflicts := [change for change in plan.changes if change.conflict]:
        _show_changes(plan.root, conflicts)
        raise UserError(
            "this would replace your own work in what plugsmith keeps current, so nothing was written.",
            detail="\n".join(_diff(plan.root, change) for change in conflicts),
            fix="Undo the edit or move your file, or run plugin-sync --force, which keeps yours as a .bak. "
            "What is generated changes through plugin.yaml or the team template.",
            status=1,
        )
    _refuse_unloadable(plan)
    if not dry_run:
        apply(base, plan.changes, request)
    _show_changes(plan.root, plan.changes)
    for word, rule in plan.rules:
        _status(word, rule)
    for note in plan.notes:
        say("\n".join(map(wrap, note.splitlines())))
    if dry_run and plan.writes:
        say("Nothing was written.")


def apply_repairs(check: Callable[[Reader], list[Finding]], roots: Sequence[Path]) -> RepairPlan:
    """Plan and write plugin-check's repairs. The writer leaves a file alone that has changed meanwhile."""
    bases = sorted({workspace_of(root.resolve()) for root in roots})
    for base in bases:
        with locked(base):
            finish_staged(base)
    plan = plan_repairs(check, roots)
    waiting = plan.changes()
    for base in reversed(bases):  # the innermost first
        with locked(base):
            apply(base, [change for change in waiting if change.path.is_relative_to(base)], "fix")
        waiting = [change for change in waiting if not change.path.is_relative_to(base)]
    return plan


def team_loader() -> Loader:
    """Fetches each template once in a command, however many plugins follow it."""

    @functools.cache
    def load(source: TemplateSource, commit: str | None) -> Team:
        if commit is None and has_uncommitted_work(source):
            say(wrap(f"{source.location} has uncommitted changes. Only what is committed is used."))
        return load_team(source, commit)

    return load


def _show_changes(root: Path, changes: list[Change]) -> None:
    for change in changes:
        _status(change.status, _name(root, change.path))


def show_check(root: Path, before: Sequence[Finding] = ()) -> None:
    """What plugin-check finds that it did not find `before`. It changes no exit status: the command's job is done."""
    if findings := new_findings(before, check_plugin(root)):
        say()
        show_groups(by_rule(findings)[:_RULES_SHOWN])
        say(f"plugin-check finds {count(findings)}{' more than before' if before else ''}.")


def _refuse_unloadable(plan: Plan) -> None:
    """Our own entries always load, so a trial on a copy is needed only beside somebody else's."""

    def errors(root: Path) -> list[Finding]:
        return [finding for finding in load_failures(root) if finding.severity == "error"]

    root = plan.root
    if not (plan.templated and plan.writes) and not errors(root):
        return
    with tempfile.TemporaryDirectory() as scratch:
        copy = trial_copy(root, plan.changes, Path(scratch))
        failures = [(each.path.relative_to(copy), each) for each in errors(copy)]
    if failures:
        # The lines are those of the file as it is now, where the fault is in it already.
        now = {(each.rule, each.path): each for each in errors(root)}
        path, first = failures[0]
        first = now.get((first.rule, root / path), first)
        raise UserError(
            f"{first.message} Claude Code would not load the result, so nothing was written.",
            where=f"{shown(root / path)}:{first.line}",
            fix=first.fix + (" plugin-check --fix does that." if first.repair else ""),
            status=1,
        )


def _status(word: str, subject: str) -> None:
    say(f"{paint(f'{word:>8}', _COLORS.get(word, 'red'), bold=True)}  {plain(subject)}")


def _name(root: Path, path: Path) -> str:
    return Path(os.path.relpath(path, root)).as_posix()


def _diff(root: Path, change: Change) -> str:
    yours, ours = ((content or b"").decode(errors="replace").splitlines() for content in (change.before, change.after))
    name = _name(root, change.path)
    lines = difflib.unified_diff(yours, ours, f"{name} (yours)", f"{name} (generated)", n=2, lineterm="")
    kept = [line[:200] for line in islice(lines, _DIFF_LINES + 1)]
    return "\n".join(kept[:_DIFF_LINES] + ["..."] * (len(kept) > _DIFF_LINES))
