"""Finds the targets of a check in the paths that the user names: plugins, marketplaces and projects' set-ups."""

import os
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from plugsmith.errors import UserError, shown
from plugsmith.git import folders_to_top
from plugsmith.host.discover import discover_below, is_plugin, nearest_root
from plugsmith.host.marketplace import Marketplace
from plugsmith.host.plugin import MANIFEST, MCP_FILE, Plugin, read_plugin
from plugsmith.host.project import ProjectSetup, is_home, is_project, project_around

Target = Plugin | Marketplace
_Discover = Callable[[Path], list[Target]]

_WHAT_TO_NAME = (
    "Name a project with .claude/, or a folder with .claude-plugin/, skills/, agents/ or commands/ in or below it."
)


def targets_for(paths: Iterable[Path]) -> list[Target]:
    """Return what lies in each path, or else the plugin, marketplace or project that the path lies in."""
    discover = cache(discover_below)  # a commit hook names many files of one plugin
    targets = {}
    for given in paths:
        path = Path(os.path.abspath(given))
        if not os.path.exists(path):
            raise UserError("there is no such file or folder.", where=shown(path), fix="Check the path.")
        found = _targets_at(path, discover)
        if not found:
            what = "there is no plugin or marketplace here, and no project's set-up."
            raise UserError(what, where=shown(path), fix=_WHAT_TO_NAME)
        for target in found:
            # A marketplace may list one folder as several plugins.
            name = target.name if isinstance(target, Plugin) else ""
            targets[type(target), target.root, name] = target
    return list(targets.values())


def _targets_at(path: Path, discover: _Discover) -> list[Target]:
    project = project_around(path)
    if project:
        return [ProjectSetup(project)]
    if is_project(path):
        return [ProjectSetup(path), *_plugins_in_project(path, discover)]
    root = nearest_root(path)
    below = discover(path)
    if root and root != path and is_plugin(root):  # a plugin's own folders can look like plugins
        below = [each for each in below if os.path.isdir(each.root / ".claude-plugin")]
    if below:
        return below
    if root:
        return discover(root) or [read_plugin(root)]
    return _project_above(path)


def _plugins_in_project(project: Path, discover: _Discover) -> list[Target]:
    if is_home(project):
        return []
    return [each for each in discover(project) if _is_meant_as_a_plugin(each, project)]


def _is_meant_as_a_plugin(target: Target, project: Path) -> bool:
    """In a project, docs/agents/ or src/commands/ can make any folder look like a plugin that has no manifest."""
    if isinstance(target, Marketplace) or target.entry or target.root == project:
        return True
    return os.path.lexists(target.root / MANIFEST) or target.root.parent.name == "plugins"


def _project_above(path: Path) -> list[Target]:
    """The search ends at the top of the repository, and before the home folder."""
    for folder in folders_to_top(path):
        if is_home(folder):
            break
        if is_project(folder) or os.path.isfile(folder / MCP_FILE):
            return [ProjectSetup(folder)]
    return []
