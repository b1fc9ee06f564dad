"""Parses JSON with the position of each value, and edits it so that all other text stays as it is.

A "place" is the path to a value, such as `("hooks", "Stop", 0)`.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

MAX_DEPTH = 64

Place = tuple[str | int, ...]

_SPACE = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder()


@dataclass
class JsonNode:
    """A value at `text[start:end]`.

    `key` is its key in the object around it, or its index in the list. `head` is where that key
    begins, and in a list it is the same as `start`.
    """

    value: Any
    head: int
    start: int
    end: int
    key: str | int = 0
    children: list["JsonNode"] = field(default_factory=list)

    @staticmethod
    def of_children(
        children: list["JsonNode"],
        start: int,
        end: int,
        *,
        is_object: bool,
    ) -> "JsonNode":
        """The node of an object or a list."""
        value: Any = [child.value for child in children]
        if is_object:
            value = {child.key: child.value for child in children}
        return JsonNode(value, start, start, end, children=children)

    def find(self, place: Place) -> "JsonNode | None":
        node = self
        for key in place:
            matches = [child for child in node.children if child.key == key]
            if not matches:
                return None
            node = matches[-1]  # of two equal keys the last counts, as in Claude Code
        return node


def parse(text: str) -> JsonNode:
    """Parse strict JSON, which may start with a BOM. Raises `json.JSONDecodeError`."""
    start = 1 if text.startswith("\ufeff") else 0
    root = _parse_value(text, _skip_space(text, start), depth=0)
    end = _skip_space(text, root.end)
    if end < len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    return root


def is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def object_in(content: bytes | str) -> dict[str, Any]:
    """The JSON object that the content holds, or an empty one if it holds anything else."""
    try:
        data = json.loads(content)
    except (ValueError, RecursionError):
        return {}
    return data if isinstance(data, dict) else {}


def line_of(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def put(text: str, place: Place, value: Any) -> str:
    """Set the value at `place`, and make the objects that lead to it.

    The index after a list's last item appends to the list.
    """
    root = parse(text)
    node = root.find(place)
    if node:
        return _replace(text, root, node, value)
    parent, key = root.find(place[:-1]), place[-1]
    if parent and parent.children:
        return _append(text, root, parent.children[-1], {key: value})
    container = [value] if isinstance(key, int) else {key: value}
    return put(text, place[:-1], container)


def update(text: str, place: Place, changes: Mapping[str | int, Any]) -> str:
    """Set many keys of the object at `place`. The value None removes a key.

    Calling `put` for each key would parse the text each time, which is slow in a large file.
    """
    root = parse(text)
    parent = root.find(place)
    added = {key: value for key, value in changes.items() if value is not None}
    if parent is None or not parent.children:
        return put(text, place, added) if added else text
    children = parent.children
    for child in children:
        added.pop(child.key, None)
    text = _append(text, root, children[-1], added)
    # Edit from the end, so that the positions of the earlier entries stay true.
    for index in reversed(range(len(children))):
        child = children[index]
        if child.key not in changes:
            continue
        if changes[child.key] is not None:
            text = _replace(text, root, child, changes[child.key])
        elif index > 0:
            text = text[: children[index - 1].end] + text[child.end :]
        else:
            text = remove(text, (*place, child.key))
    return text


def remove(text: str, place: Place) -> str:
    """Take out the entry at `place`, if there is one."""
    root = parse(text)
    parent, node = root.find(place[:-1]), root.find(place)
    if parent is None or node is None:
        return text
    index = next(index for index, child in enumerate(parent.children) if child is node)
    if index:
        return text[: parent.children[index - 1].end] + text[node.end :]
    if len(parent.children) > 1:
        return text[: node.head] + text[parent.children[1].head :]
    return text[: parent.start + 1] + text[parent.end - 1 :]


def _replace(text: str, root: JsonNode, node: JsonNode, value: Any) -> str:
    written = _dump(text, root, value, _indentation_at(text, node.head))
    return text[: node.start] + written + text[node.end :]


def _append(text: str, root: JsonNode, last: JsonNode, entries: Mapping[str | int, Any]) -> str:
    """Add entries after `last`, each on its own line if `last` is, and else on the same line."""
    before = text[: last.head]
    gap = before[len(before.rstrip()) :] or " "
    indentation = _indentation_at(text, last.head)
    pieces = []
    for key, value in entries.items():
        pieces.append(f",{gap}")
        if isinstance(key, str):
            pieces.append(f"{json.dumps(key, ensure_ascii=False)}: ")
        if "\n" in gap:
            pieces.append(_dump(text, root, value, indentation))
        else:
            pieces.append(json.dumps(value, ensure_ascii=False))
    return text[: last.end] + "".join(pieces) + text[last.end :]


def _skip_space(text: str, at: int) -> int:
    return _SPACE.match(text, at).end()  # type: ignore[union-attr]


def _parse_scalar(text: str, at: int) -> tuple[Any, int]:
    """The value that starts at `at`, and where it ends."""
    if text.startswith(("NaN", "Infinity", "-Infinity"), at):  # only Python accepts these
        raise json.JSONDecodeError("Expecting value", text, at)
    try:
        return _DECODER.raw_decode(text, at)
    except json.JSONDecodeError:
        raise
    except ValueError:  # a number with more digits than Python converts
        raise json.JSONDecodeError("Expecting value", text, at) from None


def _parse_value(text: str, start: int, depth: int) -> JsonNode:
    if not text.startswith(("{", "["), start):
        value, end = _parse_scalar(text, start)
        return JsonNode(value, start, start, end)
    if depth >= MAX_DEPTH:
        raise json.JSONDecodeError(f"Nested more than {MAX_DEPTH} levels deep", text, start)
    is_object = text[start] == "{"
    closer = "}" if is_object else "]"
    children: list[JsonNode] = []
    at = _skip_space(text, start + 1)
    while not text.startswith(closer, at):
        if children:
            at = _skip_comma(text, at, closer)
        head = at
        key: str | int = len(children)
        if is_object:
            key, at = _parse_key(text, at)
        child = _parse_value(text, at, depth + 1)
        child.head, child.key = head, key
        children.append(child)
        at = _skip_space(text, child.end)
    return JsonNode.of_children(children, start, at + 1, is_object=is_object)


def _skip_comma(text: str, at: int, closer: str) -> int:
    if not text.startswith(",", at):
        raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, at)
    after = _skip_space(text, at + 1)
    if text.startswith(closer, after):
        raise json.JSONDecodeError("Trailing comma", text, at)
    return after


def _parse_key(text: str, at: int) -> tuple[str, int]:
    """The key that starts at `at`, and where its value starts."""
    if not text.startswith('"', at):
        raise json.JSONDecodeError("Expecting a key in double quotes", text, at)
    key, end = _parse_scalar(text, at)
    colon = _skip_space(text, end)
    if not text.startswith(":", colon):
        raise json.JSONDecodeError("Expecting ':'", text, colon)
    return key, _skip_space(text, colon + 1)


def _indentation_at(text: str, at: int) -> str:
    start = text.rfind("\n", 0, at) + 1
    return text[start : _skip_space(text, start)]


def _dump(text: str, root: JsonNode, value: Any, indentation: str) -> str:
    """`value` with the file's own indentation and line ends, for a line that is indented so far."""
    step = _indentation_at(text, root.children[0].head) if root.children else ""
    newline = "\r\n" if "\r\n" in text else "\n"
    written = json.dumps(value, indent=step or "  ", ensure_ascii=False)
    return written.replace("\n", newline + indentation)
