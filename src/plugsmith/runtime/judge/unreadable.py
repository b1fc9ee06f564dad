"""Finds the parts of a shell call that no guard can read: an open quote, or hidden code."""

from __future__ import annotations

from ..shell.values import PLACEHOLDER_START, producers
from .verdict import UNSURE_ADVICE, Objection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..shell.command import Command
    from ..shell.walk import Script

# What these programs print is code in disguise. A shell may run what any other prints, such as
# `pyenv init` or `cat`, just as it may run a script.
_DECODERS = frozenset("base64 base32 xxd openssl rev tr printf sed awk gunzip zcat".split())  # noqa: SIM905
_HARMLESS_VARIABLES = ("SHELL", "EDITOR", "PROFILE", "@")


def unreadable_parts(script: Script) -> Iterator[Objection]:
    if script.unclosed:
        problem = f"The command leaves {script.unclosed} open, so it cannot be read with certainty."
        yield Objection(f"{problem} Close it.", rule="unreadable")
    for command in script.commands:
        if _is_unknown_code(command):
            problem = f"The shell would run {command.program[:80]} as a command."
            yield Objection(f"{problem} {UNSURE_ADVICE}", rule="unknown-code")
            return


def _is_unknown_code(command: Command) -> bool:
    """Whether the whole command is a variable or a decoder's output, as in `eval "$CODE"`."""
    if len(command.words) != 1 or command.is_guessed:
        return False
    if not command.words[0].startswith(PLACEHOLDER_START) or not command.program.startswith(PLACEHOLDER_START):
        return False
    programs = producers(command.program)
    if programs:
        return not _DECODERS.isdisjoint(programs)
    return command.program[1:-1] not in _HARMLESS_VARIABLES
