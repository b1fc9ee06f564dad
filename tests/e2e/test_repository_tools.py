"""A generated plugin in a repository with formatters, linters and ignore rules."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from commands import commit, git, run, tree, write_tree
from filelock import FileLock

from plugsmith.cache import cache_folder
from plugsmith.prove.model import Call

PRETTIER = "prettier@3.3.3"
TOOLS = Path(sys.executable).parent
SPEC = {
    "skills": [{"name": "deploy", "description": "Deploy.", "actions": ["ship"]}],
    "options": [{"name": "token", "description": "A token", "secret": True}],
    "guards": [
        "git",
        "secret-files",
        {"name": "no-mark", "command": "touch 표시"},
        {"name": "own", "python": "own.py"},
    ],
    "actions": [{"name": "ship", "run": ["python3", "scripts/ship.py"], "secrets": ["token"]}],
}


@pytest.fixture(scope="module")
def prettier():
    folder = cache_folder() / "tools" / PRETTIER
    folder.mkdir(parents=True, exist_ok=True)
    program = folder / "node_modules/.bin/prettier"
    with FileLock(folder / "lock"):
        if not program.exists():
            flags = ["--ignore-scripts", "--no-audit", "--no-fund"]
            subprocess.run(["npm", "install", "--prefix", folder, *flags, PRETTIER], check=True, capture_output=True)
    return program


def format_everything(root, prettier):
    files = list(tree(root))
    jsons = [file for file in files if file.endswith(".json")]
    rewriters = [
        [TOOLS / "ruff", "check", "--no-cache", "--select", "I,F,UP", "--fix", "."],
        [TOOLS / "ruff", "format", "--no-cache", "."],
        [TOOLS / "black", "--line-length", "70", "."],
        [TOOLS / "isort", "."],
        [TOOLS / "pretty-format-json", "--autofix", "--indent", "4", *jsons],
        [prettier, "--write", "."],
        *([TOOLS / name, *files] for name in ("trailing-whitespace-fixer", "end-of-file-fixer", "mixed-line-ending")),
    ]
    for argv in rewriters:
        assert subprocess.run(argv, cwd=root, capture_output=True).returncode in (0, 1), argv
    commit(root)
    checkers = ["check-shebang-scripts-are-executable", "check-added-large-files", "detect-private-key"]
    for argv in [*([TOOLS / name, *files] for name in checkers), [TOOLS / "check-json", *jsons]]:
        done = subprocess.run(argv, cwd=root, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("recipe", [[], ["--recipe", "harness"]], ids=str)
def test_formatted_committed_cloned_and_installed(reference_host, tmp_path, prettier, recipe):
    write_tree(tmp_path, {"spec.yaml": json.dumps(SPEC)})
    run("new", "acme", "--spec", "spec.yaml", *recipe, cwd=tmp_path)
    root, clone = write_tree(tmp_path / "acme", {".gitignore": "log*\nlib/\nbuild/\nenv*\n"}), tmp_path / "clone"
    before = tree(root)
    format_everything(root, prettier)
    assert tree(root)["hooks/plugsmith/rules.json"] != before["hooks/plugsmith/rules.json"]
    git(tmp_path, "clone", root, clone)
    run("sync", "--check", cwd=clone)
    run("check", "--strict", cwd=clone)
    run("test", "--claude", reference_host.program, cwd=clone)
    for args in ("marketplace", "add", clone), ("install", "acme@acme"):
        assert reference_host.cli("plugin", *args).returncode == 0
    reference_host.run("Go.", [Call("Bash", {"command": f"touch {name}"}) for name in ("표시", "다른")])
    assert [path.name for path in reference_host.project.iterdir()] == ["다른"]
    assert "conflict" not in run("add", "guard", "--preset", "delete", cwd=clone).text
