"""Makes Claude Code itself send the event of a `hook:` scenario.

The hook's matcher, its `if` and the host's reading of its answer are then all tested. Its command
runs behind standins/relay.py, which adds the scenario's fields to the event and keeps the answer.
"""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from plugsmith.host.answers import PROTOCOLS
from plugsmith.host.events import EVENTS, TOOL_EVENTS
from plugsmith.host.hooks import HookEntry
from plugsmith.host.matchers import read_matcher
from plugsmith.prove.attempts import Attempt, Setup, scenario_call
from plugsmith.prove.breaking import replace_all_hooks
from plugsmith.prove.hook_problems import find_problems
from plugsmith.prove.matching_calls import calls_for_rule, ending_for
from plugsmith.prove.model import Call, Json
from plugsmith.prove.session import try_session
from plugsmith.prove.shells import hook_program
from plugsmith.prove.triggers import Trigger, run_trigger, trigger_for_hook, trigger_for_word
from plugsmith.prove.workspace import PROBE_SKILL, Workspace, standin_command
from plugsmith.spec.scenario import LEAST_INPUT, Scenario

# The name of a relay with no matcher, `if` or command. It only shows that the event came.
_CATCH_ALL = "any"


@dataclass(frozen=True)
class HookResult:
    answers: list[Json]  # none if the matcher or the `if` kept the event from the hook
    problem: str = ""  # why the host could not use them


def make_answer(event: str, status: int, stdout: str, stderr: str) -> Json:
    """Describe how a hook ended, in the form in which the host reports that."""
    return {
        "hook_event": event,
        "hook_name": event,
        "outcome": "error" if status else "success",
        "exit_code": status,
        "stdout": stdout,
        "stderr": stderr,
    }


def send_through_host(workspace: Workspace, hooks: list[HookEntry], scenario: Scenario) -> HookResult | None:
    """Return None if the host cannot be made to send the event harmlessly."""
    event = hooks[0].event
    if event == "PermissionDenied" or not workspace.target.is_at_least(EVENTS[event]):
        return None
    folder = workspace.root / "relay"
    _install_relays(workspace, folder, hooks, scenario)
    workspace.keeps_log = True
    setup = Setup(scenario.files, scenario.options, ending=ending_for(event))
    if event in TOOL_EVENTS:
        try_session(workspace, [Attempt(_choose_call(workspace, hooks, scenario), setup=setup)])
    elif event == "UserPromptSubmit" and scenario.prompt:
        try_session(workspace, [Attempt(prompt=scenario.prompt, setup=setup)])
    else:
        trigger = _choose_trigger(workspace, hooks[0], scenario)
        if trigger is None:
            return None
        workspace.write_files(scenario.files)
        run_trigger(workspace, trigger, lambda: any(folder.glob("answer-*")), scenario.options)
    return _read_result(workspace, folder, event)


def _read_result(workspace: Workspace, folder: Path, event: str) -> HookResult | None:
    began = {path.name.removeprefix("began-") for path in folder.glob("began-*")}
    if not began:  # the event did not come
        return None
    files = sorted(folder.glob("answer-*"))
    if len(files) < len(began - {_CATCH_ALL}):  # the session ended before the hook did
        return None
    answers = [make_answer(event, **json.loads(file.read_bytes())) for file in files]
    for run in workspace.runs:
        for problem in find_problems(run, workspace.plugin.root, []):
            if problem.is_about_answer and problem.is_certain:
                return HookResult(answers, problem.detail)
    return HookResult(answers)


def _matcher_word(event: str, scenario: Scenario) -> str:
    """Return what the scenario wants the matcher to be compared with, such as "resume"."""
    word = str(scenario.event.get(PROTOCOLS[event].subject, ""))
    return os.path.basename(word) if event == "FileChanged" else word


def _choose_trigger(workspace: Workspace, hook: HookEntry, scenario: Scenario) -> Trigger | None:
    wants_any_command = scenario.tool == ["Bash"] and not scenario.input
    if scenario.subject != "hook" and not wants_any_command:
        return None  # a trigger makes only calls and prompts of its own
    word = _matcher_word(hook.event, scenario)
    if word:
        return trigger_for_word(workspace.target, hook.event, word)
    return trigger_for_hook(workspace.target, hook, [])


def _choose_call(workspace: Workspace, hooks: list[HookEntry], scenario: Scenario) -> Call:
    """Return the scenario's call. If it names at most a tool, make up one that passes the `if`."""
    passing = [call for hook in hooks for call in calls_for_rule(hook.entry["if"].text)]
    if scenario.subject == "hook":
        call = next(iter(passing), Call("Bash", LEAST_INPUT["Bash"]))
    else:
        call = scenario_call(workspace.plugin, scenario)
        if scenario.subject == "tool" and not scenario.input:
            call = next((other for other in passing if other.tool == call.tool), call)
    if call.tool == "Skill" and not call.input:
        workspace.add_skill(PROBE_SKILL)
        return Call("Skill", {"skill": PROBE_SKILL})
    return call


def _install_relays(workspace: Workspace, folder: Path, hooks: list[HookEntry], scenario: Scenario) -> None:
    """Make relays for these hooks the copy's only ones. The host waits for them, async or not."""
    event = hooks[0].event
    plan = folder / "plan.json"
    commands = [hook.command for hook in hooks]
    programs = {}
    groups: list[Json] = []
    for hook in hooks:
        name = str(commands.index(hook.command))  # hooks with one command share a relay
        programs[name] = hook_program(workspace.target.program, hook)
        kept = {key: hook.entry[key].value for key in ("if", "timeout") if hook.entry[key]}
        groups.append({"matcher": hook.matcher, "hooks": [kept | _relay_entry(plan, name)]})
    if event in TOOL_EVENTS:
        groups.append({"hooks": [_relay_entry(plan, _CATCH_ALL)]})
    replace_all_hooks(workspace, event, *groups)

    # After an edit, the scenario's files are as the edit has left them.
    files = scenario.files if event == "PostToolUse" else {}
    content = {
        "programs": programs,
        "only": _required_fields(hooks[0], scenario),
        "event": scenario.event,
        "files": {str(workspace.locate(path)): text for path, text in files.items()},
    }
    workspace.write(plan, json.dumps(content, default=str))


def _relay_entry(plan: Path, name: str) -> Json:
    return {"type": "command"} | standin_command("relay.py", plan, name)


def _required_fields(hook: HookEntry, scenario: Scenario) -> dict[str, str]:
    """Return what tells the scenario's event from others of its name, such as source: resume."""
    protocol = PROTOCOLS[hook.event]
    matching = filter(read_matcher(hook.matcher).hits, protocol.words)
    word = _matcher_word(hook.event, scenario) or next(matching, "")
    if protocol.words and word:
        return {protocol.subject: word}
    return {}
