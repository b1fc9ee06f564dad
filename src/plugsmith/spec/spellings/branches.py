"""Patterns for branches."""

import re
from typing import Annotated

from plugsmith.spec.base import Pattern, Problem, checked_by
from plugsmith.spec.spellings.text import alternatives, as_typed, split_at

_REF_PREFIX = re.compile(r"^(?:refs/)?(?:heads/|(?:remotes/)?(?:origin|upstream)/)")


def read_branches(entry: str) -> list[str]:
    """Globs for the names of branches. A branch is the same here and on every remote."""
    pieces = split_at(",;| \t\n", as_typed(entry))
    return [_read_one(name) for piece in pieces for name in alternatives(as_typed(piece).strip("\"'"))]


def _read_one(text: str) -> str:
    name = _REF_PREFIX.sub("", text)
    name = re.sub(r"(?<!\d)\.[*+]|(?<=/)$", "*", name)  # `release.*` and `release/`, but `v1.*` is a glob
    if not name or name in ("HEAD", "@") or re.search(r"^[!/]|[~^:\\$()<>]|\.\.|\]\+", name):
        fix = "Write its name or a glob, as in [main, release/*]."
        raise Problem(f"{text:.80} would match no branch.", fix)
    return name


Branches = Annotated[Pattern, checked_by(read_branches)]
