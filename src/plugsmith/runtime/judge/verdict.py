"""What guards find, and what follows from it."""

from __future__ import annotations

ACTIONS = ("block", "ask", "warn")  # strongest first


class Hit:
    """A call matched a rule. It is not `sure` when the text alone cannot settle that. `subject` is what matched."""

    def __init__(self, rule: str, subject: str, sure: bool = True) -> None:
        self.rule = rule
        self.subject = subject
        self.sure = sure


class Verdict:
    """`rule` is a preset's rule id, or else the guard's name. `reason` is for the model, and may quote the call."""

    def __init__(self, guard: str, rule: str, action: str, reason: str) -> None:
        self.guard = guard
        self.rule = rule
        self.action = action
        self.reason = reason

    def __repr__(self) -> str:
        return f"Verdict({self.guard!r}, {self.rule!r}, {self.action!r}, {self.reason!r})"
