"""Finding plugins and marketplaces on the disk. A plugin needs no manifest: its folders can tell."""

import os
from collections.abc import Iterator
from pathlib import Path

from plugsmith.host.marketplace import CATALOG, Marketplace
from plugsmith.host.plugin import HOOKS_FILE, MANIFEST, MAX_FOLDER_DEPTH, SKILL_FILE, Plugin
from plugsmith.host.source import list_folder

PACKAGE_FOLDERS = ("node_modules", ".venv", "venv")  # what package managers fill
_NOT_SEARCHED = (*PACKAGE_FOLDERS, "__pycache__")


def is_marketplace(folder: Path) -> bool:
    """A plugin that lists itself is one too."""
    return os.path.lexists(folder / CATALOG)


def is_plugin(folder: Path) -> bool:
    if is_marketplace(folder):
        return _has_manifest(folder) or any(plugin.root == folder for plugin in Marketplace(folder).plugins)
    return _has_manifest(folder) or _has_components(folder) or os.path.isfile(folder / SKILL_FILE)


def nearest_root(start: Path) -> Path | None:
    """The root of the plugin or marketplace at or above `start`, which may be a file."""
    start = Path(os.path.abspath(start))
    upward = [start, *start.parents]
    bare = next((folder for folder in upward if _has_components(folder)), None)
    for folder in upward:
        if _has_manifest(folder):
            return folder
        if is_marketplace(folder):
            listed = {plugin.root for plugin in Marketplace(folder).plugins}
            return next((inner for inner in upward if inner in listed), folder)
    return bare or next((folder for folder in upward if os.path.isfile(folder / SKILL_FILE)), None)


def plugins_in(path: Path) -> list[Path]:
    """The root of each plugin in a plugin, a marketplace or a folder of either."""
    return list(dict.fromkeys(each.root for each in discover_below(path) if isinstance(each, Plugin)))


def discover_below(path: Path) -> list[Plugin | Marketplace]:
    """Every marketplace and plugin at or below `path`."""
    return list(_survey(Path(os.path.abspath(path)), 0))


def _survey(folder: Path, depth: int) -> Iterator[Plugin | Marketplace]:
    if is_marketplace(folder):
        yield (marketplace := Marketplace(folder))
        yield from marketplace.plugins
        listed = {plugin.root for plugin in marketplace.plugins}
        others = [folder, *map(Path, list_folder(folder / "plugins"))]
        yield from (Plugin(root) for root in others if root not in listed and _has_manifest(root))
    elif _has_manifest(folder):
        yield Plugin(folder)
    else:
        below = [each for inner in _subfolders(folder, depth) for each in _survey(inner, depth + 1)]
        # A folder of plugins may well hold one that is named `agents` or `skills`.
        if any(isinstance(each, Marketplace) or _has_manifest(each.root) for each in below) or not is_plugin(folder):
            yield from below
        else:
            yield Plugin(folder)


def _subfolders(folder: Path, depth: int) -> Iterator[Path]:
    for entry in list_folder(folder) if depth < MAX_FOLDER_DEPTH else []:
        if entry.name.startswith(".") or entry.name in _NOT_SEARCHED:
            continue
        if entry.is_dir(follow_symlinks=False) or _has_manifest(Path(entry)):  # a link is followed only to a plugin
            yield Path(entry)


def _has_manifest(folder: Path) -> bool:
    return os.path.lexists(folder / MANIFEST)


def _has_components(folder: Path) -> bool:
    if folder.name == ".claude" or (folder.parent.name == "skills" and os.path.isfile(folder / SKILL_FILE)):
        return False  # a project's settings and a skill's own folder look alike
    return (
        os.path.lexists(folder / HOOKS_FILE)
        or any(os.path.isfile(Path(entry, SKILL_FILE)) for entry in list_folder(folder / "skills"))
        or any(entry.name.endswith(".md") for name in ("commands", "agents") for entry in list_folder(folder / name))
    )
