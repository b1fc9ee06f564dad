"""The recipe as a whole plugin, and its manual."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import commands
from recipes.driver import FILES, settings

MANUAL = (Path(__file__).parents[2] / "docs/harness.md").read_text(encoding="utf-8")


def test_it_passes_plugin_check(plugin):
    assert json.loads(commands.run("check", "--strict", "--format", "json", cwd=plugin).out) == {"findings": []}


def test_it_passes_plugin_test(plugin, reference_host):
    done = commands.run("test", "--host", reference_host.release, "--verbose", cwd=plugin)
    assert "the evaluator is not told what the generator meant" in done.text
    assert "untested" not in done.text


def test_it_passes_the_hosts_strict_validation(plugin, reference_host):
    for target in plugin, plugin / ".claude-plugin/plugin.json":
        done = reference_host.cli("plugin", "validate", "--strict", target)
        assert done.returncode == 0, done.stdout + done.stderr


def test_sync_restores_the_script_and_leaves_prompts_conventions_and_settings_alone(plugin, tmp_path):
    copy = shutil.copytree(plugin, tmp_path / "acme")
    edits = dict.fromkeys(("harness.ini", "rules/code.md"), "# Mine\n")
    edits["agents/planner.md"] = (copy / "agents/planner.md").read_text() + "Mine.\n"
    commands.write_tree(copy, edits)
    (copy / "patterns/api.md").unlink()
    (copy / "scripts/flow/scoring.py").unlink()
    commands.run("sync", cwd=copy)
    assert commands.tree(copy / "scripts") == commands.tree(plugin / "scripts")
    header, _, code = (copy / "scripts/flow/scoring.py").read_text().partition("# fmt: off\n")
    assert "DO NOT EDIT" in header
    assert code == (FILES / "scripts/flow/scoring.py").read_text()
    assert {name: (copy / name).read_text() for name in edits} == edits
    assert not (copy / "patterns/api.md").exists()


def test_the_manuals_run_by_hand_ends_in_a_pass(plugin, tmp_path):
    script = re.search(r"```sh\n(step\(\).*?)```", MANUAL, re.DOTALL)[1]
    env = {"PLUGIN": str(plugin), "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.defpath])}
    done = subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=env, capture_output=True, text=True, check=True)
    assert "PASS at quality 10.0" in done.stdout and "DONE" in done.stdout


def test_the_manual_gives_every_setting_with_its_default():
    for section, keys in settings.SECTIONS.items():
        row = re.search(rf"^\| `\[{section}\]` \|.*", MANUAL, re.MULTILINE)[0]
        documented = {key: keys[key].read(text) for key, text in re.findall(r"`(\w+)` ([\w.]+)", row)}
        assert documented == {key: getattr(settings.Settings(), key) for key in keys}
