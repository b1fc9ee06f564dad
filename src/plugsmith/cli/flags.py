"""Reads values that were given as flags, and declares the flags that all writing commands share."""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import typer

from plugsmith.errors import UserError
from plugsmith.host.discover import nearest_root
from plugsmith.spec.yamlfile import Document, Place
from plugsmith.team.locate import template_around

DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and write nothing.")]
Force = Annotated[bool, typer.Option("--force", help="Replace edited managed files, keeping each as a .bak.")]


# One value of a list with commas. A comma inside brackets, as in `*.{js,ts}`, is text.
_LIST_ITEM = re.compile(
    r"""(?:
        [^,{(]          # an ordinary character
      | [{(] [^})]*     # an opening bracket, and all up to the closing one
    )+""",
    re.VERBOSE,
)
_PAIR = re.compile(r"(?P<name> \*?[\w.+-]+ ) (?: = | :[ ]* ) (?P<value> .* )", re.VERBOSE | re.DOTALL)


@dataclass(frozen=True)
class Flags(Document):
    """Values from flags, laid over an optional `file`.

    An error in a flag's value names that flag. Any other error names a line of the file.
    """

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


def without_none(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def split_commas(values: list[str]) -> list[str]:
    """Flatten the values of a repeated flag: `["a, b", "c"]` gives `["a", "b", "c"]`."""
    items = []
    for value in values:
        items += [item.strip() for item in _LIST_ITEM.findall(value)]
    return [item for item in items if item]


def parse_pairs(values: list[str], flag: str) -> dict[str, str] | None:
    """Read each value as `NAME=VALUE`, or as `Name: value`, which is how headers are written."""
    pairs = {}
    for value in values:
        pair = _PAIR.fullmatch(value)
        if pair is None:
            raise UserError("the value has no name.", where=flag, fix="Write NAME=VALUE.")
        pairs[pair["name"]] = pair["value"]
    return pairs or None


def on_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())


def current_root() -> Path:
    """Find the plugin or marketplace at or above the working directory."""
    template = template_around(Path.cwd())
    if template:
        fix = "Edit its policy.yaml by hand, and commit. Plugins take the change with plugin-sync --upgrade."
        raise UserError("is a team template, and this command changes a plugin.", where=str(template), fix=fix)
    root = nearest_root(Path.cwd())
    if root is None:
        fix = "Go to a plugin's folder, or make one with plugin-new."
        raise UserError("there is no plugin here or above.", fix=fix)
    return root.resolve()
