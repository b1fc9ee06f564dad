"""One line of the report."""

from dataclasses import dataclass, field
from typing import Literal

from plugsmith.prove.model import Json

# A note is something that could not be proven, or that deserves a look. Only a failure fails the command.
Status = Literal["pass", "fail", "note"]
LOADS, SCENARIOS, CLOSED, PATHS, LEAKS = "Loads", "Scenarios", "Fails closed", "Both skill paths", "No secret leaks"
CHECKOUTS, VARIATIONS = "Worktrees and subfolders", "Variations"
ASK_CHECK = "plugin-check names the cause."

_ECHO = "\n\nThe hook's output was: "  # from here on, Claude Code repeats a rejected answer and prints its whole schema


@dataclass(frozen=True)
class Outcome:
    group: str
    name: str
    status: Status = "pass"
    detail: str = ""  # what was expected and what was seen
    fix: str = ""
    where: str = ""
    remark: str = ""  # shown after the name, which stays the same whatever the result
    hooks: list[Json] = field(default_factory=list)  # the answers of the hooks that ran
    cells: dict[str, str] = field(default_factory=dict)  # a row of the table of hook by failure


def hook_output(answer: Json) -> str:
    """A hook's own words, under a line that says how it ended."""
    ended = f"exit {answer['exit_code']}" if "exit_code" in answer else answer.get("outcome")  # Codex gives no status
    if answer.get("outcome") == "cancelled":
        ended = "timed out"
    said = {stream: answer[stream] for stream in ("stdout", "stderr") if answer.get(stream)}
    lines = [f"  {stream}: {text.partition(_ECHO)[0].strip():.2000}" for stream, text in said.items()]
    return "\n".join([f"hook {answer['hook_name']}, {ended}", *lines])
