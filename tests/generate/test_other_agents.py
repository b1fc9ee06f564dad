"""The manifests and hooks files for Codex and Copilot CLI."""

import json
from pathlib import Path

import pytest
from commands import make, run, tree, write_tree

from plugsmith.host.other_agents import AGENTS, CODEX, COPILOT, LIMITS

GUARDED = "guards: [{preset: secret-files}]"
MANIFEST = ".claude-plugin/plugin.json"


def load(root, path):
    return json.loads((root / path).read_text())


def edit(root, path, **keys):
    (root / path).write_text(json.dumps(load(root, path) | keys))


@pytest.fixture
def root(tmp_path):
    return make(tmp_path / "acme", GUARDED)


def test_only_copilot_gets_the_prompt_guard(root):
    assert load(root, CODEX.manifest)["hooks"] == ["./hooks/codex.json"]
    assert load(root, COPILOT.manifest)["hooks"] == "./hooks/copilot.json"
    assert load(root, CODEX.hooks_file)["hooks"].keys() == {"PreToolUse", "PostToolUse", "SessionStart"}
    assert "UserPromptSubmit" in load(root, COPILOT.hooks_file)["hooks"]
    assert not any("claude plugin" in (root / agent.hooks_file).read_text() for agent in AGENTS.values())


def test_the_versions_stay_in_step(root):
    run("sync", "--bump", "minor", cwd=root)
    assert "version stays" in run("sync", "--bump", cwd=root).out
    assert len({load(root, path)["version"] for path in (MANIFEST, CODEX.manifest, COPILOT.manifest)}) == 1
    edit(root, MANIFEST, version="7.0.0")
    run("sync", "--check", cwd=root, status=1)
    (root / "plugin.lock").unlink()
    run("sync", cwd=root)
    assert load(root, CODEX.manifest)["version"] == load(root, COPILOT.manifest)["version"] == "7.0.0"


def test_the_files_go_with_the_last_hook(root):
    run("remove", "guard", "secret-files", cwd=root)
    assert not [path for path in tree(root) if "codex" in path or "copilot" in path or path.startswith(".plugin/")]


def test_hand_written_hooks_are_copied_where_they_can_run(root):
    plain, http = {"type": "command", "command": "echo hi"}, {"type": "http", "url": "https://example.com/"}
    odd = [plain | {"timeout": 1.5, "onFailure": "deny"}, plain | {"args": []}, http]
    hooks = load(root, "hooks/hooks.json")["hooks"] | {"Stop": [{"hooks": odd}], "Setup": [{"hooks": [plain]}]}
    edit(root, "hooks/hooks.json", hooks=hooks)
    run("sync", cwd=root)
    run("sync", "--check", cwd=root)
    assert load(root, CODEX.hooks_file)["hooks"]["Stop"] == [{"hooks": [plain | {"timeout": 2}]}]
    assert load(root, COPILOT.hooks_file)["hooks"]["Stop"] == [{"hooks": [plain | {"timeout": 2}, http]}]
    assert "Setup" not in load(root, CODEX.hooks_file)["hooks"]


def test_an_authors_manifest_for_codex_keeps_what_it_says(tmp_path):
    own = {"name": "acme", "version": "0.9.0", "description": "For Codex.", "interface": {}}
    own["hooks"] = ["./own.json", "./hooks/hooks.json"]
    files = {MANIFEST: {"name": "acme", "version": "1.0.0", "description": "Ours."}, CODEX.manifest: own}
    root = write_tree(tmp_path / "acme", {path: json.dumps(data) for path, data in files.items()})
    run("add", "guard", "--preset", "git", cwd=root)
    run("sync", "--check", cwd=root)
    assert load(root, CODEX.manifest) == own | {"version": "1.0.0", "hooks": ["./own.json", "./hooks/codex.json"]}
    run("remove", "guard", "git", cwd=root)
    assert load(root, CODEX.manifest) == own | {"version": "1.0.0", "hooks": ["./own.json"]}


def test_explain_shows_the_limits_that_concern_the_plugin(tmp_path):
    spec = {
        "skills": [{"name": "deploy", "description": "Deploys. Use when asked to."}],
        "guards": [{"name": "no-deploy", "skill": "deploy"}],
        "hooks": [{"name": "ping", "when": "notification", "run": ["true"]}],
    }
    root = make(tmp_path / "acme", spec)
    limits = json.loads(run("explain", "--json", cwd=root).out)["plugins"][0]["limits"]
    assert f"{LIMITS['skill-guards'][1]} Here: no-deploy." in limits["Codex"]
    assert f"{LIMITS['hooks'][1]} Here: ping." in limits["Copilot CLI"]
    assert not [limit for limit in limits["Codex"] if "secret" in limit or "running" in limit]
    assert "In Codex" in run("explain", cwd=root).out


def test_the_docs_have_the_table_of_limits():
    page = (Path(__file__).parents[2] / "docs/agents.md").read_text()
    for agents, text in LIMITS.values():
        assert f"| {', '.join(AGENTS[name].title for name in agents)} | {text} |" in page


def test_more_folders_of_skills_do_not_hide_the_usual_one(root):
    write_tree(root, {"extra/a/SKILL.md": "---\ndescription: Does it. Use when asked to.\n---\n"})
    for named, expected in ("./extra", ["./skills/", "./extra"]), (["./extra", "./skills"], ["./extra", "./skills"]):
        edit(root, MANIFEST, skills=named)
        run("sync", cwd=root)
        assert load(root, CODEX.manifest)["skills"] == load(root, COPILOT.manifest)["skills"] == expected
        assert load(root, MANIFEST)["skills"] == named


def test_the_manifests_stay_in_step_after_the_lock_was_lost(root):
    (root / "plugin.lock").unlink()
    run("sync", cwd=root)
    edit(root, MANIFEST, description="Newer.")
    run("sync", cwd=root)
    assert load(root, CODEX.manifest)["description"] == load(root, COPILOT.manifest)["description"] == "Newer."


@pytest.mark.parametrize(("keys", "is_used"), [({}, True), ({"name": "a-grafana-panel"}, False)])
def test_an_authors_manifest_at_the_root_is_not_hidden_from_copilot(tmp_path, keys, is_used):
    own = {"name": "acme", "version": "1.0.0", "agents": "copilot-agents/"} | keys
    files = {MANIFEST: {"name": "acme", "version": "1.0.0"}, "plugin.json": own}
    root = write_tree(tmp_path / "acme", {path: json.dumps(data) for path, data in files.items()})
    run("add", "guard", "--preset", "git", cwd=root)
    run("sync", "--check", cwd=root)
    assert (root / COPILOT.manifest).exists() != is_used
    assert load(root, "plugin.json") == own | ({"hooks": "./hooks/copilot.json"} if is_used else {})
    run("remove", "guard", "git", cwd=root)
    assert load(root, "plugin.json") == own


def test_explain_names_what_is_lost_of_masks_servers_and_hand_written_hooks(root):
    def topics():
        limits = json.loads(run("explain", "--json", cwd=root).out)["plugins"][0]["limits"]["Codex"]
        return {topic for topic, text in CODEX.cannot.items() if any(each.startswith(text) for each in limits)}

    before = topics()
    write_tree(root, {".mcp.json": json.dumps({"mcpServers": {"a": {"command": "a"}}})})
    edit(root, MANIFEST, mcpServers={"b": {"command": "b"}})
    hooks = load(root, "hooks/hooks.json")["hooks"]
    hooks["PreToolUse"].append({"matcher": "Write", "hooks": [{"type": "command", "command": "true"}]})
    edit(root, "hooks/hooks.json", hooks=hooks)
    assert "running-output" in before
    assert topics() - before == {"server-places", "own-fields"}


def test_a_manifest_of_the_standard_gets_our_hooks_and_keeps_its_own(root):
    own = {"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "acme"}
    own["extensions"] = {"com.openai": {"hooks": ["./own.json"]}}
    write_tree(root, {"plugin.json": json.dumps(own), "own.json": '{"hooks": {}}'})
    run("sync", cwd=root)
    run("sync", "--check", cwd=root)
    assert load(root, "plugin.json")["extensions"]["com.openai"]["hooks"] == ["./own.json", "./hooks/codex.json"]
    assert load(root, "com.github.copilot/hooks/hooks.json") == load(root, COPILOT.hooks_file)
    run("remove", "guard", "secret-files", cwd=root)
    run("sync", "--check", cwd=root)
    assert load(root, "plugin.json") == own
    assert not [path for path in tree(root) if "copilot" in path]
