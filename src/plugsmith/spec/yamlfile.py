"""Reads a user's YAML within size limits, and records the line of every value.

Scalars are kept as they were typed, so `1.10` and `no` stay text. The models turn text into a
number or a boolean only where they expect one.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from plugsmith.errors import UserError
from plugsmith.jsontext import Place as Place

MAX_BYTES = 2_000_000
MAX_DEPTH = 32
MAX_VALUES = 100_000  # this and the next are counted with aliases expanded
MAX_CHARACTERS = 4_000_000
_TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep."
_USUAL_FIX = "Check the indentation, and quote a value that holds `: ` or starts with one of * & ! % @ { [."
# A boolean, or a number that JSON would write back with the same digits.
_JSON_SCALAR = re.compile(
    r"true | false | -? (0|[1-9]\d{0,14}) (\.\d{0,14}[1-9])?",
    re.IGNORECASE | re.ASCII | re.VERBOSE,
)
# Mistakes that are hard to see and that the parser does not name, each with its fix.
_FIX_BY_PATTERN = {
    r"^ *\t": "There is a tab here. Indent with spaces.",
    "\xa0": "There is a no-break space here, as in text copied from a web page. Type a plain space.",
    "^```": "Remove the Markdown fence.",
    "^<<<<<<<|^=======": "Resolve the merge conflict.",
    r'"[^"]*\\': "In double quotes a backslash starts an escape. Put a pattern or a Windows path in single quotes.",
}


class Unquoted(str):
    """A scalar that was written without quotes, for the few readers that want YAML's own types."""


def typed(value: Any) -> Any:
    """An unquoted `true` or `5` becomes a JSON value. `1.10` and `007` would change, and stay text."""
    if isinstance(value, dict):
        return {key: typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [typed(item) for item in value]
    if isinstance(value, Unquoted) and _JSON_SCALAR.fullmatch(value):
        return json.loads(value.lower())
    return value


@dataclass(frozen=True)
class Document:
    """The data of a file, with the line on which each value stands. `name` is used in messages."""

    data: Any
    name: str
    lines: dict[Place, int] = field(default_factory=dict)

    def where(self, place: Place = ()) -> str:
        """`file:line` of the value at `place`, or of the nearest one around it."""
        for end in range(len(place), -1, -1):
            line = self.lines.get(tuple(map(key_form, place[:end])))
            if line:
                return f"{self.name}:{line}"
        return self.name

    def spell(self, key: str) -> str:
        """How the user would give `key`. The document that holds a command's flags overrides this."""
        return f"`{key}:`"


def key_form(key: str | int) -> str | int:
    """The one spelling of a key: `Argument-Hint` gives `argument_hint`."""
    return key.strip().lower().replace("-", "_") if isinstance(key, str) else key


def read(path: Path, name: str | None = None) -> Document:
    name = name or str(path)
    return parse(read_bytes(path, name), name)


def read_bytes(path: Path, name: str) -> bytes:
    """The file's bytes. Of a file that is too large, only enough for `parse` to refuse it."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"cannot be read: {error.strerror}.", where=name, fix="Check the path.") from None


def parse(source: bytes | str, name: str) -> Document:
    if len(source) > MAX_BYTES:
        raise UserError(
            f"is larger than {MAX_BYTES // 10**6} MB.",
            where=name,
            fix="Move long texts into files.",
        )
    if isinstance(source, str):
        source = source.encode(errors="surrogatepass")
    try:
        builder = _DataBuilder(yaml.parse(source, Loader=yaml.CBaseLoader), name)
        return Document(builder.build(), name, builder.lines)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, source, name) from None
    except yaml.reader.ReaderError as error:
        line = len(source[: error.position + 1].splitlines())
        what = "is not UTF-8 text, or holds a control character."
        raise UserError(what, where=f"{name}:{line}", fix="Save it as UTF-8.") from None


def refuse_empty(document: Document) -> Document:
    """An empty file would switch every rule off, and is more likely an accident than meant."""
    if document.data is None:
        fix = "Restore it. If it is meant to hold nothing, write `format: 1` in it."
        raise UserError("is empty.", where=document.name, fix=fix)
    return document


def _syntax_error(error: yaml.MarkedYAMLError, source: bytes, name: str) -> UserError:
    line = error.problem_mark.line if error.problem_mark else 0
    where = f"{name}:{line + 1}"
    # The scanner reads ahead, and so it can meet its own limit on depth before we meet ours.
    if "nesting depth" in str(error.problem):
        return UserError(_TOO_DEEP, where=where, fix="Flatten it.")
    what = f"is not valid YAML: {error.problem}"
    if error.context_mark:
        what += f" ({error.context} from line {error.context_mark.line + 1})"
    nearby = b"\n".join(source.splitlines()[max(line - 2, 0) : line + 1])
    return UserError(f"{what}.", where=where, fix=_suggest_fix(nearby.decode(errors="replace")))


def _suggest_fix(lines: str) -> str:
    for pattern, fix in _FIX_BY_PATTERN.items():
        if re.search(pattern, lines, re.MULTILINE):
            return fix
    return _USUAL_FIX


class _Anchor(NamedTuple):
    """A value with an `&anchor`, and how much each `*alias` of it adds to the document."""

    data: Any
    values: int
    characters: int
    levels: int


class _DataBuilder:
    """Builds data from the parser's events.

    PyYAML's own loader has no limits, and lets the last of two equal keys win without a word.
    """

    def __init__(self, events: Iterator[Any], name: str) -> None:
        self.events = events
        self.name = name
        self.lines: dict[Place, int] = {}
        self.anchors: dict[str, _Anchor] = {}
        self.values = 0
        self.characters = 0
        self.deepest = 0  # within the value that is being built

    def build(self) -> Any:
        """The data of the one document. Empty documents, as after a closing `---`, are ignored."""
        data = None
        for event in self.events:
            if not isinstance(event, yaml.NodeEvent):
                continue
            self.lines.setdefault((), _line_of(event))
            document = self._value(event, ())
            if document is None:
                continue
            if data is not None:
                what = "holds a second YAML document."
                raise self._error(event, what, "Remove the `---` line above.")
            data = document
        return data

    def _value(self, event: Any, place: Place) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, place)
        if event.tag:
            what = f"{event.tag} is read as a YAML tag."
            raise self._error(event, what, "Put the value in quotes.")
        if not event.anchor:
            return self._content(event, place)

        values, characters, deepest = self.values, self.characters, self.deepest
        self.deepest = 0
        data = self._content(event, place)
        self.anchors[event.anchor] = _Anchor(
            data,
            values=self.values - values,
            characters=self.characters - characters,
            levels=self.deepest - len(place),
        )
        self.deepest = max(self.deepest, deepest)
        return data

    def _alias(self, event: Any, place: Place) -> Any:
        if event.anchor not in self.anchors:
            what = f"*{event.anchor} is read as a YAML alias, and nothing above defines it."
            raise self._error(event, what, "Put the value in quotes.")
        anchor = self.anchors[event.anchor]
        self._count(event, anchor.values, anchor.characters, len(place) + anchor.levels)
        return anchor.data

    def _content(self, event: Any, place: Place) -> Any:
        self._count(event, 1, len(getattr(event, "value", "")), len(place))
        if isinstance(event, yaml.SequenceStartEvent):
            return self._list(place)
        if isinstance(event, yaml.MappingStartEvent):
            return self._mapping(place)
        if event.style:
            return event.value
        if event.value in ("", "~", "null"):
            return None
        return Unquoted(event.value)

    def _list(self, place: Place) -> list[Any]:
        items: list[Any] = []
        for event in self._events_inside():
            item_place = (*place, len(items))
            self.lines[item_place] = _line_of(event)
            item = self._value(event, item_place)
            if item is not None:
                items.append(item)
            elif getattr(event, "value", ""):
                # In a list `~` is the home folder. A `-` with nothing after it is no item.
                items.append(Unquoted(event.value))
        return items

    def _mapping(self, place: Place) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for event in self._events_inside():
            if not isinstance(event, yaml.ScalarEvent):
                fix = "Put a value that starts with { or [ in quotes."
                raise self._error(event, "has a key that is not text.", fix)
            key = event.value
            entry_place = (*place, key_form(key))
            if key in entries:
                what = f"the key {key} is already on line {self.lines[entry_place]}."
                raise self._error(event, what, "Join the two, or remove one.")
            self.lines[entry_place] = _line_of(event)
            self._count(event, 0, len(key), len(place))
            value = self._value(next(self.events), entry_place)
            if key == "<<":
                merged = self._merge(event, value) | merged
            else:
                entries[key] = value
        return merged | entries

    def _merge(self, event: Any, value: Any) -> dict[str, Any]:
        """The entries that a `<<` key brings in. Of several mappings, an earlier one wins."""
        mappings = value if isinstance(value, list) else [value]
        merged: dict[str, Any] = {}
        for mapping in mappings:
            if not isinstance(mapping, dict):
                fix = "Give it the alias of a mapping."
                raise self._error(event, "<< merges only mappings.", fix)
            merged = mapping | merged
        return merged

    def _events_inside(self) -> Iterator[Any]:
        """The next events, up to the end of the list or mapping that is being built."""
        return takewhile(lambda event: not isinstance(event, yaml.CollectionEndEvent), self.events)

    def _count(self, event: Any, values: int, characters: int, depth: int) -> None:
        self.values += values
        self.characters += characters
        self.deepest = max(self.deepest, depth)
        if depth > MAX_DEPTH:
            raise self._error(event, _TOO_DEEP, "Flatten it.")
        if self.values > MAX_VALUES or self.characters > MAX_CHARACTERS:
            limits = f"{MAX_VALUES:,} values or {MAX_CHARACTERS:,} characters"
            what = f"is too large: over {limits} with aliases expanded."
            raise self._error(event, what, "Split it, or use fewer aliases.")

    def _error(self, event: Any, what: str, fix: str) -> UserError:
        return UserError(what, where=f"{self.name}:{_line_of(event)}", fix=fix)


def _line_of(event: Any) -> int:
    return int(event.start_mark.line) + 1
