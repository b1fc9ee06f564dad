"""What a command prints, where its text alone settles that."""

from __future__ import annotations

from ..disk.paths import absolute, is_folder, name_of, parent_of
from .command import Command
from .flags import Arguments
from .scope import locate
from .state import CallState
from .values import Glob, is_known, producers, unknown_output

_SILENT = frozenset(("cd", "pushd", "popd", "true", "false", ":", "test", "[", "set", "export", "mkdir", "exit"))
# Their output is some of their input's lines.
_FILTERS = frozenset(("head", "tail", "grep"))


def of(command: Command, state: CallState) -> str:
    text = _known(command, state)
    if text is None:
        return unknown_output([*producers(command.stdin or ""), command.program]) + "\n"
    return text


def _known(command: Command, state: CallState) -> str | None:
    program, args = command.program, command.args
    if program in _SILENT:
        return ""
    if program == "echo":
        return _echo(args)
    if program == "printf" and args:
        return _printf(args[1:] if args[0] == "--" else args, state)
    if program in ("tee", "sponge"):
        for file in Arguments(args).operands:
            state.files[absolute("/", locate(command.cwd, file))] = command.stdin or ""
        return command.stdin
    if program == "cat":
        files = Arguments(args).operands or ["-"]
        texts = [command.stdin if file == "-" else state.text_of(file, command.scope) for file in files]
        state.budget.spend(0, sum(len(text or "") for text in texts))
        return None if None in texts else "".join(filter(None, texts))
    if program in ("sort", "uniq", "tac") and not Arguments(args).operands:
        return command.stdin
    if program in ("grep", "rg") and (search := Arguments(args, "-g -t")).has("-l --files-with-matches"):
        return (
            "".join(f"{path}/{{}}\n" if _is_folder(path, command) else f"{path}\n" for path in search.operands[1:])
            or None
        )
    if program in _FILTERS and len(Arguments(args, "-n").operands) <= (program == "grep"):
        # Which of all the files in a folder get through is not known.
        return command.stdin and command.stdin.replace("/*\n", f"/{unknown_output([program])}\n")
    if program == "ls" and any(isinstance(arg, Glob) for arg in args):
        return "".join(path + "\n" for path in Arguments(args).operands)
    if program == "find":
        from .find import Find

        return "".join(path + "\n" for path in Find(args).found)
    path = _path(command, state)
    return path and path + "\n"


def _is_folder(word: str, command: Command) -> bool:
    return is_folder(absolute("/", locate(command.cwd, word)))


def _path(command: Command, state: CallState) -> str | None:
    program, args = command.program, command.args
    if program == "pwd":
        return command.cwd
    if program == "mktemp":
        arguments = Arguments(args, "-p")
        name = arguments.operands[0] if arguments.operands else "tmp.XXXXXXXXXX"
        if arguments.operands and not arguments.has("-t -p --tmpdir"):
            return name
        return f"{''.join(arguments.values('-p --tmpdir')[-1:]) or state.places.temp or '/tmp'}/{name}"
    if program == "git" and args == ["rev-parse", "--show-toplevel"]:
        return state.places.project if state.places.in_project(command.cwd) is not None else None
    if program == "which" and len(args) == 1:
        return f"/usr/bin/{args[0]}"
    if program == "command" and len(args) == 2 and args[0] == "-v":
        return f"/usr/bin/{args[1]}"
    if program not in ("dirname", "basename", "realpath", "readlink") or not args or not is_known(args[-1]):
        return None
    if program == "dirname":
        return parent_of(args[-1]) if "/" in args[-1].rstrip("/") else "."
    if program == "basename":
        return name_of(args[0]).removesuffix("".join(args[1:]))
    return locate(command.cwd, args[-1])


def _echo(args: list[str]) -> str:
    count = 0
    while count < len(args) and args[count][:1] == "-" and args[count][1:] and not args[count][1:].strip("neE"):
        count += 1
    options, text = "".join(args[:count]), " ".join(args[count:])
    if "e" in options:
        from .escapes import unescape

        text = unescape(text)
    return text if "n" in options else text + "\n"


def _printf(args: list[str], state: CallState) -> str | None:
    from .escapes import unescape

    first, *fields = unescape(args[0] if args else "").replace("\0", "\n").replace("%%", "\0").split("%")
    if not all(field.startswith(("s", "b", "d", "q")) for field in fields):
        return None
    values, pieces = args[:0:-1], []
    while True:
        state.budget.spend(len(fields), len(args[0]) if args else 0)
        pieces += [first, *((values.pop() if values else "") + field[1:] for field in fields)]
        if not values or not fields:
            return "".join(pieces).replace("\0", "%")
