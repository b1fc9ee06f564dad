"""Whether plugin-explain stands in a plugin's source, or in a project that uses plugins."""

from pathlib import Path

from plugsmith.host.discover import is_marketplace, nearest_root
from plugsmith.host.installed import config_folder
from plugsmith.host.plugin import MANIFEST
from plugsmith.layout import WIRING


def plugin_or_marketplace() -> Path | None:
    """A project may have a folder such as agents/, which makes it look like a plugin without a manifest."""
    root = nearest_root(Path.cwd())
    if root is None or is_marketplace(root) or (root / MANIFEST).exists() or (root / WIRING).exists():
        return root
    return None if (root / ".claude").is_dir() else root


def project_around(start: Path) -> Path:
    for folder in start, *start.parents:
        if (folder / ".git").exists() or ((folder / ".claude").is_dir() and folder / ".claude" != config_folder()):
            return folder
    return start
