"""The one error: the input or the moment was wrong, and the run is as it was."""

from __future__ import annotations

import difflib
from collections.abc import Collection


class Refusal(Exception):
    def __init__(self, what: str, fix: str) -> None:
        super().__init__(f"{what}\n{fix}")


def choices(word: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(word[:80], known, n=1)
    return f"Did you mean {close[0]}?" if close else f"Use one of: {', '.join(known)}."
