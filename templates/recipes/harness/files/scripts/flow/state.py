"""What a run remembers between commands.

The names of the fields are the keys in state.json, so they cannot change without a new format.
"""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from .refusal import Refusal

FORMAT = 2  # format 1 lacks some fields, and is read with their defaults

Step = Literal[
    "clarify",
    "answer",
    "plan",
    "contract",
    "gate",
    "evaluate",
    "revise",
    "resume",
    "done",
]


@dataclass
class Sprint:
    number: int
    title: str
    goal: str
    status: Literal["open", "passed", "abandoned"] = "open"
    items: dict[str, str] = field(default_factory=dict)  # the contract: each item's text by its id
    patterns: list[str] = field(default_factory=list)
    revisions: list[str] = field(default_factory=list)
    # What the evaluator found weak in the contract. A revision empties it.
    gaps: list[str] = field(default_factory=list)
    may_drop_items: bool = False  # only in a revision that the person asked for
    files: list[str] = field(default_factory=list)
    start_snapshot: str = ""  # of the project before the sprint; the evaluator's diff starts there
    start_commit: str = ""  # stands in where the snapshot is missing
    rounds: int = 0  # how many were evaluated in all
    quality: str = ""  # the last round's Score.quality, as it is shown
    unbounded: str = ""  # the last round's Score.unbounded, as a fraction
    # The next three count against the limits, and start again when the person resumes the run.
    scores: list[str] = field(default_factory=list)  # each round's quality, such as "26/3"
    stalls: int = 0
    gate_failures: int = 0
    gate_report: str = ""

    @property
    def folder(self) -> str:
        return f"sprint-{self.number}"

    @property
    def diff_page(self) -> str:
        """The page with the diff of the round that is under way."""
        return f"{self.folder}/diff-r{self.rounds + 1}.md"

    @property
    def feedback_page(self) -> str:
        """The page with the feedback on the last round that was evaluated."""
        return f"{self.folder}/feedback-r{self.rounds}.md"


@dataclass
class State:
    requirement: str
    step: Step = "clarify"
    questions: dict[str, str] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    is_clear: bool = False  # the last rating was good enough, so planning follows the answers
    unasked: list[str] = field(default_factory=list)  # questions left for the planner to decide
    notes: list[str] = field(default_factory=list)  # what the person said on resuming
    sprints: list[Sprint] = field(default_factory=list)
    plans: int = 0
    auto_replans: int = 0
    verdict: str = ""  # of the last step, if it gave one
    history: list[str] = field(default_factory=list)

    @property
    def sprint(self) -> Sprint:
        """The current sprint. It exists from the first plan until the run is done."""
        return next(sprint for sprint in self.sprints if sprint.status == "open")

    @property
    def open_questions(self) -> dict[str, str]:
        return {key: question for key, question in self.questions.items() if key not in self.answers}

    def advance(self, step: Step, event: str, verdict: str = "") -> None:
        self.step, self.verdict = step, verdict
        self.history.append(event)


def dump_state(state: State) -> str:
    data = asdict(state)
    saved = {"format": FORMAT, "checksum": _checksum(data), "run": data}
    return json.dumps(saved, ensure_ascii=False, indent=2) + "\n"


def parse_state(text: str, where: str) -> State:
    try:
        saved = json.loads(text)
        if saved["format"] > FORMAT:
            raise Refusal(f"{where} is from a newer harness.", "Update the plugin.")
        data = saved["run"]
        if saved["checksum"] == _checksum(data):
            sprints = [Sprint(**sprint) for sprint in data.pop("sprints")]
            return State(**data, sprints=sprints)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        pass
    fix = "Have the person restore it from version control, or start a run under another name."
    raise Refusal(f"{where} is damaged or was edited by hand.", fix)


def _checksum(data: Any) -> str:
    """The checksum reveals a bad merge or an edit by hand. It is no defence against a forger."""
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:16]
