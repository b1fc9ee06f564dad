"""Actions: once the request stub has run, and with it the permission prompt and every guard, do the real work."""

from __future__ import annotations

import re

from ..errors import Failure
from ..start.deadline import SECONDS, set_deadline
from . import programs
from .approval import require_approval
from .granted import secret_variables
from .log import record
from .requests import own_request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..judge.event import Event
    from ..rules import ActionRule

# An option of one of these names reaches an action only as CLAUDE_PLUGIN_OPTION_*.
SYSTEM_VARIABLES = ("PATH", "HOME", "USER", "SHELL", "LANG", "PWD", "TMPDIR", "TEMP", "TMP", "TERM")


def respond(event: Event) -> str | None:
    """What replaces the stub's output, or None to leave it saying that nothing was done."""
    plugin, call = event.plugin, event.call
    if not call.output_replaceable:
        return None
    request = own_request(plugin, call.command or "", powershell=call.powershell)
    if request is None:
        return None
    actions = {action["name"]: action for action in plugin.rules["actions"]}
    if request.action not in actions:
        return f"Nothing was done: {plugin.name} has no action {request.action!r}. Its actions: {', '.join(actions)}."
    try:
        require_approval(event)
        result, text = _perform(event, actions[request.action], request.arguments)
    except Failure as failure:
        result, text = "not-started", f"Nothing was done, because {failure}."
    record(plugin, "action", action=request.action, result=result)
    return text.rstrip()


def _perform(event: Event, action: ActionRule, arguments: list[str]) -> tuple[str, str]:
    """How it went, in a word for the log and in full for the model."""
    plugin = event.plugin
    env = {key.upper(): value for key, value in plugin.options.items() if key.upper() not in SYSTEM_VARIABLES}
    env |= secret_variables(plugin, action["secrets"])
    argv = [*programs.command_line(event, action["run"]), *arguments]
    if argv[0].lower().endswith((".cmd", ".bat")) and re.search(r'[&|<>^%!"\n]', "".join(arguments)):
        raise Failure("Windows would run a part of the arguments as a command")
    set_deadline(action["timeout"] + SECONDS)
    finished = programs.run(event, argv, action["timeout"], env=env)
    title, output = f"The action {action['name']}", finished.stdout.text(plugin)
    if finished.status is None:
        return "timeout", f"{title} timed out after {action['timeout']} s and may be half done.\n{output}"
    if finished.status:
        return "failed", f"{title} failed with exit status {finished.status}.\n{output}"
    return "done", f"{title} succeeded.\n{output}"
