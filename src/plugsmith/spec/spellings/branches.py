"""Reads patterns for git branches."""

import re
from typing import Annotated

from plugsmith.spec.base import Pattern, Problem, checked_by
from plugsmith.spec.spellings.text import alternatives, as_typed, split_at

_REF_PREFIX = re.compile(r"^(?:refs/)?(?:heads/|(?:remotes/)?(?:origin|upstream)/)")
# What git forbids in a name, and what is left over from a regular expression or a placeholder.
_NOT_IN_A_BRANCH = re.compile(r"^[!/]|[~^:\\$()<>]|\.\.|\]\+")


def read_branches(entry: str) -> list[str]:
    """Globs for the names of branches. `origin/main` and `refs/heads/main` both give `main`."""
    globs: list[str] = []
    for piece in split_at(",;| \t\n", as_typed(entry)):
        names = alternatives(as_typed(piece).strip("\"'"))
        globs += map(_read_branch, names)
    return globs


def _read_branch(text: str) -> str:
    name = _REF_PREFIX.sub("", text)
    name = re.sub(r"(?<!\d)\.[*+]", "*", name)  # `release.*` is a regex, but `v1.*` is a glob
    if name.endswith("/"):
        name += "*"
    if name in ("", "HEAD", "@") or _NOT_IN_A_BRANCH.search(name):
        fix = "Write its name or a glob, as in [main, release/*]."
        raise Problem(f"{text:.80} would match no branch.", fix)
    return name


Branches = Annotated[Pattern, checked_by(read_branches)]
