"""Tells caches and build output, which a tool can make again, from precious files.

A precious file is worth keeping although git ignores it.
"""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from .paths import name_of, read_start

# Nobody keeps work under these names.
_CACHES = frozenset(
    "node_modules bower_components .pnpm-store __pycache__ .venv venv .tox .nox .eggs .mypy_cache "
    ".pytest_cache .ruff_cache .hypothesis htmlcov .coverage .nyc_output .cache .parcel-cache "
    ".turbo .next .nuxt .svelte-kit .angular .vite .nx .eslintcache .gradle .dart_tool .stack-work "
    "deriveddata .vs .ds_store thumbs.db".split()
)
_CACHE_ENDINGS = (".pyc", ".pyo", ".o", ".class", ".egg-info", ".tsbuildinfo", ".pid", ".sock")
# These are build output by convention, where git ignores them or there is no repository to ask.
_BUILD_FOLDERS = frozenset("build _build .build dist out target obj coverage _site .output".split())
_DATABASE_ENDINGS = (".db", ".db3", ".db-wal", ".sqlite", ".sqlite3", ".duckdb", ".mdb", ".rdb", ".aof", ".tfstate")
# These files mark the data folders of PostgreSQL, MySQL and MongoDB.
_DATABASE_MARKS = ("pg_version", "ibdata1", "wiredtiger")
_SQLITE_HEADER = "SQLite format 3\0"
# Files with these endings are most of any large folder, and are not opened to look for that header.
_PLAIN_ENDINGS = tuple(
    ".js .mjs .cjs .ts .map .json .html .css .md .txt .xml .log .py .rb .php .go .rs .java .c .h "
    ".cpp .d .jar .png .jpg .jpeg .gif .svg .webp .woff2 .wav .mp3".split()
)
_TEMPLATE_ENDINGS = (".example", ".sample", ".template", ".dist")


def is_cache(path: str) -> bool:
    """Whether a name, or a relative path, is or lies in something that a tool keeps for itself."""
    for name in path.lower().split("/"):
        if name in _CACHES or name.endswith(_CACHE_ENDINGS) or name.startswith(".coverage."):
            return True
    return False


def is_build_output(path: str) -> bool:
    """Whether a name or a relative path is or lies in a build folder, such as `dist`."""
    return not _BUILD_FOLDERS.isdisjoint(path.lower().split("/"))


def is_precious(path: str) -> bool:
    """Whether a file is a database or a dotenv file."""
    name = name_of(path).lower()
    if name.endswith(_DATABASE_ENDINGS) or name in _DATABASE_MARKS:
        return True
    if name.startswith(".env.") or name.endswith((".env", ".envrc", ".dev.vars")):
        return not name.endswith(_TEMPLATE_ENDINGS)
    if name.endswith(_PLAIN_ENDINGS):
        return False
    return read_start(path, len(_SQLITE_HEADER)) == _SQLITE_HEADER
