"""What the conductor is to do next, as data and as words."""

from __future__ import annotations

import json
import os
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

from .forms import FORMS
from .gate import SET_UP, lacks_gate
from .refusal import Refusal
from .run import Run
from .text import read_text
from .trail import BRIEF, REPLY


@dataclass(frozen=True)
class Directions:
    """`--json` prints this."""

    run: str
    trail: str
    event: str
    verdict: str
    step: str
    agent: str = ""
    prompt: str = ""
    questions: dict[str, str] = field(default_factory=dict)
    reply_file: str = ""
    command: str = ""


def direct(run: Run, script: str) -> Directions:
    state, trail = run.state, run.trail
    standing = (trail.name, str(trail.folder), state.history[-1], state.verdict, state.step)
    if state.step == "done":
        return Directions(*standing)
    author = FORMS[state.step].author
    python = "python" if sys.platform == "win32" else "python3"
    return Directions(
        *standing,
        agent="" if author == "person" else f"{_plugin_name(Path(script).parent.parent)}:{author}",
        prompt="" if author == "person" else f"Read {trail.path(BRIEF)} and do what it says.",
        questions=state.open_questions,
        reply_file=str(trail.path(REPLY)),
        command=f"{python} -I {_quote(script)} {state.step} {trail.name} --project {_quote(trail.project)}",
    )


def in_words(directions: Directions, run: Run) -> str:
    heading = f"{directions.run}: {directions.event}\n\n"
    if directions.step == "done":
        return f"{heading}DONE. Tell the person what was built, from {run.trail.path('summary.md')}."
    form = FORMS[directions.step]
    tasks = _for_agent(directions, run) if directions.agent else _for_person(directions, run)
    wait = ", with a timeout of 10 minutes" if directions.step == "gate" else ""
    tasks.append(f"Run{wait}:\n{directions.command}")
    numbered = [f"{number}. " + task.replace("\n", "\n   ") for number, task in enumerate(tasks, 1)]
    return heading + "\n".join([f"NEXT: the {form.author} is to {form.summary}.", *numbered])


def _for_agent(directions: Directions, run: Run) -> list[str]:
    tasks = [
        f"Start a new {directions.agent} agent with exactly this prompt, and wait for it:\n{directions.prompt}",
        f"Write the JSON that it returns, unchanged, to:\n{directions.reply_file}",
    ]
    if lacks_gate(run.settings):
        tasks.insert(0, f"This project has no gate yet.\n{SET_UP}")
    return tasks


def _for_person(directions: Directions, run: Run) -> list[str]:
    form = FORMS[directions.step]
    if directions.questions:
        listed = "\n".join(f"{key} {question}" for key, question in directions.questions.items())
        ask = f"Put these to the person, and wait. Do not answer for them.\n{listed}"
        example = json.dumps({"answers": dict.fromkeys(directions.questions, "...")})
    else:
        folder = run.trail.path(run.state.sprint.folder)
        ask = f"Stop. Tell the person why, from the line above and the latest files in\n{folder}\n"
        ask += f"Ask how to go on, and wait. Do not choose for them.\n{form.notes}"
        example = '{"choice": "...", "note": "..."}'
    return [ask, f"Write what they say as {example} to:\n{directions.reply_file}"]


def _plugin_name(plugin: Path) -> str:
    manifest = plugin / ".claude-plugin" / "plugin.json"
    try:
        return str(json.loads(read_text(manifest, "Keep the script in the plugin's scripts/ folder."))["name"])
    except (ValueError, KeyError, TypeError):
        raise Refusal(f"{manifest} does not give the plugin's name.", "Have the person run plugin-check.") from None


def _quote(path: Path | str) -> str:
    """Always in double quotes, as the skill writes it, so that one permission rule covers every call."""
    return '"' + re.sub(r'([$`"\\])', r"\\\1", os.fspath(path).replace(os.sep, "/")) + '"'
