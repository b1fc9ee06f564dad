"""Wildcards without regular expressions, so that no pattern can take exponential time."""

from __future__ import annotations


def has_wildcard(text: str) -> bool:
    return "*" in text or "?" in text or ("[" in text and "]" in text)


def matches(pattern: str, name: str) -> bool:
    """Whether one name fits a pattern with `*`, `?` and `[a-z]`."""
    if not has_wildcard(pattern):
        return pattern == name
    at = position = 0
    star, resume = -1, 0
    while position < len(name):
        if pattern[at : at + 1] == "*":
            at = star = at + 1
            resume = position
        elif following := _step(pattern, at, name[position]):
            at, position = following, position + 1
        elif star < 0:
            return False
        else:
            at = star
            position = resume = resume + 1
    return not pattern[at:].strip("*")


def _step(pattern: str, at: int, char: str) -> int:
    """Where the pattern goes on after taking `char`, or 0 if it cannot take it."""
    wanted = pattern[at : at + 1]
    if wanted == "[":
        negated = pattern[at + 1 : at + 2] in ("!", "^")
        start = at + 2 if negated else at + 1
        end = pattern.find("]", start + 1, start + 100)
        if end > 0:
            return end + 1 if _is_member(char, pattern[start:end]) != negated else 0
    return at + 1 if wanted in ("?", char) else 0


def _is_member(char: str, members: str) -> bool:
    """Whether it is in a class such as `a-z_`."""
    for at in range(1, len(members) - 1):
        if members[at] == "-" and members[at - 1] <= char <= members[at + 1]:
            return True
    return char in members


def shell_matches(pattern: str, name: str) -> bool:
    """As `matches`, but a wildcard does not take a leading dot."""
    return (pattern[:1] == "." or name[:1] != ".") and matches(pattern, name)


def shell_matches_path(pattern: str, path: str) -> bool:
    wanted, names = pattern.split("/"), path.split("/")
    return len(wanted) == len(names) and all(map(shell_matches, wanted, names))


def overlap(one: str, other: str) -> bool:
    """Whether some name may fit both patterns, as far as their literal beginnings and ends tell."""
    if not has_wildcard(one):
        return matches(other, one)
    if not has_wildcard(other):
        return matches(one, other)
    first, second = _literal_pieces(one), _literal_pieces(other)
    begin_alike = first[0].startswith(second[0]) or second[0].startswith(first[0])
    end_alike = first[-1].endswith(second[-1]) or second[-1].endswith(first[-1])
    return begin_alike and end_alike


def shell_overlap(shell_pattern: str, pattern: str) -> bool:
    """As `overlap`, but a wildcard of the shell does not take a leading dot."""
    if pattern.startswith(".") and not shell_pattern.startswith("."):
        return False
    return overlap(shell_pattern, pattern)


def _literal_pieces(pattern: str) -> list[str]:
    return pattern.replace("?", "*").replace("[", "*").replace("]", "*").split("*")
