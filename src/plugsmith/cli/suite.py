"""Gathers what plugin-test is to try on a plugin: its scenarios, and the hooks that can block a call.

It lies here because it joins `check`, `generate` and `prove`, which do not import each other.
"""

import os
from pathlib import Path

from plugsmith.check.handler import Handler
from plugsmith.check.subject import Subject
from plugsmith.errors import UserError
from plugsmith.generate.loading import read_project
from plugsmith.host.events import GUARD_EVENTS
from plugsmith.host.plugin import Plugin
from plugsmith.layout import COMPILED_RULES, RUNTIME
from plugsmith.prove.breaking import BlockingHook
from plugsmith.prove.compiled_rules import guards_in_force
from plugsmith.prove.suite import Suite, refuse_unknown_names
from plugsmith.spec.scenario import FOLDER, read_scenarios
from plugsmith.sync.files import is_recorded, read
from plugsmith.sync.lock import Lock

_POWERSHELL_LAUNCHER = Path(RUNTIME, "launch.ps1")


def read_suite(plugin: Plugin) -> Suite:
    scenarios = read_scenarios(plugin.root)
    for where, scenario in scenarios:
        refuse_unknown_names(plugin, where, scenario)
    guards = {scenario.guard for _, scenario in scenarios if scenario.guard}
    retired, required = _retired_and_required(plugin.root, guards)
    required_hooks: frozenset[str] = frozenset()
    if any(scenario.hook for _, scenario in scenarios):
        required_hooks = _required_hooks(plugin.root)
    return Suite(scenarios, _blocking_hooks(plugin), retired, required, required_hooks)


def _required_hooks(root: Path) -> frozenset[str]:
    try:
        return _required_names(read_project(root).lock, "hook")
    except UserError:
        return frozenset()


def _required_names(lock: Lock, kind: str) -> frozenset[str]:
    """Name the parts of one kind that the team's policy requires. The lock has them as "KIND NAME"."""
    if lock.template is None:
        return frozenset()
    prefix = f"{kind} "
    return frozenset(part.removeprefix(prefix) for part in lock.template.required if part.startswith(prefix))


def _blocking_hooks(plugin: Plugin) -> list[BlockingHook]:
    hooks = []
    for handler in Subject(plugin).handlers:
        # If a PermissionRequest hook fails, Claude Code asks the person, so it cannot fail open.
        if handler.event not in GUARD_EVENTS or handler.event == "PermissionRequest":
            continue
        hook = _blocking_hook(plugin, handler)
        if hook.refuses or not handler.is_generated:
            hooks.append(hook)
    return hooks


def _blocking_hook(plugin: Plugin, handler: Handler) -> BlockingHook:
    named = [each.plugin_path for each in handler.command_line.started_files if each.plugin_path]
    absent = [path for path in named if not os.path.exists(plugin.root / path)]
    scripts = {each.source.path.relative_to(plugin.root): each for each in handler.command_line.files}
    languages: dict[Path, str] = {path: script.language for path, script in scripts.items()}
    inner = []
    if not handler.is_generated:
        inner = [path for path in list(scripts)[1:] if scripts[path].refuses]
    elif (plugin.root / _POWERSHELL_LAUNCHER).is_file():  # plugin-check reads only the sh launcher
        languages[_POWERSHELL_LAUNCHER] = "powershell"
    refuses = any((handler.is_guard, handler.blocks_on_failure, absent))
    return BlockingHook(handler, refuses=refuses, scripts=languages, inner=inner, absent=absent)


def _retired_and_required(root: Path, guards: set[str]) -> tuple[frozenset[str], frozenset[str]]:
    """Pick the guards that a sync has removed, and the guards that the team requires.

    Both are empty if the rules on disk are not those that the last sync wrote.
    """
    try:
        project = read_project(root)
        own = {guard.id for guard in project.own.guards}
        lock = project.lock
        if not _has_synced_rules(root, lock):
            return frozenset(), frozenset()
    except UserError:
        return frozenset(), frozenset()
    required = _required_names(lock, "guard") & guards
    gone = guards - own - required - guards_in_force(root).keys()
    retired = frozenset(name for name in gone if f"{FOLDER}/{name}.yaml" in lock.seeded)
    return retired, required


def _has_synced_rules(root: Path, lock: Lock) -> bool:
    rules = read(root / COMPILED_RULES)
    recorded = lock.managed.get(COMPILED_RULES)
    if rules is None:
        return recorded is None
    return is_recorded(COMPILED_RULES, rules, recorded)
