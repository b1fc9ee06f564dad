"""From a command's words to the runtime's patterns: which is the program, an option, its value, or an operand."""

import re
import shlex
from typing import TYPE_CHECKING

from plugsmith.runtime.shell.command import family, program_name
from plugsmith.runtime.shell.options import is_likely_switch, valued_options
from plugsmith.spec.base import Problem, split_words
from plugsmith.spec.spellings.commands import with_plain_dashes
from plugsmith.spec.spellings.text import alternatives, as_typed, split_at

if TYPE_CHECKING:
    from plugsmith.runtime.shell.match import CommandPattern, OptionPattern

_OPTION = re.compile(r"--?[\w*][\w.:*?@+-]*")


def program_of(words: list[str]) -> str:
    return family(program_name(words[0]))


def patterns_for(words: list[str], one_of: list[list[str]]) -> "list[CommandPattern]":
    """`one_of` are the guard's flags, each an option with or without a value.

    A word after an option is its value. Where the option may also be a switch, a second pattern takes the word for
    an operand, and applies to calls that give the option no value.
    """
    readings = [_pattern(words, one_of, as_values=True), _pattern(words, one_of, as_values=False)]
    return readings[:1] if readings[0] == readings[1] else readings


def _pattern(words: list[str], one_of: list[list[str]], *, as_values: bool) -> "CommandPattern":
    program = program_of(words)
    operands: list[str] = []
    options: list[list[OptionPattern]] = []
    rest = words[:0:-1]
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
            if as_values or word in valued_options(program):
                option["value"] = rest.pop()
            else:
                option["bare"] = True
        options.append([option])
    if one_of:
        options.append([_option("=".join(flag)) for flag in one_of])
    return {"shown": _shown(words, one_of), "program": program, "words": operands, "options": options}


def _option(word: str) -> "OptionPattern":
    name, equals, value = word.partition("=")
    if not _OPTION.fullmatch(name):
        raise Problem(f"{word:.80} is not one option.", "Write each with its dashes, such as `flags: [--force, -f]`.")
    return {"name": name, "value": value or "*"} if equals else {"name": name}


def _shown(words: list[str], one_of: list[list[str]]) -> str:
    command = f"`{' '.join(words)}`"
    flags = " or ".join(f"`{' '.join(flag)}`" for flag in one_of)
    return f"{command} with {flags}" if flags else command


def split_flags(entry: str) -> list[list[str]]:
    """Each option in one value of `flags`, with its value if it has one."""
    text = re.sub(r"(?<=\S)[,|/] *(?=-)", " ", with_plain_dashes(as_typed(entry)))
    flags: list[list[str]] = []
    for word in (word for piece in split_at("\n", text) for word in split_words(piece)):
        if word.startswith("-"):
            flags.append([word])
        elif flags and len(flags[-1]) == 1 and "=" not in flags[-1][0]:
            flags[-1].append(word)
        else:
            raise Problem(f"{word:.80} is not a flag.", "Write each flag with its dashes, such as [--all, -A].")
    choices = [split_words(choice) for flag in flags for choice in alternatives(shlex.join(flag))]
    for choice in choices:
        _option("=".join(choice))
        if re.search(r"^\^|\$$|\.[*+]$|\|", "=".join(choice).partition("=")[2]):
            fix = "Write * for any text and {a,b} for a choice, as in --context=prod*."
            raise Problem(f"{entry:.80} looks like a regular expression, and a value is a glob.", fix)
    return choices
