"""The plugins that Claude Code installs with a plugin, and without which it does not load it."""

import os
from pathlib import Path
from typing import NamedTuple

from plugsmith.host.discover import is_marketplace
from plugsmith.host.marketplace import Marketplace
from plugsmith.host.plugin import Plugin
from plugsmith.host.source import Value


class Dependency(NamedTuple):
    name: str
    marketplace: str  # empty for the plugin's own


def read_dependency(item: Value) -> Dependency:
    """Read "NAME", "NAME@MARKETPLACE" or {"name": ..., "marketplace": ...}."""
    name, _, marketplace = (item.text or item["name"].text).partition("@")
    return Dependency(name, marketplace or item["marketplace"].text)


def dependency_names(plugin: Plugin, marketplace: str) -> list[str]:
    """The names of the plugin's dependencies that it expects to find in this marketplace."""
    names = []
    for declaration in plugin.declarations("dependencies"):
        for dependency in declaration.items:
            name, source = read_dependency(dependency)
            if name and source in ("", marketplace):
                names.append(name)
    return names


def local_dependencies(root: Path) -> list[Plugin]:
    """The plugins that the one at `root` needs, directly or not, from the marketplace around it."""
    root = Path(os.path.abspath(root))
    top = next((folder for folder in root.parents if is_marketplace(folder)), None)
    if top is None:
        return []
    marketplace = Marketplace(top)
    listed = {plugin.entry["name"].text: plugin for plugin in marketplace.plugins if plugin.entry}
    own = next((plugin for plugin in listed.values() if plugin.root == root), Plugin(root))
    found = [own]
    for plugin in found:  # the loop also visits what it appends
        for name in dependency_names(plugin, marketplace.catalog["name"].text):
            if name in listed and listed[name] not in found:
                found.append(listed[name])
    return found[1:]
