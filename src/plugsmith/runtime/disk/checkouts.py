"""Finds git checkouts by reading git's own files, which is far quicker than starting git.

A checkout is a working tree, and its top is the folder that holds `.git`.
"""

from __future__ import annotations

from .paths import MAX_PATH, absolute, exists, names_in, parent_of, read_start, resolve


class Checkout:
    """A working tree: a repository's main one, a linked worktree, or a submodule's."""

    def __init__(self, top: str) -> None:
        # A `.git` file points to the git folder. If `.git` is that folder, this is empty.
        pointer = read_start(f"{top}/.git").removeprefix("gitdir:").strip()
        self.top = top
        self.git_folder = absolute(resolve(top), pointer or ".git")
        common = read_start(f"{self.git_folder}/commondir").strip()
        # This is the git folder that all worktrees of the repository share.
        self.repository = resolve(absolute(self.git_folder, common))
        self.is_worktree = bool(common)
        self.is_submodule = not common and "/modules/" in pointer
        self._worktrees: list[str] | None = None

    @property
    def worktrees(self) -> list[str]:
        """The tops of the repository's linked worktrees."""
        if self._worktrees is None:
            self._worktrees = self._read_worktrees()
        return self._worktrees

    def _read_worktrees(self) -> list[str]:
        tops = []
        for name in names_in(f"{self.repository}/worktrees"):
            record = f"{self.repository}/worktrees/{name}"
            git_file = absolute(record, read_start(f"{record}/gitdir").strip())
            if git_file.endswith("/.git") and exists(git_file):
                tops.append(resolve(parent_of(git_file)))
        return tops


class CheckoutFinder:
    """Finds checkouts. It remembers its answers, since a call's files mostly share folders."""

    def __init__(self) -> None:
        self._found: dict[str, Checkout | None] = {"/": None}

    def innermost(self, path: str) -> Checkout | None:
        """Return the nearest checkout at or above a path."""
        folder = path[:MAX_PATH]
        below = []
        while folder not in self._found:
            if exists(f"{folder}/.git"):
                self._found[folder] = Checkout(folder)
            else:
                below.append(folder)
                folder = parent_of(folder)
        self._found.update(dict.fromkeys(below, self._found[folder]))
        return self._found[folder]
