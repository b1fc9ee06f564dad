"""Quick tests of which commands could show a secret without naming its file.

Every shell call goes through these, so that the modules behind them are rarely loaded.
"""

from __future__ import annotations

from ...shell.programs import GREPS, RIPGREPS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...shell.command import Command

FD_NAMES = ("fd", "fdfind")


def may_search_folders(command: Command) -> bool:
    if command.program in GREPS:
        return command.has_flag("-r", "-R", "-d") or "recurs" in "".join(command.args)
    return command.program in RIPGREPS or _is_git_with("grep", command)


def lists_files(command: Command) -> bool:
    return command.program in ("find", "ls", *FD_NAMES) or _is_git_with("ls-files", command)


def compares_files(command: Command) -> bool:
    return command.program == "diff" or _is_git_with("--no-index", command)


def may_print_variables(command: Command) -> bool:
    if command.program in ("echo", "printf"):
        return not command.is_known
    return printed_variables(command) is not None


def printed_variables(command: Command) -> list[str] | None:
    """Return the variables that `env` or its like prints: [] for all, None for other commands."""
    program, args = command.program, command.args
    if command.wraps:
        return None
    if program == "printenv" or (program in ("declare", "typeset") and args[:1] == ["-p"]):
        return _operands(command)
    if program == "env":
        only_assigns = all("=" in operand for operand in _operands(command))
        prints_all = only_assigns and not command.has_flag("-i", "-u", "--help", "--version")
    elif program in ("get-childitem", "gci", "dir", "ls"):  # PowerShell has them as a drive
        prints_all = [arg.lower().rstrip("\\*") for arg in args] == ["env:"]
    else:
        prints_all = command.lists_variables
    return [] if prints_all else None


def may_print_compose_files(command: Command) -> bool:
    return "config" in command.args and "compose" in " ".join(command.words[:2])


def _operands(command: Command) -> list[str]:
    return [arg for arg in command.args if not arg.startswith("-")]


def _is_git_with(word: str, command: Command) -> bool:
    return command.program == "git" and word in command.args
