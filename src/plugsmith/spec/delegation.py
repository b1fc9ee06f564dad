"""Checks the places where one part hands work to another.

An agent may preload a skill, a hook may point the model to a skill, and a skill may run in an agent.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from plugsmith.errors import suggest
from plugsmith.host.models import BUILT_IN_AGENTS
from plugsmith.spec.base import Problem, problems_at
from plugsmith.spec.scope import PluginScope
from plugsmith.spec.starting import Skill, Starting
from plugsmith.spec.wiring import Wiring

_USER_ONLY_FIX = (
    "Name another skill, or let the model start this one (`invocation: both`; no disable-model-invocation)."
)


@dataclass(frozen=True)
class KnownParts:
    """What other parts need to know about a plugin's skills and agents."""

    user_only: Collection[str] = ()  # the skills that the model cannot start
    has_shell: Mapping[str, bool] = field(default_factory=dict)  # for each agent, whether it has Bash

    def with_new(self, starting: Starting) -> "KnownParts":
        user_only = [skill.name for skill in starting.skills if skill.invocation == "user"]
        has_shell = dict(self.has_shell)
        for agent in starting.agents:
            has_shell[agent.name] = agent.has_all_tools or "Bash" in agent.tools
        return KnownParts([*self.user_only, *user_only], has_shell)


def check_delegation(starting: Starting, plugin: str, known: KnownParts) -> None:
    scope = PluginScope(plugin)
    for index, agent in enumerate(starting.agents):
        for name in agent.skills:
            if scope.own_skill(name) in known.user_only:
                what = f"only the user may start the skill {name}, so Claude Code would not preload it."
                raise Problem(what, _USER_ONLY_FIX, "agents", index, "skills")
    for index, skill in enumerate(starting.skills):
        with problems_at("skills", index, "agent"):
            _check_fork(skill, plugin, known)


def hooks_on_user_only_skills(wiring: Wiring, plugin: str, known: KnownParts) -> Iterator[Problem]:
    """A problem for each hook that tells the model to use a skill which it cannot start."""
    for index, hook in enumerate(wiring.hooks):
        if hook.skill and PluginScope(plugin).own_skill(hook.skill) in known.user_only:
            what = f"the hook {hook.name} points the model to the skill {hook.skill}, which only the user may start."
            yield Problem(what, _USER_ONLY_FIX, "hooks", index, "skill")


def _check_fork(skill: Skill, plugin: str, known: KnownParts) -> None:
    """The skill's agent must exist. Otherwise the host silently uses one that has every tool."""
    if skill.agent is None or skill.agent in BUILT_IN_AGENTS:
        return
    name = skill.agent.removeprefix(f"{plugin}:")
    if ":" in name:  # another plugin's
        return
    if name not in known.has_shell:
        hint = suggest(name, [*known.has_shell, *BUILT_IN_AGENTS])
        fix = f"{hint} Another plugin's is written plugin:agent."
        raise Problem(f"the plugin has no agent {name}.", fix)
    if skill.actions and not known.has_shell[name]:
        raise Problem(
            f"the agent {name} has no Bash, so it cannot request an action.",
            "Add Bash to its tools.",
        )
