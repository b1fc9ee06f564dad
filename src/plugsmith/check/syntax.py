"""Faults of a file's spelling, which any kind of file can have."""

from collections.abc import Iterator

from plugsmith.check.rule import Hit, Repair, quote
from plugsmith.host.source import BOM, JsonFile, Part, Source, Spot


def bom(source: Source) -> Iterator[Hit]:
    if source.text.startswith(BOM):
        yield Hit(Spot(source, 0, 1), "The file starts with a byte-order mark.", repair=Repair(0, 1))


def json_flaw(file: JsonFile) -> Iterator[Hit]:
    if file.flaw:
        at = file.flaw.offset
        repair = Repair(at, at + 1) if file.flaw.what.endswith("Trailing comma") else None
        yield Hit(Spot(file.source, at, at + 1), f"The file {file.flaw.what}.", repair=repair)


def repeated_keys(top: Part) -> Iterator[Hit]:
    pending = [top.node] if top else []
    for node in pending:
        pending += node.children
        last = {child.key: child for child in node.children}
        for child in node.children:
            # A key that YAML's `<<` brings in lies outside the mapping, and is meant to be overridden.
            if child is not last[child.key] and child.value != last[child.key].value and child.head >= node.start:
                yield Hit(Spot(top.source, child.head, child.end), f"{quote(child.key)} is given again further down.")
