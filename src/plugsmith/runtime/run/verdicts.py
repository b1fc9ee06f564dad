"""What follows from a verdict: words for the person and the model, a line in the log, and a report for the sinks."""

from __future__ import annotations

from ..hosts.neutral import MAX_CONTEXT
from ..plugin import OVERRIDE_COMMAND, OVERRIDE_MINUTES
from .log import record
from .shorten import share

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..hosts.neutral import Answer
    from ..judge.event import Event
    from ..judge.verdict import Verdict
    from ..plugin import InstalledPlugin

LIFTED = "lifted"  # in place of the action of a guard that the person has lifted


def announce(event: Event, verdicts: list[Verdict], answer: Answer) -> None:
    for verdict in verdicts:
        action = LIFTED if verdict.guard in event.lifted_guards else verdict.action
        record(event.plugin, "verdict", guard=verdict.guard, rule=verdict.rule, verdict=action, tool=event.tool)
        answer.reports.append(
            {
                "event": "verdict",
                "guard": verdict.guard,
                "rule": verdict.rule,
                "action": action,
                "reason": verdict.reason,
            }
        )
        _say(event, verdict, answer)
    blocking = dict.fromkeys(verdict.guard for verdict in verdicts if verdict.action == "block")
    if event.tool and all(guard in event.plugin.liftable_guards for guard in blocking):
        # Of a tool call's refusal, the host shows the person only the first 200 characters.
        answer.notices += [_way_past(event.plugin, guard).strip() for guard in blocking]
    answer.context = share(answer.context, MAX_CONTEXT + 1)


def announce_failure(plugin: InstalledPlugin, guard: str, cause: str, answer: Answer) -> None:
    """Refuse a call that could not be judged. `guard` is the one that was being asked, if any."""
    name = plugin.name
    record(plugin, "failure")
    answer.reports.append({"event": "failure", "guard": guard, "rule": "failure", "action": "block", "reason": cause})
    answer.refusals.append(
        f"{name} could not judge this call, so it is blocked: {cause}.\n"
        f"If this persists, the user can repair the plugin, or run: {plugin.disable_command}"
        f"{_way_past(plugin, guard)}"
    )


def _say(event: Event, verdict: Verdict, answer: Answer) -> None:
    name = event.plugin.name
    rule = "" if verdict.rule == verdict.guard else f" ({verdict.rule})"
    said = f"the guard {verdict.guard}{rule}: {verdict.reason}"
    if verdict.action == "warn":
        answer.notices.append(f"{name}: warning from {said}")
        answer.context.append(f"{name}: warning from {said}\nA warning stops nothing. Heed it from now on.")
    elif verdict.action == "ask" and event.call.can_ask:
        answer.questions.append(f"{name}: confirmation is asked for by {said}")
    elif verdict.action == "ask":
        answer.refusals.append(f"{name}: blocked by {said}\n{_why_not_asked(event)}")
    elif verdict.action == "block":
        answer.refusals.append(f"{name}: blocked by {said}{_way_past(event.plugin, verdict.guard)}")


def _why_not_asked(event: Event) -> str:
    agent = event.plugin.agent.TITLE
    if event.name == "PreToolUse":
        return (
            f"This needs confirmation, which {agent} cannot ask for. If it is wanted, the person can do it themselves."
        )
    model = agent.split()[0]
    return (
        f"This needs confirmation, which {agent} cannot ask for here. "
        f"Ask {model} to do it in plain words, and confirm then."
    )


def _way_past(plugin: InstalledPlugin, guard: str) -> str:
    if guard not in plugin.liftable_guards:
        return ""
    command = f"/{plugin.name}:{OVERRIDE_COMMAND} {guard} REASON"
    return f"\nTo lift this guard for {OVERRIDE_MINUTES} minutes, the person can type: {command}"
