"""The parts of a shell call that no guard can read."""

from __future__ import annotations

from ..shell.values import OPEN, producers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..shell.command import Command
    from ..shell.walk import Script

# A shell may run what `pyenv init` or `cat` prints, as it may run a script. What these print is code in disguise.
_DECODERS = frozenset(("base64", "base32", "xxd", "openssl", "rev", "tr", "printf", "sed", "awk", "gunzip", "zcat"))
_HARMLESS_VARIABLES = ("SHELL", "EDITOR", "PROFILE", "@")


def unreadable_parts(script: Script) -> Iterator[tuple[str, str]]:
    """Each as a rule's id and a reason."""
    if script.unclosed:
        yield "unreadable", f"The command leaves {script.unclosed} open, so it cannot be read with certainty. Close it."
    for command in script.commands:
        if _is_unknown_code(command):
            advice = "The call's text does not settle it: write names out in full, or let the person decide."
            yield "unknown-code", f"The shell would run {command.program[:80]} as a command. {advice}"
            return


def _is_unknown_code(command: Command) -> bool:
    if len(command.words) != 1 or command.is_guessed:
        return False
    if not command.words[0].startswith(OPEN) or not command.program.startswith(OPEN):
        return False
    programs = producers(command.program)
    if programs:
        return not _DECODERS.isdisjoint(programs)
    return command.program[1:-1] not in _HARMLESS_VARIABLES
