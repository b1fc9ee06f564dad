"""Lists what a plugin does, be it generated, written by hand or installed. None of its code is run."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from plugsmith.errors import UserError
from plugsmith.generate.agent_limits import agent_limits
from plugsmith.generate.declared import declared_items
from plugsmith.generate.inventory import Item, guard_sentence, inventory, shortened
from plugsmith.generate.loading import open_project, read_project
from plugsmith.host.plugin import Plugin, read_plugin
from plugsmith.host.source import Value, read_json
from plugsmith.layout import COMPILED_RULES, WIRING
from plugsmith.spec.wiring import Wiring

_UNLISTED_GUARD = "credential-store"  # it comes with any secret


@dataclass(frozen=True)
class Overview:
    name: str
    version: str
    description: str
    items: list[Item]
    limits: dict[str, list[str]]  # by agent, such as Codex: what of the plugin does not work there


def overview_of_source(plugin: Plugin) -> Overview:
    """Describe a plugin by its files, and by its plugin.yaml and team's policy if it has them."""
    if not (plugin.root / WIRING).exists():
        return _overview(plugin, Wiring(), [], agent_limits(plugin, {}))
    project = open_project(plugin.root)
    return _overview(plugin, project.wiring, [], agent_limits(plugin, dict(project.rules)))


def overview_of_installed(root: Path) -> Overview:
    """Describe an installed plugin as far as it can be read.

    Its team template may be out of reach, and its plugin.yaml may come from a newer plugsmith.
    Whatever is missing for those reasons is taken from its rules.json.
    """
    plugin = read_plugin(root)
    wiring = Wiring()
    if (root / WIRING).exists():
        with contextlib.suppress(UserError):
            wiring = read_project(root).own
    rules = read_json(root / COMPILED_RULES).top
    try:
        limits = agent_limits(plugin, rules.value or {})
    except (LookupError, TypeError, AttributeError, re.error):  # damaged, or from another release
        limits = agent_limits(plugin, {})
    return _overview(plugin, wiring, list(_compiled_items(rules)), limits)


def _overview(plugin: Plugin, wiring: Wiring, compiled: list[Item], limits: dict[str, list[str]]) -> Overview:
    items = list(inventory(plugin, plugin.name, wiring, {}))
    declared = [item for item, _ in declared_items(plugin)]
    for more in compiled, declared:
        listed = {(item.kind, item.name) for item in items}
        items += [item for item in more if (item.kind, item.name) not in listed]
    description = plugin.manifest["description"].text
    if not description and plugin.entry:
        description = plugin.entry["description"].text
    return Overview(plugin.name, plugin.manifest["version"].text, description, items, limits)


def _compiled_items(rules: Value) -> Iterator[Item]:
    for guard in rules["guards"].items:
        if guard["name"].text != _UNLISTED_GUARD:
            yield Item("guard", guard["name"].text, _describe_guard(guard))
    for kind, key in ("hook", "helpers"), ("detector", "detectors"), ("action", "actions"):
        for rule in rules[key].items:
            if rule["kind"].text == "approval":  # our own hook, which comes with any action
                continue
            events = ", ".join(event.text for event in rule["events"].items)
            yield Item(kind, rule["name"].text, f"At {events}")


def _describe_guard(guard: Value) -> str:
    action, preset = guard["action"].text, guard["preset"].text
    if preset:
        return guard_sentence(action, "preset", preset)
    return shortened(f"A {guard['kind'].text} guard ({action}). {guard['message'].text}")
