"""Matches one command against a `command` guard, which is the user's or a rule of a preset."""

from __future__ import annotations

from ..shell.match import Match, is_excepted, match, match_operands

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from ..shell.command import Command
    from ..shell.match import CommandPattern
    from .event import Event

    class Conditions(TypedDict, total=False):
        """What a guard may demand of a command beyond its pattern."""

        operands: list[str]  # globs, of which one must fit an operand
        statement: list[str]  # regular expressions, of which one must be in the SQL or its like
        shown: bool  # its output must reach the model
        remote: bool  # it must run in a container or on another machine


def match_rule(
    pattern: CommandPattern,
    conditions: Conditions,
    exceptions: list[CommandPattern],
    command: Command,
    event: Event,
) -> int:
    """Return a `Match`. The cheaper questions come first."""
    if conditions.get("remote") and not command.remote:
        return Match.NO
    found = match(pattern, command)
    if found != Match.NO and "operands" in conditions:
        found = min(found, match_operands(conditions["operands"], pattern, command))
    if found == Match.NO or (conditions.get("shown") and not command.output_shown):
        return Match.NO
    if is_excepted(exceptions, command):
        return Match.NO
    if "statement" in conditions and event.script:
        from ..shell.statements import has_statement

        if not has_statement(conditions["statement"], command, event.script):
            return Match.NO
    return found
