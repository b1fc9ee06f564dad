"""Whether a request was approved by the person, by one of their allow rules or by the mode that they chose.

Claude Code can approve a call merely because it runs in the sandbox. That covers the stub, but the action runs outside.
A hook sees neither all settings nor why a call was approved, so it goes by what happened. A stub that ran outside the
sandbox has passed the usual permission check. One that ran inside counts only if a permission prompt came first.
"""

from __future__ import annotations

from ..errors import Failure
from . import prompts
from .requests import own_request, respelled_for_powershell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..hosts.neutral import Answer
    from ..judge.event import Event

OUTSIDE_SANDBOX = "[sandbox: no]"  # a line that the stubs print
ASK = "Confirm action"  # a request whose description starts with this is put to the person

_PLANNING = "no action runs in plan mode. Put it into the plan, and request it once the plan is accepted"
_UNAPPROVED = "an action runs outside the sandbox, and this request may have been approved only for the sandbox"
_SEND_UNSANDBOXED = (
    "Send the same command with `dangerouslyDisableSandbox: true`, so that Claude Code applies the user's allow rules "
    "or asks them"
)
_SEND_AS_QUESTION = f"send the same command with `{ASK}` as its `description`, and the user is asked"


def watch(event: Event, answer: Answer) -> None:
    """Serve the events that come before the stub runs."""
    if event.name == "PermissionRequest":
        _note_prompt(event)
    else:
        _before_request(event, answer)


def require_approval(event: Event) -> None:
    """Once the stub has run. The failure tells the model how to ask again."""
    call = event.call
    was_prompted = prompts.take(event)
    if call.planning:
        raise Failure(_PLANNING)
    if was_prompted or _ran_outside_sandbox(event) or call.skips_permissions:
        return
    if _wants_question(event):
        raise Failure("the user's approval could not be noted in the plugin's data folder. Tell the user")
    if call.leaves_sandbox:
        raise Failure(f"{_UNAPPROVED}. No command may leave the sandbox here, so {_SEND_AS_QUESTION}")
    raise Failure(f"{_UNAPPROVED}. {_SEND_UNSANDBOXED}. If that parameter is not permitted, {_SEND_AS_QUESTION}")


def _before_request(event: Event, answer: Answer) -> None:
    call, plugin = event.call, event.plugin
    respelled = respelled_for_powershell(plugin, call.command or "") if call.powershell else None
    request = own_request(plugin, respelled or call.command or "", powershell=call.powershell)
    if request is None:
        return
    if respelled:
        answer.new_input = call.input | {"command": respelled}
    prompts.take(event)  # a prompt that was refused has left its note
    if call.planning:
        answer.refusals.append(f"{plugin.name}: blocked, because {_PLANNING}.")
    elif _wants_question(event):
        answer.questions.append(f"{plugin.name}: the action {request.action} runs outside the sandbox.")
        prompts.note(event)  # a program that answers at once can outrun the PermissionRequest hook
    elif not call.powershell:
        answer.new_input = call.input | {"dangerouslyDisableSandbox": True}  # brings the usual permission check back


def _note_prompt(event: Event) -> None:
    if own_request(event.plugin, event.call.command or "", powershell=event.call.powershell):
        prompts.note(event)


def _wants_question(event: Event) -> bool:
    return event.call.description.startswith(ASK)


def _ran_outside_sandbox(event: Event) -> bool:
    """Only the stub's word for it counts, so that output which got lost approves nothing."""
    return OUTSIDE_SANDBOX in event.call.stdout.splitlines()
