"""What a destructive git command would really lose, by the state of its repository."""

from __future__ import annotations

from ...disk.file_kinds import is_build_output, is_cache
from ...disk.git_process import InspectionError
from ...disk.paths import absolute, exists, is_folder, parent_of, resolve, within
from ...disk.repository import current_branch, names_file
from ...disk.status import CONFLICT, EDITED, HIDDEN, IGNORED, STAGED, UNTRACKED, Change, changes
from ...disk.unsaved import precious_files
from ...shell.scope import locate
from ...shell.values import Glob, first_word, is_known
from .git_dangers import checks_out_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from ...disk.git_process import Inspection
    from ...shell.git import Git
    from .git_call_history import CallHistory

COMMITS = "commits"  # a kind of loss beside those of files; its path is the name of what holds them
IN_THE_WAY = "in the way"  # git does not track the file, and would write another over it

_ADD_COMMITS = frozenset(("commit", "merge", "rebase", "cherry-pick", "revert", "reset"))
_MOVE_HEAD = _ADD_COMMITS | {"switch", "pull"}


class Losses:
    """Of one command. Each method raises `InspectionError` where the disk cannot tell.

    `doomed_refs` names the branches and tags that the call deletes, which are no safe place for a commit.
    """

    def __init__(self, git: Git, inspection: Inspection, history: CallHistory, doomed_refs: set[str]) -> None:
        self._git = git
        self._arguments = git.arguments
        self._folder = git.scope.cwd
        self._inspection = inspection
        self._history = history
        self._earlier = history.subcommands
        self._doomed_refs = doomed_refs

    def find(self) -> Iterator[Change]:
        finders: dict[str, Callable[[], Iterator[Change]]] = {
            "reset": self._of_reset,
            "checkout": self._of_checkout,
            "switch": self._of_switch,
            "restore": self._of_restore,
            "rm": self._of_rm,
            "clean": self._of_clean,
            "worktree": self._of_worktree_removal,
            "branch": self._of_branch_deletion,
            "stash": self._of_stash_deletion,
        }
        if self._git.subcommand not in finders or self._arguments.may_hide_options:
            raise InspectionError
        yield from finders[self._git.subcommand]()
        if self._history.may_have_edited(self._inspection.top_of(self._folder)):
            raise InspectionError

    def _of_reset(self) -> Iterator[Change]:
        revision = first_word(self._arguments.operands) or "HEAD"
        yield from self._overwritten([], (EDITED, STAGED, CONFLICT), revision)
        if revision != "HEAD":
            self._require_none_of(_MOVE_HEAD)
            branch = current_branch(self._folder)
            if self._is_only_here("HEAD", leaving={branch}, kept=[self._commit(revision)]):
                yield Change(branch or "HEAD", COMMITS)

    def _of_switch(self) -> Iterator[Change]:
        revision = first_word(self._arguments.operands) or "HEAD"
        return self._overwritten([], (EDITED, STAGED, CONFLICT), revision)

    def _of_checkout(self) -> Iterator[Change]:
        if not checks_out_files(self._git):
            return self._of_switch()
        operands = self._arguments.operands
        has_revision = bool(self._arguments.separator)
        if self._arguments.separator is None and operands:
            has_revision = not names_file(self._folder, operands[0])
            if len(operands) == 1 and self._arguments.has("--ours --theirs"):
                has_revision = False
        if has_revision:
            return self._overwritten(operands[1:], (EDITED, STAGED), operands[0])
        return self._overwritten(operands, (EDITED,))

    def _of_restore(self) -> Iterator[Change]:
        sources = self._arguments.values("-s --so[urce]")
        if sources:
            return self._overwritten(self._arguments.operands, (EDITED, STAGED), sources[-1])
        kinds = (EDITED, STAGED) if self._arguments.has("-S --st[aged]") else (EDITED,)
        return self._overwritten(self._arguments.operands, kinds)

    def _of_rm(self) -> Iterator[Change]:
        yield from self._overwritten(self._arguments.operands, (EDITED, STAGED))
        top = self._inspection.top_of(self._folder)
        if exists(f"{top}/.gitmodules"):  # a submodule goes with its untracked files
            for change in changes(self._inspection, self._folder, _pathspecs(self._arguments.operands)):
                if change.kind == UNTRACKED and self._inspection.top_of(parent_of(change.path)) != top:
                    yield change

    def _of_clean(self) -> Iterator[Change]:
        arguments = self._arguments
        if not arguments.has("-X"):
            yield from (Change(path, UNTRACKED) for path in self._cleaned(ignored=False))
        if arguments.has("-x -X"):
            top = self._inspection.top_of(self._folder)
            for path in self._cleaned(ignored=True):
                if is_build_output(path.removeprefix(top)):
                    yield from (Change(file, IGNORED) for file in precious_files(self._inspection, path))
                else:
                    yield Change(path, IGNORED)
        if self._earlier:  # which may have unstaged a new file, or changed what is ignored
            yield from self._overwritten([], (EDITED, STAGED))
        if self._earlier & _MOVE_HEAD:
            yield from self._precious(self._folder)

    def _of_worktree_removal(self) -> Iterator[Change]:
        path = locate(self._folder, first_word(self._arguments.operands[1:]))
        if not is_known(path) or not exists(f"{path}/.git"):
            raise InspectionError
        top = resolve(path)
        for change in changes(self._inspection, top, []):
            if change.kind != IGNORED and not is_cache(change.path.removeprefix(top)):
                yield change
        yield from self._precious(top)
        if not current_branch(top):
            self._require_none_of(_MOVE_HEAD)
            if self._is_only_here(self._inspection.git(top, "rev-parse", "HEAD").strip()):
                yield Change("HEAD", COMMITS)
        if self._history.may_have_edited(top):
            raise InspectionError

    def _of_branch_deletion(self) -> Iterator[Change]:
        self._require_none_of(_ADD_COMMITS)
        for name in self._arguments.operands:
            if self._is_only_here(f"refs/heads/{name}"):
                yield Change(name, COMMITS)

    def _of_stash_deletion(self) -> Iterator[Change]:
        self._require_none_of(frozenset(("stash", "pull", "rebase", "merge")))  # the last three may stash by themselves
        if not self._ask("for-each-ref", "refs/stash"):
            return
        action, *named = self._arguments.operands
        if action == "clear":
            count = int(self._ask("rev-list", "--count", "--walk-reflogs", "refs/stash"))
            named = [str(number) for number in range(count)]
        for word in named or ["0"]:
            name = f"stash@{{{word}}}" if word.isdecimal() else word
            if self._is_only_here(name):
                yield Change(name, COMMITS)

    def _overwritten(self, words: list[str], kinds: tuple[str, ...], revision: str = "") -> Iterator[Change]:
        """The changes of these kinds under the pathspecs, and the untracked files in the way of a revision's."""
        pathspecs = [] if self._arguments.has("--pathspec-from-file") else _pathspecs(words)
        lost = {HIDDEN, *kinds}
        if self._earlier:  # what is staged now may be unstaged by then
            lost |= {STAGED}
        if "add" in self._earlier or (self._earlier and revision not in ("", "HEAD")):
            lost |= {UNTRACKED}
        for change in changes(self._inspection, self._folder, pathspecs):
            if change.kind in lost:
                yield change
        if revision:
            yield from self._in_the_way(revision, pathspecs)

    def _in_the_way(self, revision: str, pathspecs: list[str]) -> Iterator[Change]:
        top = self._inspection.top_of(self._folder)
        options = ["--cached", "--name-only", "-z", "--no-renames", "--diff-filter=D"]
        listing = ["diff-index", *options, self._commit(revision), "--", *(pathspecs or [":/"])]
        for name in self._inspection.git_list(self._folder, *listing):
            self._inspection.seconds_left()
            path = nearest = f"{top}/{name}"
            while not exists(nearest):
                nearest = parent_of(nearest)
            if nearest == path or not is_folder(nearest):  # a file may stand where the revision has a folder
                yield Change(nearest, IN_THE_WAY)

    def _cleaned(self, *, ignored: bool) -> Iterator[str]:
        """The untracked or the ignored paths that `git clean` takes, without caches."""
        arguments = self._arguments
        options = ["-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory", "--full-name"]
        excluded = [f"--exclude={pattern}" for pattern in arguments.values("-e --exclude") if is_known(pattern)]
        if ignored:
            options.remove("--no-empty-directory")
            options += ["--ignored", *excluded] if arguments.has("-X") else ["--ignored"]
        else:
            options += excluded
        top = self._inspection.top_of(self._folder)
        takes_folders = arguments.has("-d") or bool(arguments.operands) or ignored
        for name in self._inspection.git_list(
            self._folder, "ls-files", *options, "--", *_pathspecs(arguments.operands)
        ):
            path = absolute(top, f"./{name}")
            is_spared = name.endswith("/") and not takes_folders and not within(resolve(self._folder), path)
            if not is_spared and not is_cache(name):
                yield path

    def _precious(self, folder: str) -> Iterator[Change]:
        for change in changes(self._inspection, folder, []):
            if change.kind == IGNORED:
                yield from (Change(file, IGNORED) for file in precious_files(self._inspection, change.path))

    def _is_only_here(self, revision: str, leaving: set[str] | None = None, kept: list[str] | None = None) -> bool:
        """Whether it has a commit that no branch or tag holds once the call has ended."""
        gone = self._doomed_refs | (leaving or set())
        holders = [*(f"--exclude={name}" for name in gone), "--branches"]
        holders += [*(f"--exclude={name}" for name in self._doomed_refs), "--tags"]
        holders += [*(f"--exclude={name}" for name in self._doomed_refs), "--remotes"]
        return bool(
            self._ask("rev-list", "--max-count=1", self._commit(revision), "--not", *holders, *(kept or []), "--")
        )

    def _commit(self, revision: str) -> str:
        if revision.startswith("-") or not is_known(revision):
            raise InspectionError
        return self._ask("rev-parse", "--verify", f"{revision}^{{commit}}")

    def _require_none_of(self, subcommands: frozenset[str]) -> None:
        if self._earlier & subcommands:
            raise InspectionError

    def _ask(self, *args: str) -> str:
        return self._inspection.git(self._folder, *args).strip()


def _pathspecs(words: list[str]) -> list[str]:
    """Pathspecs that take in at least what the words name. Where the text does not tell, that is everything."""
    if not all(is_known(word) and "{}" not in word for word in words):
        return [":/"]
    # The shell's wildcard may stand for a folder, which git's would not look into.
    return words + [word.rstrip("/") + "/*" for word in words if isinstance(word, Glob)]
