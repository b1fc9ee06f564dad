"""Says who replies at each step, and in what form. The briefs and --help both show these."""

from __future__ import annotations

from dataclasses import dataclass

from .replies import ALWAYS_CRITICAL, KINDS, SEVERITIES, TOPICS


@dataclass(frozen=True)
class Form:
    author: str  # an agent's name, or "person"
    summary: str
    example: str
    notes: str


FORMS = {
    "clarify": Form(
        author="planner",
        summary="rate how clear the requirement is, and ask what is open",
        example="""{
  "clarity": {"goal": 0.9, "constraints": 0.5, "criteria": 0.6},
  "questions": [{"topic": "errors", "question": "Can a refund be undone?"}]
}""",
        notes=(
            "Each clarity is from 0 to 1; criteria are the success criteria. "
            f"A topic is one of: {', '.join(TOPICS)}. Write [] if you have no questions."
        ),
    ),
    "answer": Form(
        author="person",
        summary="answer the planner's questions",
        example='{"answers": {"Q1": "No, never."}}',
        notes="Every open question needs an answer, under its id.",
    ),
    "plan": Form(
        author="planner",
        summary="write the spec, and divide the remaining work into sprints",
        example="""{
  "spec": "# Refunds\\n\\n## Goal\\n...",
  "sprints": [{"title": "Refunds", "goal": "A paid order can be refunded."}]
}""",
        notes=(
            "The spec is a whole Markdown document, as one JSON string. "
            "List only the sprints that are still to do, in order."
        ),
    ),
    "contract": Form(
        author="planner",
        summary="write the sprint's contract",
        example='{"items": [{"id": "C1", "text": "A refund above the price is refused."}]}',
        notes="Each item has an id of its own.",
    ),
    "gate": Form(
        author="generator",
        summary="build the sprint; the script then runs the gate",
        example='{"files": ["src/refund.py"], "blocked": null}',
        notes=(
            "`files` has the path of every file that was created or changed. `blocked` is null, "
            "or says what the person must do before the work can go on, and halts the run."
        ),
    ),
    "evaluate": Form(
        author="evaluator",
        summary="judge the code against the contract",
        example="""{
  "items": [{"id": "C1", "pass": false,
             "evidence": "src/refund.py:12 takes any amount"}],
  "issues": [{"kind": "defect", "severity": "major", "where": "src/refund.py:9",
              "what": "The total is a float.", "fix": "Count in cents."}],
  "weaknesses": [{"severity": "minor", "where": "src/refund.py:3",
                  "what": "The name `do` says nothing.", "fix": "Rename it."}],
  "contract_gaps": ["No item covers a second refund of the same payment."]
}""",
        notes=(
            f"Judge every contract item once. A severity is one of: {', '.join(SEVERITIES)}. "
            f"A kind is one of: {', '.join(KINDS)}; "
            f"{' and '.join(ALWAYS_CRITICAL)} always count as critical. Write [] for none."
        ),
    ),
    "revise": Form(
        author="planner",
        summary="revise the sprint's contract",
        example="""{
  "items": [{"id": "C1", "text": "A refund above the price is refused."},
            {"id": "C2", "text": "Refunds together never exceed the price."}],
  "reason": "Repeated refunds were not covered."
}""",
        notes=(
            "Give the whole contract, and keep the ids of the items that it has now. "
            "An item may be dropped only when the person chose to revise."
        ),
    ),
    "resume": Form(
        author="person",
        summary="say how to go on after HALT or PIVOT",
        example='{"choice": "retry", "note": "Use the ledger module for the totals."}',
        notes=(
            "The choice is retry (more rounds on this contract), revise (change the contract "
            "first) or replan (plan the remaining work again). The note is the person's own "
            "words, if they gave any; revise needs one. No choice accepts the sprint as it is."
        ),
    ),
}
