"""Works out which program a package manager runs, as in `pnpm --filter web exec prisma migrate`."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from .command import Command, Launch
from .flags import Arguments
from .options import valued_options
from .programs import PREFIXES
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
    "add install i ci remove rm uninstall un update up upgrade link ln unlink import rebuild prune "
    "fetch patch audit list ls ll outdated why info view licenses test t start build create init "
    "env publish pack deploy store cache config c get set unset setup version help run workspaces "
    "pm tag owner login logout global bin root dedupe".split()
)
_FOREACH_VALUED = "-j --jobs --from --include --exclude"


def launches(command: Command) -> list[Launch]:
    """Return the same call without its workspace options, if it is one that runs a program."""
    program = command.program
    arguments = Arguments(command.args, " ".join(valued_options(program)), in_order=True)
    words = _command_to_run(program, arguments.operands)
    if not words:
        return []
    scope = command.scope
    for folder in arguments.values(_CHANGES_FOLDER.get(program, "")):
        scope = scope.enter(folder)
    return [Launch(words, scope, command.stdin)]


def _command_to_run(program: str, operands: list[str]) -> list[str]:
    subcommand = f"{program} {first_word(operands)}"
    if subcommand in PREFIXES:
        return [program, *operands]
    if subcommand == "yarn workspace":
        return [program, *operands[2:]]
    if subcommand == "pnpm recursive":
        return [program, *operands[1:]]
    if [program, *operands[:2]] == ["yarn", "workspaces", "foreach"]:
        return [program, *Arguments(operands[2:], _FOREACH_VALUED, in_order=True).operands]
    if [program, *operands[:2]] == ["uv", "tool", "run"]:
        return ["uvx", *operands[2:]]
    if subcommand in ("yarn run", "bun run"):
        operands = Arguments(operands[1:], in_order=True).operands
    if program in _RUN_ANY_PROGRAM and _names_program(operands):
        return operands
    return []


def _names_program(words: list[str]) -> bool:
    """Whether the words run a program. One word alone is a script, and one with a dot a file."""
    return len(words) > 1 and words[0] not in _OWN_SUBCOMMANDS and "." not in words[0]
