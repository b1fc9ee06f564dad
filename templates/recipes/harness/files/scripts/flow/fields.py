"""Reads a model's JSON strictly. Each refusal names the field at fault, as in `items[2].pass`."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from fractions import Fraction

from . import exact
from .refusal import Refusal, suggest
from .text import one_line, printable


@dataclass(frozen=True)
class _NumberText:
    """A number as it was written, so that no float ever rounds it."""

    text: str


@dataclass(frozen=True)
class Field:
    """A value in a reply, with its place. Each method returns it as one type, or raises Refusal."""

    value: object
    path: str = ""

    def refusal(self, what: str, fix: str) -> Refusal:
        return Refusal(f"{self.path or 'The reply'} {what}.", fix)

    def _wrong_type(self, expected: str) -> Refusal:
        return self.refusal(f"is {_describe(self.value)}", f"Give {expected}.")

    def record(self, *required: str, optional: Collection[str] = ()) -> dict[str, Field]:
        """Read an object with these keys. An optional key that is null or empty is left out."""
        known = [*required, *optional]
        if not isinstance(self.value, dict):
            raise self._wrong_type(f"an object with the keys {', '.join(known)}")
        fields = {}
        for key, value in self.value.items():
            if key not in known:
                raise self.refusal(f"has the unknown key {key!r:.60}", suggest(key, known))
            if key in required or value not in (None, "", []):
                fields[key] = Field(value, f"{self.path}.{key}".lstrip("."))
        missing = [key for key in required if key not in fields]
        if missing:
            raise self.refusal(f"lacks {', '.join(missing)}", f"Give all of: {', '.join(required)}.")
        return fields

    def entries(self) -> list[Field]:
        if not isinstance(self.value, list):
            raise self._wrong_type("a list, [] for none")
        return [Field(value, f"{self.path}[{index}]") for index, value in enumerate(self.value)]

    def nonempty_entries(self) -> list[Field]:
        if not isinstance(self.value, list) or not self.value:
            raise self._wrong_type("a list of at least one")
        return self.entries()

    def text(self) -> str:
        if not isinstance(self.value, str) or not printable(self.value):
            raise self._wrong_type("text that is not empty")
        return printable(self.value)

    def line(self) -> str:
        return one_line(self.text())

    def one_of(self, words: Collection[str]) -> str:
        """Read one of these words. `Missing logic` and `missing_logic` count as `missing-logic`."""
        word = re.sub("[ _]", "-", self.line().lower())
        if word not in words:
            raise self.refusal(f"is {_describe(self.value)}", suggest(word, words))
        return word

    def boolean(self) -> bool:
        if not isinstance(self.value, bool):
            raise self._wrong_type("true or false, without quotes")
        return self.value

    def proportion(self) -> Fraction:
        if isinstance(self.value, _NumberText):
            number = exact.parse(self.value.text)
            if number is not None and 0 <= number <= 1:
                return number
        raise self._wrong_type("a number from 0 to 1, such as 0.75, without quotes")


def parse_reply(text: str) -> Field:
    """Parse one JSON value, with or without the code fence that models like to put around it."""
    text = text.strip()
    if text.startswith("```") and text.endswith("```"):
        text = text.partition("\n")[2].rstrip("`")
    try:
        value = json.loads(
            text,
            parse_float=_NumberText,
            parse_int=_NumberText,
            parse_constant=_NumberText,  # NaN is refused later, when its field can be named
            object_pairs_hook=_build_object,
        )
    except json.JSONDecodeError as error:
        what = f"The reply is not JSON: {error.msg} (line {error.lineno}, column {error.colno})."
        raise Refusal(what, "Give one JSON object and nothing around it.") from None
    except RecursionError:
        fix = "No reply has more than three levels."
        raise Refusal("The reply is nested too deeply.", fix) from None
    return Field(value)


def find_duplicate(values: Iterable[str]) -> str | None:
    earlier = set()
    for value in values:
        if value in earlier:
            return value
        earlier.add(value)
    return None


def _build_object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    key = find_duplicate(key for key, _ in pairs)
    if key is not None:
        raise Refusal(f"The reply has the key {key!r:.60} twice in one object.", "Give it once.")
    return dict(pairs)


def _describe(value: object) -> str:
    if isinstance(value, _NumberText):
        return value.text[:60]
    if value == []:
        return "empty"
    if isinstance(value, list):
        return "a list"
    if isinstance(value, dict):
        return "an object"
    return printable(json.dumps(value, ensure_ascii=False)[:60])
