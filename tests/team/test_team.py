"""One policy, many plugins."""

import json
import shutil
import tarfile

import pytest
import yaml
from commands import commit, git, run, tree, write_tree

from plugsmith.spec.presets import PRESETS
from plugsmith.team.source import TemplateSource, parse_source, without_credentials

POLICY = """
defaults: {author: Platform, license: MIT}
require:
  guards:
    - preset: git
    - {name: no-destroy, command: terraform destroy}
manage: [rules]
"""
NEXT = """
require:
  guards:
    - {preset: git, action: ask}
    - {name: frozen, paths: migrations/**}
manage: [rules]
"""


@pytest.fixture
def team(tmp_path):
    files = {"policy.yaml": POLICY, "files/rules/team.md.jinja": "For {{ plugin.name }}.\n", "files/OWNERS": "us\n"}
    commit(tmp_path / "team", files)
    return tmp_path / "team"


@pytest.fixture
def root(team, tmp_path):
    run("new", "acme", "--yes", "--template", team.as_uri(), cwd=tmp_path)
    return tmp_path / "acme"


def guards(root):
    return {guard["name"]: guard for guard in json.loads((root / "hooks/plugsmith/rules.json").read_text())["guards"]}


def pin(root):
    return json.loads((root / "plugin.lock").read_text()).get("template")


def test_a_new_plugin_gets_the_defaults_the_rules_and_the_files(root, team):
    manifest = json.loads((root / ".claude-plugin/plugin.json").read_text())
    assert (manifest["author"], manifest["license"]) == ({"name": "Platform"}, "MIT")
    assert guards(root).keys() == {"no-destroy", *(name for name, preset in PRESETS.items() if preset.about.is_default)}
    assert "preset: git" not in (root / "plugin.yaml").read_text()
    assert (root / "rules/team.md").read_text() == "For acme.\n"
    assert (pin(root)["source"], pin(root)["commit"]) == (team.as_uri(), git(team, "rev-parse", "HEAD"))


def test_sync_stays_on_the_pin_with_or_without_the_cache_or_the_source(root, team, own_cache):
    commit(team, {"policy.yaml": NEXT})
    shutil.rmtree(own_cache)
    run("sync", "--check", cwd=root)
    shutil.rmtree(team)
    run("sync", "--check", cwd=root)
    before = tree(root)
    assert "cannot be reached" in run("sync", "--upgrade", cwd=root, status=2).text
    assert tree(root) == before


def test_an_upgrade_says_what_came_changed_and_went_and_keeps_the_authors_files(root, team):
    commit(root, {"OWNERS": "me\n"})
    head = commit(team, {"policy.yaml": NEXT, "files/rules/team.md.jinja": "New.\n", "files/OWNERS": "them\n"})
    done = run("sync", "--upgrade", cwd=root)
    for line in ("added guard frozen", "changed guard git", "removed guard no-destroy", "--bump"):
        assert line in done.text
    assert (pin(root)["commit"], guards(root)["git"]["action"]) == (head, "ask")
    assert ((root / "rules/team.md").read_text(), (root / "OWNERS").read_text()) == ("New.\n", "me\n")
    run("sync", "--check", cwd=root)


def test_a_ref_holds_the_plugin_to_a_tag(team, tmp_path):
    git(team, "tag", "release/v1")
    commit(team, {"policy.yaml": NEXT})
    run("new", "acme", "--yes", "--template", "team@release/v1", cwd=tmp_path)
    run("sync", "--upgrade", cwd=tmp_path / "acme")
    assert "no-destroy" in guards(tmp_path / "acme")


@pytest.mark.parametrize(
    "entry",
    ["{preset: git, action: warn}", "{preset: git, except: force-push}", "{name: no-destroy, command: nothing}"],
)
def test_a_required_guard_cannot_be_softened_or_shadowed(root, entry):
    text = (root / "plugin.yaml").read_text()
    (root / "plugin.yaml").write_text(text.replace("guards:\n", f"guards:\n  - {entry}\n"))
    before = tree(root)
    assert "the team template requires" in run("sync", cwd=root, status=2).text
    assert tree(root) == before


def test_a_required_guard_may_be_repeated_but_not_added_again(root):
    text = (root / "plugin.yaml").read_text()
    (root / "plugin.yaml").write_text(text.replace("guards:\n", "guards:\n  - preset: git\n"))
    run("sync", "--check", cwd=root)
    assert "exists already" in run("add", "guard", "no-destroy", "--command", "x", cwd=root, status=2).text


def test_the_template_is_left_only_on_purpose(root):
    (root / "plugin.yaml").write_text("guards: [delete]\n")
    for args in ((), ("--check",)):
        assert "no longer says so" in run("sync", *args, cwd=root, status=1).text
    assert "removed guard git" in run("sync", "--no-template", cwd=root).text
    assert (pin(root), guards(root).keys()) == (None, {"delete"})
    assert not (root / "rules").exists()


def test_the_code_of_a_required_guard_is_managed(team, tmp_path):
    code = "def check(event):\n    return 'no'\n"
    commit(team, {"policy.yaml": "require: {guards: {name: t, python: guards/t.py}}", "files/guards/t.py": code})
    run("new", "acme", "--yes", "--template", "team", cwd=tmp_path)
    assert (tmp_path / "acme/guards/t.py").read_text() == code
    (tmp_path / "acme/guards/t.py").write_text("def check(event):\n    return None\n")
    assert "conflict guards/t.py" in run("sync", "--check", cwd=tmp_path / "acme", status=1).text


def test_an_existing_plugin_takes_on_a_template(make_plugin, team):
    root = make_plugin({"guards": ["git", "delete"]})
    assert "added guard no-destroy" in run("sync", "--template", team, cwd=root).text
    assert guards(root).keys() == {"git", "no-destroy", "delete"}
    run("sync", "--check", cwd=root)


def test_a_persons_default_comes_from_the_environment_or_the_settings(team, tmp_path):
    write_tree(tmp_path, {"config/plugsmith/settings.yaml": f"template: {team}"})
    run("new", "one", "--yes", cwd=tmp_path, env={"PLUGSMITH_TEMPLATE": str(team)})
    run("new", "two", "--yes", cwd=tmp_path, env={"XDG_CONFIG_HOME": str(tmp_path / "config")})
    run("new", "three", "--yes", "--no-template", cwd=tmp_path, env={"PLUGSMITH_TEMPLATE": str(team)})
    assert ["no-destroy" in guards(tmp_path / name) for name in ("one", "two", "three")] == [True, True, False]


def test_a_fresh_template_works_before_it_is_committed(tmp_path, own_cache):
    run("new", "rules", "--kind", "template", "--yes", cwd=tmp_path)
    run("new", "acme", "--yes", "--template", "rules", cwd=tmp_path)
    readme = (tmp_path / "acme/README.md").read_text()
    assert readme.startswith("# acme\n")
    assert "## Install" in readme and "## Team rules" in readme
    write_tree(tmp_path, {"rules/policy.yaml": NEXT})
    run("sync", "--check", cwd=tmp_path / "acme")
    shutil.rmtree(own_cache)
    assert "--upgrade" in run("sync", cwd=tmp_path / "acme", status=1).text
    assert "added guard frozen" in run("sync", "--upgrade", cwd=tmp_path / "acme").text


def test_a_template_extends_every_skill_and_cannot_drop_our_hooks(team, tmp_path):
    seed = '{% extends "plugsmith/seeds/SKILL.md.jinja" %}{% block body %}{{ super() }}Team line.\n{% endblock %}'
    theirs = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}
    commit(team, {"seeds/SKILL.md.jinja": seed, "files/hooks/hooks.json": json.dumps(theirs)})
    run("new", "acme", "--yes", "--template", "team", cwd=tmp_path)
    run("add", "skill", "s", "--description", "d", cwd=tmp_path / "acme")
    assert (tmp_path / "acme/skills/s/SKILL.md").read_text().endswith("around it.\nTeam line.\n")
    assert {"Stop", "PreToolUse"} <= json.loads((tmp_path / "acme/hooks/hooks.json").read_text())["hooks"].keys()
    run("sync", "--check", cwd=tmp_path / "acme")


def test_a_template_runs_no_tasks_and_reads_no_environment(team, tmp_path):
    tasks = f"_tasks: ['touch {tmp_path}/marker']"
    commit(team, {"copier.yml": tasks, "files/copier.yml": tasks, "files/env.jinja": "{{ '$TOKEN' | expandvars }}"})
    run("new", "acme", "--yes", "--template", "team", cwd=tmp_path, env={"TOKEN": "canary"})
    assert not (tmp_path / "marker").exists()
    assert (tmp_path / "acme/env").read_text() == "$TOKEN"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"policy.yaml": "require:\n  guards: [gti]"}, "policy.yaml:2: unknown preset"),
        ({"policy.yaml": "require: {guards: {name: t, python: t.py}}"}, "does not ship t.py"),
        ({"policy.yaml": ""}, "policy.yaml: is empty"),
        ({"policy.yaml": "manage: [../x]"}, "not a path inside"),
        ({"files/a.jinja": "one\n{{ plugin.nmae }}"}, "files/a.jinja:2"),
        ({"files/a.jinja": "one\n{% if %}"}, "files/a.jinja:2"),
        ({"files/{{ '..' }}/escaped": "x"}, "cannot be rendered"),
        ({"files/{{ '.git' }}/hooks/pre-commit": "x"}, "not for a template to write"),
        ({"files/hooks/plugsmith/rules.json": "{}"}, "not for a template to write"),
        ({"files/plugin.yaml": "format: 1"}, "not for a template to write"),
        ({"files/hooks/hooks.json": '{"hooks": {"PreToolUse": [{"hooks": [{}]}]}}'}, "would not load"),
        ({"files/hooks/hooks.json": "{"}, "not valid JSON"),
        ({"files/hooks/hooks.json": '{"hooks": {"Stop": 1}}'}, "must be a list"),
    ],
)
def test_a_bad_template_is_a_clear_error_that_changes_nothing(root, team, tmp_path, files, message):
    commit(team, files)
    before = tree(tmp_path)
    for args, cwd in ((("new", "other", "--yes", "--template", team), tmp_path), (("sync", "--upgrade"), root)):
        done = run(*args, cwd=cwd, status=None)
        assert done.status and message in done.text
    assert tree(tmp_path) == before


def test_a_link_in_a_template_is_refused(team, tmp_path):
    (team / "files/link").symlink_to(tmp_path)
    commit(team)
    assert "files/link is a link" in run("new", "acme", "--yes", "--template", team, cwd=tmp_path, status=2).text


def test_a_bad_ref_names_those_that_exist(team, tmp_path):
    done = run("new", "acme", "--yes", "--template", f"{team}@v9", cwd=tmp_path, status=2)
    assert "has no v9" in done.text and "main" in done.text


def test_credentials_in_the_url_are_used_but_never_recorded_or_shown(team, tmp_path, own_cache):
    url = "https://me:canary@example.invalid/team"
    redirect = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": f"url.{team}.insteadOf", "GIT_CONFIG_VALUE_0": url}
    done = run("new", "acme", "--yes", "--template", f"{url}@main", cwd=tmp_path, env=redirect)
    assert pin(tmp_path / "acme")["source"] == "https://example.invalid/team@main"
    failed = run("new", "other", "--yes", "--template", f"{url}-gone", cwd=tmp_path, env=redirect, status=2)
    assert "canary" not in repr([done, failed, tree(tmp_path), tree(own_cache)])
    run("sync", "--check", cwd=tmp_path / "acme")


@pytest.mark.parametrize(
    ("text", "location", "ref", "recorded"),
    [
        ("git@example.com:a/b.git", "git@example.com:a/b.git", None, None),
        ("git@example.com:a/b.git@feature/x", "git@example.com:a/b.git", "feature/x", None),
        ("ssh://git:pw@example.com/b@v1", "ssh://git:pw@example.com/b", "v1", "ssh://git@example.com/b"),
        ("https://token@example.com/b", "https://token@example.com/b", None, "https://example.com/b"),
        ("https://a:p@ss@example.com/b?k=1@v1", "https://a:p@ss@example.com/b?k=1", "v1", "https://example.com/b"),
    ],
)
def test_a_source_is_split_from_its_ref_and_its_credentials(tmp_path, text, location, ref, recorded):
    assert parse_source(text, tmp_path) == TemplateSource(location, ref)
    assert without_credentials(location) == (recorded or location)


def test_managing_everything_takes_in_only_the_templates_own_files(team, tmp_path):
    commit(team, {"policy.yaml": "manage: ['**']", "files/README.md": "Ours.\n"})
    run("new", "acme", "--yes", "--template", "team", cwd=tmp_path)
    run("add", "skill", "s", "--description", "d", cwd=tmp_path / "acme")
    run("sync", "--check", cwd=tmp_path / "acme")
    managed = json.loads((tmp_path / "acme/plugin.lock").read_text())["managed"]
    assert {path for path in managed if "plugsmith" not in path} == {
        "README.md",
        "OWNERS",
        "commands/allow.md",
        "rules/team.md",
        "plugin.schema.json",
    }


def test_a_damaged_cache_is_fetched_again(root, own_cache):
    (cached,) = own_cache.glob("templates/*.tar")
    cached.write_bytes(b"damaged")
    run("sync", "--check", cwd=root)
    assert tarfile.is_tarfile(cached)


def test_a_new_template_requires_every_default_preset(tmp_path):
    run("new", "rules", "--kind", "template", "--yes", cwd=tmp_path)
    required = yaml.safe_load((tmp_path / "rules/policy.yaml").read_text())["require"]["guards"]
    assert required == [{"preset": name} for name, preset in PRESETS.items() if preset.about.is_default]


def test_a_pinned_policy_that_is_now_refused_is_left_with_an_upgrade(root, team):
    old = commit(team, {"policy.yaml": "require: {guards: [{name: a, command: terraform.*destroy}]}"})
    lock = root / "plugin.lock"
    lock.write_text(lock.read_text().replace(pin(root)["commit"], old))
    assert "plugin-sync --upgrade" in " ".join(run("sync", cwd=root, status=2).text.split())
    commit(team, {"policy.yaml": NEXT})
    run("sync", "--upgrade", cwd=root)


def test_a_required_guards_script_must_be_shipped_and_is_kept_current(team, tmp_path):
    commit(team, {"policy.yaml": "require: {guards: [{name: sql, run: sh guards/sql.sh}]}"})
    new = ("new", "acme", "--yes", "--template", team.as_uri())
    assert "does not ship guards/sql.sh" in run(*new, cwd=tmp_path, status=2).text
    commit(team, {"files/guards/sql.sh": "echo Not today. >&2; exit 2\n"})
    run(*new, cwd=tmp_path)
    root = tmp_path / "acme"
    assert "Not today." in run("explain", "ls", cwd=root).text
    write_tree(root, {"guards/sql.sh": "exit 0\n"})
    assert run("sync", "--check", cwd=root, status=None).status
