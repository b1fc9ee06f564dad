"""Reads and writes plugin.lock.

The lock holds a digest of each file and entry that we wrote, so that a later command can tell our
output from the user's edits. `files.py` defines managed, seeded and shared files.
"""

import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from plugsmith import __version__
from plugsmith.errors import UserError, shown
from plugsmith.layout import LOCK
from plugsmith.spec.base import InsidePath, Name, Problem
from plugsmith.sync.conflicts import conflict_sides
from plugsmith.sync.files import read

FORMAT = 2


class NewerLock(UserError):
    """A later release of plugsmith wrote the lock."""


class _Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Pin(_Record):
    """The commit of the team template that the plugin follows."""

    source: str
    commit: Annotated[str, Field(pattern=r"^(folder-)?[0-9a-f]{32,64}$")]
    required: dict[str, str] = Field(default_factory=dict)  # a digest of each required part


class Release(_Record):
    """The version that plugsmith last gave the plugin, and a digest of its content at that time."""

    version: str
    digest: str


class RecordedEntry(_Record):
    """An entry that we put into a shared file."""

    place: tuple[str, ...]
    digest: str
    listed: bool = False


class Lock(_Record):
    format: int = FORMAT
    plugsmith: str | None = None  # the release that wrote it
    template: Pin | None = None
    recipe: Name | None = None
    release: Release | None = None
    rollout: str | None = None  # the digest of the plugin's section in its marketplace's README
    listing: dict[str, str] = Field(default_factory=dict)  # a digest of each value that the catalog repeats
    own_files: list[InsidePath] = Field(default_factory=list)  # the plugin's files that its wiring names
    managed: dict[InsidePath, str] = Field(default_factory=dict)
    seeded: dict[InsidePath, str] = Field(default_factory=dict)
    shared: dict[InsidePath, list[RecordedEntry]] = Field(default_factory=dict)

    def without_seeded(self, paths: Collection[str]) -> "Lock":
        """Forget that these files were seeded, so that they can be written again."""
        seeded = {path: known for path, known in self.seeded.items() if path not in paths}
        return self.model_copy(update={"seeded": seeded})

    def dump(self) -> bytes:
        data = {"format": FORMAT, "plugsmith": __version__}
        data |= self.model_dump(mode="json", exclude_defaults=True, exclude=set(data))
        return (json.dumps(data, indent=2, ensure_ascii=False) + "\n").encode()


def read_lock(root: Path) -> Lock | None:
    """Return None if there is no lock. The two sides of a merge conflict are combined."""
    content = read(root / LOCK)
    if content is None:
        return None
    sides = conflict_sides(content)
    if sides is None:
        return parse_lock(content, root)
    return _combine(parse_lock(sides[0], root), parse_lock(sides[1], root))


def _combine(ours: Lock, theirs: Lock) -> Lock:
    shared = {}
    for path in ours.shared | theirs.shared:
        shared[path] = ours.shared.get(path, []) + theirs.shared.get(path, [])
    # With no pin, the template's latest commit is taken, which is at least as new as either side's.
    pin = ours.template if ours.template == theirs.template else None
    combined = {
        "template": pin,
        "own_files": sorted({*ours.own_files, *theirs.own_files}),
        "managed": theirs.managed | ours.managed,
        "seeded": theirs.seeded | ours.seeded,
        "shared": shared,
    }
    return ours.model_copy(update=combined)


def parse_lock(content: bytes, root: Path) -> Lock:
    name = shown(root / LOCK)
    fix = "Restore it from git, or delete it. Then run plugin-sync."
    try:
        data = json.loads(content)
        if isinstance(data, dict):
            _refuse_newer(data, name)
        return Lock.model_validate(data)
    except ValidationError as invalid:
        raise UserError(_describe_damage(invalid), where=name, fix=fix) from None
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", 1)
        raise UserError("is not valid JSON.", where=f"{name}:{line}", fix=fix) from None


def _describe_damage(invalid: ValidationError) -> str:
    error = invalid.errors()[0]
    cause = error.get("ctx", {}).get("error")
    if isinstance(cause, Problem):
        return cause.what
    place = ".".join(map(str, error["loc"]))
    return f"is damaged at {place}."


def _refuse_newer(data: dict[str, object], name: str) -> None:
    """Refuse the lock of a later release, since a sync would put an older runtime back."""
    writer = str(data.get("plugsmith", "0"))
    if _release_numbers(writer) > _release_numbers(__version__):
        what = f"was written by the newer plugsmith {writer:.40}, and this is {__version__}."
        fix = f"Upgrade plugsmith to {writer:.40} or later."
        raise NewerLock(f"{what} Nothing was changed.", where=name, fix=fix)
    format = data.get("format")
    if isinstance(format, int) and format > FORMAT:
        what = f"format {format} is from a newer plugsmith; this one reads {FORMAT}."
        raise NewerLock(f"{what} Nothing was changed.", where=name, fix="Upgrade plugsmith.")


def _release_numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)[:3]]
