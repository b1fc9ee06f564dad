"""Guards on a program and its arguments."""

from __future__ import annotations

from ...disk.globs import matches
from ...shell.command import without_version
from ..verdict import plain_objection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...rules import GuardRule
    from ...shell.command import Command
    from ...shell.match import CommandPattern
    from ..command_rule import Conditions
    from ..event import Event
    from ..verdict import Objection

    class CommandRule(GuardRule, Conditions):
        patterns: list[CommandPattern]
        exceptions: list[CommandPattern]


def check(event: Event, guard: CommandRule) -> Iterator[Objection]:
    for pattern in guard["patterns"]:
        for command in _candidates(event, pattern):
            from ...shell.match import Match
            from ..command_rule import match_rule

            found = match_rule(pattern, guard, guard["exceptions"], command, event)
            if found != Match.NO:
                yield plain_objection(pattern["shown"], sure=found == Match.YES)


def _candidates(event: Event, pattern: CommandPattern) -> Iterator[Command]:
    """Yield the commands whose program fits or is unknown. For most guards there is none."""
    for program, commands in event.programs.items():
        if "⟦" in program or matches(pattern["program"], without_version(program)):
            yield from commands
