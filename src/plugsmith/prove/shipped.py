"""Copies the files of a plugin that git would ship: tracked ones, and those `git add` would take."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from plugsmith.git import ask_git, git, git_entries, git_records, is_ignored
from plugsmith.host.plugin import Plugin
from plugsmith.layout import PACKAGE_FOLDERS

_NEVER_SHIPPED = (".git", "__pycache__")
_NODE_LOCKFILES = ("package-lock.json", "npm-shrinkwrap.json", "bun.lock")


@dataclass(frozen=True)
class GitView:
    """How a clone would differ from the author's folder. The paths are absolute."""

    ignored: frozenset[Path] = field(default_factory=frozenset)  # files, and whole folders
    not_executable: frozenset[Path] = field(default_factory=frozenset)  # in git, whatever the disk says


def git_view(plugin: Plugin) -> GitView:
    """Ask git about the plugin. Outside a repository, the answer is as after `git init`."""
    if not shutil.which("git"):
        return GitView()
    top = plugin.entry.source.path.parent.parent if plugin.entry else plugin.root
    not_executable = set()
    if _belongs_to_repository(top):
        ignored = _ignored(plugin.root)
        not_executable = _not_executable(plugin.root)
    else:
        with tempfile.TemporaryDirectory() as repository:
            git("init", "--quiet", "--bare", "--template=", repository)
            ignored = _ignored(plugin.root, f"--git-dir={repository}", f"--work-tree={top}")
    ignored -= _fetched_by_users(plugin, ignored)
    return GitView(frozenset(ignored), frozenset(not_executable))


def _belongs_to_repository(folder: Path) -> bool:
    """A folder that the repository around it ignores does not belong to that repository."""
    if not ask_git("-C", folder, "rev-parse", "--show-toplevel"):
        return False
    return not is_ignored(folder)


def _ignored(root: Path, *flags: str) -> set[Path]:
    list_ignored = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    names = git_records("-C", root, *flags, *list_ignored)
    return {root / name for name in names if Path(name).name not in _NEVER_SHIPPED}


def _not_executable(root: Path) -> set[Path]:
    """Under `core.fileMode=false`, as on Windows, `git add` never records a chmod."""
    if ask_git("-C", root, "config", "--type=bool", "core.fileMode") != "false":
        return set()
    entries = git_entries("-C", root, "ls-files", "--stage", "-z")
    return {root / name for (mode, *_), name in entries if mode == "100644"}


def _fetched_by_users(plugin: Plugin, ignored: set[Path]) -> set[Path]:
    """Return package folders that users get by download. A test borrows the author's."""
    locks = (plugin.root / name for name in _NODE_LOCKFILES)
    fetched = set()
    if any(lock.is_file() and lock not in ignored for lock in locks):
        fetched.add(plugin.root / "node_modules")
    if any("uv" in hook.command.split() for hook in plugin.hooks):
        fetched.add(plugin.root / ".venv")
    return fetched


def copy_shipped(source: Path, target: Path, view: GitView, parents: frozenset[str] = frozenset()) -> None:
    """Copy a folder. Links are followed as by an install, so changes to the copy stay there."""
    parents |= {os.path.realpath(source)}
    target.mkdir(parents=True)
    for path in _shipped_in(source, view):
        if target.is_relative_to(path):  # the temporary folder may lie in the plugin
            continue
        if path.is_file():
            shutil.copy(path, target)
            if path in view.not_executable:
                (target / path.name).chmod(0o644)
        elif path.is_dir():
            real = os.path.realpath(path)
            too_large = path.name in PACKAGE_FOLDERS
            is_loop = any(Path(parent).is_relative_to(real) for parent in parents)
            if too_large or is_loop:
                (target / path.name).symlink_to(real, target_is_directory=True)
            else:
                copy_shipped(path, target / path.name, view, parents)


def _shipped_in(folder: Path, view: GitView) -> Iterator[Path]:
    if folder not in view.ignored:
        yield from (path for path in folder.iterdir() if path.name not in _NEVER_SHIPPED and path not in view.ignored)
