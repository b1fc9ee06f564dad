"""Splits a git command into its global options, its subcommand and the subcommand's arguments."""

from __future__ import annotations

from ..disk.paths import name_of
from .command import Command, Launch
from .flags import Arguments
from .values import first_word

# The options that take a value: before the subcommand, and after each subcommand.
_GLOBAL = "-C -c --git-dir --work-tree --namespace --config-env --super-prefix --attr-source"
_MESSAGE = "-m --message -F --file"
_MERGE = "-s --strategy -X --strategy-option"
_LOG = "-S -G -L -n --grep --author --format --pretty --since --until"
_VALUED = {
    "commit": f"{_MESSAGE} -C -c -t --reuse-message --reedit-message --template --author --date --fixup --squash "
    "--trailer --cleanup",
    "push": "-o --push-option --repo --receive-pack --exec",
    "merge": f"{_MESSAGE} {_MERGE}",
    "pull": _MERGE,
    "rebase": f"{_MERGE} -x --exec --onto",
    "checkout": "-b -B --orphan --conflict",
    "switch": "-c -C --create --force-create --orphan",
    "restore": "-s --source",
    "init": "-b --initial-branch --template --separate-git-dir --object-format --ref-format",
    "clone": "-b -o -c -j -u --branch --origin --config --jobs --depth --filter --reference --template",
    "worktree": "-b -B --reason",
    "clean": "-e --exclude",
    "branch": "-u --set-upstream-to --sort --format --contains --points-at",
    "config": "-f --file --type",
    "grep": "-e -f -A -B -C -m",
    "log": _LOG,
    "show": _LOG,
    "diff": _LOG,
    "stash": _MESSAGE,
    "tag": _MESSAGE,
    "notes": _MESSAGE,
}
# The letters whose value is optional, and so must follow without a space, as in `-uno`.
_ATTACHED = {"commit": "uS", "merge": "S", "rebase": "S"}


class Git:
    """`git [global options] subcommand arguments`.

    `config` holds the settings made for this one command.
    """

    def __init__(self, command: Command) -> None:
        before = Arguments(command.args, _GLOBAL, in_order=True)
        self.subcommand = first_word(before.operands)
        self.args = before.operands[1:]
        valued = _VALUED.get(self.subcommand, "")
        attached = _ATTACHED.get(self.subcommand, "")
        self.arguments = Arguments(self.args, valued, attached=attached)
        self.asks_for_help = before.has("-h --help") or self.arguments.has("-h --help")
        self.scope = command.scope
        for folder in before.values("-C"):
            self.scope = self.scope.enter(folder)
        self.global_options = [name for name, _ in before.options]
        self.config = _read_config(before, command)

    @property
    def new_checkout(self) -> str:
        """The folder that `init`, `clone` or `worktree add` makes, as it is written.

        Empty for other commands.
        """
        first = first_word(self.arguments.operands)
        second = first_word(self.arguments.operands[1:])
        if self.subcommand == "init":
            return first or "."
        if self.subcommand == "clone":
            return second or name_of(first.rpartition(":")[2]).removesuffix(".git")
        if self.subcommand == "worktree" and first == "add":
            return second
        return ""


def _read_config(global_options: Arguments, command: Command) -> dict[str, str]:
    """Collect the settings from `-c`, GIT_CONFIG_KEY_n and GIT_CONFIG_VALUE_n."""
    config = {}
    for setting in global_options.values("-c --config-env"):
        key, _, value = setting.partition("=")
        config[key.lower()] = value
    for name in command.scope.variables:
        if name.startswith("GIT_CONFIG_KEY_"):
            key = command.variable(name) or ""
            config[key.lower()] = command.variable(name.replace("KEY", "VALUE")) or ""
    return config


def launches(command: Command) -> list[Launch]:
    """Return what git starts for an alias, `submodule foreach`, `bisect run` or `rebase --exec`."""
    git = Git(command)
    alias = git.config.get(f"alias.{git.subcommand.lower()}")
    if alias:
        code = alias[1:] if alias.startswith("!") else f"git {alias}"
        return [Launch(f'{code} "$@"', git.scope.assign("@", git.args), command.stdin)]
    if git.subcommand == "submodule" and "foreach" in git.args:
        after_foreach = git.args[git.args.index("foreach") + 1 :]
        words = Arguments(after_foreach, in_order=True).operands
        return [Launch(" ".join(words), git.scope.enter("submodule"), None)]
    if git.subcommand == "bisect" and len(git.args) > 1 and git.args[0] == "run":
        return [Launch(git.args[1:], git.scope, None)]
    if git.subcommand == "rebase":
        return [Launch(code, git.scope, None) for code in git.arguments.values("-x --exec")]
    return []
