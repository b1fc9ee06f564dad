"""The preset `protected-branch`, which stops commits on, and pushes to, branches such as main."""

from __future__ import annotations

from ...disk.globs import matches
from ...disk.repository import current_branch, names_file
from ...hosts import tools
from ...shell.git import Git
from ...shell.values import is_known, producers
from ..verdict import Hit
from . import About, PresetRule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...disk.places import Places
    from ..event import Event
    from . import PresetGuardRule

ABOUT = About(
    "commits on and pushes to main",
    "Committing on, or pushing to, `main` and `master`, or the `branches` that you list (`release/*` works).",
    tools.SHELL,
    branches=("main", "master"),
)
RULES: tuple[PresetRule, ...] = (
    PresetRule(
        "push",
        "this pushes straight to a protected branch.",
        instead="Push a topic branch and open a pull request.",
        stops="git push origin main",
        passes="git push origin fix/main",
    ),
    PresetRule(
        "commit",
        "this commits straight on a protected branch.",
        instead="Start a topic branch first, with `git switch -c NAME`.",
        stops="git switch main && git commit -m wip",
        passes="git switch -c topic && git commit -m wip",
    ),
)


def check(event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    protected = guard["branches"]
    branches_by_folder: dict[str, list[str]] = {}
    for command in event.programs.get("git", ()):
        git = Git(command)
        if command.wraps or git.asks_for_help:
            continue
        branches = _branches_so_far(git.scope.cwd, branches_by_folder, event.places)
        switched = _switches_to(git)
        if switched == "-":  # back to the branch before, if the call has been on one
            switched = branches[-2:][0]
        if switched:
            branches.append(switched)
        if git.subcommand == "push":
            yield from _check_push(git, branches, protected)
        elif _commits(git) and _is_protected(branches[-1], protected):
            yield Hit("commit", branches[-1])


def _branches_so_far(folder: str, by_folder: dict[str, list[str]], places: Places) -> list[str]:
    """Return the branch that the call starts on in a folder, and those it has switched to."""
    if folder not in by_folder:
        branch = current_branch(folder) if is_known(folder) else folder
        by_folder[folder] = [branch]
        # A folder of the project shares its repository, and so the switches made so far.
        of_project = by_folder.get(places.project)
        if of_project and of_project[0] == branch and places.in_project(folder):
            by_folder[folder] = of_project
    return by_folder[folder]


def _check_push(git: Git, branches: list[str], protected: list[str]) -> Iterator[Hit]:
    for branch in _pushed_branches(git, current=branches[-1]):
        if branch == "*" and protected:
            yield Hit("push", "every branch")
        elif _is_protected(branch, protected):
            yield Hit("push", branch)
        elif branch.startswith("⟦") and branch not in branches:
            yield Hit("push", branch, sure=False)


def _is_protected(branch: str, protected: list[str]) -> bool:
    """The branch may be a pattern too, as in `git push origin 'refs/heads/*'`."""
    return any(matches(pattern, branch) or matches(branch, pattern) for pattern in protected)


def _switches_to(git: Git) -> str:
    """Return the branch that the command leaves checked out, or "" if it does not switch."""
    arguments = git.arguments
    renames = git.subcommand == "branch" and arguments.has("-m -M --move")
    if renames and len(arguments.operands) == 1:
        return arguments.operands[0]
    if git.subcommand not in ("checkout", "switch"):
        return ""
    created = arguments.values("-b -B -c -C --create --force-create --orphan")
    if created:
        return created[0]
    if arguments.has("-d --detach"):
        return "HEAD"
    if len(arguments.operands) != 1 or arguments.separator == 0:
        return ""
    name = arguments.operands[0]
    if git.subcommand == "checkout" and names_file(git.scope.cwd, name):
        return ""
    if arguments.has("-t --track"):
        return name.partition("/")[2]
    return name


def _commits(git: Git) -> bool:
    if git.subcommand not in ("commit", "merge", "cherry-pick", "revert", "am"):
        return False
    if git.subcommand != "commit" and git.arguments.has("--squash"):
        return False  # `git commit --squash` does commit, unlike `git merge --squash`
    return not git.arguments.has("--dry-run --abort --quit --ff-only --no-commit")


def _pushed_branches(git: Git, current: str) -> list[str]:
    """Return the branches that a push changes on the remote. `*` stands for all of them."""
    arguments = git.arguments
    if arguments.has("-n --dr[y-run]"):
        return []
    if arguments.has("--all --branches --mirror"):
        return ["*"]
    refspecs = arguments.operands
    if not arguments.has("--repo"):
        refspecs = refspecs[1:]  # the first is the remote
    if not refspecs and not arguments.has("--tags"):
        return [current]
    return [_destination(refspec, current) for refspec in refspecs]


def _destination(refspec: str, current: str) -> str:
    name = refspec.lstrip("+").rpartition(":")[2] or "*"
    # `$(git branch --show-current)` is the usual way to name the current branch.
    if name in ("HEAD", "@") or producers(name) == ["git"]:
        return current
    return name.removeprefix("refs/").removeprefix("heads/")
