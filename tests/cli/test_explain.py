import json

import pytest
from commands import make, run, write_tree

SPEC = """
skills: [{name: deploy, description: Deploy a service.}]
options: [{name: api_token, description: A token, secret: true}]
mcp: [{name: tracker, run: [tracker], secrets: [api_token]}]
guards:
  - preset: git
  - preset: delete
  - {name: frozen, paths: ["migrations/**"]}
  - {name: no-live-keys, content: "sk_live_[0-9a-z]+"}
  - {name: no-close, tool: mcp__tracker__close}
  - {name: freeze, skill: deploy, action: ask}
  - {name: ticket, python: guards/ticket.py}
"""
TICKET = """
def check(event):
    if any(command.program == "boom" for command in event.commands):
        raise KeyError("oops")
    return "Name a ticket." if any(command.words == ["make", "release"] for command in event.commands) else None
"""


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    root = make(tmp_path_factory.mktemp("explain") / "acme", SPEC)
    (root / "guards/ticket.py").write_text(TICKET)
    return root


def verdicts(plugin, *args):
    return [call["verdict"] for call in json.loads(run("explain", *args, "--json", cwd=plugin).out)["calls"]]


def test_it_shows_the_commands_the_rule_and_the_way_out(plugin):
    text = run("explain", "cd web && sudo git push -fu > log", cwd=plugin).text
    assert "Commands cd web sudo git push -fu > log (in web) git push -fu (in web)" in text
    assert "Files write web/log" in text
    assert "Verdict block guard git, rule force-push: block" in text
    assert "--force-with-lease" in text


def test_a_call_that_passes_is_not_carried_out(plugin):
    assert "Verdict allow" in run("explain", "touch marker", cwd=plugin).text
    assert not (plugin / "marker").exists()


@pytest.mark.parametrize(
    ("args", "owed"),
    [
        (['rm -rf "$DIR"'], ["ask"]),
        (["make release"], ["block"]),
        (["tool " + "한" * 300], ["allow"]),
        (["rg x -g '" + "{a,b}" * 30 + "'"], ["block"]),
        (["cat ~/.claude/.credentials.json"], ["block"]),
        (["--tool", "powershell", "Remove-Item -Recurse ~"], ["block"]),
        (["--tool", "mcp__tracker__close"], ["block"]),
        (["--tool", "WebFetch"], ["allow"]),
        (["--path", "migrations/1.sql"], ["allow", "block"]),
        (["--path", "app.py", "--content", "sk_live_abc"], ["allow", "block"]),
        (["--skill", "deploy"], ["block", "ask"]),
        (["--skill", "other:deploy"], ["allow", "allow"]),
    ],
)
def test_every_kind_of_guard_has_its_say(plugin, args, owed):
    assert verdicts(plugin, *args) == owed


def test_at_a_marketplaces_top_every_plugin_is_asked(tmp_path):
    run("new", "team", "--kind", "marketplace", "--yes", "--author", "Acme", cwd=tmp_path)
    team = tmp_path / "team"
    assert "no guard to explain" in run("explain", "ls", cwd=team, status=2).text
    make(team / "plugins/one", {"name": "one", "guards": [{"name": "calm", "command": "git push", "action": "ask"}]})
    make(team / "plugins/two", "name: two\n" + SPEC)
    text = run("explain", "git push -f", cwd=team).text
    assert "Verdict block guard git, rule force-push: block (from two)" in text and "calm: ask (from one)" in text
    assert verdicts(team, "--skill", "deploy") == ["block", "ask"]
    assert verdicts(team, "--tool", "mcp__tracker__close") == ["block"]


@pytest.fixture
def installed(tmp_path):
    """A project with three plugins, of which `off` is switched off, and a way to ask them from its folder db/."""
    make(tmp_path / "cache/acme", {"guards": ["git", {"name": "frozen", "paths": ["db/*.sql"]}]})
    make(tmp_path / "cache/off", {"name": "off", "guards": [{"name": "calm", "command": "make all"}]})
    hooks = {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "touch marker"}]}]}}
    names = ("acme", "off", "theirs")
    records = {f"{name}@m": [{"installPath": str(tmp_path / "cache" / name)}] for name in names}
    switches = {f"{name}@m": name != "off" for name in names}
    files = {
        "cache/theirs/hooks/hooks.json": json.dumps(hooks),
        "config/plugins/installed_plugins.json": json.dumps({"plugins": records}),
        "app/.claude/settings.json": json.dumps({"enabledPlugins": switches}),
        "app/agents/notes.md": "",
        "app/db/a.sql": "",
    }
    write_tree(tmp_path, files)
    env = {"CLAUDE_CONFIG_DIR": str(tmp_path / "config"), "CLAUDE_CODE_PLUGIN_CACHE_DIR": ""}
    return lambda *args, status=0: run("explain", *args, cwd=tmp_path / "app/db", env=env, status=status).text


def test_in_a_project_the_installed_plugins_are_asked(installed, tmp_path):
    (tmp_path / "cache/acme/plugin.yaml").write_text("template: out/of/reach")
    text = installed("rm a.sql")
    assert "guard frozen: block (from acme)" in text
    assert "theirs has hand-written hooks" in text and "another release" not in text
    assert "Verdict allow" in installed("make all")
    assert not list(tmp_path.rglob("marker"))


def test_installed_rules_of_another_form_are_compiled_anew_or_reported(installed, tmp_path):
    first_release = {"plugin": "acme", "guards": [{"preset": "git", "name": "git"}], "files": {}}
    write_tree(tmp_path, {"cache/acme/hooks/plugsmith/rules.json": json.dumps(first_release)})
    text = installed("git push -f")
    assert "Verdict block" in text and "another release of plugsmith made acme@m" in text
    (tmp_path / "cache/acme/plugin.yaml").write_text("format: 99")
    assert "acme@m was not asked" in installed("git push -f", status=2)


def test_a_broken_guard_shows_as_the_block_that_it_causes(plugin):
    text = run("explain", "boom", cwd=plugin).text
    assert "Verdict block" in text
    assert "KeyError" in text


def test_the_command_cannot_steer_the_terminal(plugin):
    assert "\x1b" not in run("explain", r"echo $'\e[2J' > $'\e[2J'; rm -rf $'/\e[2J'", cwd=plugin).out


def test_it_says_when_the_hooks_lag_behind_the_wiring(make_plugin):
    root = make_plugin({"guards": [{"preset": "git"}]})
    assert run("explain", "ls", cwd=root).err == ""
    (root / "plugin.yaml").write_text("guards: [{preset: git, action: warn}]")
    done = run("explain", "git push -f", cwd=root)
    assert "Verdict warn" in done.text
    assert "plugin-sync" in done.err


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ([""], "name one call"),
        (["ls", "--path", "x"], "name one call"),
        (["git", "push", "-f"], "not in quotes"),
        (["--pth", "x"], "no option --pth"),
        (["--tool", "Bsh", "ls"], "Did you mean Bash?"),
        (["--tool", "Read"], "--path"),
        (["ls", "--project", "missing"], "not a folder"),
    ],
)
def test_bad_usage_is_explained(plugin, args, said):
    assert said in run("explain", *args, cwd=plugin, status=2).text


def test_help_has_an_example(plugin):
    assert "plugin-explain --path .env" in run("explain", "-h", cwd=plugin).text


def test_outside_a_plugin_it_says_where_to_go(tmp_path):
    assert "no plugin here" in run("explain", "ls", cwd=tmp_path, status=2).text


def test_a_guard_on_trial_lets_the_call_go_on_even_if_it_fails(make_plugin):
    guards = [{"name": "ship", "command": "ship"}, {"name": "own", "python": "own.py"}]
    root = make_plugin({"guards": [guard | {"action": "log"} for guard in guards]})
    (root / "own.py").write_text("1 / 0\n")
    text = run("explain", "ship", cwd=root).text
    for said in "Verdict log", "guard ship: log", "guard own, rule failure: log", "The call goes on":
        assert said in text


def test_a_python_guard_cannot_import_what_only_plugsmith_has_installed(make_plugin):
    root = make_plugin({"guards": [{"name": "own", "python": "own.py"}]})
    (root / "own.py").write_text("import yaml\ndef check(event): return None\n")
    assert "No module named 'yaml'" in run("explain", "ls", cwd=root, status=None).text
