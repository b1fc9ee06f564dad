"""Reads a plugin's file within a size limit, and gives each value in it a position for messages."""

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
from plugsmith.errors import shown
from plugsmith.jsontext import JsonNode, Place

MAX_BYTES = 2_000_000
BOM = "\ufeff"

# Where the parser would only say "Expecting value", the text at that place often shows why.
_JSON_MISTAKES = {
    "//|/\\*|#": "JSON has no comments",
    "```": "a Markdown fence is left in it",
    "<<<<<<<|=======": "a merge conflict is left in it",
    "\xa0": "there is a no-break space here, as in text copied from a web page",
    "['\u2018\u201c\u201e]": "text needs straight double quotes",
    "True|False|None": "true, false and null are written in lower case",
}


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
    """A file's text, which encodes back to the very same bytes with `surrogateescape`.

    If the file could not be read, `unreadable` says why.
    """

    path: Path
    text: str = ""
    unreadable: str = ""

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and the column of an offset, both counted from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def where(self, offset: int) -> str:
        """`file:line` of an offset, for a message."""
        line, _ = self.position(offset)
        return f"{shown(self.path)}:{line}"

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
    """A folder's entries, sorted by name. A folder that cannot be listed has none."""
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except (OSError, ValueError):
        return []


def path_inside(root: Path, relative: str) -> Path | None:
    """`root / relative`, or None if that leads out of `root` or cannot be a file's name."""
    path = Path(os.path.normpath(root / relative))
    if relative.isprintable() and path.is_relative_to(root):
        return path
    return None


@dataclass(frozen=True, eq=False)
class Value:
    """A value in JSON or frontmatter, with its position.

    No lookup fails: `manifest["author"]["name"].text` is "" if anything on the way is missing or
    has another type. A missing value is false, and every other is true, even `0` or `null`.
    """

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
        if not self.present:
            return []
        return self.items if isinstance(self.value, list) else [self]

    @property
    def span(self) -> Span:
        """Where the value stands, with its key. For a missing value, it is the object around it."""
        return Span(self.source, self.node.head, self.node.end)

    def find(self, word: str) -> Span:
        """Where `word` stands in the value. If the file has it escaped, this is the whole value."""
        return self.source.find(word, self.node.start, self.node.end) or self.span

    def _children(self, kind: type) -> list["Value"]:
        children = self.node.children if isinstance(self.value, kind) else []
        return [Value(self.source, child, (*self.place, child.key)) for child in children]


def nothing(source: Source) -> Value:
    """A missing value, for a file that has none."""
    return Value(source, JsonNode(None, 0, 0, 0), present=False)


@dataclass(frozen=True, eq=False)
class JsonFile:
    """`top` is its outermost value, which is false if the file is missing or cannot be read."""

    source: Source
    top: Value
    parse_error: ParseError | None = None


def read_json(path: Path, read: Reader = read_source) -> JsonFile:
    if not os.path.lexists(path):
        source = Source(path)
        return JsonFile(source, nothing(source))
    source = read(path)
    if source.unreadable:
        return JsonFile(source, nothing(source))
    try:
        return JsonFile(source, Value(source, jsontext.parse(source.text)))
    except json.JSONDecodeError as error:
        return JsonFile(source, nothing(source), ParseError(_describe_error(error), error.pos))


def _describe_error(error: json.JSONDecodeError) -> str:
    if "\0" in error.doc:  # as in UTF-16
        return "is not UTF-8 text"
    if not error.doc.strip():
        return "is empty, which is not valid JSON"
    for pattern, mistake in _JSON_MISTAKES.items():
        if re.match(pattern, error.doc[error.pos :]):
            return f"is not valid JSON: {mistake}"
    return f"is not valid JSON: {error.msg.removesuffix(' at')}"
