"""The plugins whose guards plugin-explain puts a call to: those in a source folder, or those that are installed."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from plugsmith.compile.runtime_files import runtime_files
from plugsmith.errors import UserError, shown
from plugsmith.generate.loading import open_project, read_project
from plugsmith.generate.project import Project, located
from plugsmith.host.dependencies import local_dependencies
from plugsmith.host.discover import is_plugin, plugins_in
from plugsmith.host.installed import Installation, installations
from plugsmith.host.plugin import read_plugin
from plugsmith.layout import COMPILED_RULES, RUNTIME, WIRING
from plugsmith.runtime.plugin import InstalledPlugin
from plugsmith.runtime.rules import Rules
from plugsmith.runtime.start.cache import MODULES, digest
from plugsmith.spec.scope import PluginScope

_STALE = "the hooks on disk are older than plugin.yaml, which was used here. Run plugin-sync."
_BLOCKING_EVENTS = ("PreToolUse", "PermissionRequest", "UserPromptExpansion")


@dataclass
class Asked:
    project: Path
    plugins: list[InstalledPlugin] = field(default_factory=list)
    scopes: list[PluginScope] = field(default_factory=list)  # they give an MCP tool's short name its full one
    notes: list[str] = field(default_factory=list)  # why a real session might answer otherwise

    def add(self, root: Path, rules: Rules) -> None:
        environ = {**os.environ, "CLAUDE_PROJECT_DIR": str(self.project)}
        self.plugins.append(InstalledPlugin(root.as_posix(), rules, environ))


def sources_at(top: Path, project: Path) -> Asked:
    """The plugin at `top` and then those that it depends on, or every plugin of the marketplace there."""
    roots = [top, *(plugin.root for plugin in local_dependencies(top))] if is_plugin(top) else plugins_in(top)
    if not any((root / WIRING).exists() for root in roots):
        fix = "Go to the folder of a plugin that has one, or start it with plugin-add guard."
        raise UserError(f"has no {WIRING}, so there is no guard to explain.", where=shown(top), fix=fix)
    asked = Asked(project)
    for root in roots:
        _note_hand_written(asked, root)
        if (root / WIRING).exists() or root == top:
            source = open_project(root) if (root / WIRING).exists() else read_project(root)
            rules = _compiled(source)
            asked.add(root, rules)
            asked.scopes.append(source.scope)
            if _written_rules(root).get("guards", []) != rules["guards"]:
                asked.notes.append(_STALE)
    return asked


def installed_in(project: Path, folder: Path) -> Asked:
    """`folder` is where the person stands: the project, or a folder in it."""
    asked = Asked(project)
    in_folder = {each.id for each in installations(folder) if each.is_enabled}
    for each in installations(project):
        if each.is_enabled and each.root.is_dir():
            _note_hand_written(asked, each.root)
            if (each.root / COMPILED_RULES).exists():
                _add_installed(asked, each)
                if each.scope == "project" and each.id not in in_folder:
                    asked.notes.append(
                        f"{each.id} is on only when Claude Code starts in {project}. A session that starts here runs "
                        f"without it. To have it in every folder: claude plugin install {each.id}"
                    )
    if not asked.plugins:
        what = "there is no plugin here, and none with plugsmith's guards is installed for this project."
        fix = "Go to a plugin's or a marketplace's folder, or to a project in which one is installed."
        raise UserError(what, detail="\n".join(asked.notes), fix=fix)
    return asked


def _add_installed(asked: Asked, installation: Installation) -> None:
    """By its compiled rules, which need no team template. Where those have another form, by its plugin.yaml."""
    root = installation.root
    rules = _written_rules(root)
    try:
        is_our_runtime = digest(runtime_files(rules)[RUNTIME + MODULES]) == rules["files"][MODULES]
    except (LookupError, TypeError, AttributeError, OSError):
        is_our_runtime = False
        try:
            rules = _compiled(open_project(root))
        except UserError as error:
            asked.notes.append(f"{installation.id} was not asked, since its rules cannot be read: {error.what}")
            return
    if not is_our_runtime:
        asked.notes.append(f"another release of plugsmith made {installation.id}, so its hook may judge otherwise.")
    asked.add(root, rules)


def _note_hand_written(asked: Asked, root: Path) -> None:
    plugin = read_plugin(root)
    commands = [hook.command.replace("\\", "/") for hook in plugin.hooks if hook.event in _BLOCKING_EVENTS]
    if any(RUNTIME not in command for command in commands):
        asked.notes.append(f"{plugin.name} has hand-written hooks, which were not run and may stop a call too.")


def _compiled(source: Project) -> Rules:
    with located(source.document):
        return source.rules | {"skills": source.skills}


def _written_rules(root: Path) -> Any:
    try:
        return dict(json.loads((root / COMPILED_RULES).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
