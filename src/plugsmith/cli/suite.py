"""What plugin-test is to try on a plugin, from its scenarios, the checker's reading of its hooks, and its lock."""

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
from plugsmith.prove.compiled_rules import guards_in_force, is_generated
from plugsmith.prove.suite import Suite, refuse_unknown_names
from plugsmith.spec.scenario import FOLDER, read_scenarios
from plugsmith.sync.files import is_recorded, read

_POWERSHELL_LAUNCHER = Path(RUNTIME, "launch.ps1")


def read_suite(plugin: Plugin) -> Suite:
    scenarios = read_scenarios(plugin.root)
    for where, scenario in scenarios:
        refuse_unknown_names(plugin, where, scenario)
    # Without its PermissionRequest hook the host asks the person, so that one cannot fail open.
    handlers = (each for each in Subject(plugin).handlers if each.event in set(GUARD_EVENTS) - {"PermissionRequest"})
    blockers = [_blocking_hook(plugin, handler) for handler in handlers]
    blockers = [each for each in blockers if each.refuses or not is_generated(each.hook)]
    retired, required = _retired_and_required(plugin.root, {each.guard for _, each in scenarios if each.guard})
    has_hooks = any(each.hook for _, each in scenarios)
    return Suite(scenarios, blockers, retired, required, _required_hooks(plugin.root) if has_hooks else frozenset())


def _required_hooks(root: Path) -> frozenset[str]:
    try:
        template = read_project(root).lock.template
    except UserError:
        return frozenset()
    parts = template.required if template else ()
    return frozenset(part.removeprefix("hook ") for part in parts if part.startswith("hook "))


def _blocking_hook(plugin: Plugin, handler: Handler) -> BlockingHook:
    named = [start.plugin_path for start in handler.command_line.started_files if start.plugin_path]
    absent = [path for path in named if not os.path.exists(plugin.root / path)]
    scripts = {each.source.path.relative_to(plugin.root): each for each in handler.command_line.files}
    languages: dict[Path, str] = {path: script.language for path, script in scripts.items()}
    if is_generated(handler) and (plugin.root / _POWERSHELL_LAUNCHER).is_file():  # the checker reads only the sh half
        languages[_POWERSHELL_LAUNCHER] = "powershell"
    return BlockingHook(
        handler,
        refuses=handler.is_guard or handler.blocks_on_failure or bool(absent),
        scripts=languages,
        inner=[] if is_generated(handler) else [path for path in [*scripts][1:] if scripts[path].refuses],
        absent=absent,
    )


def _retired_and_required(root: Path, guards: set[str]) -> tuple[frozenset[str], frozenset[str]]:
    """Those of the guards that a sync removed, and those that the team requires.

    Both are empty where the rules on disk are not those that the last sync wrote.
    """
    try:
        project = read_project(root)
        own, lock, rules = {guard.id for guard in project.own.guards}, project.lock, read(root / COMPILED_RULES)
    except UserError:
        return frozenset(), frozenset()
    recorded = lock.managed.get(COMPILED_RULES)
    is_synced = recorded is None if rules is None else is_recorded(COMPILED_RULES, rules, recorded)
    if not is_synced:
        return frozenset(), frozenset()
    required = frozenset(name for name in guards if lock.template and f"guard {name}" in lock.template.required)
    gone = guards - own - required - guards_in_force(root).keys()
    return frozenset(name for name in gone if f"{FOLDER}/{name}.yaml" in lock.seeded), required
