"""Expands braces as bash does: `a{b,c}` gives `ab ac`, and `{1..3}` gives `1 2 3`."""

from __future__ import annotations

from .limits import MAX_DEPTH, NESTED_TOO_DEEPLY, TooLarge

MAX_EXPANSION = 200_000  # characters that one word may come to
_LONG_RANGE = 64  # a longer range of numbers is cut down to its two ends


class _Group:
    """A pair of braces in a word, and the texts that take its place."""

    def __init__(self, start: int, end: int, choices: list[str]) -> None:
        self.start = start
        self.end = end
        self.choices = choices


def expand_braces(word: str) -> list[str]:
    if "," not in word and ".." not in word:
        return [word]
    done = []
    pending = [word]
    size = 0
    while pending:
        word = pending.pop()
        size += len(word) + 1
        if size > MAX_EXPANSION:
            raise TooLarge(f"has braces that expand to more than {MAX_EXPANSION:,} characters")
        group = _first_group(word)
        if group:
            before, after = word[: group.start], word[group.end + 1 :]
            pending += [before + choice + after for choice in reversed(group.choices)]
        else:
            done.append(word)
    return done


def _first_group(word: str) -> _Group | None:
    """Find the leftmost pair of braces that expands. In `{a{b,c}}`, that is the inner pair."""
    first: _Group | None = None
    opened: list[list[int]] = []  # for each open brace, its position and those of its commas
    for at, char in enumerate(word):
        if char == "{":
            opened.append([at])
            if len(opened) > MAX_DEPTH:
                raise TooLarge(NESTED_TOO_DEEPLY)
        elif char == "," and opened:
            opened[-1].append(at)
        elif char == "}" and opened:
            cuts = [*opened.pop(), at]
            if first is None or cuts[0] < first.start:
                first = _parse_group(word, cuts) or first
            if first and not opened:
                break
    return first


def _parse_group(word: str, cuts: list[int]) -> _Group | None:
    """Return None for braces that stay as they are.

    `cuts` holds the positions of the braces and their commas.
    """
    choices = [word[start + 1 : end] for start, end in zip(cuts, cuts[1:])]
    if len(choices) == 1:
        choices = _expand_range(choices[0])
    if not choices:
        return None
    return _Group(cuts[0], cuts[-1], choices)


def _expand_range(text: str) -> list[str]:
    ends = text.split("..")
    if len(ends) not in (2, 3) or len(text) > 40 or not text.isascii():
        return []
    if all(end.removeprefix("-").isdigit() for end in ends):
        return _number_range(*ends)
    if all(len(end) == 1 and end.isalpha() for end in ends):
        return [chr(code) for code in _between(ord(ends[0]), ord(ends[1]), 1)]
    return []


def _number_range(first: str, last: str, increment: str = "1") -> list[str]:
    step = abs(int(increment)) or 1
    if abs(int(last) - int(first)) > _LONG_RANGE * step:
        return [first, last]
    padded_widths = [len(end) for end in (first, last) if end.startswith("0")]
    width = max(padded_widths, default=0)
    return [str(number).zfill(width) for number in _between(int(first), int(last), step)]


def _between(first: int, last: int, step: int) -> range:
    if first <= last:
        return range(first, last + 1, step)
    return range(first, last - 1, -step)
