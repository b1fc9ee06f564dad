"""Decides what becomes of each file, from what is wanted, what is on the disk, and the lock.

Nothing here touches the disk. `files.py` defines managed, seeded and shared files.
"""

import contextlib
from collections.abc import Mapping
from pathlib import Path

from plugsmith import jsontext
from plugsmith.errors import UserError, shown
from plugsmith.host.events import EVENTS
from plugsmith.host.plugin import MANIFEST
from plugsmith.sync.conflicts import conflict_sides
from plugsmith.sync.files import File, PlannedChange, Shared, Wanted, file_digest, is_recorded, json_text
from plugsmith.sync.lock import Lock, RecordedEntry
from plugsmith.sync.merge import MergeResult, NotAnObjectError, merge, record


def paths_needed(wanted: Wanted, lock: Lock) -> set[str]:
    """List the paths whose present content `plan` must be given."""
    return {*wanted.managed, *wanted.seeded, *wanted.shared, *lock.managed, *lock.shared}


def plan(root: Path, wanted: Wanted, disk: Mapping[str, bytes | None], lock: Lock) -> tuple[list[PlannedChange], Lock]:
    """Return the changes and the new lock.

    A file is written before those that refer to it, and is removed after them.
    """
    # A file that is no longer managed but still rendered is the user's from now on.
    seeded = {path: known for path, known in lock.managed.items() if path in wanted.seeded}
    seeded |= lock.seeded
    changes = []
    for path, file in sorted(wanted.seeded.items()):
        if path not in seeded:
            seeded[path] = file_digest(path, file.content)
            changes.append(_plan_seeded(root / path, file, disk[path]))
    for path, file in sorted(wanted.managed.items()):
        known = lock.managed.get(path) or seeded.get(path)
        seeded.pop(path, None)
        changes += _plan_managed(root / path, file, disk[path], known)
    for path in sorted({*wanted.shared, *lock.shared}, reverse=True):
        shared = wanted.shared.get(path, Shared([]))
        changes += _plan_shared(root / path, shared, disk[path], lock.shared.get(path, []))
    for path in sorted(lock.managed.keys() - wanted.managed.keys() - seeded.keys()):
        found = disk[path]
        if found is not None:
            is_edited = not is_recorded(path, found, lock.managed[path])
            changes.append(PlannedChange(root / path, found, None, conflict=is_edited))
    return changes, _next_lock(lock, wanted, seeded)


def _next_lock(lock: Lock, wanted: Wanted, seeded: dict[str, str]) -> Lock:
    managed = {path: file_digest(path, file.content) for path, file in sorted(wanted.managed.items())}
    shared = {}
    for path, file in sorted(wanted.shared.items()):
        if file.entries:
            shared[path] = [record(entry) for entry in file.entries]
    update = {"managed": managed, "seeded": dict(sorted(seeded.items())), "shared": shared}
    return lock.model_copy(update=update)


def _plan_seeded(path: Path, file: File, found: bytes | None) -> PlannedChange:
    if found is None:
        return PlannedChange(path, None, file.content, file.executable)
    return PlannedChange(path, found, found, file.executable)


def _plan_managed(path: Path, file: File, found: bytes | None, known: str | None) -> list[PlannedChange]:
    if found is None:
        return [PlannedChange(path, None, file.content, file.executable)]
    if file_digest(path, found) != file_digest(path, file.content):
        is_edited = not is_recorded(path, found, known)
        return [PlannedChange(path, found, file.content, file.executable, conflict=is_edited)]
    # Line ends are no edit, but a shell cannot run a script that got CRLF on the way.
    is_script = file.content.startswith(b"#!") or path.suffix in ("", ".sh")
    if is_script and found != file.content:
        return [PlannedChange(path, found, file.content, file.executable)]
    return []


def _plan_shared(path: Path, shared: Shared, found: bytes | None, recorded: list[RecordedEntry]) -> list[PlannedChange]:
    sides = conflict_sides(found or b"")
    is_edited = False
    if found is None:
        text = _merge_or_refuse(path, shared.start, shared, recorded).text
    elif sides:
        text = _resolve_conflict(path, sides, shared, recorded)
    else:
        before = json_text(found, path)
        merged = _merge_or_refuse(path, before, shared, recorded)
        if merged.text == before:
            return []
        text, is_edited = merged.text, merged.drops_edit
    after = _drop_empty_parts(path, text)
    if found is None and after is None:
        return []
    return [PlannedChange(path, found, after, conflict=is_edited)]


def _drop_empty_parts(path: Path, text: str) -> bytes | None:
    """Return the content to write, or None for a file in which only empty objects are left."""
    data = jsontext.parse(text).value
    if all(value == {} for value in data.values()):
        return None
    if path.match(MANIFEST) and data.get("userConfig") == {}:
        text = jsontext.remove(text, ("userConfig",))
    return text.encode()


def _merge_or_refuse(path: Path, text: str, shared: Shared, recorded: list[RecordedEntry]) -> MergeResult:
    top = jsontext.parse(text).value
    if shared.entries and "hooks" not in top and top.keys() & set(EVENTS):
        # Our entries would bring the wrapper, and leave the user's hooks dead beside it.
        what = 'has its events outside "hooks", so Claude Code loads none of them.'
        fix = "Run plugin-check --fix, then try again."
        raise UserError(what, where=f"{shown(path)}:1", fix=fix, status=1)
    try:
        return merge(text, shared.entries, recorded)
    except NotAnObjectError as error:
        key = ".".join(map(str, error.place))
        what = f"{key} must be an object, or Claude Code cannot load it."
        where = f"{shown(path)}:{error.line}"
        raise UserError(what, where=where, fix="Write it as {...}.", status=1) from None


def _resolve_conflict(path: Path, sides: tuple[bytes, bytes], shared: Shared, recorded: list[RecordedEntry]) -> str:
    """Resolve a git conflict whose sides differ only in our entries, and refuse any other."""
    with contextlib.suppress(UserError):  # A side need not be valid JSON.
        ours = _merge_or_refuse(path, json_text(sides[0], path), shared, recorded).text
        theirs = _merge_or_refuse(path, json_text(sides[1], path), shared, recorded).text
        if _sort_deeply(jsontext.parse(ours).value) == _sort_deeply(jsontext.parse(theirs).value):
            return ours
    what = "has a merge conflict that plugsmith cannot settle alone."
    fix = "Settle it, taking either side for plugsmith's entries. Then run plugin-sync."
    raise UserError(what, where=shown(path), fix=fix, status=1)


def _sort_deeply(data: object) -> object:
    if isinstance(data, dict):
        return sorted((key, repr(_sort_deeply(value))) for key, value in data.items())
    if isinstance(data, list):
        return sorted(repr(_sort_deeply(item)) for item in data)
    return data
