"""Reads branch names straight from a repository's files, since starting git would cost more than the whole hook."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from .globs import has_wildcard
from .paths import absolute, exists, is_folder, names_in, parent_of, start_of

_FILE_ENDINGS = frozenset(
    "py js jsx ts tsx mjs json yaml yml toml md txt lock go rs java kt rb php c h cc cpp cs swift sh css scss html "
    "vue sql xml ini cfg mod sum tf".split()
)


def current_branch(folder: str) -> str:
    """The branch that is checked out; empty outside a repository and on a detached HEAD."""
    head = start_of(f"{_git_folder(folder)}/HEAD").strip()
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else ""


def names_file(folder: str, word: str) -> bool:
    """Whether `git checkout WORD` means a file: it is one or looks like one, and no branch has its name."""
    if word.startswith((".", "/", ":")) or word.endswith("/") or has_wildcard(word):
        return True
    is_file = exists(absolute(folder, word)) or ("." in word and word.rpartition(".")[2] in _FILE_ENDINGS)
    return is_file and not _has_branch(folder, word)


def _has_branch(folder: str, name: str) -> bool:
    """Whether a local or a remote branch has this name."""
    git = _git_folder(folder)
    git = absolute(git, start_of(f"{git}/commondir").strip())
    homes = ["refs/heads", *(f"refs/remotes/{remote}" for remote in {"origin", *names_in(f"{git}/refs/remotes")})]
    packed = start_of(f"{git}/packed-refs", 10_000_000)
    files = [f"{git}/{home}/{name}" for home in homes]
    return any(exists(file) and not is_folder(file) for file in files) or any(f" {h}/{name}\n" in packed for h in homes)


def _git_folder(folder: str) -> str:
    while not exists(f"{folder}/.git") and folder != "/":
        folder = parent_of(folder)
    pointer = start_of(f"{folder}/.git")  # a file in a worktree or a submodule
    return absolute(folder, pointer.removeprefix("gitdir:").strip() or ".git")
