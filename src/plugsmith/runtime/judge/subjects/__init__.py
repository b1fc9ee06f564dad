"""A module for each kind of guard, whose `check(event, guard)` yields the guard's objections.

A guard's subject is what it looks at: a command, a path, a URL and so on. Start reading at tool.py,
which is the simplest.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, Protocol

    from ..event import Event
    from ..verdict import Objection

    class SubjectModule(Protocol):
        def check(self, event: Event, guard: Any) -> Iterable[Objection]: ...


def load(kind: str) -> SubjectModule:
    """Import a subject's module. `importlib` would slow the hook's start."""
    module: SubjectModule = __import__(kind, globals(), level=1)
    return module
