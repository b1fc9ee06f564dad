"""Starts the runtime from its cache: boot CACHE_FOLDER PYTHON MODE [ARGUMENT...].

Python compiles this file on every call, so it does little else. start/cache.py describes the cache file.
"""

import marshal
import sys
from binascii import crc32

if __name__ == "__main__" and sys.version_info >= (3, 9):
    stat = __import__("nt" if sys.platform == "win32" else "posix").stat
    folder = __file__[: -len("/boot")]
    owner = ascii((folder, sys.version))
    cache = sys.argv[1] and f"{sys.argv[1]}/{crc32(owner.encode())}.bundle"

    def rebuild() -> tuple[dict[str, object], dict[str, bytes]]:
        """Have the first module in the runtime's file verify the rest, and renew the cache."""
        try:
            with open(f"{folder}/runtime", "rb") as file:
                exec(b"#" + file.read().split(b"\n# === ")[1], scope := {"__name__": "cache"})
            return scope["build"](folder, cache, owner)  # type: ignore[operator, no-any-return]
        except Exception:
            print("damaged hooks/plugsmith/runtime is missing or damaged.")
            sys.exit(1)

    try:
        file = open(cache, "rb", buffering=0)  # noqa: SIM115  (the importer reads modules from it)
        checksum, head = file.read(4), file.read(int.from_bytes(file.read(4), "big"))
        if checksum != crc32(head).to_bytes(4, "big"):
            raise OSError
        cached_for, stamps, rules, index, importer = marshal.loads(head)
        for path, stamp in stamps:
            now = stat(path)
            if cached_for != owner or stamp != (now.st_size, now.st_mtime_ns, now.st_ctime_ns):
                raise OSError
        exec(marshal.loads(importer), scope := {"__name__": "importer"})
        modules = scope["CachedModules"](file, index, rebuild)  # type: ignore[operator]
    except Exception:
        file = None  # type: ignore[assignment]  # closes it, since Windows cannot replace an open file
        rules, modules = rebuild()
        exec(marshal.loads(modules["start/importer.py"]), scope := {"__name__": "importer"})
    scope["start"](folder, rules, modules)  # type: ignore[operator]
