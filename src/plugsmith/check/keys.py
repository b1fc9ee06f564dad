"""Comparing an object with the keys that the host takes."""

import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches

from plugsmith.check.rule import Violation, quote
from plugsmith.host.shapes import Shape
from plugsmith.host.source import Value


def find_shape_violations(part: Value, shapes: Mapping[str, Shape], noun: str) -> Iterator[Violation]:
    """Required keys that are missing, and values of the wrong kind."""
    if not isinstance(part.value, dict):
        yield Violation(part.span, f"{noun} is not an object.")
        return
    for key, shape in shapes.items():
        if not part[key] and shape.required:
            yield Violation(part.span, f"{noun} has no `{key}`.", f"Add `{key}`: {shape.expected}.")
        elif part[key] and not shape.fits(part[key].value):
            yield Violation(part[key].span, f"`{key}` has a value that the host refuses.", f"Make it {shape.expected}.")


def normalize_word(word: str) -> str:
    return re.sub(r"[\s_-]", "", word).lower()


def same_word(word: str, known: Iterable[str]) -> str | None:
    """The known word that differs only in letter case and separators."""
    return {normalize_word(each): each for each in known}.get(normalize_word(word))


def near_word(word: str, known: Iterable[str], cutoff: float = 0.8) -> str | None:
    by_folded = {normalize_word(each): each for each in known}
    return next((by_folded[each] for each in get_close_matches(normalize_word(word[:60]), by_folded, 1, cutoff)), None)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    near = near_word(word, known)
    return f"Did you mean {quote(near)}?" if near else ""
