"""`plugin.lock`: what was written, so that our output can be told from the user's edits."""

import json
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from plugsmith.errors import UserError, shown
from plugsmith.layout import LOCK
from plugsmith.spec.base import InsidePath, Name, Problem
from plugsmith.sync.files import read

FORMAT = 1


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
    template: Pin | None = None
    recipe: Name | None = None
    release: Release | None = None
    rollout: str | None = None  # the digest of the plugin's section in its marketplace's README
    own_files: list[InsidePath] = Field(default_factory=list)  # the plugin's files that its wiring names
    managed: dict[InsidePath, str] = Field(default_factory=dict)
    seeded: dict[InsidePath, str] = Field(default_factory=dict)
    shared: dict[InsidePath, list[Written]] = Field(default_factory=dict)

    def dump(self) -> bytes:
        data = {"format": self.format, **self.model_dump(mode="json", exclude_defaults=True)}
        return (json.dumps(data, indent=2, ensure_ascii=False) + "\n").encode()


def read_lock(root: Path) -> Lock | None:
    content, name = read(root / LOCK), shown(root / LOCK)
    if content is None:
        return None
    fix = "Restore it from git (either side of a merge conflict will do), then run plugin-sync."
    try:
        data = json.loads(content)
        if isinstance(data, dict) and isinstance(data.get("format"), int) and data["format"] > FORMAT:
            what = f"format {data['format']} is from a newer plugsmith; this one reads {FORMAT}. Nothing was changed."
            raise UserError(what, where=name, fix="Upgrade plugsmith.")
        return Lock.model_validate(data)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        cause = error.get("ctx", {}).get("error")
        what = cause.what if isinstance(cause, Problem) else f"is damaged at {'.'.join(map(str, error['loc']))}."
        raise UserError(what, where=name, fix=fix) from None
    except (ValueError, RecursionError) as error:
        raise UserError("is not valid JSON.", where=f"{name}:{getattr(error, 'lineno', 1)}", fix=fix) from None
