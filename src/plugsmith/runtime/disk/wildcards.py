"""Expands the shell's wildcards on disk, within a budget."""

from __future__ import annotations

from .globs import has_wildcard, matches, shell_matches
from .paths import fold, names_in

NAMES_PER_PATTERN = 20_000
NAMES_PER_CALL = 60_000


class Disk:
    def __init__(self) -> None:
        self.names_left = NAMES_PER_CALL

    def expand(self, pattern: str) -> tuple[list[str], bool]:
        """The paths that an absolute pattern stands for, and whether the budget left some of them unseen."""
        budget = min(self.names_left, NAMES_PER_PATTERN)
        cut_short = False
        fits = _fits_on_windows if getattr(pattern, "is_windows", False) else shell_matches
        found = [""]
        for wanted in pattern.split("/")[1:]:
            if not has_wildcard(wanted):
                found = [f"{folder}/{wanted}" for folder in found]
                continue
            folders, found = found, []
            for folder in folders:
                if budget <= 0:
                    cut_short = True
                    break
                names = names_in(folder or "/")
                cut_short = cut_short or len(names) > budget
                found += [f"{folder}/{name}" for name in names[:budget] if name == wanted or fits(wanted, name)]
                budget -= len(names)
                self.names_left -= len(names)
        return found, cut_short


def _fits_on_windows(pattern: str, name: str) -> bool:
    return pattern == "*.*" or matches(fold(pattern), fold(name))
