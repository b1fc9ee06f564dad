"""Reads rules.json, which lists a generated plugin's guards, hooks and actions."""

from functools import lru_cache
from pathlib import Path

from plugsmith.host.dependencies import local_dependencies
from plugsmith.host.plugin import Plugin
from plugsmith.host.source import Value, read_json, read_source
from plugsmith.layout import COMPILED_RULES


def read_rules(root: Path) -> Value:
    """Return the whole file. The value is empty for a plugin that has none."""
    path = root / COMPILED_RULES
    return _parse(path, read_source(path).text)


@lru_cache(maxsize=16)
def _parse(path: Path, _text: str) -> Value:
    # The text is part of the cache's key, so that a changed file is parsed again.
    return read_json(path).top


def rules_by_name(root: Path, section: str) -> dict[str, Value]:
    """Return one section of the file, such as "guards" or "actions"."""
    return {rule["name"].text: rule for rule in read_rules(root)[section].items}


def guards_in_force(root: Path) -> dict[str, Value]:
    """Return a plugin's own guards, and those of the plugins that are installed with it."""
    guards: dict[str, Value] = {}
    for dependency in local_dependencies(root):
        guards |= rules_by_name(dependency.root, "guards")
    return guards | rules_by_name(root, "guards")


def hook_names(plugin: Plugin) -> list[str]:
    """Return the names of the hooks that plugin.yaml or the team's policy declares."""
    rules = rules_by_name(plugin.root, "helpers") | rules_by_name(plugin.root, "sinks")
    return [name for name, rule in rules.items() if rule["kind"].text != "approval"]
