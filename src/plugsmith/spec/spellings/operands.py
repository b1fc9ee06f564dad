"""Reads a guard's `operands`: patterns for an argument that may stand anywhere in the command."""

import re

from plugsmith.spec.base import Problem
from plugsmith.spec.spellings.text import alternatives, as_typed

# Anchors, `.+`, a choice in parentheses, or an escape.
_REGEX_SIGNS = re.compile(r"^\^|\$$|(?s:.)\.\+|\(.*\|.*\)|\\[wd]")


def read_operands(entry: str) -> list[str]:
    """The globs that one value stands for."""
    text = re.sub(r"^(?:\$\{HOME\}|\$HOME\b)", "~", as_typed(entry))
    text = re.sub(r"^>>? *", ">", text)  # `> FILE` and `>> FILE` both stand for any redirection
    if text.startswith("-"):
        raise Problem(f"{text:.80} is an option, and no operand.", "List it under `flags`.")
    if _REGEX_SIGNS.search(text):
        fix = "Write * for any text and {a,b} for a choice, as in /dev/{sd,nvme}*."
        raise Problem(f"{text:.80} looks like a regular expression, and an operand is a glob.", fix)
    return alternatives(text)
