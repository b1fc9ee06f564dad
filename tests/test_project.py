"""Promises about the repository itself."""

import ast
from pathlib import Path

import pytest

TOP = Path(__file__).parents[1]
PACKAGE = TOP / "src/plugsmith"
_BASE = {"spec", "host", "runtime"}
BELOW = {
    "cli": {"report", "convert", "generate", "check", "prove", "team", "sync", "compile", *_BASE},
    "report": {"generate", "compile", *_BASE},
    "convert": {"sync", "compile", *_BASE},
    "generate": {"team", "sync", "compile", *_BASE},
    "check": {"sync", "compile", *_BASE},
    "prove": _BASE,
    "team": {"sync", "compile", *_BASE},
    "sync": _BASE,
    "compile": _BASE,
    "spec": {"host", "runtime"},
    "host": {"runtime"},
    "runtime": set(),
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("package", BELOW)
def test_imports_point_one_way(package):
    used = {
        name.split(".")[1]
        for path in (PACKAGE / package).rglob("*.py")
        for name in imports(path)
        if name.startswith("plugsmith.")
    }
    assert used & BELOW.keys() <= BELOW[package] | {package}
    assert package != "runtime" or not used


def test_only_render_imports_copier():
    importers = [
        path.name for path in PACKAGE.rglob("*.py") if any(name.startswith("copier") for name in imports(path))
    ]
    assert importers == ["render.py"]


def test_the_quick_list_names_tests_that_exist():
    paths = [line for line in (TOP / "tests/quick.txt").read_text().splitlines() if not line.startswith("-")]
    assert [path for path in paths if not (TOP / path).exists()] == []
