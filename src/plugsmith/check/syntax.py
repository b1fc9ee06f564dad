"""Finds the mistakes in how a file is written that several kinds of file can have, such as invalid JSON."""

from collections.abc import Iterator

from plugsmith.check.rule import Repair, Violation, quote
from plugsmith.host.source import BOM, JsonFile, Source, Span, Value


def find_bom(source: Source) -> Iterator[Violation]:
    if source.text.startswith(BOM):
        yield Violation(Span(source, 0, 1), "The file starts with a byte-order mark.", repair=Repair(0, 1))


def find_json_error(file: JsonFile) -> Iterator[Violation]:
    error = file.parse_error
    if not error:
        return
    span = Span(file.source, error.offset, error.offset + 1)
    repair = None
    if error.what.endswith("Trailing comma"):
        repair = Repair(span.start, span.end)
    yield Violation(span, f"The file {error.what}.", repair=repair)


def find_repeated_keys(top: Value) -> Iterator[Violation]:
    """Find each key whose value is lost, because its object has the same key again with another value."""
    if not top:
        return
    nodes = [top.node]
    for node in nodes:  # the list grows
        nodes += node.children
        last_by_key = {child.key: child for child in node.children}
        for child in node.children:
            last = last_by_key[child.key]
            # A key that YAML's `<<` brings in lies outside the mapping, and is meant to be overridden.
            is_merged_in = child.head < node.start
            if child is not last and child.value != last.value and not is_merged_in:
                span = Span(top.source, child.head, child.end)
                yield Violation(span, f"{quote(child.key)} is given again further down.")
