"""Collects real shell commands from the Claude Code transcripts that the makers of Entire publish.

The commands are only read, and never run.
"""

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
    """Return the git directory of a copy in our cache. Delete it to get newer transcripts."""
    folder = cache_folder() / "transcripts" / repository
    if not folder.exists():
        url = f"https://github.com/{repository}"
        options = ["--bare", "--single-branch", "--branch", BRANCH]
        subprocess.run(["git", "clone", *options, url, folder], check=True)
    return folder


def calls_in(git_directories: list[Path]) -> list[Call]:
    """Return each call once, although every checkpoint repeats its session from the start."""
    by_id: dict[str, Call] = {}
    for directory in git_directories:
        for transcript in _read_transcripts(directory):
            for call_id, call in _find_calls(transcript):
                by_id.setdefault(call_id, call)
    return list(by_id.values())


def _read_transcripts(directory: Path) -> Iterator[bytes]:
    git = ["git", "--git-dir", str(directory)]
    listing = subprocess.check_output([*git, "ls-tree", "-r", BRANCH], text=True)
    blobs = [line.split()[2] for line in listing.splitlines() if "/full.jsonl" in line]
    for blob in dict.fromkeys(blobs):
        # A snapshot may lack its largest files, which then read as empty.
        yield subprocess.run([*git, "cat-file", "blob", blob], capture_output=True).stdout


def _find_calls(transcript: bytes) -> Iterator[tuple[str, Call]]:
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
        for call_id, command in _find_tool_uses(entry):
            yield call_id, Call(command, entry["cwd"], project, home)


def _find_tool_uses(value: object) -> Iterator[tuple[str, str]]:
    """Yield each Bash call's id and command. A subagent's lie deep inside progress entries."""
    if isinstance(value, list):
        for item in value:
            yield from _find_tool_uses(item)
    elif isinstance(value, dict):
        if value.get("type") != "tool_use":
            yield from _find_tool_uses(list(value.values()))
        elif value.get("name") == "Bash" and "command" in value["input"]:
            yield value["id"], value["input"]["command"]
