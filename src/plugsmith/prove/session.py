"""Tries a batch of attempts in one session of Claude Code, behind the barriers.

The scripted model makes all the calls in the first turn. Each prompt then gets a turn of its own.
"""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from plugsmith.host.hooks import HookTable
from plugsmith.prove.attempts import Attempt, Ending, Setup, make_files, resolve_call
from plugsmith.prove.barriers import (
    FILE_TOOLS,
    NoEffect,
    NoPermission,
    is_harmless,
    stand_in_shell,
    takes_stand_in_shell,
)
from plugsmith.prove.marks import add_marks
from plugsmith.prove.model import Call
from plugsmith.prove.session_config import OPENING, Responder, SessionConfig, control_request
from plugsmith.prove.shells import for_shell, shell_tool
from plugsmith.prove.verdict_log import VerdictLog
from plugsmith.prove.verdicts import Observation, Observations, observe_session
from plugsmith.prove.workspace import Workspace

_SKILL_SHELL_COMMAND = re.compile("!`|```!")


def try_session(workspace: Workspace, attempts: list[Attempt]) -> Observations:
    """Return an observation for at least one of the attempts, which all have the same setup."""
    setup = attempts[0].setup
    try:
        if setup.arrange:
            setup.arrange(workspace)
        make_files(workspace, attempts)
    except OSError as error:
        untried = Observation(None, f"its files cannot be made: {error.strerror}.")
        return dict.fromkeys(attempts, untried)

    shell = shell_tool(workspace.target.program)
    calls = {}
    unsafe = {}
    for attempt in attempts:
        if attempt.call:
            calls[attempt] = for_shell(shell, resolve_call(workspace, attempt.call))
            reason = _why_unsafe(workspace, calls[attempt], setup)
            if reason:
                unsafe[attempt] = Observation(None, reason)
    return unsafe or _run(workspace, attempts, calls)


def _run(workspace: Workspace, attempts: list[Attempt], calls: dict[Attempt, Call]) -> Observations:
    setup = attempts[0].setup
    config = _configure(workspace, attempts)
    log = VerdictLog(workspace.host.home / ".claude/plugins/data")

    def one_by_one(group: Iterable[Attempt]) -> Iterator[Attempt]:
        for attempt in group:
            log.begin(attempt)
            attempt.before()
            workspace.target.tick()
            yield attempt

    script = (calls[attempt] for attempt in one_by_one(calls))

    def prompts() -> Iterator[str]:
        if calls:
            yield f"/{setup.after}" if setup.after else OPENING
            script.close()  # if that prompt was refused, a later one must not set off the calls
        for attempt in one_by_one(attempt for attempt in attempts if not attempt.call):
            yield attempt.prompt

    barriers = _make_barriers(workspace, calls, config)
    run = config.run(workspace, barriers, prompts(), script, setup.options)
    observations = observe_session(workspace, run, attempts)
    return {attempt: replace(observed, guards=log.guards_of(attempt)) for attempt, observed in observations.items()}


def _configure(workspace: Workspace, attempts: list[Attempt]) -> SessionConfig:
    setup = attempts[0].setup
    config = SessionConfig()
    _provide_tools(workspace, attempts, config)
    _provide_other_plugins_skills(workspace, attempts)
    _mark_files_as_read(workspace, attempts, config)
    if any(attempt.attaches_outside_file for attempt in attempts):
        config.permissions["deny"] = ["Read(//**)"]
    if setup.without_hooks:
        config.settings["disableAllHooks"] = True
    if setup.ending is not Ending.HELD:
        config.env |= stand_in_shell(workspace.root, setup.ending.shell_status)
    if setup.ending is Ending.SUCCEEDS and any(attempt.skill for attempt in attempts):
        add_marks(workspace)
        config.settings["disableSkillShellExecution"] = not _may_run_skill_commands(workspace)
    return config


def _provide_tools(workspace: Workspace, attempts: list[Attempt], config: SessionConfig) -> None:
    tools = [attempt.call.tool for attempt in attempts if attempt.call]
    workspace.add_tools(tools)
    if "PowerShell" in tools:
        config.env["CLAUDE_CODE_USE_POWERSHELL_TOOL"] = "1"
    # Every request describes every tool, which takes time. A skill or a mod may need any of them.
    only_basic_calls = len(tools) == len(attempts) and set(tools) <= {"Bash", *FILE_TOOLS}
    if only_basic_calls and not attempts[0].setup.after and not workspace.has_mod:
        offered = [shell_tool(workspace.target.program), *FILE_TOOLS]
        config.args += ["--tools", ",".join(offered)]


def _provide_other_plugins_skills(workspace: Workspace, attempts: list[Attempt]) -> None:
    installed = [plugin.name for plugin in workspace.plugins]
    for attempt in attempts:
        plugin_name, colon, _ = attempt.skill.partition(":")
        if colon and plugin_name not in installed:
            workspace.add_skill(attempt.skill)


def _mark_files_as_read(workspace: Workspace, attempts: list[Attempt], config: SessionConfig) -> None:
    """The host refuses to change a file that the model has not read, so we say that it has."""
    names: set[str] = set()
    for attempt in attempts:
        if attempt.call and attempt.call.tool != "Read":
            names.update(attempt.needed_files)
    for path in filter(os.path.isfile, map(workspace.locate, names)):
        # The host accepts this only for a file in one of its working folders.
        folder = os.path.dirname(os.path.realpath(path))
        config.permissions.setdefault("additionalDirectories", []).append(folder)
        milliseconds = path.stat().st_mtime_ns // 10**6 + 1
        request = control_request(f"seed {path}", "seed_read_state", path=str(path), mtime=milliseconds)
        config.preamble.append(request)


def _may_run_skill_commands(workspace: Workspace) -> bool:
    """Return whether skills have `!` commands, and all of them would go to the stand-in shell."""
    skills = [skill for plugin in workspace.plugins for skill in plugin.components]
    shells = {skill.fields["shell"].text.lower() or "bash" for skill in skills}
    if workspace.has_mod or shells != {"bash"}:
        return False
    has_commands = any(_SKILL_SHELL_COMMAND.search(skill.source.text) for skill in skills)
    return has_commands and takes_stand_in_shell(workspace.target.program)


def _make_barriers(workspace: Workspace, by_attempt: dict[Attempt, Call], config: SessionConfig) -> list[Responder]:
    calls = list(by_attempt.values())
    if any(attempt.runs_action for attempt in by_attempt):
        return [NoPermission(workspace, calls, config, grant=True)]
    if "CLAUDE_CODE_SHELL" in config.env:
        # The calls are to be approved, and `_why_unsafe` has found them harmless.
        permission = NoPermission(workspace, calls, config, grant=True)
        # An ask rule for Bash would also stop the `!` commands of skills.
        config.permissions["ask"] = sorted({call.tool for call in calls})
        return [permission]
    return [NoPermission(workspace, calls, config), NoEffect(workspace, calls, config)]


def _why_unsafe(workspace: Workspace, call: Call, setup: Setup) -> str:
    """Return why the barriers might not hold for this call. The text is empty if they do."""
    if workspace.has_mod and not is_harmless(workspace, call):
        return "beside a mod, only shell commands, MCP tools, skills, agents and files in the project or ~ are tried."
    if setup.ending is not Ending.HELD and not _may_approve(workspace, call, setup.ending):
        return "the call would have to be carried out."
    for skill in workspace.target.find_skills(setup.after):
        hooks = HookTable(skill.fields["hooks"], "skill").hooks()
        if any(hook.event == "PermissionRequest" for hook in hooks):
            return f"the PermissionRequest hook in the frontmatter of {setup.after} could approve the call."
    return ""


def _may_approve(workspace: Workspace, call: Call, ending: Ending) -> bool:
    if not is_harmless(workspace, call):
        return False
    return call.tool != "Bash" or takes_stand_in_shell(workspace.target.program, ending.shell_status)
