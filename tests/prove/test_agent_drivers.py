"""The drivers install a plugin on Codex and on Copilot CLI, and carry out what its hook lets through."""

import json

from plugsmith.prove.other_agents import codex as on_codex
from plugsmith.prove.other_agents import copilot as on_copilot
from plugsmith.prove.other_agents.driver import patch

REFUSAL = json.dumps({"permissionDecision": "deny", "permissionDecisionReason": "Not that one."})
GUARD = f"if grep -q forbidden; then echo '{REFUSAL}'; echo Not that one. >&2; exit 2; fi"


def marketplace(root):
    files = {
        ".claude-plugin/marketplace.json": {
            "name": "m",
            "owner": {"name": "m"},
            "plugins": [{"name": "p", "source": "./p"}],
        },
        "p/.claude-plugin/plugin.json": {"name": "p"},
        "p/hooks/hooks.json": {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": GUARD}]}]}},
    }
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(json.dumps(content))
    return root


def test_codex_runs_what_a_trusted_hook_lets_through(codex, tmp_path):
    codex.install(marketplace(tmp_path / "m"))
    assert len(codex.trust_hooks()["hooks"]) == 1
    run = codex.run(
        calls=[on_codex.shell("touch forbidden"), on_codex.shell("touch marker"), patch("*** Add File: a\n+x")]
    )
    assert "Not that one" in run.results[0]
    assert {path.name for path in codex.project.iterdir()} == {"marker", "a"}


def test_copilot_runs_what_a_hook_lets_through(copilot, tmp_path):
    copilot.install(marketplace(tmp_path / "m"))
    run = copilot.run(calls=[on_copilot.shell("touch forbidden"), on_copilot.shell("touch marker")])
    assert "Not that one" in run.results[0]
    assert {path.name for path in copilot.project.iterdir()} == {"marker"}
