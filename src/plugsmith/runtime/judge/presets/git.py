"""The preset `git`, which stops git commands that could lose work or skip hooks.

git_dangers.py finds them by their text. git_review.py then lets those pass that would lose nothing.
"""

from __future__ import annotations

from ...hosts import tools
from ..verdict import Hit
from . import About, PresetRule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...shell.command import Command
    from ..event import Event
    from . import PresetGuardRule

ABOUT = About(
    "forced pushes, discarded work, skipped hooks",
    "Forced pushes, discarding work, rewriting history, and skipping hooks. A command that could discard work passes "
    "where the repository shows that [nothing would be lost](guards.md#what-would-be-lost).",
    tools.SHELL,
    is_default=True,
)
RULES: tuple[PresetRule, ...] = (
    PresetRule(
        "force-push",
        "a forced push can erase other people's commits.",
        instead="Use `git push --force-with-lease`, which refuses if the remote has moved.",
        stops="git push --force",
        passes="git push --force-with-lease",
    ),
    PresetRule(
        "reset-hard",
        "a hard reset throws away uncommitted work, and commits that no other branch has.",
        instead="Use `git stash -u` to set the work aside, or `git reset --keep` to move the branch.",
        stops="git reset --hard",
        passes="git reset --soft HEAD~1",
    ),
    PresetRule(
        "discard-changes",
        "this overwrites uncommitted edits, which git cannot bring back.",
        instead="Use `git stash push -u -- PATH` to set the edits aside.",
        stops="git checkout -- .",
        passes="git restore --staged .",
    ),
    PresetRule(
        "clean",
        "this deletes untracked files, which git cannot bring back.",
        instead="List them with `git clean -n` and delete those that you made, or move them out of the project.",
        stops="git clean -fd",
        passes="git clean -nd",
    ),
    PresetRule(
        "delete-branch",
        "this deletes a branch whose commits may be nowhere else.",
        instead="Keep its commits first with `git tag archive/NAME NAME`, then run this again.",
        stops="git branch -D topic",
        passes="git branch -d topic",
    ),
    PresetRule(
        "drop-stash",
        "this deletes stashed work.",
        instead="Leave the stash, or keep it first with `git tag NAME stash@{0}`, then run this again.",
        stops="git stash clear",
        passes="git stash pop",
    ),
    PresetRule(
        "erase-reflog",
        "this erases what git keeps for recovering lost commits.",
        instead="Use a plain `git gc`, which keeps recent entries.",
        stops="git reflog expire --expire=now --all",
        passes="git reflog",
    ),
    PresetRule(
        "delete-remote-main",
        "this deletes the remote's main branch, which everyone's work starts from.",
        instead="Delete only your own topic branches, or ask the person to do it.",
        stops="git push origin --delete main",
        passes="git push origin --delete topic",
    ),
    PresetRule(
        "rewrite-history",
        "this rewrites the repository's commits, and may drop the old ones and uncommitted work.",
        instead="Rewrite a copy, in one call: `git clone --no-local . COPY && cd COPY`, then the command.",
        stops="git filter-repo --force --invert-paths --path data",
        passes="git filter-repo --analyze",
    ),
    PresetRule(
        "no-verify",
        "this skips the repository's hooks.",
        instead="Mend what the hook reports, then run the command again.",
        stops="git commit --no-verify -m wip",
        passes="git commit -m 'Explain --no-verify'",
    ),
)
# Nothing on this disk can show that these lose nothing.
_ON_THE_REMOTE = ("force-push", "delete-remote-main")


def check(event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    suspects: dict[Command, list[Hit]] = {}
    for command, hit in _hits_by_text(event):
        if hit.rule in _ON_THE_REMOTE:
            yield hit
        elif hit.rule not in guard["rules_off"]:
            suspects.setdefault(command, []).append(hit)
    if suspects:
        from .git_review import review

        yield from review(suspects, event)
    for command in event.programs.get("pre-commit", ()):
        if command.args[:1] == ["uninstall"]:
            yield Hit("no-verify", "pre-commit uninstall")


def _hits_by_text(event: Event) -> Iterator[tuple[Command, Hit]]:
    for program, commands in event.programs.items():
        is_git = program in ("git", "hub")
        may_be_git = program.endswith("⟧")  # as in `$GIT push -f`
        if not is_git and not may_be_git:
            continue
        from .git_dangers import find_dangers

        for command in commands:
            if command.wraps:
                continue
            for hit in find_dangers(command):
                if is_git or hit.sure:
                    yield command, Hit(hit.rule, hit.subject, hit.sure and command.is_certain)
