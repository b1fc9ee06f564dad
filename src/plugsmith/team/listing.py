"""Keeps what a marketplace's catalog repeats of a plugin's manifest in line with it."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from plugsmith import jsontext
from plugsmith.host.marketplace import CATALOG, Marketplace
from plugsmith.host.source import Source, Value
from plugsmith.jsontext import Place
from plugsmith.sync.files import digest
from plugsmith.sync.merge import add_item

REPEATED = ("description", "version", "author", "license", "homepage", "repository", "keywords")
# Without this list, the host installs a plugin but not what it needs of another marketplace, and so does not load it.
_ALLOWED = "allowCrossMarketplaceDependenciesOn"


def follow_manifest(
    catalog: bytes, manifest: Mapping[str, Any], known: Mapping[str, str], workspace: Path, root: Path
) -> tuple[bytes, dict[str, str]]:
    """The catalog, and for the lock a digest of each value that the two files share.

    `known` are the last such digests. A value that differs from them is the user's own wording, and stays.
    """
    try:
        text = catalog.decode()
        top = jsontext.parse(text)
    except ValueError:  # plugin-check reports it
        return catalog, dict(known)
    shared = {}
    entries = Value(Source(workspace / CATALOG, text), top)["plugins"].items
    for place, key in _places(Marketplace(workspace), entries, root, manifest.get("name")):
        node = top.find(place)
        if node is None or key not in manifest:
            continue
        if node.value == manifest[key]:
            shared[key] = value_digest(manifest[key])
        elif value_digest(node.value) == known.get(key):
            text = jsontext.put(text, place, manifest[key])
            shared[key] = value_digest(manifest[key])
    for other in _other_marketplaces(manifest, top.value):
        record = f"{_ALLOWED}:{other}"
        allowed = top.find((_ALLOWED,))
        if record not in known and not (allowed and other in [each.value for each in allowed.children]):
            text = add_item(text, (_ALLOWED,), other)
        shared[record] = value_digest(other)  # so that it stays out if the marketplace's owner takes it out
    return text.encode(), {**known, **shared}


def _other_marketplaces(manifest: Mapping[str, Any], catalog: Any) -> list[str]:
    """Those from which the plugin needs another, as NAME@MARKETPLACE or as an object."""
    dependencies = manifest.get("dependencies")
    if not isinstance(dependencies, list) or not isinstance(catalog, dict):
        return []
    names = [
        each.get("marketplace") if isinstance(each, dict) else str(each).partition("@")[2] for each in dependencies
    ]
    return sorted({name for name in names if isinstance(name, str)} - {"", str(catalog.get("name"))})


def value_digest(value: Any) -> str:
    return digest(json.dumps(value, sort_keys=True).encode())


def _places(marketplace: Marketplace, entries: list[Value], root: Path, name: object) -> Iterator[tuple[Place, str]]:
    """Where the catalog may repeat which key of the manifest. An entry that points elsewhere is another plugin's."""
    for index, entry in enumerate(entries):
        folder = marketplace.folder_of(entry)
        # A plugin on its own may list itself by its repository's address.
        is_itself = root == marketplace.root and folder is None and entry["name"].value == name
        if is_itself or (folder and folder.resolve() == root):
            yield from ((("plugins", index, key), key) for key in REPEATED)
    if root == marketplace.root and len(entries) == 1:
        yield ("metadata", "description"), "description"
