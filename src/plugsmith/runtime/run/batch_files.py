"""Starting a `.cmd` or `.bat` program. Windows hands its arguments to cmd.exe, to which `a&b.ts` is two commands."""

from __future__ import annotations

import os
import re

from ..errors import Failure

_ALWAYS_SPECIAL = '"%\r\n'  # no quoting makes these plain text
_SPECIAL_OUTSIDE_QUOTES = "&|<>^"
_PLAIN = re.compile(r"[\w.:/\\@+-]+")
_NUMBERED_ARGUMENT = re.compile(r"%(~[a-z]*)?[1-9]")
_READS_AGAIN = re.compile(r"\b(call|set|for|if|cmd|bat)\b")


def command_text(shell: str, argv: list[str]) -> str:
    """The command line on which cmd.exe starts the program with these arguments, and nothing else."""
    program, arguments = os.path.normpath(argv[0]), argv[1:]
    _refuse(_ALWAYS_SPECIAL, program, [program, *arguments])
    if not _only_passes_arguments_on(program):
        _refuse(_SPECIAL_OUTSIDE_QUOTES, program, arguments)
    words = [f'"{program}"', *map(_quoted, arguments)]
    return f'"{shell}" /d /v:off /s /c "{" ".join(words)}"'


def _refuse(characters: str, program: str, words: list[str]) -> None:
    for word in words:
        for character in characters:
            if character in word:
                raise Failure(
                    f"{os.path.basename(program)} was not started, because cmd.exe could take the {character!r} in "
                    f"{word!r:.200} for a part of a command"
                )


def _quoted(argument: str) -> str:
    if _PLAIN.fullmatch(argument):
        return argument
    backslashes = len(argument) - len(argument.rstrip("\\"))  # or they would escape the closing quote
    return '"' + argument + "\\" * backslashes + '"'


def _only_passes_arguments_on(program: str) -> bool:
    """Whether quotes stay around its arguments, as in npm's programs, which end a line with `%*`. `%~1` drops them."""
    try:
        with open(program, encoding="latin-1") as file:
            text = file.read().lower()
    except OSError:
        return False
    if _NUMBERED_ARGUMENT.search(text):
        return False
    for line in text.splitlines():
        before, uses_arguments, after = line.partition("%*")
        if uses_arguments and (after.strip() or before.count('"') % 2 or _READS_AGAIN.search(before)):
            return False
    return True
