"""Verifies the runtime's files, compiles them, and caches the result for as long as none of them changes."""

from __future__ import annotations

import _imp
import contextlib
import hashlib
import json
import marshal
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

RULES = "rules.json"
_KEEP_SECONDS = 7 * 24 * 3600


def digest(content: bytes) -> str:
    """Line ends aside, which a checkout may have changed."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


class _Modules(dict[str, bytes]):
    """Holds sources, and gives marshalled code: without a cache, only what the call imports is worth compiling."""

    folder = ""

    def __getitem__(self, name: str) -> bytes:
        source, path = super().__getitem__(name), f"{self.folder}/{name}.py"
        return marshal.dumps(compile(source, path, "exec", dont_inherit=True, optimize=2))


def _store(cache: str, stamps: object, rules: object, modules: _Modules) -> dict[str, bytes]:
    """Compile every module into the cache. Where that cannot be written, it fails before compiling."""
    folder = os.path.dirname(cache)
    os.makedirs(folder, exist_ok=True)
    for entry in os.scandir(folder):  # each release of the plugin leaves a bundle behind
        if ".bundle" in entry.name and entry.stat().st_mtime < time.time() - _KEEP_SECONDS:
            os.unlink(entry.path)
    with open(f"{cache}.{os.getpid()}", "wb") as file:
        compiled = {name: modules[name] for name in modules}
        bundle = marshal.dumps((stamps, rules, compiled))  # type: ignore[arg-type]
        file.write(_imp.source_hash(0, bundle) + bundle)
    os.replace(file.name, cache)
    return compiled


def build(folder: str, cache: str) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The rules, and each module's marshalled code by its path without `.py`. Exits if a file is not as written."""
    stamps = []

    def read(name: str) -> bytes:
        try:
            with open(f"{folder}/{name}", "rb") as file:
                now = os.fstat(file.fileno())
                stamps.append((file.name, (now.st_size, now.st_mtime_ns, now.st_ctime_ns)))
                return file.read()
        except OSError as error:
            sys.exit(f"{folder}/{name} is missing or unreadable: {error.strerror}.")

    try:
        rules = json.loads(text := read(RULES))
        digests = dict(rules.pop("files"))
    except (ValueError, LookupError, TypeError, AttributeError):
        digests = {}
    if not digests or not text.endswith(b"\n"):
        sys.exit(f"{folder}/{RULES} is damaged.")
    modules = _Modules()
    modules.folder = folder
    for name, expected in digests.items():
        if digest(source := read(name)) != expected:
            sys.exit(f"{folder}/{name} is damaged: it is not the file that plugsmith wrote.")
        if name.endswith(".py"):
            modules[name[:-3]] = source
    if cache:
        with contextlib.suppress(OSError):  # without a cache the hook is slower, and as right
            return rules, _store(cache, stamps, rules, modules)
    return rules, modules
