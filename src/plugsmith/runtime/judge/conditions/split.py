"""Sorts the parts of a call into those that a guard's conditions exempt, and the rest."""

from __future__ import annotations

from ..event import Event
from .parts import parts_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...rules import GuardRule
    from ..verdict import Objection
    from .parts import Part
    from .values import ConditionValue

    Condition = dict[str, list[str]]  # for each key that must hold, the patterns of which one must fit

_ADVICE = {
    "target": " If it is meant for another, name that in the command's own options.",
    "repository": "",
    "branch": "",
}


class Split:
    def __init__(self, event: Event, guard: GuardRule) -> None:
        self._event = event
        self._only = guard["conditions"]["only"]
        self._unless = guard["conditions"]["unless"]
        self.keys = list(dict.fromkeys(key for condition in self._only + self._unless for key in condition))
        parts = parts_of(event)
        inside = {part for part in parts if self._applies_to(part)}
        # `rm ../app/file` acts where the file is, and not only where the shell is.
        reaching = {part.command for part in inside if part.is_changed_file}
        inside |= {part for part in parts if part.access is None and part.command in reaching}
        self.guarded = [part for part in parts if part in inside]
        self.exempt = [part for part in parts if part not in inside]

    @property
    def applies_to_call(self) -> bool:
        """For a guard that takes the call as a whole. `cd`, `echo` and their like count only if nothing else does."""
        if any(map(self._tells, self.guarded)):
            return True
        return bool(self.guarded) and not any(map(self._tells, self.exempt))

    def narrowed(self, parts: list[Part]) -> Event:
        """The event as if the call had only these parts."""
        event = Event(self._event.call, self._event.plugin)
        event.narrow(
            self._event.script,
            [part.command for part in parts if part.command and not part.access],
            [part.access for part in parts if part.access],
        )
        return event

    def why(self, objection: Objection) -> str:
        """A sentence for each key, on the value that made the guard apply."""
        quoted = set(objection.reason.replace(": ", " ").replace("`", " ").split())
        telling = list(filter(self._tells, self.guarded)) or self.guarded
        # The objection is about the commands of which it quotes the most.
        shared = {part: len(quoted.intersection(part.command.words if part.command else ())) for part in telling}
        most = max(shared.values())
        parts = [part for part in telling if shared[part] == most]
        sentences = []
        for key in self.keys:
            found = [each for part in parts for each in part.values_of(key)]
            decisive = [each for each in found if self._counts_against(key, each)]
            if decisive:
                sentences.append(_sentence(key, min(decisive, key=lambda each: each.vague), found))
        return " ".join(sentences)

    def _tells(self, part: Part) -> bool:
        return all(map(part.is_relevant_to, self.keys))

    def _applies_to(self, part: Part) -> bool:
        """What cannot be determined may meet an `only`, and never meets an `unless`."""
        if self._only and not any(_may_hold(condition, part) for condition in self._only):
            return False
        return not any(_surely_holds(condition, part) for condition in self._unless)

    def _counts_against(self, key: str, found: ConditionValue) -> bool:
        if any(key in condition for condition in self._only):
            return found.vague or any(_fits(key, found, condition) for condition in self._only)
        return not any(_fits(key, found, condition) for condition in self._unless)


def _fits(key: str, found: ConditionValue, condition: Condition) -> bool:
    return found.fits(condition.get(key, []), any_case=key != "branch")


def _may_hold(condition: Condition, part: Part) -> bool:
    return all(any(each.vague or _fits(key, each, condition) for each in part.values_of(key)) for key in condition)


def _surely_holds(condition: Condition, part: Part) -> bool:
    return all(_fits(key, each, condition) for key in condition for each in part.values_of(key))


def _sentence(key: str, found: ConditionValue, others: list[ConditionValue]) -> str:
    if not found.names:
        return f"The {key} cannot be determined: {found.source}.{_ADVICE[key]}"
    if found.source.startswith("$"):  # a variable may hold anything, so its value stays out of messages
        return f"The {key} comes from {found.source}."
    sentence = f"The {key} is {found.names[0][:100]}, from {found.source}."
    if found.source != others[-1].source and others[-1].source.startswith("a switch"):
        sentence += " A switch counts only with && after it, since it may fail."
    return sentence
