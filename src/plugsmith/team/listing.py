"""Keeps what a marketplace's catalog repeats of a plugin's manifest in line with it."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from plugsmith import jsontext
from plugsmith.jsontext import Place
from plugsmith.sync.files import digest

_REPEATED = ("description", "version", "author", "license", "homepage", "repository", "keywords")


def follow_manifest(
    catalog: bytes, manifest: Mapping[str, Any], known: Mapping[str, str], *, own_catalog: bool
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
    for place, key in _places(top.value, manifest.get("name"), own_catalog=own_catalog):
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


def _places(catalog: Any, name: object, *, own_catalog: bool) -> Iterator[tuple[Place, str]]:
    """Where the catalog may repeat which key of the manifest."""
    entries = catalog.get("plugins") if isinstance(catalog, dict) else None
    if not isinstance(entries, list):
        return
    for index, entry in enumerate(entries):
        if isinstance(entry, dict) and entry.get("name") == name:
            yield from ((("plugins", index, key), key) for key in _REPEATED)
    if own_catalog and len(entries) == 1:
        yield ("metadata", "description"), "description"
