"""`plugin.lock`: what was written, so that our output can be told from the user's edits."""

import json
import re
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
    source: str
    commit: Annotated[str, Field(pattern=r"^(folder-)?[0-9a-f]{32,64}$")]
    required: dict[str, str] = Field(default_factory=dict)  # a digest of each required part


class Release(_Record):
    """What the plugin held when it got its version."""

    version: str
    digest: str


class Written(_Record):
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
    shared: dict[InsidePath, list[Written]] = Field(default_factory=dict)

    def dump(self) -> bytes:
        data = {"format": FORMAT, "plugsmith": __version__}
        data |= self.model_dump(mode="json", exclude_defaults=True, exclude={"format", "plugsmith"})
        return (json.dumps(data, indent=2, ensure_ascii=False) + "\n").encode()


def read_lock(root: Path) -> Lock | None:
    """None if there is no lock. One with a merge conflict gives what its two sides know together."""
    content = read(root / LOCK)
    if content is None:
        return None
    sides = conflict_sides(content)
    if sides is None:
        return parse_lock(content, root)
    ours, theirs = (parse_lock(side, root) for side in sides)
    shared = {path: ours.shared.get(path, []) + theirs.shared.get(path, []) for path in ours.shared | theirs.shared}
    both = {
        # With no pin, the template's latest commit is taken, which is at least as new as either side's.
        "template": ours.template if ours.template == theirs.template else None,
        "own_files": sorted({*ours.own_files, *theirs.own_files}),
        "managed": theirs.managed | ours.managed,
        "seeded": theirs.seeded | ours.seeded,
        "shared": shared,
    }
    return ours.model_copy(update=both)


def parse_lock(content: bytes, root: Path) -> Lock:
    name = shown(root / LOCK)
    fix = "Restore it from git, or delete it. Then run plugin-sync."
    try:
        data = json.loads(content)
        if isinstance(data, dict):
            _refuse_newer(data, name)
        return Lock.model_validate(data)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        cause = error.get("ctx", {}).get("error")
        what = cause.what if isinstance(cause, Problem) else f"is damaged at {'.'.join(map(str, error['loc']))}."
        raise UserError(what, where=name, fix=fix) from None
    except (ValueError, RecursionError) as error:
        raise UserError("is not valid JSON.", where=f"{name}:{getattr(error, 'lineno', 1)}", fix=fix) from None


def _refuse_newer(data: dict[str, object], name: str) -> None:
    """Going on would put an older runtime back."""
    writer, format = str(data.get("plugsmith", "0")), data.get("format")
    if _release_numbers(writer) > _release_numbers(__version__):
        what = f"was written by the newer plugsmith {writer:.40}, and this is {__version__}. Nothing was changed."
        raise NewerLock(what, where=name, fix=f"Upgrade plugsmith to {writer:.40} or later.")
    if isinstance(format, int) and format > FORMAT:
        what = f"format {format} is from a newer plugsmith; this one reads {FORMAT}. Nothing was changed."
        raise NewerLock(what, where=name, fix="Upgrade plugsmith.")


def _release_numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)[:3]]
