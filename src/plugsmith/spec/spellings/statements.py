"""Patterns for the statements that a client is given."""

import re

from plugsmith.spec.base import Problem
from plugsmith.spec.spellings.regexes import read_regex


def read_statement(entry: str) -> str:
    """A regular expression in which a space stands for any white space, line breaks included."""
    pattern = read_regex(entry)
    if re.search(r"(?<![\\[^]);(?![?*\]])", pattern):
        raise Problem(f"{entry:.80} holds a semicolon, and no statement does.", "Leave it out, or write a list.")
    return re.sub(r"\\.|\[\^?\]?(?:\\.|[^\]])*\]| +", _with_any_space, pattern)


def _with_any_space(found: re.Match[str]) -> str:
    if not found[0].isspace():
        return found[0]
    is_repeated = found.string.startswith(("*", "+", "?", "{"), found.end())
    return r"\s" if is_repeated else r"\s+(?!\s)"  # all of it, or a (?!…) that follows would look at a space
