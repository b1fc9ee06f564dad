"""Imports the runtime from its verified modules, as the package `plugsmith`, and starts it."""

from __future__ import annotations

import marshal
import sys

TYPE_CHECKING = False
if not TYPE_CHECKING and hasattr(marshal.__spec__, "submodule_search_locations"):
    ModuleSpec = type(marshal.__spec__)  # the same class, without the time that importing importlib takes
else:
    from importlib.machinery import ModuleSpec

if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

PACKAGE = "plugsmith"


class BundleImporter:
    def __init__(self, modules: dict[str, bytes]) -> None:
        self.modules = modules
        self.paths = {}
        for path in modules:
            name = f"{PACKAGE}/{path}".removesuffix(".py").removesuffix("/__init__")
            self.paths[name.replace("/", ".")] = path

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self.paths:
            return None
        return ModuleSpec(name, self, is_package=self.paths[name].endswith("__init__.py"))  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(marshal.loads(self.modules[self.paths[module.__name__]]), module.__dict__)


def start(folder: str, rules: dict[str, Any], modules: dict[str, bytes]) -> None:
    sys.meta_path.insert(0, BundleImporter(modules))
    __import__(f"{PACKAGE}.hook").hook.main(folder, rules, *sys.argv[1:])
