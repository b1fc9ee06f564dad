"""Strict reading of a model's JSON. Each refusal names the field, as in `items[2].pass`."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from fractions import Fraction

from . import exact
from .refusal import Refusal, choices
from .text import one_line, printable


@dataclass(frozen=True)
class _Number:
    """A number as it was written, so that no float ever rounds it."""

    text: str


@dataclass(frozen=True)
class Field:
    value: object
    path: str = ""

    def refuse(self, what: str, fix: str) -> Refusal:
        return Refusal(f"{self.path or 'The reply'} {what}.", fix)

    def _wrong(self, expected: str) -> Refusal:
        return self.refuse(f"is {_describe(self.value)}", f"Give {expected}.")

    def record(self, *required: str, optional: Collection[str] = ()) -> dict[str, Field]:
        """An object with these keys. An optional key that is null or empty counts as absent."""
        known = [*required, *optional]
        if not isinstance(self.value, dict):
            raise self._wrong(f"an object with the keys {', '.join(known)}")
        for key in self.value:
            if key not in known:
                raise self.refuse(f"has the unknown key {key!r:.60}", choices(key, known))
        if missing := [key for key in required if key not in self.value]:
            raise self.refuse(f"lacks {', '.join(missing)}", f"Give all of: {', '.join(required)}.")
        return {
            key: Field(value, f"{self.path}.{key}".lstrip("."))
            for key, value in self.value.items()
            if key in required or value not in (None, "", [])
        }

    def each(self, may_be_empty: bool = True) -> list[Field]:
        if not isinstance(self.value, list) or not (self.value or may_be_empty):
            raise self._wrong("a list, [] for none" if may_be_empty else "a list of at least one")
        return [Field(value, f"{self.path}[{index}]") for index, value in enumerate(self.value)]

    def text(self) -> str:
        if not isinstance(self.value, str) or not printable(self.value):
            raise self._wrong("text that is not empty")
        return printable(self.value)

    def line(self) -> str:
        return one_line(self.text())

    def word(self, known: Collection[str]) -> str:
        word = re.sub("[ _]", "-", self.line().lower())
        if word not in known:
            raise self.refuse(f"is {_describe(self.value)}", choices(word, known))
        return word

    def boolean(self) -> bool:
        if not isinstance(self.value, bool):
            raise self._wrong("true or false, without quotes")
        return self.value

    def share(self) -> Fraction:
        value = exact.parse(self.value.text) if isinstance(self.value, _Number) else None
        if value is None or not 0 <= value <= 1:
            raise self._wrong("a number from 0 to 1, such as 0.75, without quotes")
        return value


def parse_reply(text: str) -> Field:
    """One JSON value. The code fence that models like to put around it is no fault."""
    text = text.strip()
    if text.startswith("```") and text.endswith("```"):
        text = text.partition("\n")[2].rstrip("`")
    try:
        numbers = _Number  # NaN and Infinity too: they are refused where their field is known
        return Field(
            json.loads(text, parse_float=numbers, parse_int=numbers, parse_constant=numbers, object_pairs_hook=_object)
        )
    except json.JSONDecodeError as error:
        what = f"The reply is not JSON: {error.msg} (line {error.lineno}, column {error.colno})."
        raise Refusal(what, "Give one JSON object and nothing around it.") from None
    except RecursionError:
        raise Refusal("The reply is nested too deeply.", "No reply has more than three levels.") from None


def repeated(values: Iterable[str]) -> str | None:
    seen = set()
    for value in values:
        if value in seen:
            return value
        seen.add(value)
    return None


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if (key := repeated(key for key, _ in pairs)) is not None:
        raise Refusal(f"The reply has the key {key!r:.60} twice in one object.", "Give it once.")
    return dict(pairs)


def _describe(value: object) -> str:
    if isinstance(value, _Number):
        return value.text[:60]
    if isinstance(value, list):
        return "a list" if value else "empty"
    return "an object" if isinstance(value, dict) else printable(json.dumps(value, ensure_ascii=False)[:60])
