"""Whatever lies on the disk, the check ends with findings and never with a traceback."""

import copy
import json
import os
import random

import pytest
from commands import run
from samples import HOOKS, MANIFEST, REFUSE, ROOT, TOKEN, agent, catalog, events, hook, server, sh, skill

DOCUMENTS = {
    MANIFEST: {
        "name": "p",
        "version": "1",
        "author": {"name": "Ann"},
        "userConfig": {"token": TOKEN},
        "hooks": [events(), "./more.json"],
        "skills": ["./skills"],
        "agents": ["./agents/a.md"],
        "commands": {"c": {"source": "./c.md"}},
        "mcpServers": {"pad": {"url": "u", "headers": {"a": "b"}}},
    },
    HOOKS: {"hooks": events("sh", args=[f"{ROOT}/run.sh"], timeout=5, **{"if": "Bash(a)"}), "modules": ["./r.js"]},
    **server(command="node", args=["a"], env={"A": "b"}),
    **catalog({"name": "p", "source": "./", "version": "1", "skills": ["./s"]}, metadata={"pluginRoot": "./"}),
    "skills/s/SKILL.md": {"name": "s", "description": "d", "hooks": events(matcher="Skill")},
    "agents/a.md": {"description": "d", "tools": ["Read"], "disallowedTools": "Write", "skills": ["s"]},
}
ODD_VALUES = [
    *(None, True, -1, 1e308, 10**400, [], {}, [[]], [None], {"": {}}, {"hooks": [0]}),
    *("", " ", "\0", "./\0", "\ud800", "./\ud800", "./" + "a" * 5000, "/", "../..", "((", "$(", "'", "a{99999999999}"),
    *(f"sh {ROOT}/" + "a" * 5000, f'"{ROOT}"', "exit " + "9" * 5000, "exit(²)", "${user_config.}", "é" * 30_000),
]
FILES = [*DOCUMENTS, "run.sh"]


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def as_files(documents):
    return {name: f"---\n{json.dumps(each)}\n---\n" if ".md" in name else each for name, each in documents.items()}


def survives(root):
    assert run("check", "--fix", cwd=root, status=None).status in (0, 1)


@pytest.mark.parametrize("seed", range(int(os.environ.get("PLUGSMITH_SEEDS", "40"))))
def test_wrong_types_anywhere(plugin, seed):
    rng, documents = random.Random(seed), copy.deepcopy(DOCUMENTS)
    for holder, key in rng.sample(list(places(documents))[1:], 12):
        if holder is not documents:
            holder[key] = rng.choice(ODD_VALUES)
    survives(plugin(as_files(documents) | {"run.sh": REFUSE}))


@pytest.mark.parametrize(
    "content",
    [
        bytes(range(256)) * 40,
        b"",
        b"[" * 100_000,
        b"---\n" + b"a: [" * 50_000 + b"\n---\n",
        b"---\na0: &a0 [x]\n"
        + b"".join(b"a%d: &a%d [*a%d, *a%d]\n" % (n + 1, n + 1, n, n) for n in range(60))
        + b"---",
        b"---\n? [a]\n: &x {<<: *x}\n...\nb\n---",
        "{}".encode("utf-32"),
        b" " * 2_000_001,
        b"$1 `a $1` " * 5_000,
    ],
    ids=["binary", "empty", "deep", "deep-yaml", "alias-bomb", "odd-yaml", "utf-32", "huge", "backticks"],
)
def test_odd_content(plugin, content):
    survives(plugin(dict.fromkeys(FILES, content)))
    survives(plugin(sh("") | {"run.sh": content}, "scripts"))


@pytest.mark.parametrize(
    "make", [os.mkfifo, os.mkdir, lambda path: path.symlink_to(path), lambda path: path.symlink_to("..")]
)
def test_odd_files(plugin, make):
    for number, name in enumerate([*FILES, "skills/loop", "agents/loop", "plugins", ".plugin-check.yaml"]):
        root = plugin(sh("") | skill() | agent() | {name: None}, f"p{number}")
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        make(root / name)
        survives(root)


def test_scripts_that_source_each_other(plugin):
    survives(plugin(sh(". ./other.sh") | {"other.sh": ". ./run.sh"}))


def test_a_matcher_that_backtracks_is_not_tried(plugin):
    root = plugin(hook(matcher="(((.*)*)*)*x"))
    assert "matcher" not in run("check", cwd=root).out
