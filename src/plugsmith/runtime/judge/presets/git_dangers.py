"""For the preset `git`: tells from a command's text which rules it may break.

In an option such as `--f[orce]`, the part in brackets may be left off, as git allows.
"""

from __future__ import annotations

from ...shell.git import Git
from ...shell.values import first_word, is_known, may_be_flag
from ..verdict import Hit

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


def find_dangers(command: Command) -> Iterator[Hit]:
    git = Git(command)
    name = f"git {git.subcommand}"
    if git.asks_for_help:
        return
    if not is_known(git.subcommand):
        if first_word(git.args) not in _HARMLESS:  # as in `git $OPTIONS status`
            rule = "reset-hard" if git.arguments.has("--hard") else "force-push"
            yield Hit(rule, name, sure=False)
        return
    broken = _broken_rule(git)
    rule = broken or _suspected_rule(git)
    if rule:
        yield Hit(rule, name, sure=bool(broken))
    if git.subcommand == "push" and _deletes_main_branch(git):
        yield Hit("delete-remote-main", name)
    if _skips_hooks(git, command):
        yield Hit("no-verify", name)


def _broken_rule(git: Git) -> str:
    """Return the rule against losing work that the command breaks, or ""."""
    if git.subcommand not in _DESTRUCTIVE:
        return ""
    rule, breaks_rule = _DESTRUCTIVE[git.subcommand]
    return rule if breaks_rule(git) else ""


def _suspected_rule(git: Git) -> str:
    """Return the rule that the command could break through the value of a variable, or ""."""
    subcommand, arguments = git.subcommand, git.arguments
    if subcommand in _ONE_FLAG_AWAY and arguments.may_hide_options and not _is_dry_run(git):
        return _ONE_FLAG_AWAY[subcommand]
    if subcommand == "reset" and not arguments.options and _starts_with_unknown(arguments.operands):
        return "reset-hard"
    if subcommand == "stash" and not is_known(first_word(git.args)):
        return "drop-stash"
    return ""


def _starts_with_unknown(operands: list[str]) -> bool:
    """Whether a variable stands where only an option can, as in `git reset $HOW HEAD~1`."""
    if len(operands) < 2 or is_known(operands[0]):
        return False
    return operands[1].startswith(("HEAD", "origin/", "@"))


def _is_dry_run(git: Git) -> bool:
    # For `git commit`, -n means --no-verify.
    options = "--dr[y-run]" if git.subcommand == "commit" else _DRY_RUN
    return git.arguments.is_on(options, "--no-dry-run")


def _is_forced(git: Git) -> bool:
    return git.arguments.is_on(_FORCE, "--no-force")


def _first_operand(git: Git) -> str:
    return first_word(git.arguments.operands)


def _force_pushes(git: Git) -> bool:
    if _is_dry_run(git):
        return False
    if _is_forced(git) or git.arguments.has("--m[irror]"):
        return True
    refspecs = list(git.arguments.operands)
    for key, value in git.config.items():
        if key.startswith("remote.") and key.endswith(".push"):
            refspecs.append(value)
    return any(refspec.startswith("+") for refspec in refspecs)


def deleted_on_remote(git: Git) -> list[str]:
    """Return the branches that a push deletes."""
    arguments = git.arguments
    if _is_dry_run(git):
        return []
    refspecs = [word.lstrip("+") for word in arguments.operands]
    if not arguments.has("--repo"):
        refspecs = refspecs[1:]  # the first is the remote
    if not arguments.has("-d --de[lete]"):
        refspecs = [refspec[1:] for refspec in refspecs if refspec.startswith(":")]
    return [refspec.removeprefix("refs/").removeprefix("heads/") for refspec in refspecs]


def _deletes_main_branch(git: Git) -> bool:
    deleted = deleted_on_remote(git)
    if not deleted:
        return False
    from ...disk.repository import default_branches

    return any(name in deleted for name in ("main", "master", *default_branches(git.scope.cwd)))


def _force_removes_files(git: Git) -> bool:
    return _is_forced(git) and not _is_dry_run(git) and not git.arguments.has("--cached")


def _rewrites_history(git: Git) -> bool:
    return not git.arguments.has("--analyze --dry-run --version")


def _resets_hard(git: Git) -> bool:
    return git.arguments.has("--h[ard]")


def _read_tree_resets(git: Git) -> bool:
    return "--reset" in git.args and "-u" in git.args


def _cleans(git: Git) -> bool:
    if _is_dry_run(git):
        return False
    return _is_forced(git) or "clean.requireforce" in git.config


def _force_deletes_branch(git: Git) -> bool:
    if git.arguments.has("-D"):
        return True
    return _is_forced(git) and git.arguments.has("-d --d[elete]")


def _deletes_branch_ref(git: Git) -> bool:
    return git.arguments.has("-d") and _first_operand(git).startswith("refs/heads/")


def _drops_stash(git: Git) -> bool:
    return _first_operand(git) in ("drop", "clear")


def _erases_reflog(git: Git) -> bool:
    if _is_dry_run(git):
        return False
    action = _first_operand(git)
    if action == "expire":
        times = git.arguments.values("--expire --expire-unreachable")
        return "now" in times or "all" in times
    return action in ("delete", "drop")


def _checkout_discards(git: Git) -> bool:
    return _is_forced(git) or checks_out_files(git)


def _restores_worktree(git: Git) -> bool:
    return git.arguments.has("-W --w[orktree]") or not git.arguments.has("-S --st[aged]")


def _switch_discards(git: Git) -> bool:
    return _is_forced(git) or git.arguments.has("--di[scard-changes]")


def _force_removes_worktree(git: Git) -> bool:
    return _is_forced(git) and _first_operand(git) == "remove"


def _force_deinits_submodule(git: Git) -> bool:
    return _is_forced(git) and _first_operand(git) == "deinit"


# For each subcommand, the rule that it can break and the test of whether it does.
_DESTRUCTIVE = {
    "push": ("force-push", _force_pushes),
    "reset": ("reset-hard", _resets_hard),
    "read-tree": ("reset-hard", _read_tree_resets),
    "clean": ("clean", _cleans),
    "branch": ("delete-branch", _force_deletes_branch),
    "update-ref": ("delete-branch", _deletes_branch_ref),
    "stash": ("drop-stash", _drops_stash),
    "reflog": ("erase-reflog", _erases_reflog),
    "checkout": ("discard-changes", _checkout_discards),
    "checkout-index": ("discard-changes", _is_forced),
    "rm": ("discard-changes", _force_removes_files),
    "filter-repo": ("rewrite-history", _rewrites_history),
    "filter-branch": ("rewrite-history", _rewrites_history),
    "restore": ("discard-changes", _restores_worktree),
    "switch": ("discard-changes", _switch_discards),
    "worktree": ("discard-changes", _force_removes_worktree),
    "submodule": ("discard-changes", _force_deinits_submodule),
}


def checks_out_files(git: Git) -> bool:
    """Whether a `git checkout` overwrites files, and does not switch to a branch."""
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
    if git.subcommand == "config":
        return _disables_hooks_path(git)
    if git.subcommand not in _RUNS_HOOKS:
        return False
    if git.subcommand in ("commit", "push") and _is_dry_run(git):
        return False
    no_verify = "--no-veri[fy] -n" if git.subcommand == "commit" else "--no-veri[fy]"
    if git.arguments.is_on(no_verify, "--verify"):
        return True
    return "core.hookspath" in git.config or _disables_hook_manager(command)


def _disables_hooks_path(git: Git) -> bool:
    """Whether `git config` points core.hooksPath at nothing."""
    words = [word.lower() for word in git.arguments.operands if word != "set"]
    if len(words) != 2:
        return False
    key, value = words
    return key == "core.hookspath" and value in ("/dev/null", "nul", "")


def _disables_hook_manager(command: Command) -> bool:
    for name, off_values in _HOOK_SWITCHES.items():
        value = command.variable(name)
        if not value or not is_known(value):
            continue
        if not off_values or value in off_values:
            return True
    return False
