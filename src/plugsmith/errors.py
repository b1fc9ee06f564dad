"""The one error that users are meant to see, and helpers for its place and its fix."""

import os
from collections.abc import Iterable
from pathlib import Path

from plugsmith.words import near_word


class UserError(Exception):
    """A fault that the user can mend: what is wrong, where (`file:line` or a flag), and the fix."""

    def __init__(self, what: str, *, fix: str = "", where: str = "", detail: str = "", status: int = 2) -> None:
        super().__init__(what)
        self.what = what
        self.fix = fix
        self.where = where
        self.detail = detail  # shown as it is, such as a diff or a program's output
        self.status = status


class DanglingError(UserError):
    """A part names a file, a skill or an action that does not exist.

    `plugin-sync --check` treats this as a finding, with exit status 1.
    """


def shown(path: Path) -> str:
    """Spell a path for a message: relative to the working directory, if that is shorter."""
    if path.anchor != Path.cwd().anchor:  # it is relative already, or on another drive
        return str(path)
    return min(os.path.relpath(path), str(path), key=len)


def suggest(word: str, choices: Iterable[str]) -> str:
    """The fix for an unknown word: the nearest choice, or all of them."""
    known = list(dict.fromkeys(choices))
    near = near_word(word, known, cutoff=0.6)
    if near:
        return f"Did you mean {near}?"
    return f"Use one of: {', '.join(known)}."


def split_where(where: str) -> tuple[str, int]:
    """Split `file:line`. The line is 0 if there is none."""
    file, _, line = where.rpartition(":")
    if file and line.isdecimal():
        return file, int(line)
    return where, 0


def file_of(where: str) -> str:
    """Return "tests/git.yaml" for "tests/git.yaml:3"."""
    return split_where(where)[0]
