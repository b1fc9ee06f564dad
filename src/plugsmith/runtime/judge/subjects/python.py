"""Guards that their author wrote in Python."""

from __future__ import annotations

from ...run.python_guard import consult
from ..verdict import objection_with_action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...rules import GuardRule
    from ..event import Event
    from ..verdict import Objection

    class PythonRule(GuardRule):
        file: str


def check(event: Event, guard: PythonRule) -> Iterator[Objection]:
    choice = consult(event, guard["name"], guard["file"])
    if choice:
        yield objection_with_action(*choice)
