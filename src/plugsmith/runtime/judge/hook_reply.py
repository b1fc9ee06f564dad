"""Turns the reply of a guard's script or policy server into an objection.

Both answer as a PreToolUse hook of Claude Code does.
"""

from __future__ import annotations

from ..errors import Failure
from .verdict import objection_with_action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from ..hosts.guard_script import Reply
    from .event import Event
    from .verdict import Objection


def objections_in_reply(event: Event, guard_name: str, ask: Callable[[], Reply]) -> Iterator[Objection]:
    """Get the reply from `ask`, and keep what it has to tell the model in the event."""
    try:
        reply = ask()
    except Failure as failure:
        raise Failure(f"the guard {guard_name} failed: {failure}") from None
    if reply.context:
        event.context.append(reply.context)
    if reply.action:
        yield objection_with_action(reply.action, reply.reason)
