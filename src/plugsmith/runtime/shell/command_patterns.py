"""From a command's words to patterns: which is the program, an option, its value, or an operand."""

from __future__ import annotations

from .command import family, program_name
from .options import is_likely_switch, is_likely_valued

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .match import CommandPattern, OptionPattern


def program_of(words: list[str]) -> str:
    return family(program_name(words[0]))


def patterns_for(commands: list[list[str]], one_of: list[list[str]]) -> list[CommandPattern]:
    """`one_of` are the guard's flags, each an option with or without a value.

    A word after an option is its value. Where the option may also be a switch, a second pattern takes the word for
    an operand, and applies to calls that may give the option no value.
    """
    patterns = []
    for words in commands:
        with_values = _pattern(words, one_of, as_values=True)
        with_operands = _pattern(words, one_of, as_values=False)
        patterns.append(with_values)
        if with_operands != with_values:
            patterns.append(with_operands)
    return patterns


def _pattern(words: list[str], one_of: list[list[str]], *, as_values: bool) -> CommandPattern:
    program = program_of(words)
    operands: list[str] = []
    options: list[list[OptionPattern]] = []
    rest = list(reversed(words[1:]))
    while rest:
        word = rest.pop()
        if word == "--":
            operands += reversed(rest)
            break
        if not word.startswith("-") or word == "-":
            operands.append(word)
            continue
        option = _option(word)
        is_followed = bool(rest) and not rest[-1].startswith("-") and "value" not in option
        if is_followed and not is_likely_switch(program, word):
            if as_values or is_likely_valued(program, word):
                option["value"] = rest.pop()
            else:
                option["bare"] = True
        options.append([option])
    if one_of:
        options.append([_option("=".join(flag)) for flag in one_of])
    return {"shown": _shown(words, one_of), "program": program, "words": operands, "options": options}


def _option(word: str) -> OptionPattern:
    name, equals, value = word.partition("=")
    return {"name": name, "value": value or "*"} if equals else {"name": name}


def _shown(words: list[str], one_of: list[list[str]]) -> str:
    command = f"`{' '.join(words)}`"
    flags = " or ".join(f"`{' '.join(flag)}`" for flag in one_of)
    return f"{command} with {flags}" if flags else command


def whole_exceptions(exceptions: list[list[str]], commands: list[list[str]]) -> list[list[str]]:
    """Each exception as a whole command. One that names none of the programs goes on from each command."""
    programs = {program_of(command) for command in commands}
    excepted = []
    for words in exceptions:
        if program_of(words) in programs:
            excepted.append(words)
        else:
            excepted += [_extended(command, words) for command in commands]
    return excepted


def _extended(command: list[str], words: list[str]) -> list[str]:
    """The command with an exception's words. Those may repeat its end, as `delete pod` does `kubectl delete`."""
    if words == ["*"]:
        return command
    for start in range(1, len(command)):
        shared = command[start:]
        if words[: len(shared)] == shared:
            return command[:start] + words
    return command + words
