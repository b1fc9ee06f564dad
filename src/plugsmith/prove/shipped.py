"""The files of a plugin that git would ship: those that it tracks, and those that `git add` would take."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from plugsmith.git import ask_git, git
from plugsmith.host.discover import PACKAGE_FOLDERS
from plugsmith.host.plugin import Plugin

_NEVER = (".git", "__pycache__")
_NODE_LOCKFILES = ("package-lock.json", "npm-shrinkwrap.json", "bun.lock")


@dataclass(frozen=True)
class GitView:
    """Where a clone differs from the folder. The paths are absolute."""

    ignored: frozenset[Path] = field(default_factory=frozenset)  # files, and whole folders
    not_executable: frozenset[Path] = field(default_factory=frozenset)  # in git, whatever the disk says


def git_view(plugin: Plugin) -> GitView:
    """A folder that is no repository yet is seen as it would be after `git init`."""
    if not shutil.which("git"):
        return GitView()
    top = plugin.entry.source.path.parent.parent if plugin.entry else plugin.root
    if ask_git("-C", top, "rev-parse", "--show-toplevel") and git("-C", top, "check-ignore", "-q", ".").returncode:
        ignored, plain = _ignored(plugin.root), _not_executable(plugin.root)
    else:
        with tempfile.TemporaryDirectory() as repository:
            git("init", "--quiet", "--bare", "--template=", repository)
            ignored, plain = _ignored(plugin.root, f"--git-dir={repository}", f"--work-tree={top}"), set()
    return GitView(frozenset(ignored - _made_again(plugin, ignored)), frozenset(plain))


def _list_files(root: Path, flags: tuple[str, ...], *args: str) -> list[str]:
    listed = git("-C", root, "-c", "core.fsmonitor=false", *flags, "ls-files", "-z", *args).stdout
    return [os.fsdecode(line) for line in listed.split(b"\0") if line]


def _ignored(root: Path, *flags: str) -> set[Path]:
    names = _list_files(root, flags, "--others", "--ignored", "--exclude-standard", "--directory")
    return {root / name for name in names if Path(name).name not in _NEVER}


def _not_executable(root: Path) -> set[Path]:
    """Under `core.fileMode=false`, as on Windows and its mounted drives, `git add` never records a chmod."""
    if ask_git("-C", root, "config", "--type=bool", "core.fileMode") != "false":
        return set()
    lines = _list_files(root, (), "--stage")
    return {root / line.partition("\t")[2] for line in lines if line.startswith("100644")}


def _made_again(plugin: Plugin, ignored: set[Path]) -> set[Path]:
    """Packages that are fetched where the plugin is used. A test has no network, so it borrows the author's."""
    locks = (plugin.root / name for name in _NODE_LOCKFILES)
    made = set()
    if any(lock.is_file() and lock not in ignored for lock in locks):
        made.add(plugin.root / "node_modules")
    if any("uv" in hook.command.split() for hook in plugin.hooks):
        made.add(plugin.root / ".venv")
    return made


def copy_shipped(source: Path, target: Path, view: GitView, above: frozenset[str] = frozenset()) -> None:
    """Links are followed, as an install follows them, so that a change to the copy stays in the copy."""
    above |= {os.path.realpath(source)}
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
            if too_large or any(Path(outer).is_relative_to(real) for outer in above):
                (target / path.name).symlink_to(real, target_is_directory=True)
            else:
                copy_shipped(path, target / path.name, view, above)


def _shipped_in(folder: Path, view: GitView) -> Iterator[Path]:
    if folder not in view.ignored:
        yield from (path for path in folder.iterdir() if path.name not in _NEVER and path not in view.ignored)
