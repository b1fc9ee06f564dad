"""Applies a guard's conditions, `only` and `unless`.

A condition names a repository, a branch or a target. A target is what a command acts on beyond this
machine: a cluster, a cloud account or a database's host. One call may touch several of each, so
conditions are judged for each part of it, which is a command or a file. Start reading at
`objections_where_it_applies()` below, and then split.py.

The parts of a call:      split.py, parts.py, values.py
Repository and branch:    checkouts.py
Targets:                  targets.py, tools.py, stores.py, switches.py, hosts.py
What precedes a command:  environment.py, history.py
"""

from __future__ import annotations

from ...shell.limits import TooLarge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from ...rules import GuardRule
    from ..event import Event
    from ..verdict import Objection
    from .split import SplitCall

    Check = Callable[[Event, GuardRule], Iterable[Objection]]

# These guards are cheap to ask, and can judge some parts of a call. Any other judges it whole.
_BY_PARTS = ("command", "paths", "content", "preset")


def objections_where_it_applies(event: Event, guard: GuardRule, check: Check) -> list[Objection]:
    """Return the guard's objections, without those to the parts that its conditions exempt."""
    if guard["kind"] in _BY_PARTS:
        objections = list(check(event, guard))
        if not objections:  # the usual call ends here, before any setting is read
            return []
        split = _split(event, guard)
        objections = _without_exempt(objections, split, guard, check)
    else:
        split = _split(event, guard)
        if not split.applies_to_call:
            return []
        objections = list(check(event, guard))
    return _with_explanations(objections, split)


def applies_to_call(event: Event, guard: GuardRule) -> bool:
    try:
        return _split(event, guard).applies_to_call
    except TooLarge:
        return True


def _split(event: Event, guard: GuardRule) -> SplitCall:
    from .split import SplitCall

    return SplitCall(event, guard)


def _without_exempt(
    objections: list[Objection],
    split: SplitCall,
    guard: GuardRule,
    check: Check,
) -> list[Objection]:
    if not split.guarded:
        return []
    if not split.exempt:
        return objections
    to_exempt_parts = check(split.event_with_only(split.exempt), guard)
    excused = {(objection.rule, objection.reason) for objection in to_exempt_parts}
    # An objection that neither half draws alone comes from the two together, and it stands.
    remaining = [each for each in objections if (each.rule, each.reason) not in excused]
    return [*check(split.event_with_only(split.guarded), guard), *remaining]


def _with_explanations(objections: list[Objection], split: SplitCall) -> list[Objection]:
    """Say in each objection why the guard applies. Drop those that no verdict would quote."""
    firsts: dict[tuple[str, bool], Objection] = {}
    for objection in objections:
        firsts.setdefault((objection.rule, objection.sure), objection)
    for objection in firsts.values():
        objection.reason = f"{objection.reason} {split.explain(objection)}".strip()
    return list(firsts.values())
