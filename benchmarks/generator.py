"""plugin-new, plugin-add and plugin-sync, as whole processes."""

import itertools
import json
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import Result, command, paired

NUMBERS = itertools.count()


def plugin_with_skills(folder: Path, count: int) -> Path:
    skills = [{"name": f"skill-{number}", "description": "Does a thing."} for number in range(count)]
    spec = {"skills": skills, "guards": ["git", "delete", "secret-files"], "detectors": [{"name": "usage"}]}
    (folder / "spec.yaml").write_text(json.dumps(spec))
    command("plugin-new", f"with-{count}", "--spec", "spec.yaml", cwd=folder)
    return folder / f"with-{count}"


def adding(kind: str, flag: str, root: Path) -> Callable[[], object]:
    return lambda: command("plugin-add", kind, f"new-{next(NUMBERS)}", flag, "deploy", cwd=root)


def marketplace_of(folder: Path, count: int) -> Path:
    """Plugins under a team template with a managed file, so that every sync has something to render."""
    command("plugin-new", f"market-{count}", "--kind", "marketplace", "--yes", "--template", "rules", cwd=folder)
    for number in range(count):
        command("plugin-new", f"plugins/plugin-{number}", "--yes", cwd=folder / f"market-{count}")
    return folder / f"market-{count}"


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        few, many = plugin_with_skills(folder, 5), plugin_with_skills(folder, 500)
        copier, new, skill, guard, skill_in_many = paired(
            lambda: command("python", "-c", "import copier"),
            lambda: command("plugin-new", f"new-{next(NUMBERS)}", "--yes", cwd=folder),
            adding("skill", "--description", few),
            adding("guard", "--command", shutil.copytree(few, folder / "copy")),
            adding("skill", "--description", many),
        )
        yield Result("plugin-new --yes / import copier", new / copier, 2)
        yield Result("plugin-add skill / import copier", skill / copier, 2)
        yield Result("plugin-add guard / import copier", guard / copier, 2)
        yield Result("plugin-add skill, among 500 skills / among 5", skill_in_many / skill, 3)

        (folder / "rules/files").mkdir(parents=True)
        (folder / "rules/policy.yaml").write_text("require: {guards: [git]}\nmanage: [RULES.md]\n")
        (folder / "rules/files/RULES.md.jinja").write_text("The rules for {{ plugin.name }}.\n")
        small, large = marketplace_of(folder, 1), marketplace_of(folder, 50)
        one, fifty = paired(
            lambda: command("plugin-sync", cwd=small), lambda: command("plugin-sync", cwd=large), rounds=3
        )
        yield Result("plugin-sync, 50 unchanged plugins / one", fifty / one, 15)
