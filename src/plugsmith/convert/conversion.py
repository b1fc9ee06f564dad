"""What a conversion has made so far."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from plugsmith.errors import UserError, shown
from plugsmith.host.source import BOM, read_json
from plugsmith.spec.base import Problem
from plugsmith.spec.wiring import Wiring
from plugsmith.sync.files import File


@dataclass
class Conversion:
    """`files` are by their paths in the plugin, which are their paths below `.claude/`."""

    project: Path
    plugin: str
    files: dict[str, File] = field(default_factory=dict)
    size: int = 0  # of the files, in bytes
    parts: dict[str, list[dict[str, Any]]] = field(default_factory=dict)  # by their key in plugin.yaml
    left: list[str] = field(default_factory=list)  # what did not move, and why
    to_check: list[str] = field(default_factory=list)  # what moved, and may need a hand

    def add(self, key: str, part: dict[str, Any], origin: str) -> bool:
        """Take the part if the spec accepts it, and otherwise list it with the spec's reason."""
        try:
            Wiring.model_validate({key: [part]})
        except ValidationError as invalid:
            error = invalid.errors()[0]
            cause = error.get("ctx", {}).get("error")
            reason = cause.what if isinstance(cause, Problem) else f"{error['loc'][-1]}: {error['msg']}."
            self.left.append(f"{origin}: {reason}")
            return False
        self.parts.setdefault(key, []).append(part)
        return True

    def free_name(self, wanted: str) -> str:
        """A name for a guard or a hook that no other has."""
        base = re.sub(r"[^a-z0-9]+", "-", re.sub(r"(?<=[a-z])(?=[A-Z])", "-", wanted).lower()).strip("-")[:50] or "hook"
        taken = {part["name"] for key in ("guards", "hooks") for part in self.parts.get(key, [])}
        return next(name for number in range(1, 10**6) if (name := f"{base}-{number}".removesuffix("-1")) not in taken)

    def read_settings(self, relative: str) -> dict[str, Any]:
        """The object in a JSON file of the project, or nothing if the file is missing or empty."""
        path = self.project / relative
        file = read_json(path)
        if not file.source.unreadable and not file.source.text.removeprefix(BOM).strip():
            return {}
        fix = "Mend the file, then run the command again."
        if file.parse_error:
            line, _ = file.source.position(file.parse_error.offset)
            raise UserError(f"{file.parse_error.what}.", where=f"{shown(path)}:{line}", fix=fix)
        if not isinstance(file.top.value, dict):
            raise UserError(f"{file.source.unreadable or 'must hold a JSON object'}.", where=shown(path), fix=fix)
        return dict(file.top.value)
