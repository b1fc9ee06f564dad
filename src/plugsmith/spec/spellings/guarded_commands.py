"""Reads the entries under a guard's `command`.

Unlike an exception, each must name a program, and is guarded in both ways if it has two readings.
"""

import itertools
import re

from plugsmith.runtime.shell.command import program_name
from plugsmith.runtime.shell.options import FILE_UTILITIES
from plugsmith.spec.base import Problem
from plugsmith.spec.spellings.command_options import listed_values, refuse_odd_options
from plugsmith.spec.spellings.commands import split_commands
from plugsmith.spec.spellings.text import MAX_ALTERNATIVES

# Words that are surely subcommands, and never programs.
_SUBCOMMANDS = frozenset(
    "add apply clean commit compose delete deploy destroy down drop get migrate plan prune publish "  # noqa: SIM905
    "push rebase release remove reset run system uninstall up upgrade".split()
)
# Those words, and further subcommands that are rarer or are also the names of programs.
_VERBS = _SUBCOMMANDS | frozenset(
    "create disable edit enable exec import install kill merge patch pull restart rm rmi rollback "  # noqa: SIM905
    "scale start stop taint unpublish update".split()
)


def guarded_commands(entry: str) -> list[list[str]]:
    """The likeliest reading of the entry, and also the entry as it is written."""
    plain = plain_commands(entry)
    return plain + [words for words in split_commands(entry) if words not in plain]


def plain_commands(entry: str) -> list[list[str]]:
    """The words of each command in the likeliest reading of the entry."""
    commands = []
    for written in split_commands(entry):
        for words in _without_outer_quotes(written):
            _refuse_without_program(entry, words)
            refuse_odd_options(words)
            commands += _with_choices_read(words)
    _refuse_shared_start(entry)
    return commands


def _without_outer_quotes(words: list[str]) -> list[list[str]]:
    """`"terraform destroy"` in quotes is a command, and no program with a space in its name."""
    if len(words) == 1 and " " in program_name(words[0]).strip():
        return split_commands(words[0])
    return [words]


def _refuse_without_program(entry: str, words: list[str]) -> None:
    name = words[0].strip("*?. ")
    # `*destroy*` is meant as a search in the whole command, but would be matched with the program.
    has_stars = re.fullmatch(r"\*+[\w-]+\**", words[0])
    is_search = has_stars and (len(words) == 1 or name in _SUBCOMMANDS)
    if not name or name.startswith("-") or is_search:
        fix = "Give a program and its subcommands, such as `terraform destroy`. For every command, use `tool: Bash`."
        raise Problem(f"{entry:.80} names no program, so the guard would never fire.", fix)


def _with_choices_read(words: list[str]) -> list[list[str]]:
    """`terraform apply,destroy` and `terraform apply/destroy` each stand for two commands."""
    program, *arguments = words
    choices = [_choices_in(argument, program) for argument in arguments]
    commands = itertools.islice(itertools.product([program], *choices), MAX_ALTERNATIVES)
    return [list(command) for command in commands]


def _choices_in(word: str, program: str) -> list[str]:
    takes_paths = program_name(program) in FILE_UTILITIES
    if not takes_paths and _VERBS.issuperset(word.split("/")):
        return word.split("/")
    if not word.startswith("-"):
        return listed_values(word)
    name, equals, value = word.partition("=")
    return [name + equals + each for each in listed_values(value)]


def _refuse_shared_start(entry: str) -> None:
    """Refuse `terraform apply, destroy`, which would guard a program named destroy."""
    outside_quotes = re.sub(r"""\{[^{}]*\}|'[^']*'|"[^"]*\"""", "x", entry)
    if not re.search(r", +(?!\w+\()", outside_quotes):  # a list of permission rules is clear
        return
    first, *others = split_commands(entry)
    for words in others:
        only_one_has_arguments = (len(first) > 1) != (len(words) > 1)
        starts_with_subcommand = words[0] in _SUBCOMMANDS and words[0] != first[0]
        if only_one_has_arguments or (len(first) > 1 and starts_with_subcommand):
            raise _ambiguous_list(first, words)


def _ambiguous_list(first: list[str], later: list[str], *at: str) -> Problem:
    """Its fix shows both as whole commands, each completed with the other's words."""
    whole_first, whole_later = first, later
    if len(first) > 1:
        shared = max(len(first) - len(later), 1)
        whole_later = first[:shared] + later
    else:
        whole_first = first + later[1:]
    return Problem(
        f"`{' '.join(first):.60}` and `{' '.join(later):.60}` could be whole commands, or share some words.",
        f"List whole commands, as in [{' '.join(whole_first):.60}, {' '.join(whole_later):.60}].",
        *at,
    )


def refuse_list_of_words(entries: list[str]) -> None:
    """`[terraform, destroy]` and `[terraform apply, destroy]` would guard a program named destroy."""
    first = entries[0].split()
    for entry in entries[1:]:
        if len(first) > 1 and entry in _SUBCOMMANDS:
            raise _ambiguous_list(first, [entry], "command")
        is_subcommand_here = entry in ("rm", "kill") and entries[0] in ("git", "docker", "podman")
        if entry in _SUBCOMMANDS or is_subcommand_here:
            fix = f"For one command, write `command: {' '.join(entries):.80}`."
            raise Problem(
                "a list is several commands, and this looks like the words of one.",
                fix,
                "command",
            )
