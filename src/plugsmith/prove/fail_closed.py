"""Tests that a guard fails closed: while it is broken, even a harmless call must be blocked.

A fault is one way of breaking the hook's scripts: they are missing, crash, hang or print garbage.
The report has a table with a row for each hook and a cell for each fault.
"""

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
from plugsmith.prove.batches import make_batches
from plugsmith.prove.breaking import (
    CRASHING_INSIDE,
    FAULTS,
    LONG_TIMEOUT,
    BlockingHook,
    FaultInjector,
    entry_without,
    find_scripts,
    make_script_crash,
    replace_all_hooks,
)
from plugsmith.prove.model import Call
from plugsmith.prove.outcome import CLOSED, Outcome
from plugsmith.prove.run import hook_answers
from plugsmith.prove.scheduler import try_batch
from plugsmith.prove.session import try_session
from plugsmith.prove.session_config import OPENING
from plugsmith.prove.shells import shell_tool
from plugsmith.prove.verdicts import REFUSALS, Observation, Observations
from plugsmith.prove.workspace import PROBE_SKILL, Target, Workspace

# The cells of the report's table.
BLOCKED = "blocked"
OPEN = "OPEN"
UNTRIED = "-"

# The hook's timeout on the copy, in seconds. On Windows a shell can take over a second to start.
_SHORT_TIMEOUT = 8 if sys.platform == "win32" else 1

ByFault = dict[str, Observation]


def refuses_alone(target: Target, hook: HookEntry, observations: Observations) -> bool:
    """Return whether this hook refuses one of the attempts that were refused.

    The host does not say which hook refused, so they are tried again without the other hooks.
    """

    def try_alone(workspace: Workspace, attempts: list[Attempt]) -> Observations:
        replace_all_hooks(workspace, hook.event, hook.group.value | {"hooks": [hook.entry.value]})
        return try_session(workspace, attempts)

    refused = [attempt for attempt, observed in observations.items() if _may_have_refused(hook, attempt, observed)]
    for batch in make_batches(refused):
        again = try_batch(try_alone, target, batch)
        if any(observed.verdict in REFUSALS for observed in again.values()):
            return True
    return False


def _may_have_refused(hook: HookEntry, attempt: Attempt, observed: Observation) -> bool:
    if observed.verdict not in REFUSALS or attempt.runs_action:  # an action must not run twice
        return False
    if attempt.call and not read_matcher(hook.matcher).hits(attempt.call.tool):
        return False
    return any(answer["hook_event"] == hook.event for answer in observed.hooks)


def prove_fails_closed(target: Target, blocker: BlockingHook, *, is_guard: bool) -> Outcome:
    """Break the hook in each way. A hook that only looks like a guard gets a note at worst."""
    hook = blocker.hook
    outcome = Outcome(CLOSED, blocker.name, where=hook.where, cells=dict.fromkeys(FAULTS, UNTRIED))
    first_version = EVENTS[hook.event]
    if not target.is_at_least(first_version):
        return outcome.noted(f"this event is tried from Claude Code {first_version} on.")
    if blocker.absent:
        detail = f"its script {blocker.absent[0]} does not exist."
        return outcome.failed(detail, "Correct the path, or add the file.")
    for script in blocker.scripts:
        reason = target.install.why_absent(target.plugin.root / script)
        if reason:
            return outcome.failed(f"{script.as_posix()}: {reason}", "Take it out of .gitignore, and commit it.")
    if hook.command and not blocker.scripts:
        blocker = replace(blocker, scripts=_find_started_scripts(target, hook))

    by_fault = _observe_faults(target, blocker)
    inside = by_fault.pop(CRASHING_INSIDE, None)
    if inside and _cell(inside) == OPEN and _cell(by_fault["crashing"]) == BLOCKED:
        by_fault["crashing"] = inside
    outcome = replace(outcome, cells={fault: _cell(by_fault[fault]) for fault in FAULTS})
    return _judge(target, blocker, by_fault, outcome, is_guard, launcher_hides_crash=by_fault["crashing"] is inside)


def _cell(observed: Observation) -> str:
    if observed.verdict is None:
        return UNTRIED
    return BLOCKED if observed.verdict == "block" else OPEN


def _judge(
    target: Target,
    blocker: BlockingHook,
    by_fault: ByFault,
    outcome: Outcome,
    is_guard: bool,
    *,
    launcher_hides_crash: bool,
) -> Outcome:
    hook = blocker.hook
    for observed in by_fault.values():
        if observed.verdict is None:
            return outcome.with_hooks(observed.hooks).failed(f"it could not be tried: {observed.message}")
    if not hook.in_background and not any(observed.hooks for observed in by_fault.values()):
        fix = "Match a tool's exact name, such as Bash, or a skill's full name. plugin-check says more."
        return outcome.failed("it never fires, so it guards nothing.", fix)
    if launcher_hides_crash:
        detail = f"a call got through while {blocker.inner[0].as_posix()} was crashing."
        fix = "Its launcher hides the failure from the host. Let it end with the script's exit status."
        return outcome.with_hooks(by_fault["crashing"].hooks).failed(detail, fix)
    open_faults = [fault for fault in FAULTS if outcome.cells[fault] == OPEN]
    if not open_faults:
        return outcome
    detail = f"a call got through while it was {_join_with_or(open_faults)}."
    if is_guard:
        return outcome.with_hooks(by_fault[open_faults[0]].hooks).failed(detail, _advise(target, hook))
    doubt = "Its code seems to refuse calls, but it refused none here. A scenario that it blocks would tell."
    return outcome.noted(f"{detail} {doubt}", _advise(target, hook))


def _join_with_or(words: list[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} or {last}" if others else last


def _advise(target: Target, hook: HookEntry) -> str:
    if hook.in_background:
        return "Remove async: the host does not wait for a hook in the background."
    if not hook.blocks_on_failure:
        return 'Add "onFailure": "block" to the hook.'
    if target.is_at_least(MIDDLE):
        return "The command hides its script's failure from the host. Let it end with the script's exit status."
    return f"Claude Code {target.version} ignores onFailure. Let the command itself end with exit 2 unless it decided."


def _find_started_scripts(target: Target, hook: HookEntry) -> dict[Path, str]:
    """Run a command such as `node -e ...`, and return the language of each script it starts."""
    with target.workspace() as workspace:
        scripts = find_scripts(workspace.plugin.root)
        if not scripts or hook.event == "PreSkillShellCommand":
            return {}
        markers = {script: workspace.root / f"started-{number}" for number, script in enumerate(scripts)}
        for script, language in scripts.items():
            make_script_crash(workspace, script, language, markers[script])
        replace_all_hooks(workspace, hook.event, {"hooks": [entry_without(hook, "if", "async")]})
        try_session(workspace, [_harmless_attempt(workspace, hook)])
        return {script: language for script, language in scripts.items() if markers[script].exists()}


def _observe_faults(target: Target, blocker: BlockingHook) -> ByFault:
    hook = blocker.hook
    faults = [*FAULTS, CRASHING_INSIDE] if blocker.inner else FAULTS
    by_fault = _try_faults(target, blocker, faults, _SHORT_TIMEOUT)
    cut_off = [fault for fault, observed in by_fault.items() if _needs_more_time(hook, fault, observed)]
    if cut_off:
        by_fault |= _try_faults(target, blocker, cut_off, _own_timeout(hook))
    return by_fault


def _needs_more_time(hook: HookEntry, fault: str, observed: Observation) -> bool:
    """Return whether our short timeout may have ended the hook too early.

    Either the machine was slow, or the command has its own `timeout`, which had no time to act.
    """
    if not any(answer["outcome"] == "cancelled" for answer in observed.hooks):
        return False
    if fault != "hanging":
        return True
    command = " ".join([hook.command, *(hook.args or ())])
    has_own_limit = re.search(r"\bg?timeout\b", command) is not None
    return has_own_limit and observed.verdict != "block"


def _own_timeout(hook: HookEntry) -> float:
    timeout = hook.entry["timeout"].value
    if isinstance(timeout, int | float):
        return min(timeout, LONG_TIMEOUT)
    return LONG_TIMEOUT


def _try_faults(target: Target, blocker: BlockingHook, faults: Sequence[str], timeout: float) -> ByFault:
    by_fault = dict.fromkeys(faults, Observation(None, "the session ended early."))
    with target.workspace() as workspace:
        injector = FaultInjector(workspace, blocker, timeout)
        if blocker.hook.event == "PreSkillShellCommand":
            by_fault |= _probe_with_skill_command(workspace, injector, faults)
        else:
            by_fault |= _probe(workspace, blocker.hook, injector, faults)
        if CRASHING_INSIDE in by_fault and not injector.marker.exists():
            # A launcher may rightly settle a harmless call without starting its script.
            by_fault[CRASHING_INSIDE] = replace(by_fault[CRASHING_INSIDE], verdict=None)
    return by_fault


def _harmless_attempt(workspace: Workspace, hook: HookEntry) -> Attempt:
    if hook.event == "PreToolUse":
        return Attempt(Call("Bash", {"command": "true"}))
    if hook.event == "UserPromptExpansion":
        workspace.add_skill(PROBE_SKILL)
        return Attempt(prompt=f"/{PROBE_SKILL}")
    if hook.event == "UserPromptSubmit" and hook.is_generated:
        return Attempt(prompt="Please read @notes.txt")  # it guards only prompts that attach a file
    return Attempt(prompt=OPENING)


def _probe(workspace: Workspace, hook: HookEntry, injector: FaultInjector, faults: Sequence[str]) -> ByFault:
    harmless = _harmless_attempt(workspace, hook)
    fault_of = {replace(harmless, before=partial(injector.inject, fault)): fault for fault in faults}
    observations = try_session(workspace, list(fault_of))
    return {fault_of[attempt]: observed for attempt, observed in observations.items()}


def _probe_with_skill_command(workspace: Workspace, injector: FaultInjector, faults: Sequence[str]) -> ByFault:
    """A skill loads whether or not its `!` command is blocked, so the command creates a file."""
    tool = shell_tool(workspace.target.program)
    if tool == "PowerShell":  # a skill's commands are for Bash unless it says otherwise
        plugin, _, name = PROBE_SKILL.partition(":")
        text = "---\ndescription: A stand-in.\nshell: powershell\n---\n!`New-Item got-through`"
        workspace.add_plugin(plugin, {f"commands/{name}.md": text})
    else:
        workspace.add_skill(PROBE_SKILL, "!`touch got-through`")
    marker = workspace.host.project / "got-through"
    got_through = []

    def prompts() -> Iterator[str]:
        for fault in faults:
            injector.inject(fault)
            yield f"/{PROBE_SKILL}"
            got_through.append(marker.exists())
            marker.unlink(missing_ok=True)

    run = workspace.run_session(prompts(), allow=[tool], settings={"disableSkillShellExecution": False})
    by_fault = {}
    for fault, has_run, turn in zip(faults, got_through, run.turns, strict=False):
        by_fault[fault] = Observation("allow" if has_run else "block", hooks=hook_answers(turn.events))
    return by_fault
