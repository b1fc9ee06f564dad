"""Text that names one program with its arguments. No shell ever sees it, so shell syntax is refused."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator

from plugsmith.spec.annotations import Flag
from plugsmith.spec.base import Problem, split_words

RUN_WITHOUT_SHELL = "It runs in the project, without a shell. Its script is a file of the plugin."

_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*\"""", re.DOTALL)
_OPERATOR = re.compile(r"&&|\|\||[;&|<>`]|\$\(")


def one_command(written: str | list[Any], fix: str) -> list[Any]:
    """The words of a line of text, or of a list."""
    if isinstance(written, str):
        words, slips = split_words(written), _OPERATOR.findall(_QUOTED.sub("", written))
    else:
        words, slips = written, [word for word in written if word in ("&&", "||", "|", ">", ">>", "2>&1")]
    if not words or not words[0]:
        raise Problem("no program is named.", fix)
    slips = slips or re.findall(r"^\w+=", str(words[0]))
    if slips:
        raise Problem(f"{slips[0]} is shell syntax, and this is one command without a shell.", fix)
    return words


def _program(value: Any) -> Any:
    fix = "Give one program and its arguments. Put several steps in a script, and set variables with env."
    return one_command(value, fix) if isinstance(value, str | list) else value


Program = Annotated[list[str], BeforeValidator(_program), Flag("COMMAND", commas=False)]
