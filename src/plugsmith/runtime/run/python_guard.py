"""Guards written in Python. Each runs in a fresh interpreter, which holds no secret and cannot answer the host."""

from __future__ import annotations

import os
import sys

from ..disk.paths import native
from ..errors import Failure
from ..hosts import read_call
from ..hosts.jsonio import dumps, read_payload
from ..judge.event import Event
from ..judge.verdict import ACTIONS
from ..shell.scope import REMOTE_ROOT
from ..shell.values import unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..plugin import InstalledPlugin

SECONDS = 8  # within the runtime's deadline


def consult(event: Event, name: str, file: str) -> tuple[str, str] | None:
    """The guard's action and reason, if it objects. Anything but a clean answer is a Failure."""
    import json

    from . import programs

    plugin = event.plugin
    argv = plugin.own_command("python-guard", file)
    session = {"CLAUDE_PROJECT_DIR": native(event.places.session)}
    finished = programs.run(event, argv, SECONDS, stdin=json.dumps(event.call.payload), env=session, apart=True)
    if finished.status is None:
        problem = f"timed out after {SECONDS} s"
    elif finished.status or not finished.stdout.head.endswith(b"}"):
        problem = f"exited with status {finished.status} instead of returning"
    else:
        result: dict[str, str] = json.loads(finished.stdout.head)
        if "problem" not in result and not finished.stderr.size:
            return (result["action"], result["reason"]) if result else None
        problem = result.get("problem", "printed something, where it should return its reason")
    printed = finished.stderr.text(plugin)
    raise Failure(f"the guard {name} ({file}) {problem}" + (f": {printed}" if printed else ""))


def _call(path: str, event: Event) -> dict[str, str]:
    if not os.path.isfile(path):
        return {"problem": "is missing"}
    sys.path.append(os.path.dirname(path))  # last, so that a neighbour such as secrets.py shadows nothing
    module = sys.modules["guard"] = type(sys)("guard")
    module.__file__ = path
    try:
        with open(path, "rb") as file:
            exec(compile(file.read(), path, "exec", dont_inherit=True), vars(module))
        check = getattr(module, "check", None)
        if not callable(check):
            return {"problem": "has no function check(event)"}
        returned = check(event)
    except SystemExit:
        return {"problem": "exited instead of returning"}
    except BaseException as error:
        import traceback

        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
        where = f" in line {lines[-1]}" if lines else ""
        return {"problem": f"raised {type(error).__name__}{where}: {error!s:.2000}"}
    return _read_returned(returned)


def _read_returned(returned: object) -> dict[str, str]:
    if returned is None:
        return {}
    if isinstance(returned, str):
        returned = ("block", returned)
    if not isinstance(returned, tuple):
        return {"problem": f"returned a {type(returned).__name__}, where it should return a reason or None"}
    if len(returned) != 2 or returned[0] not in ACTIONS or not isinstance(returned[1], str):
        return {"problem": 'returned a tuple that is not "block", "ask", "warn" or "log" and a reason'}
    return {"action": returned[0], "reason": returned[1][:8000]}


def _add_assignments(event: Event) -> None:
    """Give each command the variables that the call has set for it. No other guard needs them as a whole."""
    inherited = event.places.variables()
    for command in event.commands:
        assignments = {}
        for name, values in command.scope.variables.items():
            value = " ".join(values)
            is_the_shells = name == "OLDPWD" or not name.isidentifier() or value.startswith(REMOTE_ROOT)
            if not is_the_shells and value not in (inherited.get(name), unknown(name)):
                assignments[name] = value
        vars(command)["assignments"] = assignments


def serve(plugin: InstalledPlugin, path: str) -> None:
    """The other side of `consult`. Whatever the guard prints lands on stderr, apart from the result."""
    event = Event(read_call(read_payload()), plugin)
    _add_assignments(event)
    with open(os.dup(1), "w") as channel:
        os.dup2(2, 1)
        result = _call(os.path.join(plugin.root, path), event)
        sys.stdout.flush()
        sys.stderr.flush()
        channel.write(dumps(result))
