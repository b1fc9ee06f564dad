"""The plugins that Claude Code installs with a plugin, and without which it does not load it."""

import os
from pathlib import Path

from plugsmith.host.discover import is_marketplace
from plugsmith.host.marketplace import Marketplace
from plugsmith.host.plugin import Plugin


def dependency_names(plugin: Plugin, marketplace: str) -> list[str]:
    """Those of the plugin's dependencies that it expects in this marketplace, by its manifest and its entry."""
    declared = plugin.manifest["dependencies"].items + (plugin.entry["dependencies"].items if plugin.entry else [])
    names = []
    for dependency in declared:
        name, _, source = (dependency.text or dependency["name"].text).partition("@")
        if name and (source or dependency["marketplace"].text) in ("", marketplace):
            names.append(name)
    return names


def local_dependencies(root: Path) -> list[Plugin]:
    """What the plugin at `root` needs of the marketplace around it, and what those plugins need in turn."""
    root = Path(os.path.abspath(root))
    top = next((folder for folder in root.parents if is_marketplace(folder)), None)
    if top is None:
        return []
    marketplace = Marketplace(top)
    listed = {plugin.entry["name"].text: plugin for plugin in marketplace.plugins if plugin.entry}
    found = [next((plugin for plugin in listed.values() if plugin.root == root), Plugin(root))]
    for plugin in found:  # the list grows
        for name in dependency_names(plugin, marketplace.catalog["name"].text):
            if name in listed and listed[name] not in found:
                found.append(listed[name])
    return found[1:]
