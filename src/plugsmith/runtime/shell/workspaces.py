"""Package managers that run a project's programs, perhaps in another of its packages."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from .command import Command, Launch
from .flags import Arguments
from .options import valued_options
from .programs import PREFIXES
from .scope import Scope
from .values import first_word

_CHANGES_FOLDER = {
    "npm": "--prefix",
    "pnpm": "-C --dir",
    "yarn": "--cwd",
    "bun": "--cwd",
    "uv": "--directory",
    "poetry": "-C --directory",
}
_RUN_ANY_PROGRAM = ("pnpm", "yarn", "bun")  # `pnpm prisma` is `pnpm exec prisma`
_OWN_SUBCOMMANDS = frozenset(
    "add install i ci remove rm uninstall un update up upgrade link ln unlink import rebuild prune fetch patch audit "
    "list ls ll outdated why info view licenses test t start build create init env publish pack deploy store cache "
    "config c get set unset setup version help run workspaces pm tag owner login logout global bin root dedupe".split()
)
_FOREACH_VALUED = "-j --jobs --from --include --exclude"


def launches(command: Command) -> list[Launch]:
    """The same call without its workspace options, if that is one that runs a program."""
    program = command.program
    arguments = Arguments(command.args, " ".join(valued_options(program)), in_order=True)
    scope = command.scope
    for folder in arguments.values(_CHANGES_FOLDER.get(program, "")):
        scope = scope.enter(folder)
    words = arguments.operands
    subcommand = first_word(words)
    if f"{program} {subcommand}" in PREFIXES:
        return _launch([program, *words], scope, command)
    if program == "yarn" and subcommand == "workspace":
        return _launch([program, *words[2:]], scope, command)
    if program == "yarn" and words[:2] == ["workspaces", "foreach"]:
        return _launch([program, *Arguments(words[2:], _FOREACH_VALUED, in_order=True).operands], scope, command)
    if program == "pnpm" and subcommand == "recursive":
        return _launch([program, *words[1:]], scope, command)
    if program == "uv" and words[:2] == ["tool", "run"]:
        return _launch(["uvx", *words[2:]], scope, command)
    if program in ("yarn", "bun") and subcommand == "run":
        words = Arguments(words[1:], in_order=True).operands
    if program in _RUN_ANY_PROGRAM and _names_program(words):
        return _launch(words, scope, command)
    return []


def _names_program(words: list[str]) -> bool:
    """A word on its own is nearly always one of the project's scripts, and one with a dot is a file."""
    return len(words) > 1 and words[0] not in _OWN_SUBCOMMANDS and "." not in words[0]


def _launch(words: list[str], scope: Scope, command: Command) -> list[Launch]:
    return [Launch(words, scope, command.stdin)]
