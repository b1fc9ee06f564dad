"""Times plugin-new, plugin-add and plugin-sync, each as a whole process."""

import itertools
import json
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import Result, command, paired

_COUNTER = itertools.count()


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        yield from _time_new_and_add(Path(scratch))
        yield from _time_sync(Path(scratch))


def _time_new_and_add(folder: Path) -> Iterator[Result]:
    small = _make_plugin(folder, skill_count=5)
    large = _make_plugin(folder, skill_count=500)
    copy = shutil.copytree(small, folder / "copy")
    copier, new, skill, guard, skill_in_large = paired(
        lambda: command("python", "-c", "import copier"),
        lambda: command("plugin-new", _new_name(), "--yes", cwd=folder),
        lambda: command("plugin-add", "skill", _new_name(), "--description", "deploy", cwd=small),
        lambda: command("plugin-add", "guard", _new_name(), "--command", "deploy", cwd=copy),
        lambda: command("plugin-add", "skill", _new_name(), "--description", "deploy", cwd=large),
    )
    yield Result("plugin-new --yes / import copier", new / copier, limit=2)
    yield Result("plugin-add skill / import copier", skill / copier, limit=2)
    yield Result("plugin-add guard / import copier", guard / copier, limit=2)
    yield Result("plugin-add skill, among 500 skills / among 5", skill_in_large / skill, limit=3)


def _time_sync(folder: Path) -> Iterator[Result]:
    # The team template has a managed file, so that every sync has something to render.
    (folder / "rules/files").mkdir(parents=True)
    (folder / "rules/policy.yaml").write_text("require: {guards: [git]}\nmanage: [RULES.md]\n")
    (folder / "rules/files/RULES.md.jinja").write_text("The rules for {{ plugin.name }}.\n")
    small = _make_marketplace(folder, plugin_count=1)
    large = _make_marketplace(folder, plugin_count=50)
    one, fifty = paired(
        lambda: command("plugin-sync", cwd=small),
        lambda: command("plugin-sync", cwd=large),
        rounds=3,
    )
    yield Result("plugin-sync, 50 unchanged plugins / one", fifty / one, limit=15)


def _new_name() -> str:
    return f"new-{next(_COUNTER)}"


def _make_plugin(folder: Path, skill_count: int) -> Path:
    name = f"with-{skill_count}"
    spec = {
        "skills": [{"name": f"skill-{n}", "description": "Does a thing."} for n in range(skill_count)],
        "guards": ["git", "delete", "secret-files"],
        "detectors": [{"name": "usage"}],
    }
    (folder / "spec.yaml").write_text(json.dumps(spec))
    command("plugin-new", name, "--spec", "spec.yaml", cwd=folder)
    return folder / name


def _make_marketplace(folder: Path, plugin_count: int) -> Path:
    name = f"market-{plugin_count}"
    command("plugin-new", name, "--kind", "marketplace", "--yes", "--template", "rules", cwd=folder)
    for number in range(plugin_count):
        command("plugin-new", f"plugins/plugin-{number}", "--yes", cwd=folder / name)
    return folder / name
