"""Each secret is given a canary for a value, which is then sought wherever a secret must not be."""

import base64
import json
import os
import secrets
from collections.abc import Iterable, Iterator
from pathlib import Path

from plugsmith.prove.model import Json
from plugsmith.prove.outcome import LEAKS, Outcome
from plugsmith.prove.run import Run, hook_answers


def _spellings(value: str) -> list[bytes]:
    """The value itself, which URL-encoding leaves alone; in hex; and in base64 at each of its three alignments."""
    raw = value.encode()
    return [raw, raw.hex().encode(), *(base64.b64encode(raw[skip:])[:-4] for skip in range(3))]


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
        """Of hooks that were started without the host."""
        self._search("a hook's output", json.dumps(answers).encode())

    def search_files(self, root: Path) -> None:
        for folder, _, names in os.walk(root) if self.values else ():
            for path in (Path(folder, name) for name in names):
                if not path.is_symlink() and path.is_file() and os.access(path, os.R_OK):
                    place = path.relative_to(root).as_posix().removeprefix("with space/")
                    is_transcript = place.startswith("home/.claude/projects/")
                    self._search("the transcript" if is_transcript else f"the file {place}", path.read_bytes())

    def outcomes(self) -> Iterator[Outcome]:
        for name, places in self._places.items():
            if places:
                detail = f"its value was found in {', '.join(sorted(places)[:6])}."
                fix = f"Never print or store CLAUDE_PLUGIN_OPTION_{name.upper()}, or the whole environment."
                yield Outcome(LEAKS, name, "fail", detail, fix, hooks=[*self._hooks[name].values()])
            else:
                yield Outcome(LEAKS, name)

    def _search(self, place: str, data: bytes) -> None:
        for name in self._found_in(data):
            self._places[name].add(place)

    def _found_in(self, data: bytes) -> list[str]:
        return [name for name, value in self.values.items() if any(form in data for form in _spellings(value))]
