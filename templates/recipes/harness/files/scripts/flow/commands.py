"""The script's commands. Each loads what it needs from the disk, and returns the text to print."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from . import pages
from .briefs import has_brief, render_brief
from .changes import delete_snapshots
from .conventions import load_conventions
from .directions import build_directions, format_directions
from .fields import parse_reply
from .forms import FORMS
from .gate import require_gate, require_programs
from .refusal import Refusal
from .run import Run
from .settings import load_settings
from .state import State
from .steps import TRANSITIONS
from .text import printable, read_text
from .trail import BRIEF, REPLY, REQUIREMENT, STATE, Trail, run_names


@dataclass(frozen=True)
class Harness:
    script: str  # its absolute path, as the commands that we print are to spell it
    project: Path
    as_json: bool = False

    @property
    def plugin(self) -> Path:
        return Path(self.script).parent.parent

    def start(self, name: str, file: Path | None) -> str:
        trail = Trail(self.project, name)
        if trail.has(STATE):
            fix = f"Go on with `next {trail.name}`, or choose another name."
            raise Refusal(f"The run {trail.name} exists.", fix)
        source = file or trail.path(REQUIREMENT)
        fix = "Write the requirement there, or name the file that holds it."
        requirement = printable(read_text(source, fix))
        if not requirement:
            raise Refusal(f"The requirement in {source} is empty.", "Ask the person what to build.")
        run = self._load_run(trail, State(requirement, history=["The run has started."]))
        require_gate(run.settings)
        require_programs(run.settings, self.project)
        # The folder may hold pages that a person wrote before there was a run.
        trail.back_up("summary.md", version=0)
        trail.back_up(BRIEF, version=0)
        return self._save_and_direct(run)

    def take_step(self, step: str, name: str, file: Path | None) -> str:
        trail = Trail(self.project, name)
        run = self._load_run(trail, trail.load())
        if run.state.step != step:
            status = pages.status(run.state)
            raise Refusal(
                f"`{step}` is out of order. The status of {trail.name} is: {status}.",
                format_directions(build_directions(run, self.script), run),
            )
        source = file or trail.path(REPLY)
        reply = read_text(source, f"Write the {FORMS[step].author}'s JSON there first.")
        TRANSITIONS[step](run, parse_reply(reply))
        directions = self._save_and_direct(run)
        if source.resolve() == trail.path(REPLY).resolve():
            source.unlink(missing_ok=True)  # or it could be taken for the next step's reply
        return directions

    def next(self, name: str) -> str:
        trail = Trail(self.project, name)
        return self._save_and_direct(self._load_run(trail, trail.load()))

    def list_runs(self) -> str:
        statuses = {name: self._read_status(name) for name in run_names(self.project)}
        if self.as_json:
            return json.dumps(statuses, ensure_ascii=False, indent=2)
        if not statuses:
            return f"No runs in {self.project}."
        return "\n".join(f"{name}: {status}" for name, status in statuses.items())

    def show_conventions(self, work: str) -> str:
        conventions = load_conventions(self.plugin)
        chosen = conventions.choose(work)
        lines = [conventions.render(chosen)]
        others = [pattern for pattern in conventions.patterns if pattern.name not in chosen]
        if others:
            lines.append("\nOther patterns, by keyword:")
            lines += [f"{pattern.name}: {', '.join(pattern.keywords)}" for pattern in others]
        return "\n".join(lines)

    def _load_run(self, trail: Trail, state: State) -> Run:
        settings = load_settings(self.plugin, self.project)
        return Run(trail, state, settings, load_conventions(self.plugin))

    def _save_and_direct(self, run: Run) -> str:
        """Write the run to the disk, and return the directions for its next step."""
        directions = build_directions(run, self.script)
        brief = render_brief(run) if has_brief(run) else "No agent has a task now.\n"
        run.trail.stage("summary.md", pages.summary(run.trail.name, run.state))
        run.trail.stage(BRIEF, brief)
        run.trail.commit(run.state)
        if run.state.step == "done":
            delete_snapshots(run.trail)
        if self.as_json:
            return json.dumps(asdict(directions), ensure_ascii=False, indent=2)
        return format_directions(directions, run)

    def _read_status(self, name: str) -> str:
        try:
            return pages.status(Trail(self.project, name).load())
        except Refusal as refusal:  # one damaged run must not hide the others
            return " ".join(str(refusal).splitlines())
