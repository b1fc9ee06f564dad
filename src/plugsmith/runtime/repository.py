"""Reads branch names straight from a repository's files, since starting git would cost more than the whole hook."""

from __future__ import annotations

from .paths import absolute, exists, is_folder, names_in, parent_of, start_of


def current_branch(folder: str) -> str:
    """The branch that is checked out; empty outside a repository and on a detached HEAD."""
    head = start_of(f"{_git_folder(folder)}/HEAD").strip()
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else ""


def has_branch(folder: str, name: str) -> bool:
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
