"""What guards find, and what follows from it."""

from __future__ import annotations

ACTIONS = ("block", "ask", "warn", "log")  # strongest first
_LONGEST_SUBJECT = 120


class Hit:
    """A call matched a rule. `subject` is what matched. It is not `sure` when the text alone cannot settle that."""

    def __init__(self, rule: str, subject: str, sure: bool = True, *, instead: str = "") -> None:
        self.rule = rule
        self.subject = subject
        self.sure = sure
        self.instead = instead  # advice for a situation in which the rule's own would not work


class Objection:
    """What a guard's subject says against a call. `instead` is advice, which the guard's own message replaces."""

    def __init__(
        self, reason: str, *, sure: bool = True, rule: str = "", instead: str = "", at_most: str = "block"
    ) -> None:
        self.reason = reason
        self.sure = sure
        self.rule = rule
        self.instead = instead
        self.at_most = at_most  # the strongest action that may follow, whatever the guard's own is


class Verdict:
    """`rule` is a preset's rule id, or else the guard's name. `reason` is for the model, and may quote the call."""

    def __init__(self, guard: str, rule: str, action: str, reason: str) -> None:
        self.guard = guard
        self.rule = rule
        self.action = action
        self.reason = reason

    def __repr__(self) -> str:
        return f"Verdict({self.guard!r}, {self.rule!r}, {self.action!r}, {self.reason!r})"


def is_guarded(subject: str, sure: bool = True) -> Objection:
    """The plain objection, for a guard that has no reasons of its own."""
    verb = "is" if sure else "may be"
    return Objection(f"{shortened(subject)} {verb} guarded.", sure=sure)


def chosen(action: str, reason: str) -> Objection:
    """The objection of a guard's own code, which chooses an action for each call. The guard's `action` is its limit."""
    reason = reason.strip()
    instead = "" if reason else "It gave no reason."
    return Objection(reason, instead=instead, at_most=action)


def without_password(word: str) -> str:
    """`postgres://***@db/app` for a URL with a user or a password, and likewise for `password=…`."""
    scheme, _, rest = word.partition("://")
    if "@" in rest:
        word = f"{scheme}://***@{rest.rpartition('@')[2]}"
    at = word.lower().find("password=")
    return word if at < 0 else f"{word[: at + len('password=')]}***"


def shortened(subject: str) -> str:
    line = " ".join(map(without_password, subject[:4000].split()))
    if len(line) <= _LONGEST_SUBJECT:
        return line
    return line[: _LONGEST_SUBJECT - 1] + "…"
