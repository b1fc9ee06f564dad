"""Checks the JSON that an agent or the person gives at each step, and returns it as typed values."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from .fields import Field, find_duplicate

TOPICS = ("scope", "data", "permissions", "errors", "data-shapes")
SEVERITIES = ("critical", "major", "minor")
ALWAYS_CRITICAL = ("convention", "missing-logic")
KINDS = (*ALWAYS_CRITICAL, "defect")
CHOICES = ("retry", "revise", "replan")

_EMPTY_LIST = Field([])
_ITEM_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,31}")


@dataclass(frozen=True)
class Clarity:
    goal: Fraction
    constraints: Fraction
    criteria: Fraction


@dataclass(frozen=True)
class Check:
    """The evaluator's verdict on one contract item."""

    id: str
    passed: bool
    evidence: str


@dataclass(frozen=True)
class Finding:
    severity: str
    where: str
    what: str
    fix: str


@dataclass(frozen=True)
class Evaluation:
    checks: list[Check]
    issues: list[Finding]
    weaknesses: list[Finding]
    contract_gaps: list[str]

    @property
    def items_met(self) -> int:
        return sum(check.passed for check in self.checks)


def read_clarity(reply: Field) -> tuple[Clarity, list[str]]:
    """Return the planner's three ratings and its questions."""
    fields = reply.record("clarity", optional=["questions"])
    ratings = fields["clarity"].record("goal", "constraints", "criteria")
    clarity = Clarity(**{name: rating.proportion() for name, rating in ratings.items()})
    questions = []
    for entry in fields.get("questions", _EMPTY_LIST).entries():
        question = entry.record("topic", "question")
        questions.append(f"({question['topic'].one_of(TOPICS)}) {question['question'].line()}")
    return clarity, questions


def read_answers(reply: Field, question_ids: Collection[str]) -> dict[str, str]:
    answers = reply.record("answers")["answers"].record(*question_ids)
    return {question_id: answers[question_id].line() for question_id in question_ids}


def read_plan(reply: Field) -> tuple[str, list[tuple[str, str]]]:
    """Return the spec, and each sprint's title and goal."""
    fields = reply.record("spec", "sprints")
    sprints = []
    for entry in fields["sprints"].nonempty_entries():
        sprint = entry.record("title", "goal")
        sprints.append((sprint["title"].line(), sprint["goal"].line()))
    return fields["spec"].text(), sprints


def read_items(field: Field) -> dict[str, str]:
    """Return a contract's items, as each one's text by its id."""
    items = [entry.record("id", "text") for entry in field.nonempty_entries()]
    ids = [_read_item_id(item["id"]) for item in items]
    texts = [item["text"].line() for item in items]
    duplicate = find_duplicate(ids) or find_duplicate(texts)
    if duplicate:
        fix = "Give each item once, under an id of its own."
        raise field.refusal(f"has {duplicate!r:.80} twice", fix)
    return dict(zip(ids, texts))


def read_work(reply: Field, project: Path) -> tuple[list[str], str]:
    """Return the files that the generator changed, and what it needs from the person, if anything."""
    fields = reply.record("files", optional=["blocked"])
    files = [_read_project_file(entry, project) for entry in fields["files"].entries()]
    blocked = fields["blocked"].line() if "blocked" in fields else ""
    return files, blocked


def read_evaluation(reply: Field, item_ids: Collection[str]) -> Evaluation:
    fields = reply.record("items", "issues", "weaknesses", optional=["contract_gaps"])
    issues = [_read_issue(entry) for entry in fields["issues"].entries()]
    weaknesses = [_read_weakness(entry) for entry in fields["weaknesses"].entries()]
    duplicate = find_duplicate(f"{each.where}: {each.what}" for each in issues + weaknesses)
    if duplicate:
        fix = "Give it once: each one lowers the score."
        raise reply.refusal(f"has the finding {duplicate!r:.80} twice", fix)
    gaps = [entry.line() for entry in fields.get("contract_gaps", _EMPTY_LIST).entries()]
    return Evaluation(_read_checks(fields["items"], item_ids), issues, weaknesses, gaps)


def read_choice(reply: Field) -> tuple[str, str]:
    """Return how the person wants a stopped run to go on, and their note, if any."""
    fields = reply.record("choice", optional=["note"])
    if fields["choice"].line().lower() in ("accept", "pass", "skip"):
        fix = f"Use one of: {', '.join(CHOICES)}."
        raise reply.refusal("would accept a sprint that has not passed", fix)
    choice = fields["choice"].one_of(CHOICES)
    note = fields["note"].line() if "note" in fields else ""
    return choice, note


def _read_item_id(field: Field) -> str:
    if not isinstance(field.value, str) or not _ITEM_ID.fullmatch(field.line()):
        raise field.refusal("is not an id", 'Give a short word in quotes, such as "C1".')
    return field.line().upper()


def _read_checks(field: Field, item_ids: Collection[str]) -> list[Check]:
    """Return one verdict for each item, in the contract's order."""
    fix = f"The evaluator must judge each of these once: {', '.join(item_ids)}."
    checks = {}
    for entry in field.entries():
        fields = entry.record("id", "pass", "evidence")
        item_id = _read_item_id(fields["id"])
        if item_id in checks:
            raise field.refusal(f"judges {item_id} twice", fix)
        checks[item_id] = Check(item_id, fields["pass"].boolean(), fields["evidence"].line())
    unknown = ", ".join(item_id for item_id in checks if item_id not in item_ids)
    if unknown:
        raise field.refusal(f"judges {unknown}, which the contract does not have", fix)
    missing = ", ".join(item_id for item_id in item_ids if item_id not in checks)
    if missing:
        raise field.refusal(f"has no verdict on {missing}", fix)
    return [checks[item_id] for item_id in item_ids]


def _read_issue(field: Field) -> Finding:
    fields = field.record("kind", "severity", "where", "what", "fix")
    kind = fields["kind"].one_of(KINDS)
    finding = _read_finding(fields)
    if kind in ALWAYS_CRITICAL:
        return replace(finding, severity="critical")
    return finding


def _read_weakness(field: Field) -> Finding:
    return _read_finding(field.record("severity", "where", "what", "fix"))


def _read_finding(fields: dict[str, Field]) -> Finding:
    return Finding(
        severity=fields["severity"].one_of(SEVERITIES),
        where=fields["where"].line(),
        what=fields["what"].line(),
        fix=fields["fix"].line(),
    )


def _read_project_file(field: Field, project: Path) -> str:
    """Return the path from the project's root.

    It must name a real file, or the generator could use it to pass a remark to the evaluator.
    """
    name = field.line()
    path = Path(os.path.normpath(name.replace("\\", "/")))
    if ".." not in path.parts:
        for root in (project, project.resolve()):
            file = root / path
            if file.is_relative_to(root) and os.path.isfile(file):
                return file.relative_to(root).as_posix()
    fix = "Give bare paths of changed files."
    raise field.refusal(f"is {name!r:.80}, which is no file in {project}", fix)
