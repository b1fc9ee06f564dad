"""Imports the runtime's compiled modules as the package `plugsmith`, and starts it."""

from __future__ import annotations

import marshal
import sys
from binascii import crc32

TYPE_CHECKING = False
if not TYPE_CHECKING and hasattr(marshal.__spec__, "submodule_search_locations"):
    # This is importlib's class, without the time that importing importlib takes.
    ModuleSpec = type(marshal.__spec__)
else:
    from importlib.machinery import ModuleSpec

if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import IO, Any

    from .cache import Index

PACKAGE = "plugsmith"


class CachedModules:
    """Reads each module from the cache file when it is imported.

    The usual call needs a third of them. If a module's code is damaged, `rebuild` compiles all of
    them again.
    """

    def __init__(self, file: IO[bytes], index: Index, rebuild: Callable[[], tuple[object, dict[str, bytes]]]) -> None:
        self.file = file
        self.start = file.tell()
        self.index = index
        self.rebuild = rebuild
        self.rebuilt: dict[str, bytes] = {}

    def __contains__(self, path: str) -> bool:
        return path in self.index

    def __getitem__(self, path: str) -> bytes:
        if not self.rebuilt:
            offset, size, checksum = self.index[path]
            self.file.seek(self.start + offset)
            code = self.file.read(size)
            if crc32(code) == checksum:
                return code
            self.file.close()  # Windows cannot replace an open file
            _, self.rebuilt = self.rebuild()
        return self.rebuilt[path]


class BundleImporter:
    """A finder and loader for `sys.meta_path`.

    `modules` gives marshalled code by a path such as `shell/walk.py`.
    """

    def __init__(self, modules: CachedModules | dict[str, bytes]) -> None:
        self.modules = modules

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        file = self._file_of(name)
        if not file:
            return None
        return ModuleSpec(name, self, is_package=file.endswith("__init__.py"))  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        code = self.modules[self._file_of(module.__name__)]
        exec(marshal.loads(code), module.__dict__)

    def _file_of(self, name: str) -> str:
        """Return `shell/walk.py` for `plugsmith.shell.walk`, and "" for a module that we lack."""
        package, *parts = name.split(".")
        if package == PACKAGE:
            for file in "/".join(parts) + ".py", "/".join([*parts, "__init__.py"]):
                if file in self.modules:
                    return file
        return ""


def start(folder: str, rules: dict[str, Any], modules: CachedModules | dict[str, bytes]) -> None:
    """Make the modules importable, and run `main()` of hook.py with this process's arguments."""
    sys.meta_path.insert(0, BundleImporter(modules))
    __import__(f"{PACKAGE}.hook").hook.main(folder, rules, *sys.argv[1:])
