"""The questions, answered with real keystrokes on a pseudo-terminal."""

import os
import sys
from pathlib import Path

import pexpect
import pytest
import yaml
from commands import run, tree, write_tree

from plugsmith.spec.presets import PRESETS

pytestmark = pytest.mark.usefixtures("own_cache")
ENTER, DOWN, UP, CLEAR, CTRL_C, CTRL_D = "\r", "\x1b[B", "\x1b[A", "\x15", "\x03", "\x04"
BASICS = [(question, ENTER) for question in ("Name", "Description", "Author", "Guards", "Log skill use")]
END = [("Add anything else", ENTER), ("Make this plugin", ENTER)]


def converse(command, args, cwd, dialogue, env=None):
    """Wait for each text, then press its keys. Returns the exit status and what was shown at the end."""
    env = os.environ | {"PROMPT_TOOLKIT_NO_CPR": "1", "TERM": "xterm", "LANG": "C.UTF-8"} | (env or {})
    program = str(Path(sys.executable).with_name(f"plugin-{command}"))
    child = pexpect.spawn(program, args, cwd=cwd, env=env, encoding="utf-8", dimensions=(40, 80), timeout=60)
    child.delaybeforesend = None
    seen = ""
    for text, keys in dialogue:
        if not text.startswith("!"):
            child.expect_exact("\x1b[?2004h")  # a prompt has taken over the terminal
            seen += child.before
        child.expect_exact(text.removeprefix("!"))
        child.send(keys)
    seen += child.read()
    child.close()
    return child.exitstatus, seen


def test_enter_throughout_equals_yes(tmp_path):
    status, shown = converse("new", ["asked/acme"], tmp_path, BASICS + END)
    run("new", "told/acme", "--yes", cwd=tmp_path)
    assert status == 0
    assert tree(tmp_path / "asked") == tree(tmp_path / "told")
    assert "git, delete, secret-files" in shown and "claude --plugin-dir ." in shown


def test_every_kind_can_be_added_and_answers_are_checked_as_they_are_typed(tmp_path):
    def menu(position):
        return ("Add anything else", DOWN * position + ENTER)

    def typed(*pairs):
        return [(question, keys + ENTER) for question, keys in pairs]

    dialogue = [
        ("Name", "claude-x"),
        ("!Choose another name", CLEAR + "acme" + ENTER),
        *typed(("Description", "배포: 도구"), ("Author", "Me"), ("Guards", " "), ("Log skill use", "n")),
        *[
            menu(4),
            ("Name", "api-token"),
            ("!such as api_token", CLEAR + "token" + ENTER),
            ("Description", "T" + ENTER),
        ],
        *[menu(5), *typed(("Name", "ship"), ("Program", ""), ("Secrets", ""))],
        *[
            menu(1),
            *typed(("Name", "deploy"), ("Description", "D"), ("Who may", DOWN), ("Argument", ""), ("Actions", "")),
        ],
        *[
            menu(2),
            *typed(
                ("Guard what", ""), ("Name", "g"), ("Command", "a b"), ("Flags", "-x"), ("On a", DOWN), ("Message", "")
            ),
        ],
        *[menu(3), *typed(("Name", "region"), ("Description", "R"), ("Default", "no"))],
        *[menu(6), *typed(("Name", "writer"), ("Description", "W"), ("Tools", DOWN))],
        *[menu(7), *typed(("Name", "green"), ("When", UP), ("Program", "make test"))],
        *[menu(8), *typed(("Name", "m"), ("Which kind", DOWN), ("URL", "https://example.com"), ("Secrets", ""))],
        *[menu(9), *typed(("Name", ""), ("Skills", "deploy"))],
        *END,
    ]
    assert converse("new", [], tmp_path, dialogue)[0] == 0
    files = {path: content.decode() for path, content in tree(tmp_path / "acme").items()}
    assert yaml.safe_load(files["plugin.yaml"]) == {
        "format": 1,
        "options": [
            {"name": "token", "description": "T", "secret": True},
            {"name": "region", "description": "R", "default": "no"},
        ],
        "guards": [
            {"preset": "delete"},
            {"preset": "secret-files"},
            *({"preset": name} for name, preset in PRESETS.items() if preset.guards),
            {"name": "g", "command": "a b", "flags": ["-x"], "action": "ask"},
        ],
        "detectors": [{"name": "usage", "skills": ["deploy"]}],
        "actions": [{"name": "ship", "run": ["python3", "scripts/ship.py"], "secrets": ["token"]}],
        "hooks": [{"name": "green", "when": "stop", "run": ["make", "test"]}],
        "mcp": [{"name": "m", "url": "https://example.com"}],
    }
    assert "배포: 도구" in files[".claude-plugin/plugin.json"]
    assert "disable-model-invocation: true" in files["skills/deploy/SKILL.md"]
    assert "tools: Read, Grep, Glob, Write, Edit\n" in files["agents/writer.md"]


@pytest.mark.parametrize(
    "dialogue",
    [
        [("Name", CTRL_C)],
        [("Name", CTRL_D)],
        [*BASICS[:3], ("Guards", CTRL_C)],
        [*BASICS, END[0], ("Make this plugin", "n" + ENTER)],
    ],
)
def test_leaving_writes_nothing(tmp_path, dialogue):
    status, shown = converse("new", ["acme"], tmp_path, dialogue)
    assert (status, "Traceback" in shown, list(tmp_path.iterdir())) == (130, False, [])


def test_the_first_question_does_not_wait_for_copier(tmp_path):
    _, shown = converse("new", [], tmp_path, [("Name", CTRL_C)], env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "questionary" in shown and "copier" not in shown


def test_bare_plugin_add_offers_a_menu_and_knows_what_exists(make_plugin):
    root = make_plugin({"skills": [{"name": "deploy", "description": "d"}]})
    dialogue = [("Add what", ENTER), ("Name", "deploy"), ("!exists already", "2" + ENTER), ("Description", "D" + ENTER)]
    assert converse("add", [], root, [*dialogue, ("Who may", UP + ENTER)])[0] == 0
    assert "user-invocable: false" in (root / "skills/deploy2/SKILL.md").read_text()


def test_plugin_add_asks_only_for_what_the_flags_leave_open(make_plugin):
    root = make_plugin({})
    assert converse("add", ["guard", "--preset", "git"], root, [])[0] == 0
    assert converse("add", ["secret", "token"], root, [("Description", "T" + ENTER)])[0] == 0
    assert yaml.safe_load((root / "plugin.yaml").read_text())["options"][0]["description"] == "T"


def test_a_team_template_can_be_chosen_by_questions(tmp_path):
    write_tree(tmp_path, {"rules/policy.yaml": "require: {guards: [tamper]}"})
    tries = [("Team template", "absent" + ENTER), ("Team template", "rules" + ENTER)]
    status, shown = converse("new", ["acme"], tmp_path, [*BASICS, ("Add anything else", UP + ENTER), *tries, *END])
    assert (status, "no such template" in shown) == (0, True)
    assert "tamper" in (tmp_path / "acme/hooks/plugsmith/rules.json").read_text()
    dialogue = [*BASICS[:3], tries[1], ("Make this marketplace", ENTER)]
    assert converse("new", ["market", "--kind", "marketplace"], tmp_path, dialogue)[0] == 0
    assert "rules" in (tmp_path / "market/marketplace.yaml").read_text()
