"""Reads a marketplace: its catalog (marketplace.json), and the plugins in its own folder."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from plugsmith.host.plugin import Plugin
from plugsmith.host.source import JsonFile, Reader, Value, path_inside, read_json, read_source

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
        plugins = []
        for entry in self.entries:
            folder = self.folder_of(entry)
            if folder and os.path.isdir(folder):
                plugins.append(Plugin(folder, entry, self.read))
        return plugins

    def folder_of(self, entry: Value) -> Path | None:
        """The folder that an entry's source names, or None if the source is no path inside the marketplace."""
        source = entry["source"].text
        if not source:
            return None
        base = "" if source.startswith(".") else self.catalog["metadata"]["pluginRoot"].text
        return path_inside(self.root, os.path.join(base, source))


def read_marketplace(root: Path) -> Marketplace:
    return Marketplace(Path(os.path.abspath(root)))
