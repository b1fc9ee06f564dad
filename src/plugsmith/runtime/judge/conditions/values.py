"""What was found out about a call's repository, branch or target."""

from __future__ import annotations

from ...disk.globs import matches


class ConditionValue:
    """One value, by each of its `names`. It has none if it cannot be determined, and then `source` says why.

    A `vague` value, such as a workspace that was never chosen, can fit a pattern and cannot rule one out.
    """

    def __init__(self, names: list[str], source: str, *, vague: bool = False) -> None:
        self.names = names
        self.source = source
        self.vague = vague or not names

    def fits(self, patterns: list[str], *, any_case: bool) -> bool:
        if any_case:
            return any(matches(pattern.lower(), name.lower()) for pattern in patterns for name in self.names)
        return any(matches(pattern, name) for pattern in patterns for name in self.names)


def undetermined(why: str) -> list[ConditionValue]:
    return [ConditionValue([], why)]
