"""Mends a marketplace's catalog and README after plugins' folders were added, moved, renamed or deleted by hand."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from plugsmith import jsontext
from plugsmith.errors import UserError, shown
from plugsmith.git import ask_git
from plugsmith.host.discover import plugins_in
from plugsmith.host.marketplace import CATALOG, Marketplace
from plugsmith.host.plugin import MANIFEST
from plugsmith.host.source import Source, list_folder, read_json
from plugsmith.jsontext import object_in
from plugsmith.layout import COMPILED_RULES, LOCK
from plugsmith.spec import edit
from plugsmith.sync.files import Change, read
from plugsmith.sync.history import recent_versions
from plugsmith.sync.lock import read_lock
from plugsmith.sync.merge import add_item
from plugsmith.team.listing import REPEATED
from plugsmith.team.marketplace import SETTINGS, carrier_folder
from plugsmith.team.merging import README_SECTION, settled_catalog

_BARE_SECTION = re.compile(rb"<!--[^>]*>\s*### \S+\s+```json[^`]*```\s*<!--[^>]*>")
_LEFTOVERS = ("__pycache__", "node_modules", ".venv", ".DS_Store")  # what `git rm` leaves in a folder


@dataclass(frozen=True)
class _PluginFolder:
    path: Path

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return object_in(read(self.path / MANIFEST) or b"")

    @property
    def name(self) -> str:
        """Empty if the manifest is missing or broken, which plugin-check reports."""
        name = self.manifest.get("name")
        return name if isinstance(name, str) else ""

    @cached_property
    def earlier_manifests(self) -> list[dict[str, Any]]:
        return [object_in(content) for content in recent_versions(self.path / MANIFEST)]

    def once_had(self, key: str, value: Any) -> bool:
        """Whether an entry's value is a stale copy from the manifest, as opposed to somebody's own wording."""
        if key == "name" and read_json(self.path / COMPILED_RULES).top["plugin"].value == value:
            return True
        return any(key in earlier and earlier[key] == value for earlier in self.earlier_manifests)


def mend_catalog(workspace: Path, only: Path | None = None) -> tuple[list[Change], list[str]]:
    """The changes, and a note for each. With `only`, no other plugin's entry is touched."""
    before = read(workspace / CATALOG)
    if before is None:
        return [], []
    try:
        text = settled_catalog(workspace, before)
    except UserError:  # the sync of each plugin reports it
        return [], []
    mender = _Mender(workspace, text, only)
    mender.mend()
    changes = [] if mender.text == text else [Change(workspace / CATALOG, before, mender.text.encode())]
    readme_changes, readme_notes = _without_sections(workspace, mender.former_names)
    for folder in mender.newly_named:
        changes += _expecting_a_section(folder)
    carrier = carrier_folder(workspace)
    if carrier in mender.moves:
        changes.append(_carrier_at(workspace, mender.moves[carrier]))
    return changes + readme_changes, mender.notes + readme_notes


class _Mender:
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
            if not _is_gone(folder, entry):
                if self.only in (None, folder):
                    self._follow(index, entry, _PluginFolder(folder))
            elif moved := _successor(entry.get("name"), self._unlisted(anywhere=True)):
                self.text = jsontext.put(self.text, ("plugins", index, "source"), self._source(moved))
                self.notes.append(f"The entry {entry.get('name')} now points to {self._source(moved)}.")
                self._follow(index, entry, moved)
                self.moves[folder] = moved.path
            elif self.only is None and folder != carrier_folder(self.workspace):  # sync refuses a lost carrier
                self._remove(index, entry)
        for plugin in self._unlisted(anywhere=False):
            self._add(plugin)

    def _unlisted(self, *, anywhere: bool) -> list[_PluginFolder]:
        """The plugins without an entry: those that lie where the listed ones do, or `anywhere` in the marketplace."""
        listed = {folder.resolve() for _, folder in self.entries if folder and folder.is_dir()}
        listed |= set(self.moves.values())
        if self.only:
            folders = {self.only}
        elif anywhere:
            tops = [Path(entry) for entry in list_folder(self.workspace) if entry.is_dir() and entry.name[0] != "."]
            folders = {root for top in tops for root in plugins_in(top)}
        else:
            parents = {folder.parent for _, folder in self.entries if folder and folder != self.workspace}
            parents.add(Path(os.path.normpath(self.workspace / (self.plugin_root or "plugins"))))
            folders = {Path(entry) for parent in parents for entry in list_folder(parent) if entry.is_dir()}
        folders = {folder for folder in folders if folder.resolve().is_relative_to(self.workspace)}
        plugins = [_PluginFolder(folder) for folder in sorted(folders) if folder.resolve() not in listed]
        return [plugin for plugin in plugins if plugin.name and not _is_private(plugin.path)]

    def _is_path(self, source: str) -> bool:
        """Other text, such as a URL or owner/repository, is meant for a plugin elsewhere."""
        return source.startswith(".") or (bool(self.plugin_root) and ":" not in source)

    def _source(self, plugin: _PluginFolder) -> str:
        return f"./{plugin.path.relative_to(self.workspace).as_posix()}"

    def _follow(self, index: int, entry: dict[str, Any], plugin: _PluginFolder) -> None:
        for key in entry.keys() & plugin.manifest.keys() & set(REPEATED):
            if entry[key] != plugin.manifest[key] and plugin.once_had(key, entry[key]):
                self.text = jsontext.put(self.text, ("plugins", index, key), plugin.manifest[key])
        former = entry.get("name")
        if (
            plugin.name
            and plugin.name not in self.names
            and isinstance(former, str)
            and plugin.once_had("name", former)
        ):
            self.text = jsontext.put(self.text, ("plugins", index, "name"), plugin.name)
            self.names = self.names - {former} | {plugin.name}
            self.former_names.append(former)
            self.newly_named.append(plugin.path)
            self.notes.append(f"The entry {former} is now {plugin.name}. Its users must install it under that name.")

    def _remove(self, index: int, entry: dict[str, Any]) -> None:
        name = str(entry.get("name"))
        self.text = jsontext.remove(self.text, ("plugins", index))
        if [other.get("name") for other, _ in self.entries if isinstance(other, dict)].count(name) == 1:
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


def _successor(name: Any, unlisted: list[_PluginFolder]) -> _PluginFolder | None:
    """The plugin that an entry has lost track of: one of its name, or else one that used to have it."""
    namesakes = [plugin for plugin in unlisted if plugin.name == name]
    found = namesakes or [plugin for plugin in unlisted if isinstance(name, str) and plugin.once_had("name", name)]
    return found[0] if found else None


def _is_private(folder: Path) -> bool:
    """A hidden or git-ignored folder is somebody's scratch copy."""
    return folder.name.startswith(".") or bool(ask_git("-C", folder.parent, "check-ignore", "--", folder.name))


def _is_gone(folder: Path, entry: dict[str, Any]) -> bool:
    """A submodule that is not checked out, or a folder outside a sparse checkout, is absent and yet not gone."""
    if os.path.lexists(folder) and (entry.get("strict") is False or not folder.is_dir()):
        return False  # such an entry may declare all the plugin's parts itself
    for _, subfolders, files in os.walk(folder):
        subfolders[:] = [name for name in subfolders if name not in _LEFTOVERS]
        if set(files) - set(_LEFTOVERS):
            return False
    nearest = next(parent for parent in folder.parents if parent.is_dir())
    top = ask_git("-C", nearest, "rev-parse", "--show-toplevel")
    for line in ask_git("-C", top, "ls-files", "-t", "--stage").splitlines() if top else []:
        tag, mode, _ = line.split(" ", 2)
        if tag == "S" or mode == "160000":
            absent = Path(top, line.partition("\t")[2])
            if absent.is_relative_to(folder) or folder.is_relative_to(absent):
                return False
    return True


def _carrier_at(workspace: Path, folder: Path) -> Change:
    path = workspace / SETTINGS
    before = path.read_bytes()
    return Change(path, before, edit.assign(before, shown(path), "carrier", folder.relative_to(workspace).as_posix()))


def _expecting_a_section(folder: Path) -> list[Change]:
    """The lock without its record of a README section, which would pass for one that the user has deleted."""
    try:
        lock = read_lock(folder)
    except UserError:  # the plugin's own sync reports it
        return []
    if lock is None or lock.rollout is None:
        return []
    return [Change(folder / LOCK, read(folder / LOCK), lock.model_copy(update={"rollout": None}).dump())]


def _without_sections(workspace: Path, names: list[str]) -> tuple[list[Change], list[str]]:
    """The README without these plugins' sections. One with more than a heading and settings has been edited."""
    path = workspace / "README.md"
    before = read(path)
    if before is None:
        return [], []
    after, notes = before, []
    for section in reversed(list(README_SECTION.finditer(before))):
        name = section[1].decode(errors="replace")
        if name not in names:
            continue
        if _BARE_SECTION.fullmatch(section[0]):
            # The blank line that was added with it goes too.
            above = after[: section.start()].removesuffix(b"\n").removesuffix(b"\r")
            after = above + after[section.end() :].removeprefix(b"\r").removeprefix(b"\n")
        else:
            notes.append(f"{shown(path)} keeps its section on {name}, because you have edited it.")
    return ([Change(path, before, after)] if after != before else []), notes
