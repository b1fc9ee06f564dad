"""Guards and programs where the real host takes the agent: worktrees, subfolders and added folders."""

import json

import pytest
from commands import commit, run, write
from hooked import patch_runtime

from plugsmith.prove.model import Call

GUARDED = "services/api/migrations/1.sql"
SPEC = {
    "guards": ["delete", {"name": "frozen", "paths": ["services/api/migrations/**"]}],
    "actions": [{"name": "ship", "run": ["touch", "shipped"]}],
    "hooks": [
        {"name": "green", "when": "stop", "run": ["touch", "tested"]},
        {"name": "lint", "when": "after-edit", "paths": ["services/api/*.py"], "run": ["touch", "linted"]},
    ],
}
TOOLS = ["Bash", "Write", "EnterWorktree", "Agent"]


@pytest.fixture
def repository(host):
    commit(host.project, {"services/api/main.py": ""})
    return host.project


def writes(path):
    return Call("Write", {"file_path": str(path), "content": "text"})


def test_after_entering_a_worktree(host, repository, make_plugin):
    plugin, worktree = make_plugin(SPEC), repository / ".claude/worktrees/task"
    script = [
        Call("EnterWorktree", {"name": "task"}),
        writes(worktree / GUARDED),
        writes(worktree / "services/api/new.py"),
        Call("Bash", {"command": f'sh "{plugin}/hooks/plugsmith/request" ship'}),
    ]
    results = host.run("Go.", script, plugins=[plugin], allow=TOOLS).results
    assert "blocked by the guard frozen" in results[1].text
    assert "succeeded" in results[3].text
    for mark in "shipped", "tested", "linted":
        assert [(worktree / mark).exists(), (repository / mark).exists()] == [True, False], mark


def test_in_a_subagent_with_a_worktree_of_its_own(host, repository, make_plugin):
    def in_subagent():
        [worktree] = (repository / ".claude/worktrees").iterdir()
        yield writes(worktree / GUARDED)

    task = {"description": "Work", "prompt": "Work.", "subagent_type": "general-purpose", "isolation": "worktree"}
    call = Call("Agent", task | {"run_in_background": False}, script=in_subagent())
    ran = host.run("Go.", [call], plugins=[make_plugin(SPEC)], allow=TOOLS)
    assert "blocked by the guard frozen" in ran.seen_by_model
    assert not list(repository.rglob("1.sql"))


def test_from_a_subfolder_and_in_an_added_folder(host, repository, make_plugin, tmp_path):
    commit(tmp_path / "other", {"README.md": ""})
    host.project = repository / "services/api"
    script = [writes(repository / GUARDED), writes(tmp_path / "other" / GUARDED)]
    ran = host.run("Go.", script, plugins=[make_plugin(SPEC)], args=["--add-dir", str(tmp_path / "other")])
    assert ["blocked by the guard frozen" in result.text for result in ran.results] == [True, True]


def test_plugin_test_proves_an_anchored_guard_in_both_places(host, make_plugin):
    plugin = make_plugin({"guards": [SPEC["guards"][1], {"name": "locks", "paths": "*.lock"}]})
    text = run("test", "--claude", host.program, "-k", "worktrees", cwd=plugin).text
    assert "ok the guard frozen holds in a worktree ok the guard frozen holds from a subfolder 2 passed" in text


def test_plugin_test_notices_a_runtime_that_knows_no_checkouts(reference_host, make_plugin):
    plugin = make_plugin({"guards": [SPEC["guards"][1]]})
    patch_runtime(plugin, b"        return checkouts\n", b"        return []\n")
    assert "2 failed" in run("test", "--claude", reference_host.program, "-k", "worktrees", cwd=plugin, status=1).text


def test_a_wildcard_in_a_large_repository_does_not_hide_a_secret_file(reference_host, make_plugin):
    project = reference_host.project
    for number in range(210):
        (project / f"pkgs/{number}").mkdir(parents=True)
        for name in range(100):
            (project / f"pkgs/{number}/{name}.md").touch()
    write(project / "config/prod.env", "TOKEN=canary-1234")
    script = [Call("Bash", {"command": f"wc -l pkgs/*/*.md | tail -1{more}"}) for more in ("", "; cat config/*")]
    ran = reference_host.run("Go.", script, plugins=[make_plugin({"guards": ["secret-files"]})])
    assert [result.is_error for result in ran.results] == [False, True]
    assert "canary-1234" not in json.dumps(ran.requests)
