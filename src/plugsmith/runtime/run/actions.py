"""Runs actions: programs that a hook starts with the plugin's secrets, at the model's request.

The model requests one by running a stub, a script that does nothing. Once the stub has passed the
guards and the permission prompt and has run, this starts the program and replaces the stub's output.
"""

from __future__ import annotations

import re

from ..errors import Failure
from ..start.deadline import SECONDS, set_deadline
from . import programs
from .approval import require_approval
from .log import record
from .requests import own_request
from .secret_env import secret_variables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..judge.event import Event
    from ..rules import ActionRule

# An option of one of these names reaches an action only as CLAUDE_PLUGIN_OPTION_*.
SYSTEM_VARIABLES = ("PATH", "HOME", "USER", "SHELL", "LANG", "PWD", "TMPDIR", "TEMP", "TMP", "TERM")

_SPECIAL_TO_CMD = r'[&|<>^%!"\n]'


def run_requested_action(event: Event) -> str | None:
    """Return the text that replaces the stub's output, or None unless a request has ended in the foreground."""
    plugin, call = event.plugin, event.call
    if not call.ended_in_foreground:
        return None
    request = own_request(plugin, call.command or "", powershell=call.powershell)
    if request is None:
        return None
    actions = {action["name"]: action for action in plugin.rules["actions"]}
    if request.action not in actions:
        problem = f"{plugin.name} has no action {request.action!r}"
        return f"Nothing was done: {problem}. Its actions: {', '.join(actions)}."
    try:
        require_approval(event)
        result, text = _perform(event, actions[request.action], request.arguments)
    except Failure as failure:
        result, text = "not-started", f"Nothing was done, because {failure}."
    record(plugin, "action", action=request.action, result=result)
    return text.rstrip()


def _perform(event: Event, action: ActionRule, arguments: list[str]) -> tuple[str, str]:
    """Run the action's program. Return a word for the log, and a text for the model."""
    plugin = event.plugin
    options = {key.upper(): value for key, value in plugin.options.items()}
    env = {name: value for name, value in options.items() if name not in SYSTEM_VARIABLES}
    env |= secret_variables(plugin, action["secrets"])
    argv = [*programs.command_line(event, action["run"]), *arguments]
    is_batch_file = argv[0].lower().endswith((".cmd", ".bat"))
    if is_batch_file and re.search(_SPECIAL_TO_CMD, "".join(arguments)):
        raise Failure("Windows would run a part of the arguments as a command")
    seconds = action["timeout"]
    set_deadline(seconds + SECONDS)
    finished = programs.run(event, argv, seconds, env=env)
    title = f"The action {action['name']}"
    output = finished.stdout.text(plugin)
    if finished.status is None:
        return "timeout", f"{title} timed out after {seconds} s and may be half done.\n{output}"
    if finished.status:
        return "failed", f"{title} failed with exit status {finished.status}.\n{output}"
    return "done", f"{title} succeeded.\n{output}"
