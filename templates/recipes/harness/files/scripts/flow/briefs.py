"""What each agent is given. Code assembles it, so no agent hears more of another than is listed here."""

from __future__ import annotations

from collections.abc import Callable

from . import pages
from .forms import FORMS
from .run import Run
from .text import bullets, document, fenced


def brief(run: Run) -> str:
    step, form = run.state.step, FORMS[run.state.step]
    sections = {
        **_MATERIAL[step](run),
        "Conventions": run.conventions.quote(_patterns(run)),
        "Your reply": f"One JSON object of this form, and nothing else. {form.notes}\n\n{fenced(form.example)}",
    }
    lead = f"Your task: {form.summary}.\n\nThe project is {run.trail.project}."
    return document(f"Brief for the {form.author}, step `{step}`", lead, sections)


def has_brief(run: Run) -> bool:
    return run.state.step in _MATERIAL


def _patterns(run: Run) -> list[str]:
    if run.state.step in ("clarify", "plan"):
        return []
    sprint = run.state.sprint
    return sprint.patterns if sprint.items else run.conventions.choose(f"{sprint.title}\n{sprint.goal}")


def _for_planning(run: Run) -> dict[str, str]:
    sections = _wishes(run)
    if run.state.sprints:
        sections["The spec so far"] = fenced(run.trail.read("spec.md"))
        sections["The plan so far; passed sprints stay, open ones are replaced"] = pages.sprints(run.state)
        sections["The contract that was not met; its code is still in the project"] = pages.items(run.state.sprint)
        sections.update(_setbacks(run))
    return sections


def _for_contract(run: Run) -> dict[str, str]:
    return {**_wishes(run), **_assignment(run), "All sprints": pages.sprints(run.state)}


def _for_revision(run: Run) -> dict[str, str]:
    gaps = bullets(run.state.sprint.gaps)
    return {**_for_contract(run), "What the evaluator found weak in the contract": gaps, **_setbacks(run)}


def _for_building(run: Run) -> dict[str, str]:
    return {
        **_assignment(run),
        "Files changed so far": bullets(run.state.sprint.files),
        "Formatters that will run on your work first": _commands(run.settings.format),
        "Commands that will check your work": _commands(run.settings.commands) or fenced("(none set)"),
        **_setbacks(run),
    }


def _for_evaluation(run: Run) -> dict[str, str]:
    """From the generator, only its code. No earlier score either, which would anchor this one."""
    sprint = run.state.sprint
    later = [f"{other.title}: {other.goal}" for other in run.state.sprints[sprint.number :]]
    return {
        **_assignment(run),
        "Left for later sprints": bullets(later),
        "Files changed in this sprint": bullets(sprint.files) or "None were named. Search the project.",
        "The diff": run.trail.read(sprint.diff_page).strip() if run.trail.has(sprint.diff_page) else "",
        "The gate": sprint.gate_report,
    }


def _commands(commands: dict[str, str]) -> str:
    return fenced("\n".join(commands.values())) if commands else ""


def _wishes(run: Run) -> dict[str, str]:
    return {
        "The requirement": fenced(run.state.requirement),
        "Questions that the person has answered": pages.answers(run.state),
        "Open questions; the spec must decide each under Assumptions": bullets(run.state.unasked),
        **_notes(run),
    }


def _notes(run: Run) -> dict[str, str]:
    return {"What the person has decided since; it comes before the spec": bullets(run.state.notes)}


def _assignment(run: Run) -> dict[str, str]:
    sprint = run.state.sprint
    return {
        "The spec": fenced(run.trail.read("spec.md")),
        **_notes(run),
        f"This sprint: {sprint.number}, {sprint.title}": sprint.goal,
        "The contract": pages.items(sprint),
    }


def _setbacks(run: Run) -> dict[str, str]:
    sprint = run.state.sprint
    feedback = f"{sprint.folder}/feedback-r{sprint.rounds}.md"
    return {
        "Feedback on the last round": fenced(run.trail.read(feedback)) if sprint.rounds else "",
        "The gate failed on the latest code": sprint.gate_report,
    }


_MATERIAL: dict[str, Callable[[Run], dict[str, str]]] = {
    "clarify": _for_planning,
    "plan": _for_planning,
    "contract": _for_contract,
    "revise": _for_revision,
    "gate": _for_building,
    "evaluate": _for_evaluation,
}
