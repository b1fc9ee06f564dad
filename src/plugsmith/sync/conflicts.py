"""Reads and edits files in which git has left the markers of a merge conflict.

A "side" is the whole file as it would be if every conflict were resolved for one branch.
"""

import re
from collections.abc import Callable

_HUNK = re.compile(
    rb"""
    ^<{7} (?:[ ].*)? \r?\n  (?P<ours>(?s:.*?))
    (?: ^\|{7} (?:[ ].*)? \r?\n  (?s:.*?) )?  # the common ancestor, in git's diff3 style
    ^={7} \r?\n  (?P<theirs>(?s:.*?))
    ^>{7} .*\n?
    """,
    re.MULTILINE | re.VERBOSE,
)


def conflict_sides(content: bytes) -> tuple[bytes, bytes] | None:
    """Return our side and theirs, or None if the file has no conflict."""
    if b"\n=======" not in content or b"\n>>>>>>>" not in content:
        return None
    ours, count = _HUNK.subn(rb"\g<ours>", content)
    if not count:
        return None
    return ours, _HUNK.sub(rb"\g<theirs>", content)


def all_sides(content: bytes) -> tuple[bytes, ...]:
    """Return both sides of a file with a conflict, or else just the file."""
    return conflict_sides(content) or (content,)


def our_side(content: bytes) -> bytes:
    return all_sides(content)[0]


def edit_sides(content: bytes, edit: Callable[[bytes], bytes]) -> bytes:
    """Make an edit on both sides. If they still differ, the file stays in conflict."""
    sides = conflict_sides(content)
    if not sides:
        return edit(content)
    ours, theirs = map(edit, sides)
    if ours == theirs:
        return ours
    return b"<<<<<<<\n%b\n=======\n%b\n>>>>>>>\n" % (ours.rstrip(b"\n"), theirs.rstrip(b"\n"))
