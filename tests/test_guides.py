"""The command reference, the tree of a plugin and the messages for troubleshooting are what the product gives."""

import json
import re
from pathlib import Path

import pytest
from commands import commit, run, tree
from hooked import Hooked, bash

from plugsmith.cli import reference

DOCS = Path(__file__).parents[1] / "docs"
NO_DESTROY = {"name": "no-destroy", "command": "terraform destroy", "message": "Use the pipeline."}
SECRET = {"name": "api_token", "description": "A token.", "secret": True}
SHIP = {"name": "ship", "run": ["python3", "scripts/ship.py"], "secrets": ["api_token"]}


def text_blocks(page):
    return re.findall(r"^```text\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def one_line(text):
    return " ".join(text.split())


def test_the_command_reference_is_current():
    page = (DOCS / "commands.md").read_text(encoding="utf-8")
    assert page == reference.page(), "run: python -m plugsmith.cli.reference"


def documented_owners():
    owners, folder = {}, ""
    for line in text_blocks("files.md")[0].splitlines()[1:]:
        name, *rest = line.split()
        if name.endswith("/"):
            folder = name
        else:
            owners[folder + name] = rest[0]
    return owners


def test_the_tree_has_every_file_with_its_owner(make_plugin):
    root = make_plugin(
        {
            "guards": ["secret-files", {"name": "review", "python": "guards/review.py"}],
            "options": [SECRET],
            "actions": [SHIP],
            "skills": [{"name": "deploy", "description": "Deploys.", "actions": ["ship"]}],
            "agents": [{"name": "reviewer", "description": "Reviews."}],
        }
    )
    lock = json.loads((root / "plugin.lock").read_text())
    owners = {path: owner for owner in ("managed", "seeded", "shared") for path in lock[owner]}
    owners |= {"plugin.yaml": "yours", "plugin.lock": "lock"}
    assert documented_owners() == owners
    assert tree(root).keys() == owners.keys()


@pytest.fixture
def messages_of_hooks(tmp_path):
    plugin = Hooked(
        tmp_path / "a", guards=[NO_DESTROY], options=[SECRET], actions=[SHIP], files={"scripts/ship.py": ""}
    )
    said = [plugin.send(bash("terraform destroy")).stderr, plugin.send(bash("terraform $ACTION")).stdout]
    said.append(plugin.request("ship"))
    with (plugin.runtime / "runtime").open("a") as runtime:
        runtime.write("# edited\n")
    said.append(plugin.send(bash("ls")).stderr)
    (plugin.bin / "python3").unlink()
    said.append(plugin.send(bash("ls")).stderr)
    guards = [{"name": "review", "python": "guards/review.py"}]
    broken = Hooked(tmp_path / "b", guards=guards, files={"guards/review.py": "raise ValueError('oops')\n"})
    return [*said, broken.send(bash("ls")).stderr]


@pytest.fixture
def messages_of_commands(make_plugin, tmp_path):
    root = make_plugin({"guards": [NO_DESTROY]})
    commit(root)
    said = [run("test", cwd=root, status=2, env={"PATH": str(tmp_path / "empty")})]
    (root / "plugin.yaml").write_text("guards: [git]\n")
    said += [run("explain", "ls", cwd=root), run("sync", "--check", cwd=root, status=1)]
    (root / "hooks/plugsmith/launch").write_text("edited\n")
    said += [run("sync", cwd=root, status=1), run("check", "--since", "HEAD", cwd=root, status=1)]
    lock = json.loads((root / "plugin.lock").read_text())
    (root / "plugin.lock").write_text(json.dumps(lock | {"plugsmith": "99.0.0"}))
    said.append(run("sync", cwd=root, status=2))
    return [*(done.text for done in said), (root / ".github/workflows/plugins.yml").read_text()]


def test_troubleshooting_quotes_real_messages(messages_of_hooks, messages_of_commands):
    said = one_line(" ".join(messages_of_hooks + messages_of_commands))
    ci_section = (DOCS / "troubleshooting.md").read_text(encoding="utf-8").partition("## CI fails")[2]
    quoted = text_blocks("troubleshooting.md") + re.findall(r"^\| `(.*?)` \|", ci_section, re.MULTILINE)
    assert len(quoted) > 10
    assert [message for message in quoted if one_line(message) not in said] == []
