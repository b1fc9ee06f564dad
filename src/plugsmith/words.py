"""Finds the known word behind a misspelt one, and puts counts, lists and long texts into messages."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

_MAX_COMPARED = 100  # characters; comparing a long text with every known word would be slow


def normalize_word(word: str) -> str:
    """`On-Failure` and `on_failure` both give `onfailure`."""
    return re.sub(r"[\s_-]", "", word).lower()


def same_word(word: str, known: Iterable[str]) -> str | None:
    """Return the known word that differs only in letter case and separators."""
    return {normalize_word(each): each for each in known}.get(normalize_word(word))


def near_word(word: str, known: Iterable[str], cutoff: float = 0.8) -> str | None:
    """Return the known word that is most like this one. `cutoff` is the least likeness, from 0 to 1."""
    by_normal_form = {normalize_word(each): each for each in known}
    matches = get_close_matches(normalize_word(word[:_MAX_COMPARED]), by_normal_form, n=1, cutoff=cutoff)
    if not matches:
        return None
    return by_normal_form[matches[0]]


def counted(number: int, noun: str) -> str:
    """Give "1 error" or "2 errors"."""
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"


def list_some(names: Sequence[str], limit: int) -> str:
    """With a limit of 2, five names give "a, b and 3 more"."""
    text = ", ".join(names[:limit])
    if len(names) > limit:
        text += f" and {len(names) - limit} more"
    return text


def cut(text: str, limit: int) -> str:
    """Cut a text that is longer than `limit`, and end it with an ellipsis."""
    if len(text) <= limit:
        return text
    return text[: limit - 1] + "…"
