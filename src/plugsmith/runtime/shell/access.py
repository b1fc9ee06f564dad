"""An access is what a tool call does to one file or folder: read, write, touch or remove."""

from __future__ import annotations

from ..disk.paths import absolute, exists, name_of, other_readings, parent_of, resolve
from .values import PLACEHOLDER_START, Glob, keep_glob

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..disk.wildcards import WildcardExpander
    from .command import Command

READ, WRITE, REMOVE = "read", "write", "remove"
TOUCH = "touch"  # creates it empty, or changes its mode or times


class Access:
    """One use of a file. `path` is absolute with `..` left in, unless it starts with a placeholder.

    With `tree`, all that a folder holds is meant. `guessed` marks a doubt, such as whether an
    argument of a program that no table describes is a file at all.
    """

    def __init__(self, path: str, mode: str, *, tree: bool = False, guessed: bool = False) -> None:
        self.path = path
        self.mode = mode
        self.tree = tree
        self.guessed = guessed
        self.word = path  # as it was written
        self.command: Command | None = None
        # Its wildcards stand for more names than `spellings` could look at.
        self.partly_seen = False
        self._spellings: list[str] = []

    @property
    def rooted(self) -> bool:
        """Whether it is known where the path starts, which it is not for `$DIR/file`."""
        return not self.path.startswith(PLACEHOLDER_START)

    def spellings(self, wildcards: WildcardExpander) -> list[str]:
        """Return the file's names: as written, with wildcards expanded and links followed."""
        if not self.rooted:
            return [self.path]
        if not self._spellings:
            names = []
            for path in [self.path, *self._expand_wildcards(wildcards)]:
                names += [keep_glob(path, absolute("/", path)), keep_glob(path, self.target(path))]
                names += other_readings(path, creates=self.mode in (WRITE, TOUCH))
            self._spellings = list(dict.fromkeys(names))
        return self._spellings

    def _expand_wildcards(self, wildcards: WildcardExpander) -> list[str]:
        if not isinstance(self.path, Glob):
            return []
        found, self.partly_seen = wildcards.expand(self.path)
        if self.mode in (READ, REMOVE):  # `rm -r */cache` touches only the folders that have one
            return list(filter(exists, found))
        return found

    def target(self, path: str) -> str:
        """Return the file that is affected.

        Removing a link leaves what it points to, unless a slash follows it.
        """
        if self.mode == REMOVE and not self.path.endswith(("/", "/.", "/..")):
            return absolute(resolve(parent_of(path)), "./" + name_of(path))
        return resolve(path)
