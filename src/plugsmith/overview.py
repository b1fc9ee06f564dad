"""What a plugin does, whether it is generated, written by hand or installed. Nothing of it is run."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from plugsmith.errors import UserError
from plugsmith.generate.inventory import Item, guard_sentence, inventory, shortened
from plugsmith.generate.project import open_project, read_project
from plugsmith.host.hooks import HookEntry
from plugsmith.host.plugin import Plugin, read_plugin
from plugsmith.host.source import Value, read_json
from plugsmith.layout import COMPILED_RULES, RUNTIME, WIRING
from plugsmith.spec.wiring import Wiring

_UNLISTED_GUARD = "credential-store"  # it comes with any secret


@dataclass(frozen=True)
class Overview:
    name: str
    version: str
    description: str
    items: list[Item]


def of_source(plugin: Plugin) -> Overview:
    """By its plugin.yaml and its team's policy, if it has them."""
    wiring = open_project(plugin.root).wiring if (plugin.root / WIRING).exists() else Wiring()
    return _overview(plugin, wiring, [])


def of_installed(root: Path) -> Overview:
    """Its team template may be out of reach, and its plugin.yaml from a newer plugsmith. The compiled rules fill in."""
    plugin, wiring = read_plugin(root), Wiring()
    with contextlib.suppress(UserError):
        wiring = read_project(root).own if (root / WIRING).exists() else wiring
    return _overview(plugin, wiring, list(_compiled_items(root)))


def _overview(plugin: Plugin, wiring: Wiring, compiled: list[Item]) -> Overview:
    own = inventory(plugin, plugin.name, wiring, {})
    others = {(item.kind, item.name): item for item in (*compiled, *_declared_items(plugin))}
    for item in own:
        others.pop((item.kind, item.name), None)
    hooks = [_hook_item(hook) for hook in plugin.hooks if RUNTIME not in hook.command.replace("\\", "/")]
    description = plugin.manifest["description"].text or (plugin.entry["description"].text if plugin.entry else "")
    return Overview(plugin.name, plugin.manifest["version"].text, description, [*own, *others.values(), *hooks])


def _compiled_items(root: Path) -> Iterator[Item]:
    rules = read_json(root / COMPILED_RULES).top
    for guard in rules["guards"].items:
        name, action = guard["name"].text, guard["action"].text
        if guard["preset"].text and name != _UNLISTED_GUARD:
            yield Item("guard", name, guard_sentence(action, "preset", guard["preset"].text))
        elif name != _UNLISTED_GUARD:
            yield Item("guard", name, shortened(f"A {guard['kind'].text} guard ({action}). {guard['message'].text}"))
    for kind, key in ("hook", "helpers"), ("detector", "detectors"), ("action", "actions"):
        for rule in rules[key].items:
            yield Item(kind, rule["name"].text, "At " + ", ".join(event.text for event in rule["events"].items))


def _declared_items(plugin: Plugin) -> Iterator[Item]:
    for name, option in plugin.options.items():
        yield Item("secret" if name in plugin.secrets else "option", name, shortened(option["description"].text))
    for kind, servers in ("mcp", plugin.mcp_servers), ("lsp", plugin.lsp_servers):
        for name, server in servers.items():
            yield Item(kind, name, _work_of(server))


def _hook_item(hook: HookEntry) -> Item:
    return Item("hook", f"{hook.event} on {hook.matcher}" if hook.matcher else hook.event, _work_of(hook.entry))


def _work_of(entry: Value) -> str:
    if entry["command"].text:
        words = [entry["command"].text, *(word.text for word in entry["args"].items)]
        return shortened(f"Runs {' '.join(words)}")
    if entry["url"].text:
        return shortened(f"Calls {entry['url'].text}")
    return shortened(f"Asks a model: {entry['prompt'].text}") if entry["prompt"].text else entry["type"].text
