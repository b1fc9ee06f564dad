"""Compares an object with the keys that the host takes, and finds the known word behind a misspelt one."""

import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches

from plugsmith.check.rule import Violation, quote
from plugsmith.host.shapes import Shape
from plugsmith.host.source import Value


def find_shape_violations(part: Value, shapes: Mapping[str, Shape], noun: str) -> Iterator[Violation]:
    """Find missing keys, and values of the wrong kind. `noun` names the object in messages, as in "This hook"."""
    if not isinstance(part.value, dict):
        yield Violation(part.span, f"{noun} is not an object.")
        return
    for key, shape in shapes.items():
        value = part[key]
        if not value and shape.required:
            yield Violation(part.span, f"{noun} has no `{key}`.", f"Add `{key}`: {shape.expected}.")
        elif value and not shape.fits(value.value):
            yield Violation(value.span, f"`{key}` has a value that the host refuses.", f"Make it {shape.expected}.")


def normalize_word(word: str) -> str:
    return re.sub(r"[\s_-]", "", word).lower()


def same_word(word: str, known: Iterable[str]) -> str | None:
    """Return the known word that differs only in letter case and separators."""
    return {normalize_word(each): each for each in known}.get(normalize_word(word))


def near_word(word: str, known: Iterable[str], cutoff: float = 0.8) -> str | None:
    """Return the known word that is most like this one, if any is close."""
    by_normal_form = {normalize_word(each): each for each in known}
    matches = get_close_matches(normalize_word(word[:60]), by_normal_form, n=1, cutoff=cutoff)
    if not matches:
        return None
    return by_normal_form[matches[0]]


def did_you_mean(word: str, known: Iterable[str]) -> str:
    near = near_word(word, known)
    return f"Did you mean {quote(near)}?" if near else ""
