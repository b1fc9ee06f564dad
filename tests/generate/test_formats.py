"""What a released plugsmith stored must open in every later one. Add a case for a new format, and never edit one."""

import json

from commands import run, write_tree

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
