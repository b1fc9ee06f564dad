"""What guards find in a call, and what follows from it.

A preset reports a `Hit`, which becomes an `Objection`. Other guards raise objections directly.
An objection and its guard's action together make a `Verdict`.
"""

from __future__ import annotations

ACTIONS = ("block", "ask", "warn", "log")  # strongest first
UNSURE_ADVICE = "The call's text does not settle it: write names out in full, or let the person decide."
_LONGEST_SUBJECT = 120


class Hit:
    """A call has matched a rule of a preset."""

    def __init__(self, rule: str, subject: str, sure: bool = True, *, instead: str = "") -> None:
        self.rule = rule  # its id
        self.subject = subject  # the file or command that matched
        self.sure = sure  # false if that depends on something that the call's text does not show
        self.instead = instead  # advice for a situation in which the rule's own would not work


class Objection:
    """A guard's reason to stop a call."""

    def __init__(
        self,
        reason: str,
        *,
        sure: bool = True,
        rule: str = "",
        instead: str = "",
        at_most: str = "block",
    ) -> None:
        self.reason = reason
        self.sure = sure  # if it is not, the strongest action that may follow is ask
        self.rule = rule  # the id of a preset's rule
        self.instead = instead  # advice for the model, unless the guard has a message of its own
        self.at_most = at_most  # the strongest action that may follow, whatever the guard's own is


class Verdict:
    """What one guard does about a call."""

    def __init__(self, guard: str, rule: str, action: str, reason: str) -> None:
        self.guard = guard
        self.rule = rule  # the id of a preset's rule, or else the guard's name
        self.action = action
        self.reason = reason  # for the model; it may quote the call

    def __repr__(self) -> str:
        return f"Verdict({self.guard!r}, {self.rule!r}, {self.action!r}, {self.reason!r})"


def plain_objection(subject: str, sure: bool = True) -> Objection:
    """Say that the subject is guarded, for a guard that has no reasons of its own."""
    verb = "is" if sure else "may be"
    return Objection(f"{shorten_subject(subject)} {verb} guarded.", sure=sure)


def objection_with_action(action: str, reason: str) -> Objection:
    """Object with the action that a guard's own code chose, up to the guard's `action`."""
    reason = reason.strip()
    if not reason:
        return Objection("", instead="It gave no reason.", at_most=action)
    return Objection(reason, at_most=action)


def without_password(word: str) -> str:
    """Hide the login in a URL, as in `postgres://***@db/app`, and what follows `password=`."""
    scheme, _, rest = word.partition("://")
    if "@" in rest:
        word = f"{scheme}://***@{rest.rpartition('@')[2]}"
    start = word.lower().find("password=")
    if start < 0:
        return word
    return word[: start + len("password=")] + "***"


def shorten_subject(subject: str) -> str:
    """Make a command or a path into one short line, without a URL's login or a `password=` value."""
    line = " ".join(map(without_password, subject[:4000].split()))
    if len(line) <= _LONGEST_SUBJECT:
        return line
    return line[: _LONGEST_SUBJECT - 1] + "…"
