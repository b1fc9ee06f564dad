"""The rules of plugin-check on marketplaces."""

import os
from collections.abc import Iterator
from pathlib import Path

from plugsmith.check.keys import did_you_mean, find_shape_violations
from plugsmith.check.rule import Violation, file_span, quote, rule
from plugsmith.check.syntax import find_json_error, find_repeated_keys
from plugsmith.host.dependencies import dependency_names
from plugsmith.host.marketplace import Marketplace
from plugsmith.host.names import is_reserved_marketplace
from plugsmith.host.plugin import Plugin
from plugsmith.host.shapes import CATALOG_ENTRY_KEYS, CATALOG_KEYS, ENTRY_PART_KEYS, MANIFEST_KEYS

TOPIC = "Marketplaces"

_PART_SHAPES = {key: MANIFEST_KEYS[key] for key in ENTRY_PART_KEYS}


@rule(
    "marketplace-invalid",
    "error",
    title="marketplace.json is malformed.",
    effect="The marketplace cannot be added, or the plugin cannot be installed from it.",
    fix='Give it a "name", an "owner" with a "name", and "plugins" that each have a "name" and a "source".',
    repairs=True,
)
def marketplace_invalid(marketplace: Marketplace) -> Iterator[Violation]:
    file = marketplace.catalog_file
    if file.source.unreadable:
        yield Violation(file_span(file.source.path), f"The file {file.source.unreadable}.")
    yield from find_json_error(file)
    if marketplace.catalog:
        yield from find_shape_violations(marketplace.catalog, CATALOG_KEYS, "The marketplace")
    for entry in marketplace.entries:
        yield from find_shape_violations(entry, CATALOG_ENTRY_KEYS, "This entry")
        yield from find_shape_violations(entry, _PART_SHAPES, "This entry") if entry.entries else ()


@rule(
    "marketplace-source",
    "error",
    title="An entry's source is not a folder of the marketplace.",
    effect="The plugin cannot be installed.",
    fix='Name a folder inside the marketplace, from its root: "./plugins/NAME".',
)
def marketplace_source(marketplace: Marketplace) -> Iterator[Violation]:
    for entry in (entry for entry in marketplace.entries if entry["source"].text):
        source, folder = entry["source"], marketplace.folder_of(entry)
        if folder is None:
            yield Violation(source.span, f"{quote(source.text)} leads out of the marketplace.")
        elif not source.text.startswith(".") and not marketplace.catalog["metadata"]["pluginRoot"]:
            yield Violation(source.span, f"{quote(source.text)} does not start with `./`.")
        elif not os.path.isdir(folder):
            yield Violation(source.span, f"There is no folder {quote(source.text)}.")


@rule(
    "marketplace-parts",
    "error",
    title="An entry declares parts in a way that the host does not load.",
    effect="Those who install the plugin get nothing of it, or none of these hooks.",
    fix='Declare the parts in the plugin\'s own plugin.json, and remove them and "strict" from the entry.',
)
def marketplace_parts(marketplace: Marketplace) -> Iterator[Violation]:
    for plugin in marketplace.plugins:
        entry = plugin.entry or marketplace.catalog
        parts = [key for key in ENTRY_PART_KEYS if entry[key]]
        if entry["strict"].value is False and parts and plugin.manifest:
            what = f"The entry is not strict and has `{parts[0]}`, and the plugin has a manifest too."
            yield Violation(entry["strict"].span, what)
        elif entry["hooks"].text and plugin.locate(entry["hooks"].text) not in _own_hook_files(plugin):
            yield Violation(entry["hooks"].span, "An entry's `hooks` cannot be the path of a file.")


def _own_hook_files(plugin: Plugin) -> list[Path]:
    """Those that load whatever the entry says."""
    return [file.source.path for file in Plugin(plugin.root, read=plugin.read).hook_files]


@rule(
    "marketplace-dependency",
    "error",
    title="A plugin depends on one that its marketplace does not list.",
    effect="It cannot be installed, or is installed and does not load.",
    fix="List the other plugin, or name it with its own marketplace: NAME@MARKETPLACE.",
)
def marketplace_dependency(marketplace: Marketplace) -> Iterator[Violation]:
    listed = [entry["name"].text for entry in marketplace.entries]
    for plugin in marketplace.plugins:
        for name in dependency_names(plugin, marketplace.catalog["name"].text):
            if name not in listed:
                span = plugin.declared("dependencies")[0].span
                yield Violation(span, f"The marketplace has no plugin {quote(name)}.", did_you_mean(name, listed))


@rule(
    "marketplace-conflict",
    "warning",
    title="An entry is repeated, or disagrees with its plugin's manifest.",
    effect="Only one of the two counts, so users get something other than what is listed.",
    fix="List each plugin once, under its own name, and keep its version in plugin.json alone.",
)
def marketplace_conflict(marketplace: Marketplace) -> Iterator[Violation]:
    yield from find_repeated_keys(marketplace.catalog)
    names = set()
    for name in (entry["name"] for entry in marketplace.entries if entry["name"].text):
        if name.text in names:
            yield Violation(name.span, f"{quote(name.text)} is listed twice.")
        names.add(name.text)
    for plugin in marketplace.plugins:
        for key in ("name", "version"):
            if (
                plugin.entry
                and (listed := plugin.entry[key]).text
                and plugin.manifest[key].text not in ("", listed.text)
            ):
                yield Violation(
                    listed.span, f"The plugin's own manifest has the {key} {quote(plugin.manifest[key].text)}."
                )


@rule(
    "marketplace-reserved-name",
    "warning",
    title="The marketplace's name is reserved.",
    effect="The host refuses to add it from anywhere but Anthropic's own repositories.",
    fix="Choose another name.",
)
def marketplace_reserved_name(marketplace: Marketplace) -> Iterator[Violation]:
    if is_reserved_marketplace((name := marketplace.catalog["name"]).text):
        yield Violation(name.span, f"The name {quote(name.text)} is reserved.")
