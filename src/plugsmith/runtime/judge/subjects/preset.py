"""Guards made of a built-in set of rules."""

from __future__ import annotations

from .. import presets
from ..verdict import Objection, shortened

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..event import Event
    from ..presets import PresetGuardRule


def check(event: Event, guard: PresetGuardRule) -> Iterator[Objection]:
    preset = presets.load(guard["preset"])
    for hit in preset.check(event, guard):
        if hit.rule in guard["rules_off"]:
            continue
        rule = next(rule for rule in preset.RULES if rule.id == hit.rule)
        subject = shortened(hit.subject)
        if not hit.sure:
            subject += " may fall under this rule"
        instead = hit.instead or rule.instead
        reason = f"{subject}: {rule.reason}"
        yield Objection(reason, sure=hit.sure, rule=rule.id, instead=instead, only_asks=rule.only_asks)
