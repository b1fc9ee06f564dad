"""The commands under the package's name."""

import tomllib
from pathlib import Path

from commands import run


def test_it_lists_and_runs_every_command(tmp_path):
    scripts = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]["scripts"]
    listing = run("plugsmith", cwd=tmp_path).out
    for command in (name.removeprefix("plugin-") for name in scripts if name != "plugsmith"):
        assert f"\n  {command} " in listing
        assert f"Usage: plugsmith {command}" in run("plugsmith", "help", command, cwd=tmp_path).out


def test_a_commands_status_is_passed_on(tmp_path):
    assert "no plugin here" in run("plugsmith", "plugin-add", "guard", "--preset", "git", cwd=tmp_path, status=2).text


def test_a_misspelt_command_gets_the_right_one(tmp_path):
    assert "Did you mean check?" in run("plugsmith", "chekc", cwd=tmp_path, status=2).text
