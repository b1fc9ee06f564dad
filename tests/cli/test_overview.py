"""plugin-explain without a call."""

import json
import shutil

import pytest
from commands import run, tree, write_tree

from plugsmith.report.overview import overview_of_installed

HAND_WRITTEN = {
    ".claude-plugin/plugin.json": json.dumps(
        {"name": "theirs", "userConfig": {"token": {"description": "A \x1b[31mtoken", "sensitive": True}}}
    ),
    "commands/fix.md": "---\ndescription: Fix it.\n---\nText",
    "hooks/hooks.json": json.dumps(
        {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "touch marker"}]}]}}
    ),
    ".mcp.json": '{"db": {"command": "npx", "args": ["db-mcp"]}}',
}


def parts(cwd, *args, **keywords):
    plugins = json.loads(run("explain", "--json", *args, cwd=cwd, **keywords).out)["plugins"]
    return {plugin["name"]: [(part["kind"], part["name"]) for part in plugin["parts"]] for plugin in plugins}


def test_a_generated_plugin_lists_each_part_once(make_plugin):
    root = make_plugin(
        {
            "skills": [{"name": "deploy", "description": "Deploy."}],
            "options": [{"name": "token", "description": "A token", "secret": True}],
            "guards": [{"name": "frozen", "paths": ["db/**"], "action": "ask"}],
            "hooks": [{"name": "green", "when": "stop", "run": ["make", "test"]}],
            "mcp": [{"name": "db", "run": ["db-mcp"], "secrets": ["token"]}],
        }
    )
    listed = [("skill", "/acme:deploy"), ("guard", "frozen"), ("secret", "token"), ("hook", "green"), ("mcp", "db")]
    assert parts(root / "skills/deploy") == {"acme": listed}
    text = run("explain", cwd=root).text
    assert "frozen: Asks about the files db/**" in text and "run: make test" in text


def test_a_hand_written_plugin_is_read_and_not_run(tmp_path):
    before = tree(write_tree(tmp_path, HAND_WRITTEN))
    text = run("explain", cwd=tmp_path).text
    for line in ("/theirs:fix: Fix it.", "PreToolUse on Bash: Runs touch marker", "db: Runs npx db-mcp", r"A \x1b[31m"):
        assert line in text
    assert tree(tmp_path) == before


@pytest.mark.usefixtures("own_cache")
def test_at_a_marketplaces_top_one_failure_does_not_hide_the_others(tmp_path):
    write_tree(tmp_path, {"rules/policy.yaml": "require: {guards: [tamper]}"})
    run("new", "market", "--kind", "marketplace", "--yes", cwd=tmp_path)
    market = tmp_path / "market"
    run("sync", "--template", "../rules", cwd=market)
    assert "no plugin" in run("explain", cwd=market).text
    for name in ("one", "two"):
        run("new", f"plugins/{name}", "--yes", "--recipe", "skills", cwd=market)
    write_tree(market / "plugins/theirs", HAND_WRITTEN)
    assert list(parts(market)) == ["one", "two", "theirs"]
    write_tree(market, {"plugins/one/plugin.yaml": "guards: [gti]"})
    done = run("explain", cwd=market, status=2)
    assert "Did you mean git?" in done.text and "/two:summarize" in done.text and "tamper: Blocks" in done.text


@pytest.mark.parametrize("record", [None, "", "[]", '{"plugins": {"a@b": 3}}'])
def test_a_project_without_plugins(tmp_path, record):
    write_tree(tmp_path, {} if record is None else {"config/plugins/installed_plugins.json": record})
    done = run("explain", cwd=tmp_path, env={"CLAUDE_CONFIG_DIR": str(tmp_path / "config")}, status=2)
    assert "none is installed" in done.text


def test_in_a_project_it_lists_what_the_host_loads(host, tmp_path):
    write_tree(tmp_path, {"rules/policy.yaml": "require: {guards: [git, {name: calm, command: a b, message: No.}]}"})
    run("new", "market", "--kind", "marketplace", "--yes", "--template", "rules", cwd=tmp_path)
    scopes = {"mine": "user", "ours": "project", "off": "user"}
    for name in scopes:
        run("new", f"plugins/{name}", "--yes", "--recipe", "skills", cwd=tmp_path / "market")
    steps = [("install", f"{name}@market", "--scope", scope) for name, scope in scopes.items()]
    for args in ("marketplace", "add", tmp_path / "market"), *steps:
        done = host.cli("plugin", *args)
        assert done.returncode == 0, done.stdout + done.stderr
    shutil.rmtree(tmp_path / "rules")
    local = json.dumps({"enabledPlugins": {"off@market": False}})
    write_tree(host.project, {".claude/settings.local.json": local, "agents/notes.md": "", "src/a.py": ""})
    env = {"CLAUDE_CONFIG_DIR": str(host.home / ".claude"), "CLAUDE_CODE_PLUGIN_CACHE_DIR": ""}

    listed = parts(host.project / "src", env=env)
    seen = host.run("hi").seen_by_model
    assert listed.pop("market-policy") == [("guard", "git"), ("guard", "calm")]
    assert list(listed) == [name for name in scopes if f"{name}:summarize" in seen] == ["mine", "ours"]
    assert listed["ours"] == [("skill", "/ours:summarize")]
    assert (
        "guard git, rule force-push: block (from market-policy)"
        in run("explain", "git push -f", cwd=host.project, env=env).text
    )
    assert "off@market is installed, but switched off" in run("explain", cwd=host.project, env=env).text
    assert list(parts(tmp_path / "market", "--project", tmp_path, env=env)) == ["market-policy", "mine", "off"]


def test_a_secret_in_a_hand_written_entry_is_not_shown(tmp_path):
    servers = {
        "db": {"command": "npx", "args": ["db", "--api-key", "canary-7c1ed40b9a55"]},
        "web": {"type": "http", "url": "https://ann:canary-7c1ed40b9a55@web.example/mcp"},
    }
    write_tree(tmp_path, HAND_WRITTEN | {".mcp.json": json.dumps(servers)})
    for flags in [], ["--json"]:
        text = run("explain", *flags, cwd=tmp_path).text
        assert "canary" not in text and text.count("since it holds a secret") == 2


def test_agents_and_styles_are_listed_as_the_host_names_them(tmp_path):
    named = "---\nname: given\ndescription: Works.\n---\nText"
    manifest = json.dumps({"name": "acme", "outputStyles": "./styles"})
    write_tree(tmp_path, {".claude-plugin/plugin.json": manifest, "agents/sub/a.md": named, "styles/a.md": named})
    assert parts(tmp_path) == {"acme": [("agent", "sub:given"), ("output-style", "given")]}


def test_an_installed_action_is_listed_without_the_hook_that_serves_it(make_plugin):
    root = make_plugin({"actions": [{"name": "ship", "run": "python3 scripts/ship.py"}]})
    assert [(item.kind, item.name) for item in overview_of_installed(root).items] == [("action", "ship")]
