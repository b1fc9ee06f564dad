"""Decide what becomes of each path: a pure function of what is wanted, what is on disk and the lock."""

import contextlib
from collections.abc import Mapping
from pathlib import Path

from plugsmith import jsontext
from plugsmith.errors import UserError, shown
from plugsmith.host.events import EVENTS
from plugsmith.host.plugin import MANIFEST
from plugsmith.sync.conflicts import conflict_sides
from plugsmith.sync.files import Change, File, Shared, Wanted, file_digest, is_recorded, json_text
from plugsmith.sync.lock import Lock, Written
from plugsmith.sync.merge import Misshapen, merge, record


def paths_needed(wanted: Wanted, lock: Lock) -> set[str]:
    return {*wanted.managed, *wanted.seeded, *wanted.shared, *lock.managed, *lock.shared}


def plan(root: Path, wanted: Wanted, disk: Mapping[str, bytes | None], lock: Lock) -> tuple[list[Change], Lock]:
    """The changes, with a file before those that refer to it and removed after them, and the lock to follow."""
    # A file that is no longer managed but still rendered is the user's from now on.
    seeded = {path: known for path, known in lock.managed.items() if path in wanted.seeded} | lock.seeded
    changes = []
    for path, file in sorted(wanted.seeded.items()):
        if path not in seeded:
            seeded[path] = file_digest(path, file.content)
            content = file.content if disk[path] is None else disk[path]
            changes.append(Change(root / path, disk[path], content, file.executable))
    for path, file in sorted(wanted.managed.items()):
        known = lock.managed.get(path) or seeded.get(path)
        seeded.pop(path, None)
        changes += _managed(root / path, file, disk[path], known)
    for path in sorted({*wanted.shared, *lock.shared}, reverse=True):
        shared = wanted.shared.get(path, Shared("{}\n", []))
        changes += _shared(root / path, shared, disk[path], lock.shared.get(path, []))
    for path in sorted(lock.managed.keys() - wanted.managed.keys() - seeded.keys()):
        changes += _managed(root / path, None, disk[path], lock.managed[path])
    recorded = {
        "managed": {path: file_digest(path, file.content) for path, file in sorted(wanted.managed.items())},
        "seeded": dict(sorted(seeded.items())),
        "shared": {path: list(map(record, it.entries)) for path, it in sorted(wanted.shared.items()) if it.entries},
    }
    return changes, lock.model_copy(update=recorded)


def _managed(path: Path, file: File | None, found: bytes | None, known: str | None) -> list[Change]:
    if found is None:
        return [Change(path, None, file.content, file.executable)] if file else []
    edited = not is_recorded(path, found, known)
    if file is None:
        return [Change(path, found, None, conflict=edited)]
    if file_digest(path, found) != file_digest(path, file.content):
        return [Change(path, found, file.content, file.executable, conflict=edited)]
    # Line ends are no edit, but a shell cannot run a script that got CRLF on the way.
    is_script = file.content.startswith(b"#!") or path.suffix in ("", ".sh")
    return [Change(path, found, file.content, file.executable)] if is_script and found != file.content else []


def _shared(path: Path, shared: Shared, found: bytes | None, written: list[Written]) -> list[Change]:
    if found is None:
        text, edited = _merged(path, shared.start, shared, written)[0], False
    elif sides := conflict_sides(found):
        text, edited = _settled(path, sides, shared, written), False
    else:
        before = json_text(found, path)
        text, edited = _merged(path, before, shared, written)
        if text == before:
            return []
    data = jsontext.parse(text).value
    if path.match(MANIFEST) and data.get("userConfig") == {}:
        text = jsontext.remove(text, ("userConfig",))
    if all(value == {} for value in data.values()):
        return [] if found is None else [Change(path, found, None, conflict=edited)]
    return [Change(path, found, text.encode(), conflict=edited)]


def _merged(path: Path, text: str, shared: Shared, written: list[Written]) -> tuple[str, bool]:
    top = jsontext.parse(text).value
    if shared.entries and "hooks" not in top and top.keys() & set(EVENTS):
        # Our entries would bring the wrapper, and leave the user's hooks dead beside it.
        what = 'has its events outside "hooks", so Claude Code loads none of them.'
        raise UserError(what, where=f"{shown(path)}:1", fix="Run plugin-check --fix, then try again.", status=1)
    try:
        return merge(text, shared.entries, written)
    except Misshapen as error:
        what = f"{'.'.join(map(str, error.place))} must be an object, or Claude Code cannot load it."
        raise UserError(what, where=f"{shown(path)}:{error.line}", fix="Write it as {...}.", status=1) from None


def _settled(path: Path, sides: tuple[bytes, bytes], shared: Shared, written: list[Written]) -> str:
    """The text after a merge conflict, if the two sides differ only in our own entries."""
    with contextlib.suppress(UserError):  # a side need not be valid JSON
        ours, theirs = (_merged(path, json_text(side, path), shared, written)[0] for side in sides)
        if _in_any_order(jsontext.parse(ours).value) == _in_any_order(jsontext.parse(theirs).value):
            return ours
    fix = "Settle it, taking either side for plugsmith's entries. Then run plugin-sync."
    raise UserError("has a merge conflict that plugsmith cannot settle alone.", where=shown(path), fix=fix, status=1)


def _in_any_order(data: object) -> object:
    if isinstance(data, dict):
        return sorted((key, repr(_in_any_order(value))) for key, value in data.items())
    if isinstance(data, list):
        return sorted(repr(_in_any_order(item)) for item in data)
    return data
