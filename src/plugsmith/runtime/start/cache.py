"""Verifies the runtime's files, compiles them, and caches the result for as long as none of them changes."""

from __future__ import annotations
import __future__

import contextlib
import hashlib
import json
import marshal
import os
import sys
import time
from binascii import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

RULES = "rules.json"
MODULES = "runtime"
SECTION = b"\n# === "  # starts each module in that file, and is followed by the module's path
_KEEP_SECONDS = 7 * 24 * 3600


def digest(content: bytes) -> str:
    """A hash that is blind to line ends, which a checkout may have changed."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


class LazyModules(dict[str, bytes]):
    """Holds sources, and gives marshalled code. Without a cache, only what the call imports is worth compiling."""

    def __getitem__(self, path: str) -> bytes:
        # The flag does the work of this line, without the import that it would cost every call.
        source = super().__getitem__(path).replace(b"from __future__ import annotations", b"", 1)
        flags = __future__.annotations.compiler_flag
        code = compile(source, f"<{MODULES}: {path}>", "exec", flags, dont_inherit=True, optimize=2)
        return marshal.dumps(code)


def build(folder: str, cache: str, owner: str) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The rules, and each module's marshalled code by its path. Exits if a file is not as plugsmith wrote it."""
    stamps = []

    def read(name: str) -> bytes:
        path = f"{folder}/{name}"
        try:
            now = os.stat(path)
            stamps.append((path, (now.st_size, now.st_mtime_ns, now.st_ctime_ns)))
            with open(path, "rb") as file:
                return file.read()
        except OSError as error:
            _give_up(name, f"is missing or unreadable: {error.strerror}")

    try:
        rules = json.loads(read(RULES))
        contents = {name: read(name) for name in rules["files"]}
        sections = contents[MODULES].split(SECTION)[1:]
    except (ValueError, LookupError, TypeError):
        _give_up(RULES, "is damaged")
    for name, content in contents.items():
        if digest(content) != rules["files"][name]:
            _give_up(name, "is damaged: it is not the file that plugsmith wrote")
    modules = LazyModules()
    for section in sections:
        path, _, source = section.partition(b"\n")
        modules[path.decode().strip()] = source
    if cache:
        with contextlib.suppress(OSError):  # without a cache the hook is slower, and as right
            return rules, _store(cache, (owner, stamps, rules), modules)
    return rules, modules


def _give_up(name: str, problem: str) -> NoReturn:
    print(f"damaged hooks/plugsmith/{name} {problem}.")  # for the launcher
    sys.exit(1)


def _store(cache: str, facts: tuple[Any, ...], modules: LazyModules) -> dict[str, bytes]:
    """Compile every module into the cache. Where that cannot be written, it fails before compiling."""
    folder = os.path.dirname(cache)
    os.makedirs(folder, exist_ok=True)
    for entry in os.scandir(folder):  # each release of the plugin leaves a bundle behind
        if ".bundle" in entry.name and entry.stat().st_mtime < time.time() - _KEEP_SECONDS:
            os.unlink(entry.path)
    with open(f"{cache}.{os.getpid()}", "wb") as file:
        compiled = {path: modules[path] for path in modules}
        # The code follows the facts, which say how far from the end each module starts. So a call copies none of it.
        distances, distance = {}, 0
        for path, code in reversed(compiled.items()):
            distances[path] = distance = distance + len(code)
        parts, checksum = [marshal.dumps((*facts, distances)), *compiled.values()], 0
        for part in parts:
            checksum = crc32(part, checksum)
        file.writelines([checksum.to_bytes(4, "big"), *parts])
    os.replace(file.name, cache)
    return compiled
