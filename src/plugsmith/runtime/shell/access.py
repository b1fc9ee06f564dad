"""What a call does to one file."""

from __future__ import annotations

from ..disk.globs import Disk
from ..disk.paths import absolute, exists, name_of, parent_of, resolve
from .values import OPEN, Glob, like

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .command import Command

READ, WRITE, REMOVE = "read", "write", "remove"
TOUCH = "touch"  # creates it empty, or changes its mode or times


class Access:
    """`path` is absolute with `..` left in, unless its root is unknown.

    With `tree`, all that a folder holds is meant. `guessed` marks a doubt, such as whether an argument of a
    program that no table describes is a file at all.
    """

    def __init__(self, path: str, mode: str, *, tree: bool = False, guessed: bool = False) -> None:
        self.path = path
        self.mode = mode
        self.tree = tree
        self.guessed = guessed
        self.word = path  # as it was written
        self.command: Command | None = None
        self._spellings: list[str] = []

    @property
    def rooted(self) -> bool:
        return not self.path.startswith(OPEN)

    def spellings(self, disk: Disk) -> list[str]:
        """Every name of what is touched: as written, as its wildcards expand, and with links followed."""
        if not self.rooted:
            return [self.path]
        if not self._spellings:
            found = disk.expand(self.path) if isinstance(self.path, Glob) else []
            # `rm -r */cache` touches only the folders that have one.
            paths = [self.path, *(filter(exists, found) if self.mode in (READ, REMOVE) else found)]
            names = (like(path, name) for path in paths for name in (absolute("/", path), self.target(path)))
            self._spellings = list(dict.fromkeys(names))
        return self._spellings

    def target(self, path: str) -> str:
        """Where the access lands. Removing a link leaves what it points to, unless a slash follows it."""
        if self.mode == REMOVE and not self.path.endswith(("/", "/.", "/..")):
            return absolute(resolve(parent_of(path)), "./" + name_of(path))
        return resolve(path)
