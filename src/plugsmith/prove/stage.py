"""A scratch home and project with a copy of the plugin, for one session. The plugin's own folder is never written."""

import contextlib
import errno
import json
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from plugsmith.host.plugin import MANIFEST, Component, Plugin, read_plugin
from plugsmith.prove.leaks import Canaries
from plugsmith.prove.model import Json, Script
from plugsmith.prove.run import Run
from plugsmith.prove.runner import Host

STANDINS = Path(__file__).with_name("standins")
PYTHON = [sys.executable, "-I", "-S"]

_LEFT_OUT = (".git", "__pycache__")
_LINKED = ("node_modules", ".venv", "venv")  # too large to copy for each session
_COMPONENTS = ("commands", "agents", "skills", "hooks", "mcpServers", "userConfig")
_PLACEHOLDERS: dict[str, Any] = {"number": 1, "boolean": False}


@dataclass(frozen=True)
class Bench:
    """One plugin on one build of the host."""

    plugin: Plugin
    program: Path
    version: str
    canaries: Canaries
    tick: Callable[[], None] = lambda: None  # called as each call or prompt is tried
    stopped: threading.Event = field(default_factory=threading.Event)  # no further session may start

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
    def stage(self) -> Iterator["Stage"]:
        with tempfile.TemporaryDirectory(prefix="plugin-test-", ignore_cleanup_errors=True) as scratch:
            stage = Stage(self, Path(scratch).resolve())
            yield stage
            self.canaries.search_files(stage.root)


class Stage:
    def __init__(self, bench: Bench, root: Path) -> None:
        self.bench, self.root = bench, root
        self.host = Host(bench.program, root, path=os.environ.get("PATH", os.defpath))
        self.host.env |= {"ENABLE_TOOL_SEARCH": "false"}  # every tool is then in every request
        copy = root / "plugin" / bench.plugin.root.name
        _copy(bench.plugin.root, copy)
        if (entry := bench.plugin.entry) and not os.path.lexists(copy / MANIFEST):
            self.write(copy / MANIFEST, {key: entry[key].value for key in ("name", *_COMPONENTS) if entry[key]})
        self.plugin = read_plugin(copy)
        self.folders = [copy]  # the plugins to load, outermost first
        self.servers: dict[str, set[str]] = {}
        for needed in bench.plugin.manifest["dependencies"].items:
            if name := (needed.text or needed["name"].text).partition("@")[0]:
                self.add_plugin(name, {})

    def locate(self, path: str) -> Path:
        """A scenario's path: `~` is the scratch home, and a relative one starts in the scratch project."""
        path = self.expand(path)
        if path == "~" or path.startswith("~/"):
            path = f"{self.host.home}{path[1:]}"
        return Path(os.path.normpath(self.host.project / path))

    def expand(self, text: str) -> str:
        text = text.replace("${CLAUDE_PLUGIN_ROOT}", str(self.plugin.root))
        return text.replace("${CLAUDE_PROJECT_DIR}", str(self.host.project))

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

    def play(self, prompts: Iterable[str], script: Script = (), *, options: Json | None = None, **rest: Any) -> Run:
        """One session. `rest` is as for `Host.run`."""
        if self.bench.stopped.is_set():
            raise InterruptedError
        serve = [*PYTHON[1:], str(STANDINS / "mcp_server.py")]
        servers = {
            name: {"command": PYTHON[0], "args": [*serve, *sorted(tools)], "alwaysLoad": True}
            for name, tools in self.servers.items()
        }
        self.write(config := self.root / "mcp.json", {"mcpServers": servers})
        rest["args"] = ["--mcp-config", str(config), "--strict-mcp-config", *rest.get("args", ())]
        rest["settings"] = {"disableSkillShellExecution": True} | rest.get("settings", {})
        values = {self.plugin.name: self.option_values(options or {})}
        run = self.host.run(prompts, script, plugins=self.folders, options=values, **rest)
        self.bench.canaries.search_run(run)
        return run

    def option_values(self, given: Json) -> Json:
        return self._required_options() | self.bench.canaries.values | given

    def _required_options(self) -> Json:
        """Values for those that are marked so, and for those without which a hook cannot start."""
        plugin = self.bench.plugin
        named = " ".join(word for hook in plugin.hooks for word in hook.args or ())
        return {
            key: _PLACEHOLDERS.get(part["type"].text, "example")
            for key, part in plugin.options.items()
            if (part["required"].value is True or f"${{user_config.{key}}}" in named) and not part["default"]
        }


def _copy(source: Path, target: Path, above: frozenset[str] = frozenset()) -> None:
    """Links are followed, as an install follows them, so that a change to the copy stays in the copy."""
    above |= {os.path.realpath(source)}
    target.mkdir(parents=True)
    for path in source.iterdir():
        if path.name in _LEFT_OUT or target.is_relative_to(path):  # the temporary folder may lie in the plugin
            continue
        if path.is_file():
            shutil.copy(path, target)
        elif path.is_dir():
            real = os.path.realpath(path)
            if path.name in _LINKED or any(Path(outer).is_relative_to(real) for outer in above):
                (target / path.name).symlink_to(real, target_is_directory=True)
            else:
                _copy(path, target / path.name, above)
