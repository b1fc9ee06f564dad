"""The error for a command that cannot be carried out."""

from __future__ import annotations

import difflib
from collections.abc import Collection


class Refusal(Exception):
    """The input was wrong, or came at the wrong step. Nothing has been written."""

    def __init__(self, what: str, fix: str) -> None:
        super().__init__(f"{what}\n{fix}")


def suggest(word: str, known: Collection[str]) -> str:
    """Return a sentence that names the known word closest to a wrong one, or else all of them."""
    closest = difflib.get_close_matches(word[:80], known, n=1)
    if closest:
        return f"Did you mean {closest[0]}?"
    return f"Use one of: {', '.join(known)}."
