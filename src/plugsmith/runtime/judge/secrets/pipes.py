"""Follows the lines that a command prints through its pipe, to see which reach the model."""

from __future__ import annotations

from ...shell.search import search_of
from ...shell.shown import prints_no_values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...shell.command import Command
    from ..event import Event


def output_of(command: Command, event: Event) -> str:
    """Return the text that stands for a command's output in later commands, such as `⟦ls…⟧`."""
    if event.script:
        for printer, output in event.script.outputs:
            if printer is command:
                return "".join(output).strip()
    return ""


def _readers_of(command: Command, event: Event) -> list[Command]:
    """Return the commands that get this command's output as their input."""
    output = output_of(command, event)
    if not output:
        return []
    return [each for each in event.commands if output in (each.stdin or "") and not each.wraps]


def lines_after_filters(command: Command, lines: list[str], event: Event) -> list[str]:
    """Return those of a command's lines that get through each `grep` further down its pipe."""
    for reader in _readers_of(command, event):
        search = search_of(reader)
        if search and not search.operands:
            passed = search.printed(lines)
            if passed is not None:
                lines = passed
    return lines


def shown_lines(command: Command, lines: list[str], event: Event) -> list[str]:
    """Return those of a command's lines that the model would see."""
    if not command.output_shown:
        return []
    return lines_after_filters(command, lines, event)


def only_feeds_names_or_count(command: Command, event: Event) -> bool:
    """Whether all that it prints goes into a pipe that ends in only names or a count."""
    if any(operator != "<" and file != "/dev/null" for operator, file in command.redirects):
        return False
    for reader in _readers_of(command, event):
        if prints_no_values(reader):
            return not command.output_shown
        if reader.redirects or reader.program not in ("grep", "sort", "head", "tail"):
            return False
    return False
