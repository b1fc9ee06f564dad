"""Starts the runtime from its cached bundle: boot.py CACHE_FOLDER MODE ARGUMENT.

Python compiles this file on every call, so it does nothing else, and imports only what is loaded already.
"""

import _imp
import marshal
import sys

if __name__ == "__main__":
    stat = __import__("nt" if sys.platform == "win32" else "posix").stat
    folder = __file__[: -len("/boot.py")]
    cache = sys.argv[1] and f"{sys.argv[1]}/{_imp.source_hash(0, ascii(folder + sys.version).encode()).hex()}.bundle"
    try:
        with open(cache, "rb") as file:
            checksum, bundle = file.read(8), file.read()
        if checksum != _imp.source_hash(0, bundle):
            raise OSError
        stamps, rules, modules = marshal.loads(bundle)
        for path, stamp in stamps:
            now = stat(path)
            if stamp != (now.st_size, now.st_mtime_ns, now.st_ctime_ns):
                raise OSError
    except OSError:
        try:
            with open(f"{folder}/bundle.py", "rb") as file:
                exec(file.read(), scope := {"__name__": "bundle"})
            rules, modules = scope["build"](folder, cache)  # type: ignore[operator]
        except Exception as error:
            sys.exit(f"{folder}/bundle.py is missing or damaged: {error!r}")
    exec(marshal.loads(modules["importer"]), scope := {"__name__": "importer"})
    scope["start"](folder, rules, modules)  # type: ignore[operator]
