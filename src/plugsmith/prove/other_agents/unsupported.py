"""Which scenarios another agent can try."""

from typing import Any

from plugsmith.host.other_agents import AGENTS
from plugsmith.prove.attempts import Attempt
from plugsmith.prove.compiled_rules import guards_in_force
from plugsmith.prove.other_agents.scenario_runner import ScenarioRunner
from plugsmith.prove.workspace import Target
from plugsmith.spec.scenario import Scenario


def why_not_scenario(kind: type[ScenarioRunner[Any]], target: Target, scenario: Scenario) -> str:
    """Empty where the scenario can be tried."""
    if scenario.hook:
        return "a scenario for one hook is tried on Claude Code only."
    if scenario.action:
        return "actions do not run there."
    if scenario.options:
        return "options cannot be set there."
    if scenario.after:
        return "the hooks in a skill's frontmatter do not run there."
    if scenario.skill and "Skill" not in kind.tools:
        return "no hook sees the use of a skill there."
    if scenario.skill and ":" in scenario.skill and not target.components(scenario.skill):
        return "it would need the other plugin."
    if scenario.skill and scenario.context:
        return "the skill would have to load."
    is_generated = bool(guards_in_force(target.plugin.root))
    if scenario.prompt and scenario.expect != "allow" and is_generated and not AGENTS[kind.driver.name].guards_prompts:
        return "generated guards do not see prompts there."
    return ""


def why_not_attempt(kind: type[ScenarioRunner[Any]], attempt: Attempt) -> str:
    if attempt.call:
        tool = attempt.call.tool
        return "" if tool in kind.tools or tool.startswith("mcp__") else f"no tool like {tool} can be called there."
    if attempt.prompt.lstrip().startswith(("/", "!")):
        return "a typed skill or command is not expanded without the agent's interface."
    if attempt.attaches_a_real_file:
        return "it would attach a file from outside the scratch folders."
    return ""
