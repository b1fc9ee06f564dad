"""The one error that users are meant to see."""

import os
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path


class UserError(Exception):
    """Something the user can mend: where it is (`file:line` or a flag), what is wrong, and how to fix it."""

    def __init__(self, what: str, *, fix: str = "", where: str = "", detail: str = "", status: int = 2) -> None:
        super().__init__(what)
        self.what = what
        self.fix = fix
        self.where = where
        self.detail = detail  # shown as it is, such as a diff or a program's output
        self.status = status


class DanglingError(UserError):
    """A part names a file, a skill or an action that is not there. To a command that only checks, it is a finding."""


def shown(path: Path) -> str:
    """A path as short as it can be typed from here."""
    relative = os.path.relpath(path) if path.anchor == Path.cwd().anchor else str(path)
    return min(relative, str(path), key=len)


def suggest(word: str, choices: Iterable[str]) -> str:
    """The fix for an unknown word: the nearest choice, or all of them."""
    by_lower = {choice.lower(): choice for choice in choices}
    if near := get_close_matches(word.lower()[:100], by_lower, n=1):
        return f"Did you mean {by_lower[near[0]]}?"
    return f"Use one of: {', '.join(by_lower.values())}."
