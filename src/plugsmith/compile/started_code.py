"""Which words of a `run` name code that it starts."""

import re
import shlex
from collections.abc import Iterator, Sequence

from plugsmith.runtime.disk.places import Places
from plugsmith.runtime.shell.command import Command, family
from plugsmith.runtime.shell.flags import Arguments
from plugsmith.runtime.shell.values import is_known
from plugsmith.runtime.shell.walk import Script

SHELLS = ("sh", "bash", "zsh", "dash")

_SCRIPT_SUFFIX = re.compile(r"\.(?:py|[cm]?[jt]s|sh|bash|zsh|rb|pl|php|ps1)$")
_LOOKS_LIKE_CODE = re.compile(
    rf"{_SCRIPT_SUFFIX.pattern}|^(?:\./)?(?:scripts?|bin)/"
    r"|\.(?:awk|sed|mk|go|lua|[rR]|jl|java|kts|groovy|swift|exs|tcl|exp|fish|ksh|bat|cmd|[jt]sx|pyz)$"
)
_INTERPRETERS = (*SHELLS, "python", "py", "node", "tsx", "ts-node", "ruby", "perl", "php", "pwsh")
_TASK_RUNNERS = ("deno", "bun")  # their operand may be a task's name
_TAKES_CODE = re.compile(r"-[a-zA-Z]*c|-m|-e|-p|--eval|--print|--test|(?i:-command)")
_TAKES_VALUE = ("-X", "-W", "-o", "-r", "-I", "--require", "--import", "--loader", "--env-file", "-ExecutionPolicy")
_CONTAINERS = ("docker", "podman")
_RUNS_PACKAGES = ("npx", "bunx", "pnpm", "yarn", "npm", "uvx", *_CONTAINERS)
# The word after one of these is code, whatever it is called.
_BEFORE_CODE = {
    **dict.fromkeys(("awk", "gawk", "mawk", "sed", "make", "expect"), ("-f", "--file")),
    **dict.fromkeys(("lua", "rscript", "julia", "tclsh", "fish", "ksh", "elixir", "groovy"), ("",)),
    "java": ("-jar", "-cp"),
}


def started_files(run: Sequence[str]) -> Iterator[str]:
    """The words that are started as a file, also behind wrappers such as `env` and `uv run`."""
    for command in _commands(run):
        if command.is_known:
            yield from _started_by(command)


def possible_code(run: Sequence[str]) -> Iterator[str]:
    """Every word that may be run as code, also by a program that we do not know. A script's arguments are data."""
    for command in filter(_runs_in_project, _commands(run)):
        started = list(_started_by(command))
        yield from filter(is_known, started)
        if command.wraps or command.program in _CONTAINERS:
            continue
        words = command.words[: command.words.index(started[0])] if started else command.words
        yield from filter(is_known, _code_among(words, command.program))


def imported_modules(run: Sequence[str]) -> Iterator[str]:
    """The modules of `python -m`, which Python seeks in the project first."""
    for command in filter(_runs_in_project, _commands(run)):
        if family(command.program) in ("python", "py"):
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
    """Unlike one that has been sent to a folder by name, as in `uv --directory ${CLAUDE_PLUGIN_ROOT} run`."""
    return "CLAUDE_P" not in command.cwd


def _started_by(command: Command) -> Iterator[str]:
    program = command.words[0]
    if command.program in _TASK_RUNNERS:
        yield from filter(_SCRIPT_SUFFIX.search, command.args)
    elif family(command.program) in _INTERPRETERS:
        yield from _script_operand(command.args, family(command.program))
    elif not program.startswith(("/", "@")) and ("/" in program or _SCRIPT_SUFFIX.search(program)):
        is_package = bool(command.via) and command.via[-1] in _RUNS_PACKAGES
        if not is_package:
            yield program


def _script_operand(args: list[str], interpreter: str) -> Iterator[str]:
    is_shell = interpreter in SHELLS
    for previous, word in zip(["", *args], args, strict=False):
        if _TAKES_CODE.fullmatch(word) and (not is_shell or word.endswith("c")):
            return
        is_value = previous in _TAKES_VALUE or (is_shell and re.fullmatch(r"-[a-z]+o", previous))
        if not word.startswith("-") and not is_value:
            yield word
            return


def _code_among(words: list[str], program: str) -> Iterator[str]:
    if words and (words[0].startswith(".") or _LOOKS_LIKE_CODE.search(words[0])) and not words[0].startswith("@"):
        yield words[0]  # `npx ./tool`
    args = words[1:]
    for previous, word in zip(["", *args], args, strict=False):
        if word.startswith("-") and "=" in word:
            previous, _, word = word.partition("=")
        if word.startswith(("-", "@")) or re.search(r"[\s=]", word):
            continue
        is_local_package = program == "go" and "run" in args[:1] and word.startswith(".")
        if is_local_package or previous in _BEFORE_CODE.get(program, ()) or _LOOKS_LIKE_CODE.search(word):
            yield word
