"""Expanded words. What only running could tell stays in a word as `⟦NAME⟧` (a variable) or `⟦program…⟧` (output)."""

from __future__ import annotations

OPEN, CLOSE = "⟦", "⟧"
ITEM = "\x1e"  # follows each item of a PowerShell array, and ends a word as well as a line
_FLAG_HINTS = frozenset(("flag", "opt", "option", "arg", "force", "mode", "switch", "param", "@"))


class Glob(str):
    """A word with a wildcard that the shell will expand."""


def like(model: str, text: str) -> str:
    """`text`, as a glob if `model` is one."""
    return Glob(text) if isinstance(model, Glob) else text


def unknown(name: str) -> str:
    return f"{OPEN}{name}{CLOSE}"


def unknown_output(programs: list[str]) -> str:
    """The output of the last of these programs, each of which was fed by those before it."""
    names = [name if name.replace("-", "").isalnum() else "program" for name in programs]
    return unknown("+".join(list(dict.fromkeys(names))[:8]) + "…")


def is_known(word: str) -> bool:
    return OPEN not in word


def unknowns(word: str) -> list[str]:
    return [piece.partition(CLOSE)[0] for piece in word.split(OPEN)[1:]]


def producers(word: str) -> list[str]:
    """The programs whose output went into the word."""
    return [program for name in unknowns(word) if name.endswith("…") for program in name[:-1].split("+")]


def with_unknowns_as(word: str, stand_in: str) -> str:
    first, *rest = word.split(OPEN)
    return like(word, first + "".join(stand_in + piece.partition(CLOSE)[2] for piece in rest))


def may_be_flag(word: str) -> bool:
    """Whether an unknown word is likely to hold options: `--$X` and `$FLAGS` are, `$BRANCH` is not."""
    if is_known(word):
        return False
    if word.lstrip("-").startswith(OPEN) and word.startswith("-"):
        return True
    name = unknowns(word)[0].lower()
    return word.startswith(OPEN) and any(part.removesuffix("s") in _FLAG_HINTS for part in name.split("_"))
