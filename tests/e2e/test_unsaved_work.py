"""On the real host, the agent may delete its own files, and is asked about older ones."""

import shutil
import time

import pytest
from commands import commit, write_tree

from plugsmith.prove.model import Call

TOOLS = ["Bash", "Write", "Read", "Edit", "Agent"]
QUESTION = "this deletes work that git cannot bring back"


@pytest.fixture
def project(host):
    commit(host.project, {"README.md": "text"})
    return write_tree(host.project, {"plan.md": "draft"})


@pytest.fixture
def plugin(make_plugin):
    return make_plugin({"guards": ["delete"]})


def bash(command):
    return Call("Bash", {"command": command})


def untracked(project):
    return sorted({path.name for path in project.glob("*.md")} - {"README.md"})


def test_an_older_file_asks_even_after_the_agent_has_edited_it(host, project, plugin):
    plan = str(project / "plan.md")
    script = [
        Call("Write", {"file_path": str(project / "scratch.md"), "content": "text"}),
        Call("Read", {"file_path": plan}),
        Call("Edit", {"file_path": plan, "old_string": "draft", "new_string": "second draft"}),
        bash("rm scratch.md"),
        bash("rm plan.md"),
    ]
    results = host.run("Go.", script, plugins=[plugin], allow=TOOLS).results
    assert [result.is_error for result in results] == [False, False, False, False, True]
    assert QUESTION in results[-1].text
    assert untracked(project) == ["plan.md"]


def test_a_subagent_shares_the_sessions_files(host, project, plugin):
    task = {"description": "Tidy", "prompt": "Tidy.", "subagent_type": "general-purpose", "run_in_background": False}
    script = [bash("echo x > scratch.md"), Call("Agent", task, script=[bash("rm scratch.md"), bash("rm plan.md")])]
    script += [Call("Agent", task, script=[bash("touch made.md")]), bash("rm made.md")]
    assert QUESTION in host.run("Go.", script, plugins=[plugin], allow=TOOLS).seen_by_model
    assert untracked(project) == ["plan.md"]


def test_a_resumed_session_keeps_its_files_apart_from_those_made_in_between(host, project, plugin):
    host.run("Go.", [bash("echo x > scratch.md")], plugins=[plugin], allow=TOOLS)
    write_tree(project, {"between.md": "the person's"})
    host.run(
        "Go on.", [bash("rm scratch.md"), bash("rm between.md")], plugins=[plugin], allow=TOOLS, args=["--continue"]
    )
    assert untracked(project) == ["between.md", "plan.md"]


def test_a_file_that_the_person_makes_during_the_session_asks(host, project, plugin):
    def script():
        yield bash("echo x > scratch.md")
        time.sleep(0.05)  # the clock that stamps files moves in steps
        write_tree(project, {"meanwhile.md": "the person's"})
        yield bash("rm meanwhile.md")
        yield bash("rm scratch.md")

    host.run("Go.", script(), plugins=[plugin], allow=TOOLS)
    assert untracked(project) == ["meanwhile.md", "plan.md"]


def test_without_a_record_the_transcript_tells_the_start(host, project, plugin):
    def script():
        yield bash("echo x > scratch.md")
        [records] = (host.home / ".claude/plugins/data").glob("*/sessions")
        shutil.rmtree(records)
        yield bash("sleep 1")  # the host writes its transcript with a delay
        yield bash("rm scratch.md")
        yield bash("rm plan.md")

    host.run("Go.", script(), plugins=[plugin], allow=TOOLS)
    assert untracked(project) == ["plan.md"]
