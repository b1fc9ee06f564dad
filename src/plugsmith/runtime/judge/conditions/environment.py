"""Works out the variables with which the agent's shell starts.

They are the hook's own, and those that SessionStart hooks have exported through CLAUDE_ENV_FILE.
"""

from __future__ import annotations

from ...disk.paths import names_in, read_start
from ...plugin import OPTION_PREFIX
from ...shell.values import first_word, unknown
from ...shell.walk import Script

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...shell.command import Command
    from ..event import Event

_LARGEST_FILE = 200_000
_PROFILE_SWITCHERS = ("assume", "awsume", "asp", "kubie")
_END = "end-of-exports"  # a made-up last command, whose variables are those that the exports leave


class ShellEnvironment:
    def __init__(self, event: Event) -> None:
        self._environ = event.plugin.environ
        text = "\n".join([*_read_env_files(event), _END])
        script = Script(text, event.places.session, event.places)
        # There is one for each way through the files' `if`s.
        self._ends = [command for command in script.commands if command.program == _END]
        self._is_known = bool(self._ends) and not any(map(loads_variables, script.commands))

    def get(self, name: str) -> str:
        """Return a variable's value: "" if it is unset, and a placeholder if it is unknown."""
        # The hook alone has the plugin's options, and some of them are secrets.
        if not self._is_known or name.startswith(OPTION_PREFIX):
            return unknown(name)
        values = {end.variable(name) for end in self._ends}
        if values == {None}:
            return self._environ.get(name, "")
        if len(values) > 1:
            return unknown(name)
        return values.pop() or ""


def _read_env_files(event: Event) -> list[str]:
    if not event.call.session:
        return []
    folder = f"{event.places.configs[-1]}/session-env/{event.call.session}"
    return [read_start(f"{folder}/{name}", _LARGEST_FILE) for name in sorted(names_in(folder))]


def loads_variables(command: Command) -> bool:
    """Whether it may choose a target through variables that the call's text does not show."""
    if command.program in ("source", "."):
        file = first_word(command.args).lower()
        return not file.endswith(("/activate", "activate.ps1"))  # a virtual environment does not
    if command.program in ("eval", "export", "declare"):
        return any(arg.startswith("⟦") for arg in command.args)
    if command.program.endswith("-item"):  # PowerShell has the environment as a drive
        return any(arg.lower().startswith("env:") for arg in command.args)
    if "setenvironmentvariable" in " ".join(command.words).lower():
        return True
    return command.program in _PROFILE_SWITCHERS or command.program.endswith(".ps1")
