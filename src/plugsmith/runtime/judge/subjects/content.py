"""Guards on text that is about to be written."""

from __future__ import annotations

from ...disk.path_patterns import covers
from ...patterns import search
from ...shell.access import WRITE
from ..verdict import is_guarded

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
    found = any(search(guard["pattern"], text, by_line=True) for text in _spellings(event.content))
    if found and not _writes_only_to(guard["exceptions"], event):
        # Neither the match nor the pattern is quoted, because either may be a secret.
        yield is_guarded("Some of the text to be written")


def _spellings(text: str) -> set[str]:
    """The text as it is, and with plain line ends and composed letters."""
    plain = text.replace("\r\n", "\n")
    if not plain.isascii():
        from unicodedata import normalize

        plain = normalize("NFC", plain)
    return {text, plain}


def _writes_only_to(patterns: list[str], event: Event) -> bool:
    writes = [access for access in event.local_accesses if access.mode == WRITE]
    paths = [path for access in writes for path in event.spellings(access)]
    return bool(paths) and all(covers(patterns, path, event.places) for path in paths)
