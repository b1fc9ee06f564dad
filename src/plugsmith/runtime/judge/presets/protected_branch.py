"""The preset `protected-branch`."""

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
    visited: dict[str, list[str]] = {}  # by folder, the branch that the call starts on and those it switches to
    for command in event.programs.get("git", ()):
        git = Git(command)
        if command.wraps or git.asks_for_help:
            continue
        folder = git.scope.cwd
        if folder not in visited:
            # A folder of the project shares its repository, and so the switches made so far.
            shared = visited.get(event.places.project) if event.places.in_project(folder) else None
            branch = current_branch(folder) if is_known(folder) else folder
            visited[folder] = shared if shared and shared[0] == branch else [branch]
        history = visited[folder]
        switched = _switches_to(git)
        if switched == "-":  # back to the branch before, if the call has been on one
            switched = history[-2] if len(history) > 1 else history[0]
        if switched:
            history.append(switched)
        if git.subcommand == "push":
            yield from _push_hits(git, history, protected)
        elif _commits(git) and _is_protected(history[-1], protected):
            yield Hit("commit", history[-1])


def _push_hits(git: Git, history: list[str], protected: list[str]) -> Iterator[Hit]:
    for branch in _pushed(git, history[-1]):
        if _is_protected(branch, protected):
            yield Hit("push", "every branch" if branch == "*" else branch)
        elif branch.startswith("⟦") and branch not in history:
            yield Hit("push", branch, sure=False)


def _is_protected(branch: str, protected: list[str]) -> bool:
    """The branch may be a pattern too, as in `git push origin 'refs/heads/*'`."""
    return any(matches(pattern, branch) or matches(branch, pattern) for pattern in protected)


def _switches_to(git: Git) -> str:
    arguments = git.arguments
    if git.subcommand == "branch" and arguments.has("-m -M") and len(arguments.operands) == 1:
        return arguments.operands[0]
    if git.subcommand not in ("checkout", "switch"):
        return ""
    if created := arguments.values("-b -B -c -C --create --force-create --orphan"):
        return created[0]
    if arguments.has("-d --detach"):
        return "HEAD"
    if len(arguments.operands) != 1 or arguments.separator == 0:
        return ""
    name = arguments.operands[0]
    if git.subcommand == "checkout" and names_file(git.scope.cwd, name):
        return ""
    return name.partition("/")[2] if arguments.has("-t --track") else name


def _commits(git: Git) -> bool:
    makes_commit = git.subcommand in ("commit", "merge", "cherry-pick", "revert", "am")
    return makes_commit and not git.arguments.has("--dry-run --abort --quit --ff-only --no-commit --squash")


def _pushed(git: Git, current: str) -> list[str]:
    """The branches that a push changes on the remote."""
    arguments = git.arguments
    if arguments.has("-n --dr[y-run]"):
        return []
    if arguments.has("--all --branches --mirror"):
        return ["*"]
    refspecs = arguments.operands[0 if arguments.has("--repo") else 1 :]
    if not refspecs:
        return [] if arguments.has("--tags") else [current]
    targets = [refspec.lstrip("+").rpartition(":")[2] or "*" for refspec in refspecs]
    # `$(git branch --show-current)` is the usual way to name the current one.
    names = [current if name in ("HEAD", "@") or producers(name) == ["git"] else name for name in targets]
    return [name.removeprefix("refs/").removeprefix("heads/") for name in names]
