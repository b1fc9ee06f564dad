"""For the preset `git`: lets a dangerous-looking command pass where nothing can be lost."""

from __future__ import annotations

from itertools import islice

from ...disk.git_process import Inspection, InspectionError
from ...disk.globs import has_wildcard
from ...disk.paths import absolute, exists, name_of
from ...disk.status import HIDDEN, IGNORED
from ...shell.git import Git
from ...shell.scope import locate
from ...shell.values import first_word, is_known, with_unknowns_as
from ..verdict import Hit
from .git_call_history import CallHistory, folder_of
from .git_dangers import deleted_on_remote
from .git_losses import COMMITS, IN_THE_WAY, LossFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...disk.status import Change
    from ...shell.command import Command
    from ..event import Event

_LOSSES_NAMED = 3
_ON_FILES = ("reset-hard", "discard-changes", "clean")

_KEEP_COMMITS = "Keep the commits first with `git branch backup`, then run this again."
_MOVE_ASIDE = (
    "`git stash` does not work here. Unstage each file that is staged with `git reset -- PATH`, "
    "move it aside with `mv PATH PATH.saved`, then run this again."
)
_LEAVE_CONFLICT = (
    "`git stash` does not work during a conflict. Leave the conflict with `git reset --merge`, "
    "which keeps other edits, or in a rebase with `git rebase --abort`."
)
_EMPTY_IT_FIRST = "Commit what it holds, or move that elsewhere, then run this without `--force`."


def review(suspects: dict[Command, list[Hit]], event: Event) -> Iterator[Hit]:
    """Yield the hits that stand, with what would be lost and advice that suits the repository."""
    reviewer = _Reviewer(event)
    for command in event.commands:
        for hit in suspects.get(command, ()):
            yield from reviewer.review(hit, Git(command))
        reviewer.history.add(command)


class _Reviewer:
    def __init__(self, event: Event) -> None:
        self.history = CallHistory()
        self._places = event.places
        self._inspection = Inspection(event.places, event.plugin.environ)
        git_commands = [Git(command) for command in event.programs.get("git", ())]
        self._doomed_refs = _doomed_refs(git_commands)

    def review(self, hit: Hit, git: Git) -> Iterator[Hit]:
        losses: list[Change] = []
        if hit.sure:
            if self._is_scratch(hit.rule, git):
                return
            losses, could_tell = self._first_losses(git)
            if not losses and (could_tell or _is_routine(git)):
                return
        subject = hit.subject
        if losses:
            names = dict.fromkeys(self._places.shown(loss.path) for loss in losses)
            subject += f" ({', '.join(names)})"
        yield Hit(hit.rule, subject, hit.sure, instead=self._advice(hit.rule, git, losses))

    def _first_losses(self, git: Git) -> tuple[list[Change], bool]:
        """Return a few of the losses, and whether the repository could tell all of them."""
        if not folder_of(git) or not is_known(git.scope.cwd):
            return [], False
        finder = LossFinder(git, self._inspection, self.history, self._doomed_refs)
        losses = []
        try:
            for loss in islice(finder.find(), _LOSSES_NAMED):
                losses.append(loss)  # one by one, so that those before an error are kept
        except InspectionError:
            return losses, False
        return losses, True

    def _is_scratch(self, rule: str, git: Git) -> bool:
        """Whether the command touches only a repository or worktree that the same call has made."""
        folder = folder_of(git)
        if not folder:
            return False
        if git.subcommand == "worktree":
            path = absolute("/", locate(folder, first_word(git.arguments.operands[1:])))
            return self.history.maker_of(path) is not None
        maker = self.history.maker_of(folder)
        if maker is None:
            return False
        if maker.subcommand != "worktree":
            return rule != "no-verify" or (maker.subcommand == "init" and git.subcommand != "push")
        # A worktree shares its branches and stashes with the repository.
        moves_branch = git.subcommand == "reset" and git.arguments.operands not in ([], ["HEAD"])
        return rule in _ON_FILES and (not moves_branch or maker.arguments.has("-b -d --detach"))

    def _advice(self, rule: str, git: Git, losses: list[Change]) -> str:
        """Return "" where the rule's own advice works."""
        if rule not in ("reset-hard", "discard-changes"):
            return ""
        if git.subcommand in ("worktree", "submodule"):
            return _EMPTY_IT_FIRST
        kinds = {loss.kind for loss in losses}
        if kinds == {COMMITS}:
            return _KEEP_COMMITS
        if self._prints_something(git, "ls-files", "--unmerged", ":/"):
            return _LEAVE_CONFLICT if rule == "reset-hard" else _MOVE_ASIDE
        if kinds & {HIDDEN, IGNORED, IN_THE_WAY}:
            return _MOVE_ASIDE
        if losses and not self._prints_something(git, "rev-parse", "--verify", "HEAD"):
            return _MOVE_ASIDE  # there is no commit yet
        return ""

    def _prints_something(self, git: Git, *args: str) -> bool:
        try:
            return is_known(git.scope.cwd) and bool(self._inspection.git(git.scope.cwd, *args))
        except InspectionError:
            return False


def _is_routine(git: Git) -> bool:
    """Whether it is everyday work on named files, which passes unless a loss can be seen."""
    operands = git.arguments.operands
    if git.subcommand == "rm":
        return not any(word.strip("./:*") == "" for word in operands)
    if not git.arguments.has("--ours --theirs") or not operands or not folder_of(git):
        return False
    # Taking a side in a conflict. A file that is not there has no edits to lose.
    paths = [locate(git.scope.cwd, word) for word in operands]
    return all(is_known(path) and _looks_like_one_file(path) and not exists(path) for path in paths)


def _looks_like_one_file(path: str) -> bool:
    return "." in name_of(path).strip(".") and not has_wildcard(path)


def _doomed_refs(commands: list[Git]) -> set[str]:
    """Return patterns for the short names of the refs that the commands may delete."""
    names = {name for git in commands for name in _deleted_refs(git)}
    fetches = [git for git in commands if git.subcommand in ("fetch", "pull")]
    if any(git.arguments.has("-p --prune") for git in fetches):
        names |= {f"*/{name}" for name in names}  # a deleted branch's remote copy may go too
    return names


def _deleted_refs(git: Git) -> list[str]:
    arguments = git.arguments
    if git.subcommand in ("branch", "tag") and arguments.has("-d -D --d[elete]"):
        return [with_unknowns_as(name, "*") for name in arguments.operands]
    if git.subcommand == "push":
        return ["*/" + with_unknowns_as(name, "*") for name in deleted_on_remote(git)]
    return []
