"""Reads a licence as people type it, and proposes an SPDX identifier for one that is unknown."""

import re
from difflib import get_close_matches

from plugsmith.spec.base import Problem

# SPDX has no identifier for "all rights reserved". UNLICENSED is npm's word for it,
# and SPDX's Unlicense, one letter away, means the opposite.
_CLOSED = ("UNLICENSED", "Proprietary")
_IN_A_FILE = "SEE LICENSE IN "
# Only these are proposed for a typo. Any other SPDX identifier is accepted too.
_COMMON = (
    "MIT",
    "Apache-2.0",
    "BSD-3-Clause",
    "BSD-2-Clause",
    "0BSD",
    "ISC",
    "MPL-2.0",
    "EPL-2.0",
    "EUPL-1.2",
    "Zlib",
    "GPL-3.0-only",
    "GPL-2.0-only",
    "AGPL-3.0-only",
    "LGPL-3.0-only",
    "LGPL-2.1-only",
    "BUSL-1.1",
    "BSL-1.0",
    "GPL-3.0-or-later",
    "GPL-2.0-or-later",
    "AGPL-3.0-or-later",
    "LGPL-3.0-or-later",
    "LGPL-2.1-or-later",
    "CC0-1.0",
    "CC-BY-4.0",
    "CC-BY-SA-4.0",
    "CC-BY-NC-4.0",
    *_CLOSED,
)
_OPERATOR = re.compile(r"[(),/]|\s(?:and|or|with)\s", re.IGNORECASE)
_FILLER = re.compile(r"\b(?:the|gnu|licen[cs]e|version)\b|v(?=\d)|only|clause|\.0|\W")
_FIX = (
    "Give an SPDX identifier or expression, such as MIT or `MIT OR Apache-2.0`. "
    "For terms of your own, write LicenseRef-NAME or UNLICENSED."
)


def spelled_license(written: str) -> str:
    """The licence in SPDX's own letter case."""
    written = " ".join(written.split())
    if written.upper().startswith(_IN_A_FILE):
        return _IN_A_FILE + written[len(_IN_A_FILE) :]
    spelled = _canonical(written)
    if spelled:
        return spelled
    names = (name.strip() for name in _OPERATOR.split(written))
    unknown = next((name for name in names if name and not _canonical(name)), written)
    raise Problem(f"{unknown!r:.80} is no licence that SPDX lists.", f"{_proposal(unknown)}{_FIX}")


def _canonical(written: str) -> str:
    """The expression in SPDX's spelling, or "" if it is none."""
    # Its table of licences is slow to import.
    from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

    for word in _CLOSED:
        if written.lower() == word.lower():
            return word
    try:
        return canonicalize_license_expression(written)
    except InvalidLicenseExpression:
        return ""


def _proposal(unknown: str) -> str:
    by_gist = {_gist(name): name for name in _COMMON}
    near = get_close_matches(_gist(unknown[:100]), by_gist, n=1)
    return f"Did you mean {by_gist[near[0]]}? " if near else ""


def _gist(name: str) -> str:
    """`GNU GPL v3` and `GPL-3.0-only` both give `gpl3`."""
    return _FILLER.sub("", name.lower())
