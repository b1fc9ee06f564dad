"""The host serves an installed plugin from its cache until the version rises."""

import contextlib
import os
import re
from collections.abc import Sequence
from pathlib import Path

from plugsmith import jsontext
from plugsmith.errors import UserError, shown
from plugsmith.generate.project import Project
from plugsmith.git import git
from plugsmith.host.installed import recorded_copies
from plugsmith.host.marketplace import CATALOG
from plugsmith.host.other_agents import AGENTS
from plugsmith.host.plugin import MANIFEST
from plugsmith.layout import is_shipped
from plugsmith.sync.conflicts import conflict_sides, edit_sides
from plugsmith.sync.files import Change, digest, file_digest, json_text, read
from plugsmith.sync.history import recent_versions, recorded_releases
from plugsmith.sync.lock import Lock
from plugsmith.team.listing import follow_manifest


def release_notes(project: Project, changes: Sequence[Change]) -> list[str]:
    version = project.plugin.manifest["version"].value
    reaches_users = any(change.is_write and _is_shipped(project, change.path) for change in changes)
    if version and reaches_users and _is_released(project, version):
        return [f"Those who have {version} installed get this only when the version rises:\n  plugin-sync --bump"]
    return []


def _is_released(project: Project, version: object) -> bool:
    """Whether anybody can have this version: it has been committed, or it is installed on this machine."""
    path = project.root / MANIFEST
    if not path.exists():  # the version is in a marketplace's entry, which is there to be installed
        return True
    for key, copies in recorded_copies().items():
        if key.partition("@")[0] == project.name and any(copy["version"].value == version for copy in copies):
            return True
    return any(_version_in(content, path) == version for content in recent_versions(path))


def _version_in(manifest: bytes, path: Path) -> object:
    try:
        data = jsontext.parse(json_text(manifest, path)).value
    except UserError:  # it was committed broken
        return None
    return data.get("version") if isinstance(data, dict) else None


def content_digest(project: Project, changes: Sequence[Change]) -> str:
    """A hash of what users would get after the changes, the version aside."""
    root = project.root
    contents: dict[Path, bytes | None] = {path: path.read_bytes() for path in _files(root) if path.is_file()}
    contents |= {change.path: change.after for change in changes}
    for name in (MANIFEST, *(each for agent in AGENTS.values() for each in agent.manifests)):
        if manifest := contents.get(root / name):
            with contextlib.suppress(ValueError):  # another agent's may be its author's, and broken
                contents[root / name] = jsontext.remove(manifest.decode(), ("version",)).encode()
    hashes = [
        (path.relative_to(root).as_posix(), file_digest(path, content))
        for path, content in contents.items()
        if content is not None and _is_shipped(project, path)
    ]
    return digest(repr(sorted(hashes)).encode())


def with_listing(project: Project, changes: list[Change], lock: Lock) -> tuple[list[Change], Lock]:
    """The changes and the lock, once the plugin's entry in its marketplace follows the manifest."""
    written = {change.path: change.after for change in changes if change.is_write}
    path, manifest_path = project.workspace / CATALOG, project.root / MANIFEST
    catalog = written.get(path) or read(path)
    manifest = project.plugin.manifest.value
    if content := written.get(manifest_path):
        manifest = jsontext.parse(json_text(content, manifest_path)).value
    if (
        catalog is None
        or not isinstance(manifest, dict)
        or (project.workspace == project.root and CATALOG in lock.managed)
    ):
        return changes, lock
    after, listing = follow_manifest(catalog, manifest, lock.listing, project.workspace, project.root)
    if after != catalog:
        changes = [*(change for change in changes if change.path != path), Change(path, read(path), after)]
    return changes, lock.model_copy(update={"listing": listing})


def competing_versions(root: Path) -> list[str]:
    """The versions of the two sides of a merge, the higher last, if plugsmith gave the manifest both."""
    sides = conflict_sides(read(root / MANIFEST) or b"")
    if not sides:
        return []
    try:
        versions = {str(jsontext.parse(json_text(side, root / MANIFEST)).value.get("version")) for side in sides}
    except UserError:  # the plan says what to do about such a conflict
        return []
    if len(versions) < 2 or not versions <= {release.version for release in recorded_releases(root)}:
        return []
    return sorted(versions, key=lambda version: [int(number) for number in re.findall(r"\d{1,18}", version)])


def manifest_with_version(root: Path, version: str) -> str:
    def put(side: bytes) -> bytes:
        return jsontext.put(json_text(side, root / MANIFEST), ("version",), version).encode()

    return edit_sides((root / MANIFEST).read_bytes(), put).decode()


def next_version(root: Path, version: object, level: str = "patch") -> str:
    """A patch raises the last number: 1.2.9 gives 1.2.10, and 2.0.0-rc.1 gives 2.0.0-rc.2."""
    if level != "patch":
        return _next_series(root, version, level)
    found = re.fullmatch(r"(.*?)(\d{1,18})(\+.*)?", version) if isinstance(version, str) else None
    if not found:
        fix = "Raise the version by hand, or write one such as 1.0.0."
        raise UserError(f"the version {version} ends in no number to raise.", where=shown(root / MANIFEST), fix=fix)
    return f"{found[1]}{int(found[2]) + 1}"


def _next_series(root: Path, version: object, level: str) -> str:
    """A minor bump of 1.2.9 gives 1.3.0, and so does one of its pre-release 1.3.0-rc.1."""
    found = re.fullmatch(r"(v?)(\d{1,18}(?:\.\d{1,18})+)(-[^+]+)?(\+.*)?", str(version))
    if not found:
        fix = "Raise the version by hand, or write one such as 1.0.0."
        raise UserError(f"the version {version} has no {level} number to raise.", where=shown(root / MANIFEST), fix=fix)
    numbers = [int(number) for number in found[2].split(".")]
    length = 1 if level == "major" else 2
    kept, zeroed = numbers[:length], numbers[length:]
    if not found[3] or any(zeroed):
        kept[-1] += 1
    return found[1] + ".".join(map(str, kept + [0] * len(zeroed)))


def _files(root: Path) -> list[Path]:
    """In a repository, those that git would commit."""
    if not root.exists():
        return []
    listed = git("-C", root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    if listed.returncode or not listed.stdout:
        return [path for path in root.rglob("*") if not {".git", "__pycache__"} & set(path.parts)]
    return [root / os.fsdecode(name) for name in listed.stdout.split(b"\0") if name]


def _is_shipped(project: Project, path: Path) -> bool:
    root = project.root
    return path.is_relative_to(root) and is_shipped(path.relative_to(root).as_posix(), project.own_files)
