"""Finds the command behind a prefix: a program such as `sudo` that runs the words after it."""

from __future__ import annotations

from .command import Command, Launch
from .flags import Arguments
from .programs import PREFIXES
from .scope import Scope
from .values import first_word

_PACKAGE_RUNNERS = ("npx", "bunx", "uvx", "pnpx", "bun x", "npm x", "npm exec", "pnpm dlx", "yarn dlx")
_SAME_SHELL_PREFIXES = ("command", "builtin", "time")
# The options with which a prefix runs its command in another folder.
_CHANGES_FOLDER = {"env": "-C --chdir", "sudo": "-D --chdir", "uv run": "--directory"}


def launches(command: Command, name: str, args: list[str]) -> list[Launch]:
    """Return what the prefix starts.

    `name` may be two words, as `uv run` is, and `args` follow it.
    """
    valued, own_operands = PREFIXES[name]
    arguments = Arguments(args, valued, in_order=True)
    if _runs_nothing(name, arguments):
        return []
    words = arguments.operands[own_operands:]
    scope = command.scope
    for folder in arguments.values(_CHANGES_FOLDER.get(name, "")):
        scope = scope.enter(folder)
    launch = _prefix_with_code(name, arguments, words, scope, command.stdin)
    if launch:
        return [launch]
    if name == "uv run" and first_word(words) == "-":
        words = ["python", *words]
    words, scope = _take_assignments(words, scope)
    if not words:
        if name == "sudo" and arguments.has("-s -i"):  # it opens a shell, which reads the input
            return [Launch(["sh"], scope, command.stdin)]
        return []
    if name in _PACKAGE_RUNNERS and "@" in words[0][1:]:
        words[0] = words[0].rpartition("@")[0]  # drops the version
    return [Launch(words, scope, command.stdin, same_shell=name in _SAME_SHELL_PREFIXES)]


def _runs_nothing(name: str, arguments: Arguments) -> bool:
    if name == "command":
        return arguments.has("-v -V")
    return name == "sudo" and arguments.has("-l -e --list --edit")


def _prefix_with_code(
    name: str, arguments: Arguments, words: list[str], scope: Scope, stdin: str | None
) -> Launch | None:
    """Return the launch of a prefix that is given its command as one text, as in `npx -c TEXT`."""
    if name == "env":
        codes = arguments.values("-S --split-string")
        if codes:
            return Launch(f'env {codes[0]} "$@"', scope.assign("@", words), stdin)
    elif name in ("npx", "npm exec", "npm x"):
        codes = arguments.values("-c --call")
        if codes:
            return Launch(codes[0], scope, stdin)
    elif name == "flock" and first_word(words) in ("-c", "--command"):
        return Launch(first_word(words[1:]), scope, stdin)
    return None


def _take_assignments(words: list[str], scope: Scope) -> tuple[list[str], Scope]:
    """Move the leading `NAME=value` words into the scope.

    Returns the other words and the new scope.
    """
    for at, word in enumerate(words):
        if "=" not in word[1:] and word not in ("-", "--"):
            return words[at:], scope
        name, _, value = word.partition("=")
        scope = scope.assign(name, [value])
    return [], scope
