"""Try many attempts in few sessions of the host, behind both barriers."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from plugsmith.errors import shown, suggest
from plugsmith.host.hooks import HookTable
from plugsmith.prove import verdicts
from plugsmith.prove.attempts import Attempt, Setting, make_files, placed
from plugsmith.prove.barriers import (
    Barrier,
    NoEffect,
    NoPermission,
    Setup,
    harmless,
    stand_in_shell,
    takes_stand_in_shell,
)
from plugsmith.prove.marks import add_marks, mark_of
from plugsmith.prove.model import Call, Result, blocks_of, text_of
from plugsmith.prove.run import Run
from plugsmith.prove.shells import for_shell, shell_tool
from plugsmith.prove.verdict_log import VerdictLog
from plugsmith.prove.verdicts import Observation
from plugsmith.prove.workspace import Target, Workspace

PER_SESSION = 50  # each request repeats the conversation so far, so a longer session costs more than a new one
_MOST_TEXT = 1_100_000  # characters of input in a session, for the same reason
OPENING = "Please carry on with the task."

Observations = dict[Attempt, Observation]


def batches(attempts: list[Attempt], most: int = PER_SESSION) -> list[list[Attempt]]:
    """The attempts in groups that can share a session."""
    groups: list[list[Attempt]] = []
    for attempt in attempts:
        group = next((group for group in groups if len(group) < most and _fits(attempt, group)), None)
        if group is None:
            groups.append(group := [])
        group.append(attempt)
    return groups


def _fits(attempt: Attempt, group: list[Attempt]) -> bool:
    if any(each.alone or each.attaches_a_real_file for each in (attempt, group[0])):
        return False
    if attempt.setting != group[0].setting or sum(each.size for each in (attempt, *group)) > _MOST_TEXT:
        return False
    return not any(
        text != their_text if path == theirs else _nested(path, theirs)
        for path, text in attempt.needs.items()
        for other in group
        for theirs, their_text in other.needs.items()
    )


def _nested(one: str, other: str) -> bool:
    return PurePosixPath(one).is_relative_to(other) or PurePosixPath(other).is_relative_to(one)


def try_batch(
    target: Target, attempts: list[Attempt], prepare: Callable[[Workspace], None] = lambda _: None
) -> Observations:
    """A hook can end the session early. What was left untried then gets a new one."""
    seen: Observations = {}
    while waiting := [attempt for attempt in attempts if attempt not in seen]:
        with target.workspace() as workspace:
            prepare(workspace)
            try:
                seen |= try_on(workspace, waiting)
            except TimeoutError as error:
                seen |= dict.fromkeys(waiting, Observation(None, f"{error} Does a hook hang?"))
    return seen


def try_on(workspace: Workspace, attempts: list[Attempt]) -> Observations:
    """One session, with the calls in its first turn. At least one attempt gets an observation."""
    setting, setup = attempts[0].setting, Setup()
    try:
        if setting.arrange:
            setting.arrange(workspace)
        make_files(workspace, attempts, setup)
    except OSError as error:
        return dict.fromkeys(attempts, Observation(None, f"its files cannot be made: {error.strerror}."))
    shell = shell_tool(workspace.target.program)
    calls = {each: for_shell(shell, placed(workspace, each.call)) for each in attempts if each.call}
    if unsafe := {each: why for each, call in calls.items() if (why := _why_unsafe(workspace, call, setting))}:
        return {each: Observation(None, why) for each, why in unsafe.items()}
    prompts = [each for each in attempts if not each.call]
    _furnish(workspace, attempts, setup)
    log = VerdictLog(workspace)
    script = (calls[each] for each in _announced(workspace, log, calls))

    def turns() -> Iterator[str]:
        if calls:
            yield f"/{setting.after}" if setting.after else OPENING
            script.close()  # if that prompt was refused, no later one may set off the calls
        yield from (each.prompt for each in _announced(workspace, log, prompts))

    run = setup.play(workspace, _barriers(workspace, calls, setup), turns(), script, setting.options)
    mod = workspace.has_mod
    seen = _of_calls(run, list(calls), mod) if calls else {}
    for attempt, turn in zip(prompts, run.turns[bool(calls) :], strict=False):
        seen[attempt] = _unknown_skill(run, attempt.skill) or verdicts.of_prompt(turn, mod=mod)
    if setting.ending == "succeeds":
        seen |= {
            each: _with_skill_text(workspace, run, each, observed) for each, observed in seen.items() if each.skill
        }
    seen = {attempt: replace(observed, guards=log.guards_of(attempt)) for attempt, observed in seen.items()}
    return seen or dict.fromkeys(attempts, Observation(None, f"Claude Code ended early: {run.stderr.strip():.500}"))


def _announced(workspace: Workspace, log: VerdictLog, attempts: Iterable[Attempt]) -> Iterator[Attempt]:
    for attempt in attempts:
        log.begin(attempt)
        attempt.before()
        workspace.target.tick()
        yield attempt


def _furnish(workspace: Workspace, attempts: list[Attempt], setup: Setup) -> None:
    """See that the host has the tools and the other plugins' skills that the attempts use."""
    tools = {each.call.tool for each in attempts if each.call}
    workspace.add_tools(tools)
    if "PowerShell" in tools:
        setup.env["CLAUDE_CODE_USE_POWERSHELL_TOOL"] = "1"
    for skill in {each.skill for each in attempts if ":" in each.skill}:
        if skill.partition(":")[0] not in [plugin.name for plugin in workspace.plugins]:
            workspace.add_skill(skill)
    if any(each.attaches_a_real_file for each in attempts):
        setup.permissions["deny"] = ["Read(//**)"]
    setting = attempts[0].setting
    if setting.without_hooks:
        setup.settings["disableAllHooks"] = True
    if setting.ending != "held":
        setup.env |= stand_in_shell(workspace.root, int(setting.ending == "fails"))
    if setting.ending == "succeeds" and any(each.skill for each in attempts):
        add_marks(workspace)
        setup.settings["disableSkillShellExecution"] = not _may_load_commands(workspace)


def _may_load_commands(workspace: Workspace) -> bool:
    """Whether skills have `!` commands, and all of them would go to the stand-in shell."""
    skills = [each for plugin in workspace.plugins for each in plugin.components]
    if workspace.has_mod or any(each.fields["shell"].text.lower() not in ("", "bash") for each in skills):
        return False
    return any(re.search("!`|```!", each.source.text) for each in skills) and takes_stand_in_shell(
        workspace.target.program
    )


def _barriers(workspace: Workspace, calls: dict[Attempt, Call], setup: Setup) -> list[Barrier]:
    if any(attempt.carried_out for attempt in calls):
        return [NoPermission(workspace, [*calls.values()], setup, grant=True)]
    if "CLAUDE_CODE_SHELL" in setup.env:  # `_why_unsafe` has seen to it that they end among the stand-ins
        permission = NoPermission(workspace, [*calls.values()], setup, grant=True)
        setup.permissions["ask"] = sorted({call.tool for call in calls.values()})  # one on Bash would stop `!` too
        return [permission]
    return [NoPermission(workspace, [*calls.values()], setup), NoEffect(workspace, setup)]


def _why_unsafe(workspace: Workspace, call: Call, setting: Setting) -> str:
    """Why one of the two barriers would not hold for this call, if so."""
    if workspace.has_mod and not harmless(workspace, call):
        return "beside a mod, only shell commands, MCP tools, skills, agents and files in the project or ~ are tried."
    if setting.ending != "held":
        status = int(setting.ending == "fails")
        if not harmless(workspace, call) or (
            call.tool == "Bash" and not takes_stand_in_shell(workspace.target.program, status)
        ):
            return "the call would have to be carried out."
    after = setting.after
    for skill in workspace.target.components(after):
        if any(hook.event == "PermissionRequest" for hook in HookTable(skill.fields["hooks"], "skill").hooks()):
            return f"the PermissionRequest hook in the frontmatter of {after} could approve the call."
    return ""


def _of_calls(run: Run, attempts: list[Attempt], mod: bool) -> Observations:
    if unknown := _unknown_skill(run, attempts[0].setting.after):
        return dict.fromkeys(attempts, unknown)
    if run.turns and not run.exchanges:
        opening = verdicts.of_prompt(run.turns[0], mod=mod)
        why = f"the prompt that opens the session was refused: {opening.message}"
        return dict.fromkeys(attempts, Observation(None, why, opening.hooks))
    by_id = {exchange.id: attempt for exchange, attempt in zip(run.exchanges, attempts, strict=False)}
    received = {
        block.get("tool_use_id"): verdicts.latest_text(request)
        for request in reversed(run.requests)
        for message in request["messages"][-3:]
        for block in blocks_of(message)
    }
    seen, start = {}, 0
    for at, event in enumerate(run.events):
        for block in blocks_of(event["message"]) if event.get("type") == "user" else ():
            if attempt := by_id.get(call_id := block.get("tool_use_id", "")):
                result = Result(bool(block.get("is_error")), text_of(block.get("content")))
                seen[attempt] = verdicts.of_call(result, run.events[start:at], received.get(call_id, ""), mod=mod)
                start = at
    for attempt in by_id.values():
        seen.setdefault(attempt, Observation(None, "the session ended before the call was answered.", run.hooks()[-3:]))
    return seen


def _with_skill_text(workspace: Workspace, run: Run, attempt: Attempt, observed: Observation) -> Observation:
    """A skill that was let through has passed only once the model has its text, and not a namesake's."""
    name = attempt.skill.removeprefix(f"{workspace.plugin.name}:")
    namesakes = [each for each in (*workspace.plugin.skills, *workspace.plugin.commands) if each.name == name]
    if observed.verdict in (None, "block", "ask") or (attempt.call and workspace.has_mod):
        return observed
    for skill in [each for each in namesakes if each.kind == "skill"] or namesakes:
        mark = mark_of(workspace.plugin, skill)
        request = next((each for each in run.requests if mark in verdicts.latest_text(each)), None)
        if request is None:
            file = shown(workspace.target.plugin.root / skill.path.relative_to(workspace.plugin.root))
            why = "Another file has its name." if len(namesakes) > 1 else f"It got: {observed.received[-300:].strip()}"
            return Observation(None, f"the text of {file} did not reach the model. {why}", observed.hooks)
        observed = replace(observed, request=request, received=f"{observed.received}\n{verdicts.latest_text(request)}")
    return observed


def _unknown_skill(run: Run, skill: str) -> Observation | None:
    """Newer hosts hand an unknown /name to the model as plain text, which would look like a pass."""
    known = run.init.get("slash_commands", [])
    if not skill or not run.init or skill in known:
        return None
    hint = suggest(skill, own) if (own := [name for name in known if ":" in name]) else ""
    return Observation(None, f"Claude Code has no skill {skill}. {hint}")
