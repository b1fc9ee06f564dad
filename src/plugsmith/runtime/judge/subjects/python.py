"""Guards that their author wrote in Python."""

from __future__ import annotations

from ...run.python_guard import consult
from ..verdict import Objection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...rules import GuardRule
    from ..event import Event

    class PythonRule(GuardRule):
        file: str


def check(event: Event, guard: PythonRule) -> Iterator[Objection]:
    reason = consult(event, guard["name"], guard["file"])
    if reason is not None:
        reason = reason.strip()
        yield Objection(reason, instead="" if reason else "It gave no reason.")
