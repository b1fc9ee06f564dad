"""Refusals about who can start a skill, and about the agent that a forked skill runs in."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from plugsmith.errors import suggest
from plugsmith.host.models import BUILT_IN_AGENTS
from plugsmith.spec.base import Problem
from plugsmith.spec.scope import PluginScope
from plugsmith.spec.starting import Skill, Starting
from plugsmith.spec.wiring import Wiring

_OPEN_IT = "Name another skill, or let the model start this one (`invocation: both`; no disable-model-invocation)."


@dataclass(frozen=True)
class KnownParts:
    """A plugin's skills and agents, as far as other parts depend on them."""

    user_only: Collection[str] = ()  # the skills that the model cannot start
    has_shell: Mapping[str, bool] = field(default_factory=dict)  # for each agent

    def joined_by(self, starting: Starting) -> "KnownParts":
        user_only = [skill.name for skill in starting.skills if skill.invocation == "user"]
        has_shell = {agent.name: agent.has_all_tools or "Bash" in agent.tools for agent in starting.agents}
        return KnownParts([*self.user_only, *user_only], {**self.has_shell, **has_shell})


def check_delegation(starting: Starting, plugin: str, cast: KnownParts) -> None:
    scope = PluginScope(plugin)
    for index, agent in enumerate(starting.agents):
        for name in agent.skills:
            if scope.own_skill(name) in cast.user_only:
                what = f"only the user may start the skill {name}, so Claude Code would not preload it."
                raise Problem(what, _OPEN_IT, "agents", index, "skills")
    for index, skill in enumerate(starting.skills):
        try:
            _check_fork(skill, plugin, cast)
        except Problem as problem:
            raise Problem(problem.what, problem.fix, "skills", index, "agent") from None


def hooks_on_user_only_skills(wiring: Wiring, plugin: str, cast: KnownParts) -> Iterator[Problem]:
    """One for each hook that tells the model to use a skill which it cannot start."""
    for index, hook in enumerate(wiring.hooks):
        if hook.skill and PluginScope(plugin).own_skill(hook.skill) in cast.user_only:
            what = f"the hook {hook.name} points the model to the skill {hook.skill}, which only the user may start."
            yield Problem(what, _OPEN_IT, "hooks", index, "skill")


def _check_fork(skill: Skill, plugin: str, cast: KnownParts) -> None:
    """For an agent that it does not know, the host silently takes one that has every tool."""
    if skill.agent is None or skill.agent in BUILT_IN_AGENTS:
        return
    name = skill.agent.removeprefix(f"{plugin}:")
    if ":" in name:
        return
    if name not in cast.has_shell:
        fix = f"{suggest(name, [*cast.has_shell, *BUILT_IN_AGENTS])} Another plugin's is written plugin:agent."
        raise Problem(f"the plugin has no agent {name}.", fix)
    if skill.actions and not cast.has_shell[name]:
        raise Problem(f"the agent {name} has no Bash, so it cannot request an action.", "Add Bash to its tools.")
