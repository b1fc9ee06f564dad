"""Compares an object with the keys that the host takes, and suggests a known word for an unknown one."""

from collections.abc import Iterable, Iterator, Mapping

from plugsmith.check.rule import Violation, quote
from plugsmith.host.shapes import Shape
from plugsmith.host.source import Value
from plugsmith.words import near_word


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


def did_you_mean(word: str, known: Iterable[str]) -> str:
    near = near_word(word, known)
    return f"Did you mean {quote(near)}?" if near else ""
