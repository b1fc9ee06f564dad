"""A marketplace, and those of its plugins that lie in its own folder."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from plugsmith.host.plugin import Plugin
from plugsmith.host.source import JsonFile, Reader, Value, read_json, read_source

CATALOG = ".claude-plugin/marketplace.json"


@dataclass(frozen=True, eq=False)
class Marketplace:
    root: Path
    read: Reader = read_source

    @cached_property
    def catalog_file(self) -> JsonFile:
        return read_json(self.root / CATALOG, self.read)

    @property
    def catalog(self) -> Value:
        return self.catalog_file.top

    @property
    def entries(self) -> list[Value]:
        return self.catalog["plugins"].items

    @cached_property
    def plugins(self) -> list[Plugin]:
        folders = ((self.folder_of(entry), entry) for entry in self.entries)
        return [Plugin(folder, entry, self.read) for folder, entry in folders if folder and os.path.isdir(folder)]

    def folder_of(self, entry: Value) -> Path | None:
        """Where an entry's source lies; None if that is elsewhere, such as in another repository."""
        source = entry["source"].text
        base = "" if source.startswith(".") else self.catalog["metadata"]["pluginRoot"].text
        path = Path(os.path.normpath(self.root / base / source))
        return path if source and (base + source).isprintable() and path.is_relative_to(self.root) else None


def read_marketplace(root: Path) -> Marketplace:
    return Marketplace(Path(os.path.abspath(root)))
