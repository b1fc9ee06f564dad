"""The process in which a Python guard runs: it loads the author's file, and calls its `check(event)`.

Standard output carries only the answer: `pass`, an action with its reason, or `problem` with what went wrong. Whatever
the guard prints goes to standard error.
"""

# No `from __future__ import annotations` here, because the guard's code would inherit it.
import os
import sys

from ..hosts import read_call
from ..judge.event import Event
from ..judge.verdict import ACTIONS
from ..plugin import InstalledPlugin
from ..shell.scope import REMOTE_ROOT
from ..shell.values import unknown

PASS = "pass"
PROBLEM = "problem"
_LONGEST_REASON = 8000
_NAME_IN_EXEC = "<string>"  # what Python calls the guard's file, since `exec` gets only its text


def answer_for(payload: dict[str, object], plugin: InstalledPlugin, file: str) -> None:
    """Ask the guard in this file of the plugin about a call, and print the answer."""
    event = Event(read_call(payload), plugin)
    _add_assignments(event)
    with open(os.dup(1), "wb") as channel:
        os.dup2(2, 1)
        answer = _call_check(os.path.join(plugin.root, file), event)
        sys.stdout.flush()
        sys.stderr.flush()
        channel.write(answer.encode(errors="replace"))


def _call_check(path: str, event: Event) -> str:
    if not os.path.isfile(path):
        return f"{PROBLEM} is missing"
    sys.path.append(os.path.dirname(path))  # last, so that a neighbour such as secrets.py shadows nothing
    module = sys.modules["guard"] = type(sys)("guard")
    module.__file__ = path
    try:
        with open(path, "rb") as file:
            exec(file.read(), vars(module))  # `compile` would first spend a millisecond on the classes of `ast`
        check = getattr(module, "check", None)
        if not callable(check):
            return f"{PROBLEM} has no function check(event)"
        returned = check(event)
    except SystemExit:
        return f"{PROBLEM} exited instead of returning"
    except BaseException as error:
        return f"{PROBLEM} {_describe_error(error, vars(module))}"
    return _answer_from(returned)


def _describe_error(error: BaseException, guard_globals: dict[str, object]) -> str:
    """Such as "raised KeyError in line 3: 'gone'"."""
    import traceback

    if isinstance(error, SyntaxError) and error.filename == _NAME_IN_EXEC:
        return f"raised SyntaxError in line {error.lineno}: {error.msg}"
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_globals is guard_globals]
    where = f" in line {lines[-1]}" if lines else ""
    return f"raised {type(error).__name__}{where}: {error!s:.2000}"


def _answer_from(returned: object) -> str:
    if returned is None:
        return PASS
    if isinstance(returned, str):
        returned = ("block", returned)
    if not isinstance(returned, tuple):
        return f"{PROBLEM} returned a {type(returned).__name__}, where it should return a reason or None"
    if len(returned) != 2 or returned[0] not in ACTIONS or not isinstance(returned[1], str):
        return f'{PROBLEM} returned a tuple that is not "block", "ask", "warn" or "log" and a reason'
    action, reason = returned
    return f"{action} {reason[:_LONGEST_REASON]}"


def _add_assignments(event: Event) -> None:
    """Give each command the variables that the call has set for it. No other guard needs them as a whole."""
    inherited = event.places.variables()
    for command in event.commands:
        assignments = {}
        for name, values in command.scope.variables.items():
            value = " ".join(values)
            is_set_by_shell = name == "OLDPWD" or not name.isidentifier() or value.startswith(REMOTE_ROOT)
            if not is_set_by_shell and value not in (inherited.get(name), unknown(name)):
                assignments[name] = value
        vars(command)["assignments"] = assignments
