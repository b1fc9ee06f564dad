"""A trigger is a scripted session that makes Claude Code send a certain hook event.

Its calls are our own and harmless, and are really carried out. The events about one given tool
call need no trigger: see matching_calls.py.
"""

import json
import re
import shlex
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from plugsmith.host.answers import PROTOCOLS
from plugsmith.host.hooks import HookEntry
from plugsmith.host.matchers import read_matcher
from plugsmith.host.plugin import HOOKS_FILE
from plugsmith.prove.barriers import NoPermission
from plugsmith.prove.checkouts import make_repository
from plugsmith.prove.model import FAILING_PROMPT, Call, Json
from plugsmith.prove.run import Run
from plugsmith.prove.session_config import (
    OPENING,
    Responder,
    SessionConfig,
    control_request,
    control_response,
    request_subtype,
)
from plugsmith.prove.shells import for_shell, shell_tool
from plugsmith.prove.workspace import PROBE_SKILL, Target, Workspace

HasFired = Callable[[], bool]

_WAIT_SECONDS = 10  # the host sends a Notification when a question has waited for 6
_SERVER = "stand-in"
_PLAIN_NAME = re.compile(r"[\w.][\w.:-]*", re.ASCII)
_SUBAGENT_EVENTS = ("SubagentStart", "SubagentStop")
_ELICITATION_EVENTS = ("Elicitation", "ElicitationResult")


@dataclass(frozen=True)
class Trigger:
    prompts: tuple[str, ...] = (OPENING,)
    calls: tuple[Call, ...] = ()
    args: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)  # are in the project beforehand
    changes_file: str = ""  # is changed until the hook has fired
    skill: str = ""  # a skill of another plugin, which gets a stand-in
    in_repository: bool = False
    adds_folder: bool = False
    is_late: bool = False  # the host does not wait for the hook, so we keep the session open
    when_asked: Literal["answer", "wait", "interrupt"] = "answer"  # for permission


def agent_call(agent: str, task: str = "Do nothing.") -> Call:
    given = {"description": "A test", "prompt": task, "subagent_type": agent, "run_in_background": False}
    return Call("Agent", given)


def _elicitation(server: str) -> Trigger:
    return Trigger(calls=(Call(f"mcp__{server}__elicit", {}),))


def _file_change(path: str) -> Trigger:
    return Trigger(files={path: "{}"}, changes_file=path)


_COMMAND = Call("Bash", {"command": "exit 0"})
_COMPACT = Trigger((OPENING, "/compact", OPENING))
_CLEAR = Trigger((OPENING, "/clear", OPENING))
_MODEL_SWITCH = Trigger((OPENING, "/model sonnet", OPENING))
_TASK = Trigger(
    calls=(
        Call("TaskCreate", {"subject": "A test", "description": "Do nothing."}),
        Call("TaskUpdate", {"taskId": "1", "status": "completed"}),
    ),
    env={"CLAUDE_CODE_ENABLE_TASKS": "1", "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"},
)
_WORKTREE = Trigger(
    calls=(
        Call("EnterWorktree", {"name": "trial"}),
        Call("ExitWorktree", {"action": "remove", "discard_changes": True}),
    ),
    in_repository=True,
)

# By event, and then by the word that a matcher is compared with. `_ANY` stands for any word.
_ANY = ""
_TRIGGERS: dict[str, dict[str, Trigger]] = {
    "UserPromptSubmit": {_ANY: Trigger()},
    "Stop": {_ANY: Trigger()},
    "MessageDisplay": {_ANY: Trigger()},
    "PostToolBatch": {_ANY: Trigger(calls=(_COMMAND,))},
    "PreSkillShellCommand": {"Bash": Trigger((f"/{PROBE_SKILL}",), skill=PROBE_SKILL)},
    "SessionStart": {
        "startup": Trigger(),
        "resume": Trigger(args=("--continue",)),
        "clear": _CLEAR,
        "compact": _COMPACT,
        "fork": Trigger(args=("--continue", "--fork-session")),
    },
    "SessionEnd": {"other": Trigger(), "clear": _CLEAR},
    "Setup": {"init": Trigger(args=("--init",)), "maintenance": Trigger(args=("--maintenance",))},
    "StopFailure": {_ANY: Trigger((FAILING_PROMPT,), is_late=True)},
    "PreCompact": {"manual": _COMPACT},
    "PostCompact": {"manual": _COMPACT},
    "Notification": {
        "permission_prompt": Trigger(calls=(_COMMAND,), when_asked="wait"),
        "elicitation_response": _elicitation(_SERVER),
    },
    "TaskCreated": {_ANY: _TASK},
    "TaskCompleted": {_ANY: _TASK},
    "ConfigChange": {
        "user_settings": _file_change("~/.claude/settings.json"),
        "project_settings": _file_change(".claude/settings.json"),
        "local_settings": _file_change(".claude/settings.local.json"),
    },
    "WorktreeCreate": {_ANY: _WORKTREE},
    "WorktreeRemove": {_ANY: _WORKTREE},
    "InstructionsLoaded": {"session_start": Trigger(files={"CLAUDE.md": "Be brief."}, is_late=True)},
    "DirectoryAdded": {"register_repo_root": Trigger(adds_folder=True, is_late=True)},
    "PreModelSwitch": {_ANY: _MODEL_SWITCH},
    "PostModelSwitch": {_ANY: _MODEL_SWITCH},
    "Interrupt": {_ANY: Trigger(calls=(_COMMAND,), when_asked="interrupt", is_late=True)},
}


def trigger_for_word(target: Target, event: str, word: str) -> Trigger | None:
    """Return a trigger that sends the event with this word for matchers, if print mode can."""
    if event in _TRIGGERS:
        return _TRIGGERS[event].get(word) or _TRIGGERS[event].get(_ANY)
    if not _PLAIN_NAME.fullmatch(word) or ".." in word:  # it becomes part of a path
        return None
    if event == "UserPromptExpansion":
        return _typed_skill(target, word)
    if event in _SUBAGENT_EVENTS:
        return _subagent(word)
    if event in _ELICITATION_EVENTS:
        return _elicitation(word)
    if event == "FileChanged":
        return _file_change(word)
    return None


def _typed_skill(target: Target, name: str) -> Trigger:
    prompts = (f"/{name}",)
    if ":" not in name:
        return Trigger(prompts, files={f".claude/commands/{name}.md": "A stand-in."})
    if target.find_skills(name):
        return Trigger(prompts)
    return Trigger(prompts, skill=name)


def _subagent(name: str) -> Trigger:
    files = {}
    if ":" not in name:
        text = f"---\nname: {name}\ndescription: A stand-in.\n---\nDo nothing."
        files[f".claude/agents/{name}.md"] = text
    return Trigger(calls=(agent_call(name),), files=files)


def trigger_for_hook(target: Target, hook: HookEntry, agents: list[str]) -> Trigger | None:
    """Return a trigger that passes the hook's matcher. `agents` names the plugin's own agents."""
    matcher = read_matcher(hook.matcher)
    ignores_matcher = not PROTOCOLS[hook.event].subject
    for word in _candidate_words(target, hook, agents):
        if word == _ANY or ignores_matcher or matcher.hits(word):
            trigger = trigger_for_word(target, hook.event, word)
            if trigger:
                return trigger
    return None


def _candidate_words(target: Target, hook: HookEntry, agents: list[str]) -> list[str]:
    if hook.event in _TRIGGERS:
        return list(_TRIGGERS[hook.event])
    examples = {
        "FileChanged": ["example.txt"],
        "UserPromptExpansion": [PROBE_SKILL, *map(target.full_skill_name, target.plugin.skill_names)],
        **{event: ["general-purpose", *agents] for event in _SUBAGENT_EVENTS},
        **{event: [_SERVER] for event in _ELICITATION_EVENTS},
    }
    return [*examples.get(hook.event, ()), *hook.matcher.split("|")]


def run_trigger(workspace: Workspace, trigger: Trigger, has_fired: HasFired, options: Json | None = None) -> Run:
    """Run the trigger's session. `has_fired` ends the wait for an event that comes late."""
    config = SessionConfig(args=list(trigger.args), env=dict(trigger.env))
    shell = shell_tool(workspace.target.program)
    calls = [for_shell(shell, call) for call in trigger.calls]
    _prepare(workspace, trigger, config)
    if "--continue" in trigger.args:
        workspace.run_session([OPENING], settings={"disableAllHooks": True})

    def script() -> Iterator[Call]:
        if trigger.changes_file:
            _keep_changing(workspace, trigger.changes_file, has_fired)
        # The model sends each result into the script, and a list's iterator would reject that.
        yield from (call for call in calls)

    def prompts() -> Iterator[str]:
        yield from trigger.prompts
        if trigger.is_late:
            _wait_for(has_fired, _WAIT_SECONDS)

    responders: list[Responder] = [_Person(trigger, has_fired)]
    if calls:
        responders.append(NoPermission(workspace, calls, config, grant=True))
    return config.run(workspace, responders, prompts(), script(), options)


def _prepare(workspace: Workspace, trigger: Trigger, config: SessionConfig) -> None:
    workspace.write_files(trigger.files)
    workspace.add_tools(call.tool for call in trigger.calls)
    if trigger.skill:
        workspace.add_skill(trigger.skill, "!`echo A stand-in.`")
        config.settings["disableSkillShellExecution"] = trigger.skill != PROBE_SKILL
    if trigger.in_repository:
        make_repository(workspace)
        # WorktreeRemove is sent only for a worktree that a hook has made.
        if not workspace.current_hooks("WorktreeCreate"):
            _add_hook(workspace, "WorktreeCreate", "git worktree add -q ../trial && cd ../trial && pwd")
    if trigger.changes_file:
        path = str(workspace.locate(trigger.changes_file))
        answer = {"hookSpecificOutput": {"hookEventName": "SessionStart", "watchPaths": [path]}}
        _add_hook(workspace, "SessionStart", f"echo {shlex.quote(json.dumps(answer))}")
    if trigger.adds_folder:
        folder = workspace.host.project / "a-subfolder"
        folder.mkdir()
        config.preamble.append(control_request("add", "register_repo_root", directory=str(folder)))


def _add_hook(workspace: Workspace, event: str, command: str) -> None:
    group = {"hooks": [{"type": "command", "command": command}]}
    workspace.add_plugin("plugin-test-trigger", {HOOKS_FILE: {"hooks": {event: [group]}}})


def _keep_changing(workspace: Workspace, path: str, has_fired: HasFired) -> None:
    # The host starts to watch a little after the session starts, and waits for a file to settle.
    for number in range(4):
        _wait_for(has_fired, 0.5)
        workspace.locate(path).write_text(json.dumps({"env": {"CHANGE": str(number)}}))
        if _wait_for(has_fired, 2):
            return


def _wait_for(has_fired: HasFired, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not has_fired() and time.monotonic() < deadline:
        time.sleep(0.05)
    return has_fired()


@dataclass
class _Person:
    """Reacts to the host's questions as the trigger needs it."""

    trigger: Trigger
    has_fired: HasFired

    def respond(self, event: Json) -> Json | None:
        question = request_subtype(event)
        if question == "elicitation":
            return control_response(event["request_id"], {"action": "decline"})
        if question == "can_use_tool" and self.trigger.when_asked == "interrupt":
            return control_request("interrupt", "interrupt")
        if question == "can_use_tool" and self.trigger.when_asked == "wait":
            _wait_for(self.has_fired, _WAIT_SECONDS)
        return None
