"""Mends a marketplace after its plugins' folders were added, moved, renamed or deleted by hand.

The catalog is the marketplace's marketplace.json, which has an entry for each plugin. Its README
has a section for each.
"""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from plugsmith import jsontext
from plugsmith.errors import UserError, shown
from plugsmith.git import SUBMODULE_MODE, ask_git, git_entries
from plugsmith.host.discover import plugins_in
from plugsmith.host.marketplace import CATALOG, Marketplace
from plugsmith.host.plugin import MANIFEST
from plugsmith.host.source import Source, list_folder, read_json
from plugsmith.jsontext import object_in
from plugsmith.layout import COMPILED_RULES, LOCK, MADE_BY_TOOLS
from plugsmith.spec import edit
from plugsmith.sync.files import PlannedChange, read
from plugsmith.sync.history import recent_versions
from plugsmith.sync.lock import read_lock
from plugsmith.sync.merge import add_item
from plugsmith.team.listing import REPEATED
from plugsmith.team.marketplace import SETTINGS, carrier_folder
from plugsmith.team.merging import README_SECTION, settled_catalog

_UNEDITED_SECTION = re.compile(
    rb"""<!-- [^>]* >       \s*     # the opening mark
         \#\#\# [ ] \S+     \s+     # the heading
         ```json [^`]* ```  \s*     # the settings
         <!-- [^>]* >               # the closing mark
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class _PluginFolder:
    path: Path

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return object_in(read(self.path / MANIFEST) or b"")

    @property
    def name(self) -> str:
        """The name, or "" if the manifest is missing or broken, which plugin-check reports."""
        name = self.manifest.get("name")
        return name if isinstance(name, str) else ""

    @cached_property
    def earlier_manifests(self) -> list[dict[str, Any]]:
        return [object_in(content) for content in recent_versions(self.path / MANIFEST)]

    def once_had(self, key: str, value: Any) -> bool:
        """Check if an earlier manifest had the value. Then an entry with it is stale, and not somebody's own."""
        if key == "name" and read_json(self.path / COMPILED_RULES).top["plugin"].value == value:
            return True
        return any(key in earlier and earlier[key] == value for earlier in self.earlier_manifests)


def mend_catalog(workspace: Path, only: Path | None = None) -> tuple[list[PlannedChange], list[str]]:
    """Return the changes, and notes for the user. With `only`, no other plugin's entry is touched."""
    before = read(workspace / CATALOG)
    if before is None:
        return [], []
    try:
        text = settled_catalog(workspace, before)
    except UserError:  # the sync of each plugin reports it
        return [], []
    mender = _Mender(workspace, text, only)
    mender.mend()
    changes = []
    if mender.text != text:
        changes.append(PlannedChange(workspace / CATALOG, before, mender.text.encode()))
    readme_changes, readme_notes = _without_sections(workspace, mender.former_names)
    for folder in mender.newly_named:
        changes += _forget_readme_section(folder)
    carrier = carrier_folder(workspace)
    if carrier in mender.moves:
        changes.append(_record_carrier_folder(workspace, mender.moves[carrier]))
    return changes + readme_changes, mender.notes + readme_notes


class _Mender:
    """Edits the catalog's text, and records what else must follow from each edit."""

    def __init__(self, workspace: Path, text: str, only: Path | None) -> None:
        self.workspace = workspace
        self.text = text
        self.only = only
        self.notes: list[str] = []
        self.moves: dict[Path, Path] = {}
        self.former_names: list[str] = []
        self.newly_named: list[Path] = []
        marketplace = Marketplace(workspace, lambda path: Source(path, text))
        self.plugin_root = marketplace.catalog["metadata"]["pluginRoot"].text
        self.has_list = isinstance(marketplace.catalog["plugins"].value, list)
        self.entries = [(entry.value, marketplace.folder_of(entry)) for entry in marketplace.entries]
        self.names = {entry["name"].text for entry in marketplace.entries}

    def mend(self) -> None:
        if not self.has_list:
            return
        # From the end, so that removing an entry moves none that is still to come.
        for index, (entry, folder) in reversed(list(enumerate(self.entries))):
            if folder is None or folder == self.workspace or not self._is_path(entry["source"]):
                continue
            if _is_gone(folder, entry):
                self._move_or_remove(index, entry, folder)
            elif self.only in (None, folder):
                self._update_entry(index, entry, _PluginFolder(folder))
        for plugin in self._unlisted_among(self._usual_folders()):
            self._add(plugin)

    def _move_or_remove(self, index: int, entry: dict[str, Any], old_folder: Path) -> None:
        name = entry.get("name")
        moved = _find_moved_plugin(name, self._unlisted_among(self._all_folders()))
        if moved:
            source = self._source(moved)
            self.text = jsontext.put(self.text, ("plugins", index, "source"), source)
            self.notes.append(f"The entry {name} now points to {source}.")
            self._update_entry(index, entry, moved)
            self.moves[old_folder] = moved.path
        # The plugin that holds the policy keeps its entry, so that plugin-sync can refuse its loss.
        elif self.only is None and old_folder != carrier_folder(self.workspace):
            self._remove(index, entry)

    def _usual_folders(self) -> Iterator[Path]:
        """Yield the folders where a new plugin would lie: in plugins/, or beside a listed one."""
        parents = {folder.parent for _, folder in self.entries if folder and folder != self.workspace}
        parents.add(Path(os.path.normpath(self.workspace / (self.plugin_root or "plugins"))))
        for parent in parents:
            yield from _subfolders(parent)

    def _all_folders(self) -> Iterator[Path]:
        """Yield every plugin's folder, wherever it lies in the marketplace."""
        for top in _subfolders(self.workspace):
            if not top.name.startswith("."):
                yield from plugins_in(top)

    def _unlisted_among(self, folders: Iterable[Path]) -> list[_PluginFolder]:
        """Pick the plugins that have no entry."""
        listed = {folder.resolve() for _, folder in self.entries if folder and folder.is_dir()}
        listed.update(self.moves.values())
        if self.only:
            folders = [self.only]
        plugins = []
        for folder in sorted(set(folders)):
            if folder.resolve() in listed or not folder.resolve().is_relative_to(self.workspace):
                continue
            plugin = _PluginFolder(folder)
            if plugin.name and not _is_private(folder):
                plugins.append(plugin)
        return plugins

    def _is_path(self, source: str) -> bool:
        """Tell a folder from a URL or owner/repository, which names a plugin elsewhere."""
        return source.startswith(".") or (bool(self.plugin_root) and ":" not in source)

    def _source(self, plugin: _PluginFolder) -> str:
        return f"./{plugin.path.relative_to(self.workspace).as_posix()}"

    def _update_entry(self, index: int, entry: dict[str, Any], plugin: _PluginFolder) -> None:
        """Renew the values, the name among them, that the entry copied from an earlier manifest."""
        for key in entry.keys() & plugin.manifest.keys() & set(REPEATED):
            if entry[key] != plugin.manifest[key] and plugin.once_had(key, entry[key]):
                self.text = jsontext.put(self.text, ("plugins", index, key), plugin.manifest[key])
        former = entry.get("name")
        has_new_name = plugin.name and plugin.name not in self.names
        if has_new_name and isinstance(former, str) and plugin.once_had("name", former):
            self.text = jsontext.put(self.text, ("plugins", index, "name"), plugin.name)
            self.names.discard(former)
            self.names.add(plugin.name)
            self.former_names.append(former)
            self.newly_named.append(plugin.path)
            self.notes.append(f"The entry {former} is now {plugin.name}. Its users must install it under that name.")

    def _remove(self, index: int, entry: dict[str, Any]) -> None:
        name = str(entry.get("name"))
        self.text = jsontext.remove(self.text, ("plugins", index))
        all_names = [other.get("name") for other, _ in self.entries if isinstance(other, dict)]
        if all_names.count(name) == 1:
            self.names.discard(name)
            self.former_names.append(name)
        self.notes.append(f"The entry {name} is taken out, as there is no plugin at {entry['source']}.")

    def _add(self, plugin: _PluginFolder) -> None:
        if plugin.name in self.names:
            self.notes.append(
                f"{self._source(plugin)} is not listed, as another entry has the name {plugin.name}. "
                f"To list it, change the name in its {MANIFEST}."
            )
            return
        entry = {"name": plugin.name, "source": self._source(plugin)}
        if isinstance(plugin.manifest.get("description"), str):
            entry["description"] = plugin.manifest["description"]
        self.text = add_item(self.text, ("plugins",), entry)
        self.names.add(plugin.name)
        self.newly_named.append(plugin.path)
        self.notes.append(f"The plugin {plugin.name} is added to the marketplace's listing.")


def _subfolders(folder: Path) -> list[Path]:
    return [Path(entry) for entry in list_folder(folder) if entry.is_dir()]


def _find_moved_plugin(name: Any, unlisted: list[_PluginFolder]) -> _PluginFolder | None:
    """Find the plugin that an entry has lost: one of its name, or else one that used to have it."""
    if not isinstance(name, str):
        return None
    for plugin in unlisted:
        if plugin.name == name:
            return plugin
    return next((plugin for plugin in unlisted if plugin.once_had("name", name)), None)


def _is_private(folder: Path) -> bool:
    """Check if the folder is hidden or ignored by git, and so is somebody's scratch copy."""
    if folder.name.startswith("."):
        return True
    return bool(ask_git("-C", folder.parent, "check-ignore", "--", folder.name))


def _is_gone(folder: Path, entry: dict[str, Any]) -> bool:
    """Check if the plugin that an entry points to was deleted or moved away."""
    if os.path.lexists(folder) and not folder.is_dir():
        return False
    if folder.is_dir() and entry.get("strict") is False:
        return False  # such an entry may declare all the plugin's parts itself
    return not _has_files(folder) and not _is_not_checked_out(folder)


def _has_files(folder: Path) -> bool:
    """What tools have made does not count, because `git rm` leaves it behind."""
    for _, subfolders, files in os.walk(folder):
        subfolders[:] = [name for name in subfolders if name not in MADE_BY_TOOLS]
        if set(files) - set(MADE_BY_TOOLS):
            return True
    return False


def _is_not_checked_out(folder: Path) -> bool:
    """Check if git has the folder in a submodule, or outside of a sparse checkout."""
    nearest = next(parent for parent in folder.parents if parent.is_dir())
    top = ask_git("-C", nearest, "rev-parse", "--show-toplevel")
    if not top:
        return False
    for (tag, mode, *_), name in git_entries("-C", top, "ls-files", "-t", "--stage", "-z"):
        is_sparse = tag == "S"
        if is_sparse or mode == SUBMODULE_MODE:
            absent = Path(top, name)
            if absent.is_relative_to(folder) or folder.is_relative_to(absent):
                return True
    return False


def _record_carrier_folder(workspace: Path, folder: Path) -> PlannedChange:
    path = workspace / SETTINGS
    before = path.read_bytes()
    relative = folder.relative_to(workspace).as_posix()
    return PlannedChange(path, before, edit.assign(before, shown(path), "carrier", relative))


def _forget_readme_section(folder: Path) -> list[PlannedChange]:
    """Take the README section out of a plugin's lock, or its next sync would think that it was deleted."""
    try:
        lock = read_lock(folder)
    except UserError:  # the plugin's own sync reports it
        return []
    if lock is None or lock.rollout is None:
        return []
    after = lock.model_copy(update={"rollout": None}).dump()
    return [PlannedChange(folder / LOCK, read(folder / LOCK), after)]


def _without_sections(workspace: Path, names: list[str]) -> tuple[list[PlannedChange], list[str]]:
    """Plan the README without these plugins' sections. An edited one stays, and gets a note."""
    path = workspace / "README.md"
    before = read(path)
    if before is None:
        return [], []
    after, notes = before, []
    for section in reversed(list(README_SECTION.finditer(before))):
        name = section[1].decode(errors="replace")
        if name not in names:
            continue
        if _UNEDITED_SECTION.fullmatch(section[0]):
            # The blank line that was added with it goes too.
            above = after[: section.start()].removesuffix(b"\n").removesuffix(b"\r")
            after = above + after[section.end() :].removeprefix(b"\r").removeprefix(b"\n")
        else:
            notes.append(f"{shown(path)} keeps its section on {name}, because you have edited it.")
    if after == before:
        return [], notes
    return [PlannedChange(path, before, after)], notes
