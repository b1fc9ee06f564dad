"""Finds out whether a plugin's users would miss a change.

Claude Code serves an installed plugin from its cache until the version rises. A version counts as
"released" once somebody can have it: it has been committed, or it is installed on this machine.
A file is "shipped" if it matters to users, unlike a README or a test.
"""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from plugsmith import jsontext
from plugsmith.generate.project import Project
from plugsmith.git import changed_since, unignored_files
from plugsmith.host.installed import recorded_copies
from plugsmith.host.marketplace import CATALOG, read_marketplace
from plugsmith.host.other_agents import AGENTS
from plugsmith.host.plugin import MANIFEST, Plugin
from plugsmith.layout import LITTER, is_shipped
from plugsmith.sync.files import PlannedChange, digest, file_digest
from plugsmith.sync.history import recent_commits
from plugsmith.team.marketplace import workspace_of
from plugsmith.words import list_some


def release_notes(project: Project, changes: Sequence[PlannedChange]) -> list[str]:
    """Advise a new version if the command changes a shipped file of a released plugin."""
    reaches_users = any(each.is_write and _is_shipped(project, each.path) for each in changes)
    if reaches_users and is_released(project.plugin, _version(project)):
        return [_bump_advice(project)]
    return []


def hand_edit_notes(project: Project) -> list[str]:
    """Advise a new version if shipped files have been edited since the present one was released."""
    edited = edited_since_release(project)
    if not edited:
        return []
    verb = "has" if len(edited) == 1 else "have"
    return [f"{list_some(edited, 1)} {verb} changed since the release. {_bump_advice(project)}"]


def is_released(plugin: Plugin, version: object) -> bool:
    if not version:  # Claude Code then goes by the git commit.
        return False
    if _installed_copies(plugin.name, version):
        return True
    if not (plugin.root / MANIFEST).exists():  # The version stands in the marketplace's entry.
        return bool(recent_commits(workspace_of(plugin.root) / CATALOG))
    return _release_commit(plugin.root, version) is not None


def is_marketplace_released(top: Path) -> bool:
    """Say whether the marketplace has been committed, or one of its plugins is installed here."""
    suffix = "@" + read_marketplace(top).catalog["name"].text
    is_installed = any(key.endswith(suffix) for key in recorded_copies())
    return is_installed or bool(recent_commits(top / CATALOG))


def edited_since_release(project: Project) -> list[str]:
    """List the shipped files that differ from what users of the present version may have."""
    version = _version(project)
    if not version:
        return []
    paths: set[str] = set()
    commit = _release_commit(project.root, version)
    if commit:
        paths.update(changed_since(project.root, commit))
    for copy in _installed_copies(project.name, version):
        if copy.is_dir():
            paths.update(_differences(project, copy))
    shipped = [path for path in paths if is_shipped(path, project.own_files)]
    return sorted(path for path in shipped if not _is_litter(path))


def content_digest(project: Project, changes: Sequence[PlannedChange]) -> str:
    """Hash what users would get after the changes, apart from the version."""
    root = project.root
    contents: dict[Path, bytes | None] = {path: path.read_bytes() for path in _list_files(root)}
    contents |= {change.path: change.after for change in changes}
    manifests = {MANIFEST}.union(*(agent.manifests for agent in AGENTS.values()))
    hashes = []
    for path, content in contents.items():
        if content is None or not _is_shipped(project, path):
            continue
        if project.relative(path) in manifests:
            with contextlib.suppress(ValueError):  # A hand-written one may be broken.
                content = jsontext.remove(content.decode(), ("version",)).encode()
        hashes.append((project.relative(path), file_digest(path, content)))
    return digest(repr(sorted(hashes)).encode())


def _version(project: Project) -> object:
    return project.plugin.manifest["version"].value


def _bump_advice(project: Project) -> str:
    advice = f"Those who have {_version(project)} installed get this only when the version rises:"
    return f"{advice}\n  plugin-sync --bump"


def _release_commit(root: Path, version: object) -> str | None:
    """Find the first commit in which the manifest has this version."""
    for commit, content in reversed(recent_commits(root / MANIFEST).items()):
        if jsontext.object_in(content).get("version") == version:
            return commit
    return None


def _installed_copies(name: str, version: object) -> list[Path]:
    """List the folders in which Claude Code keeps this version of the plugin on this machine."""
    folders = []
    for key, copies in recorded_copies().items():
        for copy in copies:
            if key.partition("@")[0] == name and copy["version"].value == version:
                folders.append(Path(copy["installPath"].text))
    return folders


def _differences(project: Project, copy: Path) -> list[str]:
    """List the files that differ between the plugin and an installed copy of it."""
    different = []
    for path in _list_files(project.root):
        installed = copy / project.relative(path)
        ours = file_digest(path, path.read_bytes())
        if not installed.is_file() or file_digest(path, installed.read_bytes()) != ours:
            different.append(project.relative(path))
    # The copy gains files of its own in use, so only a missing skill or agent counts as deleted.
    for folder in "skills", "commands", "agents":
        for installed in (copy / folder).rglob("*.md"):
            relative = installed.relative_to(copy).as_posix()
            if not (project.root / relative).exists():
                different.append(relative)
    return different


def _is_litter(relative: str) -> bool:
    """Say whether a tool has left this file, where no .gitignore keeps it out."""
    return any(name in LITTER for name in relative.split("/"))


def _list_files(root: Path) -> list[Path]:
    """List the plugin's files. In a repository, those that git ignores are left out."""
    if not root.exists():
        return []
    paths = unignored_files(root)
    if not paths:
        paths = [path for path in root.rglob("*") if not {".git", "__pycache__"} & set(path.parts)]
    return [path for path in paths if path.is_file()]


def _is_shipped(project: Project, path: Path) -> bool:
    if not path.is_relative_to(project.root):
        return False
    return is_shipped(project.relative(path), project.own_files)
