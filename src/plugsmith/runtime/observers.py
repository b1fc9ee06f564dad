"""The observers of a call: all parts of a plugin that act on it and are no guards.

Those are overrides, detectors, actions, masking and helper hooks. The host may start several of the
plugin's hooks for one event, which are numbered. Process 0 serves the guards and all observers but
the helpers that were given a process of their own. Each kind of observer is imported only when a
call needs it.
"""

from __future__ import annotations

from .errors import cause_of
from .plugin import OVERRIDE_COMMAND
from .reply import report_helper_failure, send_fallback

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from .hosts.neutral import Answer
    from .judge.event import Event
    from .judge.verdict import Objection
    from .rules import GuardRule


def serve_observers(event: Event, process: int, answer: Answer) -> None:
    """Let this process's observers add to the answer.

    One that fails is reported, and stops nothing.
    """
    plugin = event.plugin
    helpers = [rule for rule in event.applicable(plugin.rules["helpers"]) if rule["process"] == process]
    try:
        if process == 0:
            _serve_first_process(event, answer)
        if helpers:
            from .run.helpers import run_helpers

            send_fallback(plugin, event.call, answer)
            run_helpers(event, helpers, answer)
    except BaseException as error:
        report_helper_failure(plugin, answer, cause_of(error))


def may_observe(event: Event, process: int) -> bool:
    """Whether a process that is not the guards' should serve its observers.

    It should not if the guards block the call.
    """
    call = event.call
    if not event.tool and not call.skill and not call.attaches:
        return True
    if not event.applicable(event.plugin.rules["guards"]):
        return True
    if process == 0:
        # The host also matches a tool's former name; the guards' process serves this call.
        return False
    from .judge.decide import decide, objections, outcome

    def without_scripts(event: Event, guard: GuardRule) -> Iterable[Objection]:
        """A script runs once for a call.

        One that refuses only the first time would spend its refusal here.
        """
        return () if "run" in guard else objections(event, guard)

    return outcome(event, decide(event, without_scripts)) != "block"


def _serve_first_process(event: Event, answer: Answer) -> None:
    rules = event.plugin.rules
    if rules["overrides"] and _may_concern_override(event):
        from .run import override

        override.serve(event, answer)
    if event.applicable(rules["detectors"]) and not event.is_override:
        from .run.detectors import run_detectors

        send_fallback(event.plugin, event.call, answer)
        run_detectors(event, answer)
    if event.applicable(rules["actions"]) and "request" in (event.call.command or ""):
        from .run.actions import run_requested_action

        answer.output = run_requested_action(event)
    masks: list[Any] = event.applicable(rules["masks"])
    if masks:
        from .run.output_mask import hide_secrets

        hide_secrets(event, masks, answer)
    if event.name == "SessionStart":
        _start_session(event, answer)


def _may_concern_override(event: Event) -> bool:
    """Whether the person has typed the command that lifts a guard, or the model may be trying to send it."""
    call = event.call
    if event.is_override or call.schedules:
        return True
    command = call.command or ""
    return call.can_block and (f":{OVERRIDE_COMMAND}" in command or f"/{OVERRIDE_COMMAND}" in command)


def _start_session(event: Event, answer: Answer) -> None:
    from .run.health import find_problems

    plugin = event.plugin
    answer.notices += find_problems(plugin)
    if any(guard.get("preset") == "delete" for guard in plugin.rules["guards"]):
        from .judge.session import record_start

        record_start(event)
