"""The shell commands that Claude Code ran for the makers of Entire, who publish their transcripts. Text only."""

import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from plugsmith.cache import cache_folder

REPOSITORIES = ("entireio/cli", "entireio/git-sync", "entireio/entire-graph", "entireio/skills")
BRANCH = "entire/checkpoints/v1"


@dataclass(frozen=True)
class Call:
    command: str
    cwd: str
    project: str  # the folder in which its session started
    home: str


def clone(repository: str) -> Path:
    """The git directory of a copy in plugsmith's cache. Delete it to get newer transcripts."""
    folder = cache_folder() / "transcripts" / repository
    if not folder.exists():
        url = f"https://github.com/{repository}"
        subprocess.run(["git", "clone", "--bare", "--single-branch", "--branch", BRANCH, url, folder], check=True)
    return folder


def calls_in(git_directories: list[Path]) -> list[Call]:
    """Each call once, although every checkpoint repeats its session from the start."""
    by_id: dict[str, Call] = {}
    for directory in git_directories:
        for transcript in _transcripts(directory):
            for call_id, call in _calls(transcript):
                by_id.setdefault(call_id, call)
    return list(by_id.values())


def _transcripts(directory: Path) -> Iterator[bytes]:
    git = ["git", "--git-dir", str(directory)]
    listing = subprocess.run([*git, "ls-tree", "-r", BRANCH], check=True, capture_output=True, text=True).stdout
    blobs = [line.split()[2] for line in listing.splitlines() if "/full.jsonl" in line]
    for blob in dict.fromkeys(blobs):
        # A snapshot may lack its largest files, which then read as empty.
        yield subprocess.run([*git, "cat-file", "blob", blob], capture_output=True).stdout


def _calls(transcript: bytes) -> Iterator[tuple[str, Call]]:
    project = ""
    for line in transcript.splitlines():
        if project and b'"Bash"' not in line:
            continue
        try:
            entry = json.loads(line)
        except ValueError:  # a long transcript is split into files, at any byte
            continue
        if not isinstance(entry, dict) or not entry.get("cwd"):
            continue
        project = project or entry["cwd"]
        home = "/".join(project.split("/")[:3])  # /Users/NAME or /home/NAME
        for call_id, command in _bash_calls(entry):
            yield call_id, Call(command, entry["cwd"], project, home)


def _bash_calls(value: object) -> Iterator[tuple[str, str]]:
    """At any depth, because a subagent's calls lie inside progress entries."""
    if isinstance(value, list):
        for item in value:
            yield from _bash_calls(item)
    elif isinstance(value, dict):
        if value.get("type") != "tool_use":
            yield from _bash_calls(list(value.values()))
        elif value.get("name") == "Bash" and "command" in value["input"]:
            yield value["id"], value["input"]["command"]
