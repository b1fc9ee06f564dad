"""Reads and writes a run's trail: the folder .ai/specs/DOMAIN/NAME, with its state and its pages."""

from __future__ import annotations

import os
import re
import unicodedata
from pathlib import Path

from .refusal import Refusal
from .state import State, dump_state, parse_state
from .text import read_text

SPECS = ".ai/specs"
STATE = "state.json"
BRIEF = "brief.md"
REPLY = "reply.json"
REQUIREMENT = "requirement.md"

_NAME = r"\w(?:[\w.-]{0,62}\w)?"  # up to 64 characters, with no dot or hyphen at either end
_MAX_PAGE_BYTES = 50_000_000  # our own pages join several inputs, each within its own limit


class Trail:
    """Changes are collected with `stage`, and nothing reaches the disk before `commit`."""

    def __init__(self, project: Path, name: str) -> None:
        # The folder's path, as a shell completes it, also names the run.
        bare_name = name.removeprefix(f"{SPECS}/").removesuffix("/")
        self.name = unicodedata.normalize("NFC", bare_name)
        if not re.fullmatch(f"{_NAME}/{_NAME}", self.name):
            raise Refusal(
                f"{name!r:.140} cannot name a run.",
                "Write DOMAIN/NAME, such as billing/refunds: each up to 64 letters, digits and hyphens.",
            )
        self.project = project
        self.folder = project / SPECS / self.name
        self._staged: dict[str, str] = {}
        self._loaded_state: str | None = None
        self.path(STATE)  # refuses at once if the folder is a link to somewhere else

    def path(self, page: str) -> Path:
        path = self.folder / page
        specs = Path(os.path.realpath(self.project), SPECS)
        if not Path(os.path.realpath(path)).is_relative_to(specs):
            fix = "Have the person remove the link."
            raise Refusal(f"A symbolic link leads {path} out of {SPECS}.", fix)
        return path

    def has(self, page: str) -> bool:
        return page in self._staged or self.path(page).exists()

    def read(self, page: str) -> str:
        if page in self._staged:
            return self._staged[page]
        fix = "Have the person restore it from version control."
        return read_text(self.path(page), fix, _MAX_PAGE_BYTES)

    def stage(self, page: str, text: str) -> None:
        self._staged[page] = text

    def back_up(self, page: str, version: int) -> None:
        """Copy a page that is about to be replaced, with any edits that a person made in it."""
        copy = page.replace(".md", f"-v{version}.md")
        # An interrupted step may have made the copy already.
        if self.has(page) and not self.has(copy):
            self.stage(copy, self.read(page))

    def load(self) -> State:
        if not self.has(STATE):
            runs = ", ".join(run_names(self.project)) or "none"
            fix = f"Use `start`. Runs here: {runs}."
            raise Refusal(f"There is no run {self.name} in {self.project}.", fix)
        self._loaded_state = self.read(STATE)
        return parse_state(self._loaded_state, str(self.path(STATE)))

    def commit(self, state: State) -> None:
        """Write the staged pages, and the state last, so that an interrupted step can be repeated."""
        state_on_disk = self.read(STATE) if self.has(STATE) else None
        if state_on_disk != self._loaded_state:
            fix = f"Run `next {self.name}`."
            raise Refusal(f"Another command has moved {self.name} on meanwhile.", fix)
        pages = {**self._staged, STATE: dump_state(state)}
        # `path` may refuse, so all paths are found before the first file is written.
        files = {self.path(page): text for page, text in pages.items()}
        for path, text in files.items():
            _write_atomically(path, text)


def run_names(project: Path) -> list[str]:
    specs = project / SPECS
    return sorted(path.parent.relative_to(specs).as_posix() for path in specs.glob(f"*/*/{STATE}"))


def _write_atomically(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("wb") as file:
            file.write(text.encode(errors="replace"))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
