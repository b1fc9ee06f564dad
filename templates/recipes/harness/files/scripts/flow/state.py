"""What a run remembers, and its form in state.json."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from .refusal import Refusal

FORMAT = 2  # it only adds fields to 1, which is read with their defaults

Step = Literal["clarify", "answer", "plan", "contract", "gate", "evaluate", "revise", "resume", "done"]


@dataclass
class Sprint:
    number: int
    title: str
    goal: str
    status: Literal["open", "passed", "abandoned"] = "open"
    items: dict[str, str] = field(default_factory=dict)
    patterns: list[str] = field(default_factory=list)
    revisions: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)  # what the evaluator found weak in the contract, until it is revised
    may_drop_items: bool = False  # only in a revision that the person asked for
    files: list[str] = field(default_factory=list)
    start_snapshot: str = ""  # of the project before the sprint; the evaluator's diff starts there
    start_commit: str = ""  # stands in where the snapshot is missing
    rounds: int = 0  # all that were evaluated; it numbers the files of the trail
    quality: str = ""  # the last round's, as shown
    unbounded: str = ""  # the last round's, exact
    # The next three count against the limits, and start again when the person resumes the run.
    scores: list[str] = field(default_factory=list)  # exact, such as "26/3"
    stalls: int = 0
    gate_failures: int = 0
    gate_report: str = ""

    @property
    def folder(self) -> str:
        return f"sprint-{self.number}"

    @property
    def diff_page(self) -> str:
        """That of the round under way."""
        return f"{self.folder}/diff-r{self.rounds + 1}.md"


@dataclass
class State:
    requirement: str
    step: Step = "clarify"
    questions: dict[str, str] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    is_clear: bool = False  # the last rating was good enough, so planning follows the answers
    unasked: list[str] = field(default_factory=list)  # questions that the settings leave to the planner
    notes: list[str] = field(default_factory=list)  # what the person said on resuming
    sprints: list[Sprint] = field(default_factory=list)
    plans: int = 0
    auto_replans: int = 0
    verdict: str = ""  # of the last step, if it gave one
    history: list[str] = field(default_factory=list)

    @property
    def sprint(self) -> Sprint:
        """The one at hand. There is one from the plan until the run is done."""
        return next(sprint for sprint in self.sprints if sprint.status == "open")

    @property
    def open_questions(self) -> dict[str, str]:
        return {key: question for key, question in self.questions.items() if key not in self.answers}

    def advance(self, step: Step, event: str, verdict: str = "") -> None:
        self.step, self.verdict = step, verdict
        self.history.append(event)


def dump_state(state: State) -> str:
    data = asdict(state)
    return json.dumps({"format": FORMAT, "checksum": _checksum(data), "run": data}, ensure_ascii=False, indent=2) + "\n"


def parse_state(text: str, where: str) -> State:
    try:
        saved = json.loads(text)
        if saved["format"] > FORMAT:
            raise Refusal(f"{where} is from a newer harness.", "Update the plugin.")
        data = saved["run"]
        if saved["checksum"] == _checksum(data):
            return State(**{**data, "sprints": [Sprint(**sprint) for sprint in data["sprints"]]})
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    fix = "Have the person restore it from version control, or start a run under another name."
    raise Refusal(f"{where} is damaged or was edited by hand.", fix)


def _checksum(data: Any) -> str:
    """Catches a bad merge or a hand edit, and ignores reformatting. It is no defence against a forger."""
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:16]
