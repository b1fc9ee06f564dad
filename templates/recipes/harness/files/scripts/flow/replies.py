"""What the agents and the person may reply at each step, checked and typed."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from .fields import Field, repeated

TOPICS = ("scope", "data", "permissions", "errors", "data-shapes")
SEVERITIES = ("critical", "major", "minor")
ALWAYS_CRITICAL = ("convention", "missing-logic")
KINDS = (*ALWAYS_CRITICAL, "defect")
CHOICES = ("retry", "revise", "replan")

_NONE = Field([])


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


def read_clarity(reply: Field) -> tuple[Clarity, list[str]]:
    """The three clarities, and the open questions."""
    fields = reply.record("clarity", optional=["questions"])
    clarity = fields["clarity"].record("goal", "constraints", "criteria")
    questions = [entry.record("topic", "question") for entry in fields.get("questions", _NONE).each()]
    return (
        Clarity(**{name: field.share() for name, field in clarity.items()}),
        [f"({entry['topic'].word(TOPICS)}) {entry['question'].line()}" for entry in questions],
    )


def read_answers(reply: Field, asked: Collection[str]) -> dict[str, str]:
    answers = reply.record("answers")["answers"].record(*asked)
    return {question: answers[question].line() for question in asked}


def read_plan(reply: Field) -> tuple[str, list[tuple[str, str]]]:
    """The spec, and each sprint's title and goal."""
    fields = reply.record("spec", "sprints")
    sprints = [entry.record("title", "goal") for entry in fields["sprints"].each(may_be_empty=False)]
    return fields["spec"].text(), [(entry["title"].line(), entry["goal"].line()) for entry in sprints]


def read_items(field: Field) -> dict[str, str]:
    """A contract: each item's text by its id."""
    entries = [entry.record("id", "text") for entry in field.each(may_be_empty=False)]
    ids, texts = [_item_id(entry["id"]) for entry in entries], [entry["text"].line() for entry in entries]
    if twice := repeated(ids) or repeated(texts):
        raise field.refuse(f"has {twice!r:.80} twice", "Give each item once, under an id of its own.")
    return dict(zip(ids, texts))


def read_work(reply: Field, project: Path) -> tuple[list[str], str]:
    """The files that the generator changed, and what it needs from the person, if anything."""
    fields = reply.record("files", optional=["blocked"])
    files = [_project_file(entry, project) for entry in fields["files"].each()]
    return files, fields["blocked"].line() if "blocked" in fields else ""


def read_evaluation(reply: Field, contract: Collection[str]) -> Evaluation:
    fields = reply.record("items", "issues", "weaknesses", optional=["contract_gaps"])
    issues = [_issue(entry) for entry in fields["issues"].each()]
    weaknesses = [_finding(entry.record("severity", "where", "what", "fix")) for entry in fields["weaknesses"].each()]
    if twice := repeated(f"{finding.where}: {finding.what}" for finding in issues + weaknesses):
        raise reply.refuse(f"has the finding {twice!r:.80} twice", "Give it once: each one lowers the score.")
    gaps = [entry.line() for entry in fields.get("contract_gaps", _NONE).each()]
    return Evaluation(_checks(fields["items"], contract), issues, weaknesses, gaps)


def read_choice(reply: Field) -> tuple[str, str]:
    """How the person wants a stopped run to go on, and their words, if any."""
    fields = reply.record("choice", optional=["note"])
    if fields["choice"].line().lower() in ("accept", "pass", "skip"):
        raise reply.refuse("would accept a sprint that has not passed", f"Use one of: {', '.join(CHOICES)}.")
    return fields["choice"].word(CHOICES), fields["note"].line() if "note" in fields else ""


def _item_id(field: Field) -> str:
    if not isinstance(field.value, str) or not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,31}", field.line()):
        raise field.refuse("is not an id", 'Give a short word in quotes, such as "C1".')
    return field.line().upper()


def _checks(field: Field, contract: Collection[str]) -> list[Check]:
    entries = [entry.record("id", "pass", "evidence") for entry in field.each()]
    checks = [Check(_item_id(entry["id"]), entry["pass"].boolean(), entry["evidence"].line()) for entry in entries]
    by_id = {check.id: check for check in checks}
    fix = f"The evaluator must judge each of these once: {', '.join(contract)}."
    if twice := repeated(check.id for check in checks):
        raise field.refuse(f"judges {twice} twice", fix)
    if unknown := [item for item in by_id if item not in contract]:
        raise field.refuse(f"judges {', '.join(unknown)}, which the contract does not have", fix)
    if missing := [item for item in contract if item not in by_id]:
        raise field.refuse(f"has no verdict on {', '.join(missing)}", fix)
    return [by_id[item] for item in contract]


def _issue(field: Field) -> Finding:
    fields = field.record("kind", "severity", "where", "what", "fix")
    return _finding(fields, critical=fields["kind"].word(KINDS) in ALWAYS_CRITICAL)


def _finding(fields: dict[str, Field], critical: bool = False) -> Finding:
    severity = fields["severity"].word(SEVERITIES)
    return Finding("critical" if critical else severity, *(fields[key].line() for key in ("where", "what", "fix")))


def _project_file(field: Field, project: Path) -> str:
    """These go into the evaluator's brief, so each must be a real file's name and not a remark."""
    path = Path(os.path.normpath(field.line().replace("\\", "/")))
    for root in (project, project.resolve()):
        if (root / path).is_relative_to(root) and ".." not in path.parts and os.path.isfile(root / path):
            return (root / path).relative_to(root).as_posix()
    raise field.refuse(f"is {field.line()!r:.80}, which is no file in {project}", "Give bare paths of changed files.")
