"""Keeps the values that a marketplace's catalog repeats from a plugin's manifest up to date."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from plugsmith import jsontext
from plugsmith.host.marketplace import CATALOG, Marketplace
from plugsmith.host.source import Source, Value
from plugsmith.jsontext import Place
from plugsmith.sync.files import value_digest
from plugsmith.sync.merge import add_item

REPEATED = ("description", "version", "author", "license", "homepage", "repository", "keywords")
# Claude Code installs a dependency from another marketplace only if this list names that marketplace.
_ALLOWED = "allowCrossMarketplaceDependenciesOn"


def follow_manifest(
    catalog: bytes, manifest: Mapping[str, Any], known: Mapping[str, str], workspace: Path, root: Path
) -> tuple[bytes, dict[str, str]]:
    """Return the new catalog, and for the lock a digest of each value that the two files share.

    `known` are the last such digests. A value that differs from them is the user's own, and stays.
    The catalog is also made to allow the other marketplaces that the plugin's dependencies come from.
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
        # The lock records it, so that it stays out if the marketplace's owner takes it out.
        record = f"{_ALLOWED}:{other}"
        if record not in known and not _is_allowed(top, other):
            text = add_item(text, (_ALLOWED,), other)
        shared[record] = value_digest(other)
    return text.encode(), {**known, **shared}


def _is_allowed(catalog: jsontext.JsonNode, marketplace: str) -> bool:
    allowed = catalog.find((_ALLOWED,))
    return allowed is not None and any(each.value == marketplace for each in allowed.children)


def _other_marketplaces(manifest: Mapping[str, Any], catalog: Any) -> list[str]:
    """List the other marketplaces that the plugin's dependencies come from."""
    dependencies = manifest.get("dependencies")
    if not isinstance(dependencies, list) or not isinstance(catalog, dict):
        return []
    names = set()
    for dependency in dependencies:  # an object, or NAME@MARKETPLACE
        name = dependency.get("marketplace") if isinstance(dependency, dict) else str(dependency).partition("@")[2]
        if name and isinstance(name, str):
            names.add(name)
    return sorted(names - {str(catalog.get("name"))})


def _places(marketplace: Marketplace, entries: list[Value], root: Path, name: object) -> Iterator[tuple[Place, str]]:
    """Yield each place where the catalog may repeat a key of this plugin's manifest, with that key."""
    for index, entry in enumerate(entries):
        folder = marketplace.folder_of(entry)
        # A plugin on its own may list itself by its repository's address.
        is_itself = root == marketplace.root and folder is None and entry["name"].value == name
        if is_itself or (folder and folder.resolve() == root):
            yield from ((("plugins", index, key), key) for key in REPEATED)
    if root == marketplace.root and len(entries) == 1:
        yield ("metadata", "description"), "description"
