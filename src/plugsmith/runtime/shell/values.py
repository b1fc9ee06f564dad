"""Marks what is special about an expanded word: its wildcards, and its unknown parts.

Some values are known only when the command runs. Such an unknown stays in the word as a
placeholder: `⟦NAME⟧` for a variable, and `⟦curl…⟧` for the output of a program.
"""

from __future__ import annotations

PLACEHOLDER_START, PLACEHOLDER_END = "⟦", "⟧"
# This follows each item of a PowerShell array, and ends a word as well as a line.
ARRAY_ITEM_END = "\x1e"
_FLAG_HINTS = frozenset(("flag", "opt", "option", "arg", "force", "mode", "switch", "param", "@"))
_SUBCOMMAND_HINTS = frozenset(("action", "cmd", "command", "subcommand", "op", "operation", "verb", "task", "@"))


class Glob(str):
    """A word with a wildcard that the shell will expand."""


class WindowsGlob(Glob):
    """A wildcard that PowerShell or cmd expands. It ignores case, and matches a leading dot."""

    is_windows = True


def keep_glob(original: str, text: str) -> str:
    """Return `text`, marked as a `Glob` if `original` is one. String operations lose that mark."""
    if isinstance(original, Glob):
        return type(original)(text)
    return text


def glob_if_starred(text: str) -> str:
    """Turn a line of output into a word.

    A `*` in it stands for the files that an earlier command listed.
    """
    return Glob(text) if "*" in text else text


def first_word(words: list[str]) -> str:
    """Return the first of the words, or an empty string if there are none."""
    return words[0] if words else ""


def unknown(name: str) -> str:
    """Return the placeholder for a variable whose value is not known."""
    return f"{PLACEHOLDER_START}{name}{PLACEHOLDER_END}"


def unknown_output(programs: list[str], number: int = 1) -> str:
    """Return a placeholder for the output of a pipeline, such as `⟦curl+base64…⟧`.

    `number` tells apart different calls of the same programs.
    """
    names = [name if name.replace("-", "").isalnum() else "program" for name in programs]
    distinct_names = list(dict.fromkeys(names))
    ending = "…" if number == 1 else f"#{number}…"
    return unknown("+".join(distinct_names[:8]) + ending)


def is_known(word: str) -> bool:
    """Whether the word holds no placeholder."""
    return PLACEHOLDER_START not in word


def unknowns(word: str) -> list[str]:
    """Return the names of the placeholders in the word."""
    return [piece.partition(PLACEHOLDER_END)[0] for piece in word.split(PLACEHOLDER_START)[1:]]


def producers(word: str) -> list[str]:
    """Return the programs whose output went into the word."""
    programs = []
    for name in unknowns(word):
        if name.endswith("…"):
            programs += name.removesuffix("…").partition("#")[0].split("+")
    return programs


def with_unknowns_as(word: str, replacement: str) -> str:
    """Return the word with each placeholder replaced."""
    first, *pieces = word.split(PLACEHOLDER_START)
    known_parts = [first, *(piece.partition(PLACEHOLDER_END)[2] for piece in pieces)]
    return keep_glob(word, replacement.join(known_parts))


def may_be_flag(word: str) -> bool:
    """Whether an unknown word likely holds options: `--$X` and `$FLAGS` do, `$BRANCH` does not."""
    if is_known(word):
        return False
    if word.lstrip("-").startswith(PLACEHOLDER_START) and word.startswith("-"):
        return True
    if not word.startswith(PLACEHOLDER_START):
        return False
    return _is_named_like(word, _FLAG_HINTS)


def may_be_subcommand(word: str) -> bool:
    """Whether an unknown word is likely a verb: `$ACTION` and `delete-$KIND` are, `$FILE` is not."""
    if is_known(word):
        return False
    return not word.startswith(PLACEHOLDER_START) or _is_named_like(word, _SUBCOMMAND_HINTS)


def _is_named_like(word: str, hints: frozenset[str]) -> bool:
    name = unknowns(word)[0].lower()
    return any(part.removesuffix("s") in hints for part in name.split("_"))
