"""A guard on a program and its arguments."""

import shlex
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, field_serializer, model_validator

from plugsmith.runtime.hosts.tools import SHELL
from plugsmith.runtime.shell.command_patterns import patterns_for, whole_exceptions
from plugsmith.runtime.shell.match import NO_OPERAND
from plugsmith.runtime.shell.values import first_word
from plugsmith.spec.annotations import Flag, Question
from plugsmith.spec.base import Many, Pattern, Text, checked_by, everything_excepted
from plugsmith.spec.guards.base import ExampleCall, Guard
from plugsmith.spec.scope import PluginScope
from plugsmith.spec.spellings.command_options import read_flags, refuse_odd_options
from plugsmith.spec.spellings.commands import example_command, split_commands
from plugsmith.spec.spellings.guarded_commands import guarded_commands, plain_commands, refuse_list_of_words
from plugsmith.spec.spellings.operands import read_operands
from plugsmith.spec.spellings.regexes import example_text
from plugsmith.spec.spellings.statements import read_statement

Operand = Annotated[Pattern, checked_by(read_operands)]
Statement = Annotated[Pattern, checked_by(read_statement)]


def _read_exception(entry: str) -> list[list[str]]:
    commands = split_commands(entry)
    for words in commands:
        refuse_odd_options(words)
    return commands


def _starts_with_any(command: list[str], prefixes: list[list[str]]) -> bool:
    return any(command[: len(prefix)] == prefix for prefix in prefixes)


class CommandGuard(Guard):
    """Guards a shell command."""

    subject: ClassVar = "command"
    hint: ClassVar = "a shell command, such as terraform destroy"

    command: Annotated[
        Many[Annotated[Pattern, checked_by(plain_commands)]],
        Flag("COMMAND", commas=False),
        Question("Command", "It is matched as words in command position, never inside a message."),
    ]
    """A program and its subcommands, such as `terraform destroy`. A list is any of them."""
    flags: Annotated[
        Many[Annotated[str, checked_by(read_flags)]],
        Flag(also="flag"),
        Question("Flags", "To guard it only with certain flags, list them: --all, -A", optional=True),
    ] = []
    """With `command`: it matches only with one of these flags, such as --all or --context=prod*."""
    operands: Annotated[Many[Operand], Flag("GLOB", also="operand")] = []
    """With `command`: it matches only with one of these operands, in any place, such as /dev/sd*."""
    statement: Annotated[Many[Statement], Flag("REGEX", commas=False)] = []
    """With `command`: it matches only when it is given such a statement, as in `^drop table`."""
    shown: bool = False
    """With `command`: it matches only when its output would reach the model."""
    remote: bool = False
    """With `command`: it matches only in a container or on another machine."""
    exceptions: Many[Annotated[Pattern, checked_by(_read_exception)]] = Field([], alias="except")
    """With `command`: commands to leave alone, or only the words that tell them apart."""
    example: Text | None = None
    """Something that it must stop, for its first scenario."""

    @field_serializer("command")
    def _one_as_text(self, command: list[str]) -> str | list[str]:
        return command[0] if len(command) == 1 else command

    @property
    def _commands(self) -> list[list[str]]:
        return [words for entry in self.command for words in guarded_commands(entry)]

    @property
    def _flags(self) -> list[list[str]]:
        return [flag for entry in self.flags for flag in read_flags(entry)]

    @property
    def _excepted(self) -> list[list[str]]:
        """Each exception as a whole command."""
        exceptions = [words for entry in self.exceptions for words in split_commands(entry)]
        return whole_exceptions(exceptions, self._commands)

    @property
    def _operands(self) -> list[str]:
        return [glob for entry in self.operands for glob in read_operands(entry)]

    @model_validator(mode="after")
    def _check_can_match(self) -> Self:
        refuse_list_of_words(self.command)
        excepted = self._excepted
        if all(_starts_with_any(command, excepted) for command in self._commands):
            raise everything_excepted()
        return self

    def tools_watched(self, scope: PluginScope) -> str:
        return "|".join(SHELL)

    def rule_keys(self, scope: PluginScope) -> dict[str, Any]:
        conditions = {
            "operands": self._operands,
            "statement": [read_statement(entry) for entry in self.statement],
            "shown": self.shown,
            "remote": self.remote,
        }
        return {
            "patterns": patterns_for(self._commands, self._flags),
            "exceptions": patterns_for(self._excepted, []),
            **{key: value for key, value in conditions.items() if value},
        }

    def example_calls(self, scope: PluginScope) -> Iterator[ExampleCall]:
        flag = self._flags[0] if self.flags else []
        commands = [words for entry in self.command for words in plain_commands(entry)]
        first, *others = [self._matching_command(words + flag) for words in commands[:5]]
        matching = [first, f"cd src && {first}", *others]
        if self.example:
            matching.insert(0, self.example)
        for command in matching + self._near_misses(first):
            yield {"bash": command}

    def _near_misses(self, matching: str) -> list[str]:
        """Commands that resemble a matching one, and that the guard should let through."""
        commands = [shlex.join(["echo", matching])]
        if self.flags or self.operands or self.statement or self.remote:
            commands.append(example_command(self._commands[0]))
        if self.shown:
            commands.append(f"{matching} > saved.txt")
        return commands + [example_command(words) for words in self._excepted[:2]]

    def _matching_command(self, words: list[str]) -> str:
        """A command with these words that also meets the guard's other conditions, if possible."""
        command = example_command(words)
        operand = first_word(self._operands)
        if operand.startswith(">"):
            command += f" > {example_command([operand[1:]])}"
        elif operand and operand != NO_OPERAND:
            command += f" {example_command([operand])}"
        statement = example_text(self.statement[0]) if self.statement else None
        if statement:
            command += f" <<< {shlex.quote(statement)}"
        return f"docker exec app {command}" if self.remote else command
