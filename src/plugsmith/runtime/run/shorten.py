"""Cutting the middle out of a program's output. The beginning and the end usually say the most."""

from __future__ import annotations

MAX_OUTPUT = 8000  # characters of one program's output that reach the model


def join_ends(head: str, tail: str, room: int, full_size: str) -> str:
    gap = f"\n[output truncated: it was {full_size} long, and its middle is left out]\n"
    keep = max((room - len(gap)) // 2, 1)
    return head[:keep] + gap + tail[-keep:]


def share(texts: list[str], room: int) -> list[str]:
    """The texts, with the longest shortened until all of them fit into the room, each on its own line."""
    shared = list(texts)
    shortest_first = sorted(range(len(texts)), key=lambda at: len(texts[at]))
    for done, at in enumerate(shortest_first):
        portion = room // (len(texts) - done) - 1
        if len(texts[at]) > portion:
            shared[at] = join_ends(texts[at], texts[at], portion, f"{len(texts[at]):,} characters")
        room -= len(shared[at]) + 1
    return shared
