"""A repository, branch or target that a part of a call may have, and how that is known."""

from __future__ import annotations

from ...disk.globs import matches

EARLIER_SWITCH = "a switch earlier in the call"


class ConditionValue:
    def __init__(self, names: list[str], source: str, *, vague: bool = False) -> None:
        self.names = names  # all of these mean the same value; there is none if it is not known
        self.source = source  # where it comes from, or why it is not known
        # A vague value, such as an IP address, can fit a pattern but cannot rule one out.
        self.vague = vague or not names

    def fits(self, patterns: list[str], *, any_case: bool) -> bool:
        names = self.names
        if any_case:
            names = [name.lower() for name in names]
            patterns = [pattern.lower() for pattern in patterns]
        return any(matches(pattern, name) for pattern in patterns for name in names)


def undetermined(why: str) -> list[ConditionValue]:
    """Return the possible values where nothing is known, with the reason to tell the model."""
    return [ConditionValue([], why)]
