"""What plugin-new makes is ready to publish, and stays so."""

import json
import shlex
import subprocess

import pytest
from commands import commit, git, run, tree, write_tree

from plugsmith.spec.kinds import KINDS

MANIFEST, CATALOG = ".claude-plugin/plugin.json", ".claude-plugin/marketplace.json"
SKILL = {"name": "deploy", "description": "Deploy a service."}


def readme(root):
    return (root / "README.md").read_text(encoding="utf-8")


def replace_in(path, old, new):
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


def data(path):
    return json.loads(path.read_text())


def test_the_skills_recipe_is_small_and_speaks_of_nothing_that_it_lacks(tmp_path):
    run("new", "acme", "--yes", "--recipe", "skills", "--license", "MIT", cwd=tmp_path)
    root = tmp_path / "acme"
    assert len(tree(root)) <= 12 and not (root / "hooks").exists()
    assert data(root / MANIFEST)["license"] == "MIT"
    assert "- `/acme:summarize`: Summarize a file" in readme(root)
    assert [word for word in ("guard", "hook", "python", "secret", "option") if word in readme(root).lower()] == []
    run("sync", "--check", cwd=root)
    run("check", "--strict", cwd=root)


@pytest.mark.parametrize("recipe", [[], ["--recipe", "skills"], ["--recipe", "harness"]])
def test_with_a_licence_it_passes_the_directorys_profile(reference_host, tmp_path, recipe):
    for name, licence in ("with", ["--license", "MIT"]), ("without", []):
        run("new", name, "--yes", *recipe, *licence, cwd=tmp_path)
        done = reference_host.cli("plugin", "validate", "--profile", "directory", tmp_path / name / MANIFEST)
        assert (done.returncode == 0) == bool(licence), done.stdout + done.stderr
    assert reference_host.cli("plugin", "validate", "--profile", "directory", tmp_path / "with").returncode == 0


def test_the_recipes_skill_reaches_the_model(host, tmp_path):
    run("new", "acme", "--yes", "--recipe", "skills", cwd=tmp_path)
    assert "What to summarize: src" in host.run("/acme:summarize src", plugins=[tmp_path / "acme"]).seen_by_model


def test_git_ignores_litter_and_nothing_that_was_generated(tmp_path):
    run("new", "acme", "--yes", "--recipe", "harness", cwd=tmp_path)
    made = sorted(tree(tmp_path / "acme"))
    commit(tmp_path / "acme", {"scripts/__pycache__/a.pyc": "", ".env": "", "README.md.bak": ""})
    assert git(tmp_path / "acme", "ls-files").splitlines() == made


@pytest.mark.parametrize("word", KINDS)
def test_every_kind_that_is_added_shows_up(make_plugin, word):
    root = make_plugin({})
    arguments = shlex.split(KINDS[word].examples[0].replace("NAME", "some"))
    if "--action" in arguments:
        run("add", "action", "ship", cwd=root)
    if "--secret" in arguments:
        run("add", "secret", "api_token", "--description", "A token", cwd=root)
    assert "update README.md" in run("add", word, *arguments, cwd=root).text
    assert f"### {KINDS[word].noun}s\n\n- `".lower() in readme(root).lower()
    run("sync", "--check", cwd=root)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_list_follows_the_files_and_the_rest_is_the_users(make_plugin, newline):
    root = make_plugin({"skills": [SKILL], "guards": [{"name": "g", "command": "a b", "action": "ask"}]})
    assert "- `g`: Asks about the command a b" in readme(root)
    mine = "\ufeff내 글\n" + readme(root).replace("\n- ", "\n* ") + "More.\n"  # with a formatter's bullets
    write_tree(root, {"README.md": mine.replace("\n", newline)})
    run("sync", "--check", cwd=root)
    replace_in(root / "skills/deploy/SKILL.md", "Deploy a service.", '"Ship <!-- end of parts --> *it*"')
    write_tree(root, {"plugin.yaml": "format: 1\n", "commands/old.md": "Text."})
    run("sync", cwd=root)
    text = (root / "README.md").read_bytes().decode()
    assert r"Ship \<!-- end of parts --\> \*it\*" in text and "- `/acme:old`" in text and "`g`" not in text
    assert (
        text.startswith("\ufeff내 글") and text.endswith(f"More.{newline}") and text.count("\n") == text.count(newline)
    )
    run("sync", "--check", cwd=root)


def test_an_edited_list_stays_until_it_is_emptied(make_plugin):
    root = make_plugin({"skills": [SKILL]})
    replace_in(root / "README.md", "Deploy a service.", "Our pride.")
    edited = readme(root)
    assert "edited" not in run("sync", cwd=root).text
    assert "you have edited it" in run("add", "guard", "--preset", "git", cwd=root).text
    assert readme(root) == edited
    write_tree(root, {"README.md": "Mine\n<!-- plugsmith parts -->\n<!-- end of parts -->\n"})
    run("sync", cwd=root)
    assert "- `git`: Blocks forced pushes" in readme(root)


def test_a_readme_that_the_team_manages_has_the_list_too(tmp_path):
    extends = '{% extends "plugsmith/README.md.jinja" %}{% block blocked %}Ask us.\n{% endblock %}'
    write_tree(tmp_path, {"rules/policy.yaml": "manage: [README.md]", "rules/files/README.md.jinja": extends})
    run("new", "acme", "--yes", "--recipe", "skills", "--template", "rules", cwd=tmp_path)
    run("add", "agent", "reviewer", "--description", "Reviews.", cwd=tmp_path / "acme")
    assert "- `reviewer`: Reviews." in readme(tmp_path / "acme") and "\n\nAsk us." in readme(tmp_path / "acme")
    run("sync", "--check", cwd=tmp_path / "acme")


def test_a_merge_conflict_in_the_users_text_is_left_to_them(make_plugin):
    root = make_plugin({"skills": [SKILL]})
    commit(root)
    for branch in ("one", "two"):
        git(root, "checkout", "-qb", branch, "main")
        replace_in(root / "README.md", "# acme", f"# {branch}")
        commit(root)
    subprocess.run(["git", "-C", root, "merge", "one"], capture_output=True)
    conflicted = readme(root)
    run("add", "guard", "--preset", "git", cwd=root)
    assert "=======" in conflicted and readme(root) == conflicted


def test_an_edited_list_survives_a_merge(make_plugin):
    root = make_plugin({"skills": [SKILL]})
    commit(root)
    for branch, old in ("one", "Deploy a service."), ("two", "## Change it"):
        git(root, "checkout", "-qb", branch, "main")
        replace_in(root / "README.md", old, f"Text of {branch}")
        commit(root)
    git(root, "merge", "--no-edit", "one")
    run("sync", cwd=root)
    assert "Text of one" in readme(root)


def test_a_part_that_is_removed_leaves_the_list(make_plugin):
    root = make_plugin({"skills": [SKILL]})
    run("remove", "skill", "deploy", cwd=root)
    assert "deploy" not in readme(root)
    run("sync", "--check", cwd=root)


@pytest.mark.parametrize("in_marketplace", [False, True])
def test_the_listing_follows_the_manifest_unless_it_was_reworded(make_plugin, tmp_path, in_marketplace):
    run("new", "market", "--kind", "marketplace", "--yes", cwd=tmp_path)
    root = make_plugin({"description": "First"}, "market/plugins/acme" if in_marketplace else "acme")
    catalog = (tmp_path / "market" if in_marketplace else root) / CATALOG
    replace_in(root / MANIFEST, "First", "Second")
    run("sync", "--check", cwd=root, status=1)
    run("sync", "--bump", cwd=root)
    assert data(catalog)["plugins"][0]["description"] == "Second" and "First" not in catalog.read_text()
    replace_in(catalog, "Second", "For the shop window")
    replace_in(root / MANIFEST, "Second", "Third")
    run("sync", "--check", cwd=root)
    run("sync", cwd=root)
    assert data(catalog)["plugins"][0]["description"] == "For the shop window"


@pytest.mark.parametrize(
    ("version", "flags", "raised"),
    [
        ("1.2.9", ["--bump"], "1.2.10"),
        ("1.2.9", ["--bump", "--force"], "1.2.10"),
        ("1.2.9", ["--bump", "minor"], "1.3.0"),
        ("v1.2.9+5", ["--bump=Major"], "v2.0.0"),
        ("1.3.0-rc.1", ["--bump", "minor"], "1.3.0"),
        ("1.3.0-rc.1", ["--bump", "major"], "2.0.0"),
        ("1.10", ["--bump", "minor"], "1.11"),
    ],
)
def test_bump(make_plugin, version, flags, raised):
    root = make_plugin({"version": version})
    write_tree(root, {"notes.md": "New."})
    run("sync", *flags, cwd=root)
    assert data(root / MANIFEST)["version"] == raised


@pytest.mark.parametrize(("version", "level", "message"), [("7", "minor", "no minor number"), ("1.0", "big", "major")])
def test_a_bump_that_cannot_be_made_writes_nothing(make_plugin, version, level, message):
    root = make_plugin({"version": version})
    before = tree(root)
    assert message in run("sync", "--bump", level, cwd=root, status=2).text
    assert tree(root) == before


def test_an_unchanged_plugin_is_raised_only_in_its_own_folder(make_plugin, tmp_path):
    run("new", "market", "--kind", "marketplace", "--yes", cwd=tmp_path)
    root = make_plugin({}, "market/plugins/acme")
    assert "the version stays" in run("sync", "--bump", "major", cwd=tmp_path / "market").text
    assert "to 1.0.0" in run("sync", "--bump", "major", cwd=root).text


@pytest.mark.parametrize(
    ("typed", "spelled"),
    [
        ("mit", "MIT"),
        (" (mit or  apache-2.0) ", "(MIT OR Apache-2.0)"),
        ("gpl-2.0-only with classpath-exception-2.0", "GPL-2.0-only WITH Classpath-exception-2.0"),
        ("licenseref-Acme", "LicenseRef-Acme"),
        ("unlicensed", "UNLICENSED"),
        ("See license in terms.md", "SEE LICENSE IN terms.md"),
    ],
)
def test_a_licence_gets_its_spdx_spelling(tmp_path, typed, spelled):
    run("new", "acme", "--yes", "--recipe", "skills", "--license", typed, cwd=tmp_path)
    assert data(tmp_path / "acme" / MANIFEST)["license"] == spelled


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("Apache 2", "Did you mean Apache-2.0?"),
        ("The MIT License", "Did you mean MIT?"),
        ("MIT OR Apahce-2.0", "Did you mean Apache-2.0?"),
        ("GNU GPL v3", "Did you mean GPL-3.0-only?"),
        ("bsd3", "Did you mean BSD-3-Clause?"),
        ("사내용", "LicenseRef-NAME"),
        ("MIT OR", "MIT OR Apache-2.0"),
    ],
)
def test_an_unknown_licence_is_refused(tmp_path, typed, advice):
    text = run("new", "acme", "--yes", "--license", typed, cwd=tmp_path, status=2).text
    assert "--license" in text and advice in text
    assert tree(tmp_path) == {}


@pytest.mark.usefixtures("own_cache")
def test_a_policys_licence_may_be_any_text(tmp_path):
    write_tree(tmp_path, {"rules/policy.yaml": "defaults: {license: Acme internal}"})
    run("new", "acme", "--yes", "--recipe", "skills", "--template", "rules", cwd=tmp_path)
    assert data(tmp_path / "acme" / MANIFEST)["license"] == "Acme internal"


def test_the_readme_lists_hand_written_hooks_servers_and_options_beside_ours(make_plugin):
    root = make_plugin({"guards": ["git"], "mcp": [{"name": "ours", "run": "npx ours"}]})
    run("add", "option", "zone", "--description", "A zone.", cwd=root)
    group = {"matcher": "Bash", "hooks": [{"type": "command", "command": "make audit"}]}
    for path, key, more in (
        ("hooks/hooks.json", "hooks", {"PostToolUseFailure": [group]}),
        (".mcp.json", "mcpServers", {"db": {"command": "npx", "args": ["db", "--api-key", "canary-7c1ed40b9a55"]}}),
        (MANIFEST, "userConfig", {"region": {"type": "string", "title": "Region", "description": "Where."}}),
    ):
        whole = data(root / path)
        (root / path).write_text(json.dumps(whole | {key: whole[key] | more}))
    run("remove", "mcp", "ours", cwd=root)
    run("remove", "option", "zone", cwd=root)
    for line in "PostToolUseFailure on Bash: Runs make audit", "`db`: Runs a command", "`region`: Where.":
        assert line in readme(root)
    assert [word for word in ("ours", "zone", "canary", "launch") if word in readme(root)] == []
    assert "README.md" not in run("sync", "--dry-run", cwd=root).text


@pytest.mark.usefixtures("own_cache")
def test_what_a_template_declares_never_leaves_the_readme_behind(tmp_path):
    hooks = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}
    servers = {"go": {"command": "gopls", "extensionToLanguage": {".go": "go"}}}
    files = {"files/hooks/hooks.json": json.dumps(hooks), "files/.lsp.json": json.dumps(servers)}
    write_tree(tmp_path / "rules", files | {"policy.yaml": "format: 1"})
    run("new", "acme", "--yes", "--recipe", "skills", "--template", "rules", cwd=tmp_path)
    run("sync", "--check", cwd=tmp_path / "acme")
    (tmp_path / "rules/files/hooks/hooks.json").unlink()
    run("sync", "--upgrade", cwd=tmp_path / "acme")
    assert "README.md" not in run("sync", "--dry-run", cwd=tmp_path / "acme").text


def test_the_catalog_allows_a_dependencys_marketplace_until_its_owner_says_no(make_plugin):
    root, key = make_plugin({"dependencies": ["a@tools", "b@tools", "c@acme"]}), "allowCrossMarketplaceDependenciesOn"
    assert data(root / CATALOG)[key] == ["tools"]
    (root / CATALOG).write_text(json.dumps(data(root / CATALOG) | {key: []}))
    needed = ["a@tools", {"name": "d", "marketplace": "docs"}]
    (root / MANIFEST).write_text(json.dumps(data(root / MANIFEST) | {"dependencies": needed}))
    run("sync", cwd=root, status=None)
    assert data(root / CATALOG)[key] == ["docs"]
