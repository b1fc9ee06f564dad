"""Matches wildcards without regular expressions, so that no pattern can take exponential time."""

from __future__ import annotations


def has_wildcard(text: str) -> bool:
    return "*" in text or "?" in text or ("[" in text and "]" in text)


def matches(pattern: str, name: str) -> bool:
    """Whether one name fits a pattern with `*`, `?` and `[a-z]`."""
    if not has_wildcard(pattern):
        return pattern == name
    in_pattern = in_name = 0
    after_star = 0  # the position after the last `*` in the pattern, or 0 if there was none
    star_end = 0  # how far into the name that `*` reaches
    while in_name < len(name):
        if pattern[in_pattern : in_pattern + 1] == "*":
            in_pattern = after_star = in_pattern + 1
            star_end = in_name
            continue
        in_pattern = _match_character(pattern, in_pattern, name[in_name])
        if in_pattern:
            in_name += 1
        elif after_star:  # try again with the `*` taking one more character
            star_end += 1
            in_pattern, in_name = after_star, star_end
        else:
            return False
    return not pattern[in_pattern:].strip("*")


def _match_character(pattern: str, at: int, char: str) -> int:
    """Match `char` at this position. Return the pattern's next position, or 0 for no match."""
    wanted = pattern[at : at + 1]
    if wanted == "[":
        negated = pattern[at + 1 : at + 2] in ("!", "^")
        start = at + 2 if negated else at + 1
        end = pattern.find("]", start + 1, start + 100)
        if end > 0:
            if _is_member(char, pattern[start:end]) == negated:
                return 0
            return end + 1
    if wanted in ("?", char):
        return at + 1
    return 0


def _is_member(char: str, members: str) -> bool:
    """Whether the character is in a class such as `a-z_`."""
    for at in range(1, len(members) - 1):
        if members[at] == "-" and members[at - 1] <= char <= members[at + 1]:
            return True
    return char in members


def shell_matches(pattern: str, name: str) -> bool:
    """Match as the shell does, where a wildcard does not match a leading dot."""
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
    """Like `overlap`, given that the wildcards of `shell_pattern` skip a leading dot."""
    if pattern.startswith(".") and not shell_pattern.startswith("."):
        return False
    return overlap(shell_pattern, pattern)


def _literal_pieces(pattern: str) -> list[str]:
    return pattern.replace("?", "*").replace("[", "*").replace("]", "*").split("*")
