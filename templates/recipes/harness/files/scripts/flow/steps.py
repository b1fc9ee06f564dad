"""The steps of a run, one function each.

A step reads a reply, moves the state on to the next step, and stages pages for the run's folder.
`harness.py --help` shows their order.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from . import pages, replies, scoring
from .changes import find_changes, record_start
from .exact import show
from .fields import Field
from .gate import format_report, run_gate
from .refusal import Refusal
from .run import Run
from .state import Sprint, Step


def clarify(run: Run, reply: Field) -> None:
    state = run.state
    clarity, questions = replies.read_clarity(reply)
    ambiguity = scoring.ambiguity(clarity, run.settings)
    state.is_clear = ambiguity <= run.settings.max_ambiguity
    comparison = "at most" if state.is_clear else "above"
    event = f"Ambiguity {show(ambiguity)} is {comparison} {show(run.settings.max_ambiguity)}"

    if not state.is_clear:
        if not questions:
            fix = "The planner must ask about what is unclear."
            raise Refusal(f"{event}, but the reply has no questions.", fix)
        _ask_person(run, questions, f"{event}: the planner has questions.")
    elif not questions:
        state.advance("plan", f"{event}: clear enough to plan.")
    elif run.settings.ask_when_clear:
        _ask_person(run, questions, f"{event}: the planner has last questions.")
    else:
        state.unasked = list(dict.fromkeys(state.unasked + questions))
        undecided = " ".join(questions)
        state.advance("plan", f"{event}: clear enough to plan. The planner will decide: {undecided}")


def answer(run: Run, reply: Field) -> None:
    state = run.state
    answers = replies.read_answers(reply, state.open_questions)
    state.answers.update(answers)
    next_step: Step = "plan" if state.is_clear else "clarify"
    state.advance(next_step, f"The person answered {', '.join(answers)}.")


def plan(run: Run, reply: Field) -> None:
    """A new plan replaces the sprints that have not begun.

    One that was under way is marked as abandoned, and keeps its number and its folder.
    """
    state = run.state
    spec, goals = replies.read_plan(reply)
    state.sprints = [sprint for sprint in state.sprints if sprint.items]
    new_sprints = []
    for number, (title, goal) in enumerate(goals, len(state.sprints) + 1):
        new_sprints.append(Sprint(number, title, goal))
    if state.sprints:
        _abandon(state.sprint, successor=new_sprints[0])
    state.sprints += new_sprints

    run.trail.back_up("spec.md", version=state.plans)
    run.trail.stage("spec.md", spec + "\n")
    state.plans += 1
    titles = "; ".join(f"sprint {sprint.number}, {sprint.title}" for sprint in new_sprints)
    state.advance("contract", f"Plan {state.plans}: {titles}.")


def contract(run: Run, reply: Field) -> None:
    sprint = run.state.sprint
    _set_contract(run, replies.read_items(reply.record("items")["items"]))
    if not sprint.start_snapshot:
        record_start(run.trail, sprint)
    items = ", ".join(sprint.items)
    patterns = ", ".join(sprint.patterns) or "none"
    event = f"Sprint {sprint.number} has its contract: {items}. Patterns: {patterns}."
    run.state.advance("gate", event)


def gate(run: Run, reply: Field) -> None:
    sprint = run.state.sprint
    files, blocked = replies.read_work(reply, run.trail.project)
    sprint.files = sorted({*sprint.files, *files})
    if blocked:
        event = f"{_round_title(sprint)}: HALT, the generator needs the person: {blocked}"
        run.state.advance("resume", event, "HALT")
        return
    results = run_gate(run.settings, run.trail.project)
    sprint.gate_report = format_report(results, run.settings)
    failed = [result.name for result in results if result.failure]
    if failed:
        _fail_gate(run, ", ".join(failed))
    else:
        _pass_gate(run)


def evaluate(run: Run, reply: Field) -> None:
    sprint = run.state.sprint
    title = _round_title(sprint)
    evaluation = replies.read_evaluation(reply, sprint.items)
    score = scoring.score(evaluation, run.settings)
    earlier = [Fraction(quality) for quality in sprint.scores]
    last_unbounded = Fraction(sprint.unbounded) if sprint.unbounded else None
    decision = scoring.decide(score, earlier, sprint.stalls, run.settings, last_unbounded)

    sprint.rounds += 1
    sprint.scores.append(str(score.quality))
    sprint.quality = show(score.quality)
    sprint.unbounded = str(score.unbounded)
    sprint.gaps = evaluation.contract_gaps
    if decision.stalled:
        sprint.stalls += 1

    log = pages.eval_log(sprint, evaluation, score, decision, run.settings)
    run.trail.stage(f"{sprint.folder}/eval-log-r{sprint.rounds}.md", log)
    if decision.verdict != "PASS":
        run.trail.stage(sprint.feedback_page, pages.feedback(sprint, evaluation))
    sprint.gate_report = ""

    result = f"{decision.verdict} at quality {sprint.quality}"
    result += f" with {evaluation.items_met} of {len(evaluation.checks)} items met"
    next_step = _apply_verdict(run, decision.verdict)
    run.state.advance(next_step, f"{title}: {result}: {decision.reason}.", decision.verdict)


def revise(run: Run, reply: Field) -> None:
    sprint = run.state.sprint
    fields = reply.record("items", "reason")
    items = replies.read_items(fields["items"])
    dropped = [key for key in sprint.items if key not in items]
    if dropped and not sprint.may_drop_items:
        raise Refusal(
            f"The revision drops {', '.join(dropped)}.",
            "Give the whole contract. The planner may add and reword items; only the person can have one dropped.",
        )
    reason = fields["reason"].line()
    sprint.revisions.append(pages.revision(sprint, items, reason))
    sprint.gaps = []
    sprint.may_drop_items = False
    _set_contract(run, items)
    run.state.advance("gate", f"Sprint {sprint.number}, revision {len(sprint.revisions)}: {reason}")


def resume(run: Run, reply: Field) -> None:
    """Go on as the person chose. The limits on rounds, stalls and gate retries start again."""
    state, sprint = run.state, run.state.sprint
    choice, note = replies.read_choice(reply)
    if note:
        state.notes.append(f"In sprint {sprint.number}, choosing to {choice}: {note}")
        event = f"The person chose to {choice}: {note}"
    elif choice == "revise":
        raise Refusal("The reply has no note.", "Ask the person what is to change in the contract.")
    else:
        event = f"The person chose to {choice}."
    sprint.scores = []
    sprint.stalls = 0
    sprint.gate_failures = 0
    sprint.may_drop_items = choice == "revise"
    step_by_choice: dict[str, Step] = {
        "retry": _first_step_of_retry(sprint),
        "revise": "revise",
        "replan": "clarify",
    }
    state.advance(step_by_choice[choice], event)


def _ask_person(run: Run, questions: list[str], event: str) -> None:
    state = run.state
    for question in questions:
        state.questions[f"Q{len(state.questions) + 1}"] = question
    state.advance("answer", event)


def _abandon(sprint: Sprint, successor: Sprint) -> None:
    """The sprint's code stays in the project and has not passed, so its successor is judged on it too."""
    sprint.status = "abandoned"
    successor.files = list(sprint.files)
    successor.start_snapshot = sprint.start_snapshot
    successor.start_commit = sprint.start_commit


def _set_contract(run: Run, items: dict[str, str]) -> None:
    sprint = run.state.sprint
    sprint.items = items
    work = "\n".join([sprint.title, sprint.goal, *items.values()])
    sprint.patterns = run.conventions.choose(work)
    page = f"{sprint.folder}/contract.md"
    run.trail.back_up(page, version=len(sprint.revisions))
    run.trail.stage(page, pages.contract(sprint))


def _round_title(sprint: Sprint) -> str:
    return f"Sprint {sprint.number}, round {sprint.rounds + 1}"


def _pass_gate(run: Run) -> None:
    sprint = run.state.sprint
    sprint.gate_failures = 0
    changes = find_changes(run.trail, sprint)
    sprint.files = sorted({*sprint.files, *changes.files})
    run.trail.stage(sprint.diff_page, changes.text + "\n")
    result = "passed" if run.settings.commands else "was NOT RUN; the settings waive it"
    run.state.advance("evaluate", f"{_round_title(sprint)}: the gate {result}.")


def _fail_gate(run: Run, failed_commands: str) -> None:
    sprint, retries = run.state.sprint, run.settings.retries
    title = _round_title(sprint)
    sprint.gate_failures += 1
    page = f"{sprint.folder}/gate-r{sprint.rounds + 1}.md"
    run.trail.stage(page, f"# {title}: last failed gate\n\n{sprint.gate_report}\n")
    failure = f"the gate failed ({failed_commands})"
    if sprint.gate_failures > retries:
        event = f"{title}: HALT, {failure} and its {retries} retries are used."
        run.state.advance("resume", event, "HALT")
    else:
        run.state.advance("gate", f"{title}: {failure}; retry {sprint.gate_failures} of {retries}.")


def _apply_verdict(run: Run, verdict: scoring.Verdict) -> Step:
    """Record what the verdict means for the run, and return the next step."""
    state = run.state
    if verdict == "PASS":
        state.sprint.status = "passed"
        has_more_sprints = state.sprints[-1].status == "open"
        return "contract" if has_more_sprints else "done"
    if verdict == "RETRY":
        return _first_step_of_retry(state.sprint)
    if verdict == "PIVOT" and state.auto_replans < run.settings.auto_replans:
        state.auto_replans += 1
        return "plan"
    return "resume"


def _first_step_of_retry(sprint: Sprint) -> Step:
    return "revise" if sprint.gaps else "gate"


TRANSITIONS: dict[str, Callable[[Run, Field], None]] = {
    "clarify": clarify,
    "answer": answer,
    "plan": plan,
    "contract": contract,
    "gate": gate,
    "evaluate": evaluate,
    "revise": revise,
    "resume": resume,
}
