"""Guards written in Python. Each runs in a fresh interpreter, which holds no secret and cannot answer the host."""

from __future__ import annotations

import os
import sys

from ..disk.paths import native
from ..errors import Failure
from ..hosts.claude_code import read_input
from ..hosts.jsonio import dumps, read_payload
from ..judge.event import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..plugin import InstalledPlugin

SECONDS = 8  # within the runtime's deadline


def consult(event: Event, name: str, file: str) -> str | None:
    """The guard's reason to object, if it has one. Anything but a clean answer is a Failure."""
    import json

    from . import programs

    plugin = event.plugin
    python = [sys.executable, "-I", "-S", "-B", "-X", "utf8", "-W", "ignore"]
    argv = [*python, f"{plugin.runtime}/boot", plugin.cache, plugin.python, "python-guard", file]
    session = {"CLAUDE_PROJECT_DIR": native(event.places.session)}
    finished = programs.run(event, argv, SECONDS, stdin=json.dumps(event.call.payload), env=session, apart=True)
    if finished.status is None:
        problem = f"timed out after {SECONDS} s"
    elif finished.status or not finished.stdout.head.endswith(b"}"):
        problem = f"exited with status {finished.status} instead of returning"
    else:
        result: dict[str, str] = json.loads(finished.stdout.head)
        if "problem" not in result and not finished.stderr.size:
            return result.get("reason")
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
        reason = check(event)
    except SystemExit:
        return {"problem": "exited instead of returning"}
    except BaseException as error:
        import traceback

        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
        where = f" in line {lines[-1]}" if lines else ""
        return {"problem": f"raised {type(error).__name__}{where}: {error!s:.2000}"}
    if reason is None:
        return {}
    if isinstance(reason, str):
        return {"reason": reason[:8000]}
    return {"problem": f"returned a {type(reason).__name__}, where it should return a reason or None"}


def serve(plugin: InstalledPlugin, path: str) -> None:
    """The other side of `consult`. Whatever the guard prints lands on stderr, apart from the result."""
    event = Event(read_input(read_payload()), plugin)
    with open(os.dup(1), "w") as channel:
        os.dup2(2, 1)
        result = _call(os.path.join(plugin.root, path), event)
        sys.stdout.flush()
        sys.stderr.flush()
        channel.write(dumps(result))
