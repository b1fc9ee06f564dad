import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from commands import git, run, tree, write_tree

pytestmark = pytest.mark.usefixtures("own_cache")
WORKFLOW = ".github/workflows/plugins.yml"
SOURCE = "git+https://example.com/tools/plugsmith.git@0123abc"


def manifest(root):
    return json.loads((root / ".claude-plugin/plugin.json").read_text(encoding="utf-8"))


def test_yes_gives_the_default_presets_a_detector_and_gits_author(tmp_path):
    asking = ("containers", "databases", "infrastructure", "publishing", "secret-output", "system")
    done = run("new", "acme", "--yes", cwd=tmp_path)
    assert yaml.safe_load((tmp_path / "acme/plugin.yaml").read_text()) == {
        "format": 1,
        "guards": [{"preset": name} for name in ("git", "delete", "secret-files", *asking)],
        "detectors": [{"name": "usage"}],
    }
    assert manifest(tmp_path / "acme")["author"] == {"name": "Test Author", "email": "author@example.com"}
    listed = [line.split() for line in done.out.splitlines() if line.startswith("  create")]
    assert sorted(path for _, path in listed) == sorted(tree(tmp_path / "acme"))
    assert "claude plugin install acme@acme" in done.text


def test_a_spec_gives_exactly_what_it_says_and_flags_win(tmp_path):
    (tmp_path / "spec.yaml").write_text("name: one\ndescription: From the file\nversion: 1.10\n")
    run("new", "--spec", "spec.yaml", "--name", "two", "--author", "Me <me@example.com>", cwd=tmp_path)
    assert manifest(tmp_path / "two") == {
        "name": "two",
        "version": "1.10",
        "description": "From the file",
        "author": {"name": "Me", "email": "me@example.com"},
    }
    assert not (tmp_path / "two/hooks").exists()


def test_without_any_git_identity_there_is_still_an_author(tmp_path):
    run("new", "acme", "--yes", cwd=tmp_path, env={"GIT_CONFIG_GLOBAL": os.devnull})
    assert manifest(tmp_path / "acme")["author"] == {"name": "The acme maintainers"}


def test_a_dry_run_lists_the_files_and_makes_none(tmp_path):
    assert "create hooks/hooks.json" in run("new", "acme", "--yes", "--dry-run", cwd=tmp_path).text
    assert not list(tmp_path.iterdir())


def test_an_empty_repository_will_do_but_other_files_will_not(tmp_path):
    git(tmp_path, "init", "--quiet", "acme")
    run("new", ".", "--yes", cwd=tmp_path / "acme")
    before = tree(tmp_path)
    assert "not empty" in run("new", "acme", "--yes", cwd=tmp_path, status=2).text
    assert tree(tmp_path) == before


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["acme"], "Give --yes"),
        (["--yes"], "Give DIR or --name"),
        (["내 플러그인", "--yes"], "--name"),
        (["x", "--yes", "--name", "claude-x"], "--name: Claude Code reserves"),
        (["x", "--yes", "--description", " "], "--description: the value is empty"),
        (["x", "--yes", "--recipe", "harnes"], "Did you mean harness?"),
        (["x", "--spec", "absent.yaml"], "absent.yaml: cannot be read"),
        (["x", "--yes", "--template", "absent"], "no such template"),
        (["x", "--yes", "--kind", "template", "--recipe", "harness"], "takes no --recipe"),
        (["agent-skills", "--yes", "--kind", "marketplace"], "reserves the marketplace name"),
        (["x", "--yes", "--name", "\x1b[31m[/red]"], "\\x1b[31m[/red]"),
    ],
)
def test_bad_usage_names_the_flag_and_writes_nothing(tmp_path, args, message):
    assert message in run("new", *args, cwd=tmp_path, status=2).text
    assert not list(tmp_path.iterdir())


def test_a_plugin_whose_name_is_no_marketplaces_gets_another_for_that(tmp_path):
    assert "install agent-skills@agent-skills-local" in run("new", "agent-skills", "--yes", cwd=tmp_path).text
    run("check", "--strict", cwd=tmp_path / "agent-skills")


def test_a_spec_cannot_replace_a_part_of_the_recipe(tmp_path):
    (tmp_path / "spec.yaml").write_text("agents: [{name: evaluator, description: d, tools: Write}]")
    done = run("new", "x", "--spec", "spec.yaml", "--recipe", "harness", cwd=tmp_path, status=2)
    assert "spec.yaml:1: the recipe has its own agent evaluator" in done.text


def test_a_description_stays_text_in_the_readme(tmp_path):
    run("new", "acme", "--yes", "--description", "# <b>{{ x }}</b>\n*a* [b](c)", cwd=tmp_path)
    assert (tmp_path / "acme/README.md").read_text().splitlines()[2] == r"\# \<b\>{{ x }}\</b\> \*a\* \[b\](c)"


@pytest.mark.parametrize("kind", ["plugin", "marketplace", "template"])
def test_the_workflow_passes_actionlint(tmp_path, kind):
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not installed")
    run("new", "acme", "--yes", "--kind", kind, cwd=tmp_path)
    done = subprocess.run(["actionlint", WORKFLOW], cwd=tmp_path / "acme", capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize(
    ("recorded", "variable", "installed"),
    [(SOURCE, "", SOURCE), ("", SOURCE, SOURCE), ("", "", None), ("", "plugsmith", None)],
)
def test_the_workflow_installs_from_a_pinned_source_or_says_how(tmp_path, monkeypatch, recorded, variable, installed):
    monkeypatch.setattr("plugsmith.team.settings.published_source", lambda: None)
    run("new", "acme", "--yes", cwd=tmp_path, env={"PLUGSMITH_SOURCE": recorded.replace("//", "//me:canary@")})
    workflow = yaml.safe_load((tmp_path / "acme" / WORKFLOW).read_text())
    install = next(step["run"] for step in workflow["jobs"]["prove"]["steps"] if step.get("id") == "install")
    write_tree(tmp_path, {"bin/python": '#!/bin/sh\necho "$@"\n'})
    (tmp_path / "bin/python").chmod(0o755)
    env = {**workflow["env"], "CONFIGURED": variable, "PATH": f"{tmp_path}/bin:/usr/bin:/bin"}
    done = subprocess.run(["bash", "-e", "-c", install], env=env, capture_output=True, text=True)
    if installed:
        assert (done.returncode, done.stdout) == (0, f"-m pip install {installed}\n")
    else:
        assert (done.returncode, "Set PLUGSMITH_SOURCE" in done.stdout) == (1, True)
        assert "Nothing was checked" in done.stdout and f"top of {WORKFLOW}" in done.stdout


@pytest.mark.parametrize("command", ["new", "add", "remove", "sync", "check", "test", "explain", "log"])
def test_every_command_has_help_with_an_example_a_version_and_completion(tmp_path, command):
    program = Path(sys.executable).with_name(f"plugin-{command}")
    env = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run([program, "--help"], env=env, capture_output=True, text=True, check=True)
    assert "Example" in done.stdout and "--install-completion" in done.stdout
    assert max(map(len, done.stdout.splitlines())) <= 80
    assert "copier" not in done.stderr
    assert "pydantic" not in done.stderr or command == "add"  # its flags are made from the models
    assert run(command, "--version", cwd=tmp_path).out.startswith("plugsmith ")


@pytest.mark.parametrize("path", ["README.md", "skills/s/SKILL.md", "copier.yml"])
def test_a_context_file_may_be_one_that_is_made_anyway(make_plugin, path):
    hook = {"name": "h", "when": "session-start", "context_file": path}
    root = make_plugin({"skills": [{"name": "s", "description": "d"}], "hooks": [hook]})
    assert ("Follow the conventions" in (root / path).read_text()) == (path == "copier.yml")


@pytest.mark.parametrize(
    ("args", "env"),
    [
        ([], {"PLUGSMITH_SOURCE": "git+https://me:canary@example.com/x"}),
        (["--template", "https://me:canary/x@a.invalid"], {}),
    ],
)
def test_a_refused_url_is_not_echoed(tmp_path, args, env):
    assert "canary" not in run("new", "acme", "--yes", *args, cwd=tmp_path, env=env, status=2).text


def test_the_next_steps_lead_from_a_template_to_its_installed_rules(tmp_path):
    done = run("new", "rules", "--kind", "template", "--yes", cwd=tmp_path)
    assert "plugin-new my-team --kind marketplace --template rules" in done.text
    done = run("new", "my-team", "--kind", "marketplace", "--template", "rules", "--yes", cwd=tmp_path)
    assert "claude plugin install my-team-policy@my-team" in done.text
