"""The Markdown pages of the trail."""

from __future__ import annotations

from .exact import show
from .replies import SEVERITIES, Evaluation, Finding
from .scoring import Decision, Score
from .settings import Settings
from .state import Sprint, State
from .text import bullets, document, fenced


def contract_page(sprint: Sprint) -> str:
    lead = f"{sprint.goal}\n\nThis page is a record. Editing it does not change the contract; a revision does."
    sections = {
        "Items": items(sprint),
        "Patterns": bullets(sprint.patterns),
        **{f"Revision {number}": text for number, text in enumerate(sprint.revisions, 1)},
    }
    return document(f"Sprint {sprint.number}: {sprint.title}", lead, sections)


def revision(sprint: Sprint, new: dict[str, str], reason: str) -> str:
    """What changes from the sprint's present contract to the new one, and why."""
    old = sprint.items
    changes = [
        *(f"Added {key}: {text}" for key, text in new.items() if key not in old),
        *(f"Reworded {key}, which was: {text}" for key, text in old.items() if new.get(key, text) != text),
        *(f"Dropped {key}: {text}" for key, text in old.items() if key not in new),
    ]
    gaps = [f"The evaluator found: {gap}" for gap in sprint.gaps]
    return f"Before round {sprint.rounds + 1}. {reason}\n\n{bullets(gaps + (changes or ['No item changed.']))}"


def eval_log(sprint: Sprint, evaluation: Evaluation, score: Score, decision: Decision, settings: Settings) -> str:
    terms = (
        f"{show(settings.contract_weight)} x pass rate {show(score.pass_rate)}"
        f" + {show(settings.issues_weight)} x B {show(score.issues)}"
        f" + {show(settings.weaknesses_weight)} x C {show(score.weaknesses)}"
    )
    arithmetic = f"10 x ({terms}) = {show(score.weighted)}, with {settings.penalties} penalties."
    if score.quality != score.weighted:
        arithmetic += f" A critical finding holds it at {show(score.quality)}."
    checks = [f"{check.id} {'met' if check.passed else 'NOT MET'}: {check.evidence}" for check in evaluation.checks]
    sections = {
        "Quality": arithmetic,
        "Contract": bullets(checks),
        "Issues (B)": _findings(evaluation.issues) or "None.",
        "Weaknesses (C)": _findings(evaluation.weaknesses) or "None.",
        "Gaps in the contract": bullets(evaluation.contract_gaps),
        "Gate": sprint.gate_report,
    }
    lead = f"{decision.verdict} at quality {show(score.quality)}: {decision.why}."
    return document(f"Sprint {sprint.number}, round {sprint.rounds}: evaluation", lead, sections)


def feedback(sprint: Sprint, evaluation: Evaluation) -> str:
    """What to mend. It has no numbers, so that the generator works on the code and not on the score."""
    unmet = [
        f"{check.id}: {sprint.items[check.id]}\n  Seen: {check.evidence}"
        for check in evaluation.checks
        if not check.passed
    ]
    sections = {
        "Items not met": bullets(unmet),
        "Issues": _findings(evaluation.issues),
        "Weaknesses": _findings(evaluation.weaknesses),
        "Met already; keep them so": ", ".join(check.id for check in evaluation.checks if check.passed),
    }
    return document(f"Sprint {sprint.number}, round {sprint.rounds}: feedback", "", sections)


def summary(name: str, state: State) -> str:
    sections = {
        "Sprints": sprints(state),
        "Requirement": fenced(state.requirement),
        "Questions and answers": answers(state),
        "Questions that wait for an answer": bullets([f"{key} {text}" for key, text in state.open_questions.items()]),
        "Questions left to the planner; see the spec's assumptions": bullets(state.unasked),
        "History": bullets(state.history),
    }
    return document(name, f"Status: {status(state)}.\n\nThis page is written anew at every step.", sections)


def status(state: State) -> str:
    if state.step == "resume":
        return f"{state.verdict}, waiting for the person"
    return "done, every sprint of the plan has passed" if state.step == "done" else f"waiting for `{state.step}`"


def items(sprint: Sprint) -> str:
    return bullets([f"{key}: {text}" for key, text in sprint.items.items()])


def answers(state: State) -> str:
    return bullets([f"{key} {state.questions[key]}\n  Answer: {answer}" for key, answer in state.answers.items()])


def sprints(state: State) -> str:
    lines = []
    for sprint in state.sprints:
        result = f", quality {sprint.quality} in round {sprint.rounds}" if sprint.rounds else ""
        details = [sprint.goal, *(f"Gap in its contract: {gap}" for gap in sprint.gaps)]
        if sprint.files:
            details.append(f"Files: {', '.join(sprint.files)}")
        lines.append("\n  - ".join([f"Sprint {sprint.number}: {sprint.title} ({sprint.status}{result})", *details]))
    return bullets(lines)


def _findings(findings: list[Finding]) -> str:
    worst_first = sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))
    return bullets([f"{found.severity}, {found.where}: {found.what}\n  Fix: {found.fix}" for found in worst_first])
