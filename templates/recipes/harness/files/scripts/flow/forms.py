"""For each step: who replies, and in what form. The briefs and --help both show these."""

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
        "planner",
        "rate how clear the requirement is, and ask what is open",
        """{
  "clarity": {"goal": 0.9, "constraints": 0.5, "criteria": 0.6},
  "questions": [{"topic": "errors", "question": "Can a refund be undone?"}]
}""",
        f"Each clarity is from 0 to 1; criteria are the success criteria. A topic is one of: {', '.join(TOPICS)}.",
    ),
    "answer": Form(
        "person",
        "answer the planner's questions",
        '{"answers": {"Q1": "No, never."}}',
        "Every open question needs an answer, under its id.",
    ),
    "plan": Form(
        "planner",
        "write the spec, and divide the remaining work into sprints",
        """{
  "spec": "# Refunds\\n\\n## Goal\\n...",
  "sprints": [{"title": "Refunds", "goal": "A paid order can be refunded."}]
}""",
        "The spec is a whole Markdown document. List only the sprints that are still to do, in order.",
    ),
    "contract": Form(
        "planner",
        "write the sprint's contract",
        '{"items": [{"id": "C1", "text": "A refund above the price is refused."}]}',
        "Each item has an id of its own.",
    ),
    "gate": Form(
        "generator",
        "build the sprint; the script then runs the gate",
        '{"files": ["src/refund.py"], "blocked": null}',
        "`files` has the path of every file that was created or changed. `blocked` is null, or says what the person "
        "must do before the work can go on, and halts the run.",
    ),
    "evaluate": Form(
        "evaluator",
        "judge the code against the contract",
        """{
  "items": [{"id": "C1", "pass": false,
             "evidence": "src/refund.py:12 takes any amount"}],
  "issues": [{"kind": "defect", "severity": "major", "where": "src/refund.py:9",
              "what": "The total is a float.", "fix": "Count in cents."}],
  "weaknesses": [{"severity": "minor", "where": "src/refund.py:3",
                  "what": "The name `do` says nothing.", "fix": "Rename it."}],
  "contract_gaps": ["No item covers a second refund of the same payment."]
}""",
        f"Judge every contract item once. A severity is one of: {', '.join(SEVERITIES)}. A kind is one of: "
        f"{', '.join(KINDS)}; {' and '.join(ALWAYS_CRITICAL)} always count as critical. Write [] for none.",
    ),
    "revise": Form(
        "planner",
        "revise the sprint's contract",
        """{
  "items": [{"id": "C1", "text": "A refund above the price is refused."},
            {"id": "C2", "text": "Refunds together never exceed the price."}],
  "reason": "Repeated refunds were not covered."
}""",
        "Give the whole contract, and keep the ids. An item may be dropped only when the person chose to revise.",
    ),
    "resume": Form(
        "person",
        "say how to go on after HALT or PIVOT",
        '{"choice": "retry", "note": "Use the ledger module for the totals."}',
        "The choice is retry (more rounds on this contract), revise (change the contract first) or replan (plan the "
        "remaining work again). The note is the person's own words, if they gave any; revise needs one. No choice "
        "accepts the sprint as it is.",
    ),
}
