"""Guards on a tool by its name. Only calls of the guard's `tools` get this far."""

from __future__ import annotations

from ...patterns import fullmatch
from ..verdict import plain_objection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...rules import GuardRule
    from ..event import Event
    from ..verdict import Objection

    class ToolRule(GuardRule):
        exceptions: list[str]


def check(event: Event, guard: ToolRule) -> Iterator[Objection]:
    tool = event.call.acts_as
    if not any(fullmatch(pattern, tool) for pattern in guard["exceptions"]):
        yield plain_objection(f"The tool {tool}")
