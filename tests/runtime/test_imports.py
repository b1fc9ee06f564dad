"""The runtime's modules import each other in one direction only."""

import ast
import graphlib
from importlib.util import resolve_name
from pathlib import Path

import pytest

from plugsmith import runtime

RUNTIME = Path(runtime.__file__).parent


def module_name(path):
    parts = path.relative_to(RUNTIME).with_suffix("").parts
    return ".".join([runtime.__name__, *parts]).removesuffix(".__init__")


MODULES = {module_name(path): path for path in sorted(RUNTIME.rglob("*.py"))}


def imported_modules(path):
    """The modules that a file imports anywhere, even in a function or under TYPE_CHECKING."""
    package = module_name(path.with_name("__init__.py"))
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                submodule = f"{source}.{alias.name}"
                yield submodule if submodule in MODULES else source


def import_graph():
    return {name: set(imported_modules(path)) & MODULES.keys() for name, path in MODULES.items()}


@pytest.mark.parametrize(
    ("importer", "imported"),
    [
        pytest.param("shell.walk", "shell.wrappers", id="from . import x"),
        pytest.param("shell.scope", "disk.paths", id="another package"),
        pytest.param("shell.state", "shell.powershell", id="in a function"),
        pytest.param("judge.presets.git_dangers", "shell.command", id="under TYPE_CHECKING"),
    ],
)
def test_the_graph_holds_every_kind_of_import(importer, imported):
    assert f"{runtime.__name__}.{imported}" in import_graph()[f"{runtime.__name__}.{importer}"]


def test_the_runtime_has_no_import_cycle():
    try:
        graphlib.TopologicalSorter(import_graph()).prepare()
    except graphlib.CycleError as error:
        cycle = reversed(error.args[1])
        pytest.fail(" imports ".join(cycle))
