"""Starts each agent, and holds what the model is then given against the agent's file."""

import re
from collections.abc import Iterator
from functools import partial

from plugsmith.errors import shown, suggest
from plugsmith.host.plugin import Component
from plugsmith.host.tools import FORMER_NAMES, RETIRED, TOOLS
from plugsmith.prove.barriers import NoPermission, Setup
from plugsmith.prove.checkouts import make_repository
from plugsmith.prove.marks import add_marks, marked_in
from plugsmith.prove.model import Json, text_of
from plugsmith.prove.outcome import ASK_CHECK, LOADS, Outcome
from plugsmith.prove.run import Run
from plugsmith.prove.session import OPENING
from plugsmith.prove.triggers import delegation
from plugsmith.prove.workspace import Target

_HEIRS = {"KillShell": "TaskStop", "KillBash": "TaskStop", "BashOutput": "TaskOutput"}  # given for a retired name


def prove_agents(target: Target) -> Iterator[Outcome]:
    agents = target.plugin.agents
    if not agents:
        return
    with target.workspace() as workspace:
        add_marks(workspace)
        if any(agent.fields["isolation"].text == "worktree" for agent in agents):
            make_repository(workspace)
        workspace.add_tools(tool for agent in agents for tool in _declared(agent) or () if "*" not in tool)
        calls = [delegation(agent_name(target, agent), _task(target, agent)) for agent in agents]
        setup = Setup(settings={"disableAllHooks": True})  # a guard may refuse the task
        run = setup.play(workspace, [NoPermission(workspace, calls, setup, grant=True)], [OPENING], calls)
    yield from (_agent(target, run, agent) for agent in agents)


def agent_name(target: Target, agent: Component) -> str:
    *folders, stem = agent.name.split(":")
    return ":".join([target.plugin.name, *folders, agent.fields["name"].text or stem])


def extra_tools(agent: Component, request: Json) -> list[str]:
    """Those that the request offers and the agent does not declare."""
    wanted = {tool.partition("(")[0] for tool in _declared(agent) or "*"}
    heirs = {_HEIRS[tool] for tool in wanted & _HEIRS.keys()}
    extra = _given(request) - wanted - heirs
    return [] if "*" in wanted else sorted(tool for tool in extra if not tool.startswith("mcp__"))


def _given(request: Json) -> set[str]:
    return {tool["name"] for tool in request.get("tools", ())}


def _task(target: Target, agent: Component) -> str:
    return f"Do nothing, <agent {target.plugin.agents.index(agent)}>."


def _declared(agent: Component) -> list[str] | None:
    if agent.fields["tools"].value is None:
        return None
    text = ",".join(part.text for part in agent.fields["tools"].each)
    return [FORMER_NAMES.get(tool, tool) for tool in re.findall(r"[^\s,(]+(?:\([^)]*\))?", text)]


def _agent(target: Target, run: Run, agent: Component) -> Outcome:
    outcome = partial(Outcome, LOADS, f"agent {agent.name}", where=shown(agent.path))
    task, declared = _task(target, agent), _declared(agent)
    if agent_name(target, agent) not in run.init.get("agents", ()):
        return outcome("fail", "it is not offered to the model.", target.install.why_absent(agent.path) or ASK_CHECK)
    if fault := _fault_in_declaration(agent):
        return outcome("fail", *fault)
    request = next((each for each in run.requests if task in text_of(each["messages"][0]["content"])), None)
    if not request:
        said = next((each.result.text for each in run.exchanges if each.result and task in str(each.call.input)), "")
        return outcome("note", f"it is offered, but did not start, so its tools are unseen. {said:.300}")
    present = marked_in(target.plugin, request)
    if agent not in present:
        other = next((shown(each.path) for each in present if each.kind == "agent"), "another agent")
        detail = f"its name, {agent_name(target, agent)}, starts {other} instead."
        return outcome("fail", detail, "Give each agent a `name` of its own.")
    if extra := extra_tools(agent, request):
        fix = "`memory` brings Read, Write and Edit. List them, or remove it." if agent.fields["memory"] else ASK_CHECK
        return outcome("fail", f"it also gets {', '.join(extra)}.", fix)
    if lost := _lost_skills(target, agent, present):
        fix = "A skill with disable-model-invocation cannot be preloaded. Otherwise, check its name."
        return outcome("fail", f"it does not get the text of the skill {', '.join(lost)}.", fix)
    if declared is None:
        return outcome()
    wanted, given = {tool.partition("(")[0] for tool in declared}, _given(request)
    if absent := sorted(wanted & {*TOOLS, *RETIRED} - given - _HEIRS.keys()):
        return outcome("note", f"this Claude Code does not give it {', '.join(absent)} in print mode.")
    return outcome(remark=f"({', '.join(sorted(given)) or 'no tools'})")


def _fault_in_declaration(agent: Component) -> tuple[str, str] | None:
    """What is wrong, and the fix."""
    declared = _declared(agent)
    if declared is None:
        header = re.match(r"\W*---\r?\n(.*?)^---", agent.source.text, re.DOTALL | re.MULTILINE)
        if header and (key := re.search(r"^(?:allowed.?)?tools:\s*[\w\[\"'-]", header[1], re.MULTILINE | re.I)):
            return f"Claude Code does not read its {key[0].partition(':')[0]}, so it gets every tool.", ASK_CHECK
    for tool in declared or ():
        if (base := tool.partition("(")[0]) != tool and base in TOOLS and FORMER_NAMES.get(base, base) != "Agent":
            return f"{tool} gives it all of {base}.", ASK_CHECK
        if base not in (*TOOLS, *RETIRED, *FORMER_NAMES, "*") and not tool.startswith("mcp__"):
            return f"Claude Code has no tool {tool}.", suggest(tool, TOOLS)
    return None


def _lost_skills(target: Target, agent: Component, present: list[Component]) -> list[str]:
    """The plugin's own skills that the agent is to be given and is not. A bare name may be a skill of the user's."""
    plugin = target.plugin
    names = [name for part in agent.fields["skills"].each for name in re.findall(r"[^\s,]+", part.text)]
    own = [name for name in map(target.qualified, names) if name.startswith(f"{plugin.name}:")]
    arrived = [each for each in present if each.kind != "agent"]
    known = {f"{plugin.name}:{name}" for each in arrived for name in (each.name, each.fields["name"].text)}
    return [name for name in own if name not in known]
