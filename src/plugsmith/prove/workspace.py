"""A scratch home and project with the plugin installed, for one session. The plugin's own folder is never written."""

import contextlib
import errno
import json
import os
import re
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from plugsmith.compile.mod import MOD_ENTRY, MOD_FILE, mod_source
from plugsmith.host.marketplace import CATALOG, Marketplace
from plugsmith.host.plugin import HOOKS_FILE, MANIFEST, Component, Plugin, read_plugin
from plugsmith.layout import COMPILED_RULES
from plugsmith.prove.install import (
    MARKETPLACE,
    Condition,
    Install,
    cache_folder,
    install_records,
    listed_name,
    marketplace_settings,
    plan_install,
)
from plugsmith.prove.leaks import Canaries
from plugsmith.prove.model import Json, Script
from plugsmith.prove.remote_parts import RemoteParts
from plugsmith.prove.run import Run
from plugsmith.prove.runner import Host
from plugsmith.prove.shipped import GitView, copy_shipped

STANDINS = Path(__file__).with_name("standins")
PROBE_SKILL = "plugin-test:probe"  # stands in for another plugin's
PYTHON = [sys.executable, "-I", "-S"]

_COMPONENTS = ("commands", "agents", "skills", "hooks", "mcpServers", "userConfig")
_QUOTED = re.compile("|".join([r"\\.", "'[^']*'", r'"(?:\\.|[^"\\])*"']))  # an escaped character, or a closed quotation
_PLACEHOLDERS: dict[str, Any] = {"number": 1, "boolean": False}


@dataclass(frozen=True)
class Target:
    """One plugin on one build of the host."""

    plugin: Plugin
    program: Path
    version: str
    canaries: Canaries
    tick: Callable[[], None] = lambda: None  # called as each call or prompt is tried
    stopped: threading.Event = field(default_factory=threading.Event)  # no further session may start
    waived: frozenset[Condition] = frozenset()  # to find out which of them a failure comes from

    @cached_property
    def install(self) -> Install:
        return plan_install(self.plugin)

    def without(self, conditions: frozenset[Condition]) -> "Target":
        return replace(self, waived=conditions)

    def since(self, version: str) -> bool:
        return [*map(int, self.version.split("."))] >= [*map(int, version.split("."))]

    def qualified(self, skill: str) -> str:
        return f"{self.plugin.name}:{skill}" if skill in self.plugin.skill_names else skill

    def components(self, qualified: str) -> list[Component]:
        """The plugin's skills and commands of this full name."""
        plugin, _, name = qualified.partition(":")
        found = (each for each in (*self.plugin.skills, *self.plugin.commands) if each.name == name)
        return list(found) if plugin == self.plugin.name else []

    @contextlib.contextmanager
    def workspace(self) -> Iterator["Workspace"]:
        with tempfile.TemporaryDirectory(prefix="plugin-test-", ignore_cleanup_errors=True) as scratch:
            workspace = Workspace(self, Path(scratch).resolve())
            yield workspace
            self.canaries.search_files(workspace.root)


class Workspace:
    def __init__(self, target: Target, root: Path) -> None:
        self.target, self.root = target, root
        home_of_all = root / ("plain" if Condition.SPACE in target.waived else "with space")
        self.host = Host(target.program, home_of_all, path=self._path())
        (temporary := root / "tmp").mkdir()
        self.host.env |= dict.fromkeys(("TMPDIR", "TEMP", "CLAUDE_CODE_TMPDIR"), str(temporary))
        self.host.env |= {"ENABLE_TOOL_SEARCH": "false"}  # every tool is then in every request
        self.marketplace = home_of_all / "plugins"
        self.plugins = self._install()  # the plugin, and then its dependencies
        self.remote = RemoteParts([*target.install.packages])
        for copy, plugin in zip(self.plugins, target.install.packages, strict=False):
            if (copy.root / COMPILED_RULES).is_file() and (rules := self.remote.local_rules(plugin)):
                self.write(copy.root / COMPILED_RULES, rules)
        # A mod is kept in check by one of ours around it, and only --plugin-dir sets their order.
        self.has_mod = any(map(_has_mod, self.plugins))
        self.listed = len(self.plugins) > 1 or bool(target.plugin.entry)
        self.folders: list[Path] = []  # the plugins to load without a marketplace, outermost first
        if self.has_mod or not self.listed:
            self.unlist()
        self.servers: dict[str, set[str]] = {}
        self.runs: list[Run] = []
        self.keeps_log = False

    @property
    def plugin(self) -> Plugin:
        return self.plugins[0]

    def _path(self) -> str:
        """The caller's PATH, on which python3 is the oldest that the plugin claims."""
        path, python = os.environ.get("PATH", os.defpath), self.target.install.python
        if not python or not python.program or Condition.PYTHON in self.target.waived:
            return path
        (folder := self.root / "bin").mkdir()
        for name in ("python3", "python") if shutil.which("python") else ("python3",):
            (folder / name).symlink_to(python.program)
        return os.pathsep.join([str(folder), path])

    def _install(self) -> list[Plugin]:
        install, waived, folders = self.target.install, self.target.waived, {}
        for number, (plugin, view) in enumerate(install.packages.items()):
            name = plugin.root.name if Condition.FOLDER in waived else cache_folder(plugin)
            folders[plugin] = f"{number}/{name}"
            copy = self.marketplace / folders[plugin]
            copy_shipped(plugin.root, copy, GitView() if Condition.SHIPPED in waived else view)
            if (needs := read_plugin(copy).manifest["dependencies"]).items:
                self.write(copy / MANIFEST, install.with_local_dependencies(needs))
        self.write(self.marketplace / CATALOG, install.catalog(folders))
        return Marketplace(self.marketplace).plugins

    def unlist(self) -> None:
        """Load the plugins from their folders, without the marketplace."""
        for plugin, original in zip(self.plugins, self.target.install.packages, strict=False):
            if (entry := original.entry) and not os.path.lexists(plugin.root / MANIFEST):
                manifest = {key: entry[key].value for key in ("name", *_COMPONENTS) if entry[key]}
                self.write(plugin.root / MANIFEST, manifest)
        self.plugins = [read_plugin(plugin.root) for plugin in self.plugins]
        self.folders = list(dict.fromkeys([*self.folders, *(plugin.root for plugin in self.plugins)]))
        self.listed = False

    def drop_dependencies(self) -> None:
        dropped = {plugin.root for plugin in self.plugins[1:]}
        self.plugins, self.folders = self.plugins[:1], [folder for folder in self.folders if folder not in dropped]

    def current_plugins(self) -> list[Plugin]:
        """Read anew, since the copies may have been changed."""
        if self.listed:
            return Marketplace(self.marketplace).plugins
        return [read_plugin(plugin.root) for plugin in self.plugins]

    def locate(self, path: str) -> Path:
        """A scenario's path: `~` is the scratch home, and a relative one starts in the scratch project."""
        path = self.expand(path)
        if path == "~" or path.startswith("~/"):
            path = f"{self.host.home}{path[1:]}"
        return Path(os.path.normpath(self.host.project / path))

    def expand(self, text: str, *, shell: bool = False) -> str:
        """In a `shell` command the paths are quoted where they are not yet, since they hold a space."""
        paths = {"PLUGIN_ROOT": self.plugin.root, "PROJECT_DIR": self.host.project}

        def path_for(variable: re.Match[str]) -> str:
            unquoted = _QUOTED.sub("", text[: variable.start()])
            is_bare = shell and '"' not in unquoted and "'" not in unquoted
            return f'"{paths[variable[1]]}"' if is_bare else str(paths[variable[1]])

        return re.sub(r"\$\{CLAUDE_(PLUGIN_ROOT|PROJECT_DIR)\}", path_for, text)

    def holds(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self.root)

    def write(self, path: Path, content: str | Json) -> None:
        """Put a new file in the place of whatever is there. Nothing is ever written through a link."""
        if not self.holds(path.parent):
            raise PermissionError(errno.EACCES, "It lies behind a link, and cannot be changed on the copy", str(path))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        text = content if isinstance(content, str) else json.dumps(content)
        path.write_bytes(text.encode(errors="surrogateescape"))

    def add_plugin(self, name: str, files: Mapping[str, str | Json]) -> Path:
        """Load a plugin of our own making too."""
        folder = self.root / "stand-ins" / name.encode().hex()
        for path, content in {MANIFEST: {"name": name}, **files}.items():
            self.write(folder / path, content)
        if folder not in self.folders:
            self.folders.append(folder)
        return folder

    def add_skill(self, qualified: str, body: str = "A stand-in.") -> None:
        plugin, _, skill = qualified.partition(":")
        self.add_plugin(
            plugin, {f"commands/{skill.replace(':', '/')}.md": f"---\ndescription: A stand-in.\n---\n{body}"}
        )

    def add_tools(self, names: Iterable[str]) -> None:
        """Offer these MCP tools from servers that do nothing. The plugin's real servers never start."""
        for name in names:
            server, _, tool = name.removeprefix("mcp__").partition("__")
            if name.startswith("mcp__") and tool:
                self.servers.setdefault(server, set()).add(tool)

    def stand_in_servers(self) -> dict[str, Json]:
        """The command and arguments of each MCP server that a session gets."""
        scripts = {name: [str(STANDINS / "mcp_server.py"), *sorted(tools)] for name, tools in self.servers.items()}
        if self.remote.examples:
            self.write(examples := self.root / "examples.json", json.dumps(self.remote.examples))
            scripts["plugin-test-policy"] = [str(STANDINS / "policy_server.py"), str(self.remote.port), str(examples)]
        return {name: {"command": PYTHON[0], "args": [*PYTHON[1:], *script]} for name, script in scripts.items()}

    def play(self, prompts: Iterable[str], script: Script = (), *, options: Json | None = None, **rest: Any) -> Run:
        """One session. `rest` is as for `Host.run`."""
        if self.target.stopped.is_set():
            raise InterruptedError
        servers = {name: server | {"alwaysLoad": True} for name, server in self.stand_in_servers().items()}
        self.write(config := self.root / "mcp.json", {"mcpServers": servers})
        rest["args"] = ["--mcp-config", str(config), "--strict-mcp-config", *rest.get("args", ())]
        rest["settings"] = {"disableSkillShellExecution": True} | rest.get("settings", {})
        if self.listed:
            rest["settings"] |= marketplace_settings(self.marketplace, self.plugins)
            for name, record in install_records(self.marketplace, self.plugins).items():
                self.write(self.host.home / ".claude/plugins" / name, record)
        rest["settings"]["pluginConfigs"] = self._configs(options or {})
        run = self.host.run(prompts, script, plugins=self.folders, keeps_log=self.keeps_log, **rest)
        self.runs.append(run)
        self.target.canaries.search_run(run)
        return run

    def option_values(self, given: Json) -> Json:
        return _required_options(self.target.plugin) | self.target.canaries.values | given

    def _configs(self, given: Json) -> Json:
        configs = {}
        for plugin in self.plugins:
            name = f"{listed_name(plugin)}@{MARKETPLACE}" if self.listed else f"{plugin.name}@inline"
            values = self.option_values(given) if plugin is self.plugin else _required_options(plugin)
            configs[name] = {"options": values}
        return configs


def _required_options(plugin: Plugin) -> Json:
    """Values for those that are marked so, and for those without which a hook cannot start."""
    named = " ".join(word for hook in plugin.hooks for word in hook.args or ())
    return {
        key: _PLACEHOLDERS.get(part["type"].text, "example")
        for key, part in plugin.options.items()
        if (part["required"].value is True or f"${{user_config.{key}}}" in named) and not part["default"]
    }


def _has_mod(plugin: Plugin) -> bool:
    """Whether the plugin has a mod that might approve a call. Ours never does, as long as it is unchanged."""
    if not plugin.mods:
        return False
    own = plugin.root / MOD_FILE
    is_named_once = plugin.mods == [MOD_ENTRY] and MOD_ENTRY in _default_file_mods(plugin)
    return not (is_named_once and own.is_file() and own.read_bytes() == mod_source())


def _default_file_mods(plugin: Plugin) -> list[str]:
    files = [file for file in plugin.hook_files if file.source.path == plugin.root / HOOKS_FILE]
    return [module.text for file in files for module in file.top["modules"].each]
