"""A workspace is a scratch home and project with a copy of the plugin installed, for one session.

The plugin's own folder is never written to.
"""

import contextlib
import errno
import json
import os
import re
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from plugsmith.host.hooks import HookEntry
from plugsmith.host.marketplace import CATALOG, Marketplace
from plugsmith.host.plugin import HOOKS_FILE, MANIFEST, Component, Plugin, read_plugin
from plugsmith.layout import COMPILED_RULES
from plugsmith.masking_mod import MOD_ENTRY, MOD_FILE, mod_source
from plugsmith.prove.install import (
    Difference,
    Install,
    install_records,
    installed_folder_name,
    marketplace_settings,
    plan_install,
    plugin_id,
)
from plugsmith.prove.leaks import Canaries
from plugsmith.prove.model import Json, Script
from plugsmith.prove.remote_parts import RemoteParts
from plugsmith.prove.run import Run
from plugsmith.prove.runner import TEMPORARY_FOLDER_VARIABLES, Host
from plugsmith.prove.shipped import GitView, copy_shipped

STANDINS = Path(__file__).with_name("standins")
PROBE_SKILL = "plugin-test:probe"  # stands in for a skill of another plugin
PYTHON = [sys.executable, "-I", "-S"]

# A marketplace's entry can declare these in place of a manifest.
_MANIFEST_KEYS = ("name", "commands", "agents", "skills", "hooks", "mcpServers", "userConfig")
_PATH_VARIABLE = re.compile(r"\$\{CLAUDE_(PLUGIN_ROOT|PROJECT_DIR)\}")
_QUOTED = re.compile(
    r"""
    \\.                  # an escaped character
    | '[^']*'            # text in single quotes
    | "(?:\\.|[^"\\])*"  # text in double quotes
    """,
    re.VERBOSE,
)
_EXAMPLE_VALUES: Json = {"number": 1, "boolean": False}


@dataclass(frozen=True)
class Target:
    """One plugin on one build of the host."""

    plugin: Plugin
    program: Path
    version: str
    canaries: Canaries
    tick: Callable[[], None] = lambda: None  # is called for each attempt, to show progress
    stopped: threading.Event = field(default_factory=threading.Event)  # no session may start
    # Differences from the author's folder that are left out, to find which one causes a failure.
    waived: frozenset[Difference] = frozenset()

    @cached_property
    def install(self) -> Install:
        return plan_install(self.plugin)

    def is_at_least(self, version: str) -> bool:
        return [*map(int, self.version.split("."))] >= [*map(int, version.split("."))]

    def full_skill_name(self, skill: str) -> str:
        """Return "acme:deploy" for the plugin's own "deploy", and any other name as it is."""
        if skill in self.plugin.skill_names:
            return f"{self.plugin.name}:{skill}"
        return skill

    def find_skills(self, full_name: str) -> list[Component]:
        """Return the plugin's skills and commands of this name. Several files may have it."""
        plugin_name, _, name = full_name.partition(":")
        if plugin_name != self.plugin.name:
            return []
        return [skill for skill in skills_and_commands(self.plugin) if skill.name == name]

    def raise_if_stopped(self) -> None:
        if self.stopped.is_set():
            raise InterruptedError

    @contextlib.contextmanager
    def workspace(self) -> Iterator["Workspace"]:
        """Yield a new workspace, and search it for leaked secrets before it is deleted."""
        with tempfile.TemporaryDirectory(prefix="plugin-test-", ignore_cleanup_errors=True) as scratch:
            workspace = Workspace(self, Path(scratch).resolve())
            yield workspace
            self.canaries.search_files(workspace.root)


class Workspace:
    def __init__(self, target: Target, root: Path) -> None:
        self.target = target
        self.root = root
        self.runs: list[Run] = []
        self.keeps_log = False
        self._mcp_tools: dict[str, set[str]] = {}  # by server

        base = root / ("plain" if Difference.SPACE in target.waived else "with space")
        self.host = Host(target.program, base, path=self._make_search_path())
        temporary = root / "tmp"
        temporary.mkdir()
        self.host.env |= dict.fromkeys(TEMPORARY_FOLDER_VARIABLES, str(temporary))
        self.host.env["ENABLE_TOOL_SEARCH"] = "false"  # so that each request shows every tool

        self.marketplace = base / "plugins"
        self.plugins = self._copy_plugins()  # the plugin, and then its dependencies
        self._remote_parts = RemoteParts(list(target.install.packages))
        self._replace_remote_parts()

        self.has_mod = any(map(_has_mod, self.plugins))
        self.uses_marketplace = len(self.plugins) > 1 or bool(target.plugin.entry)
        self.folders: list[Path] = []  # the plugins to load with --plugin-dir, outermost first
        # Our own mod must be loaded around the plugin's, and only --plugin-dir sets their order.
        if self.has_mod or not self.uses_marketplace:
            self.load_from_folders()

    @property
    def plugin(self) -> Plugin:
        """The copy of the plugin under test."""
        return self.plugins[0]

    def _make_search_path(self) -> str:
        """Return the caller's PATH, with the oldest Python that the plugin supports as python3."""
        path = os.environ.get("PATH", os.defpath)
        python = self.target.install.python
        if not python or not python.program or Difference.PYTHON in self.target.waived:
            return path
        folder = self.root / "bin"
        folder.mkdir()
        (folder / "python3").symlink_to(python.program)
        if shutil.which("python"):
            (folder / "python").symlink_to(python.program)
        return os.pathsep.join([str(folder), path])

    def _copy_plugins(self) -> list[Plugin]:
        """Copy the plugin and its dependencies into a marketplace of our own."""
        install = self.target.install
        folders = {}
        for number, (plugin, view) in enumerate(install.packages.items()):
            name = installed_folder_name(plugin)
            if Difference.FOLDER in self.target.waived:
                name = plugin.root.name
            if Difference.SHIPPED in self.target.waived:
                view = GitView()
            folders[plugin] = f"{number}/{name}"
            copy = self.marketplace / folders[plugin]
            copy_shipped(plugin.root, copy, view)
            dependencies = read_plugin(copy).manifest["dependencies"]
            if dependencies.items:
                self.write(copy / MANIFEST, install.without_absent_dependencies(dependencies))
        self.write(self.marketplace / CATALOG, install.catalog(folders))
        return Marketplace(self.marketplace).plugins

    def _copies_and_originals(self) -> Iterable[tuple[Plugin, Plugin]]:
        return zip(self.plugins, self.target.install.packages, strict=False)

    def _replace_remote_parts(self) -> None:
        for copy, original in self._copies_and_originals():
            if (copy.root / COMPILED_RULES).is_file():
                rules = self._remote_parts.local_rules(original)
                if rules:
                    self.write(copy.root / COMPILED_RULES, rules)

    def load_from_folders(self) -> None:
        """Load the plugins with --plugin-dir, and not through the marketplace."""
        for copy, original in self._copies_and_originals():
            entry = original.entry
            if entry and not os.path.lexists(copy.root / MANIFEST):
                manifest = {key: entry[key].value for key in _MANIFEST_KEYS if entry[key]}
                self.write(copy.root / MANIFEST, manifest)
            if copy.root not in self.folders:
                self.folders.append(copy.root)
        self.plugins = [read_plugin(plugin.root) for plugin in self.plugins]
        self.uses_marketplace = False

    def drop_dependencies(self) -> None:
        dropped = {plugin.root for plugin in self.plugins[1:]}
        self.plugins = self.plugins[:1]
        self.folders = [folder for folder in self.folders if folder not in dropped]

    def current_hooks(self, event: str) -> list[HookEntry]:
        """Read the copies' hooks for an event anew, since a test may have changed their files."""
        if self.uses_marketplace:
            plugins = Marketplace(self.marketplace).plugins
        else:
            plugins = [read_plugin(plugin.root) for plugin in self.plugins]
        return [hook for plugin in plugins for hook in plugin.hooks if hook.event == event]

    def locate(self, path: str) -> Path:
        """Resolve a scenario's path. It starts in the scratch project, and `~` is the scratch home."""
        path = self.expand(path)
        if path == "~" or path.startswith("~/"):
            path = f"{self.host.home}{path[1:]}"
        return Path(os.path.normpath(self.host.project / path))

    def expand(self, text: str, *, shell: bool = False) -> str:
        """Fill in ${CLAUDE_PLUGIN_ROOT} and ${CLAUDE_PROJECT_DIR}.

        Both paths usually hold a space, so in a `shell` command they are quoted, unless the variable
        stands inside quotes already.
        """
        paths = {"PLUGIN_ROOT": self.plugin.root, "PROJECT_DIR": self.host.project}

        def path_for(variable: re.Match[str]) -> str:
            path = str(paths[variable[1]])
            if shell and not _ends_inside_quotes(text[: variable.start()]):
                return f'"{path}"'
            return path

        return _PATH_VARIABLE.sub(path_for, text)

    def contains(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self.root)

    def write(self, path: Path, content: str | Json) -> None:
        """Put a new file in the place of whatever is there. Nothing is written through a link."""
        if not self.contains(path.parent):
            problem = "It lies behind a link, and cannot be changed on the copy"
            raise PermissionError(errno.EACCES, problem, str(path))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        text = content if isinstance(content, str) else json.dumps(content)
        path.write_bytes(text.encode(errors="surrogateescape"))

    def write_files(self, files: Mapping[str, str]) -> None:
        """Write files whose paths are given as in a scenario."""
        for path, text in files.items():
            self.write(self.locate(path), text)

    def add_plugin(self, name: str, files: Mapping[str, str | Json]) -> Path:
        """Make a plugin of our own, which is loaded too. Return its folder."""
        folder = self.root / "stand-ins" / name.encode().hex()
        for path, content in {MANIFEST: {"name": name}, **files}.items():
            self.write(folder / path, content)
        if folder not in self.folders:
            self.folders.append(folder)
        return folder

    def add_skill(self, full_name: str, body: str = "A stand-in.") -> None:
        plugin, _, skill = full_name.partition(":")
        path = f"commands/{skill.replace(':', '/')}.md"
        self.add_plugin(plugin, {path: f"---\ndescription: A stand-in.\n---\n{body}"})

    def add_tools(self, names: Iterable[str]) -> None:
        """Offer the MCP tools among these from stand-in servers. The plugin's own never start."""
        for name in names:
            server, _, tool = name.removeprefix("mcp__").partition("__")
            if name.startswith("mcp__") and tool:
                self._mcp_tools.setdefault(server, set()).add(tool)

    def stand_in_servers(self) -> dict[str, Json]:
        """Return the command of each MCP server that a session gets, by the server's name."""
        servers = {}
        for name, tools in self._mcp_tools.items():
            servers[name] = standin_command("mcp_server.py", *sorted(tools))
        if self._remote_parts.examples:
            examples = self.root / "examples.json"
            self.write(examples, json.dumps(self._remote_parts.examples))
            port = self._remote_parts.port
            servers["plugin-test-policy"] = standin_command("policy_server.py", port, examples)
        return servers

    def run_session(
        self,
        prompts: Iterable[str],
        script: Script = (),
        *,
        options: Json | None = None,
        settings: Json | None = None,
        args: Sequence[str] = (),
        **rest: Any,
    ) -> Run:
        """Run Claude Code with the plugin installed. `rest` is passed on to `Host.run`."""
        self.target.raise_if_stopped()
        servers = self.stand_in_servers()
        for server in servers.values():
            server["alwaysLoad"] = True
        mcp_config = self.root / "mcp.json"
        self.write(mcp_config, {"mcpServers": servers})
        settings = {"disableSkillShellExecution": True} | (settings or {})
        settings["pluginConfigs"] = self._plugin_configs(options or {})
        if self.uses_marketplace:
            settings |= marketplace_settings(self.marketplace, self.plugins)
            for name, record in install_records(self.marketplace, self.plugins).items():
                self.write(self.host.home / ".claude/plugins" / name, record)
        run = self.host.run(
            prompts,
            script,
            plugins=self.folders,
            settings=settings,
            args=["--mcp-config", str(mcp_config), "--strict-mcp-config", *args],
            keeps_log=self.keeps_log,
            **rest,
        )
        self.runs.append(run)
        self.target.canaries.search_run(run)
        return run

    def option_values(self, given: Json) -> Json:
        """Add the secrets' canaries and the required options to a scenario's option values."""
        return _required_options(self.target.plugin) | self.target.canaries.values | given

    def _plugin_configs(self, given: Json) -> Json:
        configs = {self._plugin_id(self.plugin): {"options": self.option_values(given)}}
        for dependency in self.plugins[1:]:
            configs[self._plugin_id(dependency)] = {"options": _required_options(dependency)}
        return configs

    def _plugin_id(self, plugin: Plugin) -> str:
        return plugin_id(plugin) if self.uses_marketplace else f"{plugin.name}@inline"


def standin_command(script: str, *args: object) -> Json:
    """Return the `command` and `args` of a hook or server that runs a script in standins/."""
    return {"command": PYTHON[0], "args": [*PYTHON[1:], str(STANDINS / script), *map(str, args)]}


def skills_and_commands(plugin: Plugin) -> list[Component]:
    return [*plugin.skills, *plugin.commands]


def _ends_inside_quotes(command: str) -> bool:
    unquoted = _QUOTED.sub("", command)
    return '"' in unquoted or "'" in unquoted


def _required_options(plugin: Plugin) -> Json:
    """Make up values for the options that are required, or without which a hook cannot start."""
    hook_args = " ".join(word for hook in plugin.hooks for word in hook.args or ())
    values = {}
    for name, option in plugin.options.items():
        is_needed = option["required"].value is True or f"${{user_config.{name}}}" in hook_args
        if is_needed and not option["default"]:
            values[name] = _EXAMPLE_VALUES.get(option["type"].text, "example")
    return values


def _has_mod(plugin: Plugin) -> bool:
    """Return whether the plugin has a mod that might approve a call.

    A mod is JavaScript that runs inside the host. Ours never approves, as long as it is unchanged.
    """
    if not plugin.mods:
        return False
    own = plugin.root / MOD_FILE
    is_named_once = plugin.mods == [MOD_ENTRY] and MOD_ENTRY in _default_file_mods(plugin)
    return not (is_named_once and own.is_file() and own.read_bytes() == mod_source())


def _default_file_mods(plugin: Plugin) -> list[str]:
    files = [file for file in plugin.hook_files if file.source.path == plugin.root / HOOKS_FILE]
    return [module.text for file in files for module in file.top["modules"].each]
