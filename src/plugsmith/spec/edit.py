"""Change a user's YAML by inserting or cutting text, so that comments, order, encoding and line ends stay."""

import re
import textwrap
from collections.abc import Callable
from typing import Any

import yaml

from plugsmith.errors import UserError
from plugsmith.spec import yamlfile
from plugsmith.spec.yamlfile import key_form

_Entry = tuple[yaml.Node, yaml.Node]


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def text(self, text: str) -> yaml.Node:
        return self.represent_scalar("tag:yaml.org,2002:str", str(text), None if text.isprintable() else '"')

    def items(self, items: list[Any]) -> yaml.Node:
        flow = not any(isinstance(item, dict) for item in items)
        return self.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=flow)


_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_representer(yamlfile.Unquoted, _Dumper.text)
_Dumper.add_representer(list, _Dumper.items)


def dump(data: Any, *, flow: bool = False) -> str:
    """Plain data as a person would write it, a value to a line."""
    return yaml.dump(data, Dumper=_Dumper, default_flow_style=flow, sort_keys=False, allow_unicode=True, width=10**9)


def append(source: bytes, name: str, key: str, item: dict[str, Any]) -> bytes:
    """Add `item` to the list under `key`."""

    def change(text: str, root: yaml.MappingNode | None) -> str:
        entry = _find(root, key)
        if entry is None:
            return _add_key(text, root, key, [item])
        return _add_item(text, entry, item, in_flow=bool(root and root.flow_style))

    before = _data(source, name).get(key) or []
    items = before if isinstance(before, list) else [before]
    return _edit(source, name, change, key, [*items, item])


def remove(source: bytes, name: str, key: str, index: int) -> bytes:
    """Take an item out of the list under `key`. Comments on lines of their own around it stay."""

    def change(text: str, root: yaml.MappingNode) -> str:
        entry = _find(root, key)
        assert entry
        return _cut_item(text, root, entry, index)

    before = _data(source, name)[key]
    items = before if isinstance(before, list) else [before]
    return _edit(source, name, change, key, items[:index] + items[index + 1 :] or None)


def assign(source: bytes, name: str, key: str, value: str | None) -> bytes:
    """Set the text under `key`. None leaves the key empty."""

    def change(text: str, root: yaml.MappingNode | None) -> str:
        entry = _find(root, key)
        if entry is None:
            return text if value is None else _add_key(text, root, key, value)
        written = "" if value is None else f" {dump([value]).strip()[1:-1]}"
        return f"{text[: entry[0].end_mark.index]}:{written}{text[entry[1].end_mark.index :]}"

    return _edit(source, name, change, key, value)


def _edit(source: bytes, name: str, change: Callable[[str, Any], str], key: str, value: Any) -> bytes:
    encoding = yaml.reader.Reader(source).encoding or "utf-8"
    text = source.decode(encoding)
    crlf = text.count("\r\n") * 2 > text.count("\n")
    if crlf:
        text = text.replace("\r\n", "\n")
    expected = {**_data(source, name), **_data(dump({key: value}).encode(), name)}
    try:
        text = change(text, yaml.compose(text, Loader=yaml.BaseLoader))
        edited = (text.replace("\n", "\r\n") if crlf else text).encode(encoding)
        if {key: None, **_data(edited, name)} == expected:
            return edited
    except (UserError, yaml.YAMLError):
        pass
    raise UserError(
        f"{key} is written in a way that cannot be changed safely, such as with an alias or a tab.",
        where=yamlfile.parse(source, name).where((key,)),
        detail=dump({key: value}),
        fix="Write the above by hand, then run plugin-sync.",
    )


def _data(source: bytes, name: str) -> dict[Any, Any]:
    return {key_form(key): value for key, value in (yamlfile.parse(source, name).data or {}).items()}


def _find(root: yaml.Node | None, key: str) -> _Entry | None:
    entries = root.value if isinstance(root, yaml.MappingNode) else []
    return next((entry for entry in entries if key_form(entry[0].value) == key), None)


def _end(node: yaml.Node) -> int:
    """Where the node's own text ends. A block's end mark lies after the comments that follow it."""
    if isinstance(node, yaml.ScalarNode) or getattr(node, "flow_style", False):
        return int(node.end_mark.index)
    return max(map(_end, node.value[-1] if isinstance(node, yaml.MappingNode) else node.value[-1:]))


def _below(text: str, at: int, block: str, column: int) -> str:
    """Insert `block` after the line on which the text before `at` ends."""
    if at and text[at - 1] != "\n":
        text += "" if "\n" in text[at:] else "\n"
        at = text.index("\n", at) + 1
    return text[:at] + textwrap.indent(block, " " * column) + text[at:]


def _within(text: str, node: yaml.Node, written: str) -> str:
    """Insert `written` as the last part of a collection in brackets."""
    if not node.value:
        return text[: node.end_mark.index - 1] + written + text[node.end_mark.index - 1 :]
    at = _end(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])
    return f"{text[:at]}, {written}{text[at:]}"


def _add_key(text: str, root: yaml.Node | None, key: str, value: Any) -> str:
    if not isinstance(root, yaml.MappingNode):
        return _below(text, len(text), dump({key: value}), 0)
    if root.flow_style:
        return _within(text, root, dump({key: value}, flow=True).strip()[1:-1])
    return _below(text, root.end_mark.index, dump({key: value}), root.value[0][0].start_mark.column)


def _cut_item(text: str, root: yaml.MappingNode, entry: _Entry, index: int) -> str:
    key, node = entry
    items = node.value if isinstance(node, yaml.SequenceNode) else [node]
    item = items[index]
    if len(items) == 1:
        if root.flow_style or len(root.value) == 1:  # a file with no key at all is refused
            return f"{text[: key.end_mark.index]}:{text[_end(node) :]}"
        return _cut_lines(text, key.start_mark.index, _end(node))
    if not node.flow_style:  # type: ignore[attr-defined]
        dashes = re.compile(r"^ *-(?!\S)", re.MULTILINE).finditer(text, key.end_mark.index, item.start_mark.index)
        return _cut_lines(text, max((dash.start() for dash in dashes), default=0), _end(item))
    start, end = item.start_mark.index, _end(item)
    if comma := re.compile(r"\s*, *").match(text, end):
        return text[:start] + text[comma.end() :]
    return re.sub(r", *\Z", "", text[:start]) + text[end:]


def _cut_lines(text: str, start: int, end: int) -> str:
    """Remove every line that the text from `start` to `end` touches, and a blank line that would be left over."""
    head = text[: text.rfind("\n", 0, start) + 1]
    tail = text[end - 1 :].partition("\n")[2]
    if head.endswith("\n\n") and tail[:1] in ("", "\n"):
        head = head[:-1]
    return head + tail


def _add_item(text: str, entry: _Entry, item: dict[str, Any], *, in_flow: bool) -> str:
    key, node = entry
    start, end, flow_item = node.start_mark.index, _end(node), dump(item, flow=True).strip()
    empty = node.value == [] or (node.value in ("", "~", "null") and not getattr(node, "style", None))
    if empty and in_flow:
        return f"{text[:start]} [{flow_item}]{text[end:]}"
    if empty and "\n" not in text[start:end]:
        head = text[:start].rstrip(" ")
        return _below(head + text[end:], len(head), dump([item]), key.start_mark.column + 2)
    if isinstance(node, yaml.SequenceNode) and node.flow_style:
        return _within(text, node, flow_item)
    if isinstance(node, yaml.SequenceNode):
        dash = re.compile(r"^ *-", re.MULTILINE).search(text, key.end_mark.index)
        return _below(text, end, dump([item]), len(dash[0]) - 1 if dash else 0)
    if isinstance(node, yaml.ScalarNode) or getattr(node, "flow_style", False):
        return f"{text[:start]}[{text[start:end]}, {flow_item}]{text[end:]}"
    # One mapping stands where a list is expected: it becomes the first item.
    first = "- " + text[start:end].replace("\n", "\n  ")
    first = first.rstrip(" ")
    return _below(text[:start] + first + text[end:], start + len(first), dump([item]), node.start_mark.column)
