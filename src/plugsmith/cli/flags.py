"""Values that came from flags, and the flags that all writing commands share."""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import typer

from plugsmith.errors import UserError
from plugsmith.host.discover import nearest_root
from plugsmith.spec.yamlfile import Document, Place

DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and write nothing.")]
Force = Annotated[bool, typer.Option("--force", help="Replace edited managed files, keeping each as a .bak.")]


@dataclass(frozen=True)
class Flags(Document):
    """Names the flag where a file's document names a line. What no flag gave is looked up in `file`."""

    file: Document | None = None
    spellings: dict[str, str] = field(default_factory=dict)

    def where(self, place: Place = ()) -> str:
        key = str(place[0]) if place else ""
        if self.file and key not in self.spellings:
            return self.file.where(place)
        return self.spell(key) if key else ""

    def spell(self, key: str) -> str:
        if self.file and key not in self.spellings:
            return self.file.spell(key)
        return self.spellings.get(key, f"--{key.replace('_', '-')}")


def given(**values: Any) -> dict[str, Any]:
    return {key.rstrip("_"): value for key, value in values.items() if value is not None}


def listed(values: list[str] | None) -> list[str] | None:
    """A list's flag may be repeated, or hold several values with commas. A comma inside brackets is text."""
    if values is None:
        return None
    return [part.strip() for value in values for part in re.findall(r"(?:[^,{(]|[{(][^})]*)+", value) if part.strip()]


def pairs(values: list[str] | None, flag: str) -> dict[str, str] | None:
    """`NAME=VALUE`, or `Name: value` as headers are written."""
    found = [re.fullmatch(r"(\*?[\w.+-]+)(?:=|: *)(.*)", value, re.DOTALL) for value in values or ()]
    if not all(found):
        raise UserError("the value has no name.", where=flag, fix="Write NAME=VALUE.")
    return {each[1]: each[2] for each in found if each} or None


def on_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())


def current_root() -> Path:
    """The plugin or marketplace at or above the working directory."""
    if root := nearest_root(Path.cwd()):
        return root.resolve()
    raise UserError("there is no plugin here or above.", fix="Go to a plugin's folder, or make one with plugin-new.")
