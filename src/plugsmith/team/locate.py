"""Finding the team template that a path lies in. It imports little, as every plugin-check asks."""

import os
import re
from pathlib import Path

from plugsmith.host.discover import is_marketplace, is_plugin
from plugsmith.host.plugin import MANIFEST
from plugsmith.host.source import read_source

POLICY = "policy.yaml"
# Other tools have a policy.yaml too. Ours is known by a key, or by the folder beside it.
_OUR_KEY = re.compile(r"^\W?(format|defaults|require|manage|plugsmith|trial)\W*:", re.MULTILINE | re.IGNORECASE)


def template_around(start: Path) -> Path | None:
    """None if a plugin or a marketplace is nearer. A template's files/ may look like a plugin, and is none."""
    start = Path(os.path.realpath(start))
    if not os.path.exists(start):
        return None
    for folder in (start, *start.parents):
        if folder.name == "files" and _is_template(folder.parent):
            return folder.parent
        if os.path.lexists(folder / MANIFEST) or is_marketplace(folder):
            return None
        if _is_template(folder):
            return folder
    return None


def _is_template(folder: Path) -> bool:
    if not os.path.isfile(folder / POLICY) or is_plugin(folder):
        return False
    return os.path.isdir(folder / "files") or bool(_OUR_KEY.search(read_source(folder / POLICY).text))
