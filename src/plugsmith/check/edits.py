"""Builds repairs of JSON and frontmatter that change one part and leave the rest of the file as it is written.

Each function returns None where it cannot be sure of that.
"""

import json
from typing import Any

from plugsmith import jsontext
from plugsmith.check.rule import Repair
from plugsmith.host.source import Value

_MAX_LENGTH_FOR_REMOVAL = 100_000  # each removal parses the file again
_YAML_BLOCK_OR_ANCHOR = "|>&!"


def replace_value(part: Value, value: Any) -> Repair | None:
    """The new value is written as JSON, which is valid in YAML frontmatter too."""
    old = part.source.text[part.node.start : part.node.end]
    is_plain = old[:1] not in _YAML_BLOCK_OR_ANCHOR and "\n" not in old
    if part.source.path.suffix != ".json" and not is_plain:
        return None
    new = json.dumps(value, ensure_ascii=False)
    if not new.isprintable():
        new = json.dumps(value)
    return Repair(part.node.start, part.node.end, new)


def rename_key(part: Value, key: str) -> Repair | None:
    old = str(part.node.key)
    end = part.node.head + len('"') + len(old)
    span = part.source.find(old, part.node.head, end)
    if not span:  # the file spells the key with escapes
        return None
    return Repair(span.start, span.end, key)


def remove_entry(part: Value) -> Repair | None:
    before = part.source.text
    if part.source.path.suffix != ".json" or len(before) > _MAX_LENGTH_FOR_REMOVAL:
        return None
    after = jsontext.remove(before, part.place)
    pairs = enumerate(zip(before, after, strict=False))
    start = next((index for index, (old, new) in pairs if old != new), len(after))
    return Repair(start, start + len(before) - len(after))


def wrap_in_hooks(part: Value) -> Repair:
    """Make a file's top object the value of "hooks", indented as the file is."""
    text = part.source.text
    inner = text[part.node.start : part.node.end]
    before_first_key = text[part.node.start + 1 : part.node.children[0].head]
    line_end = ""
    if "\n" in before_first_key:
        line_end = before_first_key.rstrip(" \t")
        indent = before_first_key.removeprefix(line_end)
        inner = inner.replace("\n", "\n" + indent)
    wrapped = "{" + f'{before_first_key}"hooks": {inner}{line_end}' + "}"
    return Repair(part.node.start, part.node.end, wrapped)
