"""Where a delete lands, for the preset `delete`."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from ...disk.globs import matches, shell_matches, shell_matches_path
from ...disk.paths import absolute, is_absolute, name_of, parent_of, within
from ...shell.access import REMOVE, Access
from ...shell.flags import Arguments
from ...shell.scope import locate
from ...shell.values import Glob, is_known, keep_glob, unknowns, with_unknowns_as
from ..verdict import Hit
from . import is_excepted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...disk.checkouts import Checkout
    from ...disk.places import Places
    from ...shell.command import Command
    from ..event import Event
    from . import PresetGuardRule

_TEMP_FOLDERS = ("/tmp", "/var/tmp", "/private/tmp")
_TEMP_ON_MACOS = ("/var/folders/*/*/T", "/private/var/folders/*/*/T")
# What git cannot do without, or make again. The rest of .git is small, or belongs to other tools.
_GIT_DATA = "objects refs packed-refs reftable head index config logs shallow lfs modules worktrees hooks".split()
_GIT_LEFTOVERS = ("*.lock", "*.sample", "*/rebase-merge", "*/rebase-apply", "*/tmp_*")  # git says to remove some
_GIT_REPLACEABLE = ("hooks/*", "refs/remotes*", "refs/original*", "logs/refs/remotes*")


def hits(access: Access, event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    """The rules against deleting a tree in this place."""
    places = event.places
    if not access.rooted:
        yield Hit("outside-project", access.path, sure=False)
        return
    # An unknown may be a name or be empty. It is certain only if both are dangerous.
    guesses = [access.path]
    if not is_known(access.path):
        may_be_empty = unknowns(access.path)[-1] != "number"
        guesses = [with_unknowns_as(access.path, stand_in) for stand_in in ("name", "" if may_be_empty else "1")]
    rules = [broken_rule(access, guess, event, guard) for guess in guesses]
    if any(rules):
        sure = all(rules) and not access.guessed and (not access.command or access.command.is_certain)
        yield Hit(next(filter(None, rules)), places.shown(absolute("/", access.path)), sure)


def hits_if_rm(commands: list[Command], event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    """`$RM -rf ~`: what commands of an unknown program would break, were it rm."""
    for command in commands:
        arguments = Arguments(command.args)
        if arguments.has("-r -R") and arguments.has("-f") and not command.remote:
            for word in arguments.operands:
                yield from hits(Access(locate(command.cwd, word), REMOVE, tree=True), event, guard)


def broken_rule(access: Access, path: str, event: Event, guard: PresetGuardRule) -> str:
    """The rule against deleting at `path`, which is the access's own without unknowns; or an empty string."""
    places = event.places
    found = event.disk.expand(path)[0] if isinstance(path, Glob) else []
    for each in [path, *found]:
        target = keep_glob(each, access.target(each))
        rule = _rule_for(target, access, places)
        if rule and not (is_excepted(target, event, guard) or is_excepted(absolute("/", each), event, guard)):
            return rule
    return ""


def _rule_for(target: str, access: Access, places: Places) -> str:
    wild = isinstance(target, Glob)
    # Emptying a folder is as good as deleting it.
    while wild and target != "/" and name_of(target) in ("*", "**", "?*"):
        target = parent_of(target)
    checkout = _own_checkout(target, places)
    root = checkout.top if checkout else places.real_project
    if not within(target, root):
        root = places.real(places.session)
    if not within(target, root):
        is_scratch = not _climbs_out(access, places) and _is_scratch(target, places, wild)
        return "" if is_scratch else "outside-project"
    if target == root or (checkout and _takes_a_project(target, checkout, places, wild)):
        return "whole-project"
    if _takes_git_data(target[len(root) :].lstrip("/").lower(), access, wild):
        return "git-folder"
    if root == "/" or _takes_in(target, places.real(places.home), wild):
        return "outside-project"
    return ""


def _own_checkout(target: str, places: Places) -> Checkout | None:
    """The checkout that the target lies in, if it is the agent's or another one of the session's repository."""
    # A link is removed, and not what it leads to.
    checkouts = places.checkouts_of(target if places.real(target) == target else parent_of(target))
    for checkout in checkouts[-1:]:
        if places.counterpart(checkout) or within(places.real_project, checkout.top):
            return checkout
    return None


def _takes_a_project(target: str, checkout: Checkout, places: Places, wild: bool) -> bool:
    """Whether a folder inside a checkout is, or holds, the project's folder or a worktree."""
    projects = [places.counterpart(checkout), places.real_project, *checkout.worktrees]
    return any(_takes_in(target, project, wild) for project in projects if project)


def _takes_git_data(relative: str, access: Access, wild: bool) -> bool:
    first, _, rest = relative.partition("/")
    if first != ".git" and not (wild and shell_matches(first, ".git")):
        return False
    if not rest:
        return access.tree or first == ".git"  # `rm .*` leaves a folder alone
    if any(matches(pattern, rest) for pattern in _GIT_LEFTOVERS + _GIT_REPLACEABLE):
        return False
    if comes_from_find(access) and name_of(parent_of(access.path)) == ".git":  # it looks in every folder below
        return True
    return any(matches(rest.partition("/")[0], name) for name in _GIT_DATA)


def comes_from_find(access: Access) -> bool:
    command = access.command
    if command is None:
        return False
    return name_of(access.path) == "{}" or not {"find", "xargs"}.isdisjoint((command.program, *command.via))


def _is_scratch(target: str, places: Places, wild: bool) -> bool:
    """Below a temporary folder, in an entry of it that holds neither the project nor the home folder."""
    kept = (places.real_project, places.real(places.home))
    for temp in _temp_folders(target, places):
        if within(target, temp) and target != temp and temp not in ("/", kept[1]):
            entry = f"{temp}/{target[len(temp) + 1 :].partition('/')[0]}"
            if not any(_takes_in(entry, path, wild) for path in kept):
                return True
    return False


def _temp_folders(target: str, places: Places) -> Iterator[str]:
    yield from map(places.real, filter(None, (places.temp, *_TEMP_FOLDERS)))
    for pattern in _TEMP_ON_MACOS:  # for a hook that was not given TMPDIR
        start = "/".join(target.split("/")[: pattern.count("/") + 1])
        if shell_matches_path(pattern, start):
            yield start


def _takes_in(target: str, path: str, wild: bool) -> bool:
    start = "/".join(path.split("/")[: target.count("/") + 1])
    return shell_matches_path(target, start) if wild else target == start


def _climbs_out(access: Access, places: Places) -> bool:
    """`../other` is a neighbour of the project and no scratch folder, even when both lie in the temporary folder."""
    if is_absolute(access.word):
        start, climbs, _ = locate(places.project, access.word).partition("/..")
        return bool(climbs) and within(absolute("/", start), places.project)
    command = access.command
    return command is not None and (not command.scope.has_absolute_cd or places.in_project(command.cwd) is not None)
