"""Any plugin, in any layout that the host accepts. Nothing is read until it is asked for, and nothing raises."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Literal

from plugsmith.host.frontmatter import Frontmatter, read_frontmatter
from plugsmith.host.hooks import HookEntry, HookTable
from plugsmith.host.source import JsonFile, Reader, Source, Value, listing, read_json, read_source

MANIFEST = ".claude-plugin/plugin.json"
HOOKS_FILE = "hooks/hooks.json"
MCP_FILE = ".mcp.json"
LSP_FILE = ".lsp.json"
SKILL_FILE = "SKILL.md"
MAX_FOLDER_DEPTH = 12

Kind = Literal["skill", "command", "agent"]


@dataclass(frozen=True, eq=False)
class Component:
    """A skill, a command or an agent. `name` comes from its path, without the plugin's prefix."""

    kind: Kind
    name: str
    path: Path
    read: Reader = read_source

    @cached_property
    def source(self) -> Source:
        return self.read(self.path)

    @cached_property
    def frontmatter(self) -> Frontmatter:
        return read_frontmatter(self.source)

    @property
    def fields(self) -> Value:
        return self.frontmatter.fields

    @property
    def only_typed(self) -> bool:
        """Whether the model is kept from invoking it."""
        return str(self.fields["disable-model-invocation"].value).lower() in ("true", "yes")


@dataclass(frozen=True, eq=False)
class Plugin:
    """`entry` is the plugin's entry in a marketplace, which can declare components as the manifest does."""

    root: Path
    entry: Value | None = None
    read: Reader = read_source
    is_project: ClassVar[bool] = False

    @cached_property
    def manifest_file(self) -> JsonFile:
        return read_json(self.root / MANIFEST, self.read)

    @property
    def manifest(self) -> Value:
        return self.manifest_file.top

    @property
    def name(self) -> str:
        return self.manifest["name"].text or (self.entry["name"].text if self.entry else "") or self.root.name

    @property
    def prefix(self) -> str:
        """What the host puts before the names of its skills and agents."""
        return f"{self.name}:"

    @property
    def parts_folder(self) -> Path:
        """Where `skills/`, `commands/` and `agents/` lie."""
        return self.root

    @property
    def allowed(self) -> list[Value]:
        """The permission rules that come with it. A plugin cannot bring any."""
        return []

    @property
    def options(self) -> dict[str, Value]:
        return {key: option for part in self._settings("userConfig") for key, option in part.entries.items()}

    @property
    def secrets(self) -> list[str]:
        return [key for key, option in self.options.items() if option["sensitive"].value is True]

    @cached_property
    def skills(self) -> list[Component]:
        """Those in `skills/` and in the manifest's folders. A root SKILL.md counts only where there is neither."""
        found = dict(_skills_below(self.parts_folder / "skills"))
        named = self._paths("skills")
        for folder in named or ([] if os.path.isdir(self.parts_folder / "skills") else [self.root]):
            if os.path.isfile(folder / SKILL_FILE):
                found[folder / SKILL_FILE] = folder.name
            elif named:
                found.update(_skills_below(folder))
        if (own := self.root / SKILL_FILE) in found:
            found[own] = read_frontmatter(self.read(own)).fields["name"].text or found[own]
        return [Component("skill", name, path, self.read) for path, name in found.items()]

    @cached_property
    def commands(self) -> list[Component]:
        return self._markdown("command", "commands")

    @cached_property
    def agents(self) -> list[Component]:
        return self._markdown("agent", "agents")

    @property
    def components(self) -> list[Component]:
        return [*self.skills, *self.commands, *self.agents]

    @cached_property
    def skill_names(self) -> list[str]:
        """All that `/plugin:name` and the Skill tool can invoke: commands too."""
        inline = [name for part in self._settings("commands") for name in part.entries]
        return list(dict.fromkeys([*(each.name for each in (*self.skills, *self.commands)), *inline]))

    @cached_property
    def hook_files(self) -> list[JsonFile]:
        return self._json_files(HOOKS_FILE, "hooks")

    @cached_property
    def hook_tables(self) -> list[HookTable]:
        """The plugin's own: from its hooks files and inline in the manifest."""
        tables = [*(file.top["hooks"] for file in self.hook_files), *self._inline("hooks")]
        return [HookTable(table, "plugin") for table in tables if table]

    @cached_property
    def hooks(self) -> list[HookEntry]:
        """The plugin's own. Those in frontmatter are `HookTable(component.fields["hooks"], ...)`."""
        return [hook for table in self.hook_tables for hook in table.hooks()]

    @cached_property
    def mcp_files(self) -> list[JsonFile]:
        return self._json_files(MCP_FILE, "mcpServers")

    @cached_property
    def mcp_servers(self) -> dict[str, Value]:
        tables = [*(file.top["mcpServers"] or file.top for file in self.mcp_files), *self._inline("mcpServers")]
        return {name: part for table in tables for name, part in table.entries.items() if isinstance(part.value, dict)}

    @cached_property
    def lsp_files(self) -> list[JsonFile]:
        return self._json_files(LSP_FILE, "lspServers")

    @cached_property
    def lsp_tables(self) -> list[Value]:
        return [*(file.top for file in self.lsp_files if file.top), *self._inline("lspServers")]

    @cached_property
    def lsp_servers(self) -> dict[str, Value]:
        servers = (each for table in self.lsp_tables for each in table.entries.items())
        return {name: part for name, part in servers if isinstance(part.value, dict)}

    def agent_name(self, agent: Component) -> str:
        """What the host calls it, without the prefix: its `name` takes the place of its file's, behind any folders."""
        folders, colon, stem = agent.name.rpartition(":")
        return folders + colon + (agent.fields["name"].text or stem)

    def declared(self, key: str) -> list[Value]:
        """Each path or inline table that the manifest or the marketplace entry gives for `key`."""
        return [item for part in self._settings(key) for item in part.each]

    def locate(self, relative: str) -> Path | None:
        """The path that a manifest names, unless it leads out of the plugin."""
        path = Path(os.path.normpath(self.root / relative))
        return path if relative.isprintable() and path.is_relative_to(self.root) else None

    def _settings(self, key: str) -> list[Value]:
        return [part[key] for part in (self.manifest, self.entry) if part and part[key]]

    def _inline(self, key: str) -> list[Value]:
        return [part for part in self.declared(key) if isinstance(part.value, dict)]

    def _paths(self, key: str) -> list[Path]:
        parts = self.declared(key)
        if key == "commands":
            parts += [command["source"] for table in self._inline(key) for command in table.entries.values()]
        return [path for part in parts if part.text and (path := self.locate(part.text))]

    def _json_files(self, default: str, key: str) -> list[JsonFile]:
        paths = dict.fromkeys([self.root / default, *self._paths(key)])
        return [read_json(path, self.read) for path in paths if path.suffix == ".json" and os.path.lexists(path)]

    def _markdown(self, kind: Kind, key: str) -> list[Component]:
        """Naming any in the manifest replaces the default folder."""
        found: dict[Path, str] = {}
        for path in self._paths(key) if self.manifest[key] else [self.parts_folder / key, *self._paths(key)]:
            found.update([(path, path.stem)] if path.suffix == ".md" and os.path.isfile(path) else markdown_below(path))
        return [Component(kind, name, path, self.read) for path, name in found.items()]


def read_plugin(root: Path, entry: Value | None = None) -> Plugin:
    return Plugin(Path(os.path.abspath(root)), entry)


def markdown_below(folder: Path, prefix: str = "") -> Iterator[tuple[Path, str]]:
    """Markdown files with their names, which subfolders prefix. A subfolder with a SKILL.md is one skill."""
    for entry in listing(folder):
        if os.path.isfile(skill := Path(entry, SKILL_FILE)):
            yield skill, prefix + entry.name
        elif entry.is_dir(follow_symlinks=False) and prefix.count(":") < MAX_FOLDER_DEPTH:
            yield from markdown_below(Path(entry), f"{prefix}{entry.name}:")
        elif entry.name.endswith(".md") and os.path.isfile(entry):
            yield Path(entry), prefix + entry.name.removesuffix(".md")


def _skills_below(folder: Path) -> Iterator[tuple[Path, str]]:
    for entry in listing(folder):
        if os.path.isfile(path := os.path.join(entry.path, SKILL_FILE)):
            yield Path(path), entry.name
