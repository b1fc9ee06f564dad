"""An outcome is the result of one test, and one line of the report."""

from dataclasses import dataclass, field, replace
from typing import Literal

from plugsmith.prove.model import Json

# A note is for what could not be proven, or deserves a look. It does not fail the command.
Status = Literal["pass", "fail", "note"]

# The groups of tests, which are the report's headings.
LOADS = "Loads"
SCENARIOS = "Scenarios"
VARIATIONS = "Variations"
CHECKOUTS = "Worktrees and subfolders"
PATHS = "Both skill paths"
CLOSED = "Fails closed"
LEAKS = "No secret leaks"

ASK_CHECK = "plugin-check names the cause."

# After these words, Claude Code repeats a rejected answer and prints its whole schema.
_START_OF_ECHO = "\n\nThe hook's output was: "


@dataclass(frozen=True)
class Outcome:
    group: str
    name: str
    status: Status = "pass"
    detail: str = ""  # what was expected and what was seen
    fix: str = ""
    where: str = ""
    remark: str = ""  # is shown after the name, so that the name never depends on the result
    hooks: list[Json] = field(default_factory=list)  # the answers of the hooks that ran
    cells: dict[str, str] = field(default_factory=dict)  # a row of the "Fails closed" table

    def failed(self, detail: str, fix: str = "") -> "Outcome":
        return replace(self, status="fail", detail=detail, fix=fix)

    def noted(self, detail: str, fix: str = "") -> "Outcome":
        return replace(self, status="note", detail=detail, fix=fix)

    def with_hooks(self, answers: list[Json]) -> "Outcome":
        return replace(self, hooks=answers)


def has_keyword(keyword: str, *names: str) -> bool:
    """Return whether `-k KEYWORD` selects a test with this group, name and file."""
    return keyword.casefold() in " ".join(names).casefold()


def hook_output(answer: Json) -> str:
    """Format what a hook printed, under a line that says how it ended."""
    if answer.get("outcome") == "cancelled":
        ending = "timed out"
    elif "exit_code" in answer:
        ending = f"exit {answer['exit_code']}"
    else:  # Codex reports no exit status
        ending = str(answer.get("outcome"))
    lines = [f"hook {answer['hook_name']}, {ending}"]
    for stream in "stdout", "stderr":
        if answer.get(stream):
            text = answer[stream].partition(_START_OF_ECHO)[0].strip()
            lines.append(f"  {stream}: {text:.2000}")
    return "\n".join(lines)
