"""Brace expansion: `a{b,c}` and `{1..3}`."""

from __future__ import annotations

from .limits import MAX_DEPTH, TooLarge

MAX_EXPANSION = 200_000  # characters that one word may come to
_LONG_RANGE = 64  # of a longer range of numbers, the two ends stand for all


def expand_braces(word: str) -> list[str]:
    if "," not in word and ".." not in word:
        return [word]
    done, pending, size = [], [word], 0
    while pending:
        word = pending.pop()
        size += len(word) + 1
        if size > MAX_EXPANSION:
            raise TooLarge(f"has braces that expand to more than {MAX_EXPANSION:,} characters")
        if found := _first_group(word):
            start, end, choices = found
            pending += [word[:start] + choice + word[end + 1 :] for choice in reversed(choices)]
        else:
            done.append(word)
    return done


def _first_group(word: str) -> tuple[int, int, list[str]] | None:
    """The leftmost pair of braces that expands, and its choices."""
    first = None
    opened: list[list[int]] = []  # for each open brace, its position and those of its commas
    for at, char in enumerate(word):
        if char == "{":
            opened.append([at])
            if len(opened) > MAX_DEPTH:
                raise TooLarge(f"is nested more than {MAX_DEPTH} levels deep")
        elif char == "," and opened:
            opened[-1].append(at)
        elif char == "}" and opened:
            cuts = [*opened.pop(), at]
            pieces = [word[start + 1 : end] for start, end in zip(cuts, cuts[1:])]
            if (first is None or cuts[0] < first[0]) and (choices := pieces if pieces[1:] else _range(pieces[0])):
                first = cuts[0], at, choices
            if first and not opened:
                break
    return first


def _range(text: str) -> list[str]:
    ends = text.split("..")
    if len(ends) not in (2, 3) or len(text) > 40 or not text.isascii():
        return []
    if all(end.removeprefix("-").isdigit() for end in ends):
        first, last = int(ends[0]), int(ends[1])
        step = (abs(int(ends[2])) if ends[2:] else 1) or 1
        if abs(last - first) > _LONG_RANGE * step:
            return ends[:2]
        width = max(len(end) if end.startswith("0") else 0 for end in ends[:2])
        return [str(number).zfill(width) for number in _between(first, last, step)]
    if all(len(end) == 1 and end.isalpha() for end in ends):
        return [chr(code) for code in _between(ord(ends[0]), ord(ends[1]), 1)]
    return []


def _between(first: int, last: int, step: int) -> range:
    return range(first, last + 1, step) if first <= last else range(first, last - 1, -step)
