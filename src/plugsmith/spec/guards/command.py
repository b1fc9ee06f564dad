"""A guard on a program and its arguments."""

import shlex
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, field_serializer, model_validator

from plugsmith.runtime.hosts.tools import SHELL
from plugsmith.spec.annotations import Flag, Question
from plugsmith.spec.base import Many, Pattern, Problem, checked_by
from plugsmith.spec.guards.base import ExampleCall, Guard
from plugsmith.spec.scope import PluginScope
from plugsmith.spec.spellings.command_patterns import patterns_for, program_of, split_flags
from plugsmith.spec.spellings.commands import example_command, split_commands

_SUBCOMMANDS = frozenset(
    "add apply clean commit compose delete deploy destroy down drop get migrate plan prune publish "  # noqa: SIM905
    "push rebase release remove reset run system uninstall up upgrade".split()
)


def _read_command(entry: str) -> None:
    for words in split_commands(entry):
        if words[0].startswith("-") or not words[0].strip("*?."):
            fix = (
                "Give a program and its subcommands, such as `terraform destroy`. For every command, use `tool: Bash`."
            )
            raise Problem(f"{entry:.80} names no program, so the guard would never fire.", fix)
        patterns_for(words, [])


def _read_exception(entry: str) -> None:
    for words in split_commands(entry):
        patterns_for(["program", *words], [])


class CommandGuard(Guard):
    """Guards a shell command."""

    subject: ClassVar = "command"
    hint: ClassVar = "a shell command, such as terraform destroy"

    command: Annotated[
        Many[Annotated[Pattern, checked_by(_read_command)]],
        Flag("COMMAND", commas=False),
        Question("Command", "It is matched as words in command position, never inside a message."),
    ]
    """A program and its subcommands, such as `terraform destroy`. A list is any of them."""
    flags: Annotated[
        Many[Annotated[str, checked_by(split_flags)]],
        Flag(also="flag"),
        Question("Flags", "To guard it only with certain flags, list them: --all, -A", optional=True),
    ] = []
    """With `command`: it matches only with one of these flags, such as --all or --context=prod*."""
    exceptions: Many[Annotated[Pattern, checked_by(_read_exception)]] = Field([], alias="except")
    """With `command`: commands to leave alone, or only the words that tell them apart."""

    @field_serializer("command")
    def _one_as_text(self, command: list[str]) -> str | list[str]:
        return command[0] if len(command) == 1 else command

    @property
    def _commands(self) -> list[list[str]]:
        return [words for entry in self.command for words in split_commands(entry)]

    @property
    def _flags(self) -> list[list[str]]:
        return [flag for entry in self.flags for flag in split_flags(entry)]

    @property
    def _excepted(self) -> list[list[str]]:
        """Each exception as a whole command."""
        commands = self._commands
        programs = {program_of(command) for command in commands}
        excepted = []
        for words in (words for entry in self.exceptions for words in split_commands(entry)):
            if program_of(words) in programs:
                excepted.append(words)
            else:
                excepted += [_extended(command, words) for command in commands]
        return excepted

    @model_validator(mode="after")
    def _can_fire(self) -> Self:
        if any(_is_subcommand(entry, self.command[0]) for entry in self.command[1:]):
            fix = f"For one command, write `command: {' '.join(self.command):.80}`."
            raise Problem("a list is several commands, and this looks like the words of one.", fix, "command")
        excepted = self._excepted
        if all(any(command[: len(words)] == words for words in excepted) for command in self._commands):
            raise Problem("the exceptions take in all that is guarded.", "Narrow them, or remove the guard.", "except")
        return self

    def tools_watched(self, scope: PluginScope) -> str:
        return "|".join(SHELL)

    def rule_keys(self, scope: PluginScope) -> dict[str, Any]:
        return {
            "patterns": [pattern for words in self._commands for pattern in patterns_for(words, self._flags)],
            "exceptions": [pattern for words in self._excepted for pattern in patterns_for(words, [])],
        }

    def example_calls(self, scope: PluginScope) -> Iterator[ExampleCall]:
        flag = self._flags[0] if self.flags else []
        first, *others = [example_command(words + flag) for words in self._commands[:5]]
        yield from ({"bash": command} for command in (first, f"cd src && {first}", *others))
        yield {"bash": shlex.join(["echo", first])}
        if flag:
            yield {"bash": example_command(self._commands[0])}
        for words in self._excepted[:2]:
            yield {"bash": example_command(words)}


def _extended(command: list[str], words: list[str]) -> list[str]:
    """The command with an exception's words. Those may repeat its end, as `delete pod` does `kubectl delete`."""
    if words == ["*"]:
        return command
    for start in range(1, len(command)):
        shared = command[start:]
        if words[: len(shared)] == shared:
            return command[:start] + words
    return command + words


def _is_subcommand(entry: str, first: str) -> bool:
    if " " in first:
        return False
    return entry in _SUBCOMMANDS or (entry in ("rm", "kill") and first in ("git", "docker", "podman"))
