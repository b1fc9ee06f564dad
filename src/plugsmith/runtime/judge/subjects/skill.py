"""Guards on a skill, whether it is typed or chosen by the model."""

from __future__ import annotations

from ..verdict import plain_objection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...rules import GuardRule
    from ..event import Event
    from ..verdict import Objection

    class SkillRule(GuardRule):
        pattern: str
        exceptions: list[str]


def check(event: Event, guard: SkillRule) -> Iterator[Objection]:
    if any(map(event.is_skill, guard["exceptions"])):
        return
    pattern = guard["pattern"]
    if event.is_skill(pattern):
        yield plain_objection(f"The skill {event.skill}")
    elif not event.call.typed and event.skills.may_be_foreign(event.skill, pattern):
        names_one_skill = "*" not in pattern.partition(":")[2]
        yield plain_objection(f"The skill {event.skill}", sure=names_one_skill)
