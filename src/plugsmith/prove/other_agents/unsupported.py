"""Sorts out the scenarios and attempts that another agent cannot try, and says why."""

from dataclasses import replace

from plugsmith.host.other_agents import AGENTS
from plugsmith.prove.attempts import Attempt, scenario_attempts
from plugsmith.prove.compiled_rules import guards_in_force
from plugsmith.prove.other_agents.scenario_runner import RunnerClass
from plugsmith.prove.suite import Case
from plugsmith.prove.workspace import Target
from plugsmith.spec.scenario import Scenario


def supported_case(runner: RunnerClass, target: Target, where: str, scenario: Scenario) -> Case:
    """Return the scenario with those of its attempts that the agent can make."""
    reason = _why_not_scenario(runner, target, scenario)
    if reason:
        return Case(where, scenario, [], reason)
    attempts, reasons = [], []
    for attempt in scenario_attempts(target, scenario):
        reason = _why_not_attempt(runner, attempt)
        if reason:
            reasons.append(reason)
        else:
            attempts.append(replace(attempt, alone=not attempt.call))  # a session has one prompt
    return Case(where, scenario, attempts, " ".join(reasons))


def _why_not_scenario(runner: RunnerClass, target: Target, scenario: Scenario) -> str:
    if scenario.hook:
        return "a scenario for one hook is tried on Claude Code only."
    if scenario.action:
        return "actions do not run there."
    if scenario.options:
        return "options cannot be set there."
    if scenario.after:
        return "the hooks in a skill's frontmatter do not run there."
    if scenario.skill:
        return _why_not_skill(runner, target, scenario.skill, expects_context=bool(scenario.context))
    if scenario.prompt and scenario.expect != "allow":
        has_generated_guards = bool(guards_in_force(target.plugin.root))
        if has_generated_guards and not AGENTS[runner.driver.name].guards_prompts:
            return "generated guards do not see prompts there."
    return ""


def _why_not_skill(runner: RunnerClass, target: Target, skill: str, *, expects_context: bool) -> str:
    if "Skill" not in runner.tools:
        return "no hook sees the use of a skill there."
    if ":" in skill and not target.find_skills(skill):
        return "it would need the other plugin."
    if expects_context:
        return "the skill would have to load."
    return ""


def _why_not_attempt(runner: RunnerClass, attempt: Attempt) -> str:
    if attempt.call:
        tool = attempt.call.tool
        if tool not in runner.tools and not tool.startswith("mcp__"):
            return f"no tool like {tool} can be called there."
    elif attempt.prompt.lstrip().startswith(("/", "!")):
        return "a typed skill or command is not expanded without the agent's interface."
    elif attempt.attaches_outside_file:
        return "it would attach a file from outside the scratch folders."
    return ""
