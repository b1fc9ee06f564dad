"""Finds the secret files below a folder, the shallow ones first.

Reading a large tree for every call would be slow. So each folder's listing is kept in the plugin's
cache, and is read again only when the folder's time of change shows that it is out of date.
"""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

import marshal
import time

from ...disk.folder_times import changed_at
from ...disk.paths import entries_in, native, on_windows, resolve, within
from .names import HOME_STORES, NAME_PARTS, STORES, WINDOWS_STORES, kind_of, may_be_secret

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..event import Event

    # When a folder last changed, its files that may be secret, and the names of its subfolders.
    # It is a plain tuple, because `marshal` cannot store an instance of a class.
    Listing = tuple[float, list[str], list[str]]

_SECONDS = 1
# Where even that was not enough, as on a network disk, calls get less time for a while.
_SECONDS_WHEN_SLOW = 0.2
_SLOW_FOR_SECONDS = 200
_WORTH_KEEPING_SECONDS = 0.002
_COARSEST_CLOCK_SECONDS = 2  # some disks keep times no finer than this
_NEVER = -1.0  # in place of a time of change, it has the folder read again
_MAX_FILES = 200
_MAX_FOLDERS = 20_000
_MAX_TREES = 8
# What these hold is other people's, or is made from the project's own files.
_SKIPPED = frozenset(
    ".git node_modules site-packages __pycache__ .venv venv .tox .mypy_cache .ruff_cache .gradle .next .cache".split()
)


def secret_files_below(top: str, event: Event) -> list[str]:
    cache = _Cache(event.plugin.cache)
    slow_until, listings = cache.load(top)
    start = time.time()
    is_slow = start < slow_until
    survey = _Survey(event.places.home, listings)
    found = survey.walk(top, deadline=start + (_SECONDS_WHEN_SLOW if is_slow else _SECONDS))
    seconds = time.time() - start
    is_newly_slow = seconds >= _SECONDS and not is_slow
    if is_newly_slow:
        slow_until = start + _SLOW_FOR_SECONDS
    is_worth_keeping = bool(listings) or seconds >= _WORTH_KEEPING_SECONDS
    if is_newly_slow or (survey.has_news and is_worth_keeping):
        cache.save(top, slow_until, survey.listings)
    if within(event.places.home, top):  # the time may run out before the survey gets to these
        found += home_stores(event)
    return [file for file in dict.fromkeys(found) if within(file, top)]


def secret_files_in(folder: str, home: str) -> list[str]:
    """Return the secret files that lie right in the folder."""
    candidates, _ = _read_folder(folder, home)
    return [path for path in candidates if _is_secret(path, home)]


def home_stores(event: Event) -> list[str]:
    """Return the paths at which tools keep credentials. Most of these files do not exist."""
    places = event.places
    stores = [*STORES, *(f"/{name}" for name in HOME_STORES)]
    if on_windows():
        stores += WINDOWS_STORES
    paths = [places.home + store for store in stores]
    return paths + [f"{folder}/.credentials.json" for folder in places.configs]


class _Survey:
    """One walk through a tree, which reuses the listings of an earlier walk where it can."""

    def __init__(self, home: str, earlier: dict[str, Listing]) -> None:
        self._home = home
        self._earlier = earlier
        self.listings: dict[str, Listing] = {}
        self.has_news = False  # some listing differs from the earlier one

    def walk(self, top: str, deadline: float) -> list[str]:
        """Return the secret files. Past the deadline, the earlier listings are trusted."""
        found: list[str] = []
        folders = [top]
        for folder in folders:
            listing = self._earlier.get(folder)
            if time.time() <= deadline:
                listing = self._refresh(folder, listing)
            if listing is None:
                continue
            self.listings[folder] = listing
            _, candidates, subfolders = listing
            for path in candidates:
                if _is_secret(path, self._home):  # an edit may change that, and not its folder
                    found.append(path)
            for name in subfolders:
                folders.append(f"{folder.rstrip('/')}/{name}")
            if len(found) >= _MAX_FILES or len(self.listings) >= _MAX_FOLDERS:
                break
        return found

    def _refresh(self, folder: str, earlier: Listing | None) -> Listing:
        changed = changed_at(folder)
        if earlier and earlier[0] == changed:
            return earlier
        if abs(time.time() - changed) < _COARSEST_CLOCK_SECONDS:
            changed = _NEVER  # a file that is made now might leave the time as it is
        listing = (changed, *_read_folder(folder, self._home))
        if listing != earlier:
            self.has_news = True
        return listing


def _read_folder(folder: str, home: str) -> tuple[list[str], list[str]]:
    """Return the paths of the files that may be secret, and the names of the subfolders."""
    files, subfolders = [], []
    any_name_may_do = "/." in folder.removeprefix(home)[-40:] or folder.endswith("/secrets")
    for name, is_folder, is_link in entries_in(folder):
        path = f"{folder.rstrip('/')}/{name}"
        if is_folder:
            if name not in _SKIPPED:
                subfolders.append(name)
        elif is_link:
            if may_be_secret(path, home) or may_be_secret(resolve(path), home):
                files.append(path)
        elif (any_name_may_do or _has_telling_name(name)) and may_be_secret(path, home):
            files.append(path)
    return files, subfolders


def _has_telling_name(name: str) -> bool:
    """Rule out most files far more quickly than `may_be_secret` would."""
    return any(map(name.lower().__contains__, NAME_PARTS))


def _is_secret(path: str, home: str) -> bool:
    return bool(kind_of(path, home) or kind_of(resolve(path), home))


class _Cache:
    """The listings of the trees that were surveyed last, in one file. A damaged one is ignored."""

    def __init__(self, folder: str) -> None:
        self._file = native(f"{folder}/surveys") if folder else ""
        self._trees: dict[str, bytes] = {}  # left packed, since a call needs only one of them

    def load(self, top: str) -> tuple[float, dict[str, Listing]]:
        """Return until when the tree counts as slow, and its listings by folder."""
        try:
            with open(self._file, "rb") as file:
                self._trees = dict(marshal.loads(file.read()))
            slow_until, listings = marshal.loads(self._trees.pop(top))
            return float(slow_until), listings
        except (OSError, EOFError, KeyError, ValueError, TypeError):
            return 0, {}

    def save(self, top: str, slow_until: float, listings: dict[str, Listing]) -> None:
        trees = [*self._trees.items(), (top, marshal.dumps((slow_until, listings)))]
        try:
            with open(self._file, "wb") as file:
                file.write(marshal.dumps(dict(trees[-_MAX_TREES:])))
        except OSError:
            return  # the next call reads the tree again
