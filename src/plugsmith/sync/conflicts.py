"""Files in which git has left the markers of a merge conflict."""

import re
from collections.abc import Callable

_HUNK = re.compile(
    rb"^<{7}(?: .*)?\r?\n(?P<ours>(?s:.*?))(?:^\|{7}(?: .*)?\r?\n(?s:.*?))?^={7}\r?\n(?P<theirs>(?s:.*?))^>{7}.*\n?",
    re.MULTILINE,
)


def conflict_sides(content: bytes) -> tuple[bytes, bytes] | None:
    """The file as it would be with our side of every conflict, and with theirs. None if it has no conflict."""
    if b"\n=======" not in content or b"\n>>>>>>>" not in content:
        return None
    ours, count = _HUNK.subn(rb"\g<ours>", content)
    return (ours, _HUNK.sub(rb"\g<theirs>", content)) if count else None


def our_side(content: bytes) -> bytes:
    sides = conflict_sides(content)
    return sides[0] if sides else content


def edit_sides(content: bytes, edit: Callable[[bytes], bytes]) -> bytes:
    """The file with an edit made on both sides. What still differs then stays in conflict."""
    sides = conflict_sides(content)
    if not sides:
        return edit(content)
    ours, theirs = map(edit, sides)
    if ours == theirs:
        return ours
    return b"<<<<<<<\n%b\n=======\n%b\n>>>>>>>\n" % (ours.rstrip(b"\n"), theirs.rstrip(b"\n"))
