"""For the preset `delete`: judges a delete by where it lands.

It may not land outside the project, on the whole project, or on git's data. A scratch folder, which
is one below the temporary folder, may be deleted.
"""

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
# git's own messages say to remove some of these.
_GIT_LEFTOVERS = ("*.lock", "*.sample", "*/rebase-merge", "*/rebase-apply", "*/tmp_*")
_GIT_REPLACEABLE = ("hooks/*", "refs/remotes*", "refs/original*", "logs/refs/remotes*")


def check_tree(access: Access, event: Event, guard: PresetGuardRule) -> Hit | None:
    """Judge a recursive delete."""
    if not access.rooted:
        return Hit("outside-project", access.path, sure=False)
    rules = [broken_rule(access, path, event, guard) for path in _possible_paths(access.path)]
    if not any(rules):
        return None
    is_program_certain = not access.command or access.command.is_certain
    sure = all(rules) and is_program_certain and not access.guessed
    rule = next(filter(None, rules))
    return Hit(rule, event.places.shown(absolute("/", access.path)), sure)


def _possible_paths(path: str) -> list[str]:
    """Fill in the variables of a path. Each may hold a name or be empty."""
    if is_known(path):
        return [path]
    shortest = "1" if unknowns(path)[-1] == "number" else ""
    return [with_unknowns_as(path, "name"), with_unknowns_as(path, shortest)]


def check_as_rm(commands: list[Command], event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    """Judge the commands of an unknown program as if it were rm."""
    for command in commands:
        arguments = Arguments(command.args)
        if arguments.has("-r -R") and arguments.has("-f") and not command.remote:
            for word in arguments.operands:
                access = Access(locate(command.cwd, word), REMOVE, tree=True)
                hit = check_tree(access, event, guard)
                if hit:
                    yield hit


def broken_rule(access: Access, path: str, event: Event, guard: PresetGuardRule) -> str:
    """Return the rule that the delete breaks at `path`, which has no variables, or ""."""
    paths = [path]
    if isinstance(path, Glob):
        paths += event.wildcards.expand(path)[0]
    for each in paths:
        target = keep_glob(each, access.target(each))
        rule = _rule_for(target, access, event.places)
        spellings = (target, absolute("/", each))
        if rule and not any(is_excepted(spelling, event, guard) for spelling in spellings):
            return rule
    return ""


def _rule_for(target: str, access: Access, places: Places) -> str:
    wild = isinstance(target, Glob)
    # Emptying a folder is as good as deleting it.
    while wild and target != "/" and name_of(target) in ("*", "**", "?*"):
        target = parent_of(target)
    checkout = _own_checkout(target, places)
    root = _root_around(target, checkout, places)
    if not root:
        if not _climbs_out(access, places) and _is_scratch(target, places, wild):
            return ""
        return "outside-project"
    if target == root or (checkout and _takes_a_project(target, checkout, places, wild)):
        return "whole-project"
    if _takes_git_data(target[len(root) :].lstrip("/").lower(), access, wild):
        return "git-folder"
    if root == "/" or _takes_in(target, places.real(places.home), wild):
        return "outside-project"
    return ""


def _root_around(target: str, checkout: Checkout | None, places: Places) -> str:
    """Return the top of the project that the target lies in, or "" if it lies outside."""
    project = checkout.top if checkout else places.real_project
    for root in (project, places.real(places.session)):
        if within(target, root):
            return root
    return ""


def _own_checkout(target: str, places: Places) -> Checkout | None:
    """Return the checkout around the target, if it is the agent's or shares its repository."""
    if places.real(target) != target:  # a link is removed, and not what it leads to
        target = parent_of(target)
    checkouts = places.checkouts_of(target)
    if not checkouts:
        return None
    outermost = checkouts[-1]
    if places.counterpart(outermost) or within(places.real_project, outermost.top):
        return outermost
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
    if comes_from_find_or_xargs(access) and name_of(parent_of(access.path)) == ".git":
        return True  # find looks in every folder below
    return any(matches(rest.partition("/")[0], name) for name in _GIT_DATA)


def comes_from_find_or_xargs(access: Access) -> bool:
    command = access.command
    if command is None:
        return False
    programs = (command.program, *command.via)
    return name_of(access.path) == "{}" or "find" in programs or "xargs" in programs


def _is_scratch(target: str, places: Places, wild: bool) -> bool:
    """Whether it is in /tmp/NAME or its like, where NAME holds neither the project nor the home."""
    home = places.real(places.home)
    for temp in _temp_folders(target, places):
        if not within(target, temp) or temp in (target, "/", home):
            continue
        name = target.removeprefix(f"{temp}/").partition("/")[0]
        if not any(_takes_in(f"{temp}/{name}", path, wild) for path in (places.real_project, home)):
            return True
    return False


def _temp_folders(target: str, places: Places) -> Iterator[str]:
    yield from map(places.real, filter(None, (places.temp, *_TEMP_FOLDERS)))
    for pattern in _TEMP_ON_MACOS:  # for a hook that was not given TMPDIR
        start = "/".join(target.split("/")[: pattern.count("/") + 1])
        if shell_matches_path(pattern, start):
            yield start


def _takes_in(target: str, path: str, wild: bool) -> bool:
    """Whether deleting the target deletes the path. With `wild`, the target is a pattern."""
    start = "/".join(path.split("/")[: target.count("/") + 1])
    if wild:
        return shell_matches_path(target, start)
    return target == start


def _climbs_out(access: Access, places: Places) -> bool:
    """Whether the path leaves the project by `..`.

    `../other` is a neighbour and no scratch folder, even if the project lies in /tmp.
    """
    if is_absolute(access.word):
        start, climbs, _ = locate(places.project, access.word).partition("/..")
        return bool(climbs) and within(absolute("/", start), places.project)
    command = access.command
    if command is None:
        return False
    return not command.scope.has_absolute_cd or places.in_project(command.cwd) is not None
