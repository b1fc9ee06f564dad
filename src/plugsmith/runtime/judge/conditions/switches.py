"""Recognises commands that name a target in their operands, such as `kubectx prod`.

A form is a line of `SWITCHES` or `ACT_ON_NAME` in tools.py, such as `kubectx NAME`.
"""

from __future__ import annotations

from ...shell.flags import Arguments
from ...shell.values import first_word
from .tools import NAMING_OPTIONS, TOOLS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...shell.command import Command

UNCLEAR_NAME = "-"


def name_in(command: Command, form: str) -> str | None:
    """Return the NAME in a command of this form, which may be "". Return None for another form."""
    program, *words = form.removesuffix(" NAME").split()
    asks_for_help = any(arg in ("--help", "-help", "-h") for arg in command.args)
    if program not in (command.program, "*") or asks_for_help:
        return None
    if words and words[-1].startswith("--"):
        required_option = words.pop()
        if not command.has_flag(required_option):
            return None
    arguments = _parse(command, program)
    if arguments.operands[: len(words)] == words:
        return _name_after(len(words), arguments, program) if form.endswith("NAME") else ""
    if len(words) > 1 and _holds_in_a_row(arguments.operands, words):
        return UNCLEAR_NAME  # the value of an option that our table lacks may stand before them
    return None


def _parse(command: Command, program: str) -> Arguments:
    valued = f"{NAMING_OPTIONS} --region"
    if program in TOOLS:
        valued += f" {TOOLS[program].valued}"
    args = command.args
    if program in ("terraform", "tofu"):  # their options have one dash, and hold their value
        args = [arg for arg in args if not arg.startswith("-")]
    return Arguments(args, valued)


def _name_after(word_count: int, arguments: Arguments, program: str) -> str:
    name = first_word(arguments.operands[word_count:] + arguments.values(NAMING_OPTIONS))
    renames_or_deletes = "=" in name or (program == "kubectx" and arguments.options)
    if name and renames_or_deletes:
        return UNCLEAR_NAME
    return name


def _holds_in_a_row(operands: list[str], words: list[str]) -> bool:
    return any(operands[start : start + len(words)] == words for start in range(len(operands)))
