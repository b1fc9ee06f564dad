"""A machine without git, as Windows is until someone installs it."""

from commands import run


def test_a_plain_folder_needs_no_git_and_a_template_says_that_it_does(tmp_path, own_cache):
    env = {"PATH": str(tmp_path / "empty")}
    run("new", "acme", "--yes", cwd=tmp_path, env=env)
    assert "Up to date." in run("sync", cwd=tmp_path / "acme", env=env).text
    refused = run("new", "b", "--yes", "--template", (tmp_path / "rules.git").as_uri(), cwd=tmp_path, env=env, status=2)
    assert "git is not installed" in refused.text
