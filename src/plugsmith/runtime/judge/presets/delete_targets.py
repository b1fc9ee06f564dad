"""Where a recursive delete lands, for the preset `delete`."""

from __future__ import annotations

from ...disk.globs import shell_matches, shell_matches_path
from ...disk.paths import absolute, name_of, parent_of, within
from ...shell.access import REMOVE, Access
from ...shell.flags import Arguments
from ...shell.scope import locate
from ...shell.values import Glob, is_known, like, unknowns, with_unknowns_as
from ..verdict import Hit
from . import is_excepted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from ...disk.places import Places
    from ...shell.command import Command
    from ..event import Event

_TEMP_FOLDERS = ("/tmp", "/var/tmp", "/private/tmp")


def hits(access: Access, event: Event, guard: dict[str, Any]) -> Iterator[Hit]:
    places = event.places
    if not access.rooted:
        yield Hit("outside-project", access.path, sure=False)
        return
    # An unknown may be a name or be empty. It is certain only if both are dangerous.
    guesses = [access.path]
    if not is_known(access.path):
        may_be_empty = unknowns(access.path)[-1] != "number"
        guesses = [with_unknowns_as(access.path, stand_in) for stand_in in ("name", "" if may_be_empty else "1")]
    rules = [_broken_rule(access, guess, event, guard) for guess in guesses]
    if any(rules):
        sure = all(rules) and not access.guessed and (not access.command or access.command.is_certain)
        yield Hit(next(filter(None, rules)), places.shown(absolute("/", access.path)), sure)


def hits_if_rm(commands: list[Command], event: Event, guard: dict[str, Any]) -> Iterator[Hit]:
    """`$RM -rf ~`: what commands of an unknown program would break, were it rm."""
    for command in commands:
        arguments = Arguments(command.args)
        if arguments.has("-r -R") and arguments.has("-f"):
            for word in arguments.operands:
                yield from hits(Access(locate(command.cwd, word), REMOVE, tree=True), event, guard)


def _broken_rule(access: Access, path: str, event: Event, guard: dict[str, Any]) -> str:
    places = event.places
    found = event.disk.expand(path) if isinstance(path, Glob) else []
    for each in [path, *found]:
        target = like(each, access.target(each))
        rule = _rule_for(target, places, _climbs_out(access, places))
        if rule and not (is_excepted(target, event, guard) or is_excepted(absolute("/", each), event, guard)):
            return rule
    return ""


def _rule_for(target: str, places: Places, climbs_out: bool) -> str:
    project, wild = places.real_project, isinstance(target, Glob)
    # Emptying a folder is as good as deleting it.
    while wild and target != "/" and name_of(target) in ("*", "**", "?*"):
        target = parent_of(target)
    if target == project:
        return "whole-project"
    if within(target, project):
        first, _, rest = target[len(project) :].lstrip("/").lower().partition("/")
        is_git = first == ".git" or (wild and shell_matches(first, ".git"))
        if is_git and not rest.endswith((".lock", "rebase-merge", "rebase-apply")):  # leftovers that git says to remove
            return "git-folder"
        if not _takes_in(target, places.real(places.home), wild) and project != "/":
            return ""
    elif not climbs_out and _is_scratch(target, places, wild):
        return ""
    return "outside-project"


def _is_scratch(target: str, places: Places, wild: bool) -> bool:
    """Below a temporary folder, in an entry of it that holds neither the project nor the home folder."""
    kept = (places.real_project, places.real(places.home))
    for temp in map(places.real, filter(None, (places.temp, *_TEMP_FOLDERS))):
        if within(target, temp) and target != temp and temp not in ("/", kept[1]):
            entry = f"{temp}/{target[len(temp) + 1 :].partition('/')[0]}"
            if not any(_takes_in(entry, path, wild) for path in kept):
                return True
    return False


def _takes_in(target: str, path: str, wild: bool) -> bool:
    start = "/".join(path.split("/")[: target.count("/") + 1])
    return shell_matches_path(target, start) if wild else target == start


def _climbs_out(access: Access, places: Places) -> bool:
    """`../other` is a neighbour of the project and no scratch folder, even when both lie in the temporary folder."""
    if access.word.startswith("/"):
        return within(access.word, places.project) and "/.." in access.word
    command = access.command
    return command is not None and (not command.scope.jumped or places.in_project(command.cwd) is not None)
