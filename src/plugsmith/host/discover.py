"""Finds plugins and marketplaces on the disk. A folder can be a plugin without a manifest."""

import os
from collections.abc import Iterator
from pathlib import Path

from plugsmith.host.marketplace import CATALOG, Marketplace
from plugsmith.host.plugin import HOOKS_FILE, MANIFEST, MAX_FOLDER_DEPTH, SKILL_FILE, Plugin
from plugsmith.host.source import list_folder
from plugsmith.layout import MADE_BY_TOOLS


def is_marketplace(folder: Path) -> bool:
    """Whether the folder has a marketplace.json. A plugin that lists itself is a marketplace too."""
    return os.path.lexists(folder / CATALOG)


def is_plugin(folder: Path) -> bool:
    if _has_manifest(folder):
        return True
    if is_marketplace(folder):
        return folder in _listed_roots(folder)
    return _has_components(folder) or _is_skill(folder)


def nearest_root(start: Path) -> Path | None:
    """The root of the plugin or marketplace at or above `start`, which may be a file."""
    start = Path(os.path.abspath(start))
    upward = [start, *start.parents]
    for folder in upward:
        if _has_manifest(folder):
            return folder
        if is_marketplace(folder):
            listed = _listed_roots(folder)
            return next((inner for inner in upward if inner in listed), folder)
    # Without a manifest above it, only what a folder holds can tell that it is a plugin.
    return next(filter(_has_components, upward), None) or next(filter(_is_skill, upward), None)


def plugins_in(path: Path) -> list[Path]:
    """The root of each plugin in a plugin, a marketplace or a folder of either."""
    roots = [found.root for found in discover_below(path) if isinstance(found, Plugin)]
    return list(dict.fromkeys(roots))


def discover_below(path: Path) -> list[Plugin | Marketplace]:
    """Every marketplace and plugin at or below `path`."""
    return _discover(Path(os.path.abspath(path)), depth=0)


def _discover(folder: Path, depth: int) -> list[Plugin | Marketplace]:
    if is_marketplace(folder):
        marketplace = Marketplace(folder)
        return [marketplace, *marketplace.plugins, *_unlisted_plugins(marketplace)]
    if _has_manifest(folder):
        return [Plugin(folder)]
    below = []
    if depth < MAX_FOLDER_DEPTH:
        for subfolder in _subfolders(folder):
            below += _discover(subfolder, depth + 1)
    # A folder of plugins may hold one that is named `agents`, and then looks like a plugin itself.
    if any(_has_manifest(found.root) or isinstance(found, Marketplace) for found in below):
        return below
    return [Plugin(folder)] if is_plugin(folder) else below


def _listed_roots(marketplace_root: Path) -> set[Path]:
    return {plugin.root for plugin in Marketplace(marketplace_root).plugins}


def _unlisted_plugins(marketplace: Marketplace) -> list[Plugin]:
    listed = {plugin.root for plugin in marketplace.plugins}
    folders = [marketplace.root, *map(Path, list_folder(marketplace.root / "plugins"))]
    return [Plugin(folder) for folder in folders if folder not in listed and _has_manifest(folder)]


def _subfolders(folder: Path) -> Iterator[Path]:
    for entry in list_folder(folder):
        if entry.name.startswith(".") or entry.name in MADE_BY_TOOLS:
            continue
        # A symbolic link is followed only if it leads straight to a plugin.
        if entry.is_dir(follow_symlinks=False) or _has_manifest(Path(entry)):
            yield Path(entry)


def _has_manifest(folder: Path) -> bool:
    return os.path.lexists(folder / MANIFEST)


def _is_skill(folder: Path) -> bool:
    return os.path.isfile(folder / SKILL_FILE)


def _has_components(folder: Path) -> bool:
    """Whether the folder has hooks, skills, commands or agents in the places where a plugin does."""
    # A project's settings and a skill's own folder may have the same subfolders, and are no plugins.
    if folder.name == ".claude" or (folder.parent.name == "skills" and _is_skill(folder)):
        return False
    if os.path.lexists(folder / HOOKS_FILE):
        return True
    if any(_is_skill(Path(entry)) for entry in list_folder(folder / "skills")):
        return True
    entries = list_folder(folder / "commands") + list_folder(folder / "agents")
    return any(entry.name.endswith(".md") for entry in entries)
