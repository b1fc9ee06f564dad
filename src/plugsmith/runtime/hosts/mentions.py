"""Finds the files that Claude Code attaches to a prompt because it mentions them with an `@`."""

from __future__ import annotations

# Beside white space, a mention may follow a byte order mark or Japanese punctuation.
_BEFORE_MENTION = tuple("\ufeff。、？！")  # noqa: RUF001


def mentioned_files(prompt: str) -> list[str]:
    """`@path`, `@path#L1-5` and `@"a path"` attach a file. `file=@path` and `me@host` do not."""
    paths = []
    before, *pieces = (" " + prompt).split("@")
    for piece in pieces:
        starts_word = before[-1:].isspace() or before.endswith(_BEFORE_MENTION)
        if starts_word and piece[:1].strip():
            paths += _paths_at_start(piece)
        before = piece
    return list(dict.fromkeys(paths))


def _paths_at_start(text: str) -> list[str]:
    if text.startswith('"'):
        quoted = text[1:].partition('"')[0]
        return [quoted.partition("#")[0]]
    word = text.split(None, 1)[0].partition("#")[0]
    return [path for path in (word, _up_to_last_letter(word)) if path]


def _up_to_last_letter(path: str) -> str:
    """The host ends a path at its last ASCII letter or digit: `@.env를` and `@.env,` attach .env."""
    end = len(path)
    while end and not (path[end - 1].isascii() and path[end - 1].isalnum()):
        end -= 1
    return path[:end]
