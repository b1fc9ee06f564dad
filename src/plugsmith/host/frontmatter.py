"""Frontmatter as the host reads it, which is both more and less forgiving than a YAML library.

It ends at the first `---`, wherever that stands. YAML that does not parse gets a second try, with the awkward values
of top-level lines taken as text. If that fails too, the file loads with no frontmatter at all.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import yaml

from plugsmith.host.source import BOM, ParseError, Source, Value, nothing
from plugsmith.jsontext import MAX_DEPTH, JsonNode

MAX_VALUES = 20_000  # with aliases expanded

_OPENING = re.compile(rf"{BOM}?---\s*\n")
_TOP_LINE = re.compile(r"([A-Za-z_-]+):\s+(\S[^\r]*)\r?")
_AWKWARD = re.compile(r"[{}\[\]*&#!|>%@`]|: |^,")
# libyaml refuses these or breaks the line at them; the host takes them as any other character.
_HALF_OF_A_PAIR = re.compile(r"(?<=\\u)[dD][89a-fA-F]\w\w")
_ODD = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]|\r(?!\n)")
_NUMBER = re.compile(r"[-+]?(\d{1,30}(\.\d{0,30})?|\.\d{1,30})([eE][-+]?\d{1,2})?")
_WORDS = {
    spelling: value
    for word, value in {"true": True, "false": False, "null": None, "~": None, "": None}.items()
    for spelling in (word, word.title(), word.upper())
}


@dataclass(frozen=True, eq=False)
class Frontmatter:
    """The YAML is `text[start:end]`, and the body follows the three dashes at `end`. Both are 0 where there is none."""

    fields: Value
    start: int = 0
    end: int = 0
    parse_error: ParseError | None = None


def read_frontmatter(source: Source) -> Frontmatter:
    opening = _OPENING.match(source.text)
    if not opening or (end := source.text.find("---", opening.end())) < 0:
        return Frontmatter(nothing(source))
    start = opening.end()
    lines = _ODD.sub("\ufffd", _HALF_OF_A_PAIR.sub("fffd", source.text[start:end])).split("\n")
    starts = list(accumulate((len(line) + 1 for line in lines), initial=start))
    parse_error = None
    for attempt in (lines, map(_as_text, lines)):
        try:
            return Frontmatter(Value(source, _Tree("\n".join(attempt), starts).top()), start, end)
        except yaml.MarkedYAMLError as error:
            line = min(error.problem_mark.line, len(lines) - 1) if error.problem_mark else 0
            parse_error = ParseError(str(error.problem), starts[line])
    return Frontmatter(nothing(source), start, end, parse_error)


def _as_text(line: str) -> str:
    if (found := _TOP_LINE.fullmatch(line)) and _AWKWARD.search(value := found[2]):
        quoted = value[0] in "\"'" and value[0] == value[-1]
        if not quoted and not _is_list(value):
            return f"{found[1]}: {json.dumps(value, ensure_ascii=False)}"
    rest = line.lstrip(" \t")
    return line.removesuffix(rest).replace("\t", "  ") + rest


def _is_list(value: str) -> bool:
    try:
        return value[0] + value[-1] == "[]" and isinstance(_Tree(value, [0, len(value) + 1]).top().value, list)
    except yaml.MarkedYAMLError:
        return False


class _Tree:
    """Nodes from YAML events, with YAML 1.2's types (`no` is a word) and offsets into the file."""

    def __init__(self, text: str, starts: list[int]) -> None:
        self.events: Iterator[Any] = iter(yaml.parse(text, Loader=yaml.CBaseLoader))
        self.lines, self.starts = text.split("\n"), starts
        self.anchors: dict[str, tuple[JsonNode, int]] = {}
        self.values = 0

    def top(self) -> JsonNode:
        nodes = [self.node(event, 0) for event in self.events if isinstance(event, yaml.NodeEvent)]
        return nodes[0] if len(nodes) == 1 else JsonNode(None, self.starts[0], self.starts[0], self.starts[0])

    def node(self, event: Any, depth: int) -> JsonNode:
        before, start, end = self.values, self.offset(event.start_mark), self.offset(event.end_mark)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise _refusal(event, "found an alias that nothing defines")
            node, size = self.anchors[event.anchor]
            self.values += size
            return replace(node)
        self.values += 1
        if depth > MAX_DEPTH or self.values > MAX_VALUES:
            raise _refusal(event, f"more than {MAX_DEPTH} levels or {MAX_VALUES:,} values")
        if isinstance(event, yaml.ScalarEvent):
            if event.style in ("'", '"'):
                self.must_be_indented(event, event)
            node = JsonNode(event.value if event.style or event.tag else _typed(event.value), start, start, end)
        else:
            node = self.collection(event, depth)
        if event.anchor:
            self.anchors[event.anchor] = (node, self.values - before)
        return node

    def collection(self, opening: Any, depth: int) -> JsonNode:
        keyed, start = isinstance(opening, yaml.MappingStartEvent), self.offset(opening.start_mark)
        children: list[JsonNode] = []
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            child = self.node(event, depth + 1)
            if keyed:
                head, child = self.offset(event.start_mark), self.node(next(self.events), depth + 1)
                child.head, child.key = head, getattr(event, "value", "?")
            else:
                child.key = len(children)
            if child.key == "<<" and isinstance(child.value, dict):
                children[:0] = child.children
            else:
                children.append(child)
        if opening.flow_style:
            self.must_be_indented(opening, event)
        if self.values > MAX_VALUES:
            raise _refusal(event, f"more than {MAX_VALUES:,} values")
        value = {child.key: child.value for child in children} if keyed else [child.value for child in children]
        return JsonNode(value, start, start, self.offset(event.end_mark), children=children)

    def must_be_indented(self, first: Any, last: Any) -> None:
        """The host is stricter here than libyaml."""
        continued = self.lines[first.start_mark.line + 1 : last.end_mark.line + 1]
        if any(line[:1] not in " \t\r#]}" for line in continued) and self.lines[0][:1] != "{":
            raise _refusal(first, "a value goes on in a line that is not indented")

    def offset(self, mark: Any) -> int:
        line = min(mark.line, len(self.starts) - 2)
        column = mark.column if line == mark.line else self.starts[-1]
        return int(min(self.starts[line] + column, self.starts[line + 1] - 1))


def _typed(word: str) -> Any:
    if _NUMBER.fullmatch(word):
        return int(word) if word.lstrip("+-").isdigit() else float(word)
    return _WORDS.get(word, word)


def _refusal(event: Any, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
