"""plugin-add in hand-written plugins of every layout: the new part loads, and so does all that loaded before."""

import json

import pytest
from commands import run, tree, write_tree

from plugsmith.prove.model import Call

MANIFEST = ".claude-plugin/plugin.json"
SKILL = "---\nname: old\ndescription: The old one.\n---\nOld.\n"
AGENT = "---\nname: veteran\ndescription: The old agent.\ntools: Read\n---\nOld.\n"
HOOKS = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo OLD-HOOK"}]}]}}


def manifest(**keys):
    return {MANIFEST: json.dumps({"name": "acme", **keys}, indent=4)}


LAYOUTS = {
    "default folders": manifest() | {"skills/old/SKILL.md": SKILL, "agents/veteran.md": AGENT},
    "no manifest": {"commands/old.md": SKILL, "hooks/hooks.json": json.dumps(HOOKS)},
    "root skill": manifest() | {"SKILL.md": SKILL},
    "root skill, no manifest": {"SKILL.md": SKILL},
    "listed agent": manifest(agents="./team/veteran.md") | {"team/veteran.md": AGENT},
    "listed skills": manifest(skills=["./extra"]) | {"extra/old/SKILL.md": SKILL},
    "listed commands": manifest(commands=["./c/old.md"]) | {"c/old.md": SKILL},
    "inline hooks": manifest(hooks=HOOKS["hooks"]),
    "hooks elsewhere": manifest(hooks="./config/hooks.json") | {"config/hooks.json": json.dumps(HOOKS)},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_old_and_new_parts_work_on_the_host(reference_host, tmp_path, layout):
    root = write_tree(tmp_path / "acme", LAYOUTS[layout])
    before = reference_host.run("hi", [], plugins=[root])
    run("add", "skill", "fresh", "--description", "New.", cwd=root)
    run("add", "agent", "rookie", "--description", "New.", cwd=root)
    run("add", "guard", "no-touch", "--command", "touch", cwd=root)
    run("sync", "--check", cwd=root)
    after = reference_host.run("hi", [Call("Bash", {"command": "touch marker"})], plugins=[root], allow=["Bash"])
    assert not after.init.get("plugin_errors")
    assert set(after.init["slash_commands"]) == {*before.init["slash_commands"], "acme:fresh", "acme:allow"}
    assert set(after.init["agents"]) == {*before.init["agents"], "acme:rookie"}
    assert (
        ("OLD-HOOK" in after.seen_by_model) == ("OLD-HOOK" in before.seen_by_model) == ("OLD" in str(LAYOUTS[layout]))
    )
    assert "no-touch" in after.results[0].text and not (reference_host.project / "marker").exists()


def test_only_what_the_part_needs_is_added(tmp_path):
    root = write_tree(tmp_path, LAYOUTS["default folders"])
    before = tree(root)
    run("add", "skill", "fresh", "--description", "New.", cwd=root)
    after = tree(root)
    assert {path: after[path] for path in before} == before
    assert after.keys() - before.keys() == {"skills/fresh/SKILL.md", "plugin.yaml", "plugin.lock", "plugin.schema.json"}


@pytest.mark.parametrize("wrapped", [True, False])
def test_a_file_of_servers_keeps_its_shape(tmp_path, wrapped):
    servers = {"old": {"command": "old"}}
    root = write_tree(tmp_path, manifest() | {".mcp.json": json.dumps({"mcpServers": servers} if wrapped else servers)})
    run("add", "mcp", "new", "--run", "new", cwd=root)
    data = json.loads((root / ".mcp.json").read_text())
    assert (data["mcpServers"] if wrapped else data).keys() == {"old", "new"}
    assert "exists already" in run("add", "mcp", "old", "--run", "x", cwd=root, status=2).text
    run("sync", "--check", cwd=root)


@pytest.mark.parametrize(
    "hooks",
    [
        json.dumps(HOOKS["hooks"]),
        "\ufeff" + json.dumps(HOOKS),
        json.dumps(HOOKS)[:-1] + ",}",
        json.dumps({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command"}]}]}}),
    ],
)
def test_it_stops_where_the_host_would_not_load_the_result(tmp_path, hooks):
    root = write_tree(tmp_path, manifest() | {"hooks/hooks.json": hooks})
    before = tree(root)
    assert "hooks/hooks.json:1" in run("add", "guard", "--preset", "git", cwd=root, status=1).text
    assert tree(root) == before


def test_new_parts_use_the_options_that_the_manifest_has(reference_host, tmp_path):
    options = {
        "token": {"type": "string", "title": "T", "description": "T", "sensitive": True},
        "region": {"type": "string", "title": "R", "description": "R", "default": "eu"},
    }
    script = "import os, sys\nprint('got', os.environ['TOKEN'], len(os.environ['TOKEN']), sys.argv[1])\n"
    root = write_tree(tmp_path / "acme", manifest(userConfig=options) | {"ship.py": script})
    run("add", "skill", "s", "--description", "d", "--body", "In ${user_config.region}.", cwd=root)
    assert not (root / "hooks").exists()
    run("add", "skill", "t", "--description", "d", "--body", "${user_config.token}", cwd=root, status=2)
    run("add", "action", "ship", "--run", "python3 ship.py ${user_config.region}", "--secret", "token", cwd=root)
    assert json.loads((root / MANIFEST).read_text())["userConfig"] == options
    request = Call("Bash", {"command": f'sh "{root}/hooks/plugsmith/request" ship'})
    done = reference_host.run("hi", [request], plugins=[root], options={"acme": {"token": "canary-123"}})
    assert "got [secret] 10 eu" in done.results[0].text
