"""Asks a guard that is written in Python.

It runs in a process of its own, which is not given the plugin's secrets and cannot answer the host.
python_guard_process.py is the code of that process, and says what it prints.
"""

from __future__ import annotations

import os
import sys

from ..disk.paths import native
from ..errors import Failure
from ..hosts.jsonio import dumps, read_payload
from ..plugin import InstalledPlugin
from .environment import program_environment
from .fork import run_forked
from .python_guard_process import PASS, PROBLEM, answer_for
from .variables import working_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..judge.event import Event

SECONDS = 8  # within the runtime's deadline
_LONGEST_PRINT = 2000


def consult(event: Event, name: str, file: str) -> tuple[str, str] | None:
    """The guard's action and reason, if it objects. Anything but a clean answer is a Failure."""
    session = {"CLAUDE_PROJECT_DIR": native(event.places.session)}
    start = _in_fork if hasattr(os, "fork") else _in_subprocess
    status, answer, printed = start(event, file, session)
    action, _, reason = answer.decode(errors="replace").partition(" ")
    if status is None:
        problem = f"timed out after {SECONDS} s"
    elif status or not action:
        problem = f"exited with status {status} instead of returning"
    elif action == PROBLEM:
        problem = reason
    elif printed is not None:
        problem = "printed something, where it should return its reason"
    elif action == PASS:
        return None
    else:
        return action, _mask(event, reason)
    if printed:
        problem += f": {printed}"
    raise Failure(f"the guard {name} ({file}) {_mask(event, problem)}")


def _mask(event: Event, text: str) -> str:
    """The guard may quote a file that holds one of the project's secrets."""
    from .hook_program import choose_mask

    return choose_mask(event)(text)


def _in_fork(event: Event, file: str, variables: dict[str, str]) -> tuple[int | None, bytes, str | None]:
    """The exit status, the answer, and what the guard printed, if anything."""
    plugin = event.plugin
    environ = program_environment(event) | variables
    folder = working_folder(event)

    def work() -> None:
        if os.path.isdir(folder):
            os.chdir(folder)
        if _needs_new_interpreter(plugin):
            os.execve(sys.executable, plugin.runtime_command("python-guard", file), environ)
        _ignore_warnings()
        os.environ.clear()
        os.environ.update(environ)
        answer_for(read_payload(), InstalledPlugin(plugin.root, plugin.rules, environ), file)

    status, answer, printed = run_forked(work, SECONDS, dumps(event.call.payload).encode())
    if not printed:
        return status, answer, None
    return status, answer, plugin.mask(printed.decode(errors="replace")).rstrip()[:_LONGEST_PRINT]


def _ignore_warnings() -> None:
    """A warning would count as printing. The built-in module beneath `warnings` saves a slow import."""
    import _warnings

    _warnings.filters.insert(0, ("ignore", None, Warning, None, 0))


def _needs_new_interpreter(plugin: InstalledPlugin) -> bool:
    if plugin.secrets:  # a fork has them in its memory, and in /proc/self/environ
        return True
    if not sys.flags.no_site:  # plugin-explain's process can import packages that a hook's cannot
        return True
    return sys.platform != "linux"  # on macOS, the system's libraries can crash in a fork


def _in_subprocess(event: Event, file: str, variables: dict[str, str]) -> tuple[int | None, bytes, str | None]:
    """Like `_in_fork`, for Windows, which has no fork."""
    from . import programs

    argv = event.plugin.runtime_command("python-guard", file)
    finished = programs.run(event, argv, SECONDS, stdin=dumps(event.call.payload), env=variables, apart=True)
    printed = finished.stderr.text(event.plugin) if finished.stderr.size else None
    return finished.status, bytes(finished.stdout.head), printed
