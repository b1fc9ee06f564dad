"""Lists the files that a git command shows or overwrites."""

from __future__ import annotations

from .access import READ, WRITE, Access
from .command import Command
from .git import Git
from .scope import locate
from .values import keep_glob

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_READERS = ("add", "diff", "show", "blame", "cat-file", "grep")


def git_accesses(command: Command) -> Iterator[Access]:
    git = Git(command)
    cwd = git.scope.cwd
    for file in _files_read(git):
        yield Access(locate(cwd, file), READ, guessed=True)  # it may be a revision
    for file in _files_written(git):
        yield Access(locate(cwd, file), WRITE, tree=True)
    for file in git.arguments.values("-F"):  # a file that holds the message
        yield Access(locate(cwd, file), READ)


def _files_read(git: Git) -> list[str]:
    arguments = git.arguments
    shows_patches = git.subcommand == "log" and arguments.has("-p --patch")
    if git.subcommand not in _READERS and not shows_patches:
        return []
    if arguments.has("--stat --name-only --name-status --quiet --dry-run"):
        return []
    operands = arguments.operands
    if git.subcommand == "grep" and not arguments.has("-e"):
        operands = operands[1:]  # the first is the pattern
    included = [word for word in operands if not word.startswith((":!", ":^", ":(ex"))]
    # Of `REVISION:path`, only the path is kept.
    return [keep_glob(word, word.rpartition(":")[2]) for word in included]


def _files_written(git: Git) -> list[str]:
    arguments = git.arguments
    operands = arguments.operands
    if git.subcommand in ("mv", "rm"):
        if not arguments.has("--cached -n --dry-run"):
            return operands
    elif git.subcommand == "restore":
        if arguments.has("-W --worktree") or not arguments.has("-S --staged"):
            return operands
    elif git.subcommand == "checkout":
        if arguments.separator is None:
            return operands[1:]  # the first is the revision
        return operands[arguments.separator :]
    return []
