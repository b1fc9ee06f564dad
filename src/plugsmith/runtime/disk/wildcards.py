"""Expands the shell's wildcards on disk, looking at no more than a fixed number of names."""

from __future__ import annotations

from .globs import has_wildcard, matches, shell_matches
from .paths import fold, names_in

NAMES_PER_PATTERN = 20_000
NAMES_PER_CALL = 60_000


class WildcardExpander:
    """Expands the wildcards of one call, which share one budget."""

    def __init__(self) -> None:
        self.names_left = NAMES_PER_CALL

    def expand(self, pattern: str) -> tuple[list[str], bool]:
        """Return the paths that fit an absolute pattern, and whether the budget ran out."""
        is_windows = getattr(pattern, "is_windows", False)  # PowerShell or cmd expands it
        expansion = _Expansion(min(self.names_left, NAMES_PER_PATTERN), is_windows)
        paths = [""]
        for part in pattern.split("/")[1:]:
            if has_wildcard(part):
                paths = expansion.matching_entries(paths, part)
            else:
                paths = [f"{folder}/{part}" for folder in paths]
        self.names_left -= expansion.names_seen
        return paths, expansion.is_cut_short


class _Expansion:
    def __init__(self, budget: int, is_windows: bool) -> None:
        self.names_seen = 0
        self.is_cut_short = False
        self._budget = budget
        self._fits = _fits_on_windows if is_windows else shell_matches

    def matching_entries(self, folders: list[str], pattern: str) -> list[str]:
        paths = []
        for folder in folders:
            names_left = self._budget - self.names_seen
            if names_left <= 0:
                self.is_cut_short = True
                break
            names = names_in(folder or "/")
            self.names_seen += len(names)
            if len(names) > names_left:
                self.is_cut_short = True
            for name in names[:names_left]:
                if name == pattern or self._fits(pattern, name):
                    paths.append(f"{folder}/{name}")
        return paths


def _fits_on_windows(pattern: str, name: str) -> bool:
    return pattern == "*.*" or matches(fold(pattern), fold(name))
