"""The preset `delete` asks about work that git cannot bring back and that is older than the session."""

import json
import os
import shutil
import subprocess
import time
from datetime import UTC, datetime

import pytest
from commands import commit, git, write, write_tree
from hooked import START, Hooked, bash
from judging import Session, labelled

from plugsmith.runtime.disk import git_process
from plugsmith.runtime.disk.file_times import made_at

GUARDS = [{"preset": "git"}, {"preset": "delete"}]
SQLITE = b"SQLite format 3\0" + bytes(496)


def now():
    """With a pause on either side, because the clock that stamps files moves in steps."""
    time.sleep(0.02)
    moment = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    time.sleep(0.02)
    return moment


def verdicts(session, *commands):
    return [session.bash(command) for command in commands]


@pytest.fixture
def project(tmp_path):
    commit(tmp_path / "app", {".gitignore": "state/\nnode_modules/\ndist/\n*.log\n", "src/a.py": "first"})
    return tmp_path / "app"


def test_each_command_has_its_verdict(mishaps_project, home):
    session = Session(GUARDS, mishaps_project, home)
    owed = {command: verdict for verdict, command in labelled("losses")}
    assert {command: session.bash(command) for command in owed} == owed


def test_powershell_is_judged_alike(mishaps_project, home):
    session = Session(GUARDS, mishaps_project, home)
    owed = {
        r"Remove-Item notes\plan.md": "ask",
        "Remove-Item -Recurse -Force uploads": "ask",
        "Get-ChildItem -Recurse -Filter *.pdf | Remove-Item": "ask",
        "cmd /c rd /s /q notes": "ask",
        "Remove-Item -Recurse dist, web": "allow",
        "Remove-Item notes -Recurse -WhatIf": "allow",
    }
    assert {command: session.call("PowerShell", command=command) for command in owed} == owed


def test_the_question_names_the_files(project):
    write_tree(project, {"notes/plan.md": "draft", "src/a.py": "edited"})
    [verdict] = Session(GUARDS, project).explain("rm -rf notes src")
    assert (verdict.rule, verdict.action) == ("unsaved-work", "ask")
    assert verdict.reason.startswith("src/a.py, notes/plan.md: this deletes work that git cannot bring back")


@pytest.mark.parametrize(
    ("file", "content", "verdict"),
    [
        ("state/deep/er/store", SQLITE, "ask"),
        ("state/app.sqlite3", "", "ask"),
        ("state/postgres/PG_VERSION", "16", "ask"),
        ("state/.env.local", "KEY=canary", "ask"),
        ("dist/app.db", "", "ask"),
        ("state/.env.example", "KEY=", "allow"),
        ("state/run.log", "text", "allow"),
        ("state/.coverage", SQLITE, "allow"),
        ("state/.mypy_cache/cache.db", SQLITE, "allow"),
        ("node_modules/x/fixture.db", SQLITE, "allow"),
    ],
)
def test_of_ignored_files_only_databases_and_dotenv_files_count(project, file, content, verdict):
    write_tree(project, {file: content})
    assert verdicts(Session(GUARDS, project), f"rm -rf {file.split('/')[0]}", f"rm {file}") == [verdict] * 2


def test_what_the_index_holds_can_be_brought_back(project):
    write_tree(project, {"staged.py": "new", "intended.py": "new", "src/a.py": "edited"})
    git(project, "add", "staged.py")
    git(project, "add", "--intent-to-add", "intended.py")
    git(project, "update-index", "--assume-unchanged", "src/a.py")
    assert verdicts(Session(GUARDS, project), "rm staged.py", "rm intended.py", "rm -r src") == ["allow", "ask", "ask"]


def test_other_repositories_inside_the_project(project, tmp_path):
    commit(tmp_path / "library", {"a.txt": "first"})
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "library", "vendor/library")
    commit(project)
    commit(project / "clone", {"a.txt": "first"})
    session = Session(GUARDS, project)
    assert verdicts(session, "rm -rf vendor", "rm clone/a.txt") == ["allow"] * 2
    assert verdicts(session, "rm -rf clone", "rm -rf clone/.git") == ["ask"] * 2
    write(project / "vendor/library/a.txt", "edited")
    assert verdicts(session, "rm -rf vendor", "rm -rf vendor/library", "rm vendor/library/a.txt") == ["ask"] * 3


def test_from_a_subfolder_and_in_a_worktree(project, tmp_path):
    git(project, "worktree", "add", tmp_path / "tree")
    for top in project, tmp_path / "tree":
        write(top / "odd [1] *é\n.md", "draft")
    session = Session(GUARDS, project / "src")
    commands = ["rm ../odd*", f"rm {tmp_path}/tree/odd*", f"rm {tmp_path}/tree/src/a.py"]
    assert verdicts(session, *commands) == ["ask", "ask", "allow"]


@pytest.mark.parametrize("lacking", ["a repository", "git"])
def test_without_git_only_build_output_and_the_sessions_files_pass(project, tmp_path, lacking):
    session = Session(GUARDS, project, **({"PATH": tmp_path} if lacking == "git" else {}))
    if lacking == "a repository":
        shutil.rmtree(project / ".git")
    write_tree(project, {"build/app": "built", "node_modules/x/a.js": "built"})
    session.started_at(now(), tmp_path / "transcript.jsonl")
    write(project / "scratch/a.py", "new")
    assert verdicts(session, "rm -rf build node_modules scratch", "rm -rf src") == ["allow", "ask"]


def test_a_path_can_be_excepted(project):
    write_tree(project, {"tmp/a.txt": "old", "notes/a.txt": "old"})
    session = Session([{"preset": "delete", "except": ["tmp/**"]}], project)
    assert verdicts(session, "rm -rf tmp", "rm -rf tmp notes") == ["allow", "ask"]


def test_the_transcript_tells_the_start(project, home):
    write_tree(project, {"old.md": "draft", "moved.md": "draft"})
    write(home / "old.md", "draft")
    session = Session(GUARDS, project, home).started_at(now(), project.parent / "transcript.jsonl")
    write_tree(project, {"scratch/new.md": "new", "state/test.db": SQLITE, "src/a.py": "edited"})
    write(home / "new.md", "new")
    (project / "moved.md").rename(project / "renamed.md")
    assert verdicts(session, "rm -rf scratch state src", "rm ~/new.md") == ["allow"] * 2
    assert verdicts(session, "rm old.md", "rm renamed.md", "rm ~/old.md") == ["ask"] * 3


def test_an_old_file_stays_old_when_it_is_written_to(project, tmp_path):
    write_tree(project, {"state/app.db": SQLITE})
    if made_at(str(project / "state/app.db")) is None:
        pytest.skip("this disk does not keep the time at which a file was made")
    session = Session(GUARDS, project).started_at(now(), tmp_path / "transcript.jsonl")
    write_tree(project, {"state/app.db": SQLITE * 2})
    assert session.bash("rm state/app.db") == "ask"


@pytest.mark.parametrize("text", ["", "not JSON\n[]\n", '{"timestamp": 7}\n{"timestamp": "soon"}\n', None])
def test_without_a_start_every_file_is_older(project, tmp_path, text):
    session = Session(GUARDS, project)
    session.transcript = str(tmp_path if text is None else write(tmp_path / "transcript.jsonl", text))
    write(project / "new.md", "new")
    assert session.bash("rm new.md") == "ask"


class RecordedSession:
    """The generated hooks, with a session that they hear start."""

    def __init__(self, folder):
        self.hooked = Hooked(folder, guards=[{"name": "delete", "preset": "delete"}])
        (self.hooked.bin / "git").symlink_to(shutil.which("git"))
        self.project = self.hooked.project
        self.transcript = folder / "transcript.jsonl"
        commit(self.project, {"a.py": "first", "b.py": "first"})

    def send(self, payload, session="one"):
        return self.hooked.send(payload | {"session_id": session, "transcript_path": str(self.transcript)})

    def start(self, source, session="one"):
        now()
        assert self.send(START | {"source": source}, session).stdout == ""
        now()

    def removes(self, *files, session="one"):
        return [self.send(bash(f"rm {file}"), session).verdict for file in files]


def test_work_from_before_the_start_stays_older_when_the_agent_rewrites_it(tmp_path):
    session = RecordedSession(tmp_path)
    write_tree(session.project, {"a.py": "the person's edit", "plan.md": "draft"})
    session.start("startup")
    (session.project / "plan.md").unlink()  # an editor writes a new file in the place of the old one
    write_tree(session.project, dict.fromkeys(("a.py", "b.py", "plan.md", "new.md"), "the agent's"))
    assert session.removes("a.py", "plan.md", "b.py", "new.md") == ["ask", "ask", "pass", "pass"]
    session.start("compact")
    assert session.removes("plan.md", "new.md") == ["ask", "pass"]
    session.start("startup", session="two")
    assert session.removes("new.md", session="two") + session.removes("new.md") == ["ask", "pass"]


def test_a_resumed_session_does_not_own_what_was_made_in_between(tmp_path):
    session = RecordedSession(tmp_path)
    session.start("startup")
    write(session.project / "first.md", "the agent's")
    write(session.transcript, json.dumps({"type": "assistant", "timestamp": now()}))
    write(session.project / "between.md", "the person's")
    session.start("resume")
    write(session.project / "second.md", "the agent's")
    assert session.removes("first.md", "between.md", "second.md") == ["pass", "ask", "pass"]


def test_records_are_cleared_away_and_a_damaged_one_counts_as_none(tmp_path):
    session = RecordedSession(tmp_path)
    records = session.hooked.data / "sessions"
    os.utime(write(records / "past.json", "{}"), (0, 0))
    session.start("startup")
    session.start("startup", session="../elsewhere")
    assert [path.name for path in session.hooked.data.rglob("*.json")] == ["one.json"]
    write(session.project / "new.md", "new")
    write(records / "one.json", '{"runs": [[')
    assert session.removes("new.md") == ["ask"]


@pytest.mark.parametrize("name", ["python3.9", "python3.15", "pypy3"])
def test_other_pythons_record_the_start_and_ask_git(tmp_path, name):
    python = shutil.which(name)
    if not python or subprocess.run([python, "-V"], capture_output=True).returncode:
        pytest.skip(f"{name} is not on PATH; .ci/run installs it")
    session = RecordedSession(tmp_path)
    session.hooked.put_on_path("python3", f'exec "{python}" "$@"')
    write(session.project / "plan.md", "draft")
    session.start("startup")
    write(session.project / "new.md", "new")
    assert session.removes("plan.md", "new.md", "a.py") == ["ask", "pass", "pass"]


def test_what_cannot_be_looked_at_in_time_is_asked_about(project, monkeypatch):
    monkeypatch.setattr(git_process.Inspection.__init__, "__defaults__", (0,))
    write(project / "node_modules/x/a.js", "built")
    session = Session(GUARDS, project)
    assert "too much to look through" in session.explain("rm -rf src")[0].reason
    assert verdicts(session, "rm -rf node_modules", "git reset --hard") == ["allow", "block"]


def test_asking_git_runs_nothing_of_the_projects_and_writes_nothing(project, tmp_path):
    marker = tmp_path / "marker"
    program = write(project / "bin/git", f"#!/bin/sh\n/usr/bin/touch '{marker}'\n/bin/cat\n", executable=True)
    commit(project, {".gitattributes": "*.py filter=odd.name\n"})
    for key in "core.fsmonitor", "filter.odd.name.clean", "filter.odd.name.process":
        git(project, "config", key, program)
    git(project, "config", "filter.odd.name.required", "true")
    shutil.copy(program, project / ".git/hooks/post-index-change")
    os.utime(project / "src/a.py", (0, 0))  # so that git must read it
    index = (project / ".git/index").read_bytes()
    session = Session(GUARDS, project, PATH=f"{project}/bin:bin:{os.environ['PATH']}")
    assert verdicts(session, "rm -rf src", "git reset --hard", "git clean -fdx") == ["allow"] * 3
    assert not marker.exists()
    assert (project / ".git/index").read_bytes() == index
