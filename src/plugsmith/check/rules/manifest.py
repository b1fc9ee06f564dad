"""Rules on the plugin's manifest, .claude-plugin/plugin.json."""

import os
from collections.abc import Iterator

from plugsmith.check.edits import remove_entry, replace_value
from plugsmith.check.keys import did_you_mean, find_shape_violations
from plugsmith.check.rule import Repair, Violation, note_if, quote, rule
from plugsmith.check.subject import Subject
from plugsmith.host import shapes
from plugsmith.host.names import RESERVED_PLUGIN_PREFIXES
from plugsmith.host.plugin import HOOKS_FILE
from plugsmith.host.source import Value
from plugsmith.host.versions import MIDDLE, OLDEST, REFERENCE

TOPIC = "The manifest, plugin.json"

_KNOWN_KEYS = (*shapes.MANIFEST_KEYS, *shapes.METADATA_KEYS, *shapes.OTHER_MANIFEST_KEYS)


@rule(
    "manifest-invalid",
    "error",
    title="The name, the version or a path in plugin.json is malformed.",
    effect="Claude Code does not load the plugin at all.",
    fix="Give it a `name`, and start paths with `./`. Under `agents`, list .md files, not a folder.",
    unloads=True,
)
def manifest_invalid(subject: Subject) -> Iterator[Violation]:
    manifest = subject.plugin.manifest
    if manifest:
        yield from find_shape_violations(manifest, shapes.MANIFEST_KEYS, "The manifest")


@rule(
    "manifest-metadata",
    "warning",
    title="A descriptive key, such as `author` or `repository`, has the wrong type.",
    effect="Older versions of Claude Code do not load the plugin at all.",
    fix="`author` is an object with a `name`, `keywords` is a list, and the others are strings.",
    hosts=(OLDEST, MIDDLE),
    unloads=True,
    repairs=True,
)
def manifest_metadata(subject: Subject) -> Iterator[Violation]:
    for key, shape in shapes.METADATA_KEYS.items():
        field = subject.plugin.manifest[key]
        if field and not shape.fits(field.value):
            what = f"`{key}` is not {shape.expected}."
            fix = f"Make it {shape.expected}."
            yield Violation(field.span, what, fix, _convert_npm_form(key, field))


def _convert_npm_form(key: str, field: Value) -> Repair | None:
    """Repairs the forms of `author` and `repository` that people know from package.json."""
    has_address = any(sign in field.text for sign in "<(@")
    if key == "author" and field.text.strip() and not has_address:
        return replace_value(field, {"name": field.text})
    if key == "repository" and field["url"].text and field.entries.keys() <= {"type", "url"}:
        return replace_value(field, field["url"].text)
    return None


@rule(
    "manifest-incomplete",
    "note",
    title="plugin.json has no version, description or author.",
    effect="`claude plugin validate --strict` fails without it.",
    fix="Add `version`, `description` and `author`.",
)
def manifest_incomplete(subject: Subject) -> Iterator[Violation]:
    manifest = subject.plugin.manifest
    missing = [key for key in ("version", "description", "author") if not manifest[key]]
    if manifest.entries and missing:
        yield Violation(manifest.span, f"The manifest has no {' or '.join(missing)}.")


@rule(
    "manifest-unknown-key",
    "warning",
    title="plugin.json has an unknown key.",
    effect="Claude Code ignores it, and `claude plugin validate --strict` fails.",
    fix="Remove it, or move it under `metadata`.",
)
def manifest_unknown_key(subject: Subject) -> Iterator[Violation]:
    for key, field in subject.plugin.manifest.entries.items():
        if key in shapes.MARKETPLACE_ONLY_KEYS:
            what = f"`{key}` is a key of a marketplace entry."
            yield Violation(field.span, what, "Move it to marketplace.json.")
        elif key not in _KNOWN_KEYS:
            what = f"A manifest has no key {quote(key)}."
            yield Violation(field.span, what, did_you_mean(key, _KNOWN_KEYS))


@rule(
    "manifest-path",
    "error",
    title="A path in plugin.json is missing, lies outside the plugin or is of the wrong kind.",
    effect="Claude Code loads nothing from it.",
    fix="Name something inside the plugin. Under `skills`, name the folder that holds SKILL.md.",
)
def manifest_path(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    for key in ("skills", "commands", "agents", "hooks", "mcpServers", "outputStyles"):
        for value in plugin.declared(key):
            if not value.text.startswith("./"):
                continue  # manifest-invalid reports that
            path = plugin.locate(value.text)
            if path is None:
                yield Violation(value.span, f"{quote(value.text)} leads out of the plugin.")
            elif not os.path.exists(path):
                yield Violation(value.span, f"{quote(value.text)} does not exist.")
            elif key == "skills" and not os.path.isdir(path):
                what = f"{quote(value.text)} is a file, and `skills` names folders."
                yield Violation(value.span, what)


@rule(
    "hooks-file-named-twice",
    "warning",
    title="plugin.json lists hooks/hooks.json.",
    effect="That file is loaded anyway, and old versions log an error about the duplicate.",
    fix="Remove it from plugin.json.",
    hosts=(OLDEST,),
    repairs=True,
)
def hooks_file_named_twice(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    field = plugin.manifest["hooks"]
    for value in field.each:
        if value.text and plugin.locate(value.text) == plugin.root / HOOKS_FILE:
            to_remove = value if len(field.each) > 1 else field
            what = f"The manifest names {HOOKS_FILE}."
            yield Violation(value.span, what, repair=remove_entry(to_remove))


@rule(
    "reserved-name",
    "warning",
    title="The plugin's name starts with a reserved prefix.",
    effect="`claude plugin validate` refuses it outside Anthropic's own marketplaces.",
    fix="Choose a name without that prefix.",
    hosts=(MIDDLE, REFERENCE),
)
def reserved_name(subject: Subject) -> Iterator[Violation]:
    name = subject.plugin.manifest["name"]
    # The plugin still installs, and a new name would cut off the users of a marketplace.
    severity = note_if(bool(subject.plugin.entry))
    for prefix in RESERVED_PLUGIN_PREFIXES:
        if name.text.lower().startswith(prefix):
            what = f"Names that start with `{prefix}` are reserved."
            yield Violation(name.span, what, severity=severity)


@rule(
    "engines-no-gate",
    "warning",
    title="plugin.json asks for a minimum version of Claude Code in `engines`.",
    effect="Versions up to 2.1.310 ignore it. On a mismatch, 2.1.358 unloads the plugin and its hooks.",
    fix="Remove it, and end each guard's command with `|| exit 2`, which old versions obey.",
)
def engines_no_gate(subject: Subject) -> Iterator[Violation]:
    minimum = subject.plugin.manifest["engines"]["claude-code"]
    if minimum:
        yield Violation(minimum.span, "`engines` cannot keep old versions out.")
