"""Gathers the plugins whose guards plugin-explain asks: from their source, or as they are installed."""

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
class GuardSet:
    """The plugins whose guards judge a call in `project`."""

    project: Path
    plugins: list[InstalledPlugin] = field(default_factory=list)
    scopes: list[PluginScope] = field(default_factory=list)  # they expand an MCP tool's short name
    notes: list[str] = field(default_factory=list)  # why a real session might answer otherwise

    def add(self, root: Path, rules: Rules) -> None:
        environ = {**os.environ, "CLAUDE_PROJECT_DIR": str(self.project)}
        self.plugins.append(InstalledPlugin(root.as_posix(), rules, environ))


def guards_in_source(top: Path, project: Path) -> GuardSet:
    """Gather the plugin at `top` with its dependencies, or every plugin of the marketplace there."""
    if is_plugin(top):
        roots = [top]
        roots += [plugin.root for plugin in local_dependencies(top)]
    else:
        roots = plugins_in(top)
    if not any((root / WIRING).exists() for root in roots):
        fix = "Go to the folder of a plugin that has one, or start it with plugin-add guard."
        raise UserError(f"has no {WIRING}, so there is no guard to explain.", where=shown(top), fix=fix)
    guards = GuardSet(project)
    for root in roots:
        _note_hand_written(guards, root)
        if (root / WIRING).exists():
            _add_source(guards, root, open_project(root))
        elif root == top:  # it has no guard, but its dependencies may guard its skills
            _add_source(guards, root, read_project(root))
    return guards


def installed_guards(project: Path, cwd: Path) -> GuardSet:
    """Gather the plugins that are on in the project. `cwd` is the project, or a folder in it."""
    guards = GuardSet(project)
    enabled_in_cwd = {each.id for each in installations(cwd) if each.is_enabled}
    for each in installations(project):
        if not each.is_enabled or not each.root.is_dir():
            continue
        _note_hand_written(guards, each.root)
        if not (each.root / COMPILED_RULES).exists():
            continue
        _add_installed(guards, each)
        if each.scope == "project" and each.id not in enabled_in_cwd:
            guards.notes.append(
                f"{each.id} is on only when Claude Code starts in {project}. "
                "A session that starts here runs without it. "
                f"To have it in every folder: claude plugin install {each.id}"
            )
    if not guards.plugins:
        raise UserError(
            "there is no plugin here, and none with plugsmith's guards is installed for this project.",
            detail="\n".join(guards.notes),
            fix="Go to a plugin's or a marketplace's folder, or to a project in which one is installed.",
        )
    return guards


def _add_source(guards: GuardSet, root: Path, source: Project) -> None:
    rules = _compile_rules(source)
    guards.add(root, rules)
    guards.scopes.append(source.scope)
    if _read_rules(root).get("guards", []) != rules["guards"]:
        guards.notes.append(_STALE)


def _add_installed(guards: GuardSet, installation: Installation) -> None:
    """Add a plugin by its rules.json, which needs no team template.

    If an older release wrote that file in another form, compile the plugin.yaml instead.
    """
    root, name = installation.root, installation.id
    rules = _read_rules(root)
    try:
        our_runtime = runtime_files(rules)[RUNTIME + MODULES]
        is_our_runtime = digest(our_runtime) == rules["files"][MODULES]
    except (LookupError, TypeError, AttributeError, OSError):
        is_our_runtime = False
        try:
            rules = _compile_rules(open_project(root))
        except UserError as error:
            guards.notes.append(f"{name} was not asked, since its rules cannot be read: {error.what}")
            return
    if not is_our_runtime:
        guards.notes.append(f"another release of plugsmith made {name}, so its hook may judge otherwise.")
    guards.add(root, rules)


def _note_hand_written(guards: GuardSet, root: Path) -> None:
    plugin = read_plugin(root)
    if any(hook.event in _BLOCKING_EVENTS and not hook.is_generated for hook in plugin.hooks):
        guards.notes.append(f"{plugin.name} has hand-written hooks, which were not run and may stop a call too.")


def _compile_rules(source: Project) -> Rules:
    with located(source.document):
        return source.rules | {"skills": source.skills}


def _read_rules(root: Path) -> Any:
    try:
        return dict(json.loads((root / COMPILED_RULES).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
