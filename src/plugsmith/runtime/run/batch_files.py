"""Quotes the arguments of a `.cmd` or `.bat` program, or refuses them.

Windows starts such a program through cmd.exe, which takes a file name like `a&b.ts` for two commands.
"""

from __future__ import annotations

import os
import re

from ..errors import Failure

_ALWAYS_SPECIAL = '"%\r\n'  # no quoting makes these plain text
_SPECIAL_OUTSIDE_QUOTES = "&|<>^"
_PLAIN = re.compile(r"[\w.:/\\@+-]+")
_NUMBERED_ARGUMENT = re.compile(r"%(~[a-z]*)?[1-9]")
_PARSES_AGAIN = re.compile(r"\b(call|set|for|if|cmd|bat)\b")  # these read their arguments twice


def command_text(shell: str, argv: list[str]) -> str:
    """Return the line on which cmd.exe starts the program with these arguments, and nothing else."""
    program, arguments = os.path.normpath(argv[0]), argv[1:]
    _reject_characters(_ALWAYS_SPECIAL, program, [program, *arguments])
    if not _only_passes_arguments_on(program):
        _reject_characters(_SPECIAL_OUTSIDE_QUOTES, program, arguments)
    words = [f'"{program}"', *map(_quote, arguments)]
    return f'"{shell}" /d /v:off /s /c "{" ".join(words)}"'


def _reject_characters(characters: str, program: str, words: list[str]) -> None:
    for word in words:
        for character in characters:
            if character in word:
                raise Failure(
                    f"{os.path.basename(program)} was not started, because cmd.exe could take "
                    f"the {character!r} in {word!r:.200} for a part of a command"
                )


def _quote(argument: str) -> str:
    if _PLAIN.fullmatch(argument):
        return argument
    # Backslashes at the end are doubled, or they would escape the closing quote.
    backslashes = len(argument) - len(argument.rstrip("\\"))
    return '"' + argument + "\\" * backslashes + '"'


def _only_passes_arguments_on(program: str) -> bool:
    """Whether the program keeps the quotes around its arguments.

    npm's programs do, since they end a line with `%*`. One that uses `%~1` drops the quotes.
    """
    try:
        with open(program, encoding="latin-1") as file:
            text = file.read().lower()
    except OSError:
        return False
    if _NUMBERED_ARGUMENT.search(text):
        return False
    for line in text.splitlines():
        before, uses_arguments, after = line.partition("%*")
        is_inside_quotes = before.count('"') % 2 == 1
        if uses_arguments and (after.strip() or is_inside_quotes or _PARSES_AGAIN.search(before)):
            return False
    return True
