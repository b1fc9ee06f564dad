"""Makes the diff of a sprint for the evaluator, so that it need not trust the generator's list of files."""

from __future__ import annotations

import contextlib
import re
import shutil
from dataclasses import dataclass, field

from .snapshots import FOLDER, GitError, Snapshots
from .state import Sprint
from .text import bullets, fenced, one_line, printable
from .tokens import mask_tokens
from .trail import Trail

_MAX_CHARACTERS = 100_000
_MAX_CHARACTERS_FOR_ONE_FILE = 30_000
_MAX_LISTED_FILES = 500
# These are listed but not quoted: the diff goes to a model, and into a folder that people commit.
_SECRET_FILES = (
    *(".env", ".env.*", "*.env", ".envrc", ".dev.vars"),
    *(".npmrc", ".pypirc", ".netrc", ".pgpass"),
    *("*.pem", "*.key", "*.p12", "*.pfx", "id_rsa", "id_ecdsa", "id_ed25519"),
    *("*.tfvars", "*.tfstate*"),
    *("credentials", "credentials.json"),
    *("secrets.json", "secrets.yaml", "secrets.yml", "secrets.toml"),
)
_START_OF_A_FILES_DIFF = re.compile(r"^(?=diff --git )", re.MULTILINE)


@dataclass(frozen=True)
class Changes:
    text: str  # Markdown, for the evaluator
    files: list[str] = field(default_factory=list)


def record_start(trail: Trail, sprint: Sprint) -> None:
    """Take a snapshot of the project before the sprint. If git fails, `find_changes` reports it."""
    with contextlib.suppress(GitError):
        snapshots = Snapshots(trail.project, trail.path(FOLDER))
        sprint.start_commit = snapshots.find("HEAD")
        sprint.start_snapshot = snapshots.take()


def delete_snapshots(trail: Trail) -> None:
    shutil.rmtree(trail.path(FOLDER), ignore_errors=True)


def find_changes(trail: Trail, sprint: Sprint) -> Changes:
    secret_globs = [f"**/{name}" for name in _SECRET_FILES]
    try:
        snapshots = Snapshots(trail.project, trail.path(FOLDER))
        before, lead = _find_start(sprint, snapshots)
        after = snapshots.take()
        numstat = snapshots.compare(before, after, ["--numstat", "-z"])
        # Without --text, a line in .gitattributes could hide a file's changes.
        patch = snapshots.compare(before, after, ["--patch", "--text"], exclude=secret_globs)
    except GitError as error:
        advice = "The list of files is only the generator's word, so read the tests too."
        return Changes(f"NO DIFF: {error}. {advice}")

    line_counts = _parse_numstat(numstat)
    if not line_counts:
        return Changes(f"{lead}\n\nNo file has changed.")
    files = list(line_counts)[:_MAX_LISTED_FILES]
    listing = [f"{path}: {line_counts[path]}" for path in files]
    if len(line_counts) > len(files):
        listing.append(f"and {len(line_counts) - len(files)} more files")
    paragraphs = [
        f"{lead} Files that may hold secrets are listed and not quoted.",
        bullets(listing),
        _quote_patch(mask_tokens(patch)),
    ]
    return Changes("\n\n".join(paragraphs), files)


def _find_start(sprint: Sprint, snapshots: Snapshots) -> tuple[str, str]:
    """Return the snapshot or commit at which the diff starts, and a sentence that explains it."""
    if sprint.start_snapshot and snapshots.find(sprint.start_snapshot):
        return sprint.start_snapshot, "Everything that has changed since the sprint began."
    # The run was begun on another machine, or by a release that took no snapshots.
    commit = sprint.start_commit and snapshots.find(sprint.start_commit)
    commit = commit or snapshots.find("HEAD")
    if not commit:
        raise GitError("the sprint's start has no snapshot here, and there is no commit to compare with")
    return commit, (
        f"The changes since commit {commit[:12]}. The sprint's start has no snapshot here, "
        "so this may include other work, and lack what was committed before it."
    )


def _parse_numstat(numstat: str) -> dict[str, str]:
    """Return the size of each file's change, such as {"a.py": "+3 -1", "a.png": "binary"}."""
    sizes = {}
    for row in numstat.split("\0")[:-1]:
        added, removed, path = row.split("\t", 2)
        sizes[one_line(path)] = "binary" if added == "-" else f"+{added} -{removed}"
    return sizes


def _quote_patch(patch: str) -> str:
    """Quote as many files' diffs as fit.

    The shortest come first, so that a huge lock file cannot crowd out an emptied test.
    """
    diffs = [_shorten(diff) for diff in _START_OF_A_FILES_DIFF.split(patch) if diff]
    quoted = []
    room = _MAX_CHARACTERS
    for diff in sorted(diffs, key=len):
        if len(diff) > room:
            break
        quoted.append(diff)
        room -= len(diff)
    text = fenced(printable("".join(quoted)))
    omitted = len(diffs) - len(quoted)
    if omitted:
        text += f"\n\nThere is no room for the {omitted} longest diffs. Read those files."
    return text


def _shorten(diff: str) -> str:
    if "\0" in diff:
        header = diff.partition("\n")[0]
        return f"{header}\n[binary]\n"
    excess = len(diff) - _MAX_CHARACTERS_FOR_ONE_FILE
    if excess <= 0:
        return diff
    return f"{diff[:-excess]}\n[{excess} characters left out; read the file]\n"
