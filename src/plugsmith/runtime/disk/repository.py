"""Reads branch names straight from a repository's files, since starting git would cost more than the whole hook."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from .checkouts import CheckoutFinder
from .globs import has_wildcard
from .paths import absolute, exists, is_folder, names_in, start_of

_FILE_ENDINGS = frozenset(
    "py js jsx ts tsx mjs json yaml yml toml md txt lock go rs java kt rb php c h cc cpp cs swift sh css scss html "
    "vue sql xml ini cfg mod sum tf".split()
)


def current_branch(folder: str) -> str:
    """The branch that is checked out; empty outside a repository and on a detached HEAD."""
    checkout = CheckoutFinder().innermost(folder)
    head = start_of(f"{checkout.git_folder}/HEAD").strip() if checkout else ""
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else ""


def default_branches(folder: str) -> list[str]:
    """The branch that each remote's HEAD pointed to when it was last asked."""
    checkout = CheckoutFinder().innermost(folder) if folder.startswith("/") else None
    if checkout is None:
        return []
    remotes = f"{checkout.repository}/refs/remotes"
    heads = {remote: start_of(f"{remotes}/{remote}/HEAD").strip() for remote in names_in(remotes)}
    return [head.removeprefix(f"ref: refs/remotes/{remote}/") for remote, head in heads.items() if head]


def names_file(folder: str, word: str) -> bool:
    """Whether `git checkout WORD` means a file: it is one or looks like one, and no branch has its name."""
    if word.startswith((".", "/", ":")) or word.endswith("/") or has_wildcard(word):
        return True
    is_file = exists(absolute(folder, word)) or ("." in word and word.rpartition(".")[2] in _FILE_ENDINGS)
    return is_file and not has_branch(folder, word)


def has_branch(folder: str, name: str) -> bool:
    """Whether a local or a remote branch has this name."""
    checkout = CheckoutFinder().innermost(folder)
    if checkout is None:
        return False
    git = checkout.repository
    remotes = {"origin", *names_in(f"{git}/refs/remotes")}
    refs = [f"refs/heads/{name}", *(f"refs/remotes/{remote}/{name}" for remote in remotes)]
    if any(exists(f"{git}/{ref}") and not is_folder(f"{git}/{ref}") for ref in refs):
        return True
    packed = start_of(f"{git}/packed-refs", 10_000_000)
    return any(f" {ref}\n" in packed for ref in refs)
