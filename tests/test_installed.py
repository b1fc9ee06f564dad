"""plugsmith installed outside the checkout, and the docs' commands run with it as they are written."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from commands import commit, git, tree

from plugsmith.prove.model import Call

TOP = Path(__file__).parents[1]
UV = os.environ.get("UV") or shutil.which("uv")

pytestmark = pytest.mark.skipif(not UV, reason="uv is not installed")


def uv(*args, **keywords):
    done = subprocess.run([UV, *args], capture_output=True, text=True, **keywords)
    assert done.returncode == 0, done.stderr


@pytest.fixture
def clone(tmp_path):
    """The working files as a repository, so that what git ignores is missing here too."""
    for name in ("src", "templates", "examples"):
        shutil.copytree(TOP / name, tmp_path / "clone" / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore", ".gitattributes"):
        shutil.copy(TOP / name, tmp_path / "clone")
    commit(tmp_path / "clone")
    return tmp_path / "clone"


def tool_environment(tmp_path):
    """Where `uv tool install` leaves the user's own tools alone."""
    folders = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    path = os.pathsep.join([str(tmp_path / "bin"), str(Path(UV).parent), os.environ["PATH"]])
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return inherited | folders | {"PATH": path, "UV_PYTHON": sys.executable}


def commands_in(page, heading=""):
    text = (TOP / page).read_text(encoding="utf-8").partition(heading)[2] if heading else (TOP / page).read_text()
    text = text.split("\n## ")[0] if heading else text
    blocks = re.findall(r"^```sh\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    return [line for block in blocks for line in block.replace("\\\n", " ").splitlines() if line.strip()]


def follow(lines, cwd, env, host):
    """Run each line in a shell, and `claude` as the sealed test build. Returns all that was printed."""
    printed, project = "", host.project
    for line in lines:
        words = shlex.split(line, comments=True)
        if words[0] == "cd":
            cwd = (cwd / words[1]).resolve()
            continue
        if words[0] == "claude":
            host.project = cwd
            done = host.cli(*words[1:])
            host.project = project
        else:
            done = subprocess.run(
                ["sh", "-c", line], cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True
            )
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
        printed += done.stdout
    return printed


def test_the_tutorial_runs_from_a_wheel(clone, tmp_path, reference_host):
    uv("build", "--out-dir", tmp_path / "dist", clone)
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    packed = {name.removeprefix("plugsmith/templates/") for name in names if name.startswith("plugsmith/templates/")}
    assert packed == tree(clone / "templates").keys()
    env = tool_environment(tmp_path)
    uv("tool", "install", wheel, env=env)
    (tmp_path / "work").mkdir()

    printed = follow(commands_in("docs/tutorial.md"), tmp_path / "work", env, reference_host)

    assert "added  guard no-destroy" in printed
    # With no terraform installed, this would do nothing even if it got through.
    calls = [Call("Bash", {"command": "PATH=/nowhere terraform destroy"})]
    assert "Use the pipeline." in reference_host.run("hi", calls).results[0].text


def test_the_readmes_commands_run(clone, tmp_path, reference_host):
    lines = commands_in("README.md", "## Use it")
    assert lines[0].startswith("uv tool install .")
    assert "no-destroy" in follow(lines, clone, tool_environment(tmp_path), reference_host)


def test_the_steps_for_a_monorepo_guard_a_worktree_from_its_subfolder(tmp_path, reference_host):
    env = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    follow(commands_in("docs/marketplaces.md", "### A monorepo with worktrees"), tmp_path, env, reference_host)
    commit(tmp_path / "shop", {"infra/prod/main.tf": "", "infra/README.md": ""})
    git(tmp_path / "shop", "worktree", "add", tmp_path / "feature")
    reference_host.project = tmp_path / "feature/infra"
    ran = reference_host.run("hi", [Call("Bash", {"command": "touch prod/marker"})])
    assert "Open a ticket." in ran.results[0].text


def test_it_runs_from_git_without_a_clone_and_records_that_commit_for_ci(clone, tmp_path):
    env = tool_environment(tmp_path)
    url = "https://example.invalid/tools/plugsmith"  # a file: source is never recorded, so git stands this in for it
    env |= {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": f"url.{clone.as_uri()}.insteadOf", "GIT_CONFIG_VALUE_0": url}
    env["PATH"] = os.pathsep.join(
        each for each in env["PATH"].split(os.pathsep) if not shutil.which("plugin-add", path=each)
    )
    once = [UV, "tool", "run", "--from", f"git+{url}", "plugsmith", "new", "first", "--yes", "--recipe", "skills"]
    printed = subprocess.run(once, cwd=tmp_path, env=env, check=True, capture_output=True, text=True).stdout
    [install] = [line.split() for line in printed.splitlines() if "uv tool install" in line]
    uv(*install[1:], env=env)
    for line in (
        "plugin-new acme --yes --recipe harness",
        "cd acme && plugin-add skill s --description d && plugin-check",
    ):
        subprocess.run(line, shell=True, cwd=tmp_path, env=env, check=True, capture_output=True)
    head = subprocess.run(["git", "rev-parse", "HEAD"], cwd=clone, capture_output=True, text=True).stdout.strip()
    recorded = json.dumps(f"git+{url}@{head}")
    assert f"PLUGSMITH_SOURCE: {recorded}" in (tmp_path / "acme/.github/workflows/plugins.yml").read_text()
