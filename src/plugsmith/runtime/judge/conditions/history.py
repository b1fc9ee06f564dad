"""What the earlier commands of a call mean for a later one: its variables, and the settings that they switch."""

from __future__ import annotations

from ...disk.paths import absolute, within
from ...shell.access import READ
from ...shell.programs import AFTER_DASHES, is_interpreter, is_unknown_program
from ...shell.values import unknown, unknowns
from .environment import Environment, loads_variables
from .values import undetermined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ...shell.command import Command
    from ..event import Event
    from .values import ConditionValue

_OTHER_USER = ("sudo", "doas", "su", "runuser", "pkexec", "wsl", "chroot")
# These start a program with variables from a file or a vault, which may replace those that the call has set.
_LOAD_VARIABLES = (*AFTER_DASHES, "direnv", "railway", "pipenv", "devbox")
_SCRIPT_ENDINGS = (".sh", ".bash", ".zsh", ".ps1")


class Call:
    """What is worked out once for all the commands of a call."""

    def __init__(self, event: Event) -> None:
        self.environment = Environment(event)
        self.position = {command: at for at, command in enumerate(event.commands)}
        self.loaders = list(filter(loads_variables, event.commands))
        self.changed: dict[Command | None, list[str]] = {}
        for access in event.accesses:
            if access.mode != READ:
                self.changed.setdefault(access.command, []).append(absolute("/", access.path))
        words = set((event.call.command or "").replace(";", " ").replace("(", " ").split())
        # In a loop, a later command may also run before an earlier one.
        has_body = "do" in words or event.call.powershell
        self.repeats = has_body and not words.isdisjoint(("while", "until", "for", "foreach"))


class History:
    """One command, and what came before it in its call."""

    def __init__(self, event: Event, command: Command, call: Call) -> None:
        self.event = event
        self.command = command
        self._call = call
        self._position = call.position[command]

    @property
    def earlier(self) -> list[Command]:
        return self.event.commands[: self._position]

    @property
    def wrappers(self) -> list[Command]:
        return _wrappers_of(self.command, self.earlier)

    @property
    def _loaders(self) -> list[Command]:
        return [each for each in self._call.loaders if self._call.position[each] < self._position]

    def of(self, command: Command) -> History:
        """That of another command of the same call."""
        return History(self.event, command, self._call)

    @property
    def runs_in_found_folders(self) -> bool:
        return any("-execdir" in wrapper.args for wrapper in self.wrappers)

    def printer_of(self, word: str) -> Command | None:
        """The command whose whole output the word is, as in `$(git branch --show-current)`."""
        outputs = self.event.script.outputs if self.event.script else []
        return next((command for command, output in outputs if "".join(output).strip() == word), None)

    @property
    def elsewhere(self) -> str:
        """The wrapper behind which the command has other variables and settings than ours."""
        if self.runs_in_found_folders:
            return "find -execdir"
        return self.command.remote or next((name for name in self.command.via if name in _OTHER_USER), "")

    def variable(self, name: str) -> str:
        """Its value as the program gets it: empty if it is not set, and a placeholder if that is not known."""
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
        return self.expanded(" ".join(own))

    def expanded(self, word: str) -> str:
        """The word with the variables that the shell has inherited, as in `psql $DATABASE_URL`."""
        names = [name for name in unknowns(word) if name not in self.command.scope.variables]
        if names and not self._loaders:
            for name in names:
                word = word.replace(unknown(name), self._inherited(name) or unknown(name))
        return word

    def _inherited(self, name: str) -> str:
        return unknown(name) if self.command.remote else self._call.environment.get(name)

    def _is_exported(self, name: str) -> bool:
        """After `AWS_PROFILE=dev;` without `export`, programs do not see the variable."""
        script = self.event.script
        value = self.command.scope.variables[name]
        if not script or self._inherited(name) or not any(value is each for each in script.unexported):
            return True
        exports = (each for each in self.earlier if each.program == "export")
        return any(name in each.args and name in each.scope.variables for each in exports)

    def switched(
        self, before: list[ConditionValue], switch_in: Callable[[Command], list[ConditionValue]]
    ) -> list[ConditionValue]:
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
        if self._call.repeats:
            for each in self.event.commands[self._position + 1 :]:
                possible = possible + switch_in(each)
        return possible

    def is_changed_by(self, command: Command, files: list[str]) -> bool:
        """Whether the command writes to one of the files, to a folder that holds one, or to `$KUBECONFIG`."""
        paths = self._call.changed.get(command, ())
        return any("CONFIG⟧" in path or within(file, path) for path in paths for file in files)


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
    if is_unknown_program(wrapper.program):  # as in `env $(cat .env) psql`
        return True
    if is_interpreter(wrapper.program) or wrapper.has_flag("--env-file"):
        return True
    return wrapper.program in (*_OTHER_USER, *_LOAD_VARIABLES)
