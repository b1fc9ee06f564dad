"""Follows lines that a command prints through the rest of the call, to see which of them reach the model."""

from __future__ import annotations

from ...shell.search import search_of
from ...shell.shown import prints_no_values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...shell.command import Command
    from ..event import Event


def output_of(command: Command, event: Event) -> str:
    """Its output as later commands hold it. For most programs that is a placeholder."""
    outputs = event.script.outputs if event.script else []
    return next(("".join(output).strip() for each, output in outputs if each is command), "")


def readers_of(output: str, event: Event) -> list[Command]:
    """The commands that get this output as their input."""
    return [each for each in event.commands if output and output in (each.stdin or "") and not each.wraps]


def filtered(lines: list[str], output: str, event: Event) -> list[str]:
    """The lines that get through each `grep` further down the pipe."""
    for reader in readers_of(output, event):
        search = search_of(reader)
        if search and not search.operands:
            passed = search.printed(lines)
            lines = lines if passed is None else passed
    return lines


def shown_lines(command: Command, lines: list[str], event: Event) -> list[str]:
    if not command.output_shown:
        return []
    return filtered(lines, output_of(command, event), event)


def only_feeds_a_count(command: Command, event: Event) -> bool:
    """Whether all that it prints goes through a pipe, at whose end only names or a count come out."""
    if any(operator != "<" and file != "/dev/null" for operator, file in command.redirects):
        return False
    for reader in readers_of(output_of(command, event), event):
        if prints_no_values(reader):
            return not command.output_shown
        if reader.redirects or reader.program not in ("grep", "sort", "head", "tail"):
            return False
    return False
