"""For the preset `delete`: judges each delete by where it lands, and then by what it would take.

The second step starts git, so this module first rules out the deletes that cannot take any work.
"""

from __future__ import annotations

from ...disk.file_kinds import is_cache
from ...disk.paths import absolute, exists, is_absolute, name_of, parent_of, within
from ...shell.access import REMOVE, WRITE, Access
from ...shell.flags import Arguments
from ...shell.scope import locate
from ...shell.values import Glob, is_known, producers, with_unknowns_as
from ..verdict import Hit
from .delete_targets import broken_rule, check_tree, comes_from_find_or_xargs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...disk.places import Places
    from ..event import Event
    from . import PresetGuardRule

_LOSE_NOTHING = ("rmdir", "trash", "trash-put")
_LIST_FILES = frozenset(("ls", "find", "fd", "git", "grep", "rg"))
_MAX_MOVES = 100


def check_removals(removals: list[Access], event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    permitted = []  # where these land is no reason to stop them
    outside = []  # single files outside the project
    for access in removals:
        if not _loses_files(access) and not access.tree:
            continue
        if access.command and access.command.remote:
            from .delete_remote import check_remote

            yield from check_remote(access)
        elif _misses_after_failed_cd(access, event):
            permitted.append(access)  # the call may still move something there
        elif access.tree:
            hit = check_tree(access, event, guard)
            if hit and hit.rule not in guard["rules_off"]:
                yield hit
            elif _loses_files(access):
                permitted.append(access)
        else:
            rule = _rule_for_file(access, event, guard)
            if rule == "git-folder":
                yield Hit(rule, _shown(access, event))
            elif rule == "outside-project":
                outside.append(access)
            else:
                permitted.append(access)
    yield from _check_unsaved_work(permitted, outside, event, guard)


def _loses_files(access: Access) -> bool:
    return access.command is None or access.command.program not in _LOSE_NOTHING


def _misses_after_failed_cd(access: Access, event: Event) -> bool:
    """Whether the delete leaves the project only if a `cd` fails, and finds nothing there.

    `git clone URL x; cd x; make; cd ..; rm -rf x` would then aim at a neighbour of the project.
    """
    if not (event.script and event.script.has_uncertain_cd):
        return False
    if not (access.command and access.command.scope.follows_failure):
        return False
    path = access.path
    if isinstance(path, Glob) or not is_known(path) or comes_from_find_or_xargs(access):
        return False
    is_aimed_elsewhere = is_absolute(access.word) or ".." in access.word
    return not is_aimed_elsewhere and not within(path, event.places.project) and not exists(path)


def _rule_for_file(access: Access, event: Event, guard: PresetGuardRule) -> str:
    if not access.rooted:
        return ""
    return broken_rule(access, with_unknowns_as(access.path, "name"), event, guard)


def _check_unsaved_work(
    permitted: list[Access], outside: list[Access], event: Event, guard: PresetGuardRule
) -> Iterator[Hit]:
    inside = _that_may_take_work(permitted, event)
    outside = _without_disposable(outside, event)
    if not inside and not outside:
        return
    from .delete_work import WorkFinder

    finder = WorkFinder(event, guard)
    if inside and "unsaved-work" not in guard["rules_off"]:
        yield from finder.check(inside)
    for access in outside:
        if not finder.is_harmless(access):
            yield Hit("outside-file", _shown(access, event))
            return


def _that_may_take_work(removals: list[Access], event: Event) -> list[Access]:
    taken = [*map(_widen_listing, removals), *_moved_into(removals, event)]
    return [access for access in taken if _may_hold_work(access, event)]


def _widen_listing(access: Access) -> Access:
    """Take `rm $(ls)` for a delete of the whole folder, since any of its files may be listed."""
    if access.rooted or access.command is None or _LIST_FILES.isdisjoint(producers(access.path)):
        return access
    return Access(access.command.cwd, REMOVE, tree=True)


def _moved_into(removals: list[Access], event: Event) -> Iterator[Access]:
    """Yield what the call moves to a place that it deletes. The disk does not show it there yet."""
    rooted = [access for access in removals if access.rooted]
    removed = {absolute("/", access.path).removesuffix("/*") for access in rooted}
    for command in event.programs.get("mv", [])[:_MAX_MOVES]:
        arguments = Arguments(command.args, "-t -S --target-directory")
        words = arguments.operands + arguments.values("-t --target-directory")
        paths = [locate(command.cwd, word) for word in words]
        if command.remote or not paths:
            continue
        destination = absolute("/", paths.pop())
        for source in paths:
            lands_at = f"{destination}/{name_of(source)}"
            if any(within(lands_at, folder) for folder in removed):
                yield Access(source, REMOVE, tree=True)


def _may_hold_work(access: Access, event: Event) -> bool:
    """Rule out caches, folders that are not the project's, and what is not there."""
    if not access.rooted:
        return False
    path = access.target(access.path)
    if is_cache(event.places.in_project(path) or name_of(path)):
        return False
    if not _is_projects_file(path, event.places):
        return False
    if isinstance(access.path, Glob) or not is_known(path):
        return True
    if comes_from_find_or_xargs(access):  # it may be in any folder below
        return exists(parent_of(path))
    return exists(path)


def _is_projects_file(path: str, places: Places) -> bool:
    checkouts = places.checkouts_of(parent_of(path))
    if checkouts and places.counterpart(checkouts[-1]):  # a checkout of the session's repository
        return not within(path, f"{checkouts[-1].top}/.git")  # that has a rule of its own
    return within(path, places.real_project) or within(path, places.real(places.session))


def _without_disposable(removals: list[Access], event: Event) -> list[Access]:
    """Leave out the files that are a tool's cache, or that the call itself makes."""
    written = {access.path for access in event.local_accesses if access.mode == WRITE}
    remaining = []
    for access in removals:
        path = absolute("/", access.path)
        is_new = access.path in written and not exists(path)
        from_home = path.removeprefix(event.places.home)
        if not (is_new or is_cache(from_home) or from_home.startswith("/Library/Caches/")):
            remaining.append(access)
    return remaining


def _shown(access: Access, event: Event) -> str:
    return event.places.shown(absolute("/", access.path))
