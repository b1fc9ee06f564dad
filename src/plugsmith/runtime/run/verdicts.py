"""Turns the guards' verdicts into an answer, lines in the log, and reports for the sinks.

A sink is a hook with `when: verdict`. A guard is lifted when the person has switched it off for a
while, by typing `/PLUGIN:allow`.
"""

from __future__ import annotations

from ..hosts.neutral import MAX_CONTEXT
from ..plugin import OVERRIDE_COMMAND, OVERRIDE_MINUTES
from .log import record
from .shorten import shorten_to_fit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..hosts.neutral import Answer
    from ..judge.event import Event
    from ..judge.verdict import Verdict
    from ..plugin import InstalledPlugin

LIFTED = "lifted"  # logged in place of the action of a guard that the person has lifted


def announce(event: Event, verdicts: list[Verdict], answer: Answer) -> None:
    plugin = event.plugin
    for verdict in verdicts:
        record_verdict(event, verdict, answer)
        _add_message(event, verdict, answer)
    blocking = dict.fromkeys(verdict.guard for verdict in verdicts if verdict.action == "block")
    if event.tool and all(guard in plugin.liftable_guards for guard in blocking):
        # Of a tool call's refusal, the host shows the person only the first 200 characters.
        answer.notices += [_how_to_lift(plugin, guard) for guard in blocking]
    answer.context = shorten_to_fit(answer.context, MAX_CONTEXT)


def record_verdict(event: Event, verdict: Verdict, answer: Answer) -> None:
    """Write the verdict to the log, and queue its report for the sinks."""
    guard, rule = verdict.guard, verdict.rule
    action = LIFTED if guard in event.lifted_guards else verdict.action
    record(event.plugin, "verdict", guard=guard, rule=rule, verdict=action, tool=event.tool)
    answer.add_report("verdict", guard=guard, rule=rule, action=action, reason=verdict.reason)


def announce_failure(plugin: InstalledPlugin, guard: str, cause: str, answer: Answer) -> None:
    """Refuse a call that could not be judged. `guard` is the one that was being asked, if any."""
    record(plugin, "failure")
    answer.add_report("failure", guard=guard, rule="failure", action="block", reason=cause)
    refusal = (
        f"{plugin.name} could not judge this call, so it is blocked: {cause}.\n"
        f"If this persists, the user can repair the plugin, or run: {plugin.disable_command}"
    )
    _refuse(plugin, guard, refusal, answer)


def _add_message(event: Event, verdict: Verdict, answer: Answer) -> None:
    name = event.plugin.name
    source = f"the guard {verdict.guard}"
    if verdict.rule != verdict.guard:
        source += f" ({verdict.rule})"
    if verdict.action == "warn":
        warning = f"{name}: warning from {source}: {verdict.reason}"
        answer.notices.append(warning)
        answer.context.append(f"{warning}\nA warning stops nothing. Heed it from now on.")
    elif verdict.action == "ask" and event.call.can_ask:
        answer.questions.append(f"{name}: confirmation is asked for by {source}: {verdict.reason}")
    elif verdict.action == "ask":
        refusal = f"{name}: blocked by {source}: {verdict.reason}"
        answer.refusals.append(f"{refusal}\n{_why_not_asked(event)}")
    elif verdict.action == "block":
        refusal = f"{name}: blocked by {source}: {verdict.reason}"
        _refuse(event.plugin, verdict.guard, refusal, answer)


def _refuse(plugin: InstalledPlugin, guard: str, refusal: str, answer: Answer) -> None:
    if guard in plugin.liftable_guards:
        refusal += "\n" + _how_to_lift(plugin, guard)
    answer.refusals.append(refusal)


def _why_not_asked(event: Event) -> str:
    agent = event.plugin.agent.TITLE
    cannot_ask = f"This needs confirmation, which {agent} cannot ask for"
    if event.name == "PreToolUse":
        return f"{cannot_ask}. If it is wanted, the person can do it themselves."
    model = agent.split()[0]
    return f"{cannot_ask} here. Ask {model} to do it in plain words, and confirm then."


def _how_to_lift(plugin: InstalledPlugin, guard: str) -> str:
    command = f"/{plugin.name}:{OVERRIDE_COMMAND} {guard} REASON"
    return f"To lift this guard for {OVERRIDE_MINUTES} minutes, the person can type: {command}"
