"""A seeded scenario file follows its guard, hook or template for as long as nobody has edited it."""

import json
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

from plugsmith.generate.project import Project
from plugsmith.layout import COMPILED_RULES
from plugsmith.spec.scenario import FOLDER, hook_scenario_path
from plugsmith.sync.files import Change, File, Wanted, file_digest, is_recorded, read
from plugsmith.sync.history import is_merge_of_seeds
from plugsmith.sync.lock import read_lock


@dataclass
class Renewal:
    seeded: dict[str, str]  # for the lock
    changes: list[Change] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def outdated_scenarios(project: Project) -> list[str]:
    """The seeded scenario files that this command may outdate. One that the user has deleted is not brought back."""
    paths = [path for path in project.lock.seeded if _is_scenario_file(project, path)]
    if not paths:
        return []
    on_disk = read_lock(project.root)
    has_moved = on_disk is None or on_disk.template != project.lock.template
    compiled = _compiled_rules(project)
    wanted = json.loads(json.dumps(project.rules))
    if not has_moved and all(compiled.get(key, []) == wanted[key] for key in ("guards", "helpers")):
        # Working out scenarios is slow. Without a change, only a file whose guard or hook went earlier is due.
        current = {f"{FOLDER}/{guard.id}.yaml" for guard in project.wiring.guards}
        current |= {hook_scenario_path(hook.name) for hook in project.wiring.hooks}
        orphans = set(paths) - current - project.overlay_paths
        return [path for path in paths if path in orphans and _is_unedited(project, path)]
    # A guard's scenarios also depend on the other guards. A hook's depend on that hook alone.
    for hook in project.wiring.hooks:
        path = hook_scenario_path(hook.name)
        is_same = _helpers_named(compiled, hook.name) == _helpers_named(wanted, hook.name)
        if is_same and path in paths and path not in project.overlay_paths:
            paths.remove(path)
    return paths


def unseeded(project: Project, paths: list[str]) -> Project:
    """The project as if these files had never been written, so that those with a part are wanted again."""
    if not paths:
        return project
    seeded = {path: known for path, known in project.lock.seeded.items() if path not in paths}
    return replace(project, lock=project.lock.model_copy(update={"seeded": seeded}))


def renew_scenarios(project: Project, paths: list[str], wanted: Wanted, seeded: dict[str, str]) -> Renewal:
    """`wanted` is that of the `unseeded` project, and `seeded` what the lock would otherwise record."""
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
    if _is_unedited(project, path):
        renewal.changes.append(Change(project.root / path, before, file.content if file else None))
        if file is None:
            renewal.seeded.pop(path, None)
    elif file is None or renewal.seeded[path] != project.lock.seeded[path]:
        why = "has changed" if file else "is gone"
        renewal.changes.append(Change(project.root / path, before, before))
        renewal.notes.append(f"{path} is left, because you have edited it. What it tests {why}, so look it over.")


def _is_scenario_file(project: Project, path: str) -> bool:
    relative, file = PurePosixPath(path), project.root / path
    if str(relative.parent) != FOLDER or relative.suffix not in (".yaml", ".yml") or path in project.own_files:
        return False
    return file.is_file() and file.resolve() == file


def _is_unedited(project: Project, path: str) -> bool:
    content = (project.root / path).read_bytes()
    return is_recorded(path, content, project.lock.seeded[path]) or is_merge_of_seeds(project.root, path, content)


def _compiled_rules(project: Project) -> dict[str, Any]:
    try:
        data = json.loads(read(project.root / COMPILED_RULES) or b"{}")
    except (ValueError, RecursionError):
        return {"guards": None}  # it equals no rules
    return data if isinstance(data, dict) else {"guards": None}


def _helpers_named(rules: dict[str, Any], name: str) -> list[Any]:
    helpers = rules.get("helpers")
    if not isinstance(helpers, list):
        return []
    return [helper for helper in helpers if isinstance(helper, dict) and helper.get("name") == name]
