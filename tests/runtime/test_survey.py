"""The survey of a large tree is kept between calls, and still finds what is new in it."""

import os
import time

import pytest
from commands import write
from judging import Session

from plugsmith.runtime.judge.secrets import survey

SECRET = "api_token: canary-4f9a71c2e8\n"


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "_WORTH_KEEPING_SECONDS", 0)
    monkeypatch.setattr(survey, "_COARSEST_CLOCK_SECONDS", 0.02)
    write(tmp_path / "app/a/b/secrets.yml", "name: shop\n")
    write(tmp_path / "app/c/d/.env", "A=1\n")
    time.sleep(0.05)
    return tmp_path / "app"


def found(project):
    session = Session(project=project)
    session.plugin.cache = str(project.parent)
    files = survey.secret_files_below(str(project), session.event(tool_name="Read", tool_input={"file_path": "a"}))
    return sorted(os.path.relpath(file, project) for file in files)


def test_a_folder_that_has_not_changed_is_not_read_again(project, monkeypatch):
    assert found(project) == ["c/d/.env"]
    monkeypatch.setattr(survey, "entries_in", None)
    assert found(project) == ["c/d/.env"]


@pytest.mark.parametrize("file", ["a/b/.env.local", "a/b/new/er/.env", "a/b/secrets.yml"])
def test_a_file_that_is_new_or_has_gained_a_secret_is_found(project, file):
    found(project)
    before = (project / "a/b").stat()
    write(project / file, SECRET)
    os.utime(project / "a/b", ns=(before.st_atime_ns, before.st_mtime_ns))  # as tar and rsync do
    assert found(project) == [file, "c/d/.env"]


def test_a_disk_whose_clock_has_not_moved_hides_nothing(project, monkeypatch):
    now = time.time()
    monkeypatch.setattr(survey, "_COARSEST_CLOCK_SECONDS", 60)
    monkeypatch.setattr(survey, "changed_at", lambda folder: now)
    found(project)
    write(project / "a/.env", SECRET)
    assert found(project) == ["a/.env", "c/d/.env"]


def test_when_the_time_runs_out_what_was_found_before_still_counts(project, monkeypatch):
    found(project)
    monkeypatch.setattr(survey, "_SECONDS", -1)
    assert found(project) == ["c/d/.env"]


@pytest.mark.parametrize("content", [b"", b"\xff\x00", b"N"])
def test_a_damaged_cache_is_ignored(project, content):
    (project.parent / "surveys").write_bytes(content)
    assert found(project) == found(project) == ["c/d/.env"]
