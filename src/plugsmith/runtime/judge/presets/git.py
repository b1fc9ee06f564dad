"""The preset `git`."""

from __future__ import annotations

from ...hosts import tools
from ..verdict import Hit
from . import About, PresetRule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..event import Event
    from . import PresetGuardRule

ABOUT = About(
    "forced pushes, discarded work, skipped hooks",
    "Forced pushes, discarding work, and skipping hooks.",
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
        "a hard reset throws away uncommitted work.",
        instead="Use `git stash` to set the work aside, or `git reset --keep` to move the branch.",
        stops="git reset --hard",
        passes="git reset --soft HEAD~1",
    ),
    PresetRule(
        "discard-changes",
        "this overwrites uncommitted edits, which git cannot bring back.",
        instead="Use `git stash push -- PATH` to set the edits aside.",
        stops="git checkout -- .",
        passes="git restore --staged .",
    ),
    PresetRule(
        "clean",
        "this deletes untracked files, which git cannot bring back.",
        instead="List them with `git clean -n` and delete those that you made, or use `git stash -u`.",
        stops="git clean -fd",
        passes="git clean -nd",
    ),
    PresetRule(
        "delete-branch",
        "this deletes a branch even if its commits are nowhere else.",
        instead="Use `git branch -d`, which refuses an unmerged branch.",
        stops="git branch -D topic",
        passes="git branch -d topic",
    ),
    PresetRule(
        "drop-stash",
        "this deletes stashed work.",
        instead="Use `git stash pop`, which drops a stash once it is applied.",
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
        "no-verify",
        "this skips the repository's hooks.",
        instead="Mend what the hook reports, then run the command again.",
        stops="git commit --no-verify -m wip",
        passes="git commit -m 'Explain --no-verify'",
    ),
)


def check(event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    for program, commands in event.programs.items():
        # `$GIT push -f` is questioned as if its program were git.
        if program in ("git", "hub") or program.endswith("⟧"):
            from .git_dangers import dangers

            for command in commands:
                for rule, subject, sure in dangers(command) if not command.wraps else ():
                    if program in ("git", "hub") or sure:
                        yield Hit(rule, subject, sure and command.is_certain)
        elif program == "pre-commit" and any(command.args[:1] == ["uninstall"] for command in commands):
            yield Hit("no-verify", "pre-commit uninstall")
