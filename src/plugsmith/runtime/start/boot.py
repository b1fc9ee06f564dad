"""Starts the runtime from its cache: boot CACHE_FOLDER PYTHON MODE [ARGUMENT...].

Python compiles this file on every call, so it does little else.
"""

import marshal
import sys
from binascii import crc32

if __name__ == "__main__" and sys.version_info >= (3, 9):
    stat = __import__("nt" if sys.platform == "win32" else "posix").stat
    folder = __file__[: -len("/boot")]
    owner = ascii((folder, sys.version))
    cache = sys.argv[1] and f"{sys.argv[1]}/{crc32(owner.encode())}.bundle"
    try:
        with open(cache, "rb", buffering=0) as file:  # a buffer would copy the bundle once more
            checksum, bundle = file.read(4), file.read()
        if checksum != crc32(bundle).to_bytes(4, "big") or not bundle:
            raise OSError
        cached_for, stamps, rules, distances = marshal.loads(bundle)
        view = memoryview(bundle)
        modules = {path: view[-distance:] for path, distance in distances.items()}
        for path, stamp in stamps:
            now = stat(path)
            if cached_for != owner or stamp != (now.st_size, now.st_mtime_ns, now.st_ctime_ns):
                raise OSError
    except OSError:
        try:
            # The first module in the runtime's file verifies the rest, and renews the cache.
            with open(f"{folder}/runtime", "rb") as file:
                exec(b"#" + file.read().split(b"\n# === ")[1], scope := {"__name__": "cache"})
            rules, modules = scope["build"](folder, cache, owner)  # type: ignore[operator]
        except Exception:
            print("damaged hooks/plugsmith/runtime is missing or damaged.")
            sys.exit(1)
    exec(marshal.loads(modules["start/importer.py"]), scope := {"__name__": "importer"})
    scope["start"](folder, rules, modules)  # type: ignore[operator]
