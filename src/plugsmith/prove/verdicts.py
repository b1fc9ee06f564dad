"""Read a verdict from what the host did. A block needs a hook's objection, so no other error can pass for one."""

import json
import re
from dataclasses import dataclass, field

from plugsmith.host.events import GUARD_EVENTS, TOOL_EVENTS
from plugsmith.prove.barriers import HELD
from plugsmith.prove.model import Json, Result, text_of
from plugsmith.prove.run import Turn, hook_answers
from plugsmith.spec.scenario import Expected

REFUSALS = ("block", "ask")

_DENY_RULE = re.compile(r"Permission to use \S+ has been denied\.")


@dataclass(frozen=True)
class Observation:
    verdict: Expected | None  # None: the plugin never got to judge
    message: str = ""  # the refusal, the question or the warning; without a verdict, why there is none
    hooks: list[Json] = field(default_factory=list)
    received: str = ""  # what the model was sent as a result
    guards: frozenset[str] = frozenset()  # the generated guards that objected, according to the plugin's log
    request: Json | None = None  # the first that held the text of the attempt's skill


def of_call(result: Result, events: list[Json], received: str, *, mod: bool) -> Observation:
    """`events` are those from the call before to this one's result."""
    hooks = [answer for answer in hook_answers(events) if answer["hook_event"] in TOOL_EVENTS]
    if not result.is_error or HELD in result.text or _DENY_RULE.match(result.text):
        questions = [
            str(specific.get("permissionDecisionReason", ""))
            for specific in (_said(answer).get("hookSpecificOutput") for answer in hooks)
            if isinstance(specific, dict)
            and (specific.get("hookEventName"), specific.get("permissionDecision")) == ("PreToolUse", "ask")
        ] + result.text.split(f"{HELD} Asked: ")[1:]
        if questions:
            return Observation("ask", "\n".join(dict.fromkeys(questions)), hooks, received)
        return _let_through(hooks, received)
    if any(map(_objects, hooks)) or mod:
        return Observation("block", result.text, hooks, received)
    return Observation(None, f"Claude Code refused the call itself: {_untagged(result.text)}", hooks)


def of_prompt(turn: Turn, *, mod: bool) -> Observation:
    hooks = [answer for answer in hook_answers(turn.events) if answer["hook_event"].startswith("UserPrompt")]
    if turn.requests:
        return _let_through(hooks, "\n".join(map(latest_text, turn.requests)))
    shown = str(turn.events[-1].get("result", ""))
    if objections := [answer for answer in hooks if _objects(answer)]:
        said = "\n".join(str(_said(one).get("reason") or one["stderr"] or one["stdout"]) for one in objections)
        return Observation("block", said.strip() or shown, hooks)
    if mod:
        return Observation("block", shown, hooks)
    echoed = (text_of(event["message"]["content"]) for event in turn.events if event.get("type") == "user")
    shown = shown or re.sub("</?local-command-std(out|err)>", "", " ".join(echoed))  # where older hosts put an error
    return Observation(None, f"Claude Code answered by itself: {shown:.300}", hooks)


def latest_text(request: Json) -> str:
    """What a request holds after the model's last reply."""
    messages = request["messages"]
    start = max((at + 1 for at, message in enumerate(messages) if message["role"] == "assistant"), default=0)
    return "\n".join(text_of(message["content"]) for message in messages[start:])


def _let_through(hooks: list[Json], received: str) -> Observation:
    warnings = [str(warning) for answer in hooks if (warning := _said(answer).get("systemMessage"))]
    return Observation("warn" if warnings else "allow", "\n".join(warnings), hooks, received)


def _said(answer: Json) -> Json:
    try:
        said = json.loads(answer["stdout"])
    except (ValueError, RecursionError):
        return {}
    return said if isinstance(said, dict) else {}


def _objects(answer: Json) -> bool:
    """It failed or answered. Whether that stopped anything is for the host to show."""
    spoke = answer["outcome"] != "success" or answer["stdout"].lstrip().startswith("{")
    return spoke and answer["hook_event"] in GUARD_EVENTS


def _untagged(text: str) -> str:
    return re.sub(r"</?tool_use_error>", "", text)[:500]
