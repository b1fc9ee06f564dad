"""How each git subcommand can break the rules of the preset `git`."""

from __future__ import annotations

from ...shell.git import Git
from ...shell.values import is_known, may_be_flag

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...shell.command import Command

_FORCE = "-f --f[orce]"
_DRY_RUN = "-n --dr[y-run]"
_RUNS_HOOKS = ("commit", "push", "merge", "pull", "rebase", "am", "cherry-pick", "revert")
# Variables that switch off a hook manager, and the values that do it; no values means any.
_HOOK_SWITCHES = {
    "HUSKY": ("0",),
    "LEFTHOOK": ("0", "false"),
    "HUSKY_SKIP_HOOKS": ("1", "true"),
    "OVERCOMMIT_DISABLE": ("1",),
    "SKIP": (),
}
# The rule that options hidden in a variable could break.
_ONE_FLAG_AWAY = {
    "push": "force-push",
    "reset": "reset-hard",
    "checkout": "discard-changes",
    "switch": "discard-changes",
    "clean": "clean",
    "branch": "delete-branch",
    "commit": "no-verify",
}
_HARMLESS = ("status", "log", "diff", "show", "fetch", "rev-parse")


def dangers(command: Command) -> Iterator[tuple[str, str, bool]]:
    """Each rule that the command may break, the command's name, and whether that is certain."""
    git = Git(command)
    name = f"git {git.subcommand}"
    if git.asks_for_help:
        return
    if not is_known(git.subcommand):
        if "".join(git.args[:1]) not in _HARMLESS:  # as in `git $OPTIONS status`
            yield "reset-hard" if git.arguments.has("--hard") else "force-push", name, False
        return
    if rule := _loses_work(git):
        yield rule, name, True
    elif git.subcommand in _ONE_FLAG_AWAY and git.arguments.unsettled and not _is_dry_run(git):
        yield _ONE_FLAG_AWAY[git.subcommand], name, False
    elif git.subcommand == "reset" and not git.arguments.options and _starts_with_unknown(git.arguments.operands):
        yield "reset-hard", name, False
    elif git.subcommand == "stash" and not is_known("".join(git.args[:1])):
        yield "drop-stash", name, False
    if _skips_hooks(git, command):
        yield "no-verify", name, True


def _starts_with_unknown(operands: list[str]) -> bool:
    """`git reset $HOW HEAD~1`: what stands before a revision can only be an option."""
    return len(operands) > 1 and not is_known(operands[0]) and operands[1].startswith(("HEAD", "origin/", "@"))


def _is_dry_run(git: Git) -> bool:
    return git.arguments.is_on("--dr[y-run]" if git.subcommand == "commit" else _DRY_RUN, "--no-dry-run")


def _loses_work(git: Git) -> str:
    name, arguments = git.subcommand, git.arguments
    first = "".join(arguments.operands[:1])
    forced = arguments.is_on(_FORCE, "--no-force")
    if name == "push" and not _is_dry_run(git):
        configured = [value for key, value in git.config.items() if key.startswith("remote.") and key.endswith(".push")]
        if forced or arguments.has("--m[irror]") or any(ref[:1] == "+" for ref in arguments.operands + configured):
            return "force-push"
    if (name == "reset" and arguments.has("--h[ard]")) or (name == "read-tree" and {"--reset", "-u"} <= {*git.args}):
        return "reset-hard"
    if name == "clean" and not _is_dry_run(git) and (forced or "clean.requireforce" in git.config):
        return "clean"
    if name == "branch" and (arguments.has("-D") or (forced and arguments.has("-d --d[elete]"))):
        return "delete-branch"
    if name == "update-ref" and arguments.has("-d") and first.startswith("refs/heads/"):
        return "delete-branch"
    if name == "stash" and first in ("drop", "clear"):
        return "drop-stash"
    if name == "reflog" and not _is_dry_run(git):
        at_once = {"now", "all"} & {*arguments.values("--expire --expire-unreachable")}
        return "erase-reflog" if first in ("delete", "drop") or (first == "expire" and at_once) else ""
    if (
        (name == "checkout" and (forced or _checks_out_files(git)))
        or (name == "restore" and (arguments.has("-W --w[orktree]") or not arguments.has("-S --st[aged]")))
        or (name == "switch" and (forced or arguments.has("--di[scard-changes]")))
        or (forced and (name == "checkout-index" or (name, first) in (("worktree", "remove"), ("submodule", "deinit"))))
    ):
        return "discard-changes"
    return ""


def _checks_out_files(git: Git) -> bool:
    arguments = git.arguments
    if arguments.separator is not None:
        return len(arguments.operands) > arguments.separator
    operands = [word for word in arguments.operands if not may_be_flag(word)]
    if arguments.has("-b -B --orphan -t --track --detach"):
        return False
    if arguments.has("--pathspec-from-file --ours --theirs -p --patch") or len(operands) > 1:
        return True
    from ...disk.repository import names_file

    return any(is_known(word) and names_file(git.scope.cwd, word) for word in operands)


def _skips_hooks(git: Git, command: Command) -> bool:
    arguments = git.arguments
    if git.subcommand == "config":
        words = [word.lower() for word in arguments.operands if word != "set"]
        return words[:1] == ["core.hookspath"] and words[1:] in (["/dev/null"], ["nul"], [""])
    if git.subcommand not in _RUNS_HOOKS or (git.subcommand in ("commit", "push") and _is_dry_run(git)):
        return False
    if arguments.is_on("--no-veri[fy]" + (" -n" if git.subcommand == "commit" else ""), "--verify"):
        return True
    values = ((command.variable(name), off) for name, off in _HOOK_SWITCHES.items())
    return "core.hookspath" in git.config or any(
        value and is_known(value) and (value in off or not off) for value, off in values
    )
