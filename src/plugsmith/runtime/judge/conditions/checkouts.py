"""Finds the repository and the branch in which a command works, or in which a file lies."""

from __future__ import annotations

from ...disk.checkouts import CheckoutFinder
from ...disk.paths import absolute, is_folder, resolve
from ...disk.remotes import remotes_of, repository_name
from ...disk.repository import current_branch, has_branch, names_file
from ...shell.flags import Arguments
from ...shell.git import Git
from ...shell.values import first_word, is_known
from .values import EARLIER_SWITCH, ConditionValue, undetermined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...shell.command import Command
    from .history import History

# The options with which a program works in another folder than the shell's.
_FOLDER_OPTIONS = {
    "bun": ("--cwd",),
    "cargo": ("-C",),
    "go": ("-C",),
    "make": ("-C", "--directory"),
    "npm": ("--prefix",),
    "pnpm": ("-C", "--dir"),
    "poetry": ("-C", "--directory"),
    "pulumi": ("-C", "--cwd"),
    "terraform": ("-chdir",),
    "tofu": ("-chdir",),
    "uv": ("--directory", "--project"),
    "yarn": ("--cwd",),
}
_PRINT_THE_BRANCH = (
    "git branch --show-current",
    "git rev-parse --abbrev-ref HEAD",
    "git symbolic-ref --short HEAD",
)
_GIT_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR")
_UNNAMED = "-"  # a branch that the text does not name, as in `git switch -`, or a detached HEAD


def folder_of(command: Command) -> str:
    """Return the folder in which the command works, or "" unless it exists on this machine."""
    scope = command.scope
    if command.program == "git":
        git = Git(command)
        if _works_elsewhere(git):
            return ""
        scope = git.scope
    for index, arg in enumerate(command.args):
        option, equals, value = arg.partition("=")
        if option in _FOLDER_OPTIONS.get(command.program, ()):
            if not equals:
                value = first_word(command.args[index + 1 :])
            scope = scope.enter(value)
    # A missing folder is yet to be cloned, or else the `cd` fails and the shell stays where it was.
    if scope.remote or not is_known(scope.cwd) or not is_folder(scope.cwd):
        return ""
    return resolve(scope.cwd)


def _works_elsewhere(git: Git) -> bool:
    if "--git-dir" in git.global_options or "--work-tree" in git.global_options:
        return True
    return "foreach" in git.args or any(name in git.scope.variables for name in _GIT_LOCATIONS)


class CheckoutValues:
    """Finds the values for one call. It remembers them, since commands mostly share a folder."""

    def __init__(self, environ: dict[str, str]) -> None:
        self._environ = environ
        self._finder = CheckoutFinder()
        self._remotes_by_top: dict[str, list[ConditionValue]] = {}

    def top_of(self, path: str) -> str:
        """Return the top of the checkout that holds the path, or "" if none does."""
        if not path:
            return ""
        checkout = self._finder.innermost(resolve(absolute("/", path)))
        return checkout.top if checkout else ""

    def repository(self, folder: str, history: History | None) -> list[ConditionValue]:
        """Return the repositories that a part may act on. `history` is None for the file of a file tool."""
        named = _named_repositories(history) if history else []
        if named:
            return named
        top = self.top_of(folder)
        if not top:
            return _outside_checkouts(folder)
        if history and any(map(_changes_remotes, [*history.earlier, history.command])):
            return undetermined("the call may change the remotes")
        if top not in self._remotes_by_top:
            self._remotes_by_top[top] = self._read_remotes(top)
        return self._remotes_by_top[top]

    def branch(self, folder: str, history: History | None) -> list[ConditionValue]:
        """Return the branches that a part may act on."""
        top = self.top_of(folder)
        if not top:
            return _outside_checkouts(folder)
        name = current_branch(top)
        possible = [ConditionValue([name], "HEAD")]
        if not name:
            possible = undetermined("HEAD names no branch")
        if history is None:
            return possible
        possible = history.after_switches(possible, lambda command: self._switch_of(command, top))
        return possible + self._pushed_branches(history)

    def _read_remotes(self, top: str) -> list[ConditionValue]:
        values = []
        for remote, names in remotes_of(top, self._environ):
            source = f"the remote {remote}" if names else "a remote is a local path"
            values.append(ConditionValue(names, source))
        return values or undetermined("the repository has no remote")

    def _pushed_branches(self, history: History) -> list[ConditionValue]:
        """A push acts on the branches that it names, whichever is checked out."""
        if history.command.program != "git":
            return []
        git = Git(history.command)
        if git.subcommand != "push":
            return []
        if git.arguments.has("--all --branches --mirror"):
            return undetermined("the push takes in every branch")
        values = []
        for refspec in git.arguments.operands[1:]:
            values += self._destination(refspec, history)
        return values

    def _destination(self, refspec: str, history: History) -> list[ConditionValue]:
        name = refspec.lstrip("+").rpartition(":")[2].removeprefix("refs/").removeprefix("heads/")
        if name in ("HEAD", "@"):
            return []
        if name and is_known(name) and "*" not in name:
            return [ConditionValue([name], "the push")]
        if not is_known(name):
            printer = history.printer_of(name)
            if printer and " ".join(printer.words) in _PRINT_THE_BRANCH:
                return self.branch(folder_of(printer), history.of(printer))
        return undetermined("the push does not name its branch")

    def _switch_of(self, command: Command, top: str) -> list[ConditionValue]:
        """Return the branch that a command switches the checkout at `top` to, if it does."""
        if command.program == "gh" and "checkout" in command.args:
            return undetermined("gh switches it earlier in the call")
        if command.program != "git":
            return []
        folder = folder_of(command)
        name = _branch_after(Git(command))
        if not name or (folder and self.top_of(folder) != top):
            return []
        if not folder or not is_known(name) or name.startswith((_UNNAMED, "@")):
            return undetermined("git switches it earlier in the call")
        return [ConditionValue([name], EARLIER_SWITCH)]


def _outside_checkouts(folder: str) -> list[ConditionValue]:
    if folder:
        return undetermined("the folder is in no repository")
    return undetermined("the folder is not known, or does not exist")


def _branch_after(git: Git) -> str:
    """Return the branch that the command leaves checked out, or "" if it does not switch."""
    operands = git.arguments.operands
    if git.subcommand in ("checkout", "switch"):
        return _branch_after_checkout(git)
    if git.subcommand == "branch" and git.arguments.has("-m -M --move"):
        return operands[0] if len(operands) == 1 else _UNNAMED
    if git.subcommand in ("bisect", "symbolic-ref", "rebase") and len(operands) > 1:
        return _UNNAMED
    if git.subcommand == "stash" and operands[:1] == ["branch"]:
        return first_word(operands[1:])
    return ""


def _branch_after_checkout(git: Git) -> str:
    arguments = git.arguments
    created = arguments.values("-b -B -c -C --create --force-create --orphan")
    if created:
        return created[0]
    if arguments.has("-d --detach"):
        return _UNNAMED
    if len(arguments.operands) != 1 or arguments.separator == 0:
        return ""
    name = arguments.operands[0]
    if arguments.has("-t --track"):
        return name.partition("/")[2]
    if git.subcommand == "switch" or name == _UNNAMED or not is_known(name):
        return name
    if names_file(git.scope.cwd, name):
        return ""
    if has_branch(git.scope.cwd, name):
        return name
    return _UNNAMED  # a tag or a commit detaches HEAD


def _named_repositories(history: History) -> list[ConditionValue]:
    """Return the repository that a command names itself, as `gh -R` and `git push URL` do."""
    command = history.command
    if command.program in ("gh", "glab"):
        return _named_to_gh(history)
    if command.program == "git":
        git = Git(command)
        remote = first_word(git.arguments.values("--repo") + git.arguments.operands)
        may_be_url = ":" in remote or "/" in remote or not is_known(remote)
        if git.subcommand == "push" and may_be_url:
            return _named(repository_name(remote), "the push")
    return []


def _named_to_gh(history: History) -> list[ConditionValue]:
    program = history.command.program
    arguments = Arguments(history.command.args, "-R --repo -t --title -b --body -m --message")
    operands = arguments.operands
    name = first_word(arguments.values("-R --repo")[-1:]) or history.variable("GH_REPO")
    if operands[:1] == ["repo"] and len(operands) > 2:
        name = operands[2]
    elif operands[:1] == ["api"] or any("://" in word for word in operands):
        return undetermined(f"{program} is given a URL")
    if not name:
        return []
    return _named(_hosted_name(name, history), f"the arguments of {program}")


def _hosted_name(name: str, history: History) -> str:
    """Make host/owner/name of what gh takes: that, a URL, or owner/name."""
    if ":" in name:
        return repository_name(name)
    if history.command.program != "gh" or "/" not in name:
        return ""
    if name.count("/") == 1:
        host = history.variable("GH_HOST") or "github.com"
        name = f"{host}/{name}"
    return repository_name(f"https://{name}")


def _named(name: str, source: str) -> list[ConditionValue]:
    if name and is_known(name):
        return [ConditionValue([name], source)]
    return undetermined(f"it is not plain from {source}")


def _changes_remotes(command: Command) -> bool:
    if command.program != "git":
        return False
    git = Git(command)
    keys = list(git.config)
    if git.subcommand == "config" and len(git.arguments.operands) > 1:
        keys += git.arguments.operands
    if git.subcommand == "remote" and first_word(git.arguments.operands) in ("add", "set-url"):
        return True
    return any(key.lower().startswith(("remote.", "url.")) for key in keys)
