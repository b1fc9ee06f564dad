"""Where a policy that was rolled out to a monorepo is on, and that plugin-explain agrees with the host."""

import pytest
from commands import commit, git, run

from plugsmith.prove.model import Call

URL = "https://example.invalid/acme.git"
NOTE = "A session that starts here runs without it"


@pytest.fixture
def top(host, tmp_path):
    """The monorepo, on a machine that has added the team's marketplace by its URL."""
    commit(tmp_path / "rules", {"policy.yaml": "require: {guards: [{name: no-marker, command: touch marker}]}"})
    run("new", "acme", "--kind", "marketplace", "--yes", "--template", "rules", cwd=tmp_path)
    commit(tmp_path / "acme")
    git(tmp_path, "config", "--file", host.home / ".gitconfig", f"url.{(tmp_path / 'acme').as_uri()}.insteadOf", URL)
    commit(host.project, {"services/api/main.py": ""})
    added = host.cli("plugin", "marketplace", "add", URL)
    assert added.returncode == 0, added.stdout + added.stderr
    return host.project


def is_guarded(host, folder):
    host.project = folder
    ran = host.run("Go.", [Call("Bash", {"command": "touch marker"})], allow=["Bash"])
    return "blocked by the guard no-marker" in ran.results[0].text


def explained(host, folder):
    return run("explain", "touch marker", cwd=folder, env={"CLAUDE_CONFIG_DIR": str(host.home / ".claude")}).text


def test_a_projects_settings_reach_its_worktrees_but_only_a_users_reach_its_subfolders(host, top, tmp_path):
    worktree, subfolder = tmp_path / "feature", top / "services/api"
    host.cli("plugin", "install", "acme-policy@acme", "--scope", "project")
    commit(top)
    git(top, "worktree", "add", worktree)

    assert is_guarded(host, worktree)
    assert "Verdict block" in explained(host, worktree)
    assert NOTE not in explained(host, worktree)
    assert not is_guarded(host, subfolder)
    assert NOTE in explained(host, subfolder)

    host.cli("plugin", "install", "acme-policy@acme")
    assert is_guarded(host, subfolder)
    assert NOTE not in explained(host, subfolder)


def test_a_marketplace_that_was_added_as_a_folder_is_read_in_place(host, tmp_path):
    run("new", "acme", "--yes", "--recipe", "skills", "--author", "Acme", cwd=tmp_path)
    host.cli("plugin", "marketplace", "add", str(tmp_path / "acme"))
    host.cli("plugin", "install", "acme@acme")
    run("add", "guard", "no-marker", "--command", "touch marker", cwd=tmp_path / "acme")

    assert is_guarded(host, host.project)
    assert "Verdict block" in explained(host, host.project)
