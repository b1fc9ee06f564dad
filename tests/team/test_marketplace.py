"""The team's repository of plugins."""

import json
import shutil

import pytest
from commands import commit, run, tree, write_tree

from plugsmith.prove.model import Call

CATALOG = ".claude-plugin/marketplace.json"
POLICY = "require:\n  guards:\n    - preset: git\n"
NO_TOUCH = "    - {name: no-touch, command: touch, message: Ask the platform team.}\n"


@pytest.fixture
def market(tmp_path):
    """Without a carrier, so that each plugin holds the policy."""
    commit(tmp_path / "rules", {"policy.yaml": POLICY})
    run("new", "market", "--kind", "marketplace", "--yes", cwd=tmp_path)
    run("sync", "--template", "../rules", cwd=tmp_path / "market")
    for name in ("one", "two"):
        run("new", f"plugins/{name}", "--yes", cwd=tmp_path / "market")
    return tmp_path / "market"


def settings_of(market, name):
    return json.loads((market / "README.md").read_text().split(f"### {name}\n\n```json")[1].split("```")[0])


def test_a_plugin_registers_itself_inherits_the_template_and_leaves_the_repositorys_files_to_it(market):
    listed = json.loads((market / CATALOG).read_text())["plugins"]
    assert [(each["name"], each["source"]) for each in listed] == [("one", "./plugins/one"), ("two", "./plugins/two")]
    assert "rules" in json.loads((market / "plugins/one/plugin.lock").read_text())["template"]["source"]
    assert not (market / "plugins/one" / CATALOG).exists() and not (market / "plugins/one/.github").exists()
    assert "2 passed, 0 failed" in run("sync", "--check", cwd=market).text


def test_a_name_is_listed_once(market):
    before = tree(market)
    assert "already" in run("new", "elsewhere", "--name", "one", "--yes", cwd=market, status=2).text
    assert tree(market) == before


def test_the_readme_has_each_plugins_settings_until_the_user_edits_them(market):
    run("add", "guard", "frozen", "--paths", "migrations/**", cwd=market / "plugins/one")
    settings = settings_of(market, "one")
    assert settings["enabledPlugins"] == {"one@market": True}
    assert {"Read(**/.env)", "Edit(migrations/**)"} <= set(settings["permissions"]["deny"])
    edited = (market / "README.md").read_text().replace("### one", "### one, our first")
    assert "our first" in edited
    (market / "README.md").write_text(edited)
    run("add", "guard", "more", "--paths", "more/**", cwd=market / "plugins/one")
    assert (market / "README.md").read_text() == edited


def test_the_deny_rules_hold_on_the_host_without_any_hook(reference_host, market):
    run("add", "guard", "frozen", "--paths", "migrations/**", cwd=market / "plugins/one")
    project = write_tree(reference_host.project, {"api/.env": "canary", ".env.example": "template"})
    write_tree(
        project, {".claude/settings.json": json.dumps({"permissions": settings_of(market, "one")["permissions"]})}
    )
    calls = [Call("Read", {"file_path": str(project / name)}) for name in ("api/.env", ".env.example")]
    calls.append(Call("Write", {"file_path": str(project / "migrations/1.sql"), "content": "x"}))
    done = reference_host.run("hi", calls, allow=["Read", "Write"])
    assert [result.is_error for result in done.results] == [True, False, True]


def test_one_failure_does_not_hide_the_others(market):
    write_tree(market, {"plugins/one/plugin.yaml": "guards: [gti]", "plugins/two/hooks/hooks.json": '{"hooks": {}}'})
    done = run("sync", cwd=market, status=2)
    assert (
        "Did you mean git?" in done.text
        and "update hooks/hooks.json" in done.text
        and "1 passed, 1 failed" in done.text
    )


def test_a_plugin_cannot_drop_the_marketplaces_template(market):
    assert "marketplace.yaml" in run("sync", "--no-template", cwd=market / "plugins/one", status=2).text
    for name in ("plugin.yaml", "plugin.lock"):
        (market / "plugins/one" / name).unlink()
    shutil.rmtree(market / "plugins/one/hooks")
    assert "drifted" in run("sync", "--check", cwd=market, status=1).text


def test_a_hand_written_plugin_is_left_alone_and_a_new_one_goes_into_plugins(market):
    write_tree(market, {"plugins/theirs/.claude-plugin/plugin.json": '{"name": "theirs"}'})
    assert "Skipped" in run("sync", cwd=market).text
    assert len(tree(market / "plugins/theirs")) == 1
    assert "update ../../README.md" in run("new", "--yes", "--name", "three", cwd=market).text


def test_a_marketplace_takes_on_a_template_for_all_its_plugins(tmp_path):
    commit(tmp_path / "rules", {"policy.yaml": POLICY + NO_TOUCH})
    run("new", "market", "--kind", "marketplace", "--yes", cwd=tmp_path)
    run("new", "one", "--yes", cwd=tmp_path / "market")
    run("sync", "--template", "../rules", cwd=tmp_path / "market")
    run("new", "two", "--yes", cwd=tmp_path / "market")
    for name in ("one", "two"):
        assert "no-touch" in (tmp_path / "market" / name / "hooks/plugsmith/rules.json").read_text()


def test_the_whole_story(host, market, tmp_path):
    """A new required guard reaches an installed plugin, and its authors lose nothing."""
    one, two = market / "plugins/one", market / "plugins/two"
    run("add", "skill", "deploy", "--description", "AUTHORS-SKILL", cwd=one)
    hooks = json.loads((two / "hooks/hooks.json").read_text())
    hooks["hooks"].setdefault("SessionStart", []).append(
        {"hooks": [{"type": "command", "command": "echo AUTHORS-HOOK"}]}
    )
    edits = {
        "plugins/one/skills/deploy/SKILL.md": "---\nname: deploy\ndescription: AUTHORS-SKILL\n---\nMine.\n",
        "plugins/one/plugin.yaml": (one / "plugin.yaml").read_text() + "# the author's note\n",
        "plugins/two/README.md": "Mine.\n",
    }
    commit(market, edits | {"plugins/two/hooks/hooks.json": json.dumps(hooks)})
    run("sync", cwd=market)  # Codex and Copilot get a copy of the hand-written hook
    for args in (("marketplace", "add", market), ("install", "one@market"), ("install", "two@market")):
        assert host.cli("plugin", *args).returncode == 0
    host.run("hi", [Call("Bash", {"command": "touch before"})], allow=["Bash"])
    assert (host.project / "before").exists()

    commit(tmp_path / "rules", {"policy.yaml": POLICY + NO_TOUCH})
    run("sync", "--check", cwd=market)
    assert run("sync", "--upgrade", "--bump", cwd=market).text.count("added guard no-touch") == 2
    commit(market)
    for args in (("marketplace", "update", "market"), ("update", "one@market"), ("update", "two@market")):
        assert host.cli("plugin", *args).returncode == 0

    done = host.run("hi", [Call("Bash", {"command": "touch after"})], allow=["Bash"])
    assert "Ask the platform team." in done.results[0].text and not (host.project / "after").exists()
    assert "AUTHORS-HOOK" in done.seen_by_model and "AUTHORS-SKILL" in done.seen_by_model
    assert {path: (market / path).read_text() for path in edits} == edits


def test_all_that_plugin_new_makes_passes_strict_validation(reference_host, market, tmp_path, request):
    examples = sorted((request.config.rootpath / "examples").glob("*.yaml"))
    for example in examples:
        run("new", example.stem, "--spec", example, cwd=tmp_path)
    for root in (market, market / "plugins/one", *(tmp_path / example.stem for example in examples)):
        for target in (root, *root.glob(".claude-plugin/plugin.json")):
            done = reference_host.cli("plugin", "validate", "--strict", target)
            assert done.returncode == 0, done.stdout
