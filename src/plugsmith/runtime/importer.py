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
        self.modules = {f"{PACKAGE}/{path}".replace("/", "."): code for path, code in modules.items()}

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        is_package = f"{name}.__init__" in self.modules
        if is_package or name in self.modules:
            return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        code = self.modules.get(module.__name__) or self.modules[f"{module.__name__}.__init__"]
        exec(marshal.loads(code), module.__dict__)


def start(folder: str, rules: dict[str, Any], modules: dict[str, bytes]) -> None:
    sys.meta_path.insert(0, BundleImporter(modules))
    __import__(f"{PACKAGE}.dispatch").dispatch.main(folder, rules, *sys.argv[1:])
