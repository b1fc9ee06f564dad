"""The rules of plugin-check on the files that a plugin has for other agents."""

import os
from collections.abc import Iterator

from plugsmith.check.rule import Violation, quote, rule
from plugsmith.check.subject import Subject
from plugsmith.host.hooks import HookEntry, HookTable
from plugsmith.host.other_agents import AGENT_PLUGINS_SCHEMA, CODEX
from plugsmith.host.plugin import HOOKS_FILE, Plugin
from plugsmith.host.source import JsonFile, Value, read_json

TOPIC = "Other agents"

_FILE_KEYS = ("hooks", "description")  # Codex drops a hooks file over any other


@rule(
    "codex-loses-hooks",
    "warning",
    title="The plugin has a manifest for Codex, under which its hooks do not load.",
    effect="Codex shows the plugin as enabled, and runs without those hooks.",
    fix='In that manifest, list every hooks file: "hooks": ["./hooks/hooks.json"].',
    hosts=(CODEX.title,),
)
def codex_loses_hooks(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    hooks = [hook for hook in plugin.hooks if hook.event in CODEX.events and hook.kind == "command"]
    standard = read_json(plugin.root / "plugin.json", plugin.read).top
    own = read_json(plugin.root / CODEX.manifest, plugin.read).top
    if hooks and AGENT_PLUGINS_SCHEMA in standard["$schema"].text:
        named = standard["extensions"]["com.openai"]["hooks"]
        if named:
            yield from _losses(plugin, hooks, named)
        else:
            what = "Under an Agent Plugins manifest, Codex loads no hooks by default."
            by_hand = 'Name the hooks file in extensions."com.openai".hooks.'
            fix = "Run plugin-sync." if any(hook.is_generated for hook in hooks) else by_hand
            yield Violation(standard["$schema"].span, what, fix)
    elif hooks and own:
        yield from _losses(plugin, hooks, own["hooks"])


def _losses(plugin: Plugin, hooks: list[HookEntry], named: Value) -> Iterator[Violation]:
    """`named` is the manifest's `hooks`. Codex passes over a path without `./`, and a table without its wrapper."""
    paths = {plugin.locate(each.text): each for each in named.each if each.text.startswith("./")}
    inline = [each for each in named.each if isinstance(each.value, dict) and each.entries.keys() <= {*_FILE_KEYS}]
    if not paths and not inline and os.path.lexists(plugin.root / HOOKS_FILE):
        paths = {plugin.root / HOOKS_FILE: named}
    tables = [each["hooks"] for each in inline]
    for path, naming in paths.items():
        if path is None or not os.path.isfile(path):
            yield Violation(naming.span, f"{quote(naming.text)} is no file of the plugin.", "Correct the path.")
            return
        file = read_json(path, plugin.read)
        if violation := _why_dropped(file):
            yield violation
            return
        tables.append(file.top["hooks"])
    if plugin.root / CODEX.hooks_file in paths:  # plugin-sync has chosen what Codex can run of its own hooks
        hooks = [hook for hook in hooks if not hook.is_generated and not hook.entry["if"] and hook.args is None]
    lost = _lost(hooks, [hook for table in tables for hook in HookTable(table, "plugin").hooks()], plugin)
    if lost:
        file_name = lost[0].entry.source.path.relative_to(plugin.root).as_posix()
        yield Violation(
            named.span, f"With this manifest, Codex does not load the {lost[0].event} hooks in {file_name}."
        )


def _why_dropped(file: JsonFile) -> Violation | None:
    start = file.top.span
    if file.parse_error or file.source.text.startswith("\ufeff"):
        return Violation(start, "Codex cannot parse this file.", "Save it as valid JSON, without a byte order mark.")
    for key, value in file.top.entries.items():
        if key not in _FILE_KEYS:
            return Violation(value.span, f"Codex drops the whole file over the key {quote(key)}.", "Remove that key.")
    for hook in HookTable(file.top["hooks"], "plugin").hooks():
        if hook.event in CODEX.events and hook.kind == "http":
            fix = "Give Codex a hooks file without it, and name that in its manifest."
            return Violation(hook.entry["type"].span, "Codex drops the whole file over an `http` hook.", fix)
    return None


def _lost(hooks: list[HookEntry], loaded: list[HookEntry], plugin: Plugin) -> list[HookEntry]:
    """Hooks that were written for Codex alone may differ from Claude Code's, as long as there still are guards."""
    claudes_files = {hook.entry.source.path for hook in plugin.hooks}
    loaded_files = {hook.entry.source.path for hook in loaded}
    if loaded_files <= claudes_files:
        return [hook for hook in hooks if hook.entry.source.path not in loaded_files]
    if any(hook.event == "PreToolUse" for hook in loaded):
        return []
    return [hook for hook in hooks if hook.event == "PreToolUse"]
