"""plugin-test on generated plugins, and as a command."""

import os
import shutil
from xml.etree import ElementTree

import pytest
from commands import commit, run, tree, write_tree
from samples import hooks_file, plugin

from plugsmith.cli.suite import read_suite
from plugsmith.host.plugin import read_plugin
from plugsmith.prove import builds

SPEC = """
skills:
  - {name: deploy, description: Deploy a service., actions: [ship]}
agents:
  - {name: reviewer, description: Reviews a diff., tools: [Read, Grep, Glob]}
options:
  - {name: api_token, description: Deploy token, secret: true}
guards:
  - secret-files
  - {name: no-mass-delete, command: kubectl delete, flags: [--all], action: ask}
  - {name: frozen, paths: ["migrations/**"], action: warn}
  - {name: no-live-keys, content: 'sk_([0-9a-z]+)_\\1'}
  - {name: no-close, tool: "mcp__tracker__close_.*"}
  - {name: freeze, skill: deploy, action: ask}
  - {name: ticket, python: guards/ticket.py, example: make release}
detectors: [{name: usage}]
actions:
  - {name: ship, run: [python3, scripts/ship.py], secrets: [api_token]}
mcp:
  - {name: tracker, run: [npx, tracker-mcp], secrets: [api_token]}
"""
PUSH = "guards: [{name: no-push, command: git push}]"


def test_a_fresh_plugin_passes_and_is_left_as_it_was(host, make_plugin, plugin_test):
    before = tree(root := make_plugin(SPEC))
    done = plugin_test(host, root)
    assert "note the guard no-live-keys is untested" in done.text
    assert "note the action ship is untested" in done.text
    assert done.text.count("untested") == 2
    assert done.text.count("blocked blocked blocked blocked") == (4 if host.since("2.1.358") else 3)
    assert tree(root) == before


def test_an_action_runs_only_when_a_scenario_asks_for_it(host, make_plugin, plugin_test, tmp_path):
    root = make_plugin("actions: [{name: ship, run: [python3, scripts/ship.py]}]")
    program = f"import sys; open({str(tmp_path)!r} + '/ran-' + sys.argv[1], 'w'); print('Shipped', sys.argv[1])"
    scenarios = """
    - {bash: 'sh "${CLAUDE_PLUGIN_ROOT}/hooks/plugsmith/request" ship mentioned', expect: allow}
    - {action: ship, args: [asked], expect: allow, context: Shipped asked}
    - {action: ship, args: [feared], expect: block}
    """
    write_tree(root, {"scripts/ship.py": program, "tests/ship.yaml": scenarios})
    done = plugin_test(host, root, "-k", "ship.yaml", status=1)
    assert "FAIL action ship feared is refused" in done.text
    assert "1 failed, 2 passed" in done.text
    assert [path.name for path in tmp_path.glob("ran-*")] == ["ran-asked"]


def test_a_matcher_that_drifted_fails(reference_host, make_plugin, plugin_test):
    file = make_plugin(PUSH) / "hooks/hooks.json"
    file.write_text(file.read_text().replace("Bash|PowerShell|Monitor", "bash"))
    done = plugin_test(reference_host, file.parent, status=1)
    assert "expected block, observed allow. fix: No hook ran for it." in done.text
    assert "it never fires" in done.text


@pytest.mark.parametrize(
    ("guards", "status", "said"),
    [
        ("[{name: no-push, command: git push, action: warn}]", 1, "If it is meant, write `expect: warn`."),
        ("[]", 0, "note the guard no-push is gone tests/no-push.yaml: it is no longer in plugin.yaml"),
        ("[git]", 0, "were not tried. fix: Delete the file."),
        (
            "[{name: no-push, command: git push}, {name: quiet, command: echo}]",
            0,
            "That is the guard quiet, not no-push",
        ),
    ],
)
def test_scenarios_that_the_spec_left_behind_say_so(reference_host, make_plugin, plugin_test, guards, status, said):
    root = write_tree(make_plugin(PUSH), {"plugin.yaml": f"guards: {guards}\n"})
    write_tree(root, {"tests/no-push.yaml": (root / "tests/no-push.yaml").read_text() + "# Edited, so it stays.\n"})
    run("sync", cwd=root)
    assert said in plugin_test(reference_host, root, "-k", "no-push.yaml", status=status).text


@pytest.mark.parametrize(
    "drift",
    [
        {"hooks/plugsmith/rules.json": '{"guards": []}'},
        {"hooks/plugsmith/rules.json": '{"guards": []}', "plugin.yaml": "guards: []"},
        {"hooks/hooks.json": '{"hooks": {}}', "plugin.yaml": "guards: []"},
        {"tests/no-push.yaml": "- {bash: ls, expect: block, guard: no-psuh}"},
    ],
)
def test_drift_retires_no_scenario(make_plugin, drift):
    assert read_suite(read_plugin(write_tree(make_plugin(PUSH), drift))).retired == set()


def test_a_change_of_policy_fails_no_plugin(reference_host, tmp_path, plugin_test):
    policy = "require: {guards: [%s]}"
    commit(tmp_path / "team", {"policy.yaml": policy % "{name: a, command: make a}, {name: b, command: make b}"})
    (tmp_path / "spec.yaml").write_text("name: acme")
    cache = {"PLUGSMITH_CACHE": str(tmp_path / "cache")}
    run("new", "acme", "--spec", "spec.yaml", "--template", "./team", cwd=tmp_path, env=cache)
    for path in (tmp_path / "acme/tests").iterdir():
        path.write_text(path.read_text() + "# Edited, so it stays.\n")
    commit(tmp_path / "team", {"policy.yaml": policy % "{name: b, command: make b, action: warn}"})
    run("sync", "--upgrade", cwd=tmp_path / "acme", env=cache)
    done = plugin_test(reference_host, tmp_path / "acme", "-k", "scenarios")
    assert "note the guard a is gone" in done.text
    assert "observed warn. The team's policy has it so. fix: Write `expect: warn`." in done.text


def test_a_marketplace_is_tested_to_the_end(reference_host, tmp_path, plugin_test):
    scenarios = {
        "a": "- {bash: ls, expect: block}",
        "b": "- {bash: ls}",
        "c": '- {name: "<\\e", bash: ls, expect: allow}',
    }
    for name, text in scenarios.items():
        plugin(tmp_path / "plugins" / name, {"tests/t.yaml": text})
    listed = ", ".join(f'{{"name": "{name}", "source": "./plugins/{name}"}}' for name in (*scenarios, "lost"))
    write_tree(tmp_path, {".claude-plugin/marketplace.json": f'{{"name": "m", "plugins": [{listed}]}}'})
    done = plugin_test(reference_host, tmp_path, "--junit", "out/results.xml", status=2)
    assert "[3/4] c on Claude Code" in done.text
    assert "plugins/lost: is listed as a plugin, and is no folder." in done.text
    assert "plugins/b/tests/t.yaml:1: expect is missing." in done.text
    assert "\x1b" not in done.out
    top = ElementTree.parse(tmp_path / "out/results.xml").getroot()
    assert [f"{suite.get('failures')}/{suite.get('tests')}" for suite in top] == ["1/2", "1/1", "0/2", "1/1"]
    assert top.find(".//failure").get("message") == "expected block, observed allow."


def test_each_named_host_is_tested_and_the_one_on_path_is_the_default(reference_host, tmp_path, plugin_test):
    root = plugin(tmp_path / "p", hooks_file(PreToolUse="echo seen") | {"tests/t.yaml": "- {bash: ls, expect: allow}"})
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/claude").symlink_to(reference_host.program)
    alone = run("test", "-k", "t.yaml", cwd=root / "tests", env={"PATH": f"{tmp_path / 'bin'}"})
    assert f"p on Claude Code {reference_host.release}" in alone.text
    assert "stdout: seen" not in alone.text
    both = plugin_test(reference_host, root, "--host", "2.1.150", "-k", "T.YAML", "--verbose")
    assert "p on Claude Code 2.1.150" in both.text
    assert both.text.count("stdout: seen") == 2


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ([], "Claude Code is not on PATH. fix: Fetch one with --host"),
        (["--claude", "nowhere"], "nowhere is not a program"),
        (["--claude", shutil.which("true")], "does not answer as Claude Code"),
        (["--host", "../x"], "../x is not a version"),
        (["--host", "2.1.999"], "npm is needed"),
        (["--junit", "."], "is a folder"),
        (["elsewhere"], "does not exist"),
    ],
)
def test_without_a_host_it_says_how_to_get_one(tmp_path, own_cache, args, said):
    assert said in run("test", *args, cwd=plugin(tmp_path / "p"), status=2, env={"PATH": str(tmp_path)}).text


def test_a_file_that_is_no_program_gives_no_traceback(tmp_path):
    done = run("test", "--claude", "./claude", cwd=plugin(tmp_path / "p", {"claude": "garbage"}), status=2)
    assert "Exec format error" in done.text
    assert "Traceback" not in done.text


def test_a_filter_that_selects_nothing_is_no_pass(reference_host, tmp_path, plugin_test):
    assert "no test has 'zzz'" in plugin_test(reference_host, plugin(tmp_path / "p"), "-k", "zzz", status=2).text


def test_an_install_that_fails_leaves_no_build(tmp_path, own_cache, monkeypatch):
    package = '"$3/node_modules/@anthropic-ai/claude-code-any"'
    plugin(tmp_path / "bin", {"npm": f'#!/bin/sh\nmkdir -p {package}; touch {package}/claude; exit "$NPM_STATUS"'})
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.defpath}")
    failed = run("test", "--host", "1.2.3", cwd=tmp_path / "bin", status=2, env={"NPM_STATUS": "1"})
    assert "npm could not fetch Claude Code 1.2.3" in failed.text
    assert builds.installed("1.2.3") is None
    monkeypatch.setenv("NPM_STATUS", "0")
    assert builds.install("1.2.3") == builds.installed("1.2.3") is not None
