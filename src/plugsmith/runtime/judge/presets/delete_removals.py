"""Sorts the deletes of a call, for the preset `delete`: by where they land, and then by what they would take."""

from __future__ import annotations

from ...disk.file_kinds import is_cache
from ...disk.paths import absolute, exists, name_of, parent_of, within
from ...shell.access import REMOVE, WRITE, Access
from ...shell.flags import Arguments
from ...shell.scope import locate
from ...shell.values import Glob, is_known, producers, with_unknowns_as
from ..verdict import Hit
from . import delete_targets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..event import Event
    from . import PresetGuardRule

_LOSE_NOTHING = ("rmdir", "trash", "trash-put")
_LIST_FILES = frozenset(("ls", "find", "fd", "git", "grep", "rg"))
_MAX_MOVES = 100


def hits(removals: list[Access], event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    permitted = []  # where they land is no reason to stop them
    outside = []
    for access in removals:
        command = access.command
        loses_files = command is None or command.program not in _LOSE_NOTHING
        if not loses_files and not access.tree:
            continue
        if command and command.remote:
            from . import delete_remote

            yield from delete_remote.hits(access)
        elif access.tree:
            found = [hit for hit in delete_targets.hits(access, event, guard) if hit.rule not in guard["rules_off"]]
            yield from found
            if loses_files and not found:
                permitted.append(access)
        else:
            rule = _rule_for_file(access, event, guard)
            if rule == "git-folder":
                yield Hit(rule, _shown(access, event))
            elif rule == "outside-project":
                outside.append(access)
            else:
                permitted.append(access)
    yield from _hits_on_disk(permitted, outside, event, guard)


def _rule_for_file(access: Access, event: Event, guard: PresetGuardRule) -> str:
    if not access.rooted:
        return ""
    return delete_targets.broken_rule(access, with_unknowns_as(access.path, "name"), event, guard)


def _hits_on_disk(
    permitted: list[Access], outside: list[Access], event: Event, guard: PresetGuardRule
) -> Iterator[Hit]:
    taken = [*map(_with_listing_resolved, permitted), *_moved_into(permitted, event)]
    inside = [access for access in taken if _may_hold_work(access, event)]
    written = {access.path for access in event.local_accesses if access.mode == WRITE}
    outside = [access for access in outside if not _is_disposable(access, written, event)]
    if not inside and not outside:
        return
    from .delete_work import OlderWork

    older_work = OlderWork(event, guard)
    if inside and "unsaved-work" not in guard["rules_off"]:
        yield from older_work.hits(inside)
    for access in outside:
        if not older_work.is_harmless(access):
            yield Hit("outside-file", _shown(access, event))
            return


def _with_listing_resolved(access: Access) -> Access:
    """A name that `ls` or `git ls-files` prints may be any file in the folder."""
    if access.rooted or access.command is None or _LIST_FILES.isdisjoint(producers(access.path)):
        return access
    return Access(access.command.cwd, REMOVE, tree=True)


def _moved_into(removals: list[Access], event: Event) -> Iterator[Access]:
    """What the call moves to a place that it deletes. The disk does not show it there yet."""
    removed = {absolute("/", access.path).removesuffix("/*") for access in removals if access.rooted}
    for command in event.programs.get("mv", [])[:_MAX_MOVES]:
        arguments = Arguments(command.args, "-t -S --target-directory")
        paths = [locate(command.cwd, word) for word in arguments.operands + arguments.values("-t --target-directory")]
        if command.remote or not paths:
            continue
        destination = absolute("/", paths.pop())
        for source in paths:
            lands_at = f"{destination}/{name_of(source)}"
            if any(within(lands_at, folder) for folder in removed):
                yield Access(source, REMOVE, tree=True)


def _may_hold_work(access: Access, event: Event) -> bool:
    """Rules out most deletes before git is started: caches, scratch folders, and what is not there."""
    if not access.rooted:
        return False
    places = event.places
    path = access.target(access.path)
    if is_cache(places.in_project(path) or name_of(path)):
        return False
    checkouts = places.checkouts_of(parent_of(path))
    is_own_checkout = bool(checkouts and places.counterpart(checkouts[-1]))
    if is_own_checkout and within(path, f"{checkouts[-1].top}/.git"):  # it has a rule of its own
        return False
    if not is_own_checkout and not within(path, places.real_project) and not within(path, places.real(places.session)):
        return False
    return exists(_folder_to_search(access, path))


def _folder_to_search(access: Access, path: str) -> str:
    """The path itself, unless wildcards or `find` may make more of it."""
    if isinstance(access.path, Glob) or not is_known(path):
        return "/"
    return parent_of(path) if delete_targets.comes_from_find(access) else path


def _is_disposable(access: Access, written: set[str], event: Event) -> bool:
    """Whether a file outside the project is a tool's cache, or one that this call makes."""
    path = absolute("/", access.path)
    is_new = access.path in written and not exists(path)
    from_home = path.removeprefix(event.places.home)
    return is_new or is_cache(from_home) or from_home.startswith("/Library/Caches/")


def _shown(access: Access, event: Event) -> str:
    return event.places.shown(absolute("/", access.path))
