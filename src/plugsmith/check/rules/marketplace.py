"""Rules on a marketplace's list of plugins, .claude-plugin/marketplace.json."""

import os
from collections.abc import Iterator
from pathlib import Path

from plugsmith.check.keys import did_you_mean, find_shape_violations
from plugsmith.check.rule import Violation, file_span, quote, rule
from plugsmith.check.syntax import find_json_error, find_repeated_keys
from plugsmith.host.dependencies import dependency_names, read_dependency
from plugsmith.host.marketplace import Marketplace
from plugsmith.host.names import is_reserved_marketplace
from plugsmith.host.plugin import Plugin
from plugsmith.host.shapes import CATALOG_ENTRY_KEYS, CATALOG_KEYS, ENTRY_PART_KEYS, MANIFEST_KEYS
from plugsmith.host.source import Span

TOPIC = "Marketplaces"

# An entry may list skills, hooks and the like, in the same form as a manifest does.
_ENTRY_SHAPES = CATALOG_ENTRY_KEYS | {key: MANIFEST_KEYS[key] for key in ENTRY_PART_KEYS}


@rule(
    "marketplace-invalid",
    "error",
    title="marketplace.json is malformed.",
    effect="The marketplace cannot be added, or the plugin cannot be installed from it.",
    fix="It needs `name`, `owner.name` and `plugins`. Each plugin needs `name` and `source`.",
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
        yield from find_shape_violations(entry, _ENTRY_SHAPES, "This entry")


@rule(
    "marketplace-source",
    "error",
    title="An entry's `source` is not a folder of the marketplace.",
    effect="The plugin cannot be installed.",
    fix="Give the path from the marketplace's root: `./plugins/NAME`.",
)
def marketplace_source(marketplace: Marketplace) -> Iterator[Violation]:
    takes_bare_names = marketplace.catalog["metadata"]["pluginRoot"]
    for entry in marketplace.entries:
        source = entry["source"]
        if not source.text:
            continue  # the plugin comes from another repository
        folder = marketplace.folder_of(entry)
        if folder is None:
            yield Violation(source.span, f"{quote(source.text)} leads out of the marketplace.")
        elif not source.text.startswith(".") and not takes_bare_names:
            yield Violation(source.span, f"{quote(source.text)} does not start with `./`.")
        elif not os.path.isdir(folder):
            yield Violation(source.span, f"There is no folder {quote(source.text)}.")


@rule(
    "marketplace-parts",
    "error",
    title="An entry lists skills, hooks or the like in a way that Claude Code does not load.",
    effect="Users get none of these hooks, or nothing of the plugin at all.",
    fix="List them in the plugin's own plugin.json, and remove them and `strict` from the entry.",
)
def marketplace_parts(marketplace: Marketplace) -> Iterator[Violation]:
    for plugin in marketplace.plugins:
        entry = plugin.entry
        if not entry:
            continue
        keys = [key for key in ENTRY_PART_KEYS if entry[key]]
        hooks = entry["hooks"]
        if entry["strict"].value is False and keys and plugin.manifest:
            what = f"The entry is not strict and has `{keys[0]}`, and the plugin has a manifest too."
            yield Violation(entry["strict"].span, what)
        elif hooks.text and plugin.locate(hooks.text) not in _own_hook_files(plugin):
            yield Violation(hooks.span, "An entry's `hooks` cannot be the path of a file.")


def _own_hook_files(plugin: Plugin) -> list[Path]:
    """The hooks files that the plugin loads whatever its marketplace entry says."""
    return [file.source.path for file in Plugin(plugin.root, read=plugin.read).hook_files]


@rule(
    "marketplace-dependency",
    "error",
    title="A plugin depends on one that its marketplace does not list.",
    effect="It cannot be installed, or is installed and does not load.",
    fix="List the other plugin too, or name it as NAME@MARKETPLACE.",
)
def marketplace_dependency(marketplace: Marketplace) -> Iterator[Violation]:
    listed = [entry["name"].text for entry in marketplace.entries]
    for plugin in marketplace.plugins:
        for name in dependency_names(plugin, marketplace.catalog["name"].text):
            if name not in listed:
                what = f"The marketplace has no plugin {quote(name)}."
                yield Violation(_span_of_dependency(plugin, name), what, did_you_mean(name, listed))


def _span_of_dependency(plugin: Plugin, name: str) -> Span:
    declared = plugin.declared("dependencies")
    for dependency in declared:
        if read_dependency(dependency).name == name:
            return dependency.span
    return declared[0].span


@rule(
    "marketplace-conflict",
    "warning",
    title="An entry is repeated, or disagrees with its plugin's plugin.json.",
    effect="Only one of the two counts, so users get something other than what is listed.",
    fix="List each plugin once, under its own name, and keep its version only in plugin.json.",
)
def marketplace_conflict(marketplace: Marketplace) -> Iterator[Violation]:
    yield from find_repeated_keys(marketplace.catalog)
    names = set()
    for entry in marketplace.entries:
        name = entry["name"]
        if name.text and name.text in names:
            yield Violation(name.span, f"{quote(name.text)} is listed twice.")
        names.add(name.text)
    for plugin in marketplace.plugins:
        yield from _differences_from_manifest(plugin)


def _differences_from_manifest(plugin: Plugin) -> Iterator[Violation]:
    if not plugin.entry:
        return
    for key in ("name", "version"):
        listed, own = plugin.entry[key], plugin.manifest[key]
        if listed.text and own.text and listed.text != own.text:
            what = f"The plugin's own manifest has the {key} {quote(own.text)}."
            yield Violation(listed.span, what)


@rule(
    "marketplace-reserved-name",
    "warning",
    title="The marketplace's name is reserved.",
    effect="Claude Code adds it only from Anthropic's own repositories.",
    fix="Choose another name.",
)
def marketplace_reserved_name(marketplace: Marketplace) -> Iterator[Violation]:
    name = marketplace.catalog["name"]
    if is_reserved_marketplace(name.text):
        yield Violation(name.span, f"The name {quote(name.text)} is reserved.")
