"""Settles merge conflicts in a marketplace's catalog and README, after two branches added or released plugins."""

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
    """Return the catalog's text. If it has a merge conflict, keep the plugins of both sides."""
    path = workspace / CATALOG
    sides = conflict_sides(content)
    if not sides:
        return json_text(content, path)
    with contextlib.suppress(UserError, LookupError, TypeError):  # a side need not be a catalog
        merged = _merge_catalogs(workspace, json_text(sides[0], path), json_text(sides[1], path))
        if merged:
            return merged
    fix = "Settle it, keeping the plugins of both sides. Then run plugin-sync."
    raise UserError("has a merge conflict that plugsmith cannot settle alone.", where=shown(path), fix=fix, status=1)


def _merge_catalogs(workspace: Path, text: str, their_text: str) -> str | None:
    """Return None if the sides differ in more than versions and the entries of generated plugins."""
    our_catalog = jsontext.parse(text).value
    their_catalog = jsontext.parse(their_text).value
    ours = {entry["name"]: entry for entry in our_catalog["plugins"]}
    theirs = {entry["name"]: entry for entry in their_catalog["plugins"]}
    if not _differ_only_in("plugins", our_catalog, their_catalog):
        return None
    for name, entry in (theirs | ours).items():
        if name in ours and name in theirs:
            if not _differ_only_in("version", ours[name], theirs[name]):
                return None
        elif not (workspace / entry["source"] / WIRING).exists():
            return None  # it is written by hand, or the other side has removed it
        elif name in theirs:
            text = add_item(text, ("plugins",), entry)
    return text


def _differ_only_in(key: str, one: dict[str, Any], other: dict[str, Any]) -> bool:
    return one | {key: None} == other | {key: None}


def settled_readme(content: bytes) -> bytes:
    """Keep the plugins' sections of both sides of a conflict, if they differ in nothing else."""
    sides = conflict_sides(content)
    if not sides:
        return content
    our_readme, their_readme = sides
    if _words_outside_sections(our_readme) != _words_outside_sections(their_readme):
        return content
    ours, theirs = _sections_by_plugin(our_readme), _sections_by_plugin(their_readme)
    if ours.keys() == theirs.keys():  # each plugin settles its own section
        return content
    gap = b"\r\n\r\n" if b"\r\n" in content else b"\n\n"
    added = b"".join(gap + section[0] for name, section in theirs.items() if name not in ours)
    end = max((section.end() for section in ours.values()), default=len(our_readme.rstrip()))
    return our_readme[:end] + added + our_readme[end:]


def _words_outside_sections(readme: bytes) -> list[bytes]:
    return README_SECTION.sub(b"", readme).split()


def _sections_by_plugin(readme: bytes) -> dict[bytes, re.Match[bytes]]:
    return {section[1]: section for section in README_SECTION.finditer(readme)}
