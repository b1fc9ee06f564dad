"""Refusals that need more than one part of the spec to see."""

import contextlib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from plugsmith.errors import suggest
from plugsmith.host.variables import VARIABLES, Tier
from plugsmith.runtime.judge.skills import fits
from plugsmith.runtime.plugin import OVERRIDE_COMMAND
from plugsmith.runtime.run.actions import SYSTEM_VARIABLES
from plugsmith.spec.base import DanglingName, Part, Problem
from plugsmith.spec.delegation import KnownParts, check_delegation, hooks_on_user_only_skills
from plugsmith.spec.kinds import KINDS
from plugsmith.spec.scope import PluginScope, is_among
from plugsmith.spec.skill_body import missing_rules, refuse_shell_parameters
from plugsmith.spec.spellings.models import check_model
from plugsmith.spec.starting import Agent, Starting
from plugsmith.spec.wiring import Wiring
from plugsmith.spec.yamlfile import Place

_VARIABLE = re.compile(r"\$\{(CLAUDE_\w+)\}|\$\{user_config\.([^}\s]{0,200})\}|\$\{?(CLAUDE_PLUGIN_OPTION_\w+)")


def check_names(holder: object) -> None:
    """No two parts of a kind share a name. Case does not count: options become upper-case variables."""
    for kind in KINDS.values():
        seen: set[str] = set()
        parts: Sequence[Part] = getattr(holder, kind.key, ())
        for index, part in enumerate(parts):
            if part.id.lower() in seen:
                what = f"the {kind.noun} {part.id} exists already."
                raise Problem(what, "Choose another name.", kind.key, index, "name")
            seen.add(part.id.lower())


def check_wiring(wiring: Wiring, plugin: str, skills: Collection[str] | None) -> None:
    """`skills` is None for a team's policy, which may name skills that only some plugins have."""
    check_names(wiring)
    for place, names in _values(wiring, "secrets", "actions", "hooks", "mcp"):
        for name in names:
            _check_secret(name, wiring, place)
    for place, name in _values(wiring, "secret", "guards"):
        _check_secret(name, wiring, place)
    for place, _ in _values(wiring, "override", "guards"):
        if OVERRIDE_COMMAND in (skills or ()):
            what = f"the plugin has a skill named {OVERRIDE_COMMAND}, and the command for an override needs that name."
            raise Problem(what, "Rename the skill, or remove `override: true`.", *place)
    if skills is not None:
        for place, name in _named_skills(wiring):
            _check_skill(name, plugin, skills, place)
    for place, text in _hook_texts(wiring):
        _check_variables(text, "hook-exec", wiring, place)
    for index, server in enumerate(wiring.mcp):
        for key, text in (("run", " ".join(server.run)), ("url", server.url or "")):
            _check_variables(text, "mcp", wiring, ("mcp", index, key))
        for key, values in (("env", server.env), ("headers", server.headers)):
            _check_variables(" ".join(values.values()), "mcp", wiring, ("mcp", index, key), secrets_fit=True)
    _check_language_servers(wiring)


def _check_language_servers(wiring: Wiring) -> None:
    served: dict[str, str] = {}
    for index, server in enumerate(wiring.lsp):
        for key, words in (("run", server.run), ("env", server.env.values())):
            _check_variables(" ".join(words), "mcp", wiring, ("lsp", index, key))
        for suffix in server.languages:
            if (first := served.setdefault(suffix.lower(), server.name)) != server.name:
                what = f"{suffix} files go to {first} already, and Claude Code asks only one server."
                raise Problem(what, "Take the suffix out of one of them.", "lsp", index, "languages")


def check_starting(
    starting: Starting, wiring: Wiring, plugin: str, skills: Collection[str], existing: KnownParts | None = None
) -> None:
    """`existing` are the skills and agents on disk. Without them the plugin is new, and so is every hook."""
    check_names(starting)
    if plugin in starting.dependencies:
        raise Problem("a plugin cannot depend on itself.", f"Take {plugin} out.", "dependencies")
    actions = [action.name for action in wiring.actions]
    for index, skill in enumerate(starting.skills):
        for name in skill.actions:
            if name not in actions:
                fix = suggest(name, actions) if actions else f"Add it first: plugin-add action {name}"
                raise Problem(f"the plugin has no action {name}.", fix, "skills", index, "actions")
        _check_variables(skill.body or "", "skill", wiring, ("skills", index, "body"))
        _refuse_secrets(skill.description, wiring, ("skills", index, "description"))
        _refuse_secrets(skill.argument_hint or "", wiring, ("skills", index, "argument_hint"))
        with _at("skills", index, "body"):
            refuse_shell_parameters(skill.body or "")
            missing_rules(skill.body or "", skill.approve)
    for index, agent in enumerate(starting.agents):
        _check_variables(agent.body or "", "agent", wiring, ("agents", index, "body"))
        _refuse_secrets(agent.description, wiring, ("agents", index, "description"))
        _check_agent(agent, wiring, plugin, skills, ("agents", index, "skills"))
    for index, style in enumerate(starting.output_styles):
        if found := _VARIABLE.search(style.body or ""):
            what = f"Claude Code does not replace {found[0]} in an output style."
            raise Problem(what, "Write the text out, or use a session-start hook.", "output_styles", index, "body")
    # Not in the models, so that a team's policy with such a default still opens.
    for place, model in _values(starting, "model", "skills", "agents"):
        with _at(*place):
            check_model(model)
    cast = (existing or KnownParts()).joined_by(starting)
    check_delegation(starting, plugin, cast)
    if existing is None:
        for problem in hooks_on_user_only_skills(wiring, plugin, cast):
            raise problem
        check_forced_styles(starting, [])


def check_forced_styles(starting: Starting, existing: Sequence[str]) -> None:
    """`existing` are the plugin's styles that always apply."""
    forced = list(existing)
    for index, style in enumerate(starting.output_styles):
        if style.always and forced:
            what = f"the output style {forced[0]} always applies already, and Claude Code takes only one."
            raise Problem(what, "Join the two, or leave out `always`.", "output_styles", index, "always")
        if style.always:
            forced.append(style.name)


@contextlib.contextmanager
def _at(*place: str | int) -> Iterator[None]:
    try:
        yield
    except Problem as problem:
        raise Problem(problem.what, problem.fix, *place) from None


def check_preloads(preloads: Mapping[str, Sequence[str]], wiring: Wiring, plugin: str) -> None:
    """No agent preloads a guarded skill: that reaches it on neither of the paths that a guard sees."""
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
    bare = skill.removeprefix(f"{plugin}:")
    names = [bare] if ":" in bare else [bare, f"{plugin}:{bare}"]
    return any(fits(pattern, names) for pattern in patterns)


def _check_agent(agent: Agent, wiring: Wiring, plugin: str, skills: Collection[str], place: Place) -> None:
    for name in agent.skills:
        if "*" in name:
            raise Problem("a preload takes no pattern.", "Name each skill.", *place)
        _check_skill(name, plugin, skills, place)
    with _at(*place):
        check_preloads({agent.name: agent.skills}, wiring, plugin)


def _check_secret(name: str, wiring: Wiring, place: Place) -> None:
    if name not in wiring.secrets:
        plain = any(option.name == name for option in wiring.options)
        declare = f"Declare it with `secret: true` under options, or run: plugin-add secret {name}"
        fix = suggest(name, wiring.secrets) if wiring.secrets and not plain else declare
        raise Problem(f"the plugin has no secret {name}.", fix, *place)
    if name.upper() in SYSTEM_VARIABLES:
        raise Problem(f"the secret {name} would replace the variable {name.upper()}.", "Rename the secret.", *place)


def _values(holder: Wiring | Starting, key: str, *lists: str) -> Iterator[tuple[Place, Any]]:
    """Each value that a part in those lists has for `key`."""
    for name in lists:
        for index, part in enumerate(getattr(holder, name)):
            if value := getattr(part, key, None):
                yield (name, index, key), value


def _named_skills(wiring: Wiring) -> Iterator[tuple[Place, str]]:
    for index, guard in enumerate(wiring.guards):
        yield from ((("guards", index, guard.subject), name) for name in guard.guarded_skills()[0])
    yield from _values(wiring, "skill", "hooks")
    yield from ((place, name) for place, names in _values(wiring, "skills", "detectors") for name in names)


def _check_skill(name: str, plugin: str, skills: Collection[str], place: Place) -> None:
    own = PluginScope(plugin).own_skill(name)
    if own and not is_among(own, skills):
        add = f"Add it first: plugin-add skill {own.replace('*', '')}."
        hint = suggest(own, skills) if 0 < len(skills) < 20 else add
        raise DanglingName(
            f"the plugin has no skill {own}.", f"{hint} Another plugin's is written plugin:skill.", *place
        )


def _hook_texts(wiring: Wiring) -> Iterator[tuple[Place, str]]:
    yield from (
        (place, " ".join(run)) for place, run in _values(wiring, "run", "guards", "actions", "detectors", "hooks")
    )
    yield from _values(wiring, "context", "hooks")
    yield from _values(wiring, "url", "guards")


def _refuse_secrets(text: str, wiring: Wiring, place: Place) -> None:
    for name in wiring.secrets:
        if f"${{user_config.{name}}}" in text:
            raise Problem(
                f"the secret {name} cannot be used here: it must stay out of prompts and command lines.",
                "List it under `secrets` of an action, a hook or an MCP server, which gets it in its environment.",
                *place,
            )


def _check_variables(text: str, tier: Tier, wiring: Wiring, place: Place, *, secrets_fit: bool = False) -> None:
    if not secrets_fit:
        _refuse_secrets(text, wiring, place)
    options = [option.name for option in wiring.options]
    for found in _VARIABLE.finditer(text):
        variable, option, exported = found.groups()
        if option is not None and option not in options:
            fix = suggest(option, options) if options else f"Declare it first: plugin-add option {option}"
            raise Problem(f"the plugin has no option {option}.", fix, *place)
        if (exported or variable or "").startswith("CLAUDE_PLUGIN_OPTION_"):
            fix = "Write ${user_config.KEY} for an option. A secret goes to an action."
            raise Problem(f"{exported or variable} has no value here.", fix, *place)
        if variable in VARIABLES and tier not in VARIABLES[variable]:
            usable = ", ".join(f"${{{name}}}" for name, tiers in VARIABLES.items() if tier in tiers)
            raise Problem(f"Claude Code does not replace {found[0]} here.", f"These work: {usable}.", *place)
