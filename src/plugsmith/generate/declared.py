"""Describes the options, servers and hooks in a plugin's JSON files, for its list of parts.

This covers the hand-written ones, of which plugin.yaml says nothing.
"""

from collections.abc import Iterator

from plugsmith.generate.inventory import Item, shortened
from plugsmith.host.plugin import Plugin
from plugsmith.host.source import Value
from plugsmith.spec.written_secrets import holds_a_secret


def declared_items(plugin: Plugin) -> Iterator[tuple[Item, Value]]:
    """Yield each part with its JSON value. The hooks that start our runtime are left out."""
    for name, option in plugin.options.items():
        kind = "secret" if name in plugin.secrets else "option"
        yield Item(kind, name, shortened(option["description"].text)), option
    for kind, servers in ("mcp", plugin.mcp_servers), ("lsp", plugin.lsp_servers):
        for name, server in servers.items():
            yield Item(kind, name, _describe_entry(server)), server
    for hook in plugin.hooks:
        if not hook.is_generated:
            name = f"{hook.event} on {hook.matcher}" if hook.matcher else hook.event
            yield Item("hook", name, _describe_entry(hook.entry)), hook.group


def _describe_entry(entry: Value) -> str:
    if entry["command"].text:
        words = [entry["command"].text, *(word.text for word in entry["args"].items)]
        return _sentence("Runs a command", "Runs", " ".join(words))
    if entry["url"].text:
        return _sentence("Calls a URL", "Calls", entry["url"].text)
    if entry["prompt"].text:
        return _sentence("Asks a model", "Asks a model:", entry["prompt"].text)
    return entry["type"].text


def _sentence(in_general: str, verb: str, detail: str) -> str:
    if holds_a_secret(detail):
        return f"{in_general} (not shown, since it holds a secret)"
    return shortened(f"{verb} {detail}")
