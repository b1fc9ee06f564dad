"""Reads Claude Code's own records to find the installed plugins that apply in a project."""

import os
from dataclasses import dataclass
from pathlib import Path

from plugsmith.git import ask_git
from plugsmith.host.marketplace import read_marketplace
from plugsmith.host.source import Value, read_json


@dataclass(frozen=True)
class Installation:
    id: str  # plugin@marketplace
    root: Path
    scope: str  # user, project, local or managed
    is_enabled: bool


def config_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def plugins_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CODE_PLUGIN_CACHE_DIR") or config_folder() / "plugins")


def recorded_copies() -> dict[str, list[Value]]:
    """By plugin@marketplace, the host's record of each scope and project where it is installed."""
    plugins = read_json(plugins_folder() / "installed_plugins.json").top["plugins"]
    records = {}
    for plugin_id, copies in plugins.entries.items():
        records[plugin_id] = [copy for copy in copies.each if copy["installPath"].text]
    return records


def installations(project: Path) -> list[Installation]:
    """The plugins that Claude Code finds when it is started in the folder `project`."""
    switches = _enabled_plugins(project)
    found = []
    for plugin_id, copies in sorted(recorded_copies().items()):
        switch = switches.get(plugin_id)
        copy = _choose_copy(copies, project, is_in_settings=switch is not None)
        if copy is None:
            continue
        scope = copy["scope"].text or "user"
        is_enabled = scope == "managed" if switch is None else bool(switch.value)
        found.append(Installation(plugin_id, loaded_folder(plugin_id, copy), scope, is_enabled))
    return found


def loaded_folder(plugin_id: str, copy: Value) -> Path:
    """Claude Code loads a plugin from its cached copy, unless the marketplace was added as a local folder."""
    name, _, marketplace_name = plugin_id.partition("@")
    source = read_json(plugins_folder() / "known_marketplaces.json").top[marketplace_name]["source"]
    if source["source"].text == "directory":
        for plugin in read_marketplace(Path(source["path"].text)).plugins:
            if plugin.entry and plugin.entry["name"].text == name:
                return plugin.root
    return Path(copy["installPath"].text)


def _enabled_plugins(project: Path) -> dict[str, Value]:
    """The `enabledPlugins` of the user's and the project's settings. A later file wins."""
    switches: dict[str, Value] = {}
    for path in (
        config_folder() / "settings.json",
        project / ".claude/settings.json",
        project / ".claude/settings.local.json",
    ):
        switches |= read_json(path).top["enabledPlugins"].entries
    return switches


def _choose_copy(copies: list[Value], project: Path, *, is_in_settings: bool) -> Value | None:
    """The copy that was installed for this project, or else for every project."""
    usable = [copy for copy in copies if _is_for(copy, project)]
    usable += [copy for copy in copies if not copy["projectPath"].text]
    if not usable and is_in_settings:
        # A worktree has the committed settings, and uses the copy of another checkout.
        usable = [copy for copy in copies if _is_in_same_repository(copy, project)]
    return usable[0] if usable else None


def _is_for(copy: Value, project: Path) -> bool:
    path = copy["projectPath"].text
    if not path or not path.isprintable():
        return False
    return os.path.realpath(path) == os.path.realpath(project)


def _is_in_same_repository(copy: Value, project: Path) -> bool:
    path = copy["projectPath"].text
    if not path.isprintable():
        return False
    question = ("rev-parse", "--path-format=absolute", "--git-common-dir")
    repository = ask_git("-C", project, *question)
    return bool(repository) and repository == ask_git("-C", path, *question)
