"""Edits a user's YAML by inserting or cutting text, so that comments, order and line ends stay.

Each edit changes one top-level key. The result is read back, and is refused unless it has exactly
the data that was meant. YAML calls a list or mapping in brackets "flow style".
"""

import re
import textwrap
from collections.abc import Callable
from typing import Any

import yaml

from plugsmith.errors import UserError
from plugsmith.spec import yamlfile
from plugsmith.spec.base import as_list
from plugsmith.spec.yamlfile import key_form

_Entry = tuple[yaml.Node, yaml.Node]  # a key and its value

_DASH = re.compile(r"^ *-(?!\S)", re.MULTILINE)
_COMMA = re.compile(r"\s*, *")


class _Dumper(yaml.SafeDumper):
    """Indents a list below its key, and puts a list of plain values in brackets."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.Node:
        style = None if text.isprintable() else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", str(text), style)

    def represent_items(self, items: list[Any]) -> yaml.Node:
        flow = not any(isinstance(item, dict) for item in items)
        return self.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=flow)


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_representer(yamlfile.Unquoted, _Dumper.represent_text)
_Dumper.add_representer(list, _Dumper.represent_items)


def dump(data: Any, *, flow: bool = False) -> str:
    """Plain data as a person would write it, a value to a line."""
    return yaml.dump(
        data,
        Dumper=_Dumper,
        default_flow_style=flow,
        sort_keys=False,
        allow_unicode=True,
        width=10**9,
    )


def _dump_without_brackets(collection: Any) -> str:
    return dump(collection, flow=True).strip()[1:-1]


def append(source: bytes, name: str, key: str, item: dict[str, Any]) -> bytes:
    """Add `item` to the list under `key`."""

    def change(text: str, root: yaml.MappingNode | None) -> str:
        entry = _find_entry(root, key)
        if entry is None:
            return _add_key(text, root, key, [item])
        return _add_item(text, entry, item, in_flow=bool(root and root.flow_style))

    items = as_list(_data(source, name).get(key) or [])
    return _edit(source, name, change, key, [*items, item])


def remove(source: bytes, name: str, key: str, index: int) -> bytes:
    """Take an item out of the list under `key`. Comments on lines of their own around it stay."""

    def change(text: str, root: yaml.MappingNode) -> str:
        entry = _find_entry(root, key)
        assert entry
        return _cut_item(text, root, entry, index)

    items = as_list(_data(source, name)[key])
    remaining = items[:index] + items[index + 1 :]
    return _edit(source, name, change, key, remaining or None)


def assign(source: bytes, name: str, key: str, value: str | None) -> bytes:
    """Set the text under `key`. None leaves the key empty."""

    def change(text: str, root: yaml.MappingNode | None) -> str:
        entry = _find_entry(root, key)
        if entry is None:
            return text if value is None else _add_key(text, root, key, value)
        key_node, value_node = entry
        written = "" if value is None else f" {_dump_without_brackets([value])}"
        return f"{text[: key_node.end_mark.index]}:{written}{text[value_node.end_mark.index :]}"

    return _edit(source, name, change, key, value)


def _edit(source: bytes, name: str, change: Callable[[str, Any], str], key: str, value: Any) -> bytes:
    """Apply `change` to the text, and make sure that `key` now has `value` and nothing else changed."""
    encoding = yaml.reader.Reader(source).encoding or "utf-8"
    text = source.decode(encoding)
    newline = "\n"
    if text.count("\r\n") * 2 > text.count("\n"):
        newline = "\r\n"
    text = text.replace(newline, "\n")
    expected = {**_data(source, name), **_data(dump({key: value}).encode(), name)}
    try:
        text = change(text, yaml.compose(text, Loader=yaml.BaseLoader))
        edited = text.replace("\n", newline).encode(encoding)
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
    data = yamlfile.parse(source, name).data or {}
    return {key_form(key): value for key, value in data.items()}


def _find_entry(root: yaml.Node | None, key: str) -> _Entry | None:
    entries = root.value if isinstance(root, yaml.MappingNode) else []
    return next((entry for entry in entries if key_form(entry[0].value) == key), None)


def _is_inline(node: yaml.Node) -> bool:
    """Whether it is a scalar or stands in brackets, and so is no block of indented lines."""
    return isinstance(node, yaml.ScalarNode) or bool(getattr(node, "flow_style", False))


def _end_of(node: yaml.Node) -> int:
    """Where the node's own text ends. A block's end mark lies after the comments that follow it."""
    if _is_inline(node):
        return int(node.end_mark.index)
    if isinstance(node, yaml.MappingNode):
        last_key, last_value = node.value[-1]
        return max(_end_of(last_key), _end_of(last_value))
    return _end_of(node.value[-1])


def _insert_below(text: str, at: int, block: str, column: int) -> str:
    """Insert `block` after the line on which the text before `at` ends."""
    if at and text[at - 1] != "\n":
        if "\n" not in text[at:]:
            text += "\n"
        at = text.index("\n", at) + 1
    return text[:at] + textwrap.indent(block, " " * column) + text[at:]


def _insert_in_brackets(text: str, node: yaml.Node, written: str) -> str:
    """Insert `written` as the last entry of a list or mapping in brackets."""
    if not node.value:
        closing_bracket = node.end_mark.index - 1
        return text[:closing_bracket] + written + text[closing_bracket:]
    last = node.value[-1]
    if isinstance(node, yaml.MappingNode):
        _, last = last
    at = _end_of(last)
    return f"{text[:at]}, {written}{text[at:]}"


def _add_key(text: str, root: yaml.Node | None, key: str, value: Any) -> str:
    if not isinstance(root, yaml.MappingNode):
        return _insert_below(text, len(text), dump({key: value}), 0)
    if root.flow_style:
        return _insert_in_brackets(text, root, _dump_without_brackets({key: value}))
    first_key, _ = root.value[0]
    return _insert_below(text, root.end_mark.index, dump({key: value}), first_key.start_mark.column)


def _cut_item(text: str, root: yaml.MappingNode, entry: _Entry, index: int) -> str:
    key, node = entry
    items = node.value if isinstance(node, yaml.SequenceNode) else [node]
    item = items[index]
    if len(items) == 1:
        if root.flow_style or len(root.value) == 1:  # keep the key: a file with none is refused as empty
            return f"{text[: key.end_mark.index]}:{text[_end_of(node) :]}"
        return _cut_lines(text, key.start_mark.index, _end_of(node))
    start, end = item.start_mark.index, _end_of(item)
    if not _is_inline(node):
        # The item's own dash is the last before it, and may stand on an earlier line.
        dashes = _DASH.finditer(text, key.end_mark.index, start)
        return _cut_lines(text, max((dash.start() for dash in dashes), default=0), end)
    comma = _COMMA.match(text, end)
    if comma:
        return text[:start] + text[comma.end() :]
    return re.sub(r", *\Z", "", text[:start]) + text[end:]


def _cut_lines(text: str, start: int, end: int) -> str:
    """Remove the lines from `start` to `end`, and a blank line that would be left over."""
    head = text[: text.rfind("\n", 0, start) + 1]
    tail = text[end - 1 :].partition("\n")[2]
    if head.endswith("\n\n") and tail[:1] in ("", "\n"):
        head = head[:-1]
    return head + tail


def _add_item(text: str, entry: _Entry, item: dict[str, Any], *, in_flow: bool) -> str:
    """`in_flow` says that the whole file stands in braces, as JSON does."""
    key, node = entry
    start, end = node.start_mark.index, _end_of(node)
    before, value, after = text[:start], text[start:end], text[end:]
    flow_item, block_item = dump(item, flow=True).strip(), dump([item])
    if _is_empty(node):
        if in_flow:
            return f"{before} [{flow_item}]{after}"
        if "\n" not in value:
            before = before.rstrip(" ")
            return _insert_below(before + after, len(before), block_item, key.start_mark.column + 2)
    if isinstance(node, yaml.SequenceNode):
        if node.flow_style:
            return _insert_in_brackets(text, node, flow_item)
        dash = _DASH.search(text, key.end_mark.index)
        column = dash[0].index("-") if dash else 0
        return _insert_below(text, end, block_item, column)
    # One value stands where a list is expected, and becomes the list's first item.
    if _is_inline(node):
        return f"{before}[{value}, {flow_item}]{after}"
    first = "- " + value.replace("\n", "\n  ").rstrip(" ")
    text = before + first + after
    return _insert_below(text, start + len(first), block_item, node.start_mark.column)


def _is_empty(node: yaml.Node) -> bool:
    if isinstance(node, yaml.ScalarNode):
        return node.value in ("", "~", "null") and not node.style
    return not node.value
