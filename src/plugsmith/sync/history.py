"""Asks git about earlier versions of a plugin's files. Outside a repository, there are none."""

import io
import os
from collections.abc import Iterable
from pathlib import Path

from plugsmith.errors import UserError
from plugsmith.git import ask_git, git, is_in_repository
from plugsmith.layout import LOCK
from plugsmith.sync.conflicts import all_sides, conflict_sides
from plugsmith.sync.files import file_digest, read
from plugsmith.sync.lock import Lock, NewerLock, Release, parse_lock

# Each of these names the incoming commit, and exists only until git has finished that operation.
_INCOMING = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD")
_RECENT = 30  # how many versions of a file are looked at


def last_committed_lock(root: Path) -> Lock | None:
    """Find a deleted lock in git. One that a newer plugsmith wrote is still an error."""
    commits = _ask_words(root, "log", "-1", "--diff-filter=AM", "--format=%H", "--", LOCK)
    for content in _versions(root / LOCK, commits):
        try:
            return parse_lock(content, root)
        except NewerLock:
            raise
        except UserError:
            pass
    return None


def recorded_releases(root: Path) -> list[Release]:
    """List the releases in the lock and its recent versions, also those of merged branches."""
    log = ("log", "--full-history", f"-{_RECENT}", "--format=%H", "--ignore-missing")
    commits = _ask_words(root, *log, "HEAD", "MERGE_HEAD", "--", LOCK)
    contents = [*all_sides(read(root / LOCK) or b""), *_versions(root / LOCK, commits)]
    releases = []
    for content in dict.fromkeys(contents):
        try:
            release = parse_lock(content, root).release
        except UserError:  # It was committed with its conflict markers.
            continue
        if release:
            releases.append(release)
    return releases


def made_by_merge(path: Path, content: bytes) -> bool:
    """Say whether git put this content together from committed versions of the file.

    If so, all of it is in the history, and replacing it loses nothing.
    Content with conflict markers is taken for such a merge without asking git.
    """
    if conflict_sides(content):
        return True
    versions = merged_versions(path)
    if len(set(versions)) < 2:
        return False
    committed = {_strip_json_layout(line) for line in _lines_of(versions)}
    return all(_strip_json_layout(line) in committed for line in content.splitlines())


def merged_versions(path: Path) -> list[bytes]:
    """Read the file from each side of the merge that is under way, or that last changed it."""
    return _versions(path, _merged_commits(path))


def is_merge_of_seeds(root: Path, relative: str, content: bytes) -> bool:
    """Say whether git put a seeded file together from versions that nobody had edited."""
    commits = _merged_commits(root / relative)
    versions = _versions(root / relative, commits)
    if len(commits) < 2 or not versions:
        return False
    try:
        locks = [parse_lock(each, root) for each in _versions(root / LOCK, commits)]
    except UserError:
        return False
    recorded = {lock.seeded.get(relative) for lock in locks}
    if not all(file_digest(relative, each) in recorded for each in versions):
        return False
    if not _lines_of(all_sides(content)) <= _lines_of(versions):
        return False
    if conflict_sides(content):
        return True
    is_edited_since = git("-C", root, "diff", "--quiet", "--", relative).returncode != 0
    return not is_edited_since


def recent_versions(path: Path) -> list[bytes]:
    """Read the file from the last commits that changed it, the latest first."""
    return list(recent_commits(path).values())


def recent_commits(path: Path) -> dict[str, bytes]:
    """Map the last commits that changed the file to its content in each, the latest first."""
    commits = _ask_words(path.parent, "log", f"-{_RECENT}", "--format=%H", "--", path.name)
    return _contents_by_commit(path, commits)


def _lines_of(contents: Iterable[bytes]) -> set[bytes]:
    return {line for content in contents for line in content.splitlines()}


def _strip_json_layout(line: bytes) -> bytes:
    return line.strip().removesuffix(b",")


def _merged_commits(path: Path) -> list[str]:
    """Name the two sides of the merge that is under way, or of the one that last changed the file."""
    incoming = _ask_words(path.parent, "rev-list", "--no-walk", "--ignore-missing", *_INCOMING)
    if incoming:
        return ["HEAD", *incoming]
    return _ask_words(path.parent, "log", "-1", "--format=%P", "--", path.name)


def _versions(path: Path, commits: list[str]) -> list[bytes]:
    return list(_contents_by_commit(path, commits).values())


def _contents_by_commit(path: Path, commits: list[str]) -> dict[str, bytes]:
    """Read the file from each of the commits that has it, with one git process."""
    if not commits:
        return {}
    names = "".join(f"{commit}:./{path.name}\n" for commit in commits)
    done = git("-C", path.parent, "cat-file", "--batch", stdin=os.fsencode(names))
    output = io.BytesIO(done.stdout)
    contents = {}
    for commit in commits:
        # The header ends with the file's size, or with "missing".
        size = output.readline().strip().rpartition(b" ")[2]
        if size.isdigit():
            contents[commit] = output.read(int(size))
            output.readline()
    return contents


def _ask_words(folder: Path, *args: str) -> list[str]:
    """Split git's answer into words. Outside a repository, git is not even started."""
    if not is_in_repository(folder):
        return []
    return ask_git("-C", folder, *args).split()
