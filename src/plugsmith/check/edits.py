"""Repairs of JSON and frontmatter that touch nothing but the part that they are about."""

import json
from typing import Any

from plugsmith import jsontext
from plugsmith.check.rule import Repair
from plugsmith.host.source import Value

_MAX_REWRITTEN = 100_000  # each removal parses the file again


def replace_value(part: Value, value: Any) -> Repair | None:
    """JSON is YAML too, so this also serves frontmatter, unless the value is a block or has an anchor."""
    written = part.source.text[part.node.start : part.node.end]
    if part.source.path.suffix != ".json" and (written[:1] in "|>&!" or "\n" in written):
        return None
    text = json.dumps(value, ensure_ascii=False)
    return Repair(part.node.start, part.node.end, text if text.isprintable() else json.dumps(value))


def rename_key(part: Value, key: str) -> Repair | None:
    old = str(part.node.key)
    span = part.source.find(old, part.node.head, part.node.head + len(old) + 1)
    return Repair(span.start, span.end, key) if span else None


def remove_entry(part: Value) -> Repair | None:
    text = part.source.text
    if part.source.path.suffix != ".json" or len(text) > _MAX_REWRITTEN:
        return None
    after = jsontext.remove(text, part.place)
    start = next((at for at, (old, new) in enumerate(zip(text, after, strict=False)) if old != new), len(after))
    return Repair(start, start + len(text) - len(after))


def wrap_in(part: Value, key: str) -> Repair:
    """Make a file's top object the value of `key`, indented as the file is."""
    text = part.source.text
    inner = text[part.node.start : part.node.end]
    gap = text[part.node.start + 1 : part.node.children[0].head]
    line_end = gap.rstrip(" \t") if "\n" in gap else ""
    if line_end:
        inner = inner.replace("\n", "\n" + gap.removeprefix(line_end))
    return Repair(part.node.start, part.node.end, f'{{{gap}"{key}": {inner}{line_end}}}')
