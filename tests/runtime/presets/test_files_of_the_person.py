"""The preset `delete` asks about a file that the person makes while the session runs."""

import json
import time
from datetime import UTC, datetime

import pytest
from commands import commit, write
from judging import Session

from plugsmith.runtime.disk.file_times import made_at


def now():
    """With a pause on either side, because the clock that stamps files moves in steps."""
    time.sleep(0.02)
    moment = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    time.sleep(0.02)
    return moment


class Agent:
    """Writes a transcript as Claude Code does. Its commands are only text."""

    def __init__(self, folder):
        self.project = folder / "app"
        commit(self.project, {"a.py": "first"})
        self.transcript = folder / "one.jsonl"
        self.session = Session([{"preset": "delete"}], self.project).started_at(now(), self.transcript)
        self.call("Read")

    def call(self, tool, makes=None, result="", transcript=None, **tool_input):
        call_id = f"toolu_{time.monotonic_ns()}"
        self._add(transcript, {"type": "tool_use", "id": call_id, "name": tool, "input": tool_input})
        if makes:
            (self.project / makes).unlink(missing_ok=True)  # an edit replaces the file
            write(self.project / makes, "text")
        self._add(transcript, {"type": "tool_result", "tool_use_id": call_id, "content": result})

    def _add(self, transcript, block):
        with (transcript or self.transcript).open("a") as file:
            print(json.dumps({"timestamp": now(), "message": {"content": [block]}}), file=file)

    def removes(self, *files):
        return [self.session.bash(f"rm {file}") for file in files]


@pytest.fixture
def agent(tmp_path):
    return Agent(tmp_path)


def test_what_is_written_between_calls_is_the_persons(agent):
    agent.call("Bash", makes="built.txt", command="make")
    agent.call("Bash", makes="draft.txt", command="make")
    for name in "notes.md", "a.py", "draft.txt":
        write(agent.project / name, "the person's")
    assert agent.removes("built.txt", "notes.md", "a.py", "draft.txt") == ["allow", "ask", "ask", "ask"]


@pytest.mark.parametrize("tool", ["AskUserQuestion", "Agent", "Write"])
def test_a_tool_does_not_own_what_it_cannot_have_written(agent, tool):
    agent.call(tool, makes="notes.md", file_path=str(agent.project / "other.md"))
    assert agent.removes("notes.md") == ["ask"]


def test_an_edit_does_not_make_the_persons_file_the_agents(agent):
    if made_at(str(write(agent.project / "notes.md", "the person's"))) is None:
        pytest.skip("this disk does not keep the time at which a file was made")
    agent.call("Write", makes="own.md", result="File created successfully", file_path=str(agent.project / "own.md"))
    agent.call("Bash", makes="try.py", command="echo >try.py; cat notes.md")
    for name in "notes.md", "own.md", "try.py":
        agent.call("Edit", makes=name, file_path=str(agent.project / name))
    assert agent.removes("notes.md", "own.md", "try.py") == ["ask", "allow", "allow"]


@pytest.mark.parametrize(
    "call", [{"command": "serve >out.log &"}, {"command": "serve >out.log", "run_in_background": 1}]
)
def test_a_background_command_owns_only_the_files_that_it_names(agent, call):
    agent.call("Bash", **call)
    write(agent.project / "out.log", "served")
    write(agent.project / "notes.md", "the person's")
    assert agent.removes("out.log", "notes.md") == ["allow", "ask"]


def test_a_subagents_calls_count_and_damaged_lines_do_not(agent, tmp_path):
    damaged = '"tool_use\n["tool_use"]\n{"timestamp": "2027-01-01", "message": {"content": [{"type": "tool_use"}]}}\n'
    agent.call("mcp__shots__take", makes="a.png", transcript=write(tmp_path / "one/subagents/agent-1.jsonl", damaged))
    assert agent.removes("a.png") == ["allow"]
