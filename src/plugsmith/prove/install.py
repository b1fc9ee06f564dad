"""Describes a plugin as its users get it, and the settings that make Claude Code load it so."""

import re
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from plugsmith import jsontext
from plugsmith.host.dependencies import local_dependencies, read_dependency
from plugsmith.host.plugin import SKILL_FILE, Plugin
from plugsmith.host.source import Value, read_source
from plugsmith.prove.model import Json
from plugsmith.prove.pythons import PythonChoice, choose_python
from plugsmith.prove.shipped import GitView, git_view

# The real marketplace may have a name that the host reserves for a certain repository.
MARKETPLACE = "plugin-test"


class Difference(Enum):
    """A way in which an installed plugin differs from its author's folder."""

    SHIPPED = "only the files that git ships"
    SPACE = "a space in its path"
    FOLDER = "a folder that is named after its version"
    PYTHON = "the oldest Python"


@dataclass(frozen=True)
class Install:
    """What a user has after installing the plugin: its files, its dependencies and a Python."""

    packages: dict[Plugin, GitView]  # the plugin, and then its dependencies in its marketplace
    python: PythonChoice | None

    @property
    def plugin(self) -> Plugin:
        return next(iter(self.packages))

    @property
    def dependency_names(self) -> list[str]:
        return [plugin.name for plugin in self.packages][1:]

    @property
    def unshipped(self) -> list[str]:
        """What the author's folder has, and a clone lacks."""
        view = self.packages[self.plugin]
        names = sorted(path.relative_to(self.plugin.root).as_posix() for path in view.ignored)
        scripts = sorted(path.name for path in view.not_executable if read_source(path).text.startswith("#!"))
        return names + [f"the executable bit of {name}" for name in scripts]

    def why_absent(self, path: Path) -> str:
        """Return why users lack this file of the plugin. The text is empty if they get it."""
        if any(map(path.is_relative_to, self.packages[self.plugin].ignored)):
            return "git ignores its file, so users do not get it."
        return ""

    @property
    def absent_dependencies(self) -> list[str]:
        """The dependencies that are not in the marketplace's folder, and cannot be installed."""
        needed: set[str] = set()
        for plugin in self.packages:
            for part in filter(None, [plugin.manifest, plugin.entry]):
                needed.update(read_dependency(item).name for item in part["dependencies"].items)
        return sorted(needed - set(map(listed_name, self.packages)) - {""})

    def without_absent_dependencies(self, dependencies: Value) -> str:
        """Return the text of the file that has this list, with only the installed ones in it."""
        return jsontext.put(dependencies.source.text, dependencies.place, self._installed(dependencies))

    def catalog(self, folders: dict[Plugin, str]) -> Json:
        """Return a marketplace.json with the plugins' own entries, and these folders as sources."""
        entries = []
        for plugin, folder in folders.items():
            entry = plugin.entry.value if plugin.entry else {"name": plugin.name}
            if plugin.entry and plugin.entry["dependencies"].items:
                entry = entry | {"dependencies": self._installed(plugin.entry["dependencies"])}
            entries.append(entry | {"source": f"./{folder}"})
        return {"name": MARKETPLACE, "owner": {"name": MARKETPLACE}, "plugins": entries}

    def _installed(self, dependencies: Value) -> list[object]:
        """Leave out absent dependencies, and the name of the real marketplace in the others."""
        kept: list[object] = []
        for item in dependencies.items:
            name = read_dependency(item).name
            if not name:
                kept.append(item.value)  # a mistake, which the host is to report
            elif name in self.absent_dependencies:
                continue
            elif item["version"]:
                kept.append({"name": name, "version": item["version"].value})
            else:
                kept.append(name)
        return kept


def plan_install(plugin: Plugin) -> Install:
    plugins = [plugin, *local_dependencies(plugin.root)]
    python = next(filter(None, map(choose_python, plugins)), None)
    return Install({package: git_view(package) for package in plugins}, python)


def listed_name(plugin: Plugin) -> str:
    """Return the plugin's name in its marketplace, which may differ from that in its manifest."""
    if plugin.entry and plugin.entry["name"].text:
        return plugin.entry["name"].text
    return plugin.name


def installed_folder_name(plugin: Plugin) -> str:
    """Return the plugin's version, after which the host names the folder of an installed plugin."""
    if (plugin.root / SKILL_FILE).exists() or not (plugin.manifest["name"] or plugin.entry):
        return plugin.root.name  # the folder gives its name to the skill, or to the plugin
    version = plugin.manifest["version"].text
    return version if re.fullmatch(r"\w[\w.+-]{0,60}", version) else "unknown"


def plugin_id(plugin: Plugin) -> str:
    return f"{listed_name(plugin)}@{MARKETPLACE}"


def marketplace_settings(folder: Path, plugins: list[Plugin]) -> Json:
    """Return settings with which the host loads a marketplace's plugins in place, uninstalled."""
    return {
        "extraKnownMarketplaces": {MARKETPLACE: {"source": _source(folder)}},
        "enabledPlugins": {plugin_id(plugin): True for plugin in plugins},
    }


def install_records(folder: Path, plugins: list[Plugin]) -> dict[str, Json]:
    """Return the files that an install leaves in ~/.claude/plugins, by name.

    Without them, an older host starts its first turn with no hooks.
    """
    time = "2026-01-01T00:00:00.000Z"
    marketplace = {"source": _source(folder), "installLocation": str(folder), "lastUpdated": time}
    installed = {}
    for plugin in plugins:
        record = {"scope": "user", "installPath": str(plugin.root), "version": plugin.root.name}
        installed[plugin_id(plugin)] = [record | {"installedAt": time}]
    return {
        "known_marketplaces.json": {MARKETPLACE: marketplace},
        "installed_plugins.json": {"version": 2, "plugins": installed},
    }


def _source(folder: Path) -> Json:
    return {"source": "directory", "path": str(folder)}
