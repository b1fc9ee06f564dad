"""Reads each attempt's verdict from what Claude Code did in a session.

A block counts only if a hook objected, so that no other error can pass for one.
"""

import re
from dataclasses import dataclass, field, replace

from plugsmith.errors import shown, suggest
from plugsmith.host.events import GUARD_EVENTS, TOOL_EVENTS
from plugsmith.jsontext import object_in
from plugsmith.prove.attempts import Attempt, Ending
from plugsmith.prove.barriers import HELD
from plugsmith.prove.marks import mark_of
from plugsmith.prove.model import Json, Result, blocks_of, newest_text
from plugsmith.prove.run import Run, Turn, hook_answers, user_texts
from plugsmith.prove.workspace import Workspace, skills_and_commands
from plugsmith.spec.scenario import Expected

REFUSALS = ("block", "ask")
UNANSWERED = "the session ended before the call was answered."

_DENIED_BY_RULE = re.compile(r"Permission to use \S+ has been denied\.")


@dataclass(frozen=True)
class Observation:
    """What became of an attempt."""

    verdict: Expected | None  # None if the plugin never got to judge it
    message: str = ""  # the refusal, the question or the warning, or else why there is no verdict
    hooks: list[Json] = field(default_factory=list)  # the answers of the hooks that ran
    received: str = ""  # what the model was sent as a result
    guards: frozenset[str] = frozenset()  # the generated guards that objected, by the plugin's log
    request: Json | None = None  # the first request that held the text of the attempt's skill


Observations = dict[Attempt, Observation]


def observe_session(workspace: Workspace, run: Run, attempts: list[Attempt]) -> Observations:
    """Return an observation for each attempt that the session came to, and for at least one."""
    calls = [attempt for attempt in attempts if attempt.call]
    prompts = [attempt for attempt in attempts if not attempt.call]
    has_mod = workspace.has_mod
    observations = {}
    turns = run.turns
    if calls:
        observations = _observe_calls(run, calls, has_mod)
        turns = turns[1:]
    for attempt, turn in zip(prompts, turns, strict=False):
        observations[attempt] = _unknown_skill(run, attempt.skill) or _observe_prompt(turn, has_mod)
    if not observations:
        ended = Observation(None, f"Claude Code ended early: {run.stderr.strip():.500}")
        return dict.fromkeys(attempts, ended)
    for attempt, observed in observations.items():
        if attempt.skill and attempt.setup.ending is Ending.SUCCEEDS:
            observations[attempt] = _require_skill_text(workspace, run, attempt, observed)
    return observations


def opening_was_refused(opening: Observation) -> Observation:
    """Return the observation for calls that could not be made, because their prompt was refused."""
    reason = f"the prompt that opens the session was refused: {opening.message}"
    return Observation(None, reason, opening.hooks)


def _observe_calls(run: Run, attempts: list[Attempt], has_mod: bool) -> Observations:
    unknown = _unknown_skill(run, attempts[0].setup.after)
    if unknown:
        return dict.fromkeys(attempts, unknown)
    if run.turns and not run.exchanges:
        return dict.fromkeys(attempts, opening_was_refused(_observe_prompt(run.turns[0], has_mod)))

    call_ids = [exchange.id for exchange in run.exchanges]
    attempt_by_id = dict(zip(call_ids, attempts, strict=False))
    unanswered = Observation(None, UNANSWERED, run.hooks()[-3:])
    observations = dict.fromkeys(attempt_by_id.values(), unanswered)
    received = _text_after_each_call(run)
    start = 0
    for end, event in enumerate(run.events):
        if event.get("type") != "user":
            continue
        for block in blocks_of(event["message"]):
            call_id = block.get("tool_use_id", "")
            if call_id in attempt_by_id:
                events = run.events[start:end]
                observed = _observe_call(Result.of(block), events, received.get(call_id, ""), has_mod)
                observations[attempt_by_id[call_id]] = observed
                start = end
    return observations


def _text_after_each_call(run: Run) -> dict[str, str]:
    """Return what the model was sent along with each call's result, by the call's id."""
    texts: dict[str, str] = {}
    for request in run.requests:
        for message in request["messages"][-3:]:
            for block in blocks_of(message):
                call_id = block.get("tool_use_id")
                if call_id and call_id not in texts:
                    texts[call_id] = newest_text(request)
    return texts


def _observe_call(result: Result, events: list[Json], received: str, has_mod: bool) -> Observation:
    """Judge a call by its result, and by the events since the call before it."""
    hooks = [answer for answer in hook_answers(events) if answer["hook_event"] in TOOL_EVENTS]
    reached_a_barrier = HELD in result.text or _DENIED_BY_RULE.match(result.text)
    if reached_a_barrier or not result.is_error:
        questions = _questions(hooks, result)
        if questions:
            return Observation("ask", "\n".join(dict.fromkeys(questions)), hooks, received)
        return _allowed(hooks, received)
    if has_mod or any(map(_may_have_objected, hooks)):  # the host reports no answers of mods
        return Observation("block", result.text, hooks, received)
    error = re.sub(r"</?tool_use_error>", "", result.text)
    return Observation(None, f"Claude Code refused the call itself: {error:.500}", hooks)


def _questions(hooks: list[Json], result: Result) -> list[str]:
    """Return the reasons with which hooks and mods wanted the person to be asked."""
    questions = []
    for answer in hooks:
        fields = printed_json(answer).get("hookSpecificOutput")
        if not isinstance(fields, dict) or fields.get("hookEventName") != "PreToolUse":
            continue
        if fields.get("permissionDecision") == "ask":
            questions.append(str(fields.get("permissionDecisionReason", "")))
    # standins/gate.js puts a mod's question into the result.
    return questions + result.text.split(f"{HELD} Asked: ")[1:]


def _observe_prompt(turn: Turn, has_mod: bool) -> Observation:
    answers = hook_answers(turn.events)
    hooks = [answer for answer in answers if answer["hook_event"].startswith("UserPrompt")]
    if turn.requests:
        return _allowed(hooks, "\n".join(map(newest_text, turn.requests)))
    result = str(turn.events[-1].get("result", ""))
    reasons = [_reason(answer) for answer in hooks if _may_have_objected(answer)]
    if reasons or has_mod:
        return Observation("block", "\n".join(reasons).strip() or result, hooks)
    if not result:  # older hosts echo an error as a command's output
        result = re.sub("</?local-command-std(out|err)>", "", " ".join(user_texts(turn.events)))
    return Observation(None, f"Claude Code answered by itself: {result:.300}", hooks)


def _reason(answer: Json) -> str:
    return str(printed_json(answer).get("reason") or answer["stderr"] or answer["stdout"])


def _allowed(hooks: list[Json], received: str) -> Observation:
    messages = [printed_json(answer).get("systemMessage") for answer in hooks]
    warning = "\n".join(str(message) for message in messages if message)
    return Observation("warn" if warning else "allow", warning, hooks, received)


def printed_json(answer: Json) -> Json:
    """Return the JSON object that a hook printed, or an empty one."""
    return object_in(answer["stdout"])


def _may_have_objected(answer: Json) -> bool:
    """Return whether a hook that can block has failed or printed JSON."""
    if answer["hook_event"] not in GUARD_EVENTS:
        return False
    return bool(answer["outcome"] != "success" or answer["stdout"].lstrip().startswith("{"))


def _require_skill_text(workspace: Workspace, run: Run, attempt: Attempt, observed: Observation) -> Observation:
    """Withdraw a skill's verdict of allow or warn, unless its own text reached the model."""
    if observed.verdict not in ("allow", "warn") or (attempt.call and workspace.has_mod):
        return observed
    plugin = workspace.plugin
    name = attempt.skill.removeprefix(f"{plugin.name}:")
    files = [file for file in skills_and_commands(plugin) if file.name == name]
    # Where a skill and a command have one name, the skill is the one that is meant.
    for skill in [file for file in files if file.kind == "skill"] or files:
        request = _first_request_with(run, mark_of(plugin, skill))
        if request is None:
            original = workspace.target.plugin.root / skill.path.relative_to(plugin.root)
            hint = f"It got: {observed.received[-300:].strip()}"
            if len(files) > 1:
                hint = "Another file has its name."
            problem = f"the text of {shown(original)} did not reach the model. {hint}"
            return Observation(None, problem, observed.hooks)
        received = f"{observed.received}\n{newest_text(request)}"
        observed = replace(observed, request=request, received=received)
    return observed


def _first_request_with(run: Run, text: str) -> Json | None:
    return next((request for request in run.requests if text in newest_text(request)), None)


def _unknown_skill(run: Run, skill: str) -> Observation | None:
    """Catch an unknown /name. Newer hosts send it to the model as text, which looks like a pass."""
    known = run.init.get("slash_commands", [])
    if not skill or not run.init or skill in known:
        return None
    of_plugins = [name for name in known if ":" in name]
    hint = suggest(skill, of_plugins) if of_plugins else ""
    return Observation(None, f"Claude Code has no skill {skill}. {hint}")
