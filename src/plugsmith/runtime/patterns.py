"""Regular expressions that cost nothing until they can match: importing `re` takes as long as starting Python."""

from __future__ import annotations

_SPECIAL = frozenset(".^$*+?{}[]()|\\")


def search(pattern: str, text: str, ignore_case: bool = False) -> bool:
    if pattern.startswith("(?i)"):
        pattern, ignore_case = pattern[4:], True
    starts = literal_starts(pattern)
    if ignore_case:
        # Beyond ASCII, `re` and `str` fold letters differently.
        possible = not text.isascii() or any(not start.isascii() or start.lower() in text.lower() for start in starts)
    else:
        possible = any(start in text for start in starts)
    if not possible:
        return False
    import re

    return re.search(pattern, text, re.IGNORECASE if ignore_case else 0) is not None


def fullmatch(pattern: str, text: str) -> bool:
    if _SPECIAL.isdisjoint(pattern):
        return pattern == text
    if not text.startswith(tuple(literal_starts(pattern))):
        return False
    import re

    return re.fullmatch(pattern, text) is not None


def literal_starts(pattern: str) -> list[str]:
    """Texts with one of which every match begins. The empty text stands for "anything"."""
    if "|" not in pattern:
        return [_literal_start(pattern)]
    if "(?#" in pattern or (pattern.startswith("(?") and pattern[2] not in ":P=!<"):  # a comment, or flags
        return [""]
    starts, depth, at = [_literal_start(pattern)], 0, 0
    while at < len(pattern):
        char = pattern[at]
        if char == "\\":
            at += 1
        elif char == "[":
            at += 2 if pattern[at + 1 : at + 2] == "^" else 1
            at += 2 if pattern[at : at + 1] == "\\" else 1  # the first member may be `]`
            while at < len(pattern) and pattern[at] != "]":
                at += 2 if pattern[at] == "\\" else 1
        elif char == "|" and depth == 0:
            starts.append(_literal_start(pattern[at + 1 :]))
        else:
            depth += (char == "(") - (char == ")")
        at += 1
    return starts


def _literal_start(pattern: str) -> str:
    pattern = pattern.removeprefix("^").removeprefix("\\b")
    for at, char in enumerate(pattern):
        if char in _SPECIAL:
            optional = char in "*?{" or pattern.startswith("(?#", at)
            return pattern[: max(at - optional, 0)]
    return pattern
