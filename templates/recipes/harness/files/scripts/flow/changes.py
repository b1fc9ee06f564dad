"""What a sprint has really changed, whatever the generator says it has."""

from __future__ import annotations

import contextlib
import re
import shutil
from dataclasses import dataclass, field

from .snapshots import FOLDER, Snapshots, Unavailable
from .state import Sprint
from .text import bullets, fenced, one_line, printable
from .tokens import without_tokens
from .trail import Trail

_MAX_CHARACTERS = 100_000
_MAX_FOR_ONE_FILE = 30_000
_MAX_LISTED = 500
# These are listed but not quoted, because the diff goes to a model and into a folder that people commit.
_SECRET_FILES = (
    *(".env", ".env.*", "*.env", ".envrc", ".dev.vars", ".npmrc", ".pypirc", ".netrc", ".pgpass"),
    *("*.pem", "*.key", "*.p12", "*.pfx", "id_rsa", "id_ecdsa", "id_ed25519", "*.tfvars", "*.tfstate*"),
    *("credentials", "credentials.json", "secrets.json", "secrets.yaml", "secrets.yml", "secrets.toml"),
)


@dataclass(frozen=True)
class Changes:
    text: str  # Markdown, for the evaluator
    files: list[str] = field(default_factory=list)


def mark_start(trail: Trail, sprint: Sprint) -> None:
    """Remember the project as it is before the sprint. If that fails, `changes_of` says so."""
    with contextlib.suppress(Unavailable):
        snapshots = Snapshots(trail.project, trail.path(FOLDER))
        sprint.start_commit = snapshots.find("HEAD")
        sprint.start_snapshot = snapshots.take()


def forget_snapshots(trail: Trail) -> None:
    shutil.rmtree(trail.path(FOLDER), ignore_errors=True)


def changes_of(trail: Trail, sprint: Sprint) -> Changes:
    try:
        snapshots = Snapshots(trail.project, trail.path(FOLDER))
        before, lead = _start_of(sprint, snapshots)
        after = snapshots.take()
        counts = snapshots.compare(before, after, ["--numstat", "-z"])
        # Without --text, a line in .gitattributes could hide a file's changes.
        secrets = [f"**/{name}" for name in _SECRET_FILES]
        patch = snapshots.compare(before, after, ["--patch", "--text"], secrets)
    except Unavailable as cause:
        return Changes(f"NO DIFF: {cause}. The list of files is only the generator's word, so read the tests too.")
    rows = [row.split("\t", 2) for row in counts.split("\0") if row][:_MAX_LISTED]
    if not rows:
        return Changes(f"{lead}\n\nNo file has changed.")
    listed = [
        f"{one_line(path)}: " + ("binary" if added == "-" else f"+{added} -{removed}") for added, removed, path in rows
    ]
    if (more := counts.count("\0") - len(rows)) > 0:
        listed.append(f"and {more} more files")
    note = "Files that may hold secrets are listed and not quoted."
    text = "\n\n".join([f"{lead} {note}", bullets(listed), _within_limits(without_tokens(patch))])
    return Changes(text, [one_line(path) for _, _, path in rows])


def _start_of(sprint: Sprint, snapshots: Snapshots) -> tuple[str, str]:
    """A run that was begun on another machine, or by an earlier release, has no snapshot here."""
    if sprint.start_snapshot and snapshots.find(sprint.start_snapshot):
        return sprint.start_snapshot, "Everything that has changed since the sprint began."
    for name in filter(None, (sprint.start_commit, "HEAD")):
        if commit := snapshots.find(name):
            caveat = "so this may include other work, and lack what was committed before it"
            return commit, f"The changes since commit {commit[:12]}. The sprint's start has no snapshot here, {caveat}."
    raise Unavailable("the sprint's start has no snapshot here, and there is no commit to compare with")


def _within_limits(patch: str) -> str:
    """The shortest first, so that a huge lock file cannot crowd out an emptied test."""
    parts = sorted((_shortened(part) for part in re.split(r"(?m)^(?=diff --git )", patch) if part), key=len)
    kept, room = [], _MAX_CHARACTERS
    for part in parts:
        room -= len(part)
        if room >= 0:
            kept.append(part)
    text = fenced(printable("".join(kept)))
    if len(kept) < len(parts):
        text += f"\n\nThere is no room for the {len(parts) - len(kept)} longest diffs. Read those files."
    return text


def _shortened(part: str) -> str:
    if "\0" in part:
        return part.partition("\n")[0] + "\n[binary]\n"
    if len(part) <= _MAX_FOR_ONE_FILE:
        return part
    return f"{part[:_MAX_FOR_ONE_FILE]}\n[{len(part) - _MAX_FOR_ONE_FILE} characters left out; read the file]\n"
