"""Settles what two branches leave in a marketplace's own files when each has added or released a plugin."""

import contextlib
import re
from pathlib import Path
from typing import Any

from plugsmith import jsontext
from plugsmith.errors import UserError, shown
from plugsmith.host.marketplace import CATALOG
from plugsmith.layout import WIRING
from plugsmith.sync.conflicts import conflict_sides
from plugsmith.sync.files import json_text
from plugsmith.sync.merge import add_item

README_SECTION = re.compile(rb"<!-- plugsmith: (\S+) -->.*?<!-- end of \1 -->", re.DOTALL)


def settled_catalog(workspace: Path, content: bytes) -> str:
    """The catalog's text. After a conflict, it has the plugins of both sides."""
    path = workspace / CATALOG
    sides = conflict_sides(content)
    if not sides:
        return json_text(content, path)
    with contextlib.suppress(UserError, LookupError, TypeError):  # a side need not be a catalog
        if joined := _joined(workspace, json_text(sides[0], path), json_text(sides[1], path)):
            return joined
    fix = "Settle it, keeping the plugins of both sides. Then run plugin-sync."
    raise UserError("has a merge conflict that plugsmith cannot settle alone.", where=shown(path), fix=fix, status=1)


def _joined(workspace: Path, text: str, their_text: str) -> str | None:
    """None if the sides differ in more than plugsmith's own entries and the versions."""
    catalogs = [jsontext.parse(side).value for side in (text, their_text)]
    ours, theirs = ({entry["name"]: entry for entry in catalog["plugins"]} for catalog in catalogs)
    if _without(catalogs[0], "plugins") != _without(catalogs[1], "plugins"):
        return None
    for name, entry in (theirs | ours).items():
        if name in ours and name in theirs:
            if _without(ours[name], "version") != _without(theirs[name], "version"):
                return None
        elif not (workspace / entry["source"] / WIRING).exists():  # written by hand, or removed by the other side
            return None
        elif name in theirs:
            text = add_item(text, ("plugins",), entry)
    return text


def _without(data: dict[str, Any], key: str) -> dict[str, Any]:
    return data | {key: None}


def settled_readme(content: bytes) -> bytes:
    """The README with the sections of both sides, if each has added some and they differ in nothing else."""
    sides = conflict_sides(content)
    if not sides or README_SECTION.sub(b"", sides[0]).split() != README_SECTION.sub(b"", sides[1]).split():
        return content
    ours, theirs = ({found[1]: found for found in README_SECTION.finditer(side)} for side in sides)
    if ours.keys() == theirs.keys():  # each plugin settles its own section
        return content
    gap = b"\r\n\r\n" if b"\r\n" in content else b"\n\n"
    added = b"".join(gap + found[0] for name, found in theirs.items() if name not in ours)
    end = max((found.end() for found in ours.values()), default=len(sides[0].rstrip()))
    return sides[0][:end] + added + sides[0][end:]
