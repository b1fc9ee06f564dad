"""Finds the words of a part's `run` that name code to be started, as opposed to data.

In `uv run python tool.py notes.txt`, that is `tool.py`.
"""

import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import pairwise

from plugsmith.languages import SCRIPT_SUFFIXES
from plugsmith.runtime.disk.places import Places
from plugsmith.runtime.shell.command import Command, without_version
from plugsmith.runtime.shell.flags import Arguments
from plugsmith.runtime.shell.values import is_known
from plugsmith.runtime.shell.walk import Script

SHELLS = ("sh", "bash", "zsh", "dash")

_CODE_SUFFIXES = (
    *SCRIPT_SUFFIXES,
    *(".awk", ".sed", ".mk", ".go", ".lua", ".r", ".R", ".jl", ".java", ".kts", ".groovy", ".swift"),
    *(".exs", ".tcl", ".exp", ".fish", ".ksh", ".bat", ".cmd", ".jsx", ".tsx", ".pyz"),
)
_CODE_FOLDERS = ("script/", "scripts/", "bin/")
_INTERPRETERS = (*SHELLS, "python", "py", "node", "tsx", "ts-node", "ruby", "perl", "php", "pwsh")
_TASK_RUNNERS = ("deno", "bun")  # their operand may be a task's name
# After one of these options, an interpreter runs no script file.
_TAKES_CODE = re.compile(r"-[a-zA-Z]*c|-m|-e|-p|--eval|--print|--test|(?i:-command)")
_TAKES_VALUE = (
    *("-X", "-W", "-o", "-r", "-I"),
    *("--require", "--import", "--loader", "--env-file", "-ExecutionPolicy"),
)
_CONTAINERS = ("docker", "podman")
_RUNS_PACKAGES = ("npx", "bunx", "pnpm", "yarn", "npm", "uvx", *_CONTAINERS)
# For each program, the options whose value is code. The empty one stands for its first argument.
_BEFORE_CODE = {
    **dict.fromkeys(("awk", "gawk", "mawk", "sed", "make", "expect"), ("-f", "--file")),
    **dict.fromkeys(("lua", "rscript", "julia", "tclsh", "fish", "ksh", "elixir", "groovy"), ("",)),
    "java": ("-jar", "-cp"),
}


def started_files(run: Sequence[str]) -> Iterator[str]:
    """Yield the words that are surely started as a file, also behind `env` or `uv run`."""
    for command in _commands(run):
        if command.is_known:
            yield from _started_by(command)


def possible_code(run: Sequence[str]) -> Iterator[str]:
    """Yield every word that may be run as code, also by a program that we do not know."""
    for command in filter(_runs_in_project, _commands(run)):
        started = list(_started_by(command))
        yield from filter(is_known, started)
        if command.wraps or command.program in _CONTAINERS:
            continue
        words = command.words
        if started:  # What follows a script is its data.
            words = words[: words.index(started[0])]
        yield from filter(is_known, _code_among(words, command.program))


def imported_modules(run: Sequence[str]) -> Iterator[str]:
    """Yield the modules of `python -m` that Python would look for in the project first."""
    for command in filter(_runs_in_project, _commands(run)):
        if without_version(command.program) in ("python", "py"):
            arguments = Arguments(command.args, "-m -c -X -W", in_order=True)
            for name, value in arguments.options:
                if name == "-m":
                    yield value
                if name in ("-m", "-c", "-I", "-P"):
                    break


def _commands(run: Sequence[str]) -> list[Command]:
    commands = Script(shlex.join(run), "/project", Places("/project", {})).commands
    return [command for command in commands if command.words and not command.remote]


def _runs_in_project(command: Command) -> bool:
    """A command can be sent elsewhere, as in `uv --directory ${CLAUDE_PLUGIN_ROOT} run`."""
    return "CLAUDE_P" not in command.cwd


def _started_by(command: Command) -> Iterator[str]:
    program = command.words[0]
    if command.program in _TASK_RUNNERS:
        yield from (word for word in command.args if word.endswith(SCRIPT_SUFFIXES))
    elif without_version(command.program) in _INTERPRETERS:
        yield from _script_operand(command.args, without_version(command.program))
    elif "/" in program or program.endswith(SCRIPT_SUFFIXES):
        is_package = bool(command.via) and command.via[-1] in _RUNS_PACKAGES
        if not is_package and not program.startswith(("/", "@")):
            yield program


def _script_operand(args: list[str], interpreter: str) -> Iterator[str]:
    is_shell = interpreter in SHELLS
    for previous, word in pairwise(["", *args]):
        if _TAKES_CODE.fullmatch(word) and (not is_shell or word.endswith("c")):
            return
        is_value = previous in _TAKES_VALUE or (is_shell and re.fullmatch(r"-[a-z]+o", previous))
        if not word.startswith("-") and not is_value:
            yield word
            return


def _code_among(words: list[str], program: str) -> Iterator[str]:
    if not words:
        return
    first, *args = words
    is_local_program = first.startswith(".") or _looks_like_code(first)  # `npx ./tool`
    if is_local_program and not first.startswith("@"):
        yield first
    is_go_run = program == "go" and args[:1] == ["run"]
    for option, word in _operands_and_values(args):
        is_go_package = is_go_run and word.startswith(".")
        if is_go_package or option in _BEFORE_CODE.get(program, ()) or _looks_like_code(word):
            yield word


def _looks_like_code(word: str) -> bool:
    return word.endswith(_CODE_SUFFIXES) or word.removeprefix("./").startswith(_CODE_FOLDERS)


def _operands_and_values(args: list[str]) -> Iterator[tuple[str, str]]:
    """Yield `(previous, word)` for each word that could be a path. In `--file=a`, `previous` is `--file`."""
    for previous, word in pairwise(["", *args]):
        if word.startswith("-") and "=" in word:
            previous, _, word = word.partition("=")
        if not word.startswith(("-", "@")) and not re.search(r"[\s=]", word):
            yield previous, word
