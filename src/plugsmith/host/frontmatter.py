"""Reads the frontmatter of a skill, a command or an agent as Claude Code does.

Claude Code is both more and less forgiving than a YAML library. The frontmatter ends at the first
`---`, even in the middle of a line. YAML that does not parse gets a second try, in which top-level
values that hold special characters are quoted. If that fails too, the file has no frontmatter.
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
_TOP_LEVEL_LINE = re.compile(r"(?P<key>[A-Za-z_-]+):\s+(?P<value>\S[^\r]*)\r?")
_NEEDS_QUOTES = re.compile(r"[{}\[\]*&#!|>%@`]|: |^,")
# libyaml refuses the next two or breaks the line at them. To the host they are ordinary characters.
_ESCAPED_SURROGATE = re.compile(r"(?<=\\u)[dD][89a-fA-F]\w\w")
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]"  # control characters
    "|[\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]"
    "|\r(?!\n)"
)
_NUMBER = re.compile(r"[-+]?(\d{1,30}(\.\d{0,30})?|\.\d{1,30})([eE][-+]?\d{1,2})?")
# Lines whose mistake the parser's own message does not name.
_HIDDEN_MISTAKES = {
    r"[ \w-]*:?\xa0": "there is a no-break space here, as in text copied from a web page",
    "```": "a Markdown fence is left in it",
    "<<<<<<<|=======": "a merge conflict is left in it",
}
_CONSTANTS = {
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys(("null", "Null", "NULL", "~", ""), None),
}


@dataclass(frozen=True, eq=False)
class Frontmatter:
    """The YAML is `text[start:end]` of the file, and the closing `---` is at `end`.

    Both are 0 if the file has no frontmatter.
    """

    fields: Value
    start: int = 0
    end: int = 0
    parse_error: ParseError | None = None


def read_frontmatter(source: Source) -> Frontmatter:
    opening = _OPENING.match(source.text)
    if not opening:
        return Frontmatter(nothing(source))
    start = opening.end()
    end = source.text.find("---", start)
    if end < 0:
        return Frontmatter(nothing(source))

    # Each replacement is as long as what it replaces, so that positions stay true.
    text = _ESCAPED_SURROGATE.sub("fffd", source.text[start:end])
    lines = _UNPRINTABLE.sub("\ufffd", text).split("\n")
    line_starts = list(accumulate((len(line) + 1 for line in lines), initial=start))
    parse_error = None
    for attempt in (lines, map(_repair_line, lines)):
        try:
            top = _NodeBuilder("\n".join(attempt), line_starts).build()
            return Frontmatter(Value(source, top), start, end)
        except yaml.MarkedYAMLError as error:
            parse_error = _describe_error(error, lines, line_starts)
    return Frontmatter(nothing(source), start, end, parse_error)


def is_on(switch: Value) -> bool:
    """Whether Claude Code takes a value for true. Its oldest build knows only the word `true`."""
    return str(switch.value).lower() in ("true", "yes", "on", "1")


def is_off(switch: Value) -> bool:
    """Whether a switch that is on by default is turned off. Any value that is not true does that."""
    return bool(switch) and not is_on(switch)


def _describe_error(error: yaml.MarkedYAMLError, lines: list[str], starts: list[int]) -> ParseError:
    line = error.problem_mark.line if error.problem_mark else 0
    line = min(line, len(lines) - 1)
    # The parser often stops one line after the mistake.
    for nearby in (line, max(line - 1, 0)):
        for pattern, mistake in _HIDDEN_MISTAKES.items():
            if re.match(pattern, lines[nearby]):
                return ParseError(mistake, starts[nearby])
    return ParseError(str(error.problem), starts[line])


def _repair_line(line: str) -> str:
    """The line for the second try: with an awkward value quoted, or with its indenting tabs as spaces."""
    found = _TOP_LEVEL_LINE.fullmatch(line)
    if found and _NEEDS_QUOTES.search(found["value"]):
        value = found["value"]
        is_quoted = value[0] in "\"'" and value[0] == value[-1]
        if not is_quoted and not _is_list(value):
            return f"{found['key']}: {json.dumps(value, ensure_ascii=False)}"
    rest = line.lstrip(" \t")
    return line.removesuffix(rest).replace("\t", "  ") + rest


def _is_list(value: str) -> bool:
    if not (value.startswith("[") and value.endswith("]")):
        return False
    try:
        return isinstance(_NodeBuilder(value, [0, len(value) + 1]).build().value, list)
    except yaml.MarkedYAMLError:
        return False


class _NodeBuilder:
    """Builds nodes from the YAML parser's events, with YAML 1.2's types, in which `no` is text.

    `line_starts` has the offset in the file of each line of `text`, and of the line after the last.
    """

    def __init__(self, text: str, line_starts: list[int]) -> None:
        self.events: Iterator[Any] = iter(yaml.parse(text, Loader=yaml.CBaseLoader))
        self.lines = text.split("\n")
        self.line_starts = line_starts
        self.anchors: dict[str, tuple[JsonNode, int]] = {}  # each node, with its number of values
        self.value_count = 0

    def build(self) -> JsonNode:
        """The node of the one document. With none or several, its value is None."""
        nodes = [self._node(event, 0) for event in self.events if isinstance(event, yaml.NodeEvent)]
        if len(nodes) == 1:
            return nodes[0]
        start = self.line_starts[0]
        return JsonNode(None, start, start, start)

    def _node(self, event: Any, depth: int) -> JsonNode:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise _yaml_error(event, "found an alias that nothing defines")
            node, size = self.anchors[event.anchor]
            self.value_count += size
            return replace(node)
        count_before = self.value_count
        self.value_count += 1
        if depth > MAX_DEPTH or self.value_count > MAX_VALUES:
            raise _yaml_error(event, f"more than {MAX_DEPTH} levels or {MAX_VALUES:,} values")
        is_scalar = isinstance(event, yaml.ScalarEvent)
        node = self._scalar(event) if is_scalar else self._collection(event, depth)
        if event.anchor:
            self.anchors[event.anchor] = (node, self.value_count - count_before)
        return node

    def _scalar(self, event: Any) -> JsonNode:
        if event.style in ("'", '"'):
            self._require_indentation(event, event)
        value = event.value if event.style or event.tag else _unquoted_value(event.value)
        start = self._offset(event.start_mark)
        return JsonNode(value, start, start, self._offset(event.end_mark))

    def _collection(self, opening: Any, depth: int) -> JsonNode:
        is_mapping = isinstance(opening, yaml.MappingStartEvent)
        children: list[JsonNode] = []
        for event in self.events:
            if isinstance(event, yaml.CollectionEndEvent):
                break
            if is_mapping:
                self._add_entry(children, event, depth + 1)
            else:
                item = self._node(event, depth + 1)
                item.key = len(children)
                children.append(item)
        closing = event
        if opening.flow_style:
            self._require_indentation(opening, closing)
        if self.value_count > MAX_VALUES:
            raise _yaml_error(closing, f"more than {MAX_VALUES:,} values")
        start, end = self._offset(opening.start_mark), self._offset(closing.end_mark)
        return JsonNode.of_children(children, start, end, is_object=is_mapping)

    def _add_entry(self, entries: list[JsonNode], key_event: Any, depth: int) -> None:
        self._node(key_event, depth)  # a key may be a whole collection, whose events must be read
        entry = self._node(next(self.events), depth)
        entry.head = self._offset(key_event.start_mark)
        entry.key = getattr(key_event, "value", "?")
        if entry.key == "<<" and isinstance(entry.value, dict):
            entries[:0] = entry.children  # merged keys come first, so that the mapping's own win
        else:
            entries.append(entry)

    def _require_indentation(self, first: Any, last: Any) -> None:
        """Unlike libyaml, the host refuses quotes or brackets that go on in an unindented line."""
        if self.lines[0].startswith("{"):
            return
        later_lines = self.lines[first.start_mark.line + 1 : last.end_mark.line + 1]
        if any(line[:1] not in " \t\r#]}" for line in later_lines):
            raise _yaml_error(first, "a value goes on in a line that is not indented")

    def _offset(self, mark: Any) -> int:
        """The mark's place in the file. A repaired line is longer, so stop at the real line's end."""
        if mark.line + 1 >= len(self.line_starts):
            return self.line_starts[-1] - 1
        line_end = self.line_starts[mark.line + 1] - 1
        return int(min(self.line_starts[mark.line] + mark.column, line_end))


def _unquoted_value(word: str) -> Any:
    if _NUMBER.fullmatch(word):
        return int(word) if word.lstrip("+-").isdigit() else float(word)
    return _CONSTANTS.get(word, word)


def _yaml_error(event: Any, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
