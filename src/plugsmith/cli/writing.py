"""The end of every writing command: show the plan, apply it, and check the result."""

import difflib
import functools
from dataclasses import replace
from itertools import islice
from pathlib import Path

from plugsmith.cli.output import paint, plain, say, wrap
from plugsmith.errors import UserError, shown
from plugsmith.generate.apply import apply
from plugsmith.generate.fetch import has_uncommitted_work
from plugsmith.generate.files import Change
from plugsmith.generate.pipeline import Outcome, with_backups
from plugsmith.generate.project import Loader
from plugsmith.generate.source import Source
from plugsmith.generate.team import Team, load_team

_COLORS = {"create": "green", "added": "green", "update": "yellow", "changed": "yellow", "keep": None}
_DIFF_LINES = 40


def carry_out(base: Path, outcome: Outcome, request: str, *, dry_run: bool, force: bool = False) -> None:
    if force:
        outcome = replace(outcome, changes=with_backups(outcome.changes))
    if conflicts := [change for change in outcome.changes if change.conflict]:
        show_changes(outcome.root, conflicts)
        raise UserError(
            "you have edited what plugsmith keeps current, so nothing was written.",
            detail="\n".join(_diff(outcome.root, change) for change in conflicts),
            fix="Make the change in plugin.yaml instead, then run again with --force, which keeps your file as a .bak.",
            status=1,
        )
    if not dry_run:
        apply(base, outcome.changes, request)
    show_changes(outcome.root, outcome.changes)
    for word, rule in outcome.rules:
        _status(word, rule)
    for note in outcome.notes:
        say(wrap(note))


def team_loader() -> Loader:
    """Fetches each template once in a command, however many plugins follow it."""

    @functools.cache
    def load(source: Source, commit: str | None) -> Team:
        if commit is None and has_uncommitted_work(source):
            say(wrap(f"{source.location} has uncommitted changes. Only what is committed is used."))
        return load_team(source, commit)

    return load


def show_changes(root: Path, changes: list[Change]) -> None:
    for change in changes:
        _status(change.status, _name(root, change.path))


def _status(word: str, subject: str) -> None:
    say(f"{paint(f'{word:>8}', _COLORS.get(word, 'red'), bold=True)}  {plain(subject)}")


def _name(root: Path, path: Path) -> str:
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else shown(path)


def _diff(root: Path, change: Change) -> str:
    yours, ours = ((content or b"").decode(errors="replace").splitlines() for content in (change.before, change.after))
    name = _name(root, change.path)
    lines = difflib.unified_diff(yours, ours, f"{name} (yours)", f"{name} (generated)", n=2, lineterm="")
    kept = [line[:200] for line in islice(lines, _DIFF_LINES + 1)]
    return "\n".join(kept[:_DIFF_LINES] + ["..."] * (len(kept) > _DIFF_LINES))
