"""Works out what the earlier commands of a call mean for a later one.

They may set its variables, as `export AWS_PROFILE=dev` does. They may also switch a setting that is
stored on disk, as `git switch main` and `kubectl config use-context dev` do.
"""

from __future__ import annotations

from ...disk.paths import absolute, within
from ...shell.access import READ
from ...shell.programs import AFTER_DASHES, is_interpreter, is_unknown_program
from ...shell.values import unknown, unknowns
from .environment import ShellEnvironment, loads_variables
from .values import undetermined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ...shell.command import Command
    from ..event import Event
    from .values import ConditionValue

_OTHER_USER_OR_SYSTEM = ("sudo", "doas", "su", "runuser", "pkexec", "wsl", "chroot")
# These start a program with variables from a file or a vault, which may replace the call's own.
_LOAD_VARIABLES = (*AFTER_DASHES, "direnv", "railway", "pipenv", "devbox")
_SCRIPT_ENDINGS = (".sh", ".bash", ".zsh", ".ps1")


class CallFacts:
    """What is worked out once for all the commands of a call."""

    def __init__(self, event: Event) -> None:
        self.environment = ShellEnvironment(event)
        self.position = {command: index for index, command in enumerate(event.commands)}
        self.loaders = list(filter(loads_variables, event.commands))
        self.changed_files: dict[Command | None, list[str]] = {}
        for access in event.accesses:
            if access.mode != READ:
                self.changed_files.setdefault(access.command, []).append(absolute("/", access.path))
        words = set((event.call.command or "").replace(";", " ").replace("(", " ").split())
        has_body = "do" in words or event.call.powershell
        self.has_loop = has_body and not words.isdisjoint(("while", "until", "for", "foreach"))


class History:
    """One command, and what came before it in its call."""

    def __init__(self, event: Event, command: Command, facts: CallFacts) -> None:
        self.event = event
        self.command = command
        self._facts = facts
        self._position = facts.position[command]

    @property
    def earlier(self) -> list[Command]:
        return self.event.commands[: self._position]

    @property
    def wrappers(self) -> list[Command]:
        """The commands that start this one, such as sudo. The outermost comes first."""
        return _wrappers_of(self.command, self.earlier)

    @property
    def _loaders(self) -> list[Command]:
        """The earlier commands that load variables, such as `source .env`."""
        position = self._facts.position
        return [loader for loader in self._facts.loaders if position[loader] < self._position]

    def of(self, command: Command) -> History:
        """Return the history of another command of the same call."""
        return History(self.event, command, self._facts)

    @property
    def runs_in_found_folders(self) -> bool:
        return any("-execdir" in wrapper.args for wrapper in self.wrappers)

    def printer_of(self, word: str) -> Command | None:
        """Return the command whose whole output the word is, as `whoami` is in `$(whoami)`."""
        if self.event.script:
            for command, output in self.event.script.outputs:
                if "".join(output).strip() == word:
                    return command
        return None

    @property
    def foreign_wrapper(self) -> str:
        """The wrapper, such as ssh or sudo, that gives the command other settings."""
        if self.runs_in_found_folders:
            return "find -execdir"
        if self.command.remote:
            return self.command.remote
        return next((name for name in self.command.via if name in _OTHER_USER_OR_SYSTEM), "")

    def variable(self, name: str) -> str:
        """Return the value that the program gets: "" if unset, and a placeholder if unknown."""
        # An assignment makes a new list, so `is` tells whether there was one between two commands.
        own = self.command.scope.variables.get(name)
        for wrapper in reversed(self.wrappers):
            if own is not wrapper.scope.variables.get(name):  # it was set inside this wrapper
                break
            if _replaces(wrapper, name):
                return unknown(name)
        if any(own is each.scope.variables.get(name) for each in self._loaders):
            return unknown(name)
        if own is None:
            return self._inherited(name)
        if not self._is_exported(name):
            return unknown(name)
        return self.expand(" ".join(own))

    def expand(self, word: str) -> str:
        """Fill in the variables that the shell has inherited, as in `psql $DATABASE_URL`."""
        names = [name for name in unknowns(word) if name not in self.command.scope.variables]
        if names and not self._loaders:
            for name in names:
                word = word.replace(unknown(name), self._inherited(name) or unknown(name))
        return word

    def _inherited(self, name: str) -> str:
        if self.command.remote:
            return unknown(name)
        return self._facts.environment.get(name)

    def _is_exported(self, name: str) -> bool:
        """After `AWS_PROFILE=dev;` without `export`, programs do not see the variable."""
        script = self.event.script
        value = self.command.scope.variables[name]
        if not script or self._inherited(name):
            return True
        if not any(value is unexported for unexported in script.unexported):
            return True
        exports = (each for each in self.earlier if each.program == "export")
        return any(name in each.args and name in each.scope.variables for each in exports)

    def after_switches(
        self,
        on_disk: list[ConditionValue],
        switch_of: Callable[[Command], list[ConditionValue]],
    ) -> list[ConditionValue]:
        """Return what a stored setting may be by now. `switch_of` says what a command sets it to.

        A switch replaces the value only if `&&` shows that it has worked. Otherwise both count.
        """
        possible = on_disk
        for command in self.earlier:
            if command.remote or (command.wraps and not command.redirects):
                continue
            if command.program.endswith(_SCRIPT_ENDINGS):
                possible = undetermined("a script earlier in the call may change it")
            switched = switch_of(command)
            if switched and command in self.command.succeeded:
                possible = switched
            elif switched:
                possible = possible + switched
        if self._facts.has_loop:  # a later command may then run before this one too
            for command in self.event.commands[self._position + 1 :]:
                possible = possible + switch_of(command)
        return possible

    def changes_any(self, command: Command, files: list[str]) -> bool:
        """Whether the command changes one of the files, a folder above one, or a path like `$KUBECONFIG`."""
        for path in self._facts.changed_files.get(command, ()):
            if "CONFIG⟧" in path or any(within(file, path) for file in files):
                return True
        return False


def _wrappers_of(command: Command, earlier: list[Command]) -> list[Command]:
    wrappers: list[Command] = []
    via = command.via
    for each in reversed(earlier):
        if not via:
            break
        if (*each.via, each.program) == via:
            wrappers.insert(0, each)
            via = each.via
    return wrappers


def _replaces(wrapper: Command, name: str) -> bool:
    """Whether the wrapper may give its program a value for the variable other than its own."""
    if wrapper.program == "env":
        unsetting = ("-", "-i", "--ignore-environment", name, f"-u{name}", f"--unset={name}")
        return any(arg in unsetting for arg in wrapper.args)
    if is_unknown_program(wrapper.program):  # as in `env $(cat .env) psql`
        return True
    if is_interpreter(wrapper.program) or wrapper.has_flag("--env-file"):
        return True
    return wrapper.program in (*_OTHER_USER_OR_SYSTEM, *_LOAD_VARIABLES)
