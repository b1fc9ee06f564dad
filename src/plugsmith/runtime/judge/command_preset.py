"""Judges a call by a preset that is a YAML file of `command` guards, such as `databases`.

The rules are shipped as they were written, since as patterns they would fill thousands of lines.
They are parsed here, on the rare call that may concern them.
"""

from __future__ import annotations

from ..shell.braces import expand_braces
from ..shell.command_patterns import patterns_for, program_of, whole_exceptions
from ..shell.match import Match
from .command_rule import match_rule
from .verdict import Hit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import NotRequired

    from ..shell.command import Command
    from ..shell.match import CommandPattern
    from .command_rule import Conditions
    from .event import Event

    class WrittenRule(Conditions):
        """A rule as its file has it. Each text is plain words, and may hold braces."""

        id: str
        reason: str
        instead: str
        command: list[str]
        flags: NotRequired[list[str]]
        exceptions: NotRequired[list[str]]


def words_of(lines: list[str]) -> list[list[str]]:
    """Expand and split lines: `git {rm,mv}` gives `["git", "rm"]` and `["git", "mv"]`."""
    return [choice.split() for line in lines for choice in expand_braces(line)]


class ParsedRule:
    """A rule as patterns. If `program` is given, the patterns of other programs are left out."""

    def __init__(self, rule: WrittenRule, program: str = "") -> None:
        lines = [line for line in rule["command"] if program in line]
        commands = _of_program(words_of(lines), program)
        exceptions = whole_exceptions(words_of(rule.get("exceptions", [])), commands)
        self.rule = rule
        self.patterns = patterns_for(commands, words_of(rule.get("flags", [])))
        self.exceptions: list[CommandPattern] = patterns_for(_of_program(exceptions, program), [])
        self.conditions: Conditions = rule.copy()
        if "operands" in rule:
            globs = [glob for line in rule["operands"] for glob in expand_braces(line)]
            self.conditions["operands"] = globs

    def match(self, command: Command, event: Event) -> int:
        """Return the best `Match` of any of the patterns."""
        best = Match.NO
        for pattern in self.patterns:
            best = max(best, match_rule(pattern, self.conditions, self.exceptions, command, event))
        return best


_parsed_rules: dict[tuple[str, str], ParsedRule] = {}


def _parse(rule: WrittenRule, program: str) -> ParsedRule:
    """Parse each rule once, since the first scenarios of a plugin judge many calls in a row."""
    key = (repr(rule), program)
    if key not in _parsed_rules:
        _parsed_rules[key] = ParsedRule(rule, program)
    return _parsed_rules[key]


def _of_program(commands: list[list[str]], program: str) -> list[list[str]]:
    return [words for words in commands if not program or program_of(words) == program]


def find_hits(
    rule: WrittenRule,
    program: str,
    commands: list[Command],
    event: Event,
) -> Iterator[Hit]:
    """Match commands of one program against a rule, up to the first that surely breaks it."""
    if not any(program in line for line in rule["command"]):
        return
    parsed = _parse(rule, program)
    for command in commands:
        result = parsed.match(command, event)
        if result != Match.NO:
            yield Hit(rule["id"], " ".join(command.words), sure=result == Match.YES)
        if result == Match.YES:
            return
