"""Rules on the files that a plugin has for coding agents other than Claude Code."""

import os
from collections.abc import Iterator
from pathlib import Path

from plugsmith.check.rule import Violation, quote, rule
from plugsmith.check.subject import Subject
from plugsmith.host.hooks import HookEntry, HookTable
from plugsmith.host.other_agents import AGENT_PLUGINS_SCHEMA, CODEX
from plugsmith.host.plugin import HOOKS_FILE, Plugin
from plugsmith.host.source import BOM, JsonFile, Value, read_json

TOPIC = "Other agents"

_HOOKS_FILE_KEYS = {"hooks", "description"}  # Codex drops a hooks file that has any other


@rule(
    "codex-loses-hooks",
    "warning",
    title="The plugin has a manifest for Codex that does not load its hooks.",
    effect="Codex shows the plugin as enabled, and runs without those hooks.",
    fix='List every hooks file in that manifest: `"hooks": ["./hooks/hooks.json"]`.',
    hosts=(CODEX.title,),
)
def codex_loses_hooks(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    hooks = [hook for hook in plugin.hooks if hook.event in CODEX.events and hook.kind == "command"]
    if not hooks:
        return
    # Codex prefers a manifest in the Agent Plugins standard to its own.
    standard = read_json(plugin.root / "plugin.json", plugin.read).top
    codex_manifest = read_json(plugin.root / CODEX.manifest, plugin.read).top
    if AGENT_PLUGINS_SCHEMA in standard["$schema"].text:
        yield from _check_standard_manifest(plugin, hooks, standard)
    elif codex_manifest:
        yield from _check_hooks_field(plugin, hooks, codex_manifest["hooks"])


def _check_standard_manifest(plugin: Plugin, hooks: list[HookEntry], manifest: Value) -> Iterator[Violation]:
    field = manifest["extensions"]["com.openai"]["hooks"]
    if field:
        yield from _check_hooks_field(plugin, hooks, field)
        return
    what = "Under an Agent Plugins manifest, Codex loads no hooks by default."
    fix = 'Name the hooks file in extensions."com.openai".hooks.'
    if any(hook.is_generated for hook in hooks):
        fix = "Run plugin-sync."
    yield Violation(manifest["$schema"].span, what, fix)


def _check_hooks_field(plugin: Plugin, hooks: list[HookEntry], field: Value) -> Iterator[Violation]:
    """Compares the plugin's `hooks` with what Codex loads, given the `hooks` field of its manifest."""
    files = _hooks_files(plugin, field)
    tables = _inline_tables(field)
    for path, value in files.items():
        if path is None or not os.path.isfile(path):
            what = f"{quote(value.text)} is no file of the plugin."
            yield Violation(value.span, what, "Correct the path.")
            return
        file = read_json(path, plugin.read)
        violation = _why_codex_drops(file)
        if violation:
            yield violation
            return
        tables.append(file.top["hooks"])

    if plugin.root / CODEX.hooks_file in files:
        hooks = list(filter(_is_plain_hand_written, hooks))
    lost = _lost_hooks(plugin, hooks, tables)
    if lost:
        name = lost[0].entry.source.path.relative_to(plugin.root).as_posix()
        what = f"With this manifest, Codex does not load the {lost[0].event} hooks in {name}."
        yield Violation(field.span, what)


def _hooks_files(plugin: Plugin, field: Value) -> dict[Path | None, Value]:
    """Each file that Codex reads, and the value that names it. It skips a path without `./`."""
    files = {plugin.locate(value.text): value for value in field.each if value.text.startswith("./")}
    default = plugin.root / HOOKS_FILE
    if not files and not _inline_tables(field) and os.path.lexists(default):
        return {default: field}
    return files


def _inline_tables(field: Value) -> list[Value]:
    """Codex reads hooks in a manifest only in the form of a whole hooks file."""
    objects = [value for value in field.each if isinstance(value.value, dict)]
    return [value["hooks"] for value in objects if value.entries.keys() <= _HOOKS_FILE_KEYS]


def _is_plain_hand_written(hook: HookEntry) -> bool:
    """For any other hook, plugin-sync has already decided whether Codex can run it."""
    return not hook.is_generated and not hook.entry["if"] and hook.args is None


def _why_codex_drops(file: JsonFile) -> Violation | None:
    if file.parse_error or file.source.text.startswith(BOM):
        fix = "Save it as valid JSON, without a byte-order mark."
        return Violation(file.top.span, "Codex cannot parse this file.", fix)
    for key, value in file.top.entries.items():
        if key not in _HOOKS_FILE_KEYS:
            what = f"Codex drops the whole file over the key {quote(key)}."
            return Violation(value.span, what, "Remove that key.")
    for hook in HookTable(file.top["hooks"], "plugin").hooks():
        if hook.event in CODEX.events and hook.kind == "http":
            what = "Codex drops the whole file over an `http` hook."
            fix = "Give Codex a hooks file without it, and name that in its manifest."
            return Violation(hook.entry["type"].span, what, fix)
    return None


def _lost_hooks(plugin: Plugin, hooks: list[HookEntry], codex_tables: list[Value]) -> list[HookEntry]:
    loaded = [hook for table in codex_tables for hook in HookTable(table, "plugin").hooks()]
    codex_files = {hook.entry.source.path for hook in loaded}
    claude_files = {hook.entry.source.path for hook in plugin.hooks}
    if codex_files <= claude_files:
        return [hook for hook in hooks if hook.entry.source.path not in codex_files]
    # Hooks written for Codex alone may differ from the others, as long as tool calls stay guarded.
    if any(hook.event == "PreToolUse" for hook in loaded):
        return []
    return [hook for hook in hooks if hook.event == "PreToolUse"]
