"""The only writer.

Every new content is first staged beside a journal, so a full disk stops a run before anything has changed. From then
on there are only renames, and a run that was killed among them is finished by the next one.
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

from plugsmith.cache import cache_folder
from plugsmith.errors import UserError
from plugsmith.sync.files import Change, digest, read, resolve_inside

STAGE = ".plugsmith-staging"
_JOURNAL = "journal.json"


@contextlib.contextmanager
def locked(base: Path) -> Iterator[None]:
    """Wait until no other command writes below `base`."""
    if sys.platform == "win32":  # which cannot lock a folder
        from filelock import FileLock

        with FileLock(cache_folder() / "locks" / digest(os.fsencode(base))):
            yield
    else:
        import fcntl

        descriptor = os.open(next(folder for folder in (base, *base.parents) if folder.is_dir()), os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)


def apply(base: Path, changes: Sequence[Change], request: str) -> None:
    """Carry out the changes, in order. `request` lets a repeated command recognise its own interrupted run."""
    writes = [change for change in changes if change.is_write]
    if not writes:
        return
    targets = [resolve_inside(base, change.path) for change in writes]
    for target in (*targets, base / STAGE):
        _check_writable(target)
    missing = [folder for folder in (base, *base.parents) if not folder.exists()]
    stage = base / STAGE
    try:
        stage.mkdir(parents=True)
        steps = [
            _stage(stage / str(number), *pair, base) for number, pair in enumerate(zip(writes, targets, strict=True))
        ]
        (stage / "draft").write_text(json.dumps({"request": digest(os.fsencode(request)), "steps": steps}))
        (stage / "draft").replace(stage / _JOURNAL)
    except BaseException as error:
        shutil.rmtree(stage, ignore_errors=True)
        for folder in missing:
            with contextlib.suppress(OSError):
                folder.rmdir()
        if isinstance(error, OSError):
            what = f"cannot be written: {error.strerror}. Nothing was changed."
            raise UserError(what, where=str(base), fix="Free some space or allow writing, then try again.") from None
        raise
    try:
        finish_staged(base)
    except KeyboardInterrupt:
        finish_staged(base)
        raise


def finish_staged(base: Path, request: str = "") -> bool:
    """Complete the run that was staged in `base`; true if it was `request`. One that never got ready is dropped."""
    stage = base / STAGE
    if not stage.exists():
        return False
    same = False
    if content := read(resolve_inside(base, stage / _JOURNAL)):
        try:
            journal = json.loads(content)
            same = journal["request"] == digest(os.fsencode(request))
            for number, step in enumerate(journal["steps"]):
                _apply_step(
                    stage / str(number), resolve_inside(base, step["path"]), step["before"], step["remove"], base
                )
        except (ValueError, KeyError, TypeError):
            raise UserError("is damaged.", where=str(stage), fix="Delete this folder and run plugin-sync.") from None
    shutil.rmtree(stage)
    return same


def trial_copy(root: Path, changes: Sequence[Change], scratch: Path) -> Path:
    """A copy of `root` in `scratch`, as the changes would leave it."""
    copy = scratch.resolve() / root.name
    if root.exists():
        ignore = shutil.ignore_patterns(".git", "node_modules", ".venv", STAGE)
        shutil.copytree(root, copy, ignore=ignore, ignore_dangling_symlinks=True)
    own = [change for change in changes if change.path.is_relative_to(root)]
    apply(copy, [replace(change, path=copy / change.path.relative_to(root)) for change in own], "trial")
    return copy


def _check_writable(target: Path) -> None:
    folder = next(parent for parent in target.parents if parent.exists())
    if not folder.is_dir():
        raise UserError("is a file where a folder is needed.", where=str(folder), fix="Move it out of the way.")
    if not os.access(folder, os.W_OK | os.X_OK):
        what = "is read-only. Nothing was changed."
        raise UserError(what, where=str(folder), fix="Make the folder writable, then try again.")


def _stage(staged: Path, change: Change, target: Path, base: Path) -> dict[str, object]:
    if change.after is not None:
        staged.write_bytes(change.after)
        mode = stat.S_IMODE((staged if change.before is None else target).stat().st_mode)
        staged.chmod(mode | (mode & 0o444) >> 2 if change.executable else mode)
    before = None if change.before is None else digest(change.before)
    return {"path": target.relative_to(base).as_posix(), "before": before, "remove": change.after is None}


def _apply_step(staged: Path, target: Path, before: str | None, remove: bool, base: Path) -> None:
    found = read(target)
    if (None if found is None else digest(found)) != before:
        return  # done already, or edited since: the next plan treats that as any other edit
    if remove:
        target.unlink()
        for folder in target.parents:
            if folder == base or any(folder.iterdir()):
                break
            folder.rmdir()
    elif staged.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        staged.replace(target)
