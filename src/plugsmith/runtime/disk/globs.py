"""Wildcards without regular expressions, so that no pattern can take exponential time."""

from __future__ import annotations

from .paths import absolute, names_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .places import Places

_INTRICATE = frozenset("?[{\\~:")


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
        start = at + 2 if pattern[at + 1 : at + 2] in ("!", "^") else at + 1
        if (end := pattern.find("]", start + 1, start + 100)) > 0:
            members = pattern[start:end]
            ranges = [members[i - 1] <= char <= members[i + 1] for i in range(1, len(members) - 1) if members[i] == "-"]
            return end + 1 if (char in members or any(ranges)) == (start == at + 1) else 0
    return at + 1 if wanted in ("?", char) else 0


def shell_matches(pattern: str, name: str) -> bool:
    """As `matches`, but a wildcard does not take a leading dot."""
    return (pattern[:1] == "." or name[:1] != ".") and matches(pattern, name)


def shell_matches_path(pattern: str, path: str) -> bool:
    wanted, names = pattern.split("/"), path.split("/")
    return len(wanted) == len(names) and all(map(shell_matches, wanted, names))


class Disk:
    """Expands the shell's wildcards. All patterns of a call share one allowance of names to look at."""

    def __init__(self) -> None:
        self.allowance = 20_000

    def expand(self, pattern: str) -> list[str]:
        found = [""]
        for wanted in pattern.split("/")[1:]:
            if has_wildcard(wanted):
                found = [f"{folder}/{name}" for folder in found for name in self._names(folder, wanted)]
            else:
                found = [f"{folder}/{wanted}" for folder in found]
        return found

    def _names(self, folder: str, pattern: str) -> list[str]:
        names = names_in(folder or "/")[: self.allowance] if self.allowance else []
        self.allowance -= len(names)
        return [name for name in names if name == pattern or shell_matches(pattern, name)]


def needed_text(pattern: str) -> str:
    """A text, perhaps empty, that is in every path that the pattern covers: a quick way to rule most paths out."""
    if not _INTRICATE.isdisjoint(pattern) or ".." in pattern:
        return ""
    return max(pattern.strip().lower().replace("*", "/").split("/"), key=len).strip(".")


def covers(patterns: list[str], path: str, places: Places, *, or_below: bool = False) -> bool:
    """Whether a guard's patterns take in an absolute path; with `or_below`, or name something inside that folder.

    They read as in .gitignore: one without a slash fits at any depth, and a folder takes in all that it holds.
    Letter case is ignored, as it is on the usual disks of macOS and Windows.
    """
    inside = places.in_project(path)
    for written in patterns:
        for pattern in _alternatives(written.strip().replace("\\", "/")):
            if pattern.startswith(("~/", "../")) or pattern == "~" or pattern[1:3] == ":/":
                pattern = absolute(places.project, places.expand_home(pattern))
            if pattern.startswith("/") and _fits(pattern, path, or_below):
                return True
            anywhere = "" if "/" in pattern.rstrip("/") else "**/"
            if inside is not None and _fits(anywhere + pattern, inside, or_below):
                return True
    return False


def _alternatives(pattern: str) -> list[str]:
    if "{" not in pattern:
        return [pattern]
    from ..shell.braces import expand_braces

    return expand_braces(pattern)


def _fits(pattern: str, path: str, or_below: bool) -> bool:
    path = path.lower()
    wanted = [name for name in pattern.lower().split("/") if name not in ("", ".")]
    if not or_below and any(name not in path for name in wanted if not has_wildcard(name)):
        return False
    names = [name for name in path.split("/") if name]
    reached = {0}  # how many of the path's names the pattern so far can have taken
    for index, part in enumerate(wanted):
        if or_below and len(names) in reached and "**" not in wanted[: index or 1]:
            return True
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and matches(part, names[at])}
        if not reached:
            return False
    return True
