"""Fires each of a plugin's hooks on the host, with harmless work, and reports what the host could not use."""

import re
import shlex
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache, partial

from plugsmith.host.events import EVENTS, TOOL_EVENTS
from plugsmith.host.hooks import HookEntry, HookTable
from plugsmith.host.plugin import HOOKS_FILE, Component
from plugsmith.prove.agents import agent_name
from plugsmith.prove.attempts import Attempt, Setting, skill_attempts
from plugsmith.prove.barriers import NoPermission, Setup
from plugsmith.prove.breaking import where_is
from plugsmith.prove.compiled_rules import is_generated
from plugsmith.prove.diagnosis import blame
from plugsmith.prove.hook_problems import CANCELLED, REFUSED, Complaint, complaints, log_entries
from plugsmith.prove.matching_calls import ENDINGS, calls_for
from plugsmith.prove.model import Call, Json
from plugsmith.prove.outcome import LOADS, Outcome
from plugsmith.prove.run import Run
from plugsmith.prove.session import OPENING, try_on
from plugsmith.prove.shells import shell_tool
from plugsmith.prove.triggers import Cause, causes_for, delegation, play_cause
from plugsmith.prove.workspace import PROBE_SKILL, Target, Workspace

_AWKWARD = 'a "quoted" caf\u00e9 \ud55c\uae00'
_HOST_VARIABLES = re.compile(r"^(CLAUDE_PLUGIN_(?:ROOT|DATA))=", re.MULTILINE)
_SHOW_ENVIRONMENT = Call("Bash", {"command": "env"})


@dataclass
class Tour:
    """The sessions that it takes to fire every hook. The first is one of ordinary work."""

    target: Target
    events: Collection[str]  # only the hooks of these are sought out
    runs: list[Run] = field(default_factory=list)
    complaints: list[Complaint] = field(default_factory=list)
    fired: set[HookEntry] = field(default_factory=set)
    passed_over: dict[HookEntry, str] = field(default_factory=dict)  # by its `if`, with what should have fired it

    @property
    def hooks(self) -> list[HookEntry]:
        chosen = (hook for hook in self.target.plugin.hooks if hook.event in self.events)
        return [hook for hook in chosen if self.target.since(EVENTS[hook.event])]


def take_tour(target: Target, events: Collection[str] = EVENTS) -> Tour:
    tour = Tour(target, events)
    _work_as_usual(tour)
    if not tour.runs[0].init:
        return tour
    played: list[Cause] = []
    agents = [agent_name(target, agent) for agent in target.plugin.agents]
    for hook in tour.hooks:
        if hook in tour.fired:
            continue
        if hook.event in TOOL_EVENTS:
            _aim_at(tour, hook)
        elif (cause := next(causes_for(target, hook, agents), None)) and cause not in played:
            played.append(cause)
            _cause(tour, hook, cause)
    for skill in (*target.plugin.skills, *target.plugin.commands):
        events = {hook.event for hook in HookTable(skill.fields["hooks"], "skill").hooks()}
        if events and "PermissionRequest" not in events:  # such a hook could approve a call that it has rewritten
            _work_as_usual(tour, skill)
    return tour


def firing_outcomes(tour: Tour) -> Iterator[Outcome]:
    judged = list(_judged(tour))
    yield from judged
    for hook in tour.hooks:
        if hook not in tour.fired or hook.kind != "command":
            yield _unfired(tour, hook)
    events = list(dict.fromkeys(hook.event for hook in tour.hooks if hook in tour.fired and hook.kind == "command"))
    if events and not any(each.status == "fail" for each in judged):
        yield Outcome(LOADS, "its hooks fire", remark=f"({', '.join(events)})")


def _judged(tour: Tour) -> Iterator[Outcome]:
    """A doubtful failure is certain once it goes away in the author's own conditions."""
    found = list(dict.fromkeys(tour.complaints))
    if all(map(is_generated, tour.hooks)):
        found = [each for each in found if each.detail != REFUSED]
    cancelled = frozenset(each.event for each in found if each.detail == CANCELLED)
    failed = frozenset(each.event for each in found if each.is_failure)

    @cache
    def again(target: Target, events: frozenset[str]) -> list[Complaint]:
        return take_tour(target, events).complaints

    def recurs(complaint: Complaint, target: Target) -> bool:
        return complaint in again(target, failed if complaint.is_failure else cancelled)

    for complaint in found:
        if complaint.detail == CANCELLED and not recurs(complaint, tour.target):  # the machine was busy
            continue
        cause = blame(tour.target, partial(recurs, complaint)) if complaint.is_failure else ""
        answers = [complaint.answer] if complaint.answer else []
        outcome = partial(Outcome, LOADS, complaint.subject, detail=complaint.detail, hooks=answers)
        if complaint.certain or cause:
            yield outcome("fail", fix=cause or complaint.fix)
        elif complaint.detail != REFUSED:
            yield outcome("note", fix=complaint.fix)


def _unfired(tour: Tour, hook: HookEntry) -> Outcome:
    outcome = partial(Outcome, LOADS, f"a {hook.event} hook", where=where_is(hook))
    if hook in tour.passed_over:
        detail = f"its `if` never matches: {tour.passed_over[hook]} did not fire it."
        return outcome("fail", detail, "Give each hook one rule, such as Bash(git push *), at an event about a tool.")
    if hook in tour.fired:
        return outcome("note", f"a hook of type {hook.kind} cannot give its real answer in a test.")
    return outcome("note", "it was not fired: no scripted session got an event past its matcher.")


class _Witnesses:
    """The host does not say which hook it has run. So each gets a twin with its matcher and `if`, that leaves a file.

    A second twin without the `if` shows that the event came.
    """

    def __init__(self, tour: Tour, workspace: Workspace) -> None:
        self._tour, self._stage = tour, workspace
        self._waiting = [hook for hook in tour.hooks if hook not in tour.fired]
        table: dict[str, list[Json]] = {}
        for number, hook in enumerate(self._waiting):
            if hook.event != "WorktreeCreate":  # there a hook takes the place of the host's own work
                rule = {"if": hook.entry["if"].text} if hook.entry["if"].text else {}
                twins = [self._twin(f"fired-{number}") | rule, *([self._twin(f"came-{number}")] if rule else [])]
                table.setdefault(hook.event, []).append({"matcher": hook.matcher, "hooks": twins})
        if table:
            workspace.add_plugin("plugin-test-witnesses", {HOOKS_FILE: {"hooks": table}})
        workspace.keeps_log = True

    def saw(self, hook: HookEntry, what: str = "fired") -> bool:
        return (self._stage.root / f"{what}-{self._waiting.index(hook)}").exists()

    def report(self) -> None:
        tour, workspace = self._tour, self._stage
        tour.fired.update(filter(self.saw, self._waiting))
        in_background = {hook.event for plugin in workspace.plugins for hook in plugin.hooks if hook.in_background}
        for run in workspace.runs:
            tour.runs.append(run)
            tour.complaints += complaints(run, str(workspace.plugin.root), in_background)

    def _twin(self, name: str) -> Json:
        return {"type": "command", "command": f"echo fired >> {shlex.quote((self._stage.root / name).as_posix())}"}


def _work_as_usual(tour: Tour, skill: Component | None = None) -> None:
    """Harmless calls of our own, really carried out. `skill` is used first, so that its frontmatter's hooks apply."""
    first = skill_attempts(tour.target, skill.name)[:1] if skill else []
    with tour.target.workspace() as workspace:
        witnesses, setup = _Witnesses(tour, workspace), Setup()
        calls = [*(each.call for each in first if each.call), *_everyday_calls(workspace)]
        prompt = next((each.prompt for each in first if each.prompt), OPENING)
        run = setup.play(workspace, [NoPermission(workspace, calls, setup, grant=True)], [prompt], calls)
        witnesses.report()
    tour.complaints += _spoiled_shell(run)


def _everyday_calls(workspace: Workspace) -> Iterator[Call]:
    target, note = workspace.target, str(workspace.host.project / "notes.txt")
    shell = shell_tool(target.program)
    yield _SHOW_ENVIRONMENT if shell == "Bash" else Call(shell, {"command": "exit 0"})
    yield Call(shell, {"command": f"echo '{_AWKWARD}'\nexit 1"})
    yield Call("Write", {"file_path": note, "content": f"one\n{_AWKWARD}\n"})
    yield Call("Read", {"file_path": note})
    yield Call("Edit", {"file_path": note, "old_string": "one", "new_string": "two"})
    yield Call("Grep", {"pattern": "two"})
    yield Call("Glob", {"pattern": "*.txt"})
    if not all(map(is_generated, target.plugin.hooks)):
        yield delegation("general-purpose")
    calls = [each.call for name in target.plugin.skill_names for each in skill_attempts(target, name) if each.call]
    workspace.add_skill(PROBE_SKILL)
    yield from calls[:10] or [Call("Skill", {"skill": PROBE_SKILL})]


def _spoiled_shell(run: Run) -> Iterator[Complaint]:
    """What a hook writes to CLAUDE_ENV_FILE is run before each of the session's commands."""
    shown = next((each.result for each in run.exchanges if each.call == _SHOW_ENVIRONMENT), None)
    if shown and shown.is_error and shown.text.startswith("Exit code"):
        detail = f"after it the command `env` fails: {' '.join(shown.text.split()):.200}"
        yield Complaint("SessionStart", detail, "Quote what it writes to CLAUDE_ENV_FILE, and keep $PATH in PATH.")
    for name in _HOST_VARIABLES.findall(shown.text) if shown else ():
        detail = f"it exports {name} to the whole session, so other plugins' scripts get this plugin's."
        yield Complaint("SessionStart", detail, "Export it under a name of the plugin's own.")


def _aim_at(tour: Tour, hook: HookEntry) -> None:
    setting = Setting(ending=ENDINGS.get(hook.event, "held"))
    missed = ""
    for call in calls_for(hook) if hook.event != "PermissionDenied" else ():  # that one needs auto mode
        with tour.target.workspace() as workspace:
            witnesses = _Witnesses(tour, workspace)
            try_on(workspace, [Attempt(call, setting=setting)])
            witnesses.report()
            if hook in tour.fired:
                return
            if witnesses.saw(hook, "came"):
                missed = missed or f"{call.tool} with {next(iter(call.input.values()), 'no input')}"
    if missed:
        tour.passed_over[hook] = missed


def _cause(tour: Tour, hook: HookEntry, cause: Cause) -> None:
    with tour.target.workspace() as workspace:
        witnesses = _Witnesses(tour, workspace)
        run = play_cause(workspace, cause, partial(witnesses.saw, hook))
        witnesses.report()
        if hook not in tour.fired and witnesses.saw(hook, "came"):
            tour.passed_over[hook] = "its event"
    if cause.in_repository and run.results:
        _judge_worktree(tour, run, workspace)


def _judge_worktree(tour: Tour, run: Run, workspace: Workspace) -> None:
    """The session's first call enters a new worktree. A guard may have refused it before any hook could make one."""
    event, entered = "WorktreeCreate", run.results[0]
    ran = event in entered.text or any(text.startswith(f"{event} [") for _, text in log_entries(run))
    if ran or not entered.is_error:
        tour.fired.update(each for each in tour.hooks if each.event == event)
    if ran and entered.is_error:
        detail = f"no worktree can be made: {entered.text.replace(str(workspace.root), ''):.300}"
        fix = "This hook replaces git: it must make the worktree, and print only its path."
        failed = any(each.event == event for each in tour.complaints)  # perhaps for want of a program
        tour.complaints.append(Complaint(event, detail, fix, certain=not failed))
