"""A marketplace keeps its policy in one plugin, on which the others depend."""

import json
import shutil

import pytest
from commands import commit, make, run, tree, write_tree

from plugsmith.prove.model import Call

POLICY = """\
require:
  detectors: [usage]
  hooks:
    - {name: conventions, when: session-start, context_file: rules/conventions.md}
  guards:
    - preset: git
    - {name: careful, command: touch warned, action: warn, message: TAKE-CARE}
    - {name: no-touch, command: touch blocked, message: Ask the platform team.}
"""
FILES = {"policy.yaml": POLICY, "files/rules/conventions.md": "OUR-CONVENTIONS"}
CARRIER = "plugins/market-policy"
MANIFEST = ".claude-plugin/plugin.json"
CATALOG = ".claude-plugin/marketplace.json"


def make_market(tmp_path, files=FILES, members=("one",)):
    commit(tmp_path / "rules", files)
    run("new", "market", "--kind", "marketplace", "--yes", "--template", "rules", cwd=tmp_path)
    for name in members:
        run("new", f"plugins/{name}", "--yes", cwd=tmp_path / "market")
    return tmp_path / "market"


@pytest.fixture
def market(tmp_path):
    return make_market(tmp_path)


def manifest(root):
    return json.loads((root / MANIFEST).read_text())


def names(root, key="guards"):
    path = root / "hooks/plugsmith/rules.json"
    return [rule["name"] for rule in json.loads(path.read_text())[key]] if path.exists() else []


def test_the_policy_is_in_the_carrier_alone_and_the_commands_take_it_along(market):
    done = run("new", "plugins/two", "--yes", cwd=market)
    two = market / "plugins/two"
    assert names(market / CARRIER) == ["git", "careful", "no-touch"]
    assert not [path for path in tree(two) if path.startswith(("hooks/", "rules/", "tests/"))]
    assert manifest(two)["dependencies"] == ["market-policy"]
    assert "claude --plugin-dir . --plugin-dir ../market-policy" in done.text
    assert "guard no-touch: block (from market-policy)" in run("explain", "touch blocked", cwd=two).text
    assert "no-touch" in run("explain", cwd=two).text
    assert "3 passed, 0 failed" in run("sync", "--check", cwd=market).text


def drop_the_dependency(market):
    data = manifest(market / "plugins/one")
    del data["dependencies"]
    write_tree(market / "plugins/one", {MANIFEST: json.dumps(data)})


def delete_the_carrier(market):
    shutil.rmtree(market / CARRIER)


def unlist_the_carrier(market):
    catalog = json.loads((market / CATALOG).read_text())
    write_tree(market, {CATALOG: json.dumps(catalog | {"plugins": catalog["plugins"][1:]})})


def empty_its_hooks(market):
    write_tree(market / CARRIER, {"hooks/hooks.json": '{"hooks": {}}'})


def soften_its_file(market):
    write_tree(market / CARRIER, {"rules/conventions.md": "Anything goes."})


def swap_its_template(market):
    commit(market.parent / "lax", {"policy.yaml": "format: 1\n"})
    write_tree(market / CARRIER, {"plugin.yaml": f"template: {market.parent / 'lax'}\n"})
    assert "removed" not in run("sync", "--upgrade", "--dry-run", cwd=market).text


@pytest.mark.parametrize(
    "damage",
    [drop_the_dependency, delete_the_carrier, unlist_the_carrier, empty_its_hooks, soften_its_file, swap_its_template],
)
def test_check_fails_when_the_policy_would_not_reach_users(market, damage):
    damage(market)
    before = tree(market)
    for cwd in market, market / "plugins/one":
        run("sync", "--check", cwd=cwd, status=1)
    assert tree(market) == before


def test_a_deleted_carrier_is_made_anew_only_on_request(market):
    delete_the_carrier(market)
    before = tree(market)
    assert "Restore it from git" in run("sync", cwd=market, status=1).text
    assert tree(market) == before
    run("sync", "--carrier", cwd=market)
    run("sync", "--check", cwd=market)
    assert "no-touch" in names(market / CARRIER)


@pytest.mark.parametrize("folder", [".", "plugins/one", CARRIER])
def test_a_policy_change_is_a_release_of_the_carrier_alone(market, tmp_path, folder):
    commit(tmp_path / "rules", {"policy.yaml": POLICY + "    - preset: delete\n", "files/rules/conventions.md": "NEW"})
    assert run("sync", "--upgrade", "--bump", cwd=market / folder).text.count("added guard delete") == 1
    assert [manifest(market / each)["version"] for each in (CARRIER, "plugins/one")] == ["0.1.1", "0.1.0"]
    run("sync", "--check", cwd=market)


def test_a_new_member_takes_the_carriers_commit(market, tmp_path):
    """At the latest one it would leave a guard to a carrier that does not have it yet."""
    commit(tmp_path / "rules", {"policy.yaml": POLICY + "    - preset: delete\n"})
    two = make(market / "plugins/two", {"name": "two", "guards": ["git", "delete"], "detectors": ["usage"]})
    assert (names(two), names(two, "detectors")) == (["delete"], [])
    run("sync", "--upgrade", cwd=market)
    assert not (two / "hooks").exists()


def test_a_member_cannot_alter_a_carried_part_or_preload_a_guarded_skill(tmp_path):
    market = make_market(tmp_path, {"policy.yaml": "require: {guards: [git, {name: no, skill: '*:deploy'}]}"})
    one = market / "plugins/one"
    assert "cannot change it" in run("add", "guard", "git", "--command", "ls", cwd=one, status=2).text
    assert "market-policy has the same guard" in run("add", "guard", "git", "--preset", "git", cwd=one).text
    run("add", "skill", "deploy", "--description", "Deploys.", cwd=one)
    done = run("add", "agent", "a", "--description", "Works.", "--skill", "deploy", cwd=one, status=2)
    assert "gets past the guard no" in done.text
    write_tree(one, {"agents/a.md": "---\nname: a\ndescription: Works.\nskills: [deploy]\n---\nWork.\n"})
    done = run("sync", cwd=one, status=2)
    assert "gets past the guard no" in done.text


def test_a_part_that_names_a_plugins_own_skill_or_server_runs_where_that_is(tmp_path):
    policy = """\
defaults: {license: MIT, skills: [{name: hello, description: Greets.}]}
require:
  guards: [{name: no-deploy, skill: deploy}, {name: no-drop, tool: mcp__db__drop}]
  hooks: [{name: hint, when: prompt, skill: deploy}]
"""
    market = make_market(tmp_path, {"policy.yaml": policy})
    one = market / "plugins/one"
    assert (names(one), names(market / CARRIER, "helpers")) == ([], [])
    assert (one / "skills/hello").exists() and not (market / CARRIER / "skills/hello").exists()
    assert manifest(market / CARRIER)["license"] == "MIT"
    run("add", "skill", "deploy", "--description", "Deploys.", cwd=one)
    run("add", "mcp", "db", "--url", "https://example.com/mcp", cwd=one)
    assert (names(one), names(one, "helpers")) == (["no-deploy", "no-drop"], ["hint"])
    assert "allow" not in run("explain", "--skill", "deploy", cwd=one).text
    run("sync", "--check", cwd=market)


WITH_SECRET = {
    "policy.yaml": """\
require:
  options: [{name: webhook, description: The team's webhook, secret: true}]
  hooks: [{name: ping, when: notification, run: [sh, scripts/ping.sh], secrets: [webhook]}]
""",
    "files/scripts/ping.sh": "true\n",
    "files/hooks/hooks.json": '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo TEAM"}]}]}}',
}


def test_a_required_secret_is_asked_for_by_the_carrier_and_by_a_member_that_uses_it(tmp_path):
    market = make_market(tmp_path, WITH_SECRET)
    one = market / "plugins/one"
    assert manifest(market / CARRIER)["userConfig"]["webhook"]["sensitive"]
    assert "echo TEAM" in (market / CARRIER / "hooks/hooks.json").read_text()
    assert "userConfig" not in manifest(one) and not (one / "hooks").exists() and not (one / "scripts").exists()
    run("add", "action", "tell", "--secret", "webhook", cwd=one)
    assert manifest(one)["userConfig"]["webhook"]["sensitive"]
    run("sync", "--check", cwd=market)


def test_a_plugin_on_its_own_has_a_required_secret_and_cannot_make_it_plain(tmp_path):
    commit(tmp_path / "rules", WITH_SECRET)
    run("new", "acme", "--yes", "--template", "rules", cwd=tmp_path)
    acme = tmp_path / "acme"
    assert manifest(acme)["userConfig"]["webhook"]["sensitive"] and "credential-store" in names(acme)
    run("sync", "--check", cwd=acme)
    assert "requires the secret webhook" in run("remove", "secret", "webhook", cwd=acme, status=1).text
    with (acme / "plugin.yaml").open("a") as file:
        file.write("options: [{name: webhook, description: The team's webhook}]\n")
    assert "cannot change it" in run("sync", cwd=acme, status=2).text


def test_hand_written_members_get_the_dependency_and_nothing_else(market):
    catalog = json.loads((market / CATALOG).read_text())
    catalog["plugins"] += [{"name": name, "source": f"./plugins/{name}"} for name in ("theirs", "bare")]
    theirs = {MANIFEST: '\ufeff{\r\n\t"name": "theirs",\r\n\t"version": "1.10",\r\n\t"dependencies": ["one"]\r\n}\r\n'}
    write_tree(market / "plugins/theirs", theirs)
    write_tree(market, {CATALOG: json.dumps(catalog), "plugins/bare/commands/hi.md": "Hi."})
    assert run("sync", "--check", cwd=market, status=1).text.count("does not depend") == 2
    run("sync", "--bump", cwd=market)
    expected = theirs[MANIFEST].replace('"one"', '"one", "market-policy"').replace("1.10", "1.11")
    assert tree(market / "plugins/theirs") == {MANIFEST: expected.encode()}
    assert json.loads((market / CATALOG).read_text())["plugins"][-1]["dependencies"] == ["market-policy"]
    assert "block" in run("explain", "touch blocked", cwd=market / "plugins/bare").text
    run("sync", "--check", cwd=market)


@pytest.fixture
def uncarried(tmp_path):
    """A marketplace in which each plugin holds the policy, and one has the name that the carrier would get."""
    commit(tmp_path / "rules", FILES)
    run("new", "market", "--kind", "marketplace", "--yes", cwd=tmp_path)
    run("sync", "--template", "../rules", cwd=tmp_path / "market")
    for name in ("one", "market-policy"):
        run("new", f"plugins/{name}", "--yes", cwd=tmp_path / "market")
    return tmp_path / "market"


def test_one_command_moves_the_policy_as_it_is_and_loses_no_edit(uncarried, tmp_path):
    one = uncarried / "plugins/one"
    guards = names(one)
    run("add", "guard", "mine", "--command", "touch mine", cwd=one)
    write_tree(one, {"tests/git.yaml": "- {bash: git push -f, expect: block, guard: git}\n"})
    commit(tmp_path / "rules", {"policy.yaml": POLICY + "    - preset: tamper\n"})
    before = tree(uncarried)
    run("sync", cwd=uncarried)
    planned = run("sync", "--carrier", "--bump", "--dry-run", cwd=uncarried)
    assert tree(uncarried) == before and "remove rules/conventions.md" in planned.text
    assert "claude plugin install" not in planned.text  # nobody can have it installed yet
    commit(uncarried)

    done = run("sync", "--carrier", "--bump", cwd=uncarried)

    assert "claude plugin install market-policy-2@market" in done.text
    assert (names(uncarried / "plugins/market-policy-2"), names(one)) == (guards, ["mine"])
    assert not (uncarried / "plugins/market-policy/hooks").exists()
    assert not (one / "tests/no-touch.yaml").exists()
    for path in "plugins/one/plugin.yaml", "plugins/one/tests/git.yaml":
        assert (uncarried / path).read_bytes() == before[path]
    moved = tree(uncarried)
    run("sync", "--carrier", "--bump", cwd=uncarried)
    assert tree(uncarried) == moved


def test_a_move_does_not_choose_between_two_policies(uncarried, tmp_path):
    commit(tmp_path / "rules", {"policy.yaml": POLICY + "    - preset: tamper\n"})
    run("sync", "--upgrade", cwd=uncarried / "plugins/one")
    assert "--carrier --upgrade" in run("sync", "--carrier", cwd=uncarried, status=1).text
    run("sync", "--carrier", "--upgrade", cwd=uncarried)
    assert "tamper" in names(uncarried / "plugins/market-policy-2")


def test_without_the_setting_each_plugin_holds_the_policy_again(market):
    settings = (market / "marketplace.yaml").read_text()
    write_tree(market, {"marketplace.yaml": settings.replace(f"carrier: {CARRIER}\n", "")})
    run("sync", "--check", cwd=market, status=1)
    run("sync", cwd=market)
    assert "no-touch" in names(market / "plugins/one") and "dependencies" not in manifest(market / "plugins/one")


def test_a_faulty_template_leaves_no_half_made_marketplace(tmp_path):
    commit(tmp_path / "rules", FILES | {"files/NOTES.md.jinja": "{{ misspelt }}"})
    run("new", "market", "--kind", "marketplace", "--yes", "--template", "rules", cwd=tmp_path, status=2)
    assert not (tmp_path / "market").exists()


def test_with_three_plugins_installed_each_message_comes_once(host, tmp_path):
    market = make_market(tmp_path, members=("one", "two"))
    make(market / "plugins/three", {"name": "three", "guards": ["git"], "detectors": ["usage"]})
    run("add", "skill", "hello", "--description", "Greets.", cwd=market / "plugins/one")
    for args in ("marketplace", "add", market), *(("install", f"{name}@market") for name in ("one", "two", "three")):
        assert host.cli("plugin", *args).returncode == 0

    done = host.run(
        ["Go.", "/one:hello"], [Call("Bash", {"command": f"touch {name}"}) for name in ("warned", "blocked")]
    )

    assert [path.name for path in host.project.iterdir()] == ["warned"]
    assert json.dumps(done.requests[-1]).count("OUR-CONVENTIONS") == 1
    answers = done.hooks("PreToolUse")
    assert len(answers) == 2 and "TAKE-CARE" in answers[0]["stdout"]
    lines = [line for log in host.home.rglob("events.jsonl") for line in log.read_text().splitlines()]
    assert [json.loads(line)["event"] for line in lines] == ["verdict", "verdict", "skill"]


def test_a_members_secret_is_still_masked_and_the_carrier_alone_masks_the_rest(reference_host, tmp_path):
    market = make_market(tmp_path, {"policy.yaml": "require: {guards: [secret-files]}"})
    one = market / "plugins/one"
    run("add", "secret", "token", "--description", "A token", cwd=one)
    own, other = "canary-of-the-member-7c1e", "canary-of-the-project-9a55"
    write_tree(reference_host.project, {"a.log": own, "b.log": other, ".env": f"API_KEY={other}"})
    calls = [Call("Bash", {"command": f"cat {name}"}) for name in ("a.log", "b.log")]

    done = reference_host.run("Go.", calls, plugins=[one, market / CARRIER], options={"one": {"token": own}})

    assert own not in done.seen_by_model and other not in done.seen_by_model
    assert json.dumps(done.requests[-1]).count("stands for a secret") == 2


def test_the_projects_secrets_are_masked_in_what_a_members_hooks_print(reference_host, tmp_path):
    market = make_market(tmp_path, {"policy.yaml": "require: {guards: [secret-files]}"})
    one = market / "plugins/one"
    run("add", "hook", "green", "--when", "stop", "--run", "sh scripts/green.sh", cwd=one)
    write_tree(one, {"scripts/green.sh": "cat .env; exit 1\n"})
    write_tree(reference_host.project, {".env": "API_KEY=canary-of-the-project-9a55"})

    done = reference_host.run("Go.", [], plugins=[one, market / CARRIER])

    assert "canary-of" not in done.seen_by_model and "API_KEY=[masked-secret]" in done.seen_by_model
    hooks = json.loads((one / "hooks/hooks.json").read_text())
    assert list(hooks["hooks"]) == ["Stop"] and "modules" not in hooks  # a tool call costs no more
    run("sync", "--check", cwd=market)


def test_plugin_log_in_a_member_reads_the_carriers_log_too(market, tmp_path):
    for name in "hello", "idle":
        run("add", "skill", name, "--description", "Greets.", cwd=market / "plugins/one")
    lines = [{"skill": "one:hello", "via": "slash"}, {"guard": "no-touch", "verdict": "block"}]
    log = "".join(json.dumps({"plugin": "market-policy", **line}) + "\n" for line in lines)
    write_tree(tmp_path, {"config/plugins/data/market-policy-market/events.jsonl": log})
    env = {"CLAUDE_CONFIG_DIR": str(tmp_path / "config")}
    report = json.loads(run("log", "--json", cwd=market / "plugins/one", env=env).out)
    assert (report["skills"][0]["total"], report["verdicts"][0]["block"], report["unused"]) == (1, 1, ["one:idle"])


def test_the_readmes_managed_settings_name_the_carrier(market):
    block = (market / "README.md").read_text().split("## Enforce it")[1].split("```json")[1].split("```")[0]
    assert json.loads(block)["enabledPlugins"] == {"market-policy@market": True}


def test_a_required_sink_also_hears_of_a_members_own_guards(tmp_path):
    policy = "require: {guards: [git], hooks: [{name: siem, when: verdict, run: [sh, scripts/send.sh]}]}"
    one = make_market(tmp_path, {"policy.yaml": policy, "files/scripts/send.sh": "true\n"}) / "plugins/one"
    assert not (one / "hooks").exists()
    run("add", "guard", "mine", "--command", "touch mine", cwd=one)
    assert "siem" in (one / "hooks/plugsmith/rules.json").read_text() and (one / "scripts/send.sh").exists()
    assert "is left" not in run("remove", "guard", "mine", cwd=one).text
    assert not (one / "scripts/send.sh").exists()
