"""Finds what went wrong between Claude Code and a hook.

The evidence is the host's events, its debug log and its requests to the model. An *answer* is the
event in which the host reports how a hook ended and what it printed.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from plugsmith.host.answers import MOST_HOLDS, PROTOCOLS, SESSION_END_SECONDS
from plugsmith.host.events import GUARD_EVENTS
from plugsmith.host.plugin import Plugin
from plugsmith.jsontext import is_json
from plugsmith.prove import crashes
from plugsmith.prove.model import Json
from plugsmith.prove.run import Run, user_texts
from plugsmith.prove.verdicts import Observation, printed_json
from plugsmith.runtime.hosts.printed_answer import all_fields, split_answer

CANCELLED = "Claude Code cancelled it before it had finished."
REFUSED = "it refuses harmless work."

_MEANT_TO_ACT = re.compile("context|decision|message|updated|reason|block|deny", re.IGNORECASE)
_FIELDS_WITHOUT_EFFECT = {"continue", "suppressOutput"}
_CONTEXT_WAS_CUT = re.compile(r"Output too large \((?P<size>[^)]+)\)\. Full output saved to: [^\n]*?[/\\]hook-")

# The hooks of some events, such as SessionEnd and PreCompact, are reported only in the log.
_LOG_OF_IGNORED_KEYS = re.compile(r"unrecognized keys \(ignored\): (.+?)\.(?: Did you mean|$)", re.MULTILINE)
_LOG_OF_ENDING = re.compile(
    r"(?P<event>\w+)(?::\S+)? (?P<command>\[.*\]) "  # SessionEnd:other [./save.sh]
    r"(?:completed with status (?P<status>\d+)|cancelled)$",
    re.DOTALL,
)
_LOG_OF_REJECTION = re.compile(
    r"(?P<event>\w+)"
    r"(?:(?::\S+)? \[.*\] failed to run: (?=Hook )"  # PreCompact [./a.sh] failed to run: Hook ...
    r"| hook(?:'s| returned) (?=updated))"  # PreToolUse hook returned updatedInput ...
    r"(?P<why>.*)"
)
# Where the host reports several hooks' failures in one text, this marks the end of one hook's error.
_NEXT_REPORT = re.compile(rf"^(?:{'|'.join(PROTOCOLS)})(?: hook)? \[|</local-command-stdout>", re.MULTILINE)


@dataclass(frozen=True)
class HookProblem:
    event: str  # empty where the host does not say
    detail: str
    fix: str = ""
    is_certain: bool = True  # False if the test's own surroundings may be the cause
    answer: Json | None = field(default=None, compare=False)
    is_about_answer: bool = False  # the hook ran well, but the host could not use its answer
    is_failure: bool = False  # the hook ended with an error

    @property
    def title(self) -> str:
        return f"a {self.event} hook" if self.event else "a hook"


def why_rejected(answer: Json) -> str:
    """Return why the host threw this answer away. The text is empty if it did not."""
    stderr = answer["stderr"].strip()
    if answer["outcome"] == "error":
        first_line = stderr.removeprefix("Failed to run: ").partition("\n")[0]
        reason = first_line.partition(" Full stdout")[0]
        if stderr.startswith("Failed to run: "):
            return f"Claude Code rejects it: {reason:.300}"
        if answer.get("exit_code") == 0:
            return f"Claude Code rejects its answer: {reason:.300}"
    protocol = PROTOCOLS.get(answer["hook_event"])
    needs_json = protocol and not protocol.text
    if answer["outcome"] == "success" and needs_json and _is_spoiled_json(answer["stdout"].strip()):
        return "Claude Code takes its answer for plain text and drops it, because the output is not one JSON object."
    return ""


def _is_spoiled_json(stdout: str) -> bool:
    """Return whether the output was meant as a JSON answer, but has other text or a slip in it."""
    if is_json(stdout):
        return False
    has_json_part = bool(split_answer(stdout)[0])
    return has_json_part or (stdout.startswith("{") and "hookSpecificOutput" in stdout)


def has_crashed(answer: Json) -> bool:
    """Return whether a hook failed, as opposed to refusing on purpose."""
    status = answer.get("exit_code")  # only a command has one
    if answer["outcome"] == "success" or status is None:
        return False
    # A wrapper may have turned a crash into exit 2.
    return status != 2 or crashes.shows_crash(answer["stderr"])


def why_unsound(observed: Observation, plugins: list[Plugin]) -> str:
    """Return why an attempt fails although its verdict is as expected, if it does."""
    in_background = _events_with_async_hooks(plugins)
    for answer in observed.hooks:
        if answer["outcome"] == "cancelled" and answer["hook_event"] not in in_background:
            return "Claude Code cancelled a hook before it had finished."
        rejection = why_rejected(answer)
        if rejection:
            return f"a hook is at fault. {rejection}"
        stderr = answer["stderr"].strip()
        caused_block = observed.verdict == "block" and stderr[:200] in observed.message
        if caused_block and has_crashed(answer) and crashes.shows_crash(stderr):
            return "only because a hook crashes."
    cut = _describe_cut_context(observed.received)
    return f"a hook is at fault: {cut}" if cut else ""


def find_problems(run: Run, root: Path, plugins: list[Plugin]) -> Iterator[HookProblem]:
    """Yield the problems of a session. `root` is the folder of the plugin's copy.

    The async hooks of `plugins` may be cancelled, since print mode ends them with the session.
    """
    in_background = _events_with_async_hooks(plugins)
    for answer in run.hooks():
        if answer["outcome"] != "cancelled" or answer["hook_event"] not in in_background:
            yield from _problems_in_answer(run, answer, root)
    yield from _ignored_keys(run)
    yield from _problems_in_log(run, root)
    yield from _cut_context(run)
    for event in "Stop", "SubagentStop":
        if any(_never_lets_stop(turn.events, event) for turn in run.turns):
            detail = "it sends the model back to work until Claude Code overrules it."
            yield HookProblem(event, detail, "Let the model stop when the event has stop_hook_active.")


def _events_with_async_hooks(plugins: Iterable[Plugin]) -> set[str]:
    return {hook.event for plugin in plugins for hook in plugin.hooks if hook.in_background}


def _describe_cut_context(received: str) -> str:
    found = _CONTEXT_WAS_CUT.search(received)
    if not found:
        return ""
    return f"its context of {found['size']} is cut: the model gets a preview and a file's path."


def _cut_context(run: Run) -> Iterator[HookProblem]:
    detail = _describe_cut_context(run.seen_by_model)
    if detail:
        # The host does not say whose it was, so it is put down to the longest answer.
        longest = max(run.hooks(), key=lambda answer: len(answer["stdout"]), default={})
        fix = "Keep each hook's context under 10,000 characters."
        yield HookProblem(longest.get("hook_event", ""), detail, fix, is_about_answer=True)


def _problems_in_answer(run: Run, answer: Json, root: Path) -> Iterator[HookProblem]:
    event = answer["hook_event"]
    rejection = why_rejected(answer)
    if rejection:
        yield HookProblem(event, rejection, answer=answer, is_about_answer=True)
    elif answer["outcome"] == "cancelled":
        fix = "Make it quicker, raise its timeout, or make it async."
        yield HookProblem(event, CANCELLED, fix, answer=answer)
    elif has_crashed(answer) and _has_stopped_work(run, answer):
        how = "cannot start" if crashes.cannot_start(answer["exit_code"], answer["stderr"]) else "crashes"
        detail = f"it {how}, so it refuses harmless work too."
        fix = "Mend its command or script, or install what it needs. plugin-check may name the cause."
        yield HookProblem(event, detail, fix, answer=answer, is_failure=True)
    elif has_crashed(answer):
        yield _failure(answer, root)
    elif answer["outcome"] == "error" and answer.get("exit_code") is not None:
        yield HookProblem(event, REFUSED, is_certain=False, answer=answer, is_failure=True)


def _failure(answer: Json, root: Path) -> HookProblem:
    is_certain = crashes.is_plugins_fault(answer["stderr"], root)
    if is_certain:
        detail = "it crashes during ordinary work."
    else:
        detail = "it failed during ordinary work, with a scratch home and no network."
    return HookProblem(answer["hook_event"], detail, is_certain=is_certain, answer=answer, is_failure=True)


def _has_stopped_work(run: Run, answer: Json) -> bool:
    """Return whether the host quoted this hook when it refused a call or a prompt."""
    if answer["hook_event"] not in GUARD_EVENTS:
        return False
    refusals = [result.text for result in run.results if result.is_error]
    refusals += [str(turn.events[-1].get("result")) for turn in run.turns if not turn.requests]
    quote = answer["stderr"].strip()[:200] or "onFailure"  # for a silent hook, it names the setting
    return any(quote in refusal for refusal in refusals)


def _ignored_keys(run: Run) -> Iterator[HookProblem]:
    for listed in set(_LOG_OF_IGNORED_KEYS.findall(run.log)):
        keys = listed.split(", ")
        for answer in run.hooks():
            fields = _fields_by_dotted_name(printed_json(answer))
            if all(key in fields for key in keys):
                yield _judge_ignored_keys(answer, fields, keys)


def _fields_by_dotted_name(printed: Json) -> Json:
    """Name an answer's fields as the host's log does, such as "hookSpecificOutput.reason"."""
    specific = printed.get("hookSpecificOutput")
    if not isinstance(specific, dict):
        return printed
    fields = {key: value for key, value in printed.items() if key != "hookSpecificOutput"}
    for key, value in specific.items():
        if key != "hookEventName":
            fields[f"hookSpecificOutput.{key}"] = value
    return fields


def _judge_ignored_keys(answer: Json, fields: Json, keys: list[str]) -> HookProblem:
    """An ignored key may be meant for another agent. It is a fault only if something is lost."""
    event = answer["hook_event"]
    known = PROTOCOLS[event].fields
    ignored = {_last_name(key): fields[key] for key in keys if fields[key]}
    used = {_last_name(key) for key in fields.keys() - set(keys) - _FIELDS_WITHOUT_EFFECT}
    is_misplaced = any(name in known and name not in used for name in ignored)
    is_all_lost = not used and _MEANT_TO_ACT.search(json.dumps(ignored)) is not None
    detail = f"Claude Code ignores {', '.join(keys)} in its answer."
    fix = f"Beside hookEventName, hookSpecificOutput takes {', '.join(known)}." if known else ""
    is_certain = is_misplaced or is_all_lost
    return HookProblem(event, detail, fix, is_certain, answer, is_about_answer=True)


def _last_name(dotted: str) -> str:
    return dotted.rpartition(".")[2]


def _problems_in_log(run: Run, root: Path) -> Iterator[HookProblem]:
    for entry in run.log_entries:
        rejection = _LOG_OF_REJECTION.match(entry.text)
        ending = _LOG_OF_ENDING.match(entry.text)
        if rejection:
            detail = f"Claude Code rejects its answer: {rejection['why']:.300}"
            yield HookProblem(rejection["event"], detail, is_about_answer=True)
        elif ending and ending["event"] in PROTOCOLS:
            yield from _problems_in_ending(run, ending, root)


def _problems_in_ending(run: Run, ending: re.Match[str], root: Path) -> Iterator[HookProblem]:
    event = ending["event"]
    if ending["status"] is None:
        fix = "Make it quicker, or make it async."
        if event == "SessionEnd":
            fix = f"It gets {SESSION_END_SECONDS} s, whatever its timeout. {fix}"
        yield HookProblem(event, CANCELLED, fix)
        return
    status = int(ending["status"])
    is_refusal = status == 2 and PROTOCOLS[event].blocks
    if status != 0 and not is_refusal:
        answer = {"hook_event": event, "hook_name": event, "exit_code": status, "stdout": ""}
        yield _failure(answer | {"stderr": _reported_error(run, ending["command"])}, root)


def _reported_error(run: Run, command: str) -> str:
    """Return what a hook printed when it failed outside a turn, as the person would see it."""
    for text in [run.stderr, *user_texts(run.events)]:
        error = text.partition(f"{command} failed: ")[2]
        if error:
            return _NEXT_REPORT.split(error)[0]
    return ""


def _never_lets_stop(events: list[Json], hook_event: str) -> bool:
    # Each time the model wants to stop, all hooks start and then all answer. One block is enough.
    own = [event for event in events if event.get("hook_event") == hook_event and event["subtype"] != "hook_progress"]
    blocks_in_a_row = 0
    for subtype, answers in groupby(own, key=lambda event: event["subtype"]):
        if subtype != "hook_response":
            continue
        blocks_in_a_row = blocks_in_a_row + 1 if any(map(_blocks, answers)) else 0
        if blocks_in_a_row > MOST_HOLDS:
            return True
    return False


def _blocks(answer: Json) -> bool:
    printed = split_answer(answer["stdout"])[0] or {}
    return answer.get("exit_code") == 2 or all_fields(printed).get("decision") == "block"
