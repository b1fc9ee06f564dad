"""Finds the team template that a path lies in. It imports little, because every plugin-check calls it."""

import os
import re
from pathlib import Path

from plugsmith.host.discover import is_marketplace, is_plugin
from plugsmith.host.plugin import MANIFEST
from plugsmith.host.source import read_source

POLICY = "policy.yaml"
# Other tools have a policy.yaml too. Ours is known by a key, or by the folder beside it.
_OUR_KEY = re.compile(
    r"^\W? (format|defaults|require|manage|plugsmith|trial) \W* :",  # perhaps in quotes
    re.MULTILINE | re.IGNORECASE | re.VERBOSE,
)


def template_around(start: Path) -> Path | None:
    """Find the template at or above `start`, unless a plugin or a marketplace is nearer."""
    start = Path(os.path.realpath(start))
    if not os.path.exists(start):
        return None
    for folder in (start, *start.parents):
        if folder.name == "files" and _is_template(folder.parent):  # it may look like a plugin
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
