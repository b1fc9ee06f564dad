"""The repository and the branch in which a command works, or in which a file lies."""

from __future__ import annotations

from ...disk.checkouts import CheckoutFinder
from ...disk.paths import absolute, is_folder, resolve
from ...disk.remotes import remotes_of, repository_name
from ...disk.repository import current_branch, has_branch, names_file
from ...shell.flags import Arguments
from ...shell.git import Git
from ...shell.values import first_word, is_known
from .values import ConditionValue, undetermined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...shell.command import Command
    from .history import History

# The options with which a program works in another folder than the shell's.
_FOLDER_OPTIONS = {
    **dict.fromkeys(("terraform", "tofu"), ("-chdir",)),
    **dict.fromkeys(("make", "poetry"), ("-C", "--directory")),
    **dict.fromkeys(("yarn", "bun"), ("--cwd",)),
    **dict.fromkeys(("cargo", "go"), ("-C",)),
    "pulumi": ("-C", "--cwd"),
    "npm": ("--prefix",),
    "pnpm": ("-C", "--dir"),
    "uv": ("--directory", "--project"),
}
_PRINT_THE_BRANCH = ("git branch --show-current", "git rev-parse --abbrev-ref HEAD", "git symbolic-ref --short HEAD")
_GIT_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR")


def folder_of(command: Command) -> str:
    """Where the command works. Empty if that is not a folder that exists on this machine."""
    scope = command.scope
    if command.program == "git":
        git = Git(command)
        is_redirected = "--git-dir" in git.global_options or "--work-tree" in git.global_options
        if is_redirected or "foreach" in git.args or any(name in scope.variables for name in _GIT_LOCATIONS):
            return ""
        scope = git.scope
    for at, arg in enumerate(command.args):
        option, equals, value = arg.partition("=")
        if option in _FOLDER_OPTIONS.get(command.program, ()):
            scope = scope.enter(value if equals else first_word(command.args[at + 1 :]))
    # A missing folder is yet to be cloned, or else the `cd` fails and leaves the shell where it was.
    return resolve(scope.cwd) if not scope.remote and is_known(scope.cwd) and is_folder(scope.cwd) else ""


class Checkouts:
    """Remembers its answers, because the commands of one call mostly share their folder."""

    def __init__(self, environ: dict[str, str]) -> None:
        self._environ = environ
        self._finder = CheckoutFinder()
        self._repositories: dict[str, list[ConditionValue]] = {}

    def top_of(self, path: str) -> str:
        """The top of the checkout that holds the path; empty if none does."""
        checkout = self._finder.innermost(resolve(absolute("/", path))) if path else None
        return checkout.top if checkout else ""

    def repository(self, folder: str, history: History | None) -> list[ConditionValue]:
        named = _named_repositories(history) if history else []
        if named:
            return named
        top = self.top_of(folder)
        if not top:
            return _outside(folder)
        if top not in self._repositories:
            remotes = remotes_of(top, self._environ)
            found = [
                ConditionValue(names, f"the remote {remote}" if names else "a remote is a local path")
                for remote, names in remotes
            ]
            self._repositories[top] = found or undetermined("the repository has no remote")
        if history and any(map(_changes_remotes, [*history.earlier, history.command])):
            return undetermined("the call may change the remotes")
        return self._repositories[top]

    def branch(self, folder: str, history: History | None) -> list[ConditionValue]:
        top = self.top_of(folder)
        if not top:
            return _outside(folder)
        name = current_branch(top)
        # A repository that keeps its refs in a reftable has this name in its HEAD file.
        possible = (
            [ConditionValue([name], "HEAD")] if name not in ("", ".invalid") else undetermined("HEAD names no branch")
        )
        if history is None:
            return possible
        possible = history.switched(possible, lambda command: self._switch_in(command, top))
        return possible + self._pushed_to(history)

    def _pushed_to(self, history: History) -> list[ConditionValue]:
        """A push acts on the branches that it names, whichever is checked out."""
        git = Git(history.command) if history.command.program == "git" else None
        if git is None or git.subcommand != "push":
            return []
        if git.arguments.has("--all --branches --mirror"):
            return undetermined("the push takes in every branch")
        found = []
        for refspec in git.arguments.operands[1:]:
            name = refspec.lstrip("+").rpartition(":")[2].removeprefix("refs/").removeprefix("heads/")
            printer = None if is_known(name) else history.printer_of(name)
            if printer and " ".join(printer.words) in _PRINT_THE_BRANCH:
                found += self.branch(folder_of(printer), history.of(printer))
            elif not name or not is_known(name) or "*" in name:
                found += undetermined("the push does not name its branch")
            elif name not in ("HEAD", "@"):
                found.append(ConditionValue([name], "the push"))
        return found

    def _switch_in(self, command: Command, top: str) -> list[ConditionValue]:
        if command.program == "gh" and "checkout" in command.args:
            return undetermined("gh switches it earlier in the call")
        if command.program != "git":
            return []
        folder = folder_of(command)
        name = _switches_to(Git(command))
        if not name or (folder and self.top_of(folder) != top):
            return []
        if not folder or not is_known(name) or name.startswith(("-", "@")):
            return undetermined("git switches it earlier in the call")
        return [ConditionValue([name], "a switch earlier in the call")]


def _outside(folder: str) -> list[ConditionValue]:
    return undetermined("the folder is in no repository" if folder else "the folder is not known, or does not exist")


def _switches_to(git: Git) -> str:
    """The branch that the command leaves checked out; `-` if it may switch to one that the text does not name."""
    arguments, operands = git.arguments, git.arguments.operands
    if git.subcommand == "branch" and arguments.has("-m -M --move"):
        return operands[0] if len(operands) == 1 else "-"
    if git.subcommand in ("bisect", "symbolic-ref", "rebase") and len(operands) > 1:
        return "-"
    if git.subcommand == "stash" and operands[:1] == ["branch"]:
        return first_word(operands[1:])
    if git.subcommand not in ("checkout", "switch"):
        return ""
    created = arguments.values("-b -B -c -C --create --force-create --orphan")
    if created:
        return created[0]
    if arguments.has("-d --detach"):
        return "-"
    if len(operands) != 1 or arguments.separator == 0:
        return ""
    name = operands[0]
    if arguments.has("-t --track"):
        return name.partition("/")[2]
    if git.subcommand == "switch" or name == "-" or not is_known(name):
        return name
    if names_file(git.scope.cwd, name):
        return ""
    return name if has_branch(git.scope.cwd, name) else "-"  # a tag or a commit detaches HEAD


def _named_repositories(history: History) -> list[ConditionValue]:
    """The repository that the command names in place of its folder's, as `gh -R` and `git push URL` do."""
    command = history.command
    if command.program == "git":
        git = Git(command)
        remote = first_word(git.arguments.values("--repo") + git.arguments.operands)
        if git.subcommand == "push" and (":" in remote or "/" in remote or not is_known(remote)):
            return _named(repository_name(remote), "the push")
    elif command.program in ("gh", "glab"):
        arguments = Arguments(command.args, "-R --repo -t --title -b --body -m --message")
        name = first_word(arguments.values("-R --repo")[::-1]) or history.variable("GH_REPO")
        if arguments.operands[:1] == ["repo"] and len(arguments.operands) > 2:
            name = arguments.operands[2]
        elif arguments.operands[:1] == ["api"] or any("://" in word for word in arguments.operands):
            return undetermined(f"{command.program} is given a URL")
        if name:
            return _named(_hosted_name(name, history), f"the arguments of {command.program}")
    return []


def _hosted_name(name: str, history: History) -> str:
    """gh takes a URL, host/owner/name or owner/name."""
    if ":" in name:
        return repository_name(name)
    if history.command.program != "gh" or "/" not in name:
        return ""
    host = "" if name.count("/") > 1 else (history.variable("GH_HOST") or "github.com") + "/"
    return repository_name(f"https://{host}{name}")


def _named(name: str, source: str) -> list[ConditionValue]:
    return (
        [ConditionValue([name], source)] if name and is_known(name) else undetermined(f"it is not plain from {source}")
    )


def _changes_remotes(command: Command) -> bool:
    if command.program != "git":
        return False
    git = Git(command)
    keys = list(git.config)
    if git.subcommand == "config" and len(git.arguments.operands) > 1:
        keys += git.arguments.operands
    is_edit = git.subcommand == "remote" and first_word(git.arguments.operands) in ("add", "set-url")
    return is_edit or any(key.lower().startswith(("remote.", "url.")) for key in keys)
