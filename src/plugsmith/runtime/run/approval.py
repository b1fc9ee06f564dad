"""Makes sure that the request for an action was approved: by the person, an allow rule or the mode.

A request is a shell call of a stub, after which a hook runs the action. Claude Code can approve a
call merely because it runs in the sandbox, but the action runs outside it. A hook is not told why
a call was approved, so it goes by what happened. A stub that ran outside the sandbox has passed the
usual permission check. One that ran inside counts only if a permission prompt came first, or if
the session skips permissions.
"""

from __future__ import annotations

from ..errors import Failure
from .permission_prompts import note_prompt, take_prompt_note
from .requests import own_request, respell_for_powershell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..hosts.neutral import Answer
    from ..judge.event import Event

OUTSIDE_SANDBOX = "[sandbox: no]"  # a line that the stubs print
ASK = "Confirm action"  # a request whose description starts with this is put to the person

_PLANNING = "no action runs in plan mode. Put it into the plan, and request it once the plan is accepted"
_NOT_NOTED = "the user's approval could not be noted in the plugin's data folder. Tell the user"
_UNAPPROVED = "an action runs outside the sandbox, and this request may have been approved only for the sandbox"
_SEND_UNSANDBOXED = (
    "Send the same command with `dangerouslyDisableSandbox: true`, "
    "so that Claude Code applies the user's allow rules or asks them"
)
_SEND_AS_QUESTION = f"send the same command with `{ASK}` as its `description`, and the user is asked"


def watch_request(event: Event, answer: Answer) -> None:
    """Serve the events that come before the stub runs."""
    call = event.call
    if event.name != "PermissionRequest":
        _prepare_request(event, answer)
    elif own_request(event.plugin, call.command or "", powershell=call.powershell):
        note_prompt(event)


def require_approval(event: Event) -> None:
    """Fail, and tell the model how to ask again, unless the stub that has just run was approved."""
    call = event.call
    was_prompted = take_prompt_note(event)
    if call.planning:
        raise Failure(_PLANNING)
    if was_prompted or _ran_outside_sandbox(event) or call.skips_permissions:
        return
    if _wants_question(event):
        raise Failure(_NOT_NOTED)
    if call.leaves_sandbox:
        advice = f"No command may leave the sandbox here, so {_SEND_AS_QUESTION}"
    else:
        advice = f"{_SEND_UNSANDBOXED}. If that parameter is not permitted, {_SEND_AS_QUESTION}"
    raise Failure(f"{_UNAPPROVED}. {advice}")


def _prepare_request(event: Event, answer: Answer) -> None:
    """See to it that a request meets the usual permission check, or a prompt."""
    call, plugin = event.call, event.plugin
    command = call.command or ""
    if call.powershell:
        command = respell_for_powershell(plugin, command)
    request = own_request(plugin, command, powershell=call.powershell)
    if request is None:
        return
    if command != call.command:
        answer.new_input = call.input | {"command": command}
    take_prompt_note(event)  # an earlier prompt that was refused has left its note
    if call.planning:
        answer.refusals.append(f"{plugin.name}: blocked, because {_PLANNING}.")
    elif _wants_question(event):
        question = f"the action {request.action} runs outside the sandbox"
        answer.questions.append(f"{plugin.name}: {question}.")
        note_prompt(event)  # a program that answers at once can outrun the PermissionRequest hook
    elif not call.powershell:  # outside the sandbox, the usual permission check applies
        answer.new_input = call.input | {"dangerouslyDisableSandbox": True}


def _wants_question(event: Event) -> bool:
    return event.call.description.startswith(ASK)


def _ran_outside_sandbox(event: Event) -> bool:
    """The stub must have said so, so that output which got lost approves nothing."""
    return OUTSIDE_SANDBOX in event.call.stdout.splitlines()
