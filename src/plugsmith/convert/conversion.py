"""The result of converting a project's set-up into a plugin. The other modules of this package fill it in."""

import re
from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from plugsmith.spec.base import Problem
from plugsmith.spec.wiring import Wiring
from plugsmith.sync.files import File


class CannotMove(Exception):
    """A hook or a server cannot go into the plugin. The message says why, as a sentence."""


@dataclass
class Conversion:
    project: Path
    plugin: str  # its name
    files: dict[str, File] = field(default_factory=dict)  # by their path in the plugin
    size: int = 0  # of the files, in bytes
    parts: dict[str, list[dict[str, Any]]] = field(default_factory=dict)  # by their key in plugin.yaml
    not_moved: list[str] = field(default_factory=list)  # each item with the reason
    to_check: list[str] = field(default_factory=list)  # what moved, but may need a change by hand
    cleanup: list[str] = field(default_factory=list)  # what to change in the project once the plugin is installed
    staying_hooks: list[dict[str, Any]] = field(default_factory=list)  # the entries that could not move

    def add_part(self, key: str, part: dict[str, Any]) -> None:
        """Add an entry under a key of plugin.yaml, or raise `CannotMove` if it would not be valid there."""
        try:
            Wiring.model_validate({key: [part]})
        except ValidationError as invalid:
            error = invalid.errors()[0]
            cause = error.get("ctx", {}).get("error")
            if isinstance(cause, Problem):
                raise CannotMove(cause.what) from None
            raise CannotMove(f"{error['loc'][-1]}: {error['msg']}.") from None
        self.parts.setdefault(key, []).append(part)

    def has_path(self, path: str) -> bool:
        """Whether the plugin has this file, or a file in this folder."""
        return path in self.files or any(each.startswith(f"{path}/") for each in self.files)

    def new_hook_name(self, text: str) -> str:
        """Turn `PreToolUse` or `no_touch` into `pre-tool-use` or `no-touch`, with a number if that is taken."""
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", text).lower()
        name = re.sub(r"[^a-z0-9]+", "-", words)[:50].strip("-")
        others = self.parts.get("guards", []) + self.parts.get("hooks", [])
        return unused_name(name or "hook", {part["name"] for part in others}, "-")


def unused_name(name: str, taken: Container[str], separator: str) -> str:
    """Return the name itself, or else the name with the lowest number from 2 that is free."""
    candidate = name
    number = 1
    while candidate in taken:
        number += 1
        candidate = f"{name}{separator}{number}"
    return candidate
