"""What went wrong between Claude Code and a hook, read from the host's events, its debug log and its requests."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from plugsmith.host.answers import MOST_HOLDS, PROTOCOLS, SESSION_END_SECONDS
from plugsmith.host.events import GUARD_EVENTS
from plugsmith.jsontext import is_json
from plugsmith.prove.model import Json, text_of
from plugsmith.prove.run import Run
from plugsmith.prove.verdicts import Observation
from plugsmith.runtime.hosts.printed_answer import all_fields, split_answer

CANCELLED = "Claude Code cancelled it before it had finished."
REFUSED = "it refuses harmless work."

_CRASHES = "it crashes during ordinary work."
_FAILED_HERE = "it failed during ordinary work, with a scratch home and no network."
_CANNOT_START = re.compile(
    r"^Failed to run: |can(?:'t|not) open .*No such file|No module named|Cannot find (module|package)|: not found$"
    r"|: command not found|SyntaxError: |[Ss]yntax error|bad interpreter",
    re.MULTILINE,
)
_UNCAUGHT = re.compile(
    r"^Traceback \(most recent|^ +at .*:\d+:\d+\)?$|SyntaxError: |: (line )?\d+: ([Ss]yntax error|Bad substitution)"
    r"|unbound variable|parameter not set|Argument list too long|^jq: error|^panic: ",
    re.MULTILINE,
)
# A test has no network, no repository and few programs, which a user's machine may well have.
_LACKED_HERE = re.compile(
    r"ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ENETUNREACH|fetch failed|URLError|gaierror|Connection\w*Error|name resolution"
    r"|unreachable|not a git repository|CalledProcessError|Command failed|spawn\w* \S+ ENOENT|_execute_child"
    r"|No module named|Cannot find (module|package) '[^./]"
)
_UNUSABLE_FILE = re.compile("No such file|not found|Permission denied|[Cc]an(?:'t|not) open|Cannot find module")
_MEANT_TO_ACT = re.compile("context|decision|message|updated|reason|block|deny", re.IGNORECASE)
_IDLE_FIELDS = {"continue", "suppressOutput"}
_CUT = re.compile(r"Output too large \(([^)]+)\)\. Full output saved to: [^\n]*?[/\\]hook-")
_IGNORED_KEYS = re.compile(r"unrecognized keys \(ignored\): (.+?)\.(?: Did you mean|$)", re.MULTILINE)
# The hooks of some events, such as SessionEnd and PreCompact, are reported only in the log.
_ENDING = re.compile(
    r"(?P<event>\w+)(?::\S+)? (?P<command>\[.*\]) (?:completed with status (?P<status>\d+)|cancelled)$", re.DOTALL
)
_NEXT_REPORT = re.compile(rf"^(?:{'|'.join(PROTOCOLS)})(?: hook)? \[|</local-command-stdout>", re.MULTILINE)
_REJECTION = re.compile(
    r"(?P<event>\w+)(?:(?::\S+)? \[.*\] failed to run: (?=Hook )| hook(?:'s| returned) (?=updated))(?P<why>.*)"
)


@dataclass(frozen=True)
class Complaint:
    event: str  # empty where the host does not say
    detail: str
    fix: str = ""
    certain: bool = True  # False: it may come from the test's own surroundings
    answer: Json | None = field(default=None, compare=False)
    is_about_answer: bool = False  # the hook ran well, and the host could not use what it said
    is_failure: bool = False  # the hook ended with an error

    @property
    def subject(self) -> str:
        return f"a {self.event} hook" if self.event else "a hook"


def rejection(answer: Json) -> str:
    """Why the host threw this answer away, if it did."""
    said, stdout = answer["stderr"].strip(), answer["stdout"].strip()
    refused_by_host = said.startswith("Failed to run: ")
    if answer["outcome"] == "error" and (answer.get("exit_code") == 0 or refused_by_host):
        reason = said.removeprefix("Failed to run: ").partition("\n")[0].partition(" Full stdout")[0]
        return f"Claude Code rejects {'it' if refused_by_host else 'its answer'}: {reason:.300}"
    protocol = PROTOCOLS.get(answer["hook_event"])
    if answer["outcome"] != "success" or not protocol or protocol.text or is_json(stdout):
        return ""
    if split_answer(stdout)[0] or (stdout.startswith("{") and "hookSpecificOutput" in stdout):
        return "Claude Code takes its answer for plain text and drops it, because the output is not one JSON object."
    return ""


def crashed(answer: Json) -> bool:
    """Whether a hook failed, as against refusing on purpose. A wrapper may have turned its failure into exit 2."""
    if answer["outcome"] == "success" or answer.get("exit_code") is None:  # only a command has an exit status
        return False
    return answer["exit_code"] != 2 or any(each.search(answer["stderr"]) for each in (_CANNOT_START, _UNCAUGHT))


def _cut_context(received: str) -> str:
    found = _CUT.search(received)
    return f"its context of {found[1]} is cut: the model gets a preview and a file's path." if found else ""


def flaw_in(observed: Observation, in_background: set[str]) -> str:
    """Why a verdict that is as expected is no success all the same."""
    for answer in observed.hooks:
        said = answer["stderr"].strip()
        if answer["outcome"] == "cancelled" and answer["hook_event"] not in in_background:
            return "Claude Code cancelled a hook before it had finished."
        if rejected := rejection(answer):
            return f"a hook is at fault. {rejected}"
        is_quoted = observed.verdict == "block" and said[:200] in observed.message
        if is_quoted and crashed(answer) and (_UNCAUGHT.search(said) or _CANNOT_START.search(said)):
            return "only because a hook crashes."
    cut = _cut_context(observed.received)
    return cut and f"a hook is at fault: {cut}"


def complaints(run: Run, root: str, in_background: set[str]) -> Iterator[Complaint]:
    """`root` is the plugin's folder, and `in_background` the events that have async hooks."""
    for answer in run.hooks():
        if answer["outcome"] == "cancelled" and answer["hook_event"] in in_background:
            continue  # print mode ends these with the session
        yield from _of_answer(run, answer, root)
    yield from _ignored_keys(run)
    yield from _of_log(run, root)
    if cut := _cut_context(run.seen_by_model):
        longest = max(run.hooks(), key=lambda answer: len(answer["stdout"]), default={"hook_event": ""})
        fix = "Keep each hook's context under 10,000 characters."
        yield Complaint(longest["hook_event"], cut, fix, is_about_answer=True)
    for event in "Stop", "SubagentStop":
        if any(_never_stops(turn.events, event) for turn in run.turns):
            detail = "it sends the model back to work until Claude Code overrules it."
            yield Complaint(event, detail, "Let the model stop when the event has stop_hook_active.")


def log_entries(run: Run) -> list[tuple[str, str]]:
    """Each entry's level and text. One of several lines is written as a JSON string."""
    entries = re.findall(r"^\S+ \[([A-Z]+)\] (.*)", run.log, re.MULTILINE)
    return [(level, json.loads(text) if text[:1] == '"' and is_json(text) else text) for level, text in entries]


def _of_answer(run: Run, answer: Json, root: str) -> Iterator[Complaint]:
    event, said = answer["hook_event"], answer["stderr"]
    if rejected := rejection(answer):
        yield Complaint(event, rejected, answer=answer, is_about_answer=True)
    elif answer["outcome"] == "cancelled":
        yield Complaint(event, CANCELLED, "Make it quicker, raise its timeout, or make it async.", answer=answer)
    elif crashed(answer) and _stopped_work(run, answer):
        how = "cannot start" if answer["exit_code"] in (126, 127) or _CANNOT_START.search(said) else "crashes"
        fix = "Mend its command or script, or install what it needs. plugin-check may name the cause."
        yield Complaint(event, f"it {how}, so it refuses harmless work too.", fix, answer=answer, is_failure=True)
    elif crashed(answer) and _is_own_fault(said, root):
        yield Complaint(event, _CRASHES, answer=answer, is_failure=True)
    elif answer["outcome"] == "error" and answer.get("exit_code") is not None:
        detail = _FAILED_HERE if crashed(answer) else REFUSED
        yield Complaint(event, detail, certain=False, answer=answer, is_failure=True)


def _is_own_fault(said: str, root: str) -> bool:
    if _LACKED_HERE.search(said):
        return False
    missing = re.search(rf"(?:: |open |open file '|module '){re.escape(root)}", said) and _UNUSABLE_FILE.search(said)
    return bool(missing or _UNCAUGHT.search(said))


def _stopped_work(run: Run, answer: Json) -> bool:
    """The host quotes the hook in its refusal."""
    if answer["hook_event"] not in GUARD_EVENTS:
        return False
    refusals = [result.text for result in run.results if result.is_error]
    refusals += [str(turn.events[-1].get("result")) for turn in run.turns if not turn.requests]
    said = answer["stderr"].strip()[:200]
    return any(said in each if said else "onFailure" in each for each in refusals)


def _ignored_keys(run: Run) -> Iterator[Complaint]:
    for listed in set(_IGNORED_KEYS.findall(run.log)):
        keys = listed.split(", ")
        for answer in run.hooks():
            printed = json.loads(answer["stdout"]) if is_json(answer["stdout"]) else None
            if isinstance(printed, dict) and all(key in _paths(printed) for key in keys):
                yield _judge_ignored(answer, printed, keys)


def _paths(printed: Json) -> Json:
    """An answer's fields by the names that the host's log gives them."""
    specific = printed.get("hookSpecificOutput")
    if not isinstance(specific, dict):
        return printed
    top = {key: value for key, value in printed.items() if key != "hookSpecificOutput"}
    return top | {f"hookSpecificOutput.{key}": value for key, value in specific.items() if key != "hookEventName"}


def _judge_ignored(answer: Json, printed: Json, keys: list[str]) -> Complaint:
    """An answer may also hold keys for another agent, or for no one. That is no fault while the rest of it works."""
    event, fields = answer["hook_event"], _paths(printed)
    ignored = {key.rpartition(".")[2]: fields[key] for key in keys if fields[key]}
    heard = fields.keys() - set(keys) - _IDLE_FIELDS
    misplaced = ignored.keys() & set(PROTOCOLS[event].fields) - {key.rpartition(".")[2] for key in heard}
    is_lost = bool(misplaced or (not heard and _MEANT_TO_ACT.search(json.dumps(ignored))))
    known = ", ".join(PROTOCOLS[event].fields)
    fix = f"Beside hookEventName, hookSpecificOutput takes {known}." if known else ""
    detail = f"Claude Code ignores {', '.join(keys)} in its answer."
    return Complaint(event, detail, fix, is_lost, answer, is_about_answer=True)


def _of_log(run: Run, root: str) -> Iterator[Complaint]:
    for _, text in log_entries(run):
        if rejected := _REJECTION.match(text):
            detail = f"Claude Code rejects its answer: {rejected['why']:.300}"
            yield Complaint(rejected["event"], detail, is_about_answer=True)
        elif (ending := _ENDING.match(text)) and ending["event"] in PROTOCOLS:
            yield from _of_ending(ending["event"], ending["status"], _told_of_failure(run, ending["command"]), root)


def _told_of_failure(run: Run, command: str) -> str:
    """The words of a hook that failed outside a turn. The person sees them on stderr, or as a command's output."""
    echoed = [text_of(event["message"]["content"]) for event in run.events if event.get("type") == "user"]
    said = next(filter(None, (text.partition(f"{command} failed: ")[2] for text in (run.stderr, *echoed))), "")
    return _NEXT_REPORT.split(said)[0]


def _of_ending(event: str, status: str | None, said: str, root: str) -> Iterator[Complaint]:
    if status is None:
        budget = f"It gets {SESSION_END_SECONDS} s, whatever its timeout. " if event == "SessionEnd" else ""
        yield Complaint(event, CANCELLED, f"{budget}Make it quicker, or make it async.")
    elif status != "0" and not (status == "2" and PROTOCOLS[event].blocks):
        answer = {"hook_event": event, "hook_name": event, "exit_code": int(status), "stdout": "", "stderr": said}
        if _is_own_fault(said, root):
            yield Complaint(event, _CRASHES, answer=answer, is_failure=True)
        else:
            yield Complaint(event, _FAILED_HERE, certain=False, answer=answer, is_failure=True)


def _never_stops(events: list[Json], name: str) -> bool:
    """At each try to stop, all hooks start and then all answer. One that holds the model is enough."""
    own = [each for each in events if each.get("hook_event") == name and each["subtype"] != "hook_progress"]
    held_in_a_row = 0
    for subtype, group in groupby(own, key=lambda each: each["subtype"]):
        if subtype == "hook_response":
            held_in_a_row = held_in_a_row + 1 if any(map(_holds, group)) else 0
            if held_in_a_row > MOST_HOLDS:
                return True
    return False


def _holds(answer: Json) -> bool:
    printed = split_answer(answer["stdout"])[0] or {}
    return answer.get("exit_code") == 2 or all_fields(printed).get("decision") == "block"
