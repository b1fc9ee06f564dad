"""For the preset `git`: asks the repository what a destructive command would really lose."""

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
    from ...shell.flags import Arguments
    from ...shell.git import Git
    from .git_call_history import CallHistory

# Two more kinds of `Change`.
COMMITS = "commits"  # its path is the name of the branch or stash that alone holds them
IN_THE_WAY = "in the way"  # git does not track the file, and would write another over it

_ADD_COMMITS = frozenset(("commit", "merge", "rebase", "cherry-pick", "revert", "reset"))
_MOVE_HEAD = _ADD_COMMITS | {"switch", "pull"}
_MAY_STASH = frozenset(("stash", "pull", "rebase", "merge"))


class LossFinder:
    """Finds the losses of one command, and raises `InspectionError` where the disk cannot tell.

    `doomed_refs` names the branches and tags that the call deletes. They keep no commit safe.
    """

    def __init__(
        self,
        git: Git,
        inspection: Inspection,
        history: CallHistory,
        doomed_refs: set[str],
    ) -> None:
        self._git = git
        self._arguments = git.arguments
        self._folder = git.scope.cwd
        self._inspection = inspection
        self._history = history
        self._earlier = history.subcommands  # what git has done earlier in the call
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
            if self._is_only_here("HEAD", moved_branch=branch, new_tip=self._commit(revision)):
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
            pathspecs = _pathspecs(self._arguments.operands)
            for change in changes(self._inspection, self._folder, pathspecs):
                if change.kind != UNTRACKED:
                    continue
                if self._inspection.top_of(parent_of(change.path)) != top:
                    yield change

    def _of_clean(self) -> Iterator[Change]:
        arguments = self._arguments
        if not arguments.has("-X"):
            yield from (Change(path, UNTRACKED) for path in self._cleaned(ignored=False))
        if arguments.has("-x -X"):
            top = self._inspection.top_of(self._folder)
            for path in self._cleaned(ignored=True):
                if is_build_output(path.removeprefix(top)):
                    yield from self._precious_in(path)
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
        self._require_none_of(_MAY_STASH)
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

    def _overwritten(
        self,
        words: list[str],
        kinds: tuple[str, ...],
        revision: str = "",
    ) -> Iterator[Change]:
        """Yield the changes of these kinds under the words, and files in the revision's way."""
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
        """Yield what git does not track now, but lies where the revision has a file."""
        top = self._inspection.top_of(self._folder)
        options = ["--cached", "--name-only", "-z", "--no-renames", "--diff-filter=D"]
        listing = ["diff-index", *options, self._commit(revision), "--", *(pathspecs or [":/"])]
        for name in self._inspection.git_list(self._folder, *listing):
            self._inspection.seconds_left()
            path = nearest = f"{top}/{name}"
            while not exists(nearest):
                nearest = parent_of(nearest)
            # A file may also stand where the revision has a folder.
            if nearest == path or not is_folder(nearest):
                yield Change(nearest, IN_THE_WAY)

    def _cleaned(self, *, ignored: bool) -> Iterator[str]:
        """Yield the untracked or the ignored paths that `git clean` takes, without caches."""
        arguments = self._arguments
        top = self._inspection.top_of(self._folder)
        takes_folders = arguments.has("-d") or bool(arguments.operands) or ignored
        options = _listing_options(arguments, ignored=ignored)
        listing = ["ls-files", *options, "--", *_pathspecs(arguments.operands)]
        for name in self._inspection.git_list(self._folder, *listing):
            path = absolute(top, f"./{name}")
            is_other_folder = name.endswith("/") and not within(resolve(self._folder), path)
            if (takes_folders or not is_other_folder) and not is_cache(name):
                yield path

    def _precious(self, folder: str) -> Iterator[Change]:
        """Yield the databases and dotenv files that git ignores in the folder's checkout."""
        for change in changes(self._inspection, folder, []):
            if change.kind == IGNORED:
                yield from self._precious_in(change.path)

    def _precious_in(self, ignored_path: str) -> Iterator[Change]:
        for file in precious_files(self._inspection, ignored_path):
            yield Change(file, IGNORED)

    def _is_only_here(self, revision: str, moved_branch: str = "", new_tip: str = "") -> bool:
        """Whether the revision has a commit that no branch or tag holds once the call has ended."""
        exclusions = [f"--exclude={name}" for name in self._doomed_refs]
        # Each `--exclude` applies only to the next option that names refs.
        holders = [*exclusions, "--branches", *exclusions, "--tags", *exclusions, "--remotes"]
        if moved_branch:
            holders.insert(0, f"--exclude={moved_branch}")
        if new_tip:
            holders.append(new_tip)
        commit = self._commit(revision)
        return bool(self._ask("rev-list", "--max-count=1", commit, "--not", *holders, "--"))

    def _commit(self, revision: str) -> str:
        if revision.startswith("-") or not is_known(revision):
            raise InspectionError
        return self._ask("rev-parse", "--verify", f"{revision}^{{commit}}")

    def _require_none_of(self, subcommands: frozenset[str]) -> None:
        """Give up if one of these has run earlier in the call, since the disk is then outdated."""
        if self._earlier & subcommands:
            raise InspectionError

    def _ask(self, *args: str) -> str:
        return self._inspection.git(self._folder, *args).strip()


def _listing_options(clean: Arguments, *, ignored: bool) -> list[str]:
    """Return the options with which `git ls-files` lists what `git clean` would remove."""
    options = ["-z", "--others", "--exclude-standard", "--directory", "--full-name"]
    options.append("--ignored" if ignored else "--no-empty-directory")
    if not ignored or clean.has("-X"):
        patterns = filter(is_known, clean.values("-e --exclude"))
        options += [f"--exclude={pattern}" for pattern in patterns]
    return options


def _pathspecs(words: list[str]) -> list[str]:
    """Return pathspecs that take in at least what the words name, which may be everything."""
    if not all(is_known(word) and "{}" not in word for word in words):
        return [":/"]
    # The shell's wildcard may stand for a folder, which git's would not look into.
    return words + [word.rstrip("/") + "/*" for word in words if isinstance(word, Glob)]
