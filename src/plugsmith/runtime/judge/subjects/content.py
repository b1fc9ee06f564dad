"""Guards on text that is about to be written."""

from __future__ import annotations

from ...disk.path_patterns import covers
from ...patterns import search
from ...shell.access import WRITE
from ..verdict import plain_objection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...rules import GuardRule
    from ..event import Event
    from ..verdict import Objection

    class ContentRule(GuardRule):
        pattern: str
        exceptions: list[str]


def check(event: Event, guard: ContentRule) -> Iterator[Objection]:
    if not event.content:
        return
    texts = {event.content, _normalise(event.content)}
    found = any(search(guard["pattern"], text, by_line=True) for text in texts)
    if found and not _writes_only_to(guard["exceptions"], event):
        # Neither the match nor the pattern is quoted, because either may be a secret.
        yield plain_objection("Some of the text to be written")


def _normalise(text: str) -> str:
    """Give the text plain line ends and composed letters, as the guard's author would type it."""
    text = text.replace("\r\n", "\n")
    if text.isascii():
        return text
    from unicodedata import normalize

    return normalize("NFC", text)


def _writes_only_to(patterns: list[str], event: Event) -> bool:
    writes = [access for access in event.local_accesses if access.mode == WRITE]
    paths = [path for access in writes for path in event.spellings(access)]
    return bool(paths) and all(covers(patterns, path, event.places) for path in paths)
