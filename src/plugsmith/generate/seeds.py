"""The files that a part gets when it is added, and the data for their templates."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from plugsmith.compile.rules import script_of
from plugsmith.generate import frontmatter
from plugsmith.generate.instructions import action_instructions
from plugsmith.generate.project import Project
from plugsmith.host.plugin import SKILL_FILE
from plugsmith.spec.base import Part
from plugsmith.spec.guard import Guard
from plugsmith.spec.starting import Agent, Skill
from plugsmith.spec.wiring import Action, Hook


def seed_of(part: Part) -> str | None:
    match part:
        case Skill():
            return f"skills/{part.name}/{SKILL_FILE}"
        case Agent():
            return f"agents/{part.name}.md"
        case Guard():
            return part.python
        case Action():
            return script_of(part.run)
        case Hook():
            return part.context_file
    return None


def loops(
    project: Project, skills: Sequence[Skill], agents: Sequence[Agent], taken: Collection[str]
) -> dict[str, list[dict[str, Any]]]:
    """For each loop in our templates' file names, the parts that are still to be seeded, each with its `path`."""
    wiring, claimed = project.wiring, {None, *taken}
    lists: dict[str, Sequence[Part]] = {
        "skills": skills,
        "agents": agents,
        "custom_guards": wiring.guards,
        "action_scripts": wiring.actions,
        "context_files": wiring.hooks,
    }
    data: dict[str, list[dict[str, Any]]] = {name: [] for name in lists}
    for name, parts in lists.items():
        for part in parts:
            if (path := seed_of(part)) not in claimed:
                claimed.add(path)
                data[name].append(_data(project, part) | {"path": path})
    return data


def _data(project: Project, part: Part) -> dict[str, Any]:
    wiring = project.wiring
    if isinstance(part, Skill):
        actions = {action.name: action for action in wiring.actions}
        return part.model_dump() | {
            "title": re.sub(r"[-_]+", " ", part.name).capitalize(),
            "frontmatter": frontmatter.for_skill(part),
            "action_instructions": [action_instructions(actions[name], wiring.shell) for name in part.actions],
        }
    if isinstance(part, Agent):
        return part.model_dump() | {"frontmatter": frontmatter.for_agent(part, project.name, wiring)}
    return part.written()
