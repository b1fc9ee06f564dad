"""Chooses the "seeds" of a part: the files that it starts with, such as a SKILL.md or a script.

A seed is written once from a template in templates/seeds/, and is the user's from then on.
"""

import re
from collections.abc import Iterable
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
from plugsmith.spec.starting import OutputStyle, Skill, Subagent
from plugsmith.spec.wiring import Action, Detector, Server
from plugsmith.team.layers import built_in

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
    if isinstance(part, Subagent):
        return [Seed(f"agents/{part.name}.md", "agent.md", part)]
    seeds = []
    guard_file = part.own_file() if isinstance(part, Guard) else None
    if guard_file:
        seeds.append(Seed(guard_file, "guard.py", part))
    if isinstance(part, Hook) and part.context_file:
        seeds.append(Seed(part.context_file, "context.md", part))
    if isinstance(part, Action | Hook | Detector | Server | RunGuard):
        script = resolve_part_run(part, project.has_file).script or ""
        template = _script_template(part, script)
        if template:
            seeds.append(Seed(script, template, part, is_script=True))
    return seeds


def _skill_seeds(skill: Skill) -> list[Seed]:
    folder = f"skills/{skill.name}"
    seeds = [Seed(f"{folder}/{SKILL_FILE}", "SKILL.md", skill)]
    for name in skill.scripts:
        language = _LANGUAGES[PurePosixPath(name).suffix]
        seeds.append(Seed(f"{folder}/scripts/{name}", f"skill-script.{language}", skill))
    for name in skill.references:
        seeds.append(Seed(f"{folder}/references/{name}", "skill-reference.md", skill))
    return seeds


def due_seeds(project: Project, added: Iterable[Part]) -> list[Seed]:
    """List the seeds to write: those of the `added` parts, and those that the wiring never got."""
    wiring = project.wiring
    seeds = [seed for part in added for seed in seeds_of(part, project)]
    for part in (*wiring.guards, *wiring.actions, *wiring.hooks):
        seeds += filter(_is_safe_to_invent, seeds_of(part, project))
    taken = {*project.overlay_paths, *built_in("plugin").paths, *project.lock.seeded}
    # Where two parts name one file, the first of them gets to seed it.
    by_path = {seed.path: seed for seed in reversed(seeds) if seed.path not in taken}
    return list(by_path.values())


def _is_safe_to_invent(seed: Seed) -> bool:
    """Say whether a part that was written into plugin.yaml by hand gets this file.

    A missing script may have been meant as the project's, and an empty one in its place would pass
    every check. Only an action's script under scripts/ is surely the plugin's.
    """
    if not seed.is_script:
        return True
    return isinstance(seed.part, Action) and bool(re.fullmatch(r"scripts/.*\.py", seed.path))


def template_data(seed: Seed, project: Project) -> dict[str, Any]:
    return {
        "path": seed.path,
        "template": f"seeds/{seed.template}.jinja",
        "is_action": isinstance(seed.part, Action),
        "part": _part_data(seed.part, project) | {"path": seed.path},
    }


def _script_template(part: Part, script: str) -> str | None:
    """Name the template for a part's script, or return None if we have none in its language."""
    language = _LANGUAGES.get(PurePosixPath(script).suffix)
    if language is None:
        return None
    if isinstance(part, Server):
        return None if language == "sh" else f"server.{language}"
    if isinstance(part, RunGuard):
        return f"guard.script.{language}"
    if isinstance(part, Action) and language == "py":
        return "action.py"
    if isinstance(part, Hook):
        return f"{_hook_template(part)}.{language}"
    return f"script.{language}"


def _hook_template(hook: Hook) -> str:
    if hook.is_sink:
        return "sink"
    if hook.event == "WorktreeCreate":  # The script must do the work in Claude Code's place.
        return "worktree"
    return "event" if hook.event else "script"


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
    if isinstance(part, Subagent):
        return part.model_dump() | {"frontmatter": frontmatter.for_agent(part, project.scope)}
    if isinstance(part, OutputStyle):
        return part.model_dump() | {"frontmatter": frontmatter.for_output_style(part)}
    if isinstance(part, Hook) and part.event:
        return part.written() | {"protocol": protocol_notes(part)}
    if isinstance(part, Hook):
        return part.written() | {"variables": [name.upper() for name in part.secrets]}
    return part.written()
