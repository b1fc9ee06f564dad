"""Guards on a tool by its name. The rule's `tools` have picked the calls already."""

from __future__ import annotations

from ...patterns import fullmatch
from ..verdict import is_guarded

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
        yield is_guarded(f"The tool {tool}")
