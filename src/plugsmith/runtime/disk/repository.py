"""Reads branch names from a repository's files, which is far quicker than starting git.

A repository may keep its refs in a reftable, which is a binary format. Only then is git asked.
"""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from .checkouts import Checkout, CheckoutFinder
from .globs import has_wildcard
from .paths import absolute, environment, exists, is_folder, names_in, read_start

_FILE_ENDINGS = frozenset(
    "py js jsx ts tsx mjs json yaml yml toml md txt lock go rs java kt rb php c h cc cpp cs swift "
    "sh css scss html vue sql xml ini cfg mod sum tf".split()
)


def current_branch(folder: str) -> str:
    """Return the branch that is checked out.

    It is empty outside a repository and on a detached HEAD.
    """
    checkout = CheckoutFinder().innermost(folder)
    if checkout is None:
        return ""
    if _has_reftable(checkout):
        return _ask_git(checkout, "branch", "--show-current").strip()
    return _read_symbolic_ref(f"{checkout.git_folder}/HEAD").removeprefix("refs/heads/")


def default_branches(folder: str) -> list[str]:
    """Return the branch that each remote's HEAD pointed to when it was last asked."""
    if not folder.startswith("/"):
        return []
    checkout = CheckoutFinder().innermost(folder)
    if checkout is None:
        return []
    if _has_reftable(checkout):
        target_branch = "--format=%(symref:lstrip=3)"
        return _ask_git(checkout, "for-each-ref", target_branch, "refs/remotes/*/HEAD").split()
    remotes = f"{checkout.repository}/refs/remotes"
    branches = []
    for remote in names_in(remotes):
        head = _read_symbolic_ref(f"{remotes}/{remote}/HEAD")
        if head:
            branches.append(head.removeprefix(f"refs/remotes/{remote}/"))
    return branches


def names_file(folder: str, word: str) -> bool:
    """Whether `git checkout WORD` means a file: it looks like one, and is no branch's name."""
    if word.startswith((".", "/", ":")) or word.endswith("/") or has_wildcard(word):
        return True
    _, has_dot, ending = word.rpartition(".")
    is_file = exists(absolute(folder, word)) or (bool(has_dot) and ending in _FILE_ENDINGS)
    return is_file and not has_branch(folder, word)


def has_branch(folder: str, name: str) -> bool:
    """Whether a local or a remote branch has this name."""
    checkout = CheckoutFinder().innermost(folder)
    if checkout is None:
        return False
    if _has_reftable(checkout):
        local = _ask_git(checkout, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
        remote = _ask_git(checkout, "for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes")
        return name in local.split() or name in remote.split()
    git = checkout.repository
    remotes = {"origin", *names_in(f"{git}/refs/remotes")}
    refs = [f"refs/heads/{name}", *(f"refs/remotes/{remote}/{name}" for remote in remotes)]
    if any(exists(f"{git}/{ref}") and not is_folder(f"{git}/{ref}") for ref in refs):
        return True
    packed = read_start(f"{git}/packed-refs", 10_000_000)
    return any(f" {ref}\n" in packed for ref in refs)


def _read_symbolic_ref(file: str) -> str:
    """Return NAME for a file that says `ref: NAME`, and "" for one that holds a commit's id."""
    return read_start(file).partition("ref:")[2].strip()


def _has_reftable(checkout: Checkout) -> bool:
    """Whether HEAD holds the dummy name that git puts there when the real one is in a reftable."""
    return _read_symbolic_ref(f"{checkout.git_folder}/HEAD") == "refs/heads/.invalid"


def _ask_git(checkout: Checkout, *args: str) -> str:
    """Return what git prints, or an empty string if it fails."""
    from .git_process import Inspection
    from .places import Places

    environ = environment()
    places = Places(environ.get("CLAUDE_PROJECT_DIR") or checkout.top, environ)
    return Inspection(places, environ).git_or_empty(checkout.top, *args)
