"""Guards written in Python. Each runs in a fresh interpreter, which holds no secret and cannot answer the host."""

from __future__ import annotations

import os
import sys

from ..hosts.answer import GO_ON
from ..hosts.wire import Failure, dumps, read_payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..judge.event import Event
    from ..plugin import InstalledPlugin

SECONDS = 8  # within the runtime's deadline


def consult(plugin: InstalledPlugin, guard: dict[str, Any], payload: dict[str, Any]) -> str | None:
    """The guard's reason to object, if it has one. Anything but a clean answer is a Failure."""
    import json

    from . import programs

    boot = os.path.join(plugin.runtime, "boot.py")
    python = [sys.executable, "-I", "-S", "-B", "-X", "utf8", "-W", "ignore"]
    argv = [*python, boot, plugin.cache, "custom", guard["python"]]
    outcome = programs.run(plugin, argv, SECONDS, stdin=json.dumps(payload), apart=True)
    printed = outcome.stderr.text(plugin)
    if outcome.status is None:
        problem = f"timed out after {SECONDS} s"
    elif outcome.status != GO_ON or not outcome.stdout.head.endswith(b"}"):
        problem = f"exited with status {outcome.status} instead of returning"
    elif "problem" in (result := json.loads(outcome.stdout.head)):
        problem = result["problem"]
    elif outcome.stderr.size:
        problem = "printed something, where it should return its reason"
    else:
        return str(result["reason"]) if "reason" in result else None
    raise Failure(f"the guard {guard['name']} ({guard['python']}) {problem}" + (f": {printed}" if printed else ""))


def _call(path: str, event: Event) -> dict[str, str]:
    if not os.path.isfile(path):
        return {"problem": "is missing"}
    sys.path.append(os.path.dirname(path))  # last, so that a neighbour such as secrets.py shadows nothing
    module = sys.modules["guard"] = type(sys)("guard")
    module.__file__ = path
    try:
        with open(path, "rb") as file:
            exec(compile(file.read(), path, "exec", dont_inherit=True), vars(module))
        if not callable(check := getattr(module, "check", None)):
            return {"problem": "has no function check(event)"}
        reason = check(event)
    except SystemExit:
        return {"problem": "exited instead of returning"}
    except BaseException as error:
        import traceback

        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
        return {"problem": f"raised {type(error).__name__}{f' in line {lines[-1]}' if lines else ''}: {error!s:.2000}"}
    if reason is None:
        return {}
    if isinstance(reason, str):
        return {"reason": reason[:8000]}
    return {"problem": f"returned a {type(reason).__name__}, where it should return a reason or None"}


def serve(plugin: InstalledPlugin, path: str) -> int:
    """The other side of `consult`. Whatever the guard prints lands on stderr, apart from the result."""
    event = plugin.event(read_payload())
    with open(os.dup(1), "w") as channel:
        os.dup2(2, 1)
        result = _call(os.path.join(plugin.root, path), event)
        sys.stdout.flush()
        sys.stderr.flush()
        channel.write(dumps(result))
    return GO_ON
