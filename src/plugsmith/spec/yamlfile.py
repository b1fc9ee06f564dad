"""Read a user's YAML: bounded, with the line of every value, and with scalars kept as they were typed.

`1.10` and `no` stay text here; the models turn text into a number or a boolean only where one is expected.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from plugsmith.errors import UserError
from plugsmith.jsontext import Place as Place

MAX_BYTES = 2_000_000
MAX_DEPTH = 32
MAX_VALUES = 100_000  # this and the next are counted with aliases expanded
MAX_CHARACTERS = 4_000_000
_TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep."
_USUAL_FIX = "Check the indentation, and quote a value that holds `: ` or starts with one of * & ! % @ { [."
_JSON_SCALAR = re.compile(r"true|false|-?(0|[1-9]\d{0,14})(\.\d{0,14}[1-9])?", re.IGNORECASE | re.ASCII)
# What the eye misses, and the parser does not name.
_SLIPS = {
    r"^ *\t": "There is a tab here. Indent with spaces.",
    "\xa0": "There is a no-break space here, as in text copied from a web page. Type a plain space.",
    "^```": "Remove the Markdown fence.",
    "^<<<<<<<|^=======": "Resolve the merge conflict.",
    r'"[^"]*\\': "In double quotes a backslash starts an escape. Put a pattern or a Windows path in single quotes.",
}


class Unquoted(str):
    """A scalar that was written without quotes, for the few readers that want YAML's own types."""


def typed(value: Any) -> Any:
    """An unquoted `true` or `5` becomes a JSON value; `1.10` and `007`, which would change, stay text."""
    if isinstance(value, dict):
        return {key: typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [typed(item) for item in value]
    if isinstance(value, Unquoted) and _JSON_SCALAR.fullmatch(value):
        return json.loads(value.lower())
    return value


@dataclass(frozen=True)
class Document:
    """Data, and a way to say where a part of it came from."""

    data: Any
    name: str
    lines: dict[Place, int] = field(default_factory=dict)

    def where(self, place: Place = ()) -> str:
        """`file:line` of the value at `place`, or of the nearest one around it."""
        for end in range(len(place), -1, -1):
            if line := self.lines.get(tuple(key_form(part) for part in place[:end])):
                return f"{self.name}:{line}"
        return self.name

    def spell(self, key: str) -> str:
        """How the user would give `key`."""
        return f"`{key}:`"


def key_form(key: str | int) -> str | int:
    """`Argument-Hint` and `argument_hint` are one key."""
    return key.strip().lower().replace("-", "_") if isinstance(key, str) else key


def read(path: Path, name: str | None = None) -> Document:
    name = name or str(path)
    return parse(read_bytes(path, name), name)


def read_bytes(path: Path, name: str) -> bytes:
    """No more of the file than `parse` needs in order to refuse it."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"cannot be read: {error.strerror}.", where=name, fix="Check the path.") from None


def parse(source: bytes | str, name: str) -> Document:
    if len(source) > MAX_BYTES:
        raise UserError(f"is larger than {MAX_BYTES // 10**6} MB.", where=name, fix="Move long texts into files.")
    try:
        builder = _Builder(yaml.parse(source, Loader=yaml.CBaseLoader), name)
        return Document(builder.document(), name, builder.lines)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, source, name) from None
    except yaml.reader.ReaderError as error:
        line = len((source.encode() if isinstance(source, str) else source)[: error.position + 1].splitlines())
        what = "is not UTF-8 text, or holds a control character."
        raise UserError(what, where=f"{name}:{line}", fix="Save it as UTF-8.") from None


def refuse_empty(document: Document) -> Document:
    """For a file whose emptiness would switch rules off, and is more likely an accident than meant."""
    if document.data is None:
        fix = "Restore it. If it is meant to hold nothing, write `format: 1` in it."
        raise UserError("is empty.", where=document.name, fix=fix)
    return document


def _syntax_error(error: yaml.MarkedYAMLError, source: bytes | str, name: str) -> UserError:
    line = error.problem_mark.line if error.problem_mark else 0
    where = f"{name}:{line + 1}"
    if "nesting depth" in str(error.problem):  # the scanner reads ahead, and can meet its own limit before ours
        return UserError(_TOO_DEEP, where=where, fix="Flatten it.")
    raw = source.encode() if isinstance(source, str) else source
    nearby = b"\n".join(raw.splitlines()[max(line - 2, 0) : line + 1]).decode(errors="replace")
    fix = next((fix for pattern, fix in _SLIPS.items() if re.search(pattern, nearby, re.MULTILINE)), _USUAL_FIX)
    began = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
    return UserError(f"is not valid YAML: {error.problem}{began}.", where=where, fix=fix)


class _Builder:
    """Builds from events, because PyYAML's composer has no limits and lets the last duplicate key win."""

    def __init__(self, events: Iterator[Any], name: str) -> None:
        self.events, self.name = events, name
        self.lines: dict[Place, int] = {}
        self.anchors: dict[str, tuple[Any, int, int, int]] = {}
        self.values = self.characters = self.deepest = 0

    def document(self) -> Any:
        data = None
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                self.lines.setdefault((), event.start_mark.line + 1)  # type: ignore[union-attr]
                found = self.value(event, ())
                if found is not None and data is not None:
                    raise self.error(event, "holds a second YAML document.", "Remove the `---` line above.")
                data = data if found is None else found
        return data

    def value(self, event: Any, place: Place) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                what = f"*{event.anchor} is read as a YAML alias, and nothing above defines it."
                raise self.error(event, what, "Put the value in quotes.")
            data, values, characters, height = self.anchors[event.anchor]
            self.count(event, values, characters, len(place) + height)
            return data
        if event.tag:
            raise self.error(event, f"{event.tag} is read as a YAML tag.", "Put the value in quotes.")
        values, characters, deepest, self.deepest = self.values, self.characters, self.deepest, 0
        self.count(event, 1, len(getattr(event, "value", "")), len(place))
        if isinstance(event, yaml.ScalarEvent):
            data = event.value if event.style else None if event.value in ("", "~", "null") else Unquoted(event.value)
        else:
            data = self.items(place) if isinstance(event, yaml.SequenceStartEvent) else self.entries(place)
        if event.anchor:
            size = (self.values - values, self.characters - characters, self.deepest - len(place))
            self.anchors[event.anchor] = (data, *size)
        self.deepest = max(self.deepest, deepest)
        return data

    def items(self, place: Place) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            self.lines[*place, len(items)] = event.start_mark.line + 1
            item = self.value(event, (*place, len(items)))
            if item is not None or event.value:  # a `-` with nothing after it is no item; `~` is a word
                items.append(Unquoted(event.value) if item is None else item)
        return items

    def entries(self, place: Place) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self.error(event, "has a key that is not text.", "Put a value that starts with { or [ in quotes.")
            key, inner = event.value, (*place, key_form(event.value))
            if key in entries:
                what = f"the key {key} is already on line {self.lines[inner]}."
                raise self.error(event, what, "Join the two, or remove one.")
            self.lines[inner] = event.start_mark.line + 1  # type: ignore[union-attr]
            self.count(event, 0, len(key), len(place))
            entries[key] = self.value(next(self.events), inner)
            if key == "<<":
                sources = entries.pop(key)
                for source in sources if isinstance(sources, list) else [sources]:
                    if not isinstance(source, dict):
                        raise self.error(event, "<< merges only mappings.", "Give it the alias of a mapping.")
                    merged = source | merged
        return merged | entries

    def count(self, event: Any, values: int, characters: int, depth: int) -> None:
        self.values += values
        self.characters += characters
        self.deepest = max(self.deepest, depth)
        if depth > MAX_DEPTH:
            raise self.error(event, _TOO_DEEP, "Flatten it.")
        if self.values > MAX_VALUES or self.characters > MAX_CHARACTERS:
            what = f"is too large: over {MAX_VALUES:,} values or {MAX_CHARACTERS:,} characters with aliases expanded."
            raise self.error(event, what, "Split it, or use fewer aliases.")

    def error(self, event: Any, what: str, fix: str) -> UserError:
        return UserError(what, where=f"{self.name}:{event.start_mark.line + 1}", fix=fix)
