"""The generated workflows, with their steps run in a shell against real git histories."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from commands import commit, git, make, run, tree, write_tree

from plugsmith.generate.ci import WORKFLOWS

ZEROS = "0" * 40
SKILL = "---\ndescription: Use it to {}.\n---\nDo it.\n"
both_services = pytest.mark.parametrize("ci", WORKFLOWS)


def github_script(workflow, values):
    """Each step in a shell of its own, with the expressions in its `env` filled in."""
    script = "failed=0\n"
    for step in workflow["jobs"]["prove"]["steps"]:
        if "run" in step:
            exports = ""
            for name, expression in step.get("env", {}).items():
                found = [values.get(each) for each in re.findall(r"[\w.]+", expression)]
                exports += f"export {name}='{next(filter(None, found), '')}'\n"
            script += f'(set -e\n{exports}{step["run"]}\n)\n[ "$?" = 0 ] || failed=1\n'
    return script + 'exit "$failed"'


def run_ci(ci, origin, *, branch="main", before=ZEROS, target=None, shallow=False, secret=""):
    """What a runner does on a push, or with `target` on a pull request. pip, npm and plugin-test are stand-ins."""
    runner = origin.parent / "runner"
    shutil.rmtree(runner, ignore_errors=True)
    stand_ins = {
        "bin/python": "#!/bin/sh\ngit ls-remote --get-url git@example.com:a/b\n"
        "echo url=https://example.com/a | git credential fill || true\n",
        "bin/npm": "#!/bin/sh\n",
        "bin/plugin-test": '#!/bin/sh\necho "tested: $(ls -A "$HOME" | grep cred)$PLUGSMITH_GIT_CREDENTIALS."\n',
    }
    for path in write_tree(runner, stand_ins).glob("bin/*"):
        path.chmod(0o755)
    git(runner, "clone", *(["--depth=1"] if shallow else []), "--branch", branch, origin.as_uri(), "work")
    workflow = yaml.safe_load((runner / "work" / WORKFLOWS[ci]).read_text())
    env = {"PATH": f"{runner}/bin:{Path(sys.executable).parent}:{os.environ['PATH']}", "HOME": str(runner)}
    env |= workflow.get("env") or workflow["variables"]
    env |= {"PLUGSMITH_SOURCE": "git+https://example.com/a@1", "GIT_TERMINAL_PROMPT": "0"}
    env["PYTHONPATH"] = os.environ.get("PYTHONPATH", "")
    if ci == "github":
        values = {
            "github.ref_name": "1/merge" if target else branch,
            "github.base_ref": target,
            "github.event.repository.default_branch": "main",
            "github.event.before": before,
            "secrets.PLUGSMITH_GIT_CREDENTIALS": secret,
        }
        script = github_script(workflow, values)
    else:
        env |= {"CI_DEFAULT_BRANCH": "main", "CI_COMMIT_BEFORE_SHA": before, "PLUGSMITH_GIT_CREDENTIALS": secret}
        env |= {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": target} if target else {"CI_COMMIT_BRANCH": branch}
        job = workflow["plugins"]
        script = "\n".join(["set -eo pipefail", *job["before_script"], *job["script"]])
    done = subprocess.run(["bash", "-c", script], cwd=runner / "work", env=env, capture_output=True, text=True)
    lacks_bump = "version-not-raised" in done.stdout
    assert done.returncode == int(lacks_bump) and "tested: ." in done.stdout, done.stdout + done.stderr
    return "lacks a bump" if lacks_bump else done.stdout


def passes(*args, **event):
    return run_ci(*args, **event) != "lacks a bump"


def change_skill(root, purpose):
    run("sync", cwd=write_tree(root, {"skills/s/SKILL.md": SKILL.format(purpose)}))


@both_services
def test_a_push_to_the_default_branch_needs_a_bump_for_what_users_get(tmp_path, ci):
    run("new", "acme", "--yes", "--recipe", "skills", "--ci", ci, cwd=tmp_path)
    root = tmp_path / "acme"
    first = commit(root)
    assert passes(ci, root)
    commit(root, {"tests/a.yaml": "", WORKFLOWS[ci]: (root / WORKFLOWS[ci]).read_text() + "# Ours\n"})
    assert passes(ci, root, before=first)
    change_skill(root, "review")
    commit(root)
    assert not passes(ci, root, before="1" * 40)  # a force push
    commit(root, {"CHANGELOG.md": "The change is not in the push's last commit.\n"})
    assert not passes(ci, root, before=first, shallow=True)


@both_services
def test_a_branch_of_a_marketplace_needs_one_bump_of_the_plugin_that_it_changes(tmp_path, ci):
    run("new", "market", "--yes", "--kind", "marketplace", "--ci", ci, cwd=tmp_path)
    market = tmp_path / "market"
    one, two = (make(market / "plugins" / name, {"name": name}) for name in ("one", "two"))
    start = commit(market)
    change_skill(two, "move on")
    run("sync", "--bump", cwd=market)
    commit(market)
    git(market, "switch", "--create", "work", start)
    change_skill(one, "review")
    commit(market)
    assert not passes(ci, market, branch="work", shallow=True)
    assert not passes(ci, market, branch="work", target="main")
    run("sync", "--bump", cwd=market)
    bumped = commit(market)
    change_skill(one, "review again")
    commit(market)
    assert passes(ci, market, branch="work", before=bumped)


@both_services
def test_a_templates_ci_has_credentials_for_git_and_none_for_hooks(tmp_path, ci):
    run("new", "rules", "--yes", "--kind", "template", "--ci", ci, cwd=tmp_path)
    commit(tmp_path / "rules")
    said = run_ci(ci, tmp_path / "rules", secret="https://a:other@example.org https://me:canary@example.com/\n")
    assert "password=canary" in said and "https://example.com/a/b" in said and "other" not in said


@pytest.mark.parametrize("kind", ["plugin", "marketplace", "template"])
@pytest.mark.parametrize(
    ("remote", "flags", "ci"),
    [
        ("git@gitlab.example.com:acme/a.git", [], "gitlab"),
        ("https://github.com/gitlab/a.git", [], "github"),
        ("https://gitlab.com/acme/a.git", ["--ci", "none"], None),
    ],
)
def test_the_remote_decides_on_the_service_unless_a_flag_does(tmp_path, kind, remote, flags, ci):
    git(tmp_path, "init", "acme")
    git(tmp_path / "acme", "remote", "add", "origin", remote)
    run("new", "acme", "--yes", "--kind", kind, *flags, cwd=tmp_path)
    assert tree(tmp_path / "acme").keys() & WORKFLOWS.values() == {WORKFLOWS.get(ci)} - {None}


@pytest.mark.parametrize("flag", ["--carrier", "--upgrade", "--bump", "--no-template"])
def test_writing_the_workflow_refuses_a_flag_that_it_would_ignore(tmp_path, flag):
    assert "Run it on its own" in run("sync", "--ci", "github", flag, cwd=tmp_path, status=2).text


@both_services
def test_a_file_source_is_never_pinned(tmp_path, monkeypatch, ci):
    monkeypatch.setattr("plugsmith.team.settings.published_source", lambda: None)
    commit(tmp_path / "team", {"policy.yaml": "plugsmith: git+file:///srv/plugsmith@abc\n"})
    env = {"PLUGSMITH_SOURCE": "git+file:///home/me/plugsmith@abc"}
    done = run("new", "acme", "--yes", "--ci", ci, "--template", "team", cwd=tmp_path, env=env)
    assert "file:" not in (tmp_path / "acme" / WORKFLOWS[ci]).read_text()
    assert f"set PLUGSMITH_SOURCE in {WORKFLOWS[ci]}" in done.text


@pytest.mark.parametrize("kind", ["plugin", "marketplace", "template"])
def test_sync_renews_a_workflow_on_request_and_keeps_the_old_one(tmp_path, kind):
    run("new", "acme", "--yes", "--kind", kind, cwd=tmp_path)
    root, path = tmp_path / "acme", WORKFLOWS["github"]
    fresh = (root / path).read_text()
    run("sync", "--ci", "github", cwd=write_tree(root, {path: "old\n"}), status=1)
    run("sync", "--ci", "github", "--force", cwd=root)
    assert ((root / path).read_text(), (root / f"{path}.bak").read_text()) == (fresh, "old\n")
    assert "create .gitlab-ci.yml" in run("sync", "--ci", "gitlab", cwd=root).text
