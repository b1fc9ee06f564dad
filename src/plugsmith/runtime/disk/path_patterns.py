"""Matches a guard's path patterns, such as `migrations/**`, against files.

They read as in .gitignore: a pattern without a slash fits at any depth, and a folder covers all
that it holds. A relative pattern starts at the top of the file's checkout, and also at the folder
in which the session started.
"""

from __future__ import annotations

from .globs import matches, shell_overlap
from .paths import absolute, fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from .places import Places

_NOT_LITERAL = frozenset("?[~:")


def needed_text(pattern: str) -> str:
    """Return a text, perhaps empty, that every path covered by the pattern holds.

    It rules most paths out.
    """
    if not _NOT_LITERAL.isdisjoint(pattern) or ".." in pattern:
        return ""
    if pattern.startswith("/"):
        pattern = absolute("/", pattern)
    literal_pieces = fold(pattern).replace("*", "/").split("/")
    return max(literal_pieces, key=len).strip(".")


def covers(patterns: list[str], path: str, places: Places) -> bool:
    """Whether any of the patterns fits an absolute path, or a folder around it."""
    return any(_fits(parts, names, matches) for parts, names in _patterns_with_path(patterns, path, places))


def covers_below(patterns: list[str], folder: str, places: Places) -> bool:
    """Whether the patterns name something inside a folder.

    One that fits at any depth does not count.
    """
    for parts, names in _patterns_with_path(patterns, folder, places):
        start = parts[: len(names)]
        fits_any_depth = "**" in (start or parts[:1])
        if len(parts) > len(names) and not fits_any_depth and all(map(matches, start, names)):
            return True
    return False


def may_cover(patterns: list[str], wildcard: str, places: Places) -> bool:
    """Whether the patterns could cover a file that a shell's wildcard stands for."""

    def name_fits(part: str, name: str) -> bool:
        return shell_overlap(name, part)

    for parts, names in _patterns_with_path(patterns, wildcard, places):
        # `*.lock` is not meant for a folder.
        names_a_file = bool(parts and names) and "." in parts[-1][1:]
        if names_a_file and not name_fits(parts[-1], names[-1]):
            continue
        if _fits(parts, names, name_fits):
            return True
    return False


def _patterns_with_path(patterns: list[str], path: str, places: Places) -> Iterator[tuple[list[str], list[str]]]:
    """Yield each pattern, and the path from where that pattern starts. Both are split at `/`."""
    if not patterns:
        return
    relative = [_split(each) for each in places.relative_paths(path)]
    for pattern in patterns:
        if pattern.startswith(("~/", "../")) or pattern == "~" or pattern[1:3] == ":/":
            for each in _absolute_patterns(pattern, places):
                yield _split(each), _split(path)
            continue
        parts = _split(pattern)
        if pattern.startswith("/"):  # it may be absolute, or anchored as in .gitignore
            yield _split(absolute(places.session, pattern)), _split(path)
        if "/" not in pattern.rstrip("/"):
            parts = ["**", *parts]
        for names in relative:
            yield parts, names


def _absolute_patterns(pattern: str, places: Places) -> set[str]:
    if pattern.startswith("~"):
        homes = (places.home, places.real(places.home))
        return {absolute(home, "." + pattern[1:]) for home in homes}
    return {absolute(start, pattern) for start in (places.session, places.project)}


def _split(path: str) -> list[str]:
    return [name for name in fold(path).split("/") if name not in ("", ".")]


def _fits(parts: list[str], names: list[str], name_fits: Callable[[str, str], bool]) -> bool:
    """Whether the parts of a pattern match the first names of a path."""
    reached = {0}  # how many of the names the parts so far can have taken
    for part in parts:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and name_fits(part, names[at])}
        if not reached:
            return False
    return True
