"""What git remembers of a plugin's files. Outside a repository, that is nothing."""

import io
import os
from pathlib import Path

from plugsmith.errors import UserError
from plugsmith.git import ask_git, git
from plugsmith.layout import LOCK
from plugsmith.sync.conflicts import conflict_sides
from plugsmith.sync.files import file_digest, read
from plugsmith.sync.lock import Lock, NewerLock, Release, parse_lock

_INCOMING = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD")  # each exists only while git is at that work
_RECENT = 30  # versions of a file


def last_committed_lock(root: Path) -> Lock | None:
    """For a lock that has gone missing. One from a newer plugsmith is still an error."""
    if not _in_repository(root):
        return None
    commits = ask_git("-C", root, "log", "-1", "--diff-filter=AM", "--format=%H", "--", LOCK).split()
    for content in _versions(root / LOCK, commits):
        try:
            return parse_lock(content, root)
        except NewerLock:
            raise
        except UserError:
            pass
    return None


def recorded_releases(root: Path) -> list[Release]:
    """The releases in the lock and in its recent versions, on every branch that has been merged or is being merged."""
    current = read(root / LOCK) or b""
    contents = list(conflict_sides(current) or [current])
    if _in_repository(root):
        log = ("log", "--full-history", f"-{_RECENT}", "--format=%H", "--ignore-missing", "HEAD", "MERGE_HEAD")
        contents += _versions(root / LOCK, ask_git("-C", root, *log, "--", LOCK).split())
    releases = []
    for content in dict.fromkeys(contents):
        try:
            releases.append(parse_lock(content, root).release)
        except UserError:  # a version that was committed with its conflict
            continue
    return [release for release in releases if release]


def made_by_merge(path: Path, content: bytes) -> bool:
    """Whether git has put this content together from committed versions of the file, so that none of it can be lost."""
    if conflict_sides(content):
        return True
    if not _in_repository(path.parent):
        return False
    versions = _versions(path, _merged_commits(path))
    known = {_bare(line) for version in versions for line in version.splitlines()}
    return len(set(versions)) > 1 and all(_bare(line) in known for line in content.splitlines())


def merged_versions(path: Path) -> list[bytes]:
    """The file on each side of the merge that is under way, or of the one that last changed it."""
    return _versions(path, _merged_commits(path)) if _in_repository(path.parent) else []


def is_merge_of_seeds(root: Path, relative: str, content: bytes) -> bool:
    """Whether git has put a seeded file together from versions that were each just as plugsmith wrote them."""
    path = root / relative
    if not _in_repository(root):
        return False
    commits = _merged_commits(path)
    versions = _versions(path, commits)
    if len(commits) < 2 or not versions:
        return False
    try:
        recorded = {parse_lock(lock, root).seeded.get(relative) for lock in _versions(root / LOCK, commits)}
    except UserError:
        return False
    known = {line for version in versions for line in version.splitlines()}
    lines = {line for side in conflict_sides(content) or [content] for line in side.splitlines()}
    is_untouched = conflict_sides(content) or git("-C", root, "diff", "--quiet", "--", relative).returncode == 0
    return bool(is_untouched) and lines <= known and all(file_digest(relative, each) in recorded for each in versions)


def recent_versions(path: Path) -> list[bytes]:
    """The file in the last commits that changed it, the latest first."""
    if not _in_repository(path.parent):
        return []
    return _versions(path, ask_git("-C", path.parent, "log", f"-{_RECENT}", "--format=%H", "--", path.name).split())


def _bare(line: bytes) -> bytes:
    return line.strip().removesuffix(b",")


def _merged_commits(path: Path) -> list[str]:
    """The two sides of the merge that is under way, or of the one that last changed the file."""
    incoming = ask_git("-C", path.parent, "rev-list", "--no-walk", "--ignore-missing", *_INCOMING).split()
    if incoming:
        return ["HEAD", *incoming]
    return ask_git("-C", path.parent, "log", "-1", "--format=%P", "--", path.name).split()


def _versions(path: Path, commits: list[str]) -> list[bytes]:
    """The file's content in each of the commits that has it."""
    if not commits:
        return []
    names = "".join(f"{commit}:./{path.name}\n" for commit in commits)
    output = io.BytesIO(git("-C", path.parent, "cat-file", "--batch", stdin=os.fsencode(names)).stdout)
    contents = []
    while header := output.readline().split():
        if header[-1].isdigit():  # the size; otherwise the header says "missing"
            contents.append(output.read(int(header[-1]) + 1)[:-1])
    return contents


def _in_repository(folder: Path) -> bool:
    return any(os.path.lexists(each / ".git") for each in (folder, *folder.parents))
