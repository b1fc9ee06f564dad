"""JSON with positions, and edits that leave the rest of the text byte for byte."""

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
    """A value at `text[start:end]`. In an object, its entry begins at `head`, with its key."""

    value: Any
    head: int
    start: int
    end: int
    key: str | int = 0
    children: list["JsonNode"] = field(default_factory=list)

    def find(self, place: Place) -> "JsonNode | None":
        node: JsonNode | None = self
        for key in place:  # of two equal keys the last counts, as in the host
            node = node and next((child for child in reversed(node.children) if child.key == key), None)
        return node


def parse(text: str) -> JsonNode:
    """The tree of strict JSON, after an optional BOM. Raises `json.JSONDecodeError`, which has the line."""
    root = _node(text, _skip(text, int(text.startswith("\ufeff"))), 0)
    if (rest := _skip(text, root.end)) < len(text):
        raise json.JSONDecodeError("Extra data", text, rest)
    return root


def is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def object_in(content: bytes) -> dict[str, Any]:
    """The JSON object that a file holds, or an empty one if it holds anything else."""
    try:
        data = json.loads(content)
    except (ValueError, RecursionError):
        return {}
    return data if isinstance(data, dict) else {}


def line_of(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def put(text: str, place: Place, value: Any) -> str:
    """Set the value at `place`, making the objects that lead to it. The index after a list's last appends."""
    root = parse(text)
    if node := root.find(place):
        return text[: node.start] + _dump(text, root, value, _margin(text, node.head)) + text[node.end :]
    parent, key = root.find(place[:-1]), place[-1]
    if parent is None or not parent.children:
        return put(text, place[:-1], [value] if isinstance(key, int) else {key: value})
    return _append(text, root, parent.children[-1], {key: value})


def update(text: str, place: Place, changes: Mapping[str | int, Any]) -> str:
    """Set many keys of the object at `place`, or with None remove them, at the cost of a few single edits."""
    root = parse(text)
    parent = root.find(place)
    children = parent.children if parent else []
    present = {child.key for child in children}
    added = {key: value for key, value in changes.items() if key not in present and value is not None}
    if not children:
        return put(text, place, added) if added else text
    text = _append(text, root, children[-1], added)
    for index, child in reversed(list(enumerate(children))):  # from the end, so that positions stay true
        if child.key not in changes:
            continue
        if (value := changes[child.key]) is not None:
            text = text[: child.start] + _dump(text, root, value, _margin(text, child.head)) + text[child.end :]
        else:
            text = text[: children[index - 1].end] + text[child.end :] if index else remove(text, (*place, child.key))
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


def _append(text: str, root: JsonNode, last: JsonNode, entries: Mapping[str | int, Any]) -> str:
    gap, margin = text[len(text[: last.head].rstrip()) : last.head], _margin(text, last.head)
    written = [
        f",{gap or ' '}"
        + (f"{json.dumps(key, ensure_ascii=False)}: " if isinstance(key, str) else "")
        + (_dump(text, root, value, margin) if "\n" in gap else json.dumps(value, ensure_ascii=False))
        for key, value in entries.items()
    ]
    return text[: last.end] + "".join(written) + text[last.end :]


def _skip(text: str, at: int) -> int:
    return _SPACE.match(text, at).end()  # type: ignore[union-attr]


def _scalar(text: str, at: int) -> tuple[Any, int]:
    try:
        if not text.startswith(("NaN", "Infinity", "-Infinity"), at):
            return _DECODER.raw_decode(text, at)
    except json.JSONDecodeError:
        raise
    except ValueError:  # more digits than Python converts
        pass
    raise json.JSONDecodeError("Expecting value", text, at)


def _node(text: str, start: int, depth: int) -> JsonNode:
    closer = {"{": "}", "[": "]"}.get(text[start : start + 1])
    if closer is None:
        value, end = _scalar(text, start)
        return JsonNode(value, start, start, end)
    if depth >= MAX_DEPTH:
        raise json.JSONDecodeError(f"Nested more than {MAX_DEPTH} levels deep", text, start)
    children: list[JsonNode] = []
    at = _skip(text, start + 1)
    while not text.startswith(closer, at):
        if children:
            if not text.startswith(",", at):
                raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, at)
            comma, at = at, _skip(text, at + 1)
            if text.startswith(closer, at):
                raise json.JSONDecodeError("Trailing comma", text, comma)
        head = at
        key, at = _key(text, at) if closer == "}" else (len(children), at)
        child = _node(text, at, depth + 1)
        child.head, child.key = head, key
        children.append(child)
        at = _skip(text, child.end)
    value = {child.key: child.value for child in children} if closer == "}" else [child.value for child in children]
    return JsonNode(value, start, start, at + 1, children=children)


def _key(text: str, at: int) -> tuple[str, int]:
    if not text.startswith('"', at):
        raise json.JSONDecodeError("Expecting a key in double quotes", text, at)
    key, at = _scalar(text, at)
    if not text.startswith(":", at := _skip(text, at)):
        raise json.JSONDecodeError("Expecting ':'", text, at)
    return key, _skip(text, at + 1)


def _margin(text: str, at: int) -> str:
    start = text.rfind("\n", 0, at) + 1
    return text[start : _skip(text, start)]


def _dump(text: str, root: JsonNode, value: Any, margin: str) -> str:
    """`value` in the file's own indentation and line ends."""
    indent = (root.children and _margin(text, root.children[0].head)) or "  "
    newline = "\r\n" if "\r\n" in text else "\n"
    return json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", newline + margin)
