"""A guess at a text that a regular expression matches. The caller tries whether it does."""

import re

_TOKEN = re.compile(
    r"""
    \\.                          # an escape
    | \[\^?\]?(?:\\.|[^\]])*\]   # a class
    | \(\?[a-z]+\)               # flags
    | \((?:\?:|\?P?<\w+>)?       # a group's start
    | \{\d+,?\d*\}\?? | [*+?]\?? # a repeat
    | .
    """,
    re.VERBOSE,
)
_LONGEST = 200
_CHARACTERS = "a1A -_가"


def sample_text(pattern: str) -> str:
    """Takes the first of each group's alternatives, and the fewest of each repeat."""
    groups: list[list[str]] = [[]]  # the pieces so far of each open group
    for token in _TOKEN.findall(pattern):
        pieces = groups[-1]
        if token in ("^", "$", r"\b", r"\A", r"\Z") or re.fullmatch(r"\(\?[a-z]+\)", token):
            continue
        if token.startswith("("):
            groups.append([])
        elif token == ")" and len(groups) > 1:
            text = _first_alternative(groups.pop())
            groups[-1].append(text)
        elif token[0] in "*+?{" and token != "{" and pieces:
            pieces[-1] = (pieces[-1] * _fewest(token))[:_LONGEST]
        else:
            pieces.append(token if token == "|" else _character(token))
    return _first_alternative(groups[0])


def _first_alternative(pieces: list[str]) -> str:
    return "".join(pieces[: pieces.index("|")] if "|" in pieces else pieces)


def _fewest(repeat: str) -> int:
    number = re.search(r"\d+", repeat)
    if number:
        return min(int(number[0]), _LONGEST)
    return 1 if repeat[0] == "+" else 0


def _character(token: str) -> str:
    if len(token) == 1:
        return token
    try:
        return next((each for each in _CHARACTERS + token if re.fullmatch(token, each)), "")
    except re.error:  # such as a reference to a group
        return ""
