"""One hook call: read the event, judge it, let the observers have their turn, and answer."""

from __future__ import annotations

import gc

from .disk.paths import system  # type: ignore[attr-defined]
from .hosts.answer import Answer
from .hosts.wire import Failure, read_payload
from .judge.decide import judge
from .judge.verdict import Verdict
from .patterns import fullmatch
from .plugin import InstalledPlugin
from .start.deadline import SECONDS, Overdue, set_deadline

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .judge.event import Event

_JUDGED = ("PreToolUse", "PreSkillShellCommand", "UserPromptExpansion", "UserPromptSubmit")


def custom_verdicts(plugin: InstalledPlugin, event: Event, payload: dict[str, Any]) -> list[Verdict]:
    tool = "Skill" if event.skill else event.tool
    verdicts = []
    for guard in plugin.rules["guards"]:
        if "python" in guard and tool in guard["tools"]:
            from .run.python_guard import consult

            if (reason := consult(plugin, guard, payload)) is not None:
                reason = " ".join(filter(None, [reason.strip(), guard.get("message")])) or "It gave no reason."
                verdicts.append(Verdict(guard["name"], guard["name"], guard.get("action", "block"), reason))
    return verdicts


def _guard(plugin: InstalledPlugin, event: Event, payload: dict[str, Any], answer: Answer) -> None:
    if event.name not in _JUDGED:
        raise Failure(f"its input is a {event.name} event, which no guard judges")
    verdicts = [*judge(event, plugin.rules), *custom_verdicts(plugin, event, payload)]
    for verdict in verdicts:
        from .run.log import record

        record(plugin, "verdict", guard=verdict.guard, rule=verdict.rule, verdict=verdict.action, tool=event.tool)
        rule = f" ({verdict.rule})" if verdict.rule and verdict.rule != verdict.guard else ""
        said = f"the guard {verdict.guard}{rule}: {verdict.reason}"
        if verdict.action == "warn":
            answer.notices.append(f"{plugin.name}: warning from {said}")
        elif verdict.action == "block":
            answer.refusals.append(f"{plugin.name}: blocked by {said}")
        elif event.name == "PreToolUse":
            answer.questions.append(f"{plugin.name}: confirmation is asked for by {said}")
        else:
            answer.refusals.append(
                f"{plugin.name}: blocked by {said}\nThis needs confirmation, which Claude Code cannot ask for here. "
                "Ask Claude to do it in plain words, and confirm then."
            )


def _observe(plugin: InstalledPlugin, event: Event, payload: dict[str, Any], answer: Answer) -> None:
    """Detectors, helpers and actions. Each program has its own time limit."""
    rules = plugin.rules
    if event.skill and "detectors" in rules:
        from .run.helpers import detect

        detect(plugin, event, payload, answer)
    if event.name in rules.get("hooks", ()):
        from .run.helpers import assist

        assist(plugin, event, payload, answer)
    if event.name == "PostToolUse" and "actions" in rules and "request" in str(event.input.get("command")):
        from .run.actions import respond

        set_deadline(0)
        answer.response = respond(plugin, payload)


def _cause(error: BaseException) -> str:
    if isinstance(error, Overdue):
        return f"it timed out after {SECONDS} s"
    return str(error) if isinstance(error, Failure) else f"{type(error).__name__}: {error}"


def _answer(plugin: InstalledPlugin, guarding: bool) -> Answer:
    answer = Answer(plugin)
    try:
        set_deadline(SECONDS)
        payload = read_payload()
        event = plugin.event(payload)
        answer.event = event.name
        if guarding:
            _guard(plugin, event, payload, answer)
            guarding = False  # the verdict stands, whatever becomes of the observers
        elif event.name == "PreToolUse" and fullmatch(plugin.rules.get("guarded", ""), event.tool):
            return answer  # the host also matches a tool's old names; the guards' process serves this call
        if not answer.refusals:
            _observe(plugin, event, payload, answer)
    except BaseException as error:
        cause = _cause(error).rstrip(".")
        if guarding:
            from .run.log import record

            record(plugin, "failure")
            answer.refusals.append(
                f"{plugin.name} could not judge this call, so it is blocked: {cause}.\n"
                f"If this persists, the user can repair the plugin, or run: claude plugin disable {plugin.name}"
            )
        else:
            answer.notices.append(f"{plugin.name}: a helper failed: {cause}.")
    set_deadline(0)
    return answer


def main(runtime: str, rules: dict[str, Any], cache: str, mode: str, argument: str) -> None:
    """`argument` is the file of a custom guard, or else the name under which Python was found."""
    if mode == "custom":
        from .run.python_guard import serve

        status = serve(InstalledPlugin(runtime, rules, cache), argument)
    else:
        gc.disable()  # the process is short-lived, and collecting would double the time of a large call
        status = _answer(InstalledPlugin(runtime, rules, cache, argument), guarding=mode != "observe").send()
    system._exit(status)  # all is flushed, and tearing the interpreter down takes time
