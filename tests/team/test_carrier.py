"""A marketplace keeps its policy in one plugin, on which the others depend."""

import json

import pytest
from commands import commit, run, tree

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
