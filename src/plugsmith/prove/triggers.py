"""How a scripted session makes Claude Code send each hook event. Those about a given call are in aims.py."""

import json
import re
import shlex
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from plugsmith.host.answers import PROTOCOLS
from plugsmith.host.hooks import HookEntry
from plugsmith.host.matchers import read_matcher
from plugsmith.host.plugin import HOOKS_FILE
from plugsmith.prove.barriers import Barrier, NoPermission, Setup, control, reply
from plugsmith.prove.checkouts import make_repository
from plugsmith.prove.model import FAILING_PROMPT, Call, Json
from plugsmith.prove.run import Run
from plugsmith.prove.session import OPENING
from plugsmith.prove.shells import for_shell, shell_tool
from plugsmith.prove.workspace import PROBE_SKILL, Target, Workspace

Fired = Callable[[], bool]

_PATIENCE = 10  # seconds; the host calls for the person after a question has waited for 6
_SERVER = "stand-in"
_FOLDER = "a-subfolder"
_PLAIN_NAME = re.compile(r"[\w.][\w.:-]*", re.ASCII)


@dataclass(frozen=True)
class Cause:
    """A session of our own harmless making, whose calls are carried out."""

    prompts: tuple[str, ...] = (OPENING,)
    calls: tuple[Call, ...] = ()
    args: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)  # in the project, beforehand
    changes: str = ""  # a file that is changed until the hook has fired
    skill: str = ""  # a stand-in for another plugin's
    in_repository: bool = False
    adds_folder: bool = False
    is_late: bool = False  # the host does not wait for the hook, so the session must
    person: str = ""  # "waits" or "interrupts", when asked for permission


def delegation(agent: str, task: str = "Do nothing.") -> Call:
    return Call("Agent", {"description": "A test", "prompt": task, "subagent_type": agent, "run_in_background": False})


_TRUE = Call("Bash", {"command": "exit 0"})
_COMPACT, _CLEAR = Cause((OPENING, "/compact", OPENING)), Cause((OPENING, "/clear", OPENING))
_TYPED = Cause((f"/{PROBE_SKILL}",), skill=PROBE_SKILL)
_TASK = Cause(
    calls=(
        Call("TaskCreate", {"subject": "A test", "description": "Do nothing."}),
        Call("TaskUpdate", {"taskId": "1", "status": "completed"}),
    ),
    env={"CLAUDE_CODE_ENABLE_TASKS": "1", "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"},
)
_WORKTREE = Cause(
    calls=(
        Call("EnterWorktree", {"name": "trial"}),
        Call("ExitWorktree", {"action": "remove", "discard_changes": True}),
    ),
    in_repository=True,
)
_MODEL_SWITCH = Cause((OPENING, "/model sonnet", OPENING))


def _elicitation(server: str) -> Cause:
    return Cause(calls=(Call(f"mcp__{server}__elicit", {}),))


def _changing(path: str) -> Cause:
    return Cause(files={path: "{}"}, changes=path)


# By event, and then by the word that its matcher is tried against. An empty word is whatever the host sends.
_CAUSES: dict[str, dict[str, Cause]] = {
    **{event: {"": Cause()} for event in ("UserPromptSubmit", "Stop", "MessageDisplay")},
    "PostToolBatch": {"": Cause(calls=(_TRUE,))},
    "PreSkillShellCommand": {"Bash": _TYPED},
    "SessionStart": {
        "startup": Cause(),
        "resume": Cause(args=("--continue",)),
        "clear": _CLEAR,
        "compact": _COMPACT,
        "fork": Cause(args=("--continue", "--fork-session")),
    },
    "SessionEnd": {"other": Cause(), "clear": _CLEAR},
    "Setup": {"init": Cause(args=("--init",)), "maintenance": Cause(args=("--maintenance",))},
    "StopFailure": {"": Cause((FAILING_PROMPT,), is_late=True)},
    **{event: {"manual": _COMPACT} for event in ("PreCompact", "PostCompact")},
    "Notification": {
        "permission_prompt": Cause(calls=(_TRUE,), person="waits"),
        "elicitation_response": _elicitation(_SERVER),
    },
    **{event: {"": _TASK} for event in ("TaskCreated", "TaskCompleted")},
    "ConfigChange": {
        "user_settings": _changing("~/.claude/settings.json"),
        "project_settings": _changing(".claude/settings.json"),
        "local_settings": _changing(".claude/settings.local.json"),
    },
    **{event: {"": _WORKTREE} for event in ("WorktreeCreate", "WorktreeRemove")},
    "InstructionsLoaded": {"session_start": Cause(files={"CLAUDE.md": "Be brief."}, is_late=True)},
    "DirectoryAdded": {"register_repo_root": Cause(adds_folder=True, is_late=True)},
    **{event: {"": _MODEL_SWITCH} for event in ("PreModelSwitch", "PostModelSwitch")},
    "Interrupt": {"": Cause(calls=(_TRUE,), person="interrupts", is_late=True)},
}


def cause_of(target: Target, event: str, word: str) -> Cause | None:
    """None where print mode cannot be made to send the event with this word."""
    if event in _CAUSES:
        return _CAUSES[event].get(word) or _CAUSES[event].get("")
    if not _PLAIN_NAME.fullmatch(word) or ".." in word:
        return None
    if event == "UserPromptExpansion":
        if ":" not in word:
            return Cause((f"/{word}",), files={f".claude/commands/{word}.md": "A stand-in."})
        return Cause((f"/{word}",), skill="" if target.components(word) else word)
    if event in ("SubagentStart", "SubagentStop"):
        stand_in = {f".claude/agents/{word}.md": f"---\nname: {word}\ndescription: A stand-in.\n---\nDo nothing."}
        return Cause(calls=(delegation(word),), files={} if ":" in word else stand_in)
    if event in ("Elicitation", "ElicitationResult"):
        return _elicitation(word)
    return _changing(word) if event == "FileChanged" else None


def causes_for(target: Target, hook: HookEntry, agents: list[str]) -> Iterator[Cause]:
    """Those that the hook's matcher lets through. `agents` are the full names of the plugin's own."""
    matcher = read_matcher(hook.matcher)
    known = {
        "FileChanged": ["example.txt"],
        "UserPromptExpansion": [PROBE_SKILL, *map(target.qualified, target.plugin.skill_names)],
        **{event: ["general-purpose", *agents] for event in ("SubagentStart", "SubagentStop")},
        **{event: [_SERVER] for event in ("Elicitation", "ElicitationResult")},
    }
    words = list(_CAUSES.get(hook.event) or [*known.get(hook.event, ()), *hook.matcher.split("|")])
    for word in words:
        fits = not word or not PROTOCOLS[hook.event].subject or matcher.hits(word)
        if fits and (cause := cause_of(target, hook.event, word)):
            yield cause


def play_cause(workspace: Workspace, cause: Cause, fired: Fired, options: Json | None = None) -> Run:
    """`fired` says when an event that comes late need not be waited for any more."""
    setup = Setup(args=[*cause.args], env=dict(cause.env))
    calls = [for_shell(shell_tool(workspace.target.program), call) for call in cause.calls]
    _arrange(workspace, cause, setup)
    if "--continue" in cause.args:
        workspace.play([OPENING], settings={"disableAllHooks": True})

    def script() -> Iterator[Call]:
        if cause.changes:
            _keep_changing(workspace, cause.changes, fired)
        yield from (call for call in calls)  # a script is sent results, which only a generator takes

    def prompts() -> Iterator[str]:
        yield from cause.prompts
        if cause.is_late:
            _wait_for(fired, _PATIENCE)

    barriers: list[Barrier] = [_Person(cause.person, fired)]
    if calls:
        barriers.append(NoPermission(workspace, calls, setup, grant=True))
    return setup.play(workspace, barriers, prompts(), script(), options)


def _arrange(workspace: Workspace, cause: Cause, setup: Setup) -> None:
    for path, text in cause.files.items():
        workspace.write(workspace.locate(path), text)
    workspace.add_tools(call.tool for call in cause.calls)
    if cause.skill:
        workspace.add_skill(cause.skill, "!`echo A stand-in.`")
        setup.settings["disableSkillShellExecution"] = cause.skill != PROBE_SKILL
    if cause.in_repository:
        make_repository(workspace)
        if not any(hook.event == "WorktreeCreate" for plugin in workspace.current_plugins() for hook in plugin.hooks):
            # WorktreeRemove is sent only for a worktree that a hook has made.
            _add_hook(workspace, "WorktreeCreate", "git worktree add -q ../trial && cd ../trial && pwd")
    if cause.changes:
        watch = {"hookEventName": "SessionStart", "watchPaths": [str(workspace.locate(cause.changes))]}
        _add_hook(workspace, "SessionStart", f"echo {shlex.quote(json.dumps({'hookSpecificOutput': watch}))}")
    if cause.adds_folder:
        (folder := workspace.host.project / _FOLDER).mkdir()
        setup.preamble.append(control("add", "register_repo_root", directory=str(folder)))


def _add_hook(workspace: Workspace, event: str, command: str) -> None:
    group = {"hooks": [{"type": "command", "command": command}]}
    workspace.add_plugin("plugin-test-cause", {HOOKS_FILE: {"hooks": {event: [group]}}})


def _keep_changing(workspace: Workspace, path: str, fired: Fired) -> None:
    """The host starts to watch a little after the session starts, and waits for a file to come to rest."""
    for number in range(4):
        _wait_for(fired, 0.5)
        workspace.locate(path).write_text(f'{{"env": {{"CHANGE": "{number}"}}}}')
        if _wait_for(fired, 2):
            return


def _wait_for(fired: Fired, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not fired() and time.monotonic() < deadline:
        time.sleep(0.05)
    return fired()


@dataclass
class _Person:
    habit: str
    fired: Fired

    def hear(self, event: Json) -> Json | None:
        asked = event.get("request", {}).get("subtype")
        if asked == "elicitation":
            return reply(event["request_id"], {"action": "decline"})
        if asked == "can_use_tool" and self.habit == "interrupts":
            return control("interrupt", "interrupt")
        if asked == "can_use_tool" and self.habit == "waits":
            _wait_for(self.fired, _PATIENCE)
        return None
