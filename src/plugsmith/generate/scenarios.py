"""Keeps the scenario files that plugsmith wrote in line with their guards and hooks.

A scenario is a test case for plugin-test. Its file is the user's to change, so it is renewed or
removed only while nobody has edited it. One that the user has deleted is not brought back.
"""

import json
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from plugsmith.compile.scenarios import scenario_path
from plugsmith.generate.project import Project
from plugsmith.jsontext import object_in
from plugsmith.layout import COMPILED_RULES
from plugsmith.spec.scenario import FOLDER, hook_scenario_path
from plugsmith.sync.files import File, PlannedChange, Wanted, file_digest, is_recorded, read
from plugsmith.sync.history import is_merge_of_seeds
from plugsmith.sync.lock import read_lock


@dataclass
class Renewal:
    seeded: dict[str, str]  # for the lock
    changes: list[PlannedChange] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def outdated_scenarios(project: Project) -> list[str]:
    """List the scenario files that may need renewing. Working them out is slow, so few are listed."""
    paths = [path for path in project.lock.seeded if _is_scenario_file(project, path)]
    if not paths:
        return []
    old_rules = object_in(read(project.root / COMPILED_RULES) or b"")
    new_rules = json.loads(json.dumps(project.rules))
    is_same = all(old_rules.get(key, []) == new_rules[key] for key in ("guards", "helpers"))
    if is_same and not _has_template_moved(project):
        return _orphans(project, paths)
    # A guard's scenarios also depend on the other guards. A hook's depend on that hook alone.
    current = set()
    for hook in project.wiring.hooks:
        if _helpers_named(old_rules, hook.name) == _helpers_named(new_rules, hook.name):
            current.add(hook_scenario_path(hook.name))
    return [path for path in paths if path not in current or path in project.overlay_paths]


def _has_template_moved(project: Project) -> bool:
    on_disk = read_lock(project.root)
    return on_disk is None or on_disk.template != project.lock.template


def _orphans(project: Project, paths: list[str]) -> list[str]:
    """Pick the unedited files whose guard or hook was removed by an earlier command."""
    in_use = {scenario_path(guard) for guard in project.wiring.guards}
    in_use |= {hook_scenario_path(hook.name) for hook in project.wiring.hooks}
    in_use |= project.overlay_paths
    return [path for path in paths if path not in in_use and _is_unedited(project, path)]


def renew_scenarios(project: Project, paths: list[str], wanted: Wanted, seeded: dict[str, str]) -> Renewal:
    """Plan the outdated files at `paths`. `wanted` has their new content, and `seeded` is the lock's."""
    renewal = Renewal(dict(seeded))
    for path in paths:
        if path not in wanted.managed:
            _renew(project, path, wanted.seeded.get(path), renewal)
    return renewal


def _renew(project: Project, path: str, file: File | None, renewal: Renewal) -> None:
    before = (project.root / path).read_bytes()
    if file:
        renewal.seeded[path] = file_digest(path, file.content)
        if file_digest(path, before) == renewal.seeded[path]:
            return
    if not _is_unedited(project, path):
        if file and renewal.seeded[path] == project.lock.seeded[path]:
            return  # We would write the same as last time, so the user's edit is still current.
        why = "has changed" if file else "is gone"
        renewal.changes.append(PlannedChange(project.root / path, before, before))
        renewal.notes.append(f"{path} is left, because you have edited it. What it tests {why}, so look it over.")
    elif file:
        renewal.changes.append(PlannedChange(project.root / path, before, file.content))
    else:
        renewal.changes.append(PlannedChange(project.root / path, before, None))
        renewal.seeded.pop(path, None)


def _is_scenario_file(project: Project, path: str) -> bool:
    relative = PurePosixPath(path)
    if str(relative.parent) != FOLDER or relative.suffix not in (".yaml", ".yml"):
        return False
    file = project.root / path
    return path not in project.own_files and file.is_file() and file.resolve() == file


def _is_unedited(project: Project, path: str) -> bool:
    content = (project.root / path).read_bytes()
    if is_recorded(path, content, project.lock.seeded[path]):
        return True
    return is_merge_of_seeds(project.root, path, content)


def _helpers_named(rules: dict[str, Any], name: str) -> list[Any]:
    helpers = rules.get("helpers")
    if not isinstance(helpers, list):
        return []
    return [helper for helper in helpers if isinstance(helper, dict) and helper.get("name") == name]
