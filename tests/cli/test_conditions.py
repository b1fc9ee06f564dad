"""`only` and `unless`, from the flag to the real host."""

import json

import pytest
import yaml
from commands import make, run, tree

from plugsmith.prove.model import Call
from plugsmith.spec.conditions import Condition

SPEC = """
skills: [{name: deploy, description: Deploy a service.}]
guards:
  - {name: prod, command: kubectl delete, only: {target: prod*}, unless: {repository: acme/sandbox}}
  - {name: cache, command: redis-cli flushall, only: {target: prod*}}
  - {name: frozen, paths: ["migrations/**"], only: {branch: release/*}}
  - {name: freeze, skill: deploy, unless: {repository: acme/sandbox}}
"""


def guards_of(root):
    return yaml.safe_load((root / "plugin.yaml").read_text())["guards"]


def test_flags_make_one_condition_each(tmp_path):
    root = make(tmp_path / "acme", {})
    flags = ["--unless", "target=dev*,staging*", "--unless", "target=qa", "--only", "repository=*/acme/*,branch=main"]
    run("add", "guard", "prod", "--command", "kubectl delete", *flags, cwd=root)
    guard = guards_of(root)[0]
    assert guard["unless"] == {"target": ["dev*", "staging*", "qa"]}
    assert guard["only"] == {"repository": "*/acme/*", "branch": "main"}


@pytest.mark.parametrize(
    ("condition", "said"),
    [
        ("prod", "target=prod*"),
        ("context=prod", "Write `target:`"),
        ("targte=prod", "target"),
        ("target=", "empty"),
        ("target=!prod", "cannot be negated"),
        ("target=^prod$", "regular expression"),
        ("target=postgres://me:canary@db", "password"),
        ("repository=https://canary@github.com/acme/app", "password"),
        ("repository=acme", "*/acme/*"),
        ("repository=github.com/acme", "github.com/acme/*"),
        ("branch=HEAD", "would match no branch"),
    ],
)
def test_a_condition_that_cannot_work_is_refused(tmp_path, condition, said):
    root = make(tmp_path / "acme", {})
    before = tree(root)
    done = run("add", "guard", "prod", "--command", "kubectl", "--only", condition, cwd=root, status=2)
    assert said in done.text
    assert "--only" in done.text
    assert "canary" not in done.text
    assert tree(root) == before


@pytest.mark.parametrize(
    ("written", "glob"),
    [
        ("git@github.com:Acme/App.git", "github.com/acme/app"),
        ("https://github.com/acme/*", "github.com/acme/*"),
        ("acme/app", "*/acme/app"),
        ("*/acme/*", "*/acme/*"),
    ],
)
def test_a_repository_as_people_write_it(written, glob):
    assert Condition.model_validate({"repository": written}).globs == {"repository": [glob]}


def test_explain_shows_each_value_and_its_source(tmp_path):
    root = make(tmp_path / "acme", SPEC)
    (tmp_path / "kube").write_text("current-context: prod-eu\n")
    call = "kubectl --context dev delete pod a; kubectl delete pod b"
    env = {"KUBECONFIG": str(tmp_path / "kube"), "HOME": str(tmp_path)}
    text = run("explain", call, cwd=root, env=env).text
    assert "delete pod a target dev, from --context repository undetermined: the folder is in no repository" in text
    assert "delete pod b target prod-eu, from ~/kube" in text
    found = json.loads(run("explain", call, "--json", cwd=root, env=env).out)["calls"][0]["conditions"]
    assert {"command": 1, "key": "target", "value": "prod-eu", "source": "~/kube"} in found


def test_first_scenarios_try_both_sides(tmp_path):
    root = make(tmp_path / "acme", SPEC)
    scenarios = yaml.safe_load((root / "tests/prod.yaml").read_text())
    sides = [
        (each["target"], each["repository"], each["expect"]) for each in scenarios if each["bash"] == "kubectl delete"
    ]
    assert sides == [
        ("prod", "example.org/someone/else", "block"),
        ("prod", "example.com/acme/sandbox", "allow"),
        ("elsewhere", "example.org/someone/else", "allow"),
    ]
    assert (
        "cd src && redis-cli -h prod flushall, target: prod, expect: block" in (root / "tests/cache.yaml").read_text()
    )
    for name in ("cache", "frozen", "freeze"):
        scenarios = yaml.safe_load((root / f"tests/{name}.yaml").read_text())
        assert {each["expect"] for each in scenarios} == {"block", "allow"}


def test_the_scenarios_hold_on_the_host(host, tmp_path):
    root = make(tmp_path / "acme", SPEC)
    done = run("test", "--claude", host.program, "-k", "[", cwd=root)
    assert "kubectl delete [target prod] [repository example.com/acme/sandbox] passes" in done.text


def test_the_target_is_the_one_that_the_hosts_shell_has(host, tmp_path):
    """The host starts with one profile, and a hook exports another to its shell. `aws` is a function that prints."""
    root = make(tmp_path / "acme", {"guards": [{"name": "prod", "command": "aws", "only": {"target": "prod"}}]})
    export = """echo 'export AWS_PROFILE=prod' >> "$CLAUDE_ENV_FILE" """
    settings = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": export}]}]}}
    host.env["AWS_PROFILE"] = "dev"
    commands = ["printenv AWS_PROFILE", "aws() { echo ran; }; aws", "aws() { echo ran; }; aws --profile dev"]
    calls = [Call("Bash", {"command": command}) for command in commands]
    results = host.run("Go.", calls, plugins=[root], allow=["Bash"], settings=settings).results
    assert results[0].text.strip() == "prod"
    assert "blocked by the guard prod" in results[1].text
    assert results[2].text.strip() == "ran"


def test_a_marketplace_gives_no_deny_rule_for_a_conditional_guard(tmp_path):
    run("new", "market", "--yes", "--kind", "marketplace", cwd=tmp_path)
    run("new", "plugins/one", "--yes", cwd=tmp_path / "market")
    for name, flags in {"always": [], "sometimes": ["--only", "branch=main"]}.items():
        run("add", "guard", name, "--paths", f"{name}/**", *flags, cwd=tmp_path / "market/plugins/one")
    readme = (tmp_path / "market/README.md").read_text()
    assert "always/**" in readme
    assert "sometimes/**" not in readme


@pytest.mark.parametrize(("command", "is_told"), [("make deploy", True), ("helm uninstall", False)])
def test_the_author_hears_of_a_target_that_can_never_be_determined(tmp_path, command, is_told):
    done = run("add", "guard", "prod", "--command", command, "--only", "target=prod", cwd=make(tmp_path / "acme", {}))
    assert ("whatever the target is" in done.text) == is_told
