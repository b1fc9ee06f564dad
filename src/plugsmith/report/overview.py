"""What a plugin does, whether it is generated, written by hand or installed. Nothing of it is run."""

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
from plugsmith.host.source import read_json
from plugsmith.layout import COMPILED_RULES, WIRING
from plugsmith.spec.wiring import Wiring

_UNLISTED_GUARD = "credential-store"  # it comes with any secret


@dataclass(frozen=True)
class Overview:
    name: str
    version: str
    description: str
    items: list[Item]
    limits: dict[str, list[str]]  # what each other agent cannot do of this


def of_source(plugin: Plugin) -> Overview:
    """By its plugin.yaml and its team's policy, if it has them."""
    if not (plugin.root / WIRING).exists():
        return _overview(plugin, Wiring(), [], agent_limits(plugin, {}))
    project = open_project(plugin.root)
    return _overview(plugin, project.wiring, [], agent_limits(plugin, dict(project.rules)))


def of_installed(root: Path) -> Overview:
    """Its team template may be out of reach, and its plugin.yaml from a newer plugsmith. The compiled rules fill in."""
    plugin, wiring = read_plugin(root), Wiring()
    with contextlib.suppress(UserError):
        wiring = read_project(root).own if (root / WIRING).exists() else wiring
    try:
        limits = agent_limits(plugin, read_json(root / COMPILED_RULES).top.value or {})
    except (LookupError, TypeError, AttributeError, re.error):  # its rules are damaged, or another release's
        limits = agent_limits(plugin, {})
    return _overview(plugin, wiring, list(_compiled_items(root)), limits)


def _overview(plugin: Plugin, wiring: Wiring, compiled: list[Item], limits: dict[str, list[str]]) -> Overview:
    own = inventory(plugin, plugin.name, wiring, {})
    declared = [item for item, _ in declared_items(plugin)]
    items = list(own)
    for more in compiled, declared:
        listed = {(item.kind, item.name) for item in items}
        items += [item for item in more if (item.kind, item.name) not in listed]
    description = plugin.manifest["description"].text or (plugin.entry["description"].text if plugin.entry else "")
    return Overview(plugin.name, plugin.manifest["version"].text, description, items, limits)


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
