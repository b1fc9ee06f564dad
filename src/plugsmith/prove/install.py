"""A plugin as its users get it, and how Claude Code is made to load it that way."""

import re
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from plugsmith import jsontext
from plugsmith.host.dependencies import local_dependencies
from plugsmith.host.plugin import SKILL_FILE, Plugin
from plugsmith.host.source import Value, read_source
from plugsmith.prove.model import Json
from plugsmith.prove.pythons import PythonChoice, choose_python
from plugsmith.prove.shipped import GitView, git_view

MARKETPLACE = "plugin-test"  # the real name may be one that the host reserves for a certain repository


class Condition(Enum):
    """A way in which an installed plugin differs from its author's folder."""

    SHIPPED = "only the files that git ships"
    SPACE = "a space in its path"
    FOLDER = "a folder that is named after its version"
    PYTHON = "the oldest Python"


@dataclass(frozen=True)
class Install:
    packages: dict[Plugin, GitView]  # the plugin, and then what it depends on in its marketplace
    python: PythonChoice | None

    @property
    def plugin(self) -> Plugin:
        return next(iter(self.packages))

    @property
    def unshipped(self) -> list[str]:
        view = self.packages[self.plugin]
        names = sorted(path.relative_to(self.plugin.root).as_posix() for path in view.ignored)
        lost = sorted(path.name for path in view.not_executable if read_source(path).text.startswith("#!"))
        return [*names, *(f"the executable bit of {name}" for name in lost)]

    def why_absent(self, path: Path) -> str:
        is_ignored = any(map(path.is_relative_to, self.packages[self.plugin].ignored))
        return "git ignores its file, so users do not get it." if is_ignored else ""

    @property
    def absent_dependencies(self) -> list[str]:
        needed = [_needed(item) for each in self.packages for table in _dependencies(each) for item in table.items]
        return sorted(set(needed) - {listed_name(each) for each in self.packages} - {""})

    def with_local_dependencies(self, table: Value) -> str:
        """The text of a file whose list of dependencies is cut down to those that are installed here."""
        return jsontext.put(table.source.text, table.place, self._local(table))

    def catalog(self, folders: dict[Plugin, str]) -> Json:
        """A marketplace with the packages' own entries, whose sources are the given folders."""
        entries = []
        for plugin, folder in folders.items():
            entry = plugin.entry.value if plugin.entry else {"name": plugin.name}
            if plugin.entry and plugin.entry["dependencies"].items:
                entry = entry | {"dependencies": self._local(plugin.entry["dependencies"])}
            entries.append(entry | {"source": f"./{folder}"})
        return {"name": MARKETPLACE, "owner": {"name": MARKETPLACE}, "plugins": entries}

    def _local(self, table: Value) -> list[object]:
        kept: list[object] = []
        for item in table.items:
            if not _needed(item):
                kept.append(item.value)  # a mistake, for the host to report
            elif _needed(item) not in self.absent_dependencies:
                version = {"version": item["version"].value} if item["version"] else {}
                kept.append({"name": _needed(item)} | version if version else _needed(item))
        return kept


def plan_install(plugin: Plugin) -> Install:
    packages = {each: git_view(each) for each in (plugin, *local_dependencies(plugin.root))}
    return Install(packages, next(filter(None, map(choose_python, packages)), None))


def listed_name(plugin: Plugin) -> str:
    return (plugin.entry["name"].text if plugin.entry else "") or plugin.name


def cache_folder(plugin: Plugin) -> str:
    """The host keeps an installed plugin in a folder that is named after its version."""
    if (plugin.root / SKILL_FILE).exists() or not (plugin.manifest["name"] or plugin.entry):
        return plugin.root.name  # the folder gives its name to the skill, or to the plugin
    version = plugin.manifest["version"].text
    return version if re.fullmatch(r"\w[\w.+-]{0,60}", version) else "unknown"


def marketplace_settings(folder: Path, plugins: list[Plugin]) -> Json:
    """With these the host loads a marketplace's plugins where they lie, so no session has to install them first."""
    return {
        "extraKnownMarketplaces": {MARKETPLACE: {"source": {"source": "directory", "path": str(folder)}}},
        "enabledPlugins": {f"{listed_name(each)}@{MARKETPLACE}": True for each in plugins},
    }


def install_records(folder: Path, plugins: list[Plugin]) -> dict[str, Json]:
    """What an install leaves in ~/.claude/plugins. Without it, an older host starts its first turn with no hooks."""
    when = "2026-01-01T00:00:00.000Z"
    source = {"source": {"source": "directory", "path": str(folder)}, "installLocation": str(folder)}
    installed = {
        f"{listed_name(each)}@{MARKETPLACE}": [
            {"scope": "user", "installPath": str(each.root), "version": each.root.name, "installedAt": when}
        ]
        for each in plugins
    }
    return {
        "known_marketplaces.json": {MARKETPLACE: source | {"lastUpdated": when}},
        "installed_plugins.json": {"version": 2, "plugins": installed},
    }


def _dependencies(plugin: Plugin) -> list[Value]:
    return [part["dependencies"] for part in (plugin.manifest, plugin.entry) if part]


def _needed(item: Value) -> str:
    return (item.text or item["name"].text).partition("@")[0]
