"""Faults of a file's spelling, which any kind of file can have."""

from collections.abc import Iterator

from plugsmith.check.rule import Repair, Violation, quote
from plugsmith.host.source import BOM, JsonFile, Source, Span, Value


def find_bom(source: Source) -> Iterator[Violation]:
    if source.text.startswith(BOM):
        yield Violation(Span(source, 0, 1), "The file starts with a byte-order mark.", repair=Repair(0, 1))


def find_json_error(file: JsonFile) -> Iterator[Violation]:
    if file.parse_error:
        at = file.parse_error.offset
        repair = Repair(at, at + 1) if file.parse_error.what.endswith("Trailing comma") else None
        yield Violation(Span(file.source, at, at + 1), f"The file {file.parse_error.what}.", repair=repair)


def find_repeated_keys(top: Value) -> Iterator[Violation]:
    pending = [top.node] if top else []
    for node in pending:
        pending += node.children
        last = {child.key: child for child in node.children}
        for child in node.children:
            # A key that YAML's `<<` brings in lies outside the mapping, and is meant to be overridden.
            if child is not last[child.key] and child.value != last[child.key].value and child.head >= node.start:
                yield Violation(
                    Span(top.source, child.head, child.end), f"{quote(child.key)} is given again further down."
                )
