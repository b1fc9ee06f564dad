"""A run's folder, .ai/specs/DOMAIN/NAME. The only module that writes its pages."""

from __future__ import annotations

import os
import re
import unicodedata
from pathlib import Path

from .refusal import Refusal
from .state import State, dump_state, parse_state
from .text import read_text

SPECS = ".ai/specs"
STATE, BRIEF, REPLY, REQUIREMENT = "state.json", "brief.md", "reply.json", "requirement.md"

_NAME = r"\w(?:[\w.-]{0,62}\w)?"
_MAX_PAGE_BYTES = 50_000_000  # our own pages join several inputs, each within its own limit


class Trail:
    """Pages are staged with `put`, and nothing reaches the disk before `commit`."""

    def __init__(self, project: Path, name: str) -> None:
        self.name = unicodedata.normalize("NFC", name).removeprefix(f"{SPECS}/").removesuffix("/")
        if not re.fullmatch(f"{_NAME}/{_NAME}", self.name):
            fix = "Write DOMAIN/NAME, each of up to 64 letters, digits and hyphens, such as billing/refunds."
            raise Refusal(f"{name!r:.140} cannot name a run.", fix)
        self.project = project
        self.folder = project / SPECS / self.name
        self._staged: dict[str, str] = {}
        self._loaded: str | None = None
        self.path(STATE)

    def path(self, page: str) -> Path:
        path = self.folder / page
        if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(self.project) / Path(SPECS)):
            raise Refusal(f"A symbolic link leads {path} out of {SPECS}.", "Have the person remove the link.")
        return path

    def has(self, page: str) -> bool:
        return page in self._staged or self.path(page).exists()

    def read(self, page: str) -> str:
        if page in self._staged:
            return self._staged[page]
        return read_text(self.path(page), "Have the person restore it from version control.", _MAX_PAGE_BYTES)

    def put(self, page: str, text: str) -> None:
        self._staged[page] = text

    def keep(self, page: str, version: int) -> None:
        """Copy a page that is about to be replaced, with any edits that a person made in it."""
        copy = page.replace(".md", f"-v{version}.md")
        if self.has(page) and not self.has(copy):  # an interrupted step may have made the copy already
            self.put(copy, self.read(page))

    def load(self) -> State:
        if not self.has(STATE):
            runs = ", ".join(run_names(self.project)) or "none"
            raise Refusal(f"There is no run {self.name} in {self.project}.", f"Use `start`. Runs here: {runs}.")
        self._loaded = self.read(STATE)
        return parse_state(self._loaded, str(self.path(STATE)))

    def commit(self, state: State) -> None:
        """The state goes last, so a step that is interrupted has not happened and can be repeated."""
        if (self.read(STATE) if self.has(STATE) else None) != self._loaded:
            raise Refusal(f"Another command has moved {self.name} on meanwhile.", f"Run `next {self.name}`.")
        pages = {self.path(page): text for page, text in {**self._staged, STATE: dump_state(state)}.items()}
        for path, text in pages.items():
            _replace(path, text)


def run_names(project: Path) -> list[str]:
    return sorted(f"{path.parent.parent.name}/{path.parent.name}" for path in (project / SPECS).glob(f"*/*/{STATE}"))


def _replace(path: Path, text: str) -> None:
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
