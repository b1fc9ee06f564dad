"""Starts each of a plugin's agents, and compares what the model is given with the agent's file."""

import re
from collections.abc import Iterator
from dataclasses import replace

from plugsmith.errors import shown, suggest
from plugsmith.host.links import preloads
from plugsmith.host.plugin import Component
from plugsmith.host.tools import FORMER_NAMES, RETIRED, TOOLS
from plugsmith.prove.barriers import NoPermission
from plugsmith.prove.checkouts import make_repository
from plugsmith.prove.marks import add_marks, components_in
from plugsmith.prove.model import Json, opening_text
from plugsmith.prove.outcome import ASK_CHECK, LOADS, Outcome
from plugsmith.prove.run import Run
from plugsmith.prove.session_config import OPENING, SessionConfig
from plugsmith.prove.triggers import agent_call
from plugsmith.prove.workspace import Target

# The tool that the host gives an agent which declares a retired one.
_SUCCESSORS = {"KillShell": "TaskStop", "KillBash": "TaskStop", "BashOutput": "TaskOutput"}
_DECLARED_TOOL = re.compile(r"[^\s,(]+(?:\([^)]*\))?")  # Read, or Bash(git *)
_FRONTMATTER = re.compile(r"\W*---\r?\n(.*?)^---", re.DOTALL | re.MULTILINE)
# A line that lists tools under `tools`, `Tools`, `allowed-tools` or the like.
_TOOLS_LINE = re.compile(r"""^(?P<key>(?:allowed.?)?tools):\s*[\w\["'-]""", re.MULTILINE | re.IGNORECASE)


def agent_outcomes(target: Target) -> Iterator[Outcome]:
    if target.plugin.agents:
        run = _start_agents(target)
        for agent in target.plugin.agents:
            yield _judge_agent(target, run, agent)


def _start_agents(target: Target) -> Run:
    agents = target.plugin.agents
    with target.workspace() as workspace:
        add_marks(workspace)
        if any(agent.fields["isolation"].text == "worktree" for agent in agents):
            make_repository(workspace)
        for agent in agents:
            workspace.add_tools(tool for tool in _declared_tools(agent) if "*" not in tool)
        calls = [agent_call(agent_name(target, agent), _task(target, agent)) for agent in agents]
        config = SessionConfig(settings={"disableAllHooks": True})  # a guard may refuse the task
        permission = NoPermission(workspace, calls, config, grant=True)
        return config.run(workspace, [permission], [OPENING], calls)


def agent_name(target: Target, agent: Component) -> str:
    """Return the name by which the model starts the agent, such as "acme:reviewer"."""
    return target.plugin.prefix + target.plugin.agent_name(agent)


def extra_tools(agent: Component, request: Json) -> list[str]:
    """Return the built-in tools that the request offers beyond the agent's list, if it has a list."""
    declared = _declared_names(agent)
    if not declared or "*" in declared:
        return []
    successors = {_SUCCESSORS.get(tool) for tool in declared}
    extra = _offered_tools(request) - declared - successors
    return sorted(tool for tool in extra if not tool.startswith("mcp__"))


def _offered_tools(request: Json) -> set[str]:
    return {tool["name"] for tool in request.get("tools", ())}


def _task(target: Target, agent: Component) -> str:
    """Return a task by which this agent's requests can be told from those of the others."""
    return f"Do nothing, <agent {target.plugin.agents.index(agent)}>."


def _declared_tools(agent: Component) -> list[str]:
    if agent.fields["tools"].value is None:
        return []
    text = ",".join(part.text for part in agent.fields["tools"].each)
    return [FORMER_NAMES.get(tool, tool) for tool in _DECLARED_TOOL.findall(text)]


def _declared_names(agent: Component) -> set[str]:
    return {tool.partition("(")[0] for tool in _declared_tools(agent)}


def _judge_agent(target: Target, run: Run, agent: Component) -> Outcome:
    outcome = Outcome(LOADS, f"agent {agent.name}", where=shown(agent.path))
    if agent_name(target, agent) not in run.init.get("agents", ()):
        fix = target.install.why_absent(agent.path) or ASK_CHECK
        return outcome.failed("it is not offered to the model.", fix)
    outcome = _judge_declaration(agent, outcome)
    if outcome.status == "fail":
        return outcome
    task = _task(target, agent)
    for request in run.requests:
        if task in opening_text(request):
            return _judge_request(target, agent, request, outcome)
    error = ""
    for exchange in run.exchanges:
        if exchange.result and exchange.call.input["prompt"] == task:
            error = exchange.result.text
    return outcome.noted(f"it is offered, but did not start, so its tools are unseen. {error:.300}")


def _judge_declaration(agent: Component, outcome: Outcome) -> Outcome:
    if agent.fields["tools"].value is None:
        frontmatter = _FRONTMATTER.match(agent.source.text)
        line = _TOOLS_LINE.search(frontmatter[1]) if frontmatter else None
        if line:
            detail = f"Claude Code does not read its {line['key']}, so it gets every tool."
            return outcome.failed(detail, ASK_CHECK)
    for tool in _declared_tools(agent):
        name, has_pattern, _ = tool.partition("(")
        if has_pattern and name in TOOLS and FORMER_NAMES.get(name, name) != "Agent":
            return outcome.failed(f"{tool} gives it all of {name}.", ASK_CHECK)
        if name not in (*TOOLS, *RETIRED, *FORMER_NAMES, "*") and not name.startswith("mcp__"):
            return outcome.failed(f"Claude Code has no tool {tool}.", suggest(tool, TOOLS))
    return outcome


def _judge_request(target: Target, agent: Component, request: Json, outcome: Outcome) -> Outcome:
    """Judge the agent by its first request to the model."""
    present = components_in(target.plugin, request)
    if agent not in present:
        others = (shown(other.path) for other in present if other.kind == "agent")
        detail = f"its name, {agent_name(target, agent)}, starts {next(others, 'another agent')} instead."
        return outcome.failed(detail, "Give each agent a `name` of its own.")
    extra = extra_tools(agent, request)
    if extra:
        fix = ASK_CHECK
        if agent.fields["memory"]:
            fix = "`memory` brings Read, Write and Edit. List them, or remove it."
        return outcome.failed(f"it also gets {', '.join(extra)}.", fix)
    skills = _missing_skills(target, agent, present)
    if skills:
        fix = "A skill with disable-model-invocation cannot be preloaded. Otherwise, check its name."
        return outcome.failed(f"it does not get the text of the skill {', '.join(skills)}.", fix)
    if agent.fields["tools"].value is None:
        return outcome
    offered = _offered_tools(request)
    built_in = _declared_names(agent) & {*TOOLS, *RETIRED}
    absent = sorted(built_in - offered - _SUCCESSORS.keys())
    if absent:
        return outcome.noted(f"this Claude Code does not give it {', '.join(absent)} in print mode.")
    return replace(outcome, remark=f"({', '.join(sorted(offered)) or 'no tools'})")


def _missing_skills(target: Target, agent: Component, present: list[Component]) -> list[str]:
    """Return the plugin's own skills that the agent is to preload, and did not get."""
    prefix = target.plugin.prefix
    wanted = [target.full_skill_name(name) for name, _ in preloads(agent)]
    arrived = set()
    for skill in present:
        if skill.kind != "agent":
            arrived |= {prefix + skill.name, prefix + skill.fields["name"].text}
    # A name without the prefix may be a skill of the user's.
    return [name for name in wanted if name.startswith(prefix) and name not in arrived]
