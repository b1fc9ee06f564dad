"""Presets that are made of `command` guards.

Their rules stay as they were written, since as patterns they would fill thousands of lines. They are read here, on the
rare call that may concern them.
"""

from __future__ import annotations

from ..shell.braces import expand_braces
from ..shell.command_patterns import patterns_for, program_of, whole_exceptions
from ..shell.match import Match
from .command_rule import match_rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import NotRequired

    from ..shell.command import Command
    from ..shell.match import CommandPattern
    from .command_rule import Conditions
    from .event import Event

    class WrittenRule(Conditions):
        """Each text is plain words, and may hold braces."""

        id: str
        reason: str
        instead: str
        command: list[str]
        flags: NotRequired[list[str]]
        exceptions: NotRequired[list[str]]


def words_of(lines: list[str]) -> list[list[str]]:
    return [choice.split() for line in lines for choice in expand_braces(line)]


class ParsedRule:
    """A rule as patterns. With a `program`, only those that concern it."""

    def __init__(self, rule: WrittenRule, program: str = "") -> None:
        commands = _of_program(words_of([line for line in rule["command"] if program in line]), program)
        excepted = whole_exceptions(words_of(rule.get("exceptions", [])), commands)
        self.rule = rule
        self.patterns = patterns_for(commands, words_of(rule.get("flags", [])))
        self.exceptions: list[CommandPattern] = patterns_for(_of_program(excepted, program), [])
        self.conditions: Conditions = rule.copy()
        if "operands" in rule:
            self.conditions["operands"] = [glob for line in rule["operands"] for glob in expand_braces(line)]

    def match(self, command: Command, event: Event) -> int:
        results = (match_rule(pattern, self.conditions, self.exceptions, command, event) for pattern in self.patterns)
        return max(results, default=Match.NO)


def _of_program(commands: list[list[str]], program: str) -> list[list[str]]:
    return [words for words in commands if not program or program_of(words) == program]


def broken_rules(
    rules: list[WrittenRule], program: str, commands: list[Command], event: Event
) -> Iterator[tuple[WrittenRule, Command, bool]]:
    """Each rule that one of the program's commands breaks, with that command, and whether that is certain."""
    for rule in rules:
        if not any(program in line for line in rule["command"]):
            continue
        read = ParsedRule(rule, program)
        for command in commands:
            found = read.match(command, event)
            if found != Match.NO:
                yield rule, command, found == Match.YES
            if found == Match.YES:
                break
