"""What a released plugsmith stored must open in every later one. Add a case for a new format, and never edit one."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from commands import run, tree, write_tree
from hooked import START, Hooked, bash, prompt, tool, typed

FORMAT_1 = {
    "rules/policy.yaml": "format: 1\ndefaults: {license: MIT}\nrequire: {guards: [{preset: git}]}\nmanage: [rules]\n",
    "market/marketplace.yaml": "format: 1\n",
    "market/.claude-plugin/marketplace.json": '{"name": "m", "plugins": [{"name": "acme", "source": "./acme"}]}',
    "market/acme/.claude-plugin/plugin.json": '{"name": "acme", "version": "1.0.0"}',
    "market/acme/hooks/plugsmith/old.py": "",
    "market/acme/plugin.yaml": "format: 1\ntemplate: ../../rules\nguards: [{name: g, command: a b, action: ask}]\n",
    "market/acme/plugin.lock": json.dumps(
        {
            "format": 1,
            "template": {"source": "../../rules", "commit": "0" * 40, "required": {"guard gone": "0" * 32}},
            "release": {"version": "1.0.0", "digest": "0" * 32},
            "rollout": "0" * 32,
            "managed": {"hooks/plugsmith/old.py": "e3b0c44298fc1c149afbf4c8996fb924"},
            "seeded": {"tests/g.yaml": "0" * 32},
            "shared": {"hooks/hooks.json": [{"place": ["hooks", "Stop"], "digest": "0" * 32, "listed": True}]},
        }
    ),
}


def test_format_1(tmp_path):
    root = write_tree(tmp_path, FORMAT_1) / "market/acme"
    done = run("sync", "--upgrade", "--bump", cwd=root.parent)
    for line in ("remove hooks/plugsmith/old.py", "removed guard gone", "added guard git", "to 1.0.1"):
        assert line in done.text
    assert not (root / "tests/g.yaml").exists()
    assert json.loads((root / "hooks/plugsmith/rules.json").read_text())["guards"][-1]["action"] == "ask"


FIRST_RELEASE = "3e58eac"
FIRST_SPEC = """
skills: [{name: deploy, description: Deploy., actions: ship}]
options: [{name: token, description: A token, secret: true}, {name: region, description: Where, default: eu}]
guards:
  - git
  - {preset: secret-files, except: [.env.test, credentials]}
  - {name: mass, command: kubectl delete, flags: [--all], except: [pod], action: ask}
  - {name: frozen, paths: ["db/**", "*.[ch]"], access: any, message: Leave it.}
  - {name: keys, content: "sk_[0-9]+", action: warn}
  - {name: web, tool: "Web.*|mcp__own__drop"}
  - {name: freeze, skill: deploy}
  - {name: own, python: guards/own.py}
detectors: [usage]
actions: [{name: ship, run: [python3, scripts/ship.py], secrets: token}]
hooks:
  - {name: style, when: session-start, context_file: rules/style.md}
  - {name: hint, when: prompt, match: review, context: "In ${user_config.region}."}
  - {name: lint, when: after-edit, paths: "*.ts", run: [cat, rules/style.md, "{file}"]}
mcp: [{name: own, url: "https://example.com/mcp", secrets: token}]
"""
COMMANDS = "git push -f|cat .env|cat .env.test|kubectl delete ns --all|kubectl delete pod --all|touch do-not-touch|ls"
CALLS = [
    *map(bash, COMMANDS.split("|")),
    *(tool("Write", file_path=path, content="sk_1") for path in ("db/a", "a.c", "a.py")),
    *(tool("Read", file_path="db/a"), tool("WebFetch"), tool("mcp__plugin_acme_own__drop"), typed("acme:deploy")),
    *(START, prompt("review"), prompt("see @.env"), tool("Edit", "PostToolUse", file_path="a.ts")),
]


@pytest.fixture
def first_release(tmp_path):
    """Runs a command of the first release, which is taken from this repository's history."""
    top = Path(__file__).parents[2]
    archive = subprocess.run(["git", "-C", top, "archive", FIRST_RELEASE, "src", "templates"], capture_output=True)
    if archive.returncode:
        pytest.skip("this copy has no history")
    (tmp_path / "first").mkdir()
    subprocess.run(["tar", "-x", "-C", tmp_path / "first"], input=archive.stdout, check=True)

    def command(name, *args, cwd):
        argv = [sys.executable, "-c", f"from plugsmith.cli.{name} import main; main()", *args]
        env = os.environ | {"PYTHONPATH": str(tmp_path / "first/src")}
        return subprocess.run(argv, cwd=cwd, env=env, capture_output=True, text=True)

    return command


def _decision(reply):
    """What a reply said in the first release, which named no override and gave the model no warning."""
    said = reply.specific.get("permissionDecisionReason") or reply.body.get("reason", "")
    context = reply.specific.get("additionalContext", "").partition("acme: warning from")[0]
    shown = reply.body.get("systemMessage", "").partition("To lift")[0]
    return reply.verdict, said.partition("\nTo lift")[0], shown.strip(), context


@pytest.mark.parametrize("formatted", [False, True])
def test_a_plugin_of_the_first_release_syncs_and_behaves_the_same(first_release, tmp_path, formatted):
    write_tree(tmp_path, {"spec.yaml": FIRST_SPEC})
    assert first_release("new", "acme", "--spec", "spec.yaml", cwd=tmp_path).returncode == 0
    plugin, root = Hooked(tmp_path), tmp_path / "acme"

    def answers():
        plugin.load_entries()
        return [_decision(reply) for call in CALLS for reply in plugin.send_all(call) if reply.stdout]

    before, stored = answers(), tree(root)
    for path in root.rglob("*.json") if formatted else ():
        path.write_text(json.dumps(json.loads(path.read_text()), indent="\t", ensure_ascii=False) + "\n")
    run("sync", cwd=root)
    run("sync", "--check", cwd=root)
    run("check", "--strict", cwd=root)
    assert answers() == before
    assert len(list((root / "hooks/plugsmith").iterdir())) <= 9
    now = tree(root)
    ours = ("hooks/", "tests/")  # first scenarios that nobody has edited follow their guards
    users = [path for path in stored if not path.startswith(ours) and not path.endswith((".json", ".lock"))]
    assert [now[path] for path in users] == [stored[path] for path in users]
    assert "from a newer plugsmith" in first_release("sync", cwd=root).stderr
    assert tree(root) == now
