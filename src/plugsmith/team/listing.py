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

REPEATED = ("description", "version", "author", "license", "homepage", "repository", "keywords")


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
    return text.encode(), {**known, **shared}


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
