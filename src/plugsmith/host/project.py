"""Reads the `.claude/` folder of a project or of a user's home, as a plugin with another layout."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from plugsmith.git import folders_to_top
from plugsmith.host.plugin import MANIFEST, MCP_FILE, Component, Plugin
from plugsmith.host.source import JsonFile, Source, Value, nothing, read_json

PROJECT_FOLDER = ".claude"
SETTINGS_FILES = ("settings.json", "settings.local.json")


@dataclass(frozen=True, eq=False)
class ProjectSetup(Plugin):
    """`root` is the folder that holds `.claude/`. There is no manifest, and names have no prefix."""

    is_project = True

    @property
    def parts_folder(self) -> Path:
        return self.root / PROJECT_FOLDER

    @property
    def prefix(self) -> str:
        return ""

    @cached_property
    def manifest_file(self) -> JsonFile:
        source = Source(self.parts_folder)
        return JsonFile(source, nothing(source))

    @cached_property
    def skills(self) -> list[Component]:
        return super().skills if os.path.isdir(self.parts_folder / "skills") else []

    @cached_property
    def agents(self) -> list[Component]:
        """Unlike in a plugin, a file without frontmatter is taken for notes, and is no agent."""
        agents = []
        for agent in self._markdown("agent", "agents"):
            # A BOM, UTF-16 or blank lines before the dashes are a mistake for plugin-check to report.
            start = agent.source.text[:20].replace("\0", "")[:9]
            if "---" in start or agent.source.unreadable:
                agents.append(agent)
        return agents

    @cached_property
    def hook_files(self) -> list[JsonFile]:
        paths = (self.parts_folder / name for name in SETTINGS_FILES)
        return [read_json(path, self.read) for path in paths if os.path.lexists(path)]

    @cached_property
    def mcp_files(self) -> list[JsonFile]:
        if os.path.lexists(self.root / MANIFEST):
            return []  # the folder is a plugin too, and .mcp.json is the plugin's
        return self._json_files(MCP_FILE, "mcpServers")

    @cached_property
    def lsp_files(self) -> list[JsonFile]:
        return []

    @property
    def allowed(self) -> list[Value]:
        return [rule for file in self.hook_files for rule in file.top["permissions"]["allow"].items]

    def agent_name(self, agent: Component) -> str:
        return agent.fields["name"].text


def is_home(folder: Path) -> bool:
    """Whether it is the user's home, whose `.claude/` applies in every project."""
    return os.path.realpath(folder) == os.path.realpath(os.path.expanduser("~"))


def project_around(path: Path) -> Path | None:
    """The top of the project whose `.claude/` is this path or holds it.

    A plugin or a checkout that lies inside `.claude/` is not a part of the project's setup.
    """
    for folder in folders_to_top(path):
        if os.path.lexists(folder / ".claude-plugin"):
            return None
        if folder.name == PROJECT_FOLDER:
            is_apart = any(path.is_relative_to(folder / name) for name in ("plugins", "worktrees"))
            return None if is_apart else folder.parent
    return None


def is_project(folder: Path) -> bool:
    """Whether it has a `.claude/` with something to check."""
    names = (*SETTINGS_FILES, "skills", "commands", "agents", "hooks", "hooks.json")
    return any(os.path.lexists(folder / PROJECT_FOLDER / name) for name in names)
