"""A guard's `only` and `unless`, which are judged for each command and each file of a call."""

from __future__ import annotations

from ...shell.limits import TooLarge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from ...rules import GuardRule
    from ..event import Event
    from ..verdict import Objection

# These guards are cheap to ask, and judge a call by its commands and files. Any other takes the call as a whole.
_BY_PARTS = ("command", "paths", "content", "preset")


def objections_where_it_applies(
    event: Event, guard: GuardRule, check: Callable[[Event, GuardRule], Iterable[Objection]]
) -> list[Objection]:
    """The guard's objections, without those to what its conditions exempt."""
    by_parts = guard["kind"] in _BY_PARTS
    found = list(check(event, guard)) if by_parts else []
    if by_parts and not found:  # the usual call ends here, before any setting is read
        return []
    from .split import Split

    split = Split(event, guard)
    if not by_parts:
        found = list(check(event, guard)) if split.applies_to_call else []
    elif not split.guarded:
        return []
    elif split.exempt:
        # An objection that neither half draws alone comes from the two together, and it stands.
        excused = {_identity(each) for each in check(split.narrowed(split.exempt), guard)}
        together = [each for each in found if _identity(each) not in excused]
        found = [*check(split.narrowed(split.guarded), guard), *together]
    firsts: dict[tuple[str, bool], Objection] = {}  # a verdict quotes no other
    for objection in found:
        firsts.setdefault((objection.rule, objection.sure), objection)
    for objection in firsts.values():
        objection.reason = f"{objection.reason} {split.why(objection)}".strip()
    return list(firsts.values())


def applies_to_call(event: Event, guard: GuardRule) -> bool:
    from .split import Split

    try:
        return Split(event, guard).applies_to_call
    except TooLarge:
        return True


def _identity(objection: Objection) -> tuple[str, str]:
    return objection.rule, objection.reason
