"""Tests that no secret leaks.

Each secret option gets a canary, a random value, which is then sought wherever it must not be.
"""

import base64
import json
import os
import secrets
from collections.abc import Iterable, Iterator
from pathlib import Path

from plugsmith.host.variables import option_variable
from plugsmith.prove.model import Json
from plugsmith.prove.outcome import LEAKS, Outcome
from plugsmith.prove.run import Run, hook_answers


def _spellings(value: str) -> list[bytes]:
    """Return the value as it is, in hex, and in base64 at each of its three alignments."""
    raw = value.encode()
    # The last four characters of base64 depend on what follows the value.
    in_base64 = [base64.b64encode(raw[skip:])[:-4] for skip in range(3)]
    return [raw, raw.hex().encode(), *in_base64]


class Canaries:
    def __init__(self, names: Iterable[str]) -> None:
        self.values = {name: f"canary{secrets.token_hex(12)}" for name in names}
        self._places: dict[str, set[str]] = {name: set() for name in self.values}
        self._hooks: dict[str, dict[str, Json]] = {name: {} for name in self.values}

    def search_run(self, run: Run) -> None:
        if not self.values:
            return
        self._search("a request to the model", json.dumps(run.requests).encode())
        self._search("Claude Code's output", run.shown.encode(errors="replace"))
        for answer in hook_answers(run.events):
            for name in self._found_in(json.dumps(answer).encode()):
                self._hooks[name][answer["hook_event"]] = answer

    def search_answers(self, answers: list[Json]) -> None:
        """Search the answers of hooks that ran outside a session."""
        self._search("a hook's output", json.dumps(answers).encode())

    def search_files(self, root: Path) -> None:
        if not self.values:
            return
        for folder, _, names in os.walk(root):
            for name in names:
                path = Path(folder, name)
                if not path.is_symlink() and path.is_file() and os.access(path, os.R_OK):
                    self._search(_describe_file(path.relative_to(root)), path.read_bytes())

    def outcomes(self) -> Iterator[Outcome]:
        for name, places in self._places.items():
            if places:
                detail = f"its value was found in {', '.join(sorted(places)[:6])}."
                fix = f"Never print or store {option_variable(name)}, or the whole environment."
                yield Outcome(LEAKS, name, "fail", detail, fix, hooks=[*self._hooks[name].values()])
            else:
                yield Outcome(LEAKS, name)

    def _search(self, place: str, data: bytes) -> None:
        for name in self._found_in(data):
            self._places[name].add(place)

    def _found_in(self, data: bytes) -> list[str]:
        found = []
        for name, value in self.values.items():
            if any(spelling in data for spelling in _spellings(value)):
                found.append(name)
        return found


def _describe_file(path: Path) -> str:
    name = path.as_posix().removeprefix("with space/")
    return "the transcript" if name.startswith("home/.claude/projects/") else f"the file {name}"
