"""What the earlier commands of a call mean for a later one: its variables, and the settings that they switch."""

from __future__ import annotations

from ...disk.paths import absolute, within
from ...shell.access import READ
from ...shell.files import accesses
from ...shell.values import unknown, unknowns
from .environment import loads_variables
from .found import undetermined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ...shell.command import Command
    from ..event import Event
    from .environment import Environment
    from .found import Found

_OTHER_USER = ("sudo", "doas", "su", "runuser", "pkexec", "wsl", "chroot")
# These start a program with variables from a file or a vault, which may replace those that the call has set.
_LOAD_VARIABLES = ("direnv", "dotenv", "dotenvx", "doppler", "infisical", "op", "mise", "railway", "pipenv", "devbox")
_SCRIPT_ENDINGS = (".sh", ".bash", ".zsh", ".ps1")


class History:
    """One command, and what came before it in its call."""

    def __init__(self, event: Event, command: Command, environment: Environment) -> None:
        self.event = event
        self._environment = environment
        self.command = command

    @property
    def earlier(self) -> list[Command]:
        commands = self.event.commands
        return commands[: commands.index(self.command)]

    @property
    def wrappers(self) -> list[Command]:
        return _wrappers_of(self.command, self.earlier)

    def of(self, command: Command) -> History:
        """That of another command of the same call."""
        return History(self.event, command, self._environment)

    @property
    def elsewhere(self) -> str:
        """The wrapper behind which the command has other variables and settings than ours."""
        return self.command.remote or next((name for name in self.command.via if name in _OTHER_USER), "")

    def variable(self, name: str) -> str:
        """Its value as the program gets it: empty if it is not set, and a placeholder if that is not known."""
        own = self.command.scope.variables.get(name)
        for wrapper in reversed(self.wrappers):
            if own is not wrapper.scope.variables.get(name):  # it was set inside this wrapper
                break
            if _replaces(wrapper, name):
                return unknown(name)
        if any(loads_variables(each) and own is each.scope.variables.get(name) for each in self.earlier):
            return unknown(name)
        if own is None:
            return self._inherited(name)
        if not self._is_exported(name):
            return unknown(name)
        return self.expanded(" ".join(own))

    def expanded(self, word: str) -> str:
        """The word with the variables that the shell has inherited, as in `psql $DATABASE_URL`."""
        names = [name for name in unknowns(word) if name not in self.command.scope.variables]
        if names and not any(map(loads_variables, self.earlier)):
            for name in names:
                word = word.replace(unknown(name), self._inherited(name) or unknown(name))
        return word

    def _inherited(self, name: str) -> str:
        return unknown(name) if self.command.remote else self._environment.get(name)

    def _is_exported(self, name: str) -> bool:
        """After `AWS_PROFILE=dev;` without `export`, programs do not see the variable."""
        script = self.event.script
        value = self.command.scope.variables[name]
        if not script or self._inherited(name) or not any(value is each for each in script.unexported):
            return True
        exports = (each for each in self.earlier if each.program == "export")
        return any(name in each.args and name in each.scope.variables for each in exports)

    def switched(self, before: list[Found], switch_in: Callable[[Command], list[Found]]) -> list[Found]:
        """What a stored setting may be by now. A switch replaces it only if `&&` shows that the switch has worked."""
        possible = before
        for each in self.earlier:
            if each.remote or (each.wraps and not each.redirects):
                continue
            if each.program.endswith(_SCRIPT_ENDINGS):
                possible = undetermined("a script earlier in the call may change it")
            chosen = switch_in(each)
            if chosen and each in self.command.succeeded:
                possible = chosen
            elif chosen:
                possible = possible + chosen
        return possible


def writes_to(command: Command, files: list[str]) -> bool:
    """Whether the command writes to one of these files, to a folder that holds one, or to `$KUBECONFIG` or its like."""
    changes = [access for access in accesses(command) if access.mode != READ]
    for access in changes:
        path = absolute("/", access.path)
        if any(within(file, path) for file in files) or (not access.rooted and "CONFIG" in path):
            return True
    return False


def _wrappers_of(command: Command, earlier: list[Command]) -> list[Command]:
    """The commands that started it, the outermost first."""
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
    """Whether the wrapper may give its program another value for the variable than it has itself."""
    if wrapper.program == "env":
        return any(
            arg in ("-", "-i", "--ignore-environment", name, f"-u{name}", f"--unset={name}") for arg in wrapper.args
        )
    return wrapper.program in (*_OTHER_USER, *_LOAD_VARIABLES) or wrapper.has_flag("--env-file")
