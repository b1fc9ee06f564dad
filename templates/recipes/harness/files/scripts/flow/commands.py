"""What each command does, from the files on disk to the text that it prints."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from . import pages
from .briefs import brief, has_brief
from .changes import forget_snapshots
from .conventions import load_conventions
from .directions import direct, in_words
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
            raise Refusal(f"The run {trail.name} exists.", f"Go on with `next {trail.name}`, or choose another name.")
        source = file or trail.path(REQUIREMENT)
        requirement = printable(read_text(source, "Write the requirement there, or name the file that holds it."))
        if not requirement:
            raise Refusal(f"The requirement in {source} is empty.", "Ask the person what to build.")
        run = self._run(trail, State(requirement, history=["The run has started."]))
        require_gate(run.settings)
        require_programs(run.settings, self.project)
        trail.keep("summary.md", 0)  # the folder may hold pages that a person wrote before there was a run
        trail.keep(BRIEF, 0)
        return self._finish(run)

    def take(self, step: str, name: str, file: Path | None) -> str:
        trail = Trail(self.project, name)
        run = self._run(trail, trail.load())
        if run.state.step != step:
            what = f"`{step}` is out of order. The status of {trail.name} is: {pages.status(run.state)}."
            raise Refusal(what, in_words(direct(run, self.script), run))
        source = file or trail.path(REPLY)
        TRANSITIONS[step](run, parse_reply(read_text(source, f"Write the {FORMS[step].author}'s JSON there first.")))
        directions = self._finish(run)
        if source.resolve() == trail.path(REPLY).resolve():
            source.unlink(missing_ok=True)  # used up, so that it cannot be taken for the next reply
        return directions

    def next(self, name: str) -> str:
        trail = Trail(self.project, name)
        return self._finish(self._run(trail, trail.load()))

    def runs(self) -> str:
        statuses = {name: self._status(name) for name in run_names(self.project)}
        if self.as_json:
            return json.dumps(statuses, ensure_ascii=False, indent=2)
        return "\n".join(f"{name}: {status}" for name, status in statuses.items()) or f"No runs in {self.project}."

    def conventions(self, work: str) -> str:
        conventions = load_conventions(self.plugin)
        chosen = conventions.choose(work)
        others = [
            f"{entry.name}: {', '.join(entry.keywords)}" for entry in conventions.patterns if entry.name not in chosen
        ]
        index = ["\nOther patterns, by keyword:", *others] if others else []
        return "\n".join([conventions.quote(chosen), *index])

    def _run(self, trail: Trail, state: State) -> Run:
        return Run(trail, state, load_settings(self.plugin, self.project), load_conventions(self.plugin))

    def _finish(self, run: Run) -> str:
        directions = direct(run, self.script)
        run.trail.put("summary.md", pages.summary(run.trail.name, run.state))
        run.trail.put(BRIEF, brief(run) if has_brief(run) else "No agent has a task now.\n")
        run.trail.commit(run.state)
        if run.state.step == "done":
            forget_snapshots(run.trail)
        return (
            json.dumps(asdict(directions), ensure_ascii=False, indent=2) if self.as_json else in_words(directions, run)
        )

    def _status(self, name: str) -> str:
        try:
            return pages.status(Trail(self.project, name).load())
        except Refusal as refusal:  # one damaged run must not hide the others
            return " ".join(str(refusal).splitlines())
