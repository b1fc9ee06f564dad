"""Turns a guard's commands, such as `kubectl delete -n prod`, into patterns for match.py.

A pattern says which word is the program, which are options and their values, and which are
operands.
"""

from __future__ import annotations

from .command import program_name, without_version
from .options import is_likely_switch, is_likely_valued

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .match import CommandPattern, OptionPattern


def program_of(words: list[str]) -> str:
    return without_version(program_name(words[0]))


def patterns_for(commands: list[list[str]], one_of: list[list[str]]) -> list[CommandPattern]:
    """Return the patterns for a guard's commands.

    A call must also have one of the flags in `one_of`, if any.

    A word after an option is its value. If the option may also be a switch, a second pattern takes
    the word for an operand. That one applies to calls that may give the option no value.
    """
    patterns = []
    for words in commands:
        with_values = _parse_pattern(words, one_of, as_values=True)
        with_operands = _parse_pattern(words, one_of, as_values=False)
        patterns.append(with_values)
        if with_operands != with_values:
            patterns.append(with_operands)
    return patterns


def _parse_pattern(words: list[str], one_of: list[list[str]], *, as_values: bool) -> CommandPattern:
    program = program_of(words)
    operands: list[str] = []
    options: list[list[OptionPattern]] = []
    rest = list(reversed(words[1:]))  # the next word is the last
    while rest:
        word = rest.pop()
        if word == "--":
            operands += reversed(rest)
            break
        if not word.startswith("-") or word == "-":
            operands.append(word)
            continue
        option = _parse_option(word)
        if _may_take_next_word(program, word, rest):
            if as_values or is_likely_valued(program, word):
                option["value"] = rest.pop()
            else:
                option["bare"] = True
        options.append([option])
    if one_of:
        options.append([_parse_option("=".join(flag)) for flag in one_of])
    return {"shown": _describe(words, one_of), "program": program, "words": operands, "options": options}


def _may_take_next_word(program: str, option: str, rest: list[str]) -> bool:
    if "=" in option or is_likely_switch(program, option):
        return False
    return bool(rest) and not rest[-1].startswith("-")


def _parse_option(word: str) -> OptionPattern:
    name, equals, value = word.partition("=")
    if equals:
        return {"name": name, "value": value or "*"}
    return {"name": name}


def _describe(words: list[str], one_of: list[list[str]]) -> str:
    """Return the command as messages name it: "`git push` with `-f` or `--force`"."""
    command = f"`{' '.join(words)}`"
    if not one_of:
        return command
    flags = " or ".join(f"`{' '.join(flag)}`" for flag in one_of)
    return f"{command} with {flags}"


def whole_exceptions(exceptions: list[list[str]], commands: list[list[str]]) -> list[list[str]]:
    """Complete each exception that lacks a program.

    In a guard on `kubectl delete`, the exception `pod` means `kubectl delete pod`.
    """
    programs = {program_of(command) for command in commands}
    excepted = []
    for words in exceptions:
        if program_of(words) in programs:
            excepted.append(words)
        else:
            excepted += [_append_exception(command, words) for command in commands]
    return excepted


def _append_exception(command: list[str], words: list[str]) -> list[str]:
    """Append an exception's words to a command, without repeating the `delete` of `delete pod`."""
    if words == ["*"]:
        return command
    for start in range(1, len(command)):
        shared = command[start:]
        if words[: len(shared)] == shared:
            return command[:start] + words
    return command + words
