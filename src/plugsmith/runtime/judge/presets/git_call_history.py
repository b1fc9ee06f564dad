"""For the preset `git`: tracks what the earlier commands of a call do to a repository.

In `make && git reset --hard`, the disk does not yet show what `make` will have changed.
"""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from ...disk.paths import absolute, exists, name_of, names_in, parent_of, resolve, within
from ...shell.flags import Arguments
from ...shell.git import Git
from ...shell.scope import locate
from ...shell.values import Glob, first_word, is_known
from .git_dangers import checks_out_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...shell.command import Command

_CHANGE_NO_FILE = frozenset(
    "cd pushd popd pwd echo printf ls cat head tail wc grep egrep rg cut tr jq diff cmp stat du "
    "test [ true false : set export unset local declare read trap exit sleep date which type "
    "basename dirname realpath mkdir mktemp".split()
)
_GIT_READS = frozenset(
    "status log diff show blame grep describe shortlog cherry rev-parse rev-list merge-base "
    "cat-file ls-files ls-tree ls-remote for-each-ref show-ref".split()
)
# These may stage, commit or replace files, but they make no work that git could not bring back.
_GIT_REARRANGES = frozenset(
    "add commit checkout switch restore reset rm clean stash merge pull rebase cherry-pick revert "
    "fetch push branch tag worktree".split()
)
_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_PLAIN_OPTIONS = ("-C", "-c", "-P", "-p", "--no-pager", "--paginate", "--no-optional-locks")
_TEMP_FOLDERS = ("/tmp/", "/private/tmp/", "/var/")


def folder_of(git: Git) -> str:
    """Return the folder in which git finds its repository, or "" if it may look elsewhere."""
    if any(name in git.scope.variables for name in _LOCATION_VARIABLES) or git.scope.remote:
        return ""
    if any(option not in _PLAIN_OPTIONS for option in git.global_options):
        return ""
    if any(key.startswith(("core.", "include")) for key in git.config):
        return ""
    return git.scope.cwd


class CallHistory:
    """What the commands that were given to `add` will have done."""

    def __init__(self) -> None:
        self.subcommands: set[str] = set()  # those of git that have rearranged something
        self._ran_other_programs = False
        self._written: set[str] = set()
        self._made_folders: set[str] = set()
        self._removed: set[str] = set()
        self._moved_to: set[str] = set()
        self._new_checkouts: dict[str, Git] = {}  # the command that made each, by its top

    def may_have_edited(self, top: str) -> bool:
        """Whether the checkout may hold work by now that it does not hold on disk."""
        if self._ran_other_programs:
            return True
        return any(not is_known(path) or within(resolve(path), top) for path in self._written)

    def maker_of(self, folder: str) -> Git | None:
        """Return the command that made the checkout at a folder, unless files moved in."""
        while folder.startswith("/") and folder != "/":
            if folder in self._new_checkouts:
                if any(within(path, folder) or within(folder, path) for path in self._moved_to):
                    return None
                return self._new_checkouts[folder]
            folder = parent_of(folder)
        return None

    def add(self, command: Command) -> None:
        for operator, file in command.redirects:
            if operator != "<" and not file.startswith("/dev/"):
                self._written.add(locate(command.cwd, file))
        if command.wraps or not command.program:
            return
        if command.program == "git":
            self._add_git(Git(command))
            return
        if command.program not in _CHANGE_NO_FILE:
            self._ran_other_programs = True
        if not command.remote:
            self._add_file_utility(command)

    def _add_file_utility(self, command: Command) -> None:
        if command.program not in ("mkdir", "rm", "mv", "ln"):
            return
        arguments = Arguments(command.args, "-m -t --target-directory")
        words = arguments.operands + arguments.values("-t --target-directory")
        paths = [absolute("/", locate(command.cwd, word)) for word in words]
        if command.program == "mkdir":
            self._made_folders.update(paths)
        elif command.program in ("mv", "ln"):
            self._moved_to.update(paths[-1:])
        elif arguments.has("-r -R --recursive"):
            self._removed.update(paths)

    def _add_git(self, git: Git) -> None:
        self._add_new_checkout(git)
        if _only_reads(git):
            return
        if git.subcommand in _GIT_REARRANGES and not _makes_work(git):
            self.subcommands.add(_effect(git))
        else:
            self._ran_other_programs = True

    def _add_new_checkout(self, git: Git) -> None:
        top = _top_of_new_checkout(git)
        if not top:
            return
        is_from_mktemp = "XXX" in name_of(top)
        is_there = exists(top) or top in self._made_folders or is_from_mktemp
        if top == git.scope.cwd and not is_there:
            return  # the `cd` fails, and `git init` runs wherever the shell was
        if not names_in(top) or top in self._removed:
            self._new_checkouts[top] = git


def _top_of_new_checkout(git: Git) -> str:
    """Return the folder that the command makes a checkout of, or "" if none is sure."""
    word = git.new_checkout
    if not word or not folder_of(git) or isinstance(word, Glob):
        return ""
    path = locate(git.scope.cwd, word)
    if not is_known(path) and not path.startswith(_TEMP_FOLDERS):
        return ""
    top = absolute("/", path)
    if name_of(top).startswith("⟦"):  # the variable may be empty, or name any folder
        return ""
    return top


def _only_reads(git: Git) -> bool:
    operands = git.arguments.operands
    if git.subcommand in ("branch", "tag", "remote", "reflog"):
        return not operands
    if git.subcommand in ("stash", "worktree"):
        return first_word(operands) in ("list", "show")
    return git.subcommand in _GIT_READS and not git.arguments.has("--output")


def _makes_work(git: Git) -> bool:
    """Whether it turns what git holds or ignores into uncommitted work."""
    arguments = git.arguments
    if git.subcommand == "reset":
        return not arguments.has("--hard --merge --keep")
    if git.subcommand == "stash":
        return first_word(arguments.operands) in ("pop", "apply", "branch")
    if git.subcommand == "rm":
        return arguments.has("--cached")
    if git.subcommand == "worktree":
        return first_word(arguments.operands) == "move"
    return git.subcommand == "add" and arguments.has("-f --force")


def _effect(git: Git) -> str:
    """Name what the command does by the best-known subcommand: `checkout FILE` is a `restore`."""
    subcommand, arguments = git.subcommand, git.arguments
    if subcommand == "reset" and not arguments.operands:
        return "restore"
    if subcommand in ("checkout", "switch", "worktree") and arguments.has("-B -C --force-create"):
        return "reset"
    if subcommand == "checkout":
        return "restore" if checks_out_files(git) else "switch"
    moves_branch = arguments.has("-f --force -m -M -C") and not arguments.has("-d -D --delete")
    if subcommand == "branch" and moves_branch:
        return "reset"
    return subcommand
