"""Tells the conductor, the model that runs this script, what to do next."""

from __future__ import annotations

import json
import os
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

from .forms import FORMS
from .gate import HOW_TO_SET_UP, lacks_gate
from .refusal import Refusal
from .run import Run
from .text import read_text
from .trail import BRIEF, REPLY

_SPECIAL_IN_DOUBLE_QUOTES = re.compile(r'[$`"\\]')


@dataclass
class Directions:
    """Where a run stands, and how to take its next step. `--json` prints these fields."""

    run: str
    trail: str
    event: str  # what the last step did
    verdict: str
    step: str
    agent: str = ""  # empty if the person is to reply
    prompt: str = ""
    questions: dict[str, str] = field(default_factory=dict)
    reply_file: str = ""
    command: str = ""


def build_directions(run: Run, script: str) -> Directions:
    state, trail = run.state, run.trail
    directions = Directions(
        run=trail.name,
        trail=str(trail.folder),
        event=state.history[-1],
        verdict=state.verdict,
        step=state.step,
    )
    if state.step == "done":
        return directions

    author = FORMS[state.step].author
    if author != "person":
        directions.agent = f"{_read_plugin_name(Path(script).parent.parent)}:{author}"
        directions.prompt = f"Read {trail.path(BRIEF)} and do what it says."
    directions.questions = state.open_questions
    directions.reply_file = str(trail.path(REPLY))
    python = "python" if sys.platform == "win32" else "python3"
    arguments = f"{state.step} {trail.name} --project {_quote(trail.project)}"
    directions.command = f"{python} -I {_quote(script)} {arguments}"
    return directions


def format_directions(directions: Directions, run: Run) -> str:
    lines = [f"{directions.run}: {directions.event}", ""]
    if directions.step == "done":
        lines.append(f"DONE. Tell the person what was built, from {run.trail.path('summary.md')}.")
        return "\n".join(lines)

    if directions.agent:
        tasks = _agent_tasks(directions, run)
    elif directions.questions:
        tasks = _question_tasks(directions)
    else:
        tasks = _resume_tasks(directions, run)
    if directions.step == "gate":
        tasks.append(f"Run, with a timeout of 10 minutes:\n{directions.command}")
    else:
        tasks.append(f"Run:\n{directions.command}")

    form = FORMS[directions.step]
    lines.append(f"NEXT: the {form.author} is to {form.summary}.")
    for number, task in enumerate(tasks, 1):
        indented = task.replace("\n", "\n   ")
        lines.append(f"{number}. {indented}")
    return "\n".join(lines)


def _agent_tasks(directions: Directions, run: Run) -> list[str]:
    tasks = []
    if lacks_gate(run.settings):
        tasks.append(f"This project has no gate yet.\n{HOW_TO_SET_UP}")
    start = f"Start a new {directions.agent} agent with exactly this prompt, and wait for it:"
    tasks.append(f"{start}\n{directions.prompt}")
    tasks.append(f"Write the JSON that it returns, unchanged, to:\n{directions.reply_file}")
    return tasks


def _question_tasks(directions: Directions) -> list[str]:
    questions = "\n".join(f"{key} {question}" for key, question in directions.questions.items())
    example = json.dumps({"answers": dict.fromkeys(directions.questions, "...")})
    return [
        f"Put these to the person, and wait. Do not answer for them.\n{questions}",
        f"Write what they say as {example} to:\n{directions.reply_file}",
    ]


def _resume_tasks(directions: Directions, run: Run) -> list[str]:
    ask = [
        "Stop. Tell the person why, from the line above and the latest files in",
        str(run.trail.path(run.state.sprint.folder)),
        "Ask how to go on, and wait. Do not choose for them.",
        FORMS[directions.step].notes,
    ]
    example = json.dumps({"choice": "...", "note": "..."})
    return ["\n".join(ask), f"Write what they say as {example} to:\n{directions.reply_file}"]


def _read_plugin_name(plugin: Path) -> str:
    manifest = plugin / ".claude-plugin" / "plugin.json"
    text = read_text(manifest, "Keep the script in the plugin's scripts/ folder.")
    try:
        return str(json.loads(text)["name"])
    except (ValueError, KeyError, TypeError):
        fix = "Have the person run plugin-check."
        raise Refusal(f"{manifest} does not give the plugin's name.", fix) from None


def _quote(path: Path | str) -> str:
    """Put a path in double quotes, as the skill does, so that its permission rules match the command."""
    with_slashes = os.fspath(path).replace(os.sep, "/")
    escaped = _SPECIAL_IN_DOUBLE_QUOTES.sub(r"\\\g<0>", with_slashes)
    return f'"{escaped}"'
