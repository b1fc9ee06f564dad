"""Runs regular expressions, but only on a text that they can match.

Importing `re` takes as long as starting Python, so a pattern's literal start is looked for first.
"""

from __future__ import annotations

_SPECIAL = frozenset(".^$*+?{}[]()|\\")
_COMMENT = "(?#"


def search(pattern: str, text: str, *, ignore_case: bool = False, by_line: bool = False) -> bool:
    """Whether the pattern matches anywhere.

    With `by_line`, ^ and $ hold at the ends of every line.
    """
    if pattern.startswith("(?i)"):
        pattern, ignore_case = pattern[4:], True
    if not _may_match(pattern, text, ignore_case):
        return False
    import re

    flags = re.IGNORECASE if ignore_case else 0
    if by_line:
        flags |= re.MULTILINE
    return re.search(pattern, text, flags) is not None


def _may_match(pattern: str, text: str, ignore_case: bool) -> bool:
    starts = literal_starts(pattern)
    if not ignore_case:
        return any(start in text for start in starts)
    if not text.isascii() or not pattern.isascii():  # there `re` and `str` fold letters differently
        return True
    return any(start.lower() in text.lower() for start in starts)


def fullmatch(pattern: str, text: str) -> bool:
    """Whether the pattern matches the whole text."""
    if _SPECIAL.isdisjoint(pattern.replace("|", "")):
        return text in pattern.split("|")
    if not text.startswith(tuple(literal_starts(pattern))):
        return False
    import re

    return re.fullmatch(pattern, text) is not None


def literal_starts(pattern: str) -> list[str]:
    """Texts with one of which every match begins: `ab+|cd` gives `ab` and `cd`.

    The empty text means "anything".
    """
    if "|" not in pattern:
        return [_literal_start(pattern)]
    sets_flags = pattern.startswith("(?") and pattern[2] not in ":P=!<"
    if sets_flags or _COMMENT in pattern:
        return [""]
    return [_literal_start(alternative) for alternative in _alternatives(pattern)]


def _alternatives(pattern: str) -> list[str]:
    """The pattern split at each `|` that is outside all brackets."""
    alternatives = []
    start = at = depth = 0
    while at < len(pattern):
        char = pattern[at]
        if char == "\\":
            at += 1
        elif char == "[":
            at = _end_of_class(pattern, at)
        elif char == "(":
            depth += 1
        elif char == ")":
            depth -= 1
        elif char == "|" and depth == 0:
            alternatives.append(pattern[start:at])
            start = at + 1
        at += 1
    return [*alternatives, pattern[start:]]


def _end_of_class(pattern: str, opening: int) -> int:
    """Where the `]` is that closes a character class. A `]` that comes first is a member."""
    first = opening + 1
    if pattern.startswith("^", first):
        first += 1
    at = first
    while at < len(pattern) and (at == first or pattern[at] != "]"):
        if pattern[at] == "\\":
            at += 1
        at += 1
    return at


def _literal_start(pattern: str) -> str:
    pattern = pattern.removeprefix("^").removeprefix("\\b")
    for at, char in enumerate(pattern):
        if char in "*?{" or pattern.startswith(_COMMENT, at):
            # The character before it may be optional.
            return pattern[:at][:-1]
        if char in _SPECIAL:
            return pattern[:at]
    return pattern
