"""Imports the runtime from its verified bundle, as the package `plugsmith`, and starts it."""

from __future__ import annotations

import marshal
import sys
from _frozen_importlib import ModuleSpec  # importlib.machinery's, without importing importlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

PACKAGE = "plugsmith"


class BundleImporter:
    def __init__(self, modules: dict[str, bytes]) -> None:
        self.modules = modules
        self.paths = {f"{PACKAGE}/{path}".replace("/", "."): path for path in modules}

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        is_package = f"{name}.__init__" in self.paths
        if is_package or name in self.paths:
            return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        path = self.paths.get(module.__name__) or self.paths[f"{module.__name__}.__init__"]
        exec(marshal.loads(self.modules[path]), module.__dict__)


def start(folder: str, rules: dict[str, Any], modules: dict[str, bytes]) -> None:
    sys.meta_path.insert(0, BundleImporter(modules))
    __import__(f"{PACKAGE}.hook").hook.main(folder, rules, *sys.argv[1:])
