"""Writes changes to the disk, so that either all of them are made or none is.

Each new file is first written into a staging folder, with a journal that says where it belongs. A
full disk therefore stops a command before anything has changed. After that there are only renames,
and if the command is killed among them, the next one finishes them from the journal.
"""

import contextlib
import json
import os
import shutil
import stat
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypedDict

from plugsmith.cache import cache_folder
from plugsmith.errors import UserError
from plugsmith.sync.files import PlannedChange, digest, read, resolve_inside

STAGE = ".plugsmith-staging"
_JOURNAL = "journal.json"


class _Step(TypedDict):
    """One line of the journal. The new content of step number N is the staged file named N."""

    path: str
    before: str | None  # the digest of the file that it replaces
    remove: bool


@contextlib.contextmanager
def locked(base: Path) -> Iterator[None]:
    """Wait until no other command writes below `base`."""
    if sys.platform == "win32":  # which cannot lock a folder
        from filelock import FileLock

        with FileLock(cache_folder() / "locks" / digest(os.fsencode(base))):
            yield
    else:
        import fcntl

        nearest = next(folder for folder in (base, *base.parents) if folder.is_dir())
        descriptor = os.open(nearest, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)


def apply(base: Path, changes: Sequence[PlannedChange], request: str) -> None:
    """Make the changes below `base`, in order.

    `request` describes the command, so that its repetition can recognise an interrupted run.
    """
    writes = []
    for change in changes:
        if change.is_write:
            writes.append(replace(change, path=resolve_inside(base, change.path)))
    if not writes:
        return
    for change in writes:
        _check_writable(change.path)
    _check_writable(base / STAGE)
    _stage_or_undo(base, writes, request)
    try:
        finish_staged(base)
    except KeyboardInterrupt:
        finish_staged(base)
        raise


def finish_staged(base: Path, request: str = "") -> bool:
    """Move the files that are staged in `base` into place, and say whether `request` staged them.

    Without a journal the staging was cut short, so its files are dropped.
    """
    stage = base / STAGE
    if not stage.exists():
        return False
    is_same_request = False
    content = read(resolve_inside(base, stage / _JOURNAL))
    if content:
        try:
            journal = json.loads(content)
            is_same_request = journal["request"] == _request_digest(request)
            for number, step in enumerate(journal["steps"]):
                _apply_step(base, step, staged=stage / str(number))
        except (ValueError, KeyError, TypeError):
            fix = "Delete this folder and run plugin-sync."
            raise UserError("is damaged.", where=str(stage), fix=fix) from None
    shutil.rmtree(stage)
    return is_same_request


def trial_copy(root: Path, changes: Sequence[PlannedChange], scratch: Path) -> Path:
    """Copy `root` into `scratch`, make the changes in the copy, and return its path."""
    copy = scratch.resolve() / root.name
    if root.exists():
        ignore = shutil.ignore_patterns(".git", "node_modules", ".venv", STAGE)
        shutil.copytree(root, copy, ignore=ignore, ignore_dangling_symlinks=True)
    moved = []
    for change in changes:
        if change.path.is_relative_to(root):
            moved.append(replace(change, path=copy / change.path.relative_to(root)))
    apply(copy, moved, "trial")
    return copy


def _check_writable(target: Path) -> None:
    folder = next(parent for parent in target.parents if parent.exists())
    if not folder.is_dir():
        raise UserError("is a file where a folder is needed.", where=str(folder), fix="Move it out of the way.")
    if not os.access(folder, os.W_OK | os.X_OK):
        what = "is read-only. Nothing was changed."
        raise UserError(what, where=str(folder), fix="Make the folder writable, then try again.")


def _request_digest(request: str) -> str:
    """The request may hold text that the locale cannot encode, and bytes that are no text."""
    return digest(request.encode("utf-8", "surrogateescape"))


def _stage_or_undo(base: Path, writes: list[PlannedChange], request: str) -> None:
    """Write the staging folder and its journal. After a failure, nothing of them is left."""
    new_folders = [folder for folder in (base, *base.parents) if not folder.exists()]
    stage = base / STAGE
    try:
        stage.mkdir(parents=True)
        steps = [_stage_file(base, each, stage / str(number)) for number, each in enumerate(writes)]
        journal = {"request": _request_digest(request), "steps": steps}
        (stage / "draft").write_text(json.dumps(journal))
        (stage / "draft").replace(stage / _JOURNAL)
    except BaseException as error:
        shutil.rmtree(stage, ignore_errors=True)
        for folder in new_folders:
            with contextlib.suppress(OSError):
                folder.rmdir()
        if isinstance(error, OSError):
            what = f"cannot be written: {error.strerror}. Nothing was changed."
            fix = "Free some space or allow writing, then try again."
            raise UserError(what, where=str(base), fix=fix) from None
        raise


def _stage_file(base: Path, change: PlannedChange, staged: Path) -> _Step:
    if change.after is not None:
        staged.write_bytes(change.after)
        # A file that is replaced keeps its permissions.
        model = staged if change.before is None else change.path
        mode = stat.S_IMODE(model.stat().st_mode)
        if change.executable:
            mode |= (mode & 0o444) >> 2  # whoever may read it may run it
        staged.chmod(mode)
    return {
        "path": change.path.relative_to(base).as_posix(),
        "before": _digest_or_none(change.before),
        "remove": change.after is None,
    }


def _apply_step(base: Path, step: _Step, staged: Path) -> None:
    target = resolve_inside(base, step["path"])
    if _digest_or_none(read(target)) != step["before"]:
        return  # The step is done already, or the user has edited the file since.
    if step["remove"]:
        target.unlink()
        for folder in target.parents:
            if folder == base or any(folder.iterdir()):
                break
            folder.rmdir()
    elif staged.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        staged.replace(target)


def _digest_or_none(content: bytes | None) -> str | None:
    return None if content is None else digest(content)
