"""Uses each of a plugin's skills, and compares what the model is given with the skill's file."""

import re
from collections.abc import Iterator

from plugsmith.errors import shown, suggest
from plugsmith.host.plugin import Component
from plugsmith.prove.agents import agent_name, extra_tools
from plugsmith.prove.attempts import Attempt, Ending, Setup, skill_attempts
from plugsmith.prove.marks import components_in
from plugsmith.prove.model import Json, text_of
from plugsmith.prove.outcome import ASK_CHECK, LOADS, Outcome
from plugsmith.prove.run import Run
from plugsmith.prove.verdicts import Observations
from plugsmith.prove.workspace import Target, skills_and_commands
from plugsmith.words import list_some

_MOST_NAMES = 5
_ELLIPSIS = "\u2026"
# A line of the model's list of skills: "- name (remark): description". Only the name is certain.
_LISTED_SKILL = re.compile(r"^- (.+?)(?: \([^()\n]*\))?(?:: (.*))?$", re.MULTILINE)


def loading_attempts(target: Target) -> dict[str, list[Attempt]]:
    setup = Setup(ending=Ending.SUCCEEDS, without_hooks=True)  # a guard may refuse the skill
    return {name: skill_attempts(target, name, setup=setup) for name in target.plugin.skill_names}


def skill_outcomes(target: Target, run: Run, by_skill: dict[str, Observations]) -> Iterator[Outcome]:
    """Judge each skill. `run` is any session, and shows what the host offers."""
    listing = _read_listing(run)
    for name, observations in by_skill.items():
        yield _judge_skill(target, run, listing, name, observations)
    yield from _judge_descriptions(target, listing)


def _read_listing(run: Run) -> dict[str, str]:
    """Return the description that the model gets of each skill, by the skill's full name."""
    if not run.requests:
        return {}
    text = "\n".join(text_of(message["content"]) for message in run.requests[0]["messages"])
    return dict(_LISTED_SKILL.findall(text))


def _judge_skill(target: Target, run: Run, listing: dict[str, str], name: str, observations: Observations) -> Outcome:
    skill = target.full_skill_name(name)
    files = target.find_skills(skill)
    outcome = Outcome(LOADS, f"skill {name}", where=shown(files[0].path) if files else "")
    is_missing_from_listing = run.requests and skill not in listing and all(map(_should_be_listed, files))
    not_offered_to = []
    for attempt in observations:
        if attempt.call and is_missing_from_listing:
            not_offered_to.append("the model")
        elif not attempt.call and skill not in run.init["slash_commands"]:
            not_offered_to.append("the person")
    if not_offered_to:
        reasons = filter(None, (target.install.why_absent(file.path) for file in files))
        return outcome.failed(f"it is not offered to {' or '.join(not_offered_to)}.", next(reasons, ASK_CHECK))
    return _judge_uses(target, run, files, observations, outcome)


def _should_be_listed(skill: Component) -> bool:
    # The model hears of a skill with `paths` only later, and never of an undescribed command.
    if skill.fields["paths"]:
        return False
    return skill.kind != "command" or bool(skill.fields["description"])


def _judge_uses(
    target: Target, run: Run, files: list[Component], observations: Observations, outcome: Outcome
) -> Outcome:
    for attempt, observed in observations.items():
        if observed.verdict is None:
            detail = f"when {attempt.skill_path}, {observed.message}"
            return outcome.failed(detail, _advise(observed.message))
        if observed.request and files[0].fields["context"].text == "fork":
            outcome = _judge_fork(target, run, files[0], observed.request, outcome)
            if outcome.status == "fail":
                break
    return outcome


def _advise(error: str) -> str:
    if "permission" in error.lower():
        return (
            "Allow each of its `!` commands in its allowed-tools, with the same quotes. "
            "Even then, one such as cat reads only in the project."
        )
    return ASK_CHECK


def _judge_fork(target: Target, run: Run, skill: Component, request: Json, outcome: Outcome) -> Outcome:
    """Check that a forked skill runs as its agent. If the host finds none, it gives every tool."""
    named = skill.fields["agent"].text
    if not named:
        return outcome
    for agent in target.plugin.agents:
        full_name = agent_name(target, agent)
        if named in (full_name, full_name.partition(":")[2]):
            return _judge_forked_agent(target, agent, request, outcome)
    offered = run.init.get("agents", [])
    is_of_another_plugin = ":" in named and not named.startswith(f"{target.plugin.name}:")
    if named in offered or is_of_another_plugin:
        return outcome
    return outcome.failed(f"there is no agent {named}, so it runs with every tool.", suggest(named, offered))


def _judge_forked_agent(target: Target, agent: Component, request: Json, outcome: Outcome) -> Outcome:
    name = agent_name(target, agent)
    if agent not in components_in(target.plugin, request):
        detail = f"it does not run as {name}, but as general-purpose with every tool."
        return outcome.failed(detail, f"Write `agent: {name}`.")
    extra = extra_tools(agent, request)
    if extra:
        return outcome.failed(f"beyond the tools of {name}, it gets {', '.join(extra)}.", ASK_CHECK)
    return outcome


def _judge_descriptions(target: Target, listing: dict[str, str]) -> Iterator[Outcome]:
    """Report descriptions for which the model's list of skills has no room, or too little."""
    total = 0
    dropped, shortened = [], []
    for skill in skills_and_commands(target.plugin):
        written = skill.fields["description"].text
        listed = listing.get(target.full_skill_name(skill.name))
        if not written or listed is None:
            continue
        total += 1
        if not listed:
            dropped.append(skill.name)
        elif listed.endswith(_ELLIPSIS) and not written.rstrip().endswith(_ELLIPSIS):
            shortened.append(skill.name)
    outcome = Outcome(LOADS, "the list of skills")
    if dropped:
        detail = (
            f"it has no room for {len(dropped)} of {total} descriptions, even with no other plugin. "
            f"The model gets only the names of {list_some(dropped, _MOST_NAMES)}."
        )
        fix = "Shorten the descriptions, or give disable-model-invocation to skills that are only typed."
        yield outcome.failed(detail, fix)
    if shortened:
        detail = f"it cuts off the description of {list_some(shortened, _MOST_NAMES)}."
        yield outcome.noted(detail, "Say first when a skill is to be used.")
