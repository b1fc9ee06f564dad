"""Checks that the parts of a plugin fit together: what one part names, another must declare.

Each model checks its own keys. The checks here need several parts, or the plugin's skills.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence

from plugsmith.errors import suggest
from plugsmith.runtime.judge.skills import fits
from plugsmith.runtime.plugin import OVERRIDE_COMMAND
from plugsmith.runtime.run.actions import SYSTEM_VARIABLES
from plugsmith.spec.base import DanglingName, Part, Problem, problems_at
from plugsmith.spec.delegation import KnownParts, check_delegation, hooks_on_user_only_skills
from plugsmith.spec.kinds import KINDS
from plugsmith.spec.scope import PluginScope, is_among
from plugsmith.spec.skill_body import missing_rules, refuse_shell_parameters
from plugsmith.spec.spellings.models import check_model
from plugsmith.spec.starting import Skill, Starting, Subagent
from plugsmith.spec.variables import check_starting_variables, check_wiring_variables
from plugsmith.spec.wiring import Wiring
from plugsmith.spec.yamlfile import Place


def check_names(holder: object) -> None:
    """Refuse two parts of a kind with one name. Case is ignored: options become variables."""
    for kind in KINDS.values():
        names: set[str] = set()
        parts: Sequence[Part] = getattr(holder, kind.key, ())
        for index, part in enumerate(parts):
            if part.id.lower() in names:
                what = f"the {kind.noun} {part.id} exists already."
                raise Problem(what, "Choose another name.", kind.key, index, "name")
            names.add(part.id.lower())


def check_wiring(wiring: Wiring, plugin: str, skills: Collection[str] | None) -> None:
    """`skills` is None for a team's policy, which may name skills that only some plugins have."""
    check_names(wiring)
    for place, name in _named_secrets(wiring):
        _check_secret(name, wiring, place)
    if skills is not None:
        _check_override_name(wiring, skills)
        for place, name in _named_skills(wiring):
            _check_skill(name, plugin, skills, place)
    check_wiring_variables(wiring)
    _check_language_servers(wiring)


def _check_override_name(wiring: Wiring, skills: Collection[str]) -> None:
    for index, guard in enumerate(wiring.guards):
        if guard.override and OVERRIDE_COMMAND in skills:
            what = f"the plugin has a skill named {OVERRIDE_COMMAND}, and the command for an override needs that name."
            fix = "Rename the skill, or remove `override: true`."
            raise Problem(what, fix, "guards", index, "override")


def _check_language_servers(wiring: Wiring) -> None:
    server_by_suffix: dict[str, str] = {}
    for index, server in enumerate(wiring.lsp):
        for suffix in server.languages:
            first = server_by_suffix.setdefault(suffix.lower(), server.name)
            if first != server.name:
                what = f"{suffix} files go to {first} already, and Claude Code asks only one server."
                raise Problem(
                    what,
                    "Take the suffix out of one of them.",
                    "lsp",
                    index,
                    "languages",
                )


def check_starting(
    starting: Starting,
    wiring: Wiring,
    plugin: str,
    skills: Collection[str],
    existing: KnownParts | None = None,
) -> None:
    """Check new skills, agents and output styles.

    `existing` are the skills and agents on the disk, or None if the whole plugin is new.
    """
    check_names(starting)
    if plugin in starting.dependencies:
        raise Problem("a plugin cannot depend on itself.", f"Take {plugin} out.", "dependencies")
    check_starting_variables(starting, wiring)
    for index, skill in enumerate(starting.skills):
        _check_new_skill(skill, wiring, ("skills", index))
    for index, agent in enumerate(starting.agents):
        _check_new_agent(agent, wiring, plugin, skills, ("agents", index))
    known = (existing or KnownParts()).with_new(starting)
    check_delegation(starting, plugin, known)
    if existing is None:
        for problem in hooks_on_user_only_skills(wiring, plugin, known):
            raise problem
        check_forced_styles(starting, [])


def _check_new_skill(skill: Skill, wiring: Wiring, place: Place) -> None:
    actions = [action.name for action in wiring.actions]
    for name in skill.actions:
        if name not in actions:
            fix = suggest(name, actions) if actions else f"Add it first: plugin-add action {name}"
            raise Problem(f"the plugin has no action {name}.", fix, *place, "actions")
    with problems_at(*place, "body"):
        refuse_shell_parameters(skill.body or "")
        missing_rules(skill.body or "", skill.approve)  # raises if no exact rule would do
    _check_model(skill, place)


def _check_new_agent(
    agent: Subagent,
    wiring: Wiring,
    plugin: str,
    skills: Collection[str],
    place: Place,
) -> None:
    for name in agent.skills:
        if "*" in name:
            raise Problem("a preload takes no pattern.", "Name each skill.", *place, "skills")
        _check_skill(name, plugin, skills, (*place, "skills"))
    with problems_at(*place, "skills"):
        check_preloads({agent.name: agent.skills}, wiring, plugin)
    _check_model(agent, place)


def _check_model(part: Skill | Subagent, place: Place) -> None:
    """This is no validator of the field, so that a team's policy with such a default still opens."""
    if part.model:
        with problems_at(*place, "model"):
            check_model(part.model)


def check_forced_styles(starting: Starting, existing: Sequence[str]) -> None:
    """`existing` are the plugin's styles that always apply."""
    forced = list(existing)
    for index, style in enumerate(starting.output_styles):
        if style.always and forced:
            what = f"the output style {forced[0]} always applies already, and Claude Code takes only one."
            raise Problem(
                what,
                "Join the two, or leave out `always`.",
                "output_styles",
                index,
                "always",
            )
        if style.always:
            forced.append(style.name)


def check_preloads(preloads: Mapping[str, Sequence[str]], wiring: Wiring, plugin: str) -> None:
    """Refuse an agent that preloads a guarded skill, since no guard sees a preload.

    `preloads` has the names under each agent's `skills`.
    """
    for index, guard in enumerate(wiring.guards):
        guarded, excepted = guard.guarded_skills()
        for agent, skills in preloads.items():
            for skill in skills:
                if _covers(guarded, skill, plugin) and not _covers(excepted, skill, plugin):
                    raise Problem(
                        f"the agent {agent} preloads the skill {skill}, and so gets past the guard {guard.id}.",
                        f"Take {skill} out of the agent's skills; with the Skill tool it can still ask for it.",
                        "guards",
                        index,
                    )


def _covers(patterns: Sequence[str], skill: str, plugin: str) -> bool:
    """Whether a pattern matches the skill, with or without the plugin's prefix."""
    bare = skill.removeprefix(f"{plugin}:")
    names = [bare] if ":" in bare else [bare, f"{plugin}:{bare}"]
    return any(fits(pattern, names) for pattern in patterns)


def _check_secret(name: str, wiring: Wiring, place: Place) -> None:
    if name not in wiring.secrets:
        fix = f"Declare it with `secret: true` under options, or run: plugin-add secret {name}"
        is_plain_option = any(option.name == name for option in wiring.options)
        if wiring.secrets and not is_plain_option:
            fix = suggest(name, wiring.secrets)
        raise Problem(f"the plugin has no secret {name}.", fix, *place)
    if name.upper() in SYSTEM_VARIABLES:
        what = f"the secret {name} would replace the variable {name.upper()}."
        raise Problem(what, "Rename the secret.", *place)


def _named_secrets(wiring: Wiring) -> Iterator[tuple[Place, str]]:
    for place, names in wiring.values_of("secrets", ("actions", "hooks", "mcp")):
        for name in names:
            yield place, name
    yield from wiring.values_of("secret", ("guards",))


def _named_skills(wiring: Wiring) -> Iterator[tuple[Place, str]]:
    for index, guard in enumerate(wiring.guards):
        guarded, _ = guard.guarded_skills()
        for name in guarded:
            yield ("guards", index, guard.subject), name
    yield from wiring.values_of("skill", ("hooks",))
    for place, names in wiring.values_of("skills", ("detectors",)):
        for name in names:
            yield place, name


def _check_skill(name: str, plugin: str, skills: Collection[str], place: Place) -> None:
    own = PluginScope(plugin).own_skill(name)
    if own and not is_among(own, skills):
        hint = f"Add it first: plugin-add skill {own.replace('*', '')}."
        if 0 < len(skills) < 20:  # few enough to list
            hint = suggest(own, skills)
        fix = f"{hint} Another plugin's is written plugin:skill."
        raise DanglingName(f"the plugin has no skill {own}.", fix, *place)
