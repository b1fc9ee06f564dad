"""A generated plugin on the real Codex and Copilot CLI. What its guards let through is carried out."""

import pytest
from commands import make, run, write_tree

from plugsmith.prove.model import Call
from plugsmith.prove.other_agents import codex as on_codex
from plugsmith.prove.other_agents import copilot as on_copilot
from plugsmith.prove.other_agents.driver import patch

CANARY = "canary-7f3a9c1e5b"
SPEC = """
guards:
  - {name: no-marker, command: touch marker, message: Leave it.}
  - {name: careful, command: touch asked, action: ask}
  - {name: noted, command: touch warned, action: warn}
  - {name: frozen, paths: ["migrations/**"]}
  - {name: no-deploy, skill: deploy}
  - {preset: secret-files}
skills:
  - {name: deploy, description: Deploys the shop. Use when asked to deploy.}
hooks:
  - {name: style, when: session-start, context: STYLE-NOTE}
  - {name: release, when: prompt, match: hello, context: PROMPT-NOTE}
  - {name: edited, when: after-edit, context: EDIT-NOTE}
  - {name: green, when: stop, run: ["false"]}
  - {name: bye, when: session-end, run: [touch, ended]}
"""
NOTES = ("STYLE-NOTE", "PROMPT-NOTE", "EDIT-NOTE", "the check green failed", "warning from the guard noted")
FILES = {".env": f"API_KEY={CANARY}\n", "migrations/1.sql": "", "show.sh": "cat .env\n"}


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    return make(tmp_path_factory.mktemp("agents") / "acme", SPEC)


def made(agent):
    return {path.name for path in agent.project.rglob("*") if path.is_file()} - {".env", "1.sql", "show.sh"}


def test_guards_and_helpers_on_codex(codex, plugin):
    codex.install(plugin)
    loaded = codex.trust_hooks()
    assert not loaded["warnings"] + loaded["errors"]
    write_tree(codex.project, FILES)
    calls = {
        "Leave it": on_codex.shell("touch marker"),
        "Codex cannot ask": on_codex.shell("touch asked"),
        "Changing migrations/2.sql": on_codex.shell("touch 2.sql", workdir=str(codex.project / "migrations")),
        "Changing migrations/1.sql": patch("*** Add File: half\n+x\n*** Delete File: migrations/1.sql"),
        "Changing migrations/3.sql": on_codex.shell(
            "true; apply_patch <<'E'\n*** Begin Patch\n*** Add File: migrations/3.sql\n+x\n*** End Patch\nE"
        ),
        "Success": patch("*** Add File: fine\n+x"),
        "code 0": on_codex.shell("touch warned"),
        "API_KEY=": on_codex.shell("sh show.sh"),
    }
    session = codex.run("hello @.env", calls=list(calls.values()))
    assert [(text, result) for text, result in zip(calls, session.results, strict=True) if text not in result] == []
    assert made(codex) == {"fine", "warned", "ended"}
    assert [note for note in NOTES if note not in session.seen_by_model] == []
    assert CANARY not in session.seen_by_model


def test_guards_and_helpers_on_copilot(copilot, plugin):
    copilot.install(plugin)
    project = write_tree(copilot.project, FILES)
    calls = {
        "Leave it": on_copilot.shell("touch marker"),
        "confirmation is asked for": on_copilot.shell("touch asked"),
        "Changing migrations/2.sql": Call("create", {"path": f"{project}/migrations/2.sql", "file_text": "x"}),
        "secret-files": Call("grep", {"pattern": "KEY", "paths": [f"{project}/.env"], "output_mode": "content"}),
        "no-deploy": Call("skill", {"skill": "deploy"}),
        "Created": Call("create", {"path": f"{project}/fine", "file_text": "x"}),
        "updated": Call("edit", {"path": f"{project}/fine", "old_str": "x", "new_str": "edited"}),
        "edited": Call("view", {"path": f"{project}/fine"}),
        "code 0": on_copilot.shell("touch warned"),
        "API_KEY=": on_copilot.shell("sh show.sh"),
    }
    session = copilot.run("hello", calls=list(calls.values()))
    assert [(text, result) for text, result in zip(calls, session.results, strict=True) if text not in result] == []
    assert made(copilot) == {"fine", "warned", "ended"}
    assert [note for note in NOTES if note not in session.seen_by_model] == []
    assert CANARY not in session.seen_by_model


def test_an_update_drops_no_prompt_on_codex_and_a_damaged_runtime_blocks(codex, tmp_path):
    plugin = make(tmp_path / "acme", SPEC)
    codex.install(plugin)
    codex.trust_hooks()
    (plugin / "hooks/plugsmith/runtime").write_text("")
    codex.install(plugin)
    untrusted = codex.run("hello", calls=[on_codex.shell("touch fine")])
    codex.trust_hooks()
    damaged = codex.run("hello", calls=[on_codex.shell("touch fine")])
    assert untrusted.results
    assert "damaged" in damaged.results[0]
    assert not made(codex)


def test_a_damaged_runtime_blocks_on_copilot_and_says_why(copilot, tmp_path):
    plugin = make(tmp_path / "acme", SPEC)
    (plugin / "hooks/plugsmith/launch").unlink()
    copilot.install(plugin)
    assert "copilot plugin disable acme" in copilot.run("hello", calls=[on_copilot.shell("touch fine")]).results[0]
    assert not made(copilot)


def test_guards_hold_under_a_manifest_of_the_agent_plugins_standard(codex, copilot, tmp_path):
    plugin = make(tmp_path / "acme", "guards: [{name: no-marker, command: touch marker}]")
    standard = '{"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "acme"}'
    write_tree(plugin, {"plugin.json": standard})
    assert "codex-loses-hooks" in run("check", cwd=plugin, status=None).out
    run("sync", cwd=plugin)
    assert "no findings" in run("check", cwd=plugin).out
    codex.install(plugin)
    codex.trust_hooks()
    copilot.install(plugin)
    assert "no-marker" in codex.run(calls=[on_codex.shell("touch marker")]).results[0]
    assert "no-marker" in copilot.run(calls=[on_copilot.shell("touch marker")]).results[0]
