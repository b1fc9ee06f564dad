"""Starts the runtime from its cache: boot CACHE_FOLDER PYTHON MODE [ARGUMENT...].

Python compiles this file on every call, so it does little else. See start/cache.py for the format.
"""

import marshal
import sys
from binascii import crc32

if __name__ == "__main__" and sys.version_info >= (3, 9):
    stat = __import__("nt" if sys.platform == "win32" else "posix").stat
    folder = __file__[: -len("/boot")]
    owner = ascii((folder, sys.version))  # a cache serves one plugin and one Python
    cache = sys.argv[1] and f"{sys.argv[1]}/{crc32(owner.encode())}.bundle"

    def rebuild() -> tuple[dict[str, object], dict[str, bytes]]:
        """Run start/cache.py, the first module in the file `runtime`, to renew the cache."""
        scope = {"__name__": "cache"}
        try:
            with open(f"{folder}/runtime", "rb") as file:
                exec(b"#" + file.read().split(b"\n# === ")[1], scope)
            return scope["build"](folder, cache, owner)  # type: ignore[operator, no-any-return]
        except Exception:
            print("damaged hooks/plugsmith/runtime is missing or damaged.")
            sys.exit(1)

    scope = {"__name__": "importer"}
    try:
        file = open(cache, "rb", buffering=0)  # noqa: SIM115  (the importer reads modules from it)
        checksum = file.read(4)
        head = file.read(int.from_bytes(file.read(4), "big"))
        if checksum != crc32(head).to_bytes(4, "big"):
            raise OSError
        cached_for, stamps, rules, index, importer = marshal.loads(head)
        if cached_for != owner:
            raise OSError
        for path, stamp in stamps:
            now = stat(path)
            if stamp != (now.st_size, now.st_mtime_ns, now.st_ctime_ns):
                raise OSError
        exec(marshal.loads(importer), scope)
        modules = scope["CachedModules"](file, index, rebuild)  # type: ignore[operator]
    except Exception:  # the cache is missing, damaged or out of date
        # This closes it, since Windows cannot replace an open file.
        file = None  # type: ignore[assignment]
        rules, modules = rebuild()
        exec(marshal.loads(modules["start/importer.py"]), scope)
    scope["start"](folder, rules, modules)  # type: ignore[operator]
