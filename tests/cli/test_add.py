import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from commands import run, tree

pytestmark = pytest.mark.usefixtures("own_cache")


@pytest.fixture
def root(make_plugin):
    return make_plugin(
        {
            "skills": [{"name": "deploy", "description": "Deploy."}],
            "agents": [{"name": "helper", "description": "Helps.", "skills": ["deploy"]}],
            "options": [{"name": "token", "description": "Token", "secret": True}],
            "guards": ["git"],
        }
    )


@pytest.mark.parametrize(
    ("args", "key", "written"),
    [
        (["guard", "--preset", "Delete", "--action", "ask"], "guards", {"preset": "delete", "action": "ask"}),
        (
            ["guard", "g", "--command", "kubectl delete", "--flags", "--all,-A", "--message", "no: #1"],
            "guards",
            {"name": "g", "command": "kubectl delete", "flags": ["--all", "-A"], "message": "no: #1"},
        ),
        (
            ["guard", "g", "--paths", "*.{a,b}", "--paths", "c/**", "--except", "c/x", "--access", "any"],
            "guards",
            {"name": "g", "paths": ["*.{a,b}", "c/**"], "access": "any", "except": ["c/x"]},
        ),
        (["detector", "d", "--skill", "deploy"], "detectors", {"name": "d", "skills": ["deploy"]}),
        (
            ["option", "o", "--description", "no", "--default", "1.10"],
            "options",
            {"name": "o", "description": "no", "default": "1.10"},
        ),
        (["secret", "s", "--description", "S"], "options", {"name": "s", "description": "S", "secret": True}),
        (
            ["action", "ship", "--secret", "token"],
            "actions",
            {"name": "ship", "run": ["python3", "scripts/ship.py"], "secrets": ["token"]},
        ),
        (
            ["hook", "h", "--when", "stop", "--run", "make 'a b'"],
            "hooks",
            {"name": "h", "when": "stop", "run": ["make", "a b"]},
        ),
        (
            ["hook", "h", "--when", "prompt", "--context", "Hi"],
            "hooks",
            {"name": "h", "when": "prompt", "context": "Hi"},
        ),
        (
            ["mcp", "m", "--run", "npx", "--run", "x", "--env", "A=1"],
            "mcp",
            {"name": "m", "run": ["npx", "x"], "env": {"A": "1"}},
        ),
    ],
)
def test_flags_become_an_entry_of_plugin_yaml(root, args, key, written):
    with (root / "plugin.yaml").open("a") as file:
        file.write("# my comment\n")
    run("add", *args, cwd=root)
    text = (root / "plugin.yaml").read_text()
    assert yaml.safe_load(text)[key][-1] == written
    assert "# my comment" in text
    run("sync", "--check", cwd=root)


def test_options_and_secrets_become_user_config(root):
    run("add", "option", "max_jobs", "--description", "Jobs", "--type", "number", "--default", "3", cwd=root)
    assert json.loads((root / ".claude-plugin/plugin.json").read_text())["userConfig"] == {
        "token": {"type": "string", "title": "Token", "description": "Token", "sensitive": True},
        "max_jobs": {"type": "number", "title": "Max jobs", "description": "Jobs", "default": 3},
    }


def test_an_mcp_server_gets_its_secret_in_the_environment_or_a_header(root):
    (root / "server.py").write_text("")
    run("add", "mcp", "local", "--run", "/usr/bin/env server.py", "--secret", "token", cwd=root)
    run("add", "mcp", "web", "--url", "https://example.com/mcp", "--secret", "token", cwd=root)
    run("add", "agent", "a", "--description", "d", "--tools", "Read,mcp__local__find", cwd=root)
    secret = "${user_config.token}"
    assert json.loads((root / ".mcp.json").read_text())["mcpServers"] == {
        "local": {"command": "/usr/bin/env", "args": ["${CLAUDE_PLUGIN_ROOT}/server.py"], "env": {"TOKEN": secret}},
        "web": {"type": "http", "url": "https://example.com/mcp", "headers": {"Authorization": f"Bearer {secret}"}},
    }
    assert "tools: Read, mcp__plugin_acme_local__find\n" in (root / "agents/a.md").read_text()


def test_a_skill_gets_the_instructions_for_its_action(root):
    assert "create scripts/ship.py" in run("add", "action", "ship", cwd=root).text
    run("add", "skill", "release", "--description", "d", "--action", "ship", cwd=root)
    assert 'sh "${CLAUDE_PLUGIN_ROOT}/hooks/plugsmith/request" ship' in (root / "skills/release/SKILL.md").read_text()


def test_a_deleted_skill_can_be_added_again(root):
    (root / "skills/deploy/SKILL.md").unlink()
    run("add", "skill", "deploy", "--description", "Again", cwd=root)
    assert "description: Again" in (root / "skills/deploy/SKILL.md").read_text()


def test_the_fix_that_a_refusal_names_works(root):
    with (root / "plugin.yaml").open("a") as file:
        file.write("hooks: [{name: h, when: prompt, context: '${user_config.region}'}]\n")
    assert "plugin.yaml:" in run("sync", cwd=root, status=2).text
    run("add", "option", "region", "--description", "d", cwd=root)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([], "KIND is missing"),
        (["skill", "--description", "d"], "Add NAME"),
        (["skill", "s"], "Add --description"),
        (["guard", "g"], "--command, --paths, --preset"),
        (["guard", "--command", "x"], "NAME: the guard has no name"),
        (["hook", "h"], "--when, --event"),
        (["mcp", "m"], "--run, --url"),
        (["mcp", "m", "--run", "x", "--env", "novalue"], "NAME=VALUE"),
        (["skill", "deploy", "--description", "d"], "exists already"),
        (["agent", "helper", "--description", "d"], "exists already"),
        (["guard", "--preset", "git"], "exists already"),
        (["option", "TOKEN", "--description", "d"], "exists already"),
        (["guard", "g", "--skill", "deplyo"], "--skill: the plugin has no skill deplyo. fix: Did you mean deploy?"),
        (["guard", "g", "--skill", "deploy"], "the agent helper preloads"),
        (["action", "a", "--secret", "tokn"], "Did you mean token?"),
        (["skill", "s", "--description", "d", "--body", "${user_config.token}"], "--body: the secret token"),
        (["agent", "a", "--description", "d", "--tools", "Bash(git *)"], "grants all of Bash"),
    ],
)
def test_a_refusal_names_the_flag_and_writes_nothing(root, args, message):
    before = tree(root)
    assert message in run("add", *args, cwd=root, status=2).text
    assert tree(root) == before


@pytest.mark.parametrize(
    "args", [["--dry-run", "guard", "--preset", "delete"], ["guard", "--preset", "delete", "--dry-run"]]
)
def test_a_dry_run_writes_nothing(root, args):
    before = tree(root)
    assert "update plugin.yaml" in run("add", *args, cwd=root).text
    assert tree(root) == before


def test_an_older_finding_is_shown_by_sync_and_not_by_add(root):
    (root / "skills/deploy/SKILL.md").write_text("---\ndescription: d\n---\nUse ${user_config.token}.\n")
    assert "skills/deploy/SKILL.md:4" not in run("add", "guard", "--preset", "delete", cwd=root).text
    assert "skills/deploy/SKILL.md:4" in run("sync", cwd=root).text


def test_a_finding_that_the_new_part_brings_is_shown(root):
    assert (
        "[mention-dead]" in run("add", "agent", "a", "--description", "A.", "--body", "Run /acme:gone.", cwd=root).text
    )


def test_outside_a_plugin_it_says_so(tmp_path):
    assert "no plugin here" in run("add", "guard", "--preset", "git", cwd=tmp_path, status=2).text


def test_a_servers_script_that_is_still_to_come_is_never_sought_in_the_project(root):
    run("add", "mcp", "m", "--run", "node server/main.js", "--secret", "token", cwd=root)
    server = json.loads((root / ".mcp.json").read_text())["mcpServers"]["m"]
    assert server["args"] == ["${CLAUDE_PLUGIN_ROOT}/server/main.js"]


def test_the_shell_completes_a_preset(tmp_path):
    env = {"_PLUGIN_ADD_COMPLETE": "complete_bash", "COMP_WORDS": "plugin-add guard --preset p", "COMP_CWORD": "3"}
    done = subprocess.run(
        [Path(sys.executable).with_name("plugin-add")], env=os.environ | env, capture_output=True, text=True
    )
    assert done.stdout.split() == ["protected-branch", "pipe-to-shell", "publishing"]
