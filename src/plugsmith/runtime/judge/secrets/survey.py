"""Finds the secret files below a folder, the shallow ones first."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

import marshal
import time

from ...disk.paths import entries_in, native, on_windows, resolve, within
from .names import HOME_STORES, NAME_PARTS, STORES, WINDOWS_STORES, kind_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..event import Event

_SECONDS = 1
_WORTH_KEEPING = 0.002  # seconds
_KEPT_FOR = 200  # times as long as it took, so that surveys take half a percent of the time at most
_MAX_FILES = 200
# What these hold is other people's, or is made from the project's own files.
_SKIPPED = frozenset(
    ".git node_modules site-packages __pycache__ .venv venv .tox .mypy_cache .ruff_cache .gradle .next .cache".split()
)


def secret_files_below(folder: str, event: Event) -> list[str]:
    """A large tree is looked through only now and then. Its top is always fresh."""
    home = event.places.home
    store = event.plugin.cache and native(f"{event.plugin.cache}/surveys")
    surveys = _recall(store)
    if folder in surveys:
        found = secret_files_in(folder, home) + surveys[folder][1]
    else:
        start = time.time()
        found = _survey(folder, home, start + _SECONDS)
        seconds = time.time() - start
        if store and seconds >= _WORTH_KEEPING:
            _keep(store, surveys | {folder: (time.time() + seconds * _KEPT_FOR, found)})
    if within(home, folder):  # the time may run out before the survey gets to these
        found = found + home_stores(event)
    return [file for file in dict.fromkeys(found) if within(file, folder)]


def secret_files_in(folder: str, home: str) -> list[str]:
    return _look_into(folder, home)[0]


def home_stores(event: Event) -> list[str]:
    """Where tools keep credentials. Most of these files do not exist."""
    places = event.places
    stores = [*STORES, *(f"/{name}" for name in HOME_STORES)]
    if on_windows():
        stores += WINDOWS_STORES
    return [places.home + store for store in stores] + [f"{folder}/.credentials.json" for folder in places.configs]


def _survey(top: str, home: str, deadline: float) -> list[str]:
    found: list[str] = []
    folders = [top]
    for folder in folders:
        files, subfolders = _look_into(folder, home)
        found += files
        folders += subfolders
        if len(found) >= _MAX_FILES or time.time() > deadline:
            break
    return found


def _look_into(folder: str, home: str) -> tuple[list[str], list[str]]:
    """The secret files in a folder, and the subfolders to look into."""
    files, folders = [], []
    is_hidden = "/." in folder.removeprefix(home)[-40:] or folder.endswith("/secrets")  # any name will do there
    for name, is_folder, is_link in entries_in(folder):
        path = f"{folder.rstrip('/')}/{name}"
        if is_folder:
            if name not in _SKIPPED:
                folders.append(path)
        elif is_link:
            if kind_of(path, home) or kind_of(resolve(path), home):
                files.append(path)
        elif (is_hidden or any(map(name.lower().__contains__, NAME_PARTS))) and kind_of(path, home):
            files.append(path)
    return files, folders


def _recall(store: str) -> dict[str, tuple[float, list[str]]]:
    """By folder, until when its survey holds, and what it found."""
    try:
        with open(store, "rb") as file:
            surveys = marshal.loads(file.read())
        return {folder: survey for folder, survey in surveys.items() if survey[0] > time.time()}
    except (OSError, EOFError, ValueError, TypeError):
        return {}


def _keep(store: str, surveys: dict[str, tuple[float, list[str]]]) -> None:
    try:
        with open(store, "wb") as file:
            file.write(marshal.dumps(surveys))
    except OSError:
        return  # the next call surveys again
