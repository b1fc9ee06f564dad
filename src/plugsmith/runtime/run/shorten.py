"""Shortens a long text by cutting out its middle. The beginning and the end usually say the most."""

from __future__ import annotations

MAX_OUTPUT = 8000  # characters of one program's output that reach the model


def shorten(text: str, limit: int = MAX_OUTPUT) -> str:
    if len(text) <= limit:
        return text
    return join_ends(text, text, limit, f"{len(text):,} characters")


def join_ends(head: str, tail: str, limit: int, full_size: str) -> str:
    """Join the start of `head` and the end of `tail`, with a note on what is left out between them."""
    gap = f"\n[output truncated: it was {full_size} long, and its middle is left out]\n"
    kept = max((limit - len(gap)) // 2, 1)
    return head[:kept] + gap + tail[-kept:]


def shorten_to_fit(texts: list[str], limit: int) -> list[str]:
    """Shorten the longest texts until all of them, joined by line breaks, fit into the limit."""
    result = list(texts)
    room = limit + 1  # each text is counted with a line break, which the last does not need
    texts_left = len(texts)
    for index in sorted(range(len(texts)), key=lambda index: len(texts[index])):
        result[index] = shorten(texts[index], room // texts_left - 1)
        room -= len(result[index]) + 1
        texts_left -= 1
    return result
