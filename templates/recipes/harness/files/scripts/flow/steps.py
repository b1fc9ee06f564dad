"""The transitions. Each takes a reply, moves the state on and stages pages of the trail."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from . import pages, replies, scoring
from .changes import changes_of, mark_start
from .exact import show
from .fields import Field
from .gate import report, run_gate
from .refusal import Refusal
from .run import Run
from .state import Sprint, Step


def clarify(run: Run, reply: Field) -> None:
    state, limit = run.state, run.settings.max_ambiguity
    clarity, questions = replies.read_clarity(reply)
    ambiguity = scoring.ambiguity(clarity, run.settings)
    state.is_clear = ambiguity <= limit
    event = f"Ambiguity {show(ambiguity)} is {'at most' if state.is_clear else 'above'} {show(limit)}"
    if not questions and not state.is_clear:
        raise Refusal(f"{event}, but the reply has no questions.", "The planner must ask about what is unclear.")
    if not questions:
        state.advance("plan", f"{event}: clear enough to plan.")
    elif state.is_clear and not run.settings.ask_when_clear:
        state.unasked = list(dict.fromkeys(state.unasked + questions))
        state.advance("plan", f"{event}: clear enough to plan. The planner will decide: {' '.join(questions)}")
    else:
        for question in questions:
            state.questions[f"Q{len(state.questions) + 1}"] = question
        state.advance("answer", f"{event}: the planner has {'last ' if state.is_clear else ''}questions.")


def answer(run: Run, reply: Field) -> None:
    answers = replies.read_answers(reply, run.state.open_questions)
    run.state.answers.update(answers)
    run.state.advance("plan" if run.state.is_clear else "clarify", f"The person answered {', '.join(answers)}.")


def plan(run: Run, reply: Field) -> None:
    """A new plan replaces the sprints that have not begun. One that was under way keeps its number and its folder."""
    state = run.state
    spec, goals = replies.read_plan(reply)
    state.sprints = [sprint for sprint in state.sprints if sprint.items]
    new = [Sprint(number, title, goal) for number, (title, goal) in enumerate(goals, len(state.sprints) + 1)]
    if state.sprints:
        new[0].files = list(state.sprint.files)  # that code has not passed, so the next evaluation must look at it
        new[0].start_snapshot, new[0].start_commit = state.sprint.start_snapshot, state.sprint.start_commit
        state.sprint.status = "abandoned"
    state.sprints += new
    run.trail.keep("spec.md", state.plans)
    run.trail.put("spec.md", spec + "\n")
    state.plans += 1
    titles = "; ".join(f"sprint {sprint.number}, {sprint.title}" for sprint in new)
    state.advance("contract", f"Plan {state.plans}: {titles}.")


def contract(run: Run, reply: Field) -> None:
    sprint = run.state.sprint
    _set_contract(run, replies.read_items(reply.record("items")["items"]))
    if not sprint.start_snapshot:
        mark_start(run.trail, sprint)
    patterns = ", ".join(sprint.patterns) or "none"
    run.state.advance(
        "gate", f"Sprint {sprint.number} has its contract: {', '.join(sprint.items)}. Patterns: {patterns}."
    )


def gate(run: Run, reply: Field) -> None:
    state, sprint, retries = run.state, run.state.sprint, run.settings.retries
    files, blocked = replies.read_work(reply, run.trail.project)
    sprint.files = sorted({*sprint.files, *files})
    at = f"Sprint {sprint.number}, round {sprint.rounds + 1}"
    if blocked:
        state.advance("resume", f"{at}: HALT, the generator needs the person: {blocked}", "HALT")
        return
    outcomes = run_gate(run.settings, run.trail.project)
    sprint.gate_report = report(outcomes, run.settings)
    failed = ", ".join(outcome.name for outcome in outcomes if outcome.failure)
    if not failed:
        sprint.gate_failures = 0
        changes = changes_of(run.trail, sprint)
        sprint.files = sorted({*sprint.files, *changes.files})
        run.trail.put(sprint.diff_page, changes.text + "\n")
        state.advance(
            "evaluate", f"{at}: the gate {'passed' if run.settings.commands else 'was NOT RUN; the settings waive it'}."
        )
        return
    sprint.gate_failures += 1
    run.trail.put(
        f"{sprint.folder}/gate-r{sprint.rounds + 1}.md", f"# {at}: last failed gate\n\n{sprint.gate_report}\n"
    )
    if sprint.gate_failures > retries:
        state.advance("resume", f"{at}: HALT, the gate failed ({failed}) and its {retries} retries are used.", "HALT")
    else:
        state.advance("gate", f"{at}: the gate failed ({failed}); retry {sprint.gate_failures} of {retries}.")


def evaluate(run: Run, reply: Field) -> None:
    state, sprint = run.state, run.state.sprint
    evaluation = replies.read_evaluation(reply, sprint.items)
    score = scoring.score(evaluation, run.settings)
    earlier = [Fraction(quality) for quality in sprint.scores]
    last_unbounded = Fraction(sprint.unbounded) if sprint.unbounded else None
    decision = scoring.decide(score, earlier, sprint.stalls, run.settings, last_unbounded)
    sprint.unbounded = str(score.unbounded)
    sprint.rounds += 1
    sprint.scores.append(str(score.quality))
    sprint.stalls += decision.stalled
    sprint.quality, sprint.gaps = show(score.quality), evaluation.contract_gaps

    log = pages.eval_log(sprint, evaluation, score, decision, run.settings)
    run.trail.put(f"{sprint.folder}/eval-log-r{sprint.rounds}.md", log)
    if decision.verdict != "PASS":
        run.trail.put(f"{sprint.folder}/feedback-r{sprint.rounds}.md", pages.feedback(sprint, evaluation))
    sprint.gate_report = ""

    met = f"{sum(check.passed for check in evaluation.checks)} of {len(evaluation.checks)} items met"
    event = f"{decision.verdict} at quality {sprint.quality} with {met}: {decision.why}."
    step = _follow(run, decision.verdict)
    state.advance(step, f"Sprint {sprint.number}, round {sprint.rounds}: {event}", decision.verdict)


def revise(run: Run, reply: Field) -> None:
    sprint = run.state.sprint
    fields = reply.record("items", "reason")
    items = replies.read_items(fields["items"])
    if (dropped := [key for key in sprint.items if key not in items]) and not sprint.may_drop_items:
        fix = "Give the whole contract. The planner may add and reword items; only the person can have one dropped."
        raise Refusal(f"The revision drops {', '.join(dropped)}.", fix)
    sprint.revisions.append(pages.revision(sprint, items, fields["reason"].line()))
    sprint.gaps, sprint.may_drop_items = [], False
    _set_contract(run, items)
    run.state.advance("gate", f"Sprint {sprint.number}, revision {len(sprint.revisions)}: {fields['reason'].line()}")


def resume(run: Run, reply: Field) -> None:
    """The person's word gives the sprint a fresh allowance of rounds, stalls and gate retries. It passes nothing."""
    state, sprint = run.state, run.state.sprint
    choice, note = replies.read_choice(reply)
    if note:
        state.notes.append(f"In sprint {sprint.number}, choosing to {choice}: {note}")
    elif choice == "revise":
        raise Refusal("The reply has no note.", "Ask the person what is to change in the contract.")
    sprint.scores, sprint.stalls, sprint.gate_failures = [], 0, 0
    sprint.may_drop_items = choice == "revise"
    following: dict[str, Step] = {"retry": _next_round(sprint), "revise": "revise", "replan": "clarify"}
    state.advance(following[choice], f"The person chose to {choice}" + (f": {note}" if note else "."))


def _follow(run: Run, verdict: scoring.Verdict) -> Step:
    state = run.state
    if verdict == "PASS":
        state.sprint.status = "passed"
        return "contract" if state.sprints[-1].status == "open" else "done"
    if verdict == "RETRY":
        return _next_round(state.sprint)
    if verdict == "PIVOT" and state.auto_replans < run.settings.auto_replans:
        state.auto_replans += 1
        return "plan"
    return "resume"


def _next_round(sprint: Sprint) -> Step:
    return "revise" if sprint.gaps else "gate"


def _set_contract(run: Run, items: dict[str, str]) -> None:
    sprint = run.state.sprint
    sprint.items = items
    sprint.patterns = run.conventions.choose("\n".join([sprint.title, sprint.goal, *items.values()]))
    page = f"{sprint.folder}/contract.md"
    run.trail.keep(page, len(sprint.revisions))
    run.trail.put(page, pages.contract_page(sprint))


TRANSITIONS: dict[str, Callable[[Run, Field], None]] = {
    step.__name__: step for step in (clarify, answer, plan, contract, gate, evaluate, revise, resume)
}
