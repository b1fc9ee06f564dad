"""Renders the Markdown pages in a run's folder, and the lists that the briefs share with them."""

from __future__ import annotations

from .exact import show
from .replies import SEVERITIES, Evaluation, Finding
from .scoring import Decision, Score
from .settings import Settings
from .state import Sprint, State
from .text import bullets, document, fenced


def contract(sprint: Sprint) -> str:
    note = "This page is a record. Editing it does not change the contract; a revision does."
    sections = {"Items": items(sprint), "Patterns": bullets(sprint.patterns)}
    for number, text in enumerate(sprint.revisions, 1):
        sections[f"Revision {number}"] = text
    return document(f"Sprint {sprint.number}: {sprint.title}", f"{sprint.goal}\n\n{note}", sections)


def revision(sprint: Sprint, new: dict[str, str], reason: str) -> str:
    """Describe what changes from the sprint's present contract to the new one, and why."""
    old = sprint.items
    changes = [f"Added {key}: {text}" for key, text in new.items() if key not in old]
    for key, text in old.items():
        if key not in new:
            changes.append(f"Dropped {key}: {text}")
        elif new[key] != text:
            changes.append(f"Reworded {key}, which was: {text}")
    if not changes:
        changes.append("No item changed.")
    gaps = [f"The evaluator found: {gap}" for gap in sprint.gaps]
    return f"Before round {sprint.rounds + 1}. {reason}\n\n{bullets(gaps + changes)}"


def eval_log(
    sprint: Sprint,
    evaluation: Evaluation,
    score: Score,
    decision: Decision,
    settings: Settings,
) -> str:
    checks = []
    for check in evaluation.checks:
        result = "met" if check.passed else "NOT MET"
        checks.append(f"{check.id} {result}: {check.evidence}")
    sections = {
        "Quality": _explain_quality(score, settings),
        "Contract": bullets(checks),
        "Issues (B)": _list_findings(evaluation.issues) or "None.",
        "Weaknesses (C)": _list_findings(evaluation.weaknesses) or "None.",
        "Gaps in the contract": bullets(evaluation.contract_gaps),
        "Gate": sprint.gate_report,
    }
    lead = f"{decision.verdict} at quality {show(score.quality)}: {decision.reason}."
    return document(f"Sprint {sprint.number}, round {sprint.rounds}: evaluation", lead, sections)


def feedback(sprint: Sprint, evaluation: Evaluation) -> str:
    """Tell the generator what to mend. It gets no score, so that it works on the code instead."""
    met = []
    unmet = []
    for check in evaluation.checks:
        if check.passed:
            met.append(check.id)
        else:
            unmet.append(f"{check.id}: {sprint.items[check.id]}\n  Seen: {check.evidence}")
    sections = {
        "Items not met": bullets(unmet),
        "Issues": _list_findings(evaluation.issues),
        "Weaknesses": _list_findings(evaluation.weaknesses),
        "Met already; keep them so": ", ".join(met),
    }
    return document(f"Sprint {sprint.number}, round {sprint.rounds}: feedback", "", sections)


def summary(name: str, state: State) -> str:
    open_questions = [f"{key} {text}" for key, text in state.open_questions.items()]
    sections = {
        "Sprints": sprints(state),
        "Requirement": fenced(state.requirement),
        "Questions and answers": answers(state),
        "Questions that wait for an answer": bullets(open_questions),
        "Questions left to the planner; see the spec's assumptions": bullets(state.unasked),
        "History": bullets(state.history),
    }
    lead = f"Status: {status(state)}.\n\nThis page is written anew at every step."
    return document(name, lead, sections)


def status(state: State) -> str:
    if state.step == "resume":
        return f"{state.verdict}, waiting for the person"
    if state.step == "done":
        return "done, every sprint of the plan has passed"
    return f"waiting for `{state.step}`"


def items(sprint: Sprint) -> str:
    return bullets(f"{key}: {text}" for key, text in sprint.items.items())


def answers(state: State) -> str:
    entries = []
    for key, answer in state.answers.items():
        entries.append(f"{key} {state.questions[key]}\n  Answer: {answer}")
    return bullets(entries)


def sprints(state: State) -> str:
    lines = []
    for sprint in state.sprints:
        progress: str = sprint.status
        if sprint.rounds:
            progress += f", quality {sprint.quality} in round {sprint.rounds}"
        lines.append(f"- Sprint {sprint.number}: {sprint.title} ({progress})")
        lines.append(f"  - {sprint.goal}")
        lines += [f"  - Gap in its contract: {gap}" for gap in sprint.gaps]
        if sprint.files:
            lines.append(f"  - Files: {', '.join(sprint.files)}")
    return "\n".join(lines)


def _explain_quality(score: Score, settings: Settings) -> str:
    terms = (
        f"{show(settings.contract_weight)} x pass rate {show(score.pass_rate)}"
        f" + {show(settings.issues_weight)} x B {show(score.issues)}"
        f" + {show(settings.weaknesses_weight)} x C {show(score.weaknesses)}"
    )
    text = f"10 x ({terms}) = {show(score.weighted)}, with {settings.penalties} penalties."
    if score.quality != score.weighted:
        text += f" A critical finding holds it at {show(score.quality)}."
    return text


def _list_findings(findings: list[Finding]) -> str:
    entries = []
    for finding in sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity)):
        entries.append(f"{finding.severity}, {finding.where}: {finding.what}\n  Fix: {finding.fix}")
    return bullets(entries)
