"""Raises a plugin's version, and finds the versions that two merged branches both gave it."""

import re
from pathlib import Path

from plugsmith import jsontext
from plugsmith.errors import UserError, shown
from plugsmith.host.plugin import MANIFEST
from plugsmith.sync.conflicts import conflict_sides, edit_sides
from plugsmith.sync.files import json_text, read
from plugsmith.sync.history import recorded_releases

_LAST_NUMBER = re.compile(r"(?P<start>.*?)(?P<number>\d{1,18})(?:\+.*)?")
_DOTTED = re.compile(
    r"""
    (?P<prefix>v?)
    (?P<numbers>\d{1,18} (?:\.\d{1,18})+)
    (?P<prerelease>-[^+]+)?
    (?:\+.*)?  # build metadata, which is dropped
    """,
    re.VERBOSE,
)
_RAISE_BY_HAND = "Raise the version by hand, or write one such as 1.0.0."


def competing_versions(root: Path) -> list[str]:
    """If both sides of a merge ran plugin-sync --bump, return their versions with the higher last."""
    sides = conflict_sides(read(root / MANIFEST) or b"")
    if not sides:
        return []
    versions = {str(jsontext.object_in(side).get("version")) for side in sides}
    recorded = {release.version for release in recorded_releases(root)}
    if len(versions) < 2 or not versions <= recorded:
        return []
    return sorted(versions, key=_numbers_in)


def _numbers_in(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,18}", version)]


def manifest_with_version(root: Path, version: str) -> str:
    """Return the manifest's text with this version, on both sides if it has a merge conflict."""

    def put(side: bytes) -> bytes:
        return jsontext.put(json_text(side, root / MANIFEST), ("version",), version).encode()

    return edit_sides((root / MANIFEST).read_bytes(), put).decode()


def next_version(root: Path, version: object, level: str = "patch") -> str:
    """A patch raises the last number: 1.2.9 gives 1.2.10, and 2.0.0-rc.1 gives 2.0.0-rc.2."""
    if level != "patch":
        return _next_minor_or_major(root, version, level)
    found = _LAST_NUMBER.fullmatch(version) if isinstance(version, str) else None
    if not found:
        what = f"the version {version} ends in no number to raise."
        raise UserError(what, where=shown(root / MANIFEST), fix=_RAISE_BY_HAND)
    return found["start"] + str(int(found["number"]) + 1)


def _next_minor_or_major(root: Path, version: object, level: str) -> str:
    """A minor bump of 1.2.9 gives 1.3.0, and so does one of the pre-release 1.3.0-rc.1."""
    found = _DOTTED.fullmatch(str(version))
    if not found:
        what = f"the version {version} has no {level} number to raise."
        raise UserError(what, where=shown(root / MANIFEST), fix=_RAISE_BY_HAND)
    numbers = _numbers_in(found["numbers"])
    length = 1 if level == "major" else 2
    kept, zeroed = numbers[:length], numbers[length:]
    if not found["prerelease"] or any(zeroed):
        kept[-1] += 1
    return found["prefix"] + ".".join(map(str, kept + [0] * len(zeroed)))
