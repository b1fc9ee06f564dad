"""Uses each skill on each of its paths, and holds what the model is then given against the skill's file."""

import re
from collections.abc import Iterator
from functools import partial

from plugsmith.errors import shown, suggest
from plugsmith.host.plugin import Component
from plugsmith.prove.agents import agent_name, extra_tools
from plugsmith.prove.attempts import Attempt, Setting, skill_attempts
from plugsmith.prove.marks import marked_in
from plugsmith.prove.model import Json, text_of
from plugsmith.prove.outcome import ASK_CHECK, LOADS, Outcome
from plugsmith.prove.run import Run
from plugsmith.prove.session import Observations
from plugsmith.prove.workspace import Target

_MOST_NAMES = 5


def loading_attempts(target: Target) -> dict[str, list[Attempt]]:
    setting = Setting(ending="succeeds", without_hooks=True)  # a guard may refuse the skill
    return {name: skill_attempts(target, name, setting=setting) for name in target.plugin.skill_names}


def skill_outcomes(target: Target, run: Run, seen: dict[str, Observations]) -> Iterator[Outcome]:
    """`run` is any session, for what it offers."""
    listing = _listing(run)
    for name, observations in seen.items():
        yield _skill(target, run, listing, name, observations)
    yield from _room_in_listing(target, listing)


def _listing(run: Run) -> dict[str, str]:
    """The skills of which the model is told, with what it is told of each."""
    told = "\n".join(text_of(message["content"]) for request in run.requests[:1] for message in request["messages"])
    return dict(re.findall(r"^- (.+?)(?: \([^()\n]*\))?(?:: (.*))?$", told, re.MULTILINE))


def _skill(target: Target, run: Run, listing: dict[str, str], name: str, seen: Observations) -> Outcome:
    skill = target.qualified(name)
    files = target.components(skill)
    outcome = partial(Outcome, LOADS, f"skill {name}", where=shown(files[0].path) if files else "")
    # The model hears of a command only if it has a description, and of a skill with `paths` once it touches one.
    undescribed = any(each.kind == "command" and not each.fields["description"] for each in files)
    unlisted = undescribed or any(each.fields["paths"] for each in files)
    offered = {"the model": skill in listing or unlisted or not run.requests}
    offered["the person"] = skill in run.init["slash_commands"]
    users = ["the model" if attempt.call else "the person" for attempt in seen]
    if missing := [user for user in users if not offered[user]]:
        fix = next(filter(None, (target.install.why_absent(each.path) for each in files)), ASK_CHECK)
        return outcome("fail", f"it is not offered to {' or '.join(missing)}.", fix)
    for attempt, observed in seen.items():
        if observed.verdict is None:
            return outcome("fail", f"when {attempt.path}, {observed.message}", _fix_for(observed.message))
        if observed.request and (fault := _fault_in_fork(target, run, files[0], observed.request)):
            return outcome("fail", *fault)
    return outcome()


def _fix_for(message: str) -> str:
    if "permission" in message.lower():
        return (
            "Allow each of its `!` commands in its allowed-tools, with the same quotes. "
            "Even then, one such as cat reads only in the project."
        )
    return ASK_CHECK


def _fault_in_fork(target: Target, run: Run, skill: Component, request: Json) -> tuple[str, str] | None:
    """What is wrong, and the fix. The host runs a fork whose agent it does not find with every tool."""
    named = skill.fields["agent"].text
    if skill.fields["context"].text != "fork" or not named:
        return None
    agents = {agent_name(target, agent): agent for agent in target.plugin.agents}
    full = next((name for name in agents if named in (name, name.partition(":")[2])), None)
    if full is None:
        offered = run.init.get("agents", [])
        is_another_plugins = ":" in named and not named.startswith(f"{target.plugin.name}:")
        if named in offered or is_another_plugins:
            return None
        return f"there is no agent {named}, so it runs with every tool.", suggest(named, offered)
    if agents[full] not in marked_in(target.plugin, request):
        return f"it does not run as {full}, but as general-purpose with every tool.", f"Write `agent: {full}`."
    if extra := extra_tools(agents[full], request):
        return f"beyond the tools of {full}, it gets {', '.join(extra)}.", ASK_CHECK
    return None


def _room_in_listing(target: Target, listing: dict[str, str]) -> Iterator[Outcome]:
    described = [each for each in (*target.plugin.skills, *target.plugin.commands) if each.fields["description"].text]
    told = {each: listing[target.qualified(each.name)] for each in described if target.qualified(each.name) in listing}
    outcome = partial(Outcome, LOADS, "the list of skills")
    if bare := [each.name for each, text in told.items() if not text]:
        detail = f"it has no room for {len(bare)} of {len(told)} descriptions, even with no other plugin."
        fix = "Shorten the descriptions, or give disable-model-invocation to skills that are only typed."
        yield outcome("fail", f"{detail} The model gets only the names of {_some(bare)}.", fix)
    ends = {each: each.fields["description"].text.rstrip() for each, text in told.items() if text.endswith("\u2026")}
    if cut := [each.name for each, text in ends.items() if not text.endswith("\u2026")]:
        yield outcome("note", f"it cuts off the description of {_some(cut)}.", "Say first when a skill is to be used.")


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(names[:_MOST_NAMES]) + more
