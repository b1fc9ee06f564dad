"""Works out what a command prints, where its text alone settles that.

The output matters when it is used again, as in `rm -r $(dirname "$f")` or `echo 'git push' | sh`.
"""

from __future__ import annotations

from ..disk.paths import name_of, parent_of
from .command import Command
from .flags import Arguments
from .scope import locate, names_folder, normal_path
from .state import CallState
from .values import Glob, first_word, is_known, producers, unknown_output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Printer = Callable[[Command, CallState], "str | None"]

_SILENT = frozenset(("cd", "pushd", "popd", "true", "false", ":", "test", "[", "set", "export", "mkdir", "exit"))


def printed_by(command: Command, state: CallState) -> str:
    """Return what the command prints, or a placeholder that names the programs behind it."""
    text = _known_output(command, state)
    if text is None:
        programs = [*producers(command.stdin or ""), command.program]
        return state.placeholder_for(command, programs) + "\n"
    return text


def _known_output(command: Command, state: CallState) -> str | None:
    program = command.program
    if program in _SILENT and not command.lists_variables:
        return ""
    if program in _TEXT_PRINTERS:
        return _TEXT_PRINTERS[program](command, state)
    if program in _PATH_PRINTERS:
        path = _PATH_PRINTERS[program](command, state)
        if path:
            return path + "\n"
        return path
    return None


def _as_lines(paths: list[str]) -> str:
    return "".join(path + "\n" for path in paths)


def _echo(command: Command, state: CallState) -> str:
    args = command.args
    count = 0
    while count < len(args) and _is_echo_option(args[count]):
        count += 1
    options = "".join(args[:count])
    text = " ".join(args[count:])
    if "e" in options:
        from .escapes import unescape

        text = unescape(text)
    return text if "n" in options else text + "\n"


def _is_echo_option(arg: str) -> bool:
    return len(arg) > 1 and arg.startswith("-") and not arg[1:].strip("neE")


def _printf(command: Command, state: CallState) -> str | None:
    from .escapes import unescape

    args = command.args
    if not args:
        return None
    if args[0] == "--":
        args = args[1:]
    template = first_word(args)
    # While the template is split at each `%`, a NUL stands for the literal `%%`.
    text = unescape(template).replace("\0", "\n").replace("%%", "\0")
    prefix, *fields = text.split("%")
    if not all(field.startswith(("s", "b", "d", "q")) for field in fields):
        return None
    unused_values = list(reversed(args[1:]))
    pieces = []
    while True:  # printf repeats its template until the values are used up
        state.budget.spend(len(fields), len(template))
        pieces.append(prefix)
        for field in fields:
            if unused_values:
                pieces.append(unused_values.pop())
            pieces.append(field[1:])
        if not unused_values or not fields:
            return "".join(pieces).replace("\0", "%")


def _tee(command: Command, state: CallState) -> str | None:
    arguments = Arguments(command.args)
    append = arguments.has("-a --append")
    for file in arguments.operands:
        state.write_file(file, command.scope, command.stdin or "", append=append)
    return command.stdin


def _cat(command: Command, state: CallState) -> str | None:
    texts = []
    for file in Arguments(command.args).operands or ["-"]:
        text = command.stdin if file == "-" else state.text_of(file, command.scope)
        if text is None:
            return None
        state.budget.spend(0, len(text))
        texts.append(text)
    return "".join(texts)


def _reordered_input(command: Command, state: CallState) -> str | None:
    if Arguments(command.args).operands:  # it reads files, and not its input
        return None
    return command.stdin


def _filtered_input(command: Command, state: CallState) -> str | None:
    """Return the output of a program that passes on some lines of its input.

    Any of them may get through.
    """
    files = Arguments(command.args, "-n").operands
    if command.program == "grep":
        files = files[1:]  # the first is the pattern
    if files:
        return None
    if not command.stdin:
        return command.stdin
    # Which of all the files in a folder get through is not known.
    some_file = unknown_output([command.program])
    return command.stdin.replace("/*\n", f"/{some_file}\n")


def _grep(command: Command, state: CallState) -> str | None:
    arguments = Arguments(command.args, "-g -t")
    if arguments.has("-l --files-with-matches"):
        paths = [_matching_file(word, command) for word in arguments.operands[1:]]
        return _as_lines(paths) or None
    if command.program == "grep" and not arguments.has("-q -c --quiet --count"):
        return _filtered_input(command, state)
    return None


def _matching_file(word: str, command: Command) -> str:
    """Return what `grep -l` prints for an operand: the file itself, or some file below a folder."""
    if names_folder(command.cwd, word):
        return word + "/{}"  # `{}` stands for some file, as it does for find
    return word


def _ls(command: Command, state: CallState) -> str | None:
    if any(isinstance(arg, Glob) for arg in command.args):
        return _as_lines(Arguments(command.args).operands)
    return None


def _find(command: Command, state: CallState) -> str:
    from .find import Find

    return _as_lines(Find(command.args).found)


def _container_ids(command: Command, state: CallState) -> str | None:
    """Give the output of `docker ps -q` without a filter a name that a guard can match."""
    args = command.args
    if args[:1] != ["ps"] and args[:2] not in (["container", "ls"], ["container", "ps"]):
        return None
    arguments = Arguments(args, "-f -n")
    if arguments.has("-q --quiet") and not arguments.has("-f --filter -l --latest -n --last"):
        return "ALL-CONTAINERS\n"
    return None


def _pwd(command: Command, state: CallState) -> str:
    return command.cwd


def _mktemp(command: Command, state: CallState) -> str:
    arguments = Arguments(command.args, "-p")
    path = first_word(arguments.operands)
    if not path or arguments.has("-t -p --tmpdir"):
        given_folder = first_word(arguments.values("-p --tmpdir")[-1:])
        folder = given_folder or state.places.temp or "/tmp"
        path = f"{folder}/{path or 'tmp.XXXXXXXXXX'}"
    if arguments.has("-d --directory") and not arguments.has("-u --dry-run"):
        state.temp_folders.add(normal_path(command.cwd, path))
    return path


def _git_toplevel(command: Command, state: CallState) -> str | None:
    if command.args != ["rev-parse", "--show-toplevel"]:
        return None
    if is_known(command.cwd):
        checkouts = state.places.checkouts_of(command.cwd)
        if checkouts:
            return checkouts[0].top
    if state.places.in_project(command.cwd) is None:
        return None
    return state.places.project


def _which(command: Command, state: CallState) -> str | None:
    if len(command.args) == 1:
        return f"/usr/bin/{command.args[0]}"
    return None


def _command_v(command: Command, state: CallState) -> str | None:
    if len(command.args) == 2 and command.args[0] == "-v":
        return f"/usr/bin/{command.args[1]}"
    return None


def _converted_path(command: Command, state: CallState) -> str | None:
    args = command.args
    if not args or not is_known(args[-1]):
        return None
    if command.program == "dirname":
        return parent_of(args[-1]) if "/" in args[-1].rstrip("/") else "."
    if command.program == "basename":
        suffix = "".join(args[1:])
        return name_of(args[0]).removesuffix(suffix)
    return locate(command.cwd, args[-1])


# Each function returns None where the output is not known.
_TEXT_PRINTERS: dict[str, Printer] = {
    "echo": _echo,
    "printf": _printf,
    "cat": _cat,
    "ls": _ls,
    "find": _find,
    **dict.fromkeys(("docker", "podman", "nerdctl"), _container_ids),
    **dict.fromkeys(("tee", "sponge"), _tee),
    **dict.fromkeys(("sort", "uniq", "tac"), _reordered_input),
    **dict.fromkeys(("head", "tail"), _filtered_input),
    **dict.fromkeys(("grep", "rg"), _grep),
}
# These print one path, which their functions return without the line break.
_PATH_PRINTERS: dict[str, Printer] = {
    "pwd": _pwd,
    "mktemp": _mktemp,
    "git": _git_toplevel,
    "which": _which,
    "command": _command_v,
    **dict.fromkeys(("dirname", "basename", "realpath", "readlink"), _converted_path),
}
