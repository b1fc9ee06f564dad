"""Guards on changing, and perhaps reading, the files that fit some patterns."""

from __future__ import annotations

from ...disk.path_patterns import covers, covers_below, may_cover, needed_text
from ...disk.paths import absolute, fold, read_start
from ...shell.access import READ
from ...shell.values import PLACEHOLDER_END
from ..verdict import plain_objection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...disk.places import Places
    from ...rules import GuardRule
    from ...shell.access import Access
    from ..event import Event
    from ..verdict import Objection

    class PathsRule(GuardRule):
        patterns: list[str]
        exceptions: list[str]
        guards_reading: bool


def check(event: Event, guard: PathsRule) -> Iterator[Objection]:
    for access in event.local_accesses:
        if access.mode == READ and not guard["guards_reading"]:
            continue
        verb = "Reading" if access.mode == READ else "Changing"
        for path, sure in _guarded_paths(event, access, guard["patterns"]):
            if not covers(guard["exceptions"], path, event.places):
                yield plain_objection(f"{verb} {event.places.shown(path)}", sure)
    if "find" in event.programs:
        from ..found_files import changed_by_find

        for path in changed_by_find(event, guard["patterns"]):
            if not covers(guard["exceptions"], path, event.places):
                yield plain_objection(f"Changing {event.places.shown(path)}")


def _guarded_paths(event: Event, access: Access, patterns: list[str]) -> Iterator[tuple[str, bool]]:
    """Yield each path by which the access may touch a guarded file, and whether that is sure."""
    places = event.places
    if not access.rooted:  # `$DIR/migrations/1.sql` may well be in the project
        after_variable = access.path.partition(f"{PLACEHOLDER_END}/")[2]
        if not after_variable:
            return
        path = absolute(places.project, f"./{after_variable}")
        is_named = _names_guarded_file(access, path, patterns, places)
        if is_named or _holds_guarded_file(access, path, patterns, places):
            yield path, False
        return
    needed = [needed_text(pattern) for pattern in patterns]
    for path in event.spellings(access):
        folded = fold(path)
        may_fit = any(text in folded for text in needed)  # far cheaper than matching
        if may_fit and _names_guarded_file(access, path, patterns, places):
            yield path, True
        elif _holds_guarded_file(access, path, patterns, places):
            yield path, access.mode != READ
    if access.partly_seen and may_cover(patterns, absolute("/", access.path), places):
        yield absolute("/", access.path), False


def _names_guarded_file(access: Access, path: str, patterns: list[str], places: Places) -> bool:
    if not covers(patterns, path, places):
        return False
    # In `kubectl get secrets`, the word is no file unless there is one of that name.
    may_be_word = access.guessed and not access.tree and access.word.replace("-", "").isalnum()
    return not may_be_word or bool(read_start(path, 1))


def _holds_guarded_file(access: Access, path: str, patterns: list[str], places: Places) -> bool:
    """Whether the access takes in a whole folder with guarded files in it."""
    if not access.tree or not covers_below(patterns, path, places):
        return False
    if access.mode != READ:
        return True
    # A search of the whole project is everyday work, and a narrower one is aimed at the files.
    relative = places.relative_paths(path)
    return bool(relative) and "" not in relative
