"""Reads a guard's `statement`: a pattern for the SQL or the like that a database client is given."""

import re

from plugsmith.spec.base import Problem
from plugsmith.spec.spellings.regexes import read_regex

# The runtime splits the text at semicolons, so one that is not optional could never match.
_REQUIRED_SEMICOLON = re.compile(r"(?<![\\[^]);(?![?*\]])")
# Escapes and classes are matched only so that the spaces in them are passed over.
_SPACES = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]])*\]| +")


def read_statement(entry: str) -> str:
    """A regular expression in which a space stands for any white space, line breaks included."""
    pattern = read_regex(entry)
    if _REQUIRED_SEMICOLON.search(pattern):
        raise Problem(
            f"{entry:.80} holds a semicolon, and no statement does.",
            "Leave it out, or write a list.",
        )
    return _SPACES.sub(_with_any_space, pattern)


def _with_any_space(found: re.Match[str]) -> str:
    if not found[0].isspace():
        return found[0]
    is_repeated = found.string.startswith(("*", "+", "?", "{"), found.end())
    if is_repeated:
        return r"\s"
    # Take all of the white space, or a `(?!...)` that follows could be tried on a space.
    return r"\s+(?!\s)"
