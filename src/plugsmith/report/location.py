"""Tells whether plugin-explain is run in a plugin's source, or in a project that uses plugins."""

from pathlib import Path

from plugsmith.host.discover import is_marketplace, nearest_root
from plugsmith.host.installed import config_folder
from plugsmith.host.plugin import MANIFEST
from plugsmith.layout import WIRING


def plugin_or_marketplace() -> Path | None:
    """Find the plugin or the marketplace at or above the working directory."""
    root = nearest_root(Path.cwd())
    if root is None or is_marketplace(root):
        return root
    if (root / MANIFEST).exists() or (root / WIRING).exists():
        return root
    # A project with a folder such as agents/ only looks like a plugin without a manifest.
    if (root / ".claude").is_dir():
        return None
    return root


def nearest_project(start: Path) -> Path:
    """Find the nearest folder with a git repository or a project's .claude/, or else keep `start`."""
    for folder in start, *start.parents:
        settings = folder / ".claude"
        has_settings = settings.is_dir() and settings != config_folder()
        if has_settings or (folder / ".git").exists():
            return folder
    return start
