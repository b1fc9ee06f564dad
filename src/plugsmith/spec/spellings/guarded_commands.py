"""The commands that a guard names. Unlike an exception, each must name a program, and may be read in two ways."""

import itertools
import re

from plugsmith.runtime.shell.command import program_name
from plugsmith.runtime.shell.options import FILE_UTILITIES
from plugsmith.spec.base import Problem
from plugsmith.spec.spellings.command_options import listed_values, refuse_odd_options
from plugsmith.spec.spellings.commands import split_commands
from plugsmith.spec.spellings.text import MAX_ALTERNATIVES

_SUBCOMMANDS = frozenset(
    "add apply clean commit compose delete deploy destroy down drop get migrate plan prune publish "  # noqa: SIM905
    "push rebase release remove reset run system uninstall up upgrade".split()
)
# These are programs too, or rarer.
_VERBS = _SUBCOMMANDS | frozenset(
    "create disable edit enable exec import install kill merge patch pull restart rm rmi rollback "  # noqa: SIM905
    "scale start stop taint unpublish update".split()
)


def guarded_commands(entry: str) -> list[list[str]]:
    """The plain reading of one value, and the value as it is written where that differs."""
    plain = plain_commands(entry)
    return plain + [words for words in split_commands(entry) if words not in plain]


def plain_commands(entry: str) -> list[list[str]]:
    commands = []
    for written in split_commands(entry):
        is_quoted_whole = len(written) == 1 and " " in program_name(written[0]).strip()
        for words in split_commands(written[0]) if is_quoted_whole else [written]:
            _refuse_without_program(entry, words)
            refuse_odd_options(words)
            commands += _with_choices_read(words)
    _refuse_shared_start(entry)
    return commands


def _refuse_without_program(entry: str, words: list[str]) -> None:
    name = words[0].strip("*?. ")
    is_any_text = words[0].startswith("*") and re.fullmatch(r"\*+[\w-]+\**", words[0])
    if not name or name.startswith("-") or (is_any_text and (len(words) == 1 or name in _SUBCOMMANDS)):
        fix = "Give a program and its subcommands, such as `terraform destroy`. For every command, use `tool: Bash`."
        raise Problem(f"{entry:.80} names no program, so the guard would never fire.", fix)


def _with_choices_read(words: list[str]) -> list[list[str]]:
    """`apply,destroy` and `apply/destroy` are choices."""
    choices = [[words[0]]]
    for word in words[1:]:
        name, equals, value = word.partition("=") if word.startswith("-") else ("", "", word)
        if program_name(words[0]) not in FILE_UTILITIES and _VERBS.issuperset(word.split("/")):
            choices.append(word.split("/"))
        else:
            choices.append([name + equals + each for each in listed_values(value)])
    return list(map(list, itertools.islice(itertools.product(*choices), MAX_ALTERNATIVES)))


def _refuse_shared_start(entry: str) -> None:
    """In `terraform apply, destroy` the second piece leans on the first."""
    if not re.search(r", +(?!\w+\()", re.sub(r"""\{[^{}]*\}|'[^']*'|"[^"]*\"""", "x", entry)):
        return
    first, *others = split_commands(entry)
    for words in others:
        if (len(first) > 1) != (len(words) > 1) or (len(first) > 1 and words[0] in _SUBCOMMANDS - {first[0]}):
            raise _leans_on(first, words)


def _leans_on(first: list[str], later: list[str], *at: str) -> Problem:
    whole = [*first[: max(len(first) - len(later), 1)], *later] if len(first) > 1 else later
    start = first if len(first) > 1 else first + later[1:]
    return Problem(
        f"`{' '.join(first):.60}` and `{' '.join(later):.60}` could be whole commands, or share some words.",
        f"List whole commands, as in [{' '.join(start):.60}, {' '.join(whole):.60}].",
        *at,
    )


def refuse_list_of_words(entries: list[str]) -> None:
    """`[terraform, destroy]` and `[terraform apply, destroy]` would guard a program named destroy."""
    first = entries[0].split()
    for entry in entries[1:]:
        if len(first) > 1 and entry in _SUBCOMMANDS:
            raise _leans_on(first, [entry], "command")
        if entry in _SUBCOMMANDS or (entry in ("rm", "kill") and entries[0] in ("git", "docker", "podman")):
            fix = f"For one command, write `command: {' '.join(entries):.80}`."
            raise Problem("a list is several commands, and this looks like the words of one.", fix, "command")
