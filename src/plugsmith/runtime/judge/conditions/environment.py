"""The variables with which the agent's shell starts: the hook's own, and those that hooks have exported to it."""

from __future__ import annotations

from ...disk.paths import names_in, start_of
from ...plugin import OPTION_PREFIX
from ...shell.values import first_word, unknown
from ...shell.walk import Script

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...shell.command import Command
    from ..event import Event

_LARGEST_FILE = 200_000
_END = "end-of-exports"  # a command that stands after them, and shows the variables that they leave


class Environment:
    def __init__(self, event: Event) -> None:
        self._environ = event.plugin.environ
        # What a hook writes to CLAUDE_ENV_FILE reaches the shell, and no other hook.
        folder = f"{event.places.configs[-1]}/session-env/{event.call.session}"
        names = sorted(names_in(folder)) if event.call.session else []
        texts = [start_of(f"{folder}/{name}", _LARGEST_FILE) for name in names]
        script = Script("\n".join([*texts, _END]), event.places.session, event.places)
        self._ends = [command for command in script.commands if command.program == _END]
        self._is_known = bool(self._ends) and not any(map(loads_variables, script.commands))

    def get(self, name: str) -> str:
        """Empty if it is not set, and a placeholder if that is not known."""
        if not self._is_known or name.startswith(OPTION_PREFIX):  # the hook alone has those, and some are secrets
            return unknown(name)
        values = {end.variable(name) for end in self._ends}
        if values == {None}:
            return self._environ.get(name, "")
        return (values.pop() or "") if len(values) == 1 else unknown(name)


def loads_variables(command: Command) -> bool:
    """Whether it sets variables that the call's text does not show. A virtual environment sets none of ours."""
    if command.program in ("source", "."):
        return not first_word(command.args).lower().endswith(("/activate", "activate.ps1"))
    if command.program in ("eval", "export", "declare"):
        return any(arg.startswith("⟦") for arg in command.args)
    if command.program.endswith("-item"):  # PowerShell has the environment as a drive
        return any(arg.lower().startswith("env:") for arg in command.args)
    if "setenvironmentvariable" in " ".join(command.words).lower():
        return True
    return command.program in ("assume", "awsume", "asp", "kubie") or command.program.endswith(".ps1")
