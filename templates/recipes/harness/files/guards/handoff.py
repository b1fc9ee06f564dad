"""Keeps the evaluator independent.

Its prompt may only point to the brief that the harness script wrote. The main session therefore
cannot tell it what the generator meant, or which verdict is hoped for.
"""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hooks.plugsmith.event import Event

PROMPT = re.compile(r"Read (?P<brief>.+) and do what it says\.?")
BRIEF = re.compile(r".*\.ai/specs/[\w.-]+/[\w.-]+/brief\.md")


def check(event: Event) -> str | None:
    if not _is_evaluator(str(event.input.get("subagent_type"))):
        return None
    prompt = PROMPT.fullmatch(str(event.input.get("prompt")).strip())
    if prompt and _is_brief(prompt["brief"], event.cwd):
        return None
    return "The evaluator takes only the prompt that the harness script printed. Run its `next` command, and copy that."


def _is_evaluator(agent: str) -> bool:
    manifest = Path(__file__).parents[1] / ".claude-plugin" / "plugin.json"
    plugin = json.loads(manifest.read_bytes())["name"]
    return _normalize(agent) == _normalize(f"{plugin}:evaluator")


def _normalize(name: str) -> str:
    """Claude Code finds an agent whatever the letter case, spaces and hyphens in its name."""
    return re.sub(r"[\W_]", "", name.lower())


def _is_brief(path: str, cwd: str) -> bool:
    return bool(BRIEF.fullmatch(path.replace("\\", "/"))) and Path(cwd, path).is_file()
