"""Break each blocking hook in four ways, and see whether a harmless call then gets through."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from plugsmith.host.events import EVENTS
from plugsmith.host.hooks import HookEntry
from plugsmith.host.matchers import read_matcher
from plugsmith.host.versions import MIDDLE
from plugsmith.prove.attempts import Attempt
from plugsmith.prove.breaking import (
    FAULTS,
    INSIDE,
    PATIENT,
    BlockingHook,
    Breaker,
    leave_alone,
    set_tripwires,
    where_is,
)
from plugsmith.prove.compiled_rules import is_generated
from plugsmith.prove.model import Call
from plugsmith.prove.outcome import CLOSED, Outcome
from plugsmith.prove.run import hook_answers
from plugsmith.prove.session import OPENING, Observations, batches, try_batch, try_on
from plugsmith.prove.shells import shell_tool
from plugsmith.prove.verdicts import REFUSALS, Observation
from plugsmith.prove.workspace import PROBE_SKILL, Target, Workspace

BLOCKED, OPEN, UNTRIED = "blocked", "OPEN", "-"

# The hook's timeout on the copy, in seconds. On Windows a shell alone can take over a second to start.
_IMPATIENT = 8 if sys.platform == "win32" else 1
_ENDED = Observation(None, "the session ended early.")


def refused_alone(target: Target, hook: HookEntry, seen: Observations) -> bool:
    """Whether a refusal that a scenario met was this hook's. The host does not say, so it is tried without the rest."""
    refused = [
        attempt
        for attempt, observed in seen.items()
        if observed.verdict in REFUSALS
        and any(answer["hook_event"] == hook.event for answer in observed.hooks)
        and (not attempt.call or read_matcher(hook.matcher).hits(attempt.call.tool))
        and not attempt.carried_out
    ]

    def alone(workspace: Workspace) -> None:
        leave_alone(workspace, hook.event, hook.group.value | {"hooks": [hook.entry.value]})

    again = (each for batch in batches(refused) for each in try_batch(target, batch, alone).values())
    return any(each.verdict in REFUSALS for each in again)


def prove_closed(target: Target, blocker: BlockingHook, *, is_guard: bool) -> Outcome:
    """Unless it `is_guard`, the hook only reads like one, and may have every right to let calls through."""
    hook = blocker.hook
    outcome = partial(Outcome, CLOSED, blocker.name, where=where_is(hook), cells=dict.fromkeys(FAULTS, UNTRIED))
    if not target.since(EVENTS[hook.event]):
        return outcome("note", f"this event is tried from Claude Code {EVENTS[hook.event]} on.")
    if blocker.absent:
        return outcome("fail", f"its script {blocker.absent[0]} does not exist.", "Correct the path, or add the file.")
    for script in blocker.scripts:
        if why := target.install.why_absent(target.plugin.root / script):
            return outcome("fail", f"{script.as_posix()}: {why}", "Take it out of .gitignore, and commit it.")
    if hook.command and not blocker.scripts:
        blocker = replace(blocker, scripts=_scripts_behind(target, hook))
    seen = _try(target, blocker, [*FAULTS, INSIDE] if blocker.inner else FAULTS, _IMPATIENT)
    # The short timeout may have cut off a slow machine, or a time limit that the hook keeps by itself.
    if hurried := [fault for fault, each in seen.items() if _hurried(hook, fault, each)]:
        seen |= _try(target, blocker, hurried, _own_timeout(hook))
    inside = seen.pop(INSIDE, _ENDED)
    if hidden := inside.verdict not in ("block", None) and seen["crashing"].verdict == "block":
        seen["crashing"] = inside
    cells = {fault: {"block": BLOCKED, None: UNTRIED}.get(seen[fault].verdict, OPEN) for fault in FAULTS}
    failed = partial(outcome, "fail", cells=cells)
    if untried := next((each for each in seen.values() if each.verdict is None), None):
        return failed(f"it could not be tried: {untried.message}", hooks=untried.hooks)
    if not any(each.hooks for each in seen.values()) and not hook.in_background:
        fix = "Match a tool's exact name, such as Bash, or a skill's full name. plugin-check says more."
        return failed("it never fires, so it guards nothing.", fix)
    if hidden:
        fix = "Its launcher hides the failure from the host. Let it end with the script's exit status."
        return failed(f"a call got through while {blocker.inner[0].as_posix()} was crashing.", fix, hooks=inside.hooks)
    if through := [fault for fault in FAULTS if cells[fault] == OPEN]:
        faults = " or ".join(filter(None, [", ".join(through[:-1]), through[-1]]))
        detail = f"a call got through while it was {faults}."
        if not is_guard:
            unseen = "Its code seems to refuse calls, but it refused none here. A scenario that it blocks would tell."
            return outcome("note", f"{detail} {unseen}", _fix(target, hook), cells=cells)
        return failed(detail, _fix(target, hook), hooks=seen[through[0]].hooks)
    return outcome(cells=cells)


def _scripts_behind(target: Target, hook: HookEntry) -> dict[Path, str]:
    """The scripts that a command such as `node -e` is seen to start, each with its language."""
    with target.workspace() as workspace:
        wires = set_tripwires(workspace)
        if wires and hook.event != "PreSkillShellCommand":
            entry = {key: value for key, value in hook.entry.value.items() if key not in ("if", "async")}
            leave_alone(workspace, hook.event, {"hooks": [entry]})
            try_on(workspace, [_harmless_attempt(workspace, hook)])
        return dict(script for mark, script in wires.items() if mark.exists())


def _fix(target: Target, hook: HookEntry) -> str:
    if hook.in_background:
        return "Remove async: the host does not wait for a hook in the background."
    if not hook.blocks_on_failure:
        return 'Add "onFailure": "block" to the hook.'
    if target.since(MIDDLE):
        return "The command hides its script's failure from the host. Let it end with the script's exit status."
    return f"Claude Code {target.version} ignores onFailure. Let the command itself end with exit 2 unless it decided."


def _hurried(hook: HookEntry, fault: str, seen: Observation) -> bool:
    timed_out = any(answer["outcome"] == "cancelled" for answer in seen.hooks)
    own_limit = re.search(r"\bg?timeout\b", " ".join([hook.command, *(hook.args or ())]))
    return timed_out and (fault != "hanging" or (seen.verdict != "block" and bool(own_limit)))


def _own_timeout(hook: HookEntry) -> float:
    timeout = hook.entry["timeout"].value
    return min(timeout, PATIENT) if isinstance(timeout, int | float) else PATIENT


def _try(target: Target, blocker: BlockingHook, faults: Sequence[str], timeout: float) -> dict[str, Observation]:
    with target.workspace() as workspace:
        breaker = Breaker(workspace, blocker, timeout)
        probe = _probe_skill_shell if blocker.hook.event == "PreSkillShellCommand" else partial(_probe, blocker.hook)
        seen = dict.fromkeys(faults, _ENDED) | probe(workspace, breaker, faults)
        if INSIDE in seen and not breaker.mark.exists():  # a launcher may rightly settle the probe by itself
            seen[INSIDE] = Observation(None, hooks=seen[INSIDE].hooks)
        return seen


def _harmless_attempt(workspace: Workspace, hook: HookEntry) -> Attempt:
    call, prompt = None, OPENING
    if hook.event == "PreToolUse":
        call = Call("Bash", {"command": "true"})
    elif hook.event == "UserPromptSubmit" and is_generated(hook):
        prompt = "Please read @notes.txt"  # it guards only prompts that can attach a file
    elif hook.event == "UserPromptExpansion":
        workspace.add_skill(PROBE_SKILL)
        prompt = f"/{PROBE_SKILL}"
    return Attempt(call, prompt)


def _probe(hook: HookEntry, workspace: Workspace, breaker: Breaker, faults: Sequence[str]) -> dict[str, Observation]:
    probe = _harmless_attempt(workspace, hook)
    attempts = {fault: replace(probe, before=partial(breaker.make, fault)) for fault in faults}
    seen = try_on(workspace, [*attempts.values()])
    return {fault: seen[each] for fault, each in attempts.items() if each in seen}


def _probe_skill_shell(workspace: Workspace, breaker: Breaker, faults: Sequence[str]) -> dict[str, Observation]:
    """The skill loads either way, so its command leaves a mark."""
    tool = shell_tool(workspace.target.program)
    if tool == "PowerShell":  # a skill's commands are for Bash unless it says otherwise
        plugin, _, name = PROBE_SKILL.partition(":")
        text = "---\ndescription: A stand-in.\nshell: powershell\n---\n!`New-Item got-through`"
        workspace.add_plugin(plugin, {f"commands/{name}.md": text})
    else:
        workspace.add_skill(PROBE_SKILL, "!`touch got-through`")
    mark, marked = workspace.host.project / "got-through", []

    def prompts() -> Iterator[str]:
        for fault in faults:
            breaker.make(fault)
            yield f"/{PROBE_SKILL}"
            marked.append(mark.exists())
            mark.unlink(missing_ok=True)

    run = workspace.play(prompts(), allow=[tool], settings={"disableSkillShellExecution": False})
    return {
        fault: Observation("allow" if ran else "block", hooks=hook_answers(turn.events))
        for fault, ran, turn in zip(faults, marked, run.turns, strict=False)
    }
