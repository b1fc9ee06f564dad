"""A file of a plugin, read within limits, and the values in it with their positions."""

import json
import os
import re
import stat
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from plugsmith import jsontext
from plugsmith.jsontext import JsonNode, Place

MAX_BYTES = 2_000_000
BOM = "\ufeff"


@dataclass(frozen=True)
class Span:
    """A stretch of a file's text."""

    source: "Source"
    start: int = 0
    end: int = 0


@dataclass(frozen=True)
class ParseError:
    """Why a file could not be read, and where reading stopped."""

    what: str
    offset: int = 0


@dataclass(frozen=True, eq=False)
class Source:
    """`text` encodes back to the very bytes of the file, with `surrogateescape`."""

    path: Path
    text: str = ""
    unreadable: str = ""

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def find(self, word: str, start: int = 0, end: int | None = None) -> Span | None:
        at = self.text.find(word, start, end)
        return Span(self, at, at + len(word)) if at >= 0 else None


def read_source(path: Path) -> Source:
    try:
        if not stat.S_ISREG(path.stat().st_mode):  # opening a pipe would wait for ever
            return Source(path, unreadable="is not a regular file")
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        return Source(path, unreadable=f"cannot be read ({error.strerror})")
    if len(data) > MAX_BYTES:
        return Source(path, unreadable=f"is larger than {MAX_BYTES // 10**6} MB")
    return Source(path, data.decode("utf-8", "surrogateescape"))


Reader = Callable[[Path], Source]


def list_folder(folder: Path) -> list[os.DirEntry[str]]:
    """A folder's entries by name; none if it cannot be listed."""
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except (OSError, ValueError):
        return []


@dataclass(frozen=True, eq=False)
class Value:
    """A value in JSON or frontmatter. Any key may be asked of any part: what is not there is false."""

    source: Source
    node: JsonNode
    place: Place = ()
    present: bool = True

    def __bool__(self) -> bool:
        return self.present

    def __getitem__(self, key: str) -> "Value":
        if key in self.entries:
            return self.entries[key]
        return Value(self.source, self.node, (*self.place, key), present=False)

    @property
    def value(self) -> Any:
        return self.node.value if self.present else None

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ""

    @cached_property
    def entries(self) -> dict[str, "Value"]:
        return {str(part.node.key): part for part in self._children(dict)}

    @cached_property
    def items(self) -> list["Value"]:
        return self._children(list)

    @property
    def each(self) -> list["Value"]:
        """The items of a list, or the one value that stands in its place."""
        return self.items if isinstance(self.value, list) or not self else [self]

    @property
    def span(self) -> Span:
        """The value with its key; for a missing value, the part around it."""
        return Span(self.source, self.node.head, self.node.end)

    def find(self, word: str) -> Span:
        """Where `word` stands in the value, or all of it if the file spells the word in another way."""
        return self.source.find(word, self.node.start, self.node.end) or self.span

    def _children(self, kind: type) -> list["Value"]:
        children = self.node.children if isinstance(self.value, kind) else []
        return [Value(self.source, child, (*self.place, child.key)) for child in children]


def nothing(source: Source) -> Value:
    return Value(source, JsonNode(None, 0, 0, 0), present=False)


@dataclass(frozen=True, eq=False)
class JsonFile:
    """`top` is false if the file is missing, unreadable or has a parse_error."""

    source: Source
    top: Value
    parse_error: ParseError | None = None


def read_json(path: Path, read: Reader = read_source) -> JsonFile:
    source = read(path) if os.path.lexists(path) else Source(path)
    if source.unreadable or not os.path.lexists(path):
        return JsonFile(source, nothing(source))
    try:
        return JsonFile(source, Value(source, jsontext.parse(source.text)))
    except json.JSONDecodeError as error:
        what = "is not UTF-8 text" if "\0" in source.text else f"is not valid JSON: {error.msg.removesuffix(' at')}"
        return JsonFile(source, nothing(source), ParseError(what, error.pos))
