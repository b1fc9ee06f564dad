"""Keeps the evaluator independent: it is pointed to the brief that the script wrote, and told nothing else."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hooks.plugsmith.event import Event

PROMPT = re.compile(r"Read ([^\n]*\.ai[/\\]specs[/\\][\w.-]+[/\\][\w.-]+[/\\]brief\.md) and do what it says\.?")


def check(event: Event) -> str | None:
    manifest = Path(__file__).parents[1] / ".claude-plugin" / "plugin.json"
    evaluator = json.loads(manifest.read_bytes())["name"] + ":evaluator"
    if _letters(str(event.input.get("subagent_type"))) != _letters(evaluator):
        return None
    found = PROMPT.fullmatch(str(event.input.get("prompt")).strip())
    if found and Path(event.cwd, found[1]).is_file():
        return None
    return "The evaluator takes only the prompt that the harness script printed. Run its `next` command, and copy that."


def _letters(name: str) -> str:
    """Claude Code finds an agent whatever the letter case, spaces and hyphens in its name."""
    return re.sub(r"[\W_]", "", name.lower())
