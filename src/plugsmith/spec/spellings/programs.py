"""Reads `run`: one program with its arguments. No shell ever sees it, so shell syntax is refused."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator

from plugsmith.spec.annotations import Flag
from plugsmith.spec.base import Problem, no_break_space, split_words

RUN_WITHOUT_SHELL = "It runs in the project, without a shell. Its script is a file of the plugin."

_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*\"""", re.DOTALL)
_OPERATOR = re.compile(r"&&|\|\||[;&|<>`]|\$\(")


def one_command(written: str | list[Any], fix: str) -> list[Any]:
    """The words of a command that was written as a line of text or as a list."""
    if isinstance(written, str):
        words = split_words(written)
        syntax = _OPERATOR.findall(_QUOTED.sub("", written))
    else:
        words = written
        syntax = [word for word in written if word in ("&&", "||", "|", ">", ">>", "2>&1")]
    if not words or not words[0]:
        raise Problem("no program is named.", fix)
    syntax += re.findall(r"^\w+=", str(words[0]))  # as in `DEBUG=1 make`
    if syntax:
        raise Problem(f"{syntax[0]} is shell syntax, and this is one command without a shell.", fix)
    return words


def _read_program(value: Any) -> Any:
    fix = "Give one program and its arguments. Put several steps in a script, and set variables with env."
    if not isinstance(value, str | list):
        return value
    words = one_command(value, fix)
    if "\xa0" in str(words[0]):  # it splits no words, so the arguments would be a part of the name
        raise no_break_space()
    return words


Program = Annotated[list[str], BeforeValidator(_read_program), Flag("COMMAND", commas=False)]
