"""Fires each of a plugin's hooks with harmless work, and reports the problems that come up.

A session of ordinary work fires most hooks. Each of the others gets a session of its own.
"""

import re
import shlex
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from plugsmith.host.events import EVENTS, TOOL_EVENTS
from plugsmith.host.hooks import HookEntry, HookTable
from plugsmith.host.plugin import HOOKS_FILE, Component
from plugsmith.prove.agents import agent_name
from plugsmith.prove.attempts import Attempt, Setup, skill_attempts
from plugsmith.prove.barriers import NoPermission
from plugsmith.prove.diagnosis import diagnose
from plugsmith.prove.hook_problems import CANCELLED, REFUSED, HookProblem, find_problems
from plugsmith.prove.matching_calls import calls_for_hook, ending_for
from plugsmith.prove.model import Call, Json
from plugsmith.prove.outcome import LOADS, Outcome
from plugsmith.prove.run import Run
from plugsmith.prove.session import try_session
from plugsmith.prove.session_config import OPENING, SessionConfig
from plugsmith.prove.shells import shell_tool
from plugsmith.prove.triggers import Trigger, agent_call, run_trigger, trigger_for_hook
from plugsmith.prove.workspace import PROBE_SKILL, Target, Workspace, skills_and_commands

_AWKWARD_TEXT = 'a "quoted" caf\u00e9 \ud55c\uae00'
_PLUGIN_VARIABLES = re.compile(r"^(CLAUDE_PLUGIN_(?:ROOT|DATA))=", re.MULTILINE)
_SHOW_ENVIRONMENT = Call("Bash", {"command": "env"})
_MOST_SKILLS = 10  # that are used during ordinary work


@dataclass
class Firing:
    """What has been seen in the sessions that fire a plugin's hooks."""

    target: Target
    hooks: list[HookEntry]  # those that are to be fired
    runs: list[Run] = field(default_factory=list)
    problems: list[HookProblem] = field(default_factory=list)
    fired: set[HookEntry] = field(default_factory=set)
    # The hooks whose `if` did not match, each with what should have fired it.
    skipped: dict[HookEntry, str] = field(default_factory=dict)

    @property
    def ordinary_run(self) -> Run:
        return self.runs[0]


def fire_hooks(target: Target, events: Collection[str] = EVENTS) -> Firing:
    """Fire the plugin's hooks for these events, as far as this build has the events."""
    hooks = [hook for hook in target.plugin.hooks if hook.event in events]
    firing = Firing(target, [hook for hook in hooks if target.is_at_least(EVENTS[hook.event])])
    _do_ordinary_work(firing)
    if firing.ordinary_run.init:
        _fire_remaining_hooks(firing)
        _fire_frontmatter_hooks(firing)
    return firing


def _fire_remaining_hooks(firing: Firing) -> None:
    target = firing.target
    agents = [agent_name(target, agent) for agent in target.plugin.agents]
    tried: list[Trigger] = []
    for hook in firing.hooks:
        if hook in firing.fired:
            continue
        if hook.event in TOOL_EVENTS:
            _fire_with_calls(firing, hook)
            continue
        trigger = trigger_for_hook(target, hook, agents)
        if trigger and trigger not in tried:
            tried.append(trigger)
            _fire_with_trigger(firing, hook, trigger)


def _fire_frontmatter_hooks(firing: Firing) -> None:
    for skill in skills_and_commands(firing.target.plugin):
        events = {hook.event for hook in HookTable(skill.fields["hooks"], "skill").hooks()}
        # A PermissionRequest hook could rewrite one of our calls, and then approve it.
        if events and "PermissionRequest" not in events:
            _do_ordinary_work(firing, skill)


def firing_outcomes(firing: Firing) -> Iterator[Outcome]:
    problems = list(_problem_outcomes(firing))
    yield from problems
    fired_events = []
    for hook in firing.hooks:
        if hook in firing.fired and hook.kind == "command":
            fired_events.append(hook.event)
        else:
            yield _untested_hook(firing, hook)
    if fired_events and all(outcome.status != "fail" for outcome in problems):
        names = ", ".join(dict.fromkeys(fired_events))
        yield Outcome(LOADS, "its hooks fire", remark=f"({names})")


def _problem_outcomes(firing: Firing) -> Iterator[Outcome]:
    problems = list(dict.fromkeys(firing.problems))
    if all(hook.is_generated for hook in firing.hooks):  # a generated guard refuses only what it is told to
        problems = [problem for problem in problems if problem.detail != REFUSED]
    cancelled_events = frozenset(problem.event for problem in problems if problem.detail == CANCELLED)
    failed_events = frozenset(problem.event for problem in problems if problem.is_failure)

    @cache
    def fire_again(target: Target, events: frozenset[str]) -> list[HookProblem]:
        return fire_hooks(target, events).problems

    def recurs(problem: HookProblem, target: Target) -> bool:
        events = failed_events if problem.is_failure else cancelled_events
        return problem in fire_again(target, events)

    for problem in problems:
        if problem.detail == CANCELLED and not recurs(problem, firing.target):
            continue  # the machine was busy
        advice = diagnose(firing.target, partial(recurs, problem)) if problem.is_failure else ""
        yield from _problem_outcome(problem, advice)


def _problem_outcome(problem: HookProblem, advice: str) -> Iterator[Outcome]:
    outcome = Outcome(LOADS, problem.title)
    if problem.answer:
        outcome = outcome.with_hooks([problem.answer])
    # Advice means that the hook works in its author's folder, so the test is not to blame.
    if problem.is_certain or advice:
        yield outcome.failed(problem.detail, advice or problem.fix)
    elif problem.detail != REFUSED:
        yield outcome.noted(problem.detail, problem.fix)


def _untested_hook(firing: Firing, hook: HookEntry) -> Outcome:
    outcome = Outcome(LOADS, f"a {hook.event} hook", where=hook.where)
    if hook in firing.skipped:
        detail = f"its `if` never matches: {firing.skipped[hook]} did not fire it."
        fix = "Give each hook one rule, such as Bash(git push *), at an event about a tool."
        return outcome.failed(detail, fix)
    if hook in firing.fired:
        return outcome.noted(f"a hook of type {hook.kind} cannot give its real answer in a test.")
    return outcome.noted("it was not fired: no scripted session got an event past its matcher.")


class _MarkerHooks:
    """Shows which hooks have fired in a workspace, which the host does not say.

    For each hook we add one with the same matcher and `if`, which creates a file. If there is an
    `if`, a second one without it shows that the event came.
    """

    def __init__(self, firing: Firing, workspace: Workspace) -> None:
        self._firing = firing
        self._workspace = workspace
        self._hooks = [hook for hook in firing.hooks if hook not in firing.fired]
        table: dict[str, list[Json]] = {}
        for hook in self._hooks:
            if hook.event != "WorktreeCreate":  # there a hook replaces the host's own work
                table.setdefault(hook.event, []).append(self._matcher_group(hook))
        if table:
            workspace.add_plugin("plugin-test-markers", {HOOKS_FILE: {"hooks": table}})
        workspace.keeps_log = True

    def has_fired(self, hook: HookEntry) -> bool:
        return self._marker("fired", hook).exists()

    def was_skipped(self, hook: HookEntry) -> bool:
        """Return whether the hook's event came, and only its `if` kept it from firing."""
        return self._marker("came", hook).exists() and not self.has_fired(hook)

    def record(self) -> None:
        """Add the workspace's sessions to what has been seen."""
        firing, workspace = self._firing, self._workspace
        firing.fired.update(filter(self.has_fired, self._hooks))
        for run in workspace.runs:
            firing.runs.append(run)
            firing.problems += find_problems(run, workspace.plugin.root, workspace.plugins)

    def _matcher_group(self, hook: HookEntry) -> Json:
        entries = [self._entry("fired", hook)]
        if hook.entry["if"].text:
            entries[0]["if"] = hook.entry["if"].text
            entries.append(self._entry("came", hook))
        return {"matcher": hook.matcher, "hooks": entries}

    def _entry(self, kind: str, hook: HookEntry) -> Json:
        path = shlex.quote(self._marker(kind, hook).as_posix())
        return {"type": "command", "command": f"echo fired >> {path}"}

    def _marker(self, kind: str, hook: HookEntry) -> Path:
        return self._workspace.root / f"{kind}-{self._hooks.index(hook)}"


def _do_ordinary_work(firing: Firing, skill: Component | None = None) -> None:
    """Really carry out harmless calls. `skill` is used first, so that its own hooks apply."""
    uses = skill_attempts(firing.target, skill.name) if skill else []
    first = uses[0] if uses else Attempt()
    with firing.target.workspace() as workspace:
        markers = _MarkerHooks(firing, workspace)
        calls = _ordinary_calls(workspace)
        if first.call:
            calls.insert(0, first.call)
        config = SessionConfig()
        permission = NoPermission(workspace, calls, config, grant=True)
        run = config.run(workspace, [permission], [first.prompt or OPENING], calls)
        markers.record()
    firing.problems += _environment_problems(run)


def _ordinary_calls(workspace: Workspace) -> list[Call]:
    target = workspace.target
    note = str(workspace.host.project / "notes.txt")
    shell = shell_tool(target.program)
    calls = [
        _SHOW_ENVIRONMENT if shell == "Bash" else Call(shell, {"command": "exit 0"}),
        Call(shell, {"command": f"echo '{_AWKWARD_TEXT}'\nexit 1"}),
        Call("Write", {"file_path": note, "content": f"one\n{_AWKWARD_TEXT}\n"}),
        Call("Read", {"file_path": note}),
        Call("Edit", {"file_path": note, "old_string": "one", "new_string": "two"}),
        Call("Grep", {"pattern": "two"}),
        Call("Glob", {"pattern": "*.txt"}),
    ]
    if not all(hook.is_generated for hook in target.plugin.hooks):
        calls.append(agent_call("general-purpose"))
    skill_calls = []
    for name in target.plugin.skill_names:
        skill_calls += [attempt.call for attempt in skill_attempts(target, name) if attempt.call]
    workspace.add_skill(PROBE_SKILL)
    return calls + (skill_calls[:_MOST_SKILLS] or [Call("Skill", {"skill": PROBE_SKILL})])


def _environment_problems(run: Run) -> Iterator[HookProblem]:
    """Check the effect of what a hook wrote to CLAUDE_ENV_FILE, which runs before each command."""
    for exchange in run.exchanges:
        result = exchange.result
        if exchange.call != _SHOW_ENVIRONMENT or not result:
            continue
        if result.is_error and result.text.startswith("Exit code"):
            detail = f"after it the command `env` fails: {' '.join(result.text.split()):.200}"
            fix = "Quote what it writes to CLAUDE_ENV_FILE, and keep $PATH in PATH."
            yield HookProblem("SessionStart", detail, fix)
        for name in _PLUGIN_VARIABLES.findall(result.text):
            detail = f"it exports {name} to the whole session, so other plugins' scripts get this plugin's."
            yield HookProblem("SessionStart", detail, "Export it under a name of the plugin's own.")


def _fire_with_calls(firing: Firing, hook: HookEntry) -> None:
    if hook.event == "PermissionDenied":  # the host sends it only in auto mode
        return
    skipped_by = []
    for call in calls_for_hook(hook):
        with firing.target.workspace() as workspace:
            markers = _MarkerHooks(firing, workspace)
            try_session(workspace, [Attempt(call, setup=Setup(ending=ending_for(hook.event)))])
            markers.record()
            if markers.has_fired(hook):
                return
            if markers.was_skipped(hook):
                skipped_by.append(call)
    if skipped_by:
        call = skipped_by[0]
        firing.skipped[hook] = f"{call.tool} with {next(iter(call.input.values()), 'no input')}"


def _fire_with_trigger(firing: Firing, hook: HookEntry, trigger: Trigger) -> None:
    with firing.target.workspace() as workspace:
        markers = _MarkerHooks(firing, workspace)
        run = run_trigger(workspace, trigger, partial(markers.has_fired, hook))
        markers.record()
        if markers.was_skipped(hook):
            firing.skipped[hook] = "its event"
    if trigger.in_repository and run.results:
        _judge_worktree(firing, run, workspace)


def _judge_worktree(firing: Firing, run: Run, workspace: Workspace) -> None:
    """Judge the WorktreeCreate hooks by the session's first call, which enters a new worktree."""
    event = "WorktreeCreate"
    result = run.results[0]
    # A guard may have refused the call before any hook could make the worktree.
    is_logged = any(entry.text.startswith(f"{event} [") for entry in run.log_entries)
    has_run = is_logged or event in result.text
    if has_run or not result.is_error:
        firing.fired.update(hook for hook in firing.hooks if hook.event == event)
    if has_run and result.is_error:
        detail = f"no worktree can be made: {result.text.replace(str(workspace.root), ''):.300}"
        fix = "This hook replaces git: it must make the worktree, and print only its path."
        # A hook that has failed outright may only lack a program here.
        has_failed = any(problem.event == event for problem in firing.problems)
        firing.problems.append(HookProblem(event, detail, fix, is_certain=not has_failed))
