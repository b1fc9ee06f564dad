"""Writes the brief, the page that gives an agent its task and all of its material.

No model writes a brief, so an agent learns nothing of another's work beyond what is listed here.
Each helper returns sections of the page, as a text under each heading.
"""

from __future__ import annotations

from collections.abc import Callable

from . import pages
from .forms import FORMS
from .run import Run
from .text import bullets, document, fenced


def has_brief(run: Run) -> bool:
    return run.state.step in _SECTIONS_BY_STEP


def render_brief(run: Run) -> str:
    step = run.state.step
    form = FORMS[step]
    instruction = f"One JSON object of this form, and nothing else. {form.notes}"
    sections = {
        **_SECTIONS_BY_STEP[step](run),
        "Conventions": run.conventions.render(_choose_patterns(run)),
        "Your reply": f"{instruction}\n\n{fenced(form.example)}",
    }
    lead = f"Your task: {form.summary}.\n\nThe project is {run.trail.project}."
    return document(f"Brief for the {form.author}, step `{step}`", lead, sections)


def _choose_patterns(run: Run) -> list[str]:
    if run.state.step in ("clarify", "plan"):
        return []
    sprint = run.state.sprint
    if sprint.items:  # they were chosen when the contract was written
        return sprint.patterns
    return run.conventions.choose(f"{sprint.title}\n{sprint.goal}")


def _planning_sections(run: Run) -> dict[str, str]:
    state = run.state
    if not state.sprints:
        return _requirement_sections(run)
    contract = pages.items(state.sprint)
    return {
        **_requirement_sections(run),
        "The spec so far": fenced(run.trail.read("spec.md")),
        "The plan so far; passed sprints stay, open ones are replaced": pages.sprints(state),
        "The contract that was not met; its code is still in the project": contract,
        **_failure_sections(run),
    }


def _contract_sections(run: Run) -> dict[str, str]:
    return {
        **_requirement_sections(run),
        **_sprint_sections(run),
        "All sprints": pages.sprints(run.state),
    }


def _revision_sections(run: Run) -> dict[str, str]:
    return {
        **_contract_sections(run),
        "What the evaluator found weak in the contract": bullets(run.state.sprint.gaps),
        **_failure_sections(run),
    }


def _building_sections(run: Run) -> dict[str, str]:
    checks = _list_commands(run.settings.commands) or fenced("(none set)")
    return {
        **_sprint_sections(run),
        "Files changed so far": bullets(run.state.sprint.files),
        "Formatters that will run on your work first": _list_commands(run.settings.format),
        "Commands that will check your work": checks,
        **_failure_sections(run),
    }


def _evaluation_sections(run: Run) -> dict[str, str]:
    """The evaluator gets no word from the generator and no earlier score, as either would bias it."""
    sprint = run.state.sprint
    later_sprints = run.state.sprints[sprint.number :]
    files = bullets(sprint.files) or "None were named. Search the project."
    diff = ""
    if run.trail.has(sprint.diff_page):
        diff = run.trail.read(sprint.diff_page).strip()
    return {
        **_sprint_sections(run),
        "Left for later sprints": bullets(f"{each.title}: {each.goal}" for each in later_sprints),
        "Files changed in this sprint": files,
        "The diff": diff,
        "The gate": sprint.gate_report,
    }


def _list_commands(commands: dict[str, str]) -> str:
    if not commands:
        return ""
    return fenced("\n".join(commands.values()))


def _requirement_sections(run: Run) -> dict[str, str]:
    state = run.state
    return {
        "The requirement": fenced(state.requirement),
        "Questions that the person has answered": pages.answers(state),
        "Open questions; the spec must decide each under Assumptions": bullets(state.unasked),
        **_note_sections(run),
    }


def _note_sections(run: Run) -> dict[str, str]:
    return {"What the person has decided since; it comes before the spec": bullets(run.state.notes)}


def _sprint_sections(run: Run) -> dict[str, str]:
    sprint = run.state.sprint
    return {
        "The spec": fenced(run.trail.read("spec.md")),
        **_note_sections(run),
        f"This sprint: {sprint.number}, {sprint.title}": sprint.goal,
        "The contract": pages.items(sprint),
    }


def _failure_sections(run: Run) -> dict[str, str]:
    sprint = run.state.sprint
    feedback = ""
    if sprint.rounds:
        feedback = fenced(run.trail.read(sprint.feedback_page))
    return {
        "Feedback on the last round": feedback,
        "The gate failed on the latest code": sprint.gate_report,
    }


_SECTIONS_BY_STEP: dict[str, Callable[[Run], dict[str, str]]] = {
    "clarify": _planning_sections,
    "plan": _planning_sections,
    "contract": _contract_sections,
    "revise": _revision_sections,
    "gate": _building_sections,
    "evaluate": _evaluation_sections,
}
