"""Second thoughts on the git commands that a rule would stop: they pass where nothing can be lost."""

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
from .git_losses import COMMITS, IN_THE_WAY, Losses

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
    "`git stash` does not work here. Unstage each file that is staged with `git reset -- PATH`, move it aside with "
    "`mv PATH PATH.saved`, then run this again."
)
_LEAVE_CONFLICT = (
    "`git stash` does not work during a conflict. Leave the conflict with `git reset --merge`, which keeps other "
    "edits, or in a rebase with `git rebase --abort`."
)
_EMPTY_IT_FIRST = "Commit what it holds, or move that elsewhere, then run this without `--force`."


def review(suspects: dict[Command, list[Hit]], event: Event) -> Iterator[Hit]:
    """The hits that stand, with what would be lost and with advice that works in the repository's state."""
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
        self._doomed_refs = _doomed_refs([Git(command) for command in event.programs.get("git", ())])

    def review(self, hit: Hit, git: Git) -> Iterator[Hit]:
        if hit.sure and self._is_scratch(hit.rule, git):
            return
        losses: list[Change] = []
        try:
            if not hit.sure or not folder_of(git) or not is_known(git.scope.cwd):
                raise InspectionError
            found = Losses(git, self._inspection, self.history, self._doomed_refs).find()
            for loss in islice(found, _LOSSES_NAMED):
                losses.append(loss)  # one by one, so that those before an `InspectionError` are kept
            if not losses:
                return
        except InspectionError:
            if not losses and hit.sure and _is_routine(git):
                return
        names = ", ".join(dict.fromkeys(self._places.shown(loss.path) for loss in losses))
        subject = f"{hit.subject} ({names})" if names else hit.subject
        yield Hit(hit.rule, subject, hit.sure, instead=self._advice(hit.rule, git, losses))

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
        """Empty where the rule's own advice works."""
        if rule not in ("reset-hard", "discard-changes"):
            return ""
        if git.subcommand in ("worktree", "submodule"):
            return _EMPTY_IT_FIRST
        kinds = {loss.kind for loss in losses}
        if kinds == {COMMITS}:
            return _KEEP_COMMITS
        if self._prints_something(git, "ls-files", "--unmerged", ":/"):
            return _LEAVE_CONFLICT if rule == "reset-hard" else _MOVE_ASIDE
        is_before_first_commit = bool(losses) and not self._prints_something(git, "rev-parse", "--verify", "HEAD")
        if is_before_first_commit or kinds & {HIDDEN, IGNORED, IN_THE_WAY}:
            return _MOVE_ASIDE
        return ""

    def _prints_something(self, git: Git, *args: str) -> bool:
        try:
            return is_known(git.scope.cwd) and bool(self._inspection.git(git.scope.cwd, *args))
        except InspectionError:
            return False


def _is_routine(git: Git) -> bool:
    """Whether it is everyday work on named files, which is stopped only for a loss that can be seen coming."""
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
    """Patterns for the short names of the refs that the commands may delete."""
    names = {name for git in commands for name in _deleted_refs(git)}
    if any(git.arguments.has("-p --prune") for git in commands if git.subcommand in ("fetch", "pull")):
        names |= {f"*/{name}" for name in names}  # a deleted branch's copy of the remote's may go too
    return names


def _deleted_refs(git: Git) -> list[str]:
    arguments = git.arguments
    if git.subcommand in ("branch", "tag") and arguments.has("-d -D --d[elete]"):
        return [with_unknowns_as(name, "*") for name in arguments.operands]
    if git.subcommand == "push":
        return ["*/" + with_unknowns_as(name, "*") for name in deleted_on_remote(git)]
    return []
