"""The rules of plugin-check on the manifest."""

import os
from collections.abc import Iterator

from plugsmith.check.edits import remove_entry, replace_value
from plugsmith.check.keys import did_you_mean, find_shape_violations
from plugsmith.check.rule import Repair, Violation, quote, rule
from plugsmith.check.subject import Subject
from plugsmith.host import shapes
from plugsmith.host.names import RESERVED_PLUGIN_PREFIXES
from plugsmith.host.plugin import HOOKS_FILE
from plugsmith.host.source import Value
from plugsmith.host.versions import MIDDLE, OLDEST, REFERENCE

TOPIC = "The manifest"

_KNOWN_KEYS = (*shapes.MANIFEST_KEYS, *shapes.METADATA_KEYS, *shapes.OTHER_MANIFEST_KEYS)


@rule(
    "manifest-invalid",
    "error",
    title="The name, the version or a component path in the manifest is malformed.",
    effect="The host does not load the plugin at all.",
    fix='Give it a "name", and start paths with "./". "agents" lists .md files, never a folder.',
    unloads=True,
)
def manifest_invalid(subject: Subject) -> Iterator[Violation]:
    if manifest := subject.plugin.manifest:
        yield from find_shape_violations(manifest, shapes.MANIFEST_KEYS, "The manifest")


@rule(
    "manifest-metadata",
    "warning",
    title="A descriptive key, such as `author` or `repository`, has the wrong type.",
    effect="Older hosts do not load the plugin at all.",
    fix='"author" is an object with a "name", "keywords" a list, and the other descriptive keys are strings.',
    hosts=(OLDEST, MIDDLE),
    unloads=True,
    repairs=True,
)
def manifest_metadata(subject: Subject) -> Iterator[Violation]:
    for key, shape in shapes.METADATA_KEYS.items():
        if (part := subject.plugin.manifest[key]) and not shape.fits(part.value):
            yield Violation(
                part.span, f"`{key}` is not {shape.expected}.", f"Make it {shape.expected}.", _reshaped(key, part)
            )


def _reshaped(key: str, part: Value) -> Repair | None:
    if key == "author" and part.text.strip() and not set(part.text) & set("<(@"):
        return replace_value(part, {"name": part.text})
    if key == "repository" and part["url"].text and part.entries.keys() <= {"type", "url"}:
        return replace_value(part, part["url"].text)
    return None


@rule(
    "manifest-incomplete",
    "note",
    title="The manifest lacks a version, a description or an author.",
    effect="`claude plugin validate --strict` fails without it.",
    fix='Add "version", "description" and "author".',
)
def manifest_incomplete(subject: Subject) -> Iterator[Violation]:
    manifest = subject.plugin.manifest
    if manifest.entries and (missing := [key for key in ("version", "description", "author") if not manifest[key]]):
        yield Violation(manifest.span, f"The manifest has no {' or '.join(missing)}.")


@rule(
    "manifest-unknown-key",
    "warning",
    title="The manifest has a key that the host does not know.",
    effect="The host ignores it, and `claude plugin validate --strict` fails.",
    fix='Remove it, or keep it under "metadata".',
)
def manifest_unknown_key(subject: Subject) -> Iterator[Violation]:
    for key, part in subject.plugin.manifest.entries.items():
        if key in shapes.MARKETPLACE_ONLY_KEYS:
            yield Violation(part.span, f"`{key}` is a key of a marketplace entry.", "Move it to marketplace.json.")
        elif key not in _KNOWN_KEYS:
            yield Violation(part.span, f"A manifest has no key {quote(key)}.", did_you_mean(key, _KNOWN_KEYS))


@rule(
    "manifest-path",
    "error",
    title="The manifest names a path that is missing, outside the plugin or of the wrong kind.",
    effect="The host loads nothing from it.",
    fix='Name something that exists inside the plugin. Under "skills", name the folder that holds SKILL.md.',
)
def manifest_path(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    for key in ("skills", "commands", "agents", "hooks", "mcpServers", "outputStyles"):
        for part in (part for part in plugin.declared(key) if part.text.startswith("./")):
            if (path := plugin.locate(part.text)) is None:
                yield Violation(part.span, f"{quote(part.text)} leads out of the plugin.")
            elif not os.path.exists(path):
                yield Violation(part.span, f"{quote(part.text)} does not exist.")
            elif key == "skills" and not os.path.isdir(path):
                yield Violation(part.span, f"{quote(part.text)} is a file, and `skills` names folders.")


@rule(
    "hooks-file-named-twice",
    "warning",
    title="The manifest names hooks/hooks.json.",
    effect="The host loads that file anyway, and old hosts log an error about the duplicate.",
    fix="Remove it from the manifest.",
    hosts=(OLDEST,),
    repairs=True,
)
def hooks_file_named_twice(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    named = plugin.manifest["hooks"]
    for part in named.each:
        if part.text and plugin.locate(part.text) == plugin.root / HOOKS_FILE:
            repair = remove_entry(part if len(named.each) > 1 else named)
            yield Violation(part.span, f"The manifest names {HOOKS_FILE}.", repair=repair)


@rule(
    "reserved-name",
    "warning",
    title="The plugin's name has a reserved prefix.",
    effect="`claude plugin validate` refuses it outside Anthropic's own marketplaces.",
    fix="Choose a name without that prefix.",
    hosts=(MIDDLE, REFERENCE),
)
def reserved_name(subject: Subject) -> Iterator[Violation]:
    name = subject.plugin.manifest["name"]
    for prefix in RESERVED_PLUGIN_PREFIXES:
        if name.text.lower().startswith(prefix):
            # It installs and loads all the same, and a new name would cut off those who have it from a marketplace.
            what = f"Names that start with `{prefix}` are reserved."
            yield Violation(name.span, what, severity="note" if subject.plugin.entry else "warning")


@rule(
    "engines-no-gate",
    "warning",
    title="The manifest asks for a minimum host version.",
    effect="Hosts up to 2.1.310 ignore it, and on a mismatch 2.1.358 unloads the plugin with its guards.",
    fix="Remove it, and end each guard's command with `|| exit 2`, which old hosts obey.",
)
def engines_no_gate(subject: Subject) -> Iterator[Violation]:
    if gate := subject.plugin.manifest["engines"]["claude-code"]:
        yield Violation(gate.span, "`engines` cannot keep old hosts out.")
