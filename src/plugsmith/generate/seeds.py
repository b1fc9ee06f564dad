"""The file that a part gets when it is added, and the data for its template."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from plugsmith.compile.rules import resolve_part_run
from plugsmith.generate import frontmatter
from plugsmith.generate.event_notes import protocol_notes
from plugsmith.generate.instructions import action_instructions, file_instructions
from plugsmith.generate.project import Project
from plugsmith.host.plugin import SKILL_FILE
from plugsmith.spec.base import Part
from plugsmith.spec.guards.base import Guard
from plugsmith.spec.guards.run import RunGuard
from plugsmith.spec.hook import Hook
from plugsmith.spec.starting import Agent, OutputStyle, Skill
from plugsmith.spec.wiring import Action, Detector, Server

_LANGUAGES = {".py": "py", ".sh": "sh", ".js": "js", ".mjs": "js", ".cjs": "js"}


@dataclass(frozen=True)
class Seed:
    path: str
    template: str
    part: Part
    is_script: bool = False


def seeds_of(part: Part, project: Project) -> list[Seed]:
    if isinstance(part, Skill):
        return _skill_seeds(part)
    if isinstance(part, OutputStyle):
        return [Seed(f"output-styles/{part.name}.md", "output-style.md", part)]
    if isinstance(part, Agent):
        return [Seed(f"agents/{part.name}.md", "agent.md", part)]
    seeds = []
    if isinstance(part, Guard) and (file := part.own_file()):
        seeds.append(Seed(file, "guard.py", part))
    if isinstance(part, Hook) and part.context_file:
        seeds.append(Seed(part.context_file, "context.md", part))
    if isinstance(part, Action | Hook | Detector | Server | RunGuard):
        script = resolve_part_run(part, project.has_file).script
        if script and (template := _script_template(part, script)):
            seeds.append(Seed(script, template, part, is_script=True))
    return seeds


def _skill_seeds(skill: Skill) -> list[Seed]:
    folder = f"skills/{skill.name}"
    seeds = [Seed(f"{folder}/{SKILL_FILE}", "SKILL.md", skill)]
    for name in skill.scripts:
        seeds.append(Seed(f"{folder}/scripts/{name}", f"skill-script.{_LANGUAGES[PurePosixPath(name).suffix]}", skill))
    return seeds + [Seed(f"{folder}/references/{name}", "skill-reference.md", skill) for name in skill.references]


def due_seeds(project: Project, added: Iterable[Part], taken: Collection[str]) -> list[Seed]:
    """Those of the parts that are being added, and those of the wiring that were never written.

    A script is seeded only when its part is added by a command, or is an action's under scripts/. Any other may have
    been meant as the project's, and an empty one in its place would pass every check.
    """
    wiring = project.wiring
    seeds = [seed for part in added for seed in seeds_of(part, project)]
    for part in (*wiring.guards, *wiring.actions, *wiring.hooks):
        for seed in seeds_of(part, project):
            if not seed.is_script or (isinstance(part, Action) and re.fullmatch(r"scripts/.*\.py", seed.path)):
                seeds.append(seed)
    by_path = {seed.path: seed for seed in reversed(seeds) if seed.path not in taken}
    return list(by_path.values())


def template_data(seed: Seed, project: Project) -> dict[str, Any]:
    return {
        "path": seed.path,
        "template": f"seeds/{seed.template}.jinja",
        "is_action": isinstance(seed.part, Action),
        "part": _part_data(seed.part, project) | {"path": seed.path},
    }


def _script_template(part: Part, script: str) -> str | None:
    language = _LANGUAGES.get(PurePosixPath(script).suffix)
    if isinstance(part, Server):
        return f"server.{language}" if language in ("py", "js") else None
    if isinstance(part, RunGuard):
        return f"guard.script.{language}" if language else None
    if isinstance(part, Action) and language == "py":
        return "action.py"
    if isinstance(part, Hook) and part.is_sink and language:
        return f"sink.{language}"
    if isinstance(part, Hook) and part.event == "WorktreeCreate" and language:  # it replaces the host's own work
        return f"worktree.{language}"
    if isinstance(part, Hook) and part.event and language:
        return f"event.{language}"
    return f"script.{language}" if language else None


def _part_data(part: Part, project: Project) -> dict[str, Any]:
    wiring = project.wiring
    if isinstance(part, Skill):
        actions = {action.name: action for action in wiring.actions}
        return part.model_dump() | {
            "title": re.sub(r"[-_]+", " ", part.name).capitalize(),
            "frontmatter": frontmatter.for_skill(part, project.scope),
            "file_instructions": file_instructions(part),
            "action_instructions": [action_instructions(actions[name]) for name in part.actions],
        }
    if isinstance(part, Agent):
        return part.model_dump() | {"frontmatter": frontmatter.for_agent(part, project.scope)}
    if isinstance(part, OutputStyle):
        return part.model_dump() | {"frontmatter": frontmatter.for_output_style(part)}
    if isinstance(part, Hook) and part.event:
        return part.written() | {"protocol": protocol_notes(part)}
    if isinstance(part, Hook):
        return part.written() | {"variables": [name.upper() for name in part.secrets]}
    return part.written()
