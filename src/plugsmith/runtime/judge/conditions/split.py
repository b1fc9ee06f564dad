"""Sorts the commands and files of a call into those that a guard's conditions exempt and the rest.

A condition's keys are `repository`, `branch` and `target`.
"""

from __future__ import annotations

from ..event import Event
from .parts import parts_of
from .values import EARLIER_SWITCH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...rules import GuardRule
    from ..verdict import Objection
    from .parts import CallPart
    from .values import ConditionValue

    Condition = dict[str, list[str]]  # for each key, the patterns of which one must fit


class SplitCall:
    def __init__(self, event: Event, guard: GuardRule) -> None:
        self._event = event
        self._only = guard["conditions"]["only"]
        self._unless = guard["conditions"]["unless"]
        keys = [key for condition in self._only + self._unless for key in condition]
        self._keys = list(dict.fromkeys(keys))
        parts = parts_of(event)
        guarded = self._guarded_among(parts)
        self.guarded = [part for part in parts if part in guarded]
        self.exempt = [part for part in parts if part not in guarded]

    @property
    def applies_to_call(self) -> bool:
        """Whether the guard applies to the call as a whole.

        Commands such as `cd` and `echo` count only if the call has no others.
        """
        if any(map(self._is_relevant, self.guarded)):
            return True
        return bool(self.guarded) and not any(map(self._is_relevant, self.exempt))

    def event_with_only(self, parts: list[CallPart]) -> Event:
        """Return the event as if the call had only these parts."""
        commands = [part.command for part in parts if part.command and not part.access]
        accesses = [part.access for part in parts if part.access]
        event = Event(self._event.call, self._event.plugin)
        event.narrow(self._event.script, commands, accesses)
        return event

    def explain(self, objection: Objection) -> str:
        """Write a sentence for each key, on the value that made the guard apply."""
        parts = self._parts_meant_by(objection)
        sentences = []
        for key in self._keys:
            values = [value for part in parts for value in part.values_of(key)]
            decisive = [value for value in values if self._makes_guard_apply(key, value)]
            if decisive:
                clearest = min(decisive, key=lambda value: value.vague)
                sentences.append(_sentence(key, clearest, latest=values[-1]))
        return " ".join(sentences)

    def _guarded_among(self, parts: list[CallPart]) -> set[CallPart]:
        guarded = set(filter(self._applies_to, parts))
        # `rm ../app/file` acts where the file is, and not only where the shell is.
        changers = {part.command for part in guarded if part.is_changed_file}
        commands = [part for part in parts if part.access is None]
        return guarded | {part for part in commands if part.command in changers}

    def _parts_meant_by(self, objection: Objection) -> list[CallPart]:
        """Return the guarded parts of whose words the objection quotes the most."""
        quoted = set(objection.reason.replace(": ", " ").replace("`", " ").split())

        def words_quoted(part: CallPart) -> int:
            return len(quoted.intersection(part.command.words)) if part.command else 0

        parts = list(filter(self._is_relevant, self.guarded)) or self.guarded
        most = max(map(words_quoted, parts))
        return [part for part in parts if words_quoted(part) == most]

    def _is_relevant(self, part: CallPart) -> bool:
        return all(map(part.is_relevant_to, self._keys))

    def _applies_to(self, part: CallPart) -> bool:
        """What cannot be determined may meet an `only`, and never meets an `unless`."""
        if self._only and not any(_may_hold(condition, part) for condition in self._only):
            return False
        return not any(_surely_holds(condition, part) for condition in self._unless)

    def _makes_guard_apply(self, key: str, value: ConditionValue) -> bool:
        if any(key in condition for condition in self._only):
            return value.vague or any(_fits(key, value, condition) for condition in self._only)
        return not any(_fits(key, value, condition) for condition in self._unless)


def _fits(key: str, value: ConditionValue, condition: Condition) -> bool:
    return value.fits(condition.get(key, []), any_case=key != "branch")


def _may_hold(condition: Condition, part: CallPart) -> bool:
    return all(_may_fit(key, part.values_of(key), condition) for key in condition)


def _may_fit(key: str, values: list[ConditionValue], condition: Condition) -> bool:
    return any(value.vague or _fits(key, value, condition) for value in values)


def _surely_holds(condition: Condition, part: CallPart) -> bool:
    return all(_fits(key, value, condition) for key in condition for value in part.values_of(key))


def _sentence(key: str, value: ConditionValue, latest: ConditionValue) -> str:
    """Say what the value is. `latest` is the last that the call may have switched to."""
    if not value.names:
        sentence = f"The {key} cannot be determined: {value.source}."
        if key == "target":
            sentence += " If it is meant for another, name that in the command's own options."
        return sentence
    if value.source.startswith("$"):  # a variable may hold a secret, so it is not quoted
        return f"The {key} comes from {value.source}."
    sentence = f"The {key} is {value.names[0][:100]}, from {value.source}."
    if value.source != latest.source and latest.source.startswith(EARLIER_SWITCH):
        sentence += " A switch counts only with && after it, since it may fail."
    return sentence
