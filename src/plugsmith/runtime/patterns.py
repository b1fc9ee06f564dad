"""Regular expressions that cost nothing until they can match: importing `re` takes as long as starting Python."""

from __future__ import annotations

_SPECIAL = frozenset(".^$*+?{}[]()|\\")


def search(pattern: str, text: str, *, ignore_case: bool = False, by_line: bool = False) -> bool:
    """With `by_line`, ^ and $ hold at the ends of every line."""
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
    if _SPECIAL.isdisjoint(pattern.replace("|", "")):
        return text in pattern.split("|")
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
