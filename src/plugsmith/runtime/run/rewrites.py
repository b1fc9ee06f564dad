"""Has the guards judge a call that one of the plugin's own hooks has rewritten.

The host shows every hook the call as the model wrote it, and then runs the input that a hook with
`event:` has given as `updatedInput`. So no guard would see what really runs.
"""

from __future__ import annotations

from ..errors import cause_of
from ..hosts import read_call
from ..hosts.neutral import Answer
from ..judge.event import Event
from ..start.deadline import SECONDS, set_deadline

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from ..judge.verdict import Objection, Verdict
    from ..rules import GuardRule


def judge_rewrite(event: Event, hook: str, fields: dict[str, Any], answer: Answer) -> dict[str, Any]:
    """Return the fields of the hook's answer, with the guards' decision on its new input added."""
    new_input = _new_input(fields)
    if new_input is None or new_input == event.input or not event.plugin.rules["guards"]:
        return fields
    judgement = _judge(event, new_input)
    answer.reports += judgement.reports
    origin = f"The hook {hook} had rewritten this call."
    fields = dict(fields)
    if judgement.refusals:
        fields = {"decision": "deny", "reason": "\n".join([*judgement.refusals, origin])}
    elif judgement.questions:
        fields["permissionDecision"] = "ask"
        fields["permissionDecisionReason"] = "\n".join([*judgement.questions, origin])
    _append_lines(fields, "systemMessage", judgement.notices)
    if event.name == "PreToolUse":
        _append_lines(fields, "additionalContext", judgement.context)
    return fields


def _new_input(fields: dict[str, Any]) -> object:
    decision = fields.get("decision")
    if isinstance(decision, dict):  # at PermissionRequest
        return decision.get("updatedInput")
    return fields.get("updatedInput")


def _judge(event: Event, new_input: object) -> Answer:
    """Judge the call with this input. As for any call, a failure to judge refuses it."""
    from .verdicts import announce, announce_failure

    judgement = Answer()
    try:
        call = read_call(event.call.payload | {"hook_event_name": "PreToolUse", "tool_input": new_input})
        call.can_ask = event.call.can_ask
        rewritten = Event(call, event.plugin)
        verdicts = _new_verdicts(event, rewritten)
        judgement.context += rewritten.context
        announce(rewritten, verdicts, judgement)
    except Exception as error:
        announce_failure(event.plugin, "", cause_of(error), judgement)
    event.call.payload["tool_input"] = new_input  # a sink is to hear of the call that was judged
    return judgement


def _new_verdicts(original: Event, rewritten: Event) -> list[Verdict]:
    """Leave out the warnings that the call has been given before it was rewritten."""
    from ..judge.decide import decide, objections

    def ask_in_time(event: Event, guard: GuardRule) -> Iterable[Objection]:
        set_deadline(guard.get("timeout", 0) + SECONDS)
        return objections(event, guard)

    def ask_without_programs_or_servers(event: Event, guard: GuardRule) -> Iterable[Objection]:
        is_external = "timeout" in guard  # only guards with `run` or `url` have one
        return () if is_external else objections(event, guard)

    verdicts = decide(rewritten, ask_in_time)
    if not verdicts:
        return []
    repeated = set()
    for verdict in decide(original, ask_without_programs_or_servers):
        if verdict.action in ("warn", "log"):
            repeated.add((verdict.guard, verdict.rule, verdict.action))
    return [each for each in verdicts if (each.guard, each.rule, each.action) not in repeated]


def _append_lines(fields: dict[str, Any], name: str, lines: list[str]) -> None:
    if lines:
        fields[name] = "\n".join([str(fields.get(name, "")), *lines]).strip()
