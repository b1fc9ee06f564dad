"""The questions, answered with real keystrokes on a pseudo-terminal."""

import json
import os
import re
import sys
from pathlib import Path

import pexpect
import pytest
import yaml
from commands import run, tree, write_tree

from plugsmith.spec.guards import SUBJECTS
from plugsmith.spec.kinds import KINDS
from plugsmith.spec.moments import MOMENTS
from plugsmith.spec.presets import PRESETS

pytestmark = pytest.mark.usefixtures("own_cache")
ENTER, DOWN, UP, CLEAR, CTRL_C, CTRL_D = "\r", "\x1b[B", "\x1b[A", "\x15", "\x03", "\x04"
ESC = "\x1b"
QUESTIONS = ("What is it for", "Name", "Description", "Author", "License", "Guards", "Log skill use")
BASICS = [(question, ENTER) for question in QUESTIONS]
END = [("Make this plugin", ENTER)]
CHANGE, DROP = (("Make this plugin", DOWN * position + ENTER) for position in (2, 3))


def typed(*pairs):
    return [(question, keys + ENTER) for question, keys in pairs]


def add(word):
    return typed(("Make this plugin", DOWN), ("Add what", DOWN * list(KINDS).index(word)))


def skill(name):
    return typed(("Name", name), ("Description", "Does it."), ("Who may", ""), ("Argument", ""))


NO_MORE = ("Another skill", ENTER)
FOR_SKILLS = [("What is it for", DOWN + ENTER), *BASICS[1:5], *skill("review"), NO_MORE]


def manifest(root):
    return json.loads((root / ".claude-plugin/plugin.json").read_text())


def converse(command, args, cwd, dialogue, env=None):
    """Wait for each text, then press its keys. Returns the exit status and what was shown at the end."""
    env = os.environ | {"PROMPT_TOOLKIT_NO_CPR": "1", "TERM": "xterm", "LANG": "C.UTF-8"} | (env or {})
    program = str(Path(sys.executable).with_name(f"plugin-{command}"))
    child = pexpect.spawn(program, args, cwd=cwd, env=env, encoding="utf-8", dimensions=(40, 80), timeout=60)
    child.delaybeforesend = None
    seen = ""
    for text, keys in dialogue:
        child.expect_exact("\x1b[?2004h")  # a prompt has taken over the terminal
        seen += child.before
        child.expect_exact(text)
        seen += child.before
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


def test_a_projects_set_up_is_a_purpose(tmp_path):
    write_tree(tmp_path, {"app/.claude/commands/plan.md": "---\ndescription: Plan.\n---\nPlan it.\n"})
    folder = [("Project folder", ENTER), ("has no .claude folder", "app" + ENTER)]
    dialogue = [("What is it for", DOWN * 3 + ENTER), *folder, *BASICS[1:5], *END]
    assert converse("new", ["asked/acme"], tmp_path, dialogue)[0] == 0
    run("new", "told/acme", "--from", "app", cwd=tmp_path)
    assert tree(tmp_path / "asked") == tree(tmp_path / "told")


def test_every_kind_can_be_added_and_answers_are_checked_as_they_are_typed(tmp_path):
    dialogue = [
        BASICS[0],
        ("Name", "claude-x" + ENTER),
        ("Choose another name", CLEAR + "acme" + ENTER),
        *typed(
            ("Description", "배포: 도구"), ("Author", "Me"), ("License", ""), ("Guards", " "), ("Log skill use", "n")
        ),
        *[
            *add("secret"),
            ("Name", "api-token" + ENTER),
            ("api_token", CLEAR + "token" + ENTER),
            ("Description", "T" + ENTER),
        ],
        *[*add("action"), *typed(("Name", "ship"), ("Program", ""), ("Secrets", ""))],
        *[
            *add("skill"),
            *typed(("Name", "deploy"), ("Description", "D"), ("Who may", DOWN), ("Argument", ""), ("Actions", "")),
        ],
        *[
            *add("guard"),
            *typed(
                ("Guard what", ""), ("Name", "g"), ("Command", "a b"), ("Flags", "-x"), ("On a", DOWN), ("Message", "")
            ),
        ],
        *[*add("option"), *typed(("Name", "region"), ("Description", "R"), ("Default", "no"))],
        *[*add("agent"), *typed(("Name", "writer"), ("Description", "W"), ("Tools", DOWN))],
        *[
            *add("hook"),
            *typed(("Name", "green"), ("When", DOWN * list(MOMENTS).index("stop")), ("Program", "make test")),
        ],
        *[*add("mcp"), *typed(("Name", "m"), ("Which kind", DOWN), ("URL", "https://example.com"), ("Secrets", ""))],
        *[*add("detector"), *typed(("Name", ""), ("Skills", "deploy"))],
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
            *({"preset": name} for name, preset in PRESETS.items() if preset.guards and preset.about.is_default),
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
        [BASICS[0], ("Name", CTRL_C)],
        [BASICS[0], ("Name", CTRL_D)],
        [*BASICS[:5], ("Guards", CTRL_C)],
        [*BASICS, ("Make this plugin", UP + ENTER)],
    ],
)
def test_leaving_writes_nothing(tmp_path, dialogue):
    status, shown = converse("new", ["acme"], tmp_path, dialogue)
    assert (status, "Traceback" in shown, list(tmp_path.iterdir())) == (130, False, [])


def test_the_first_question_does_not_wait_for_copier(tmp_path):
    _, shown = converse("new", [], tmp_path, [("What is it for", CTRL_C)], env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "questionary" in shown and "copier" not in shown


def test_bare_plugin_add_offers_a_menu_and_knows_what_exists(make_plugin):
    root = make_plugin({"skills": [{"name": "deploy", "description": "d"}]})
    dialogue = [
        ("Add what", ENTER),
        ("Name", "deploy" + ENTER),
        ("exists already", "2" + ENTER),
        ("Description", "D" + ENTER),
    ]
    assert converse("add", [], root, [*dialogue, ("Who may", UP + ENTER)])[0] == 0
    assert "user-invocable: false" in (root / "skills/deploy2/SKILL.md").read_text()


def test_plugin_add_asks_only_for_what_the_flags_leave_open(make_plugin):
    root = make_plugin({})
    assert converse("add", ["guard", "--preset", "git"], root, [])[0] == 0
    assert converse("add", ["secret", "token"], root, [("Description", "T" + ENTER)])[0] == 0
    assert yaml.safe_load((root / "plugin.yaml").read_text())["options"][0]["description"] == "T"


def test_a_team_template_can_be_chosen_by_questions(tmp_path):
    write_tree(tmp_path, {"rules/policy.yaml": "require: {guards: [tamper]}"})
    tries = [("Team template", "absent" + ENTER), ("no such template", CLEAR + "rules" + ENTER)]
    dialogue = [*BASICS, CHANGE, ("Change what", DOWN * 4 + ENTER), *tries, *END]
    assert converse("new", ["acme"], tmp_path, dialogue)[0] == 0
    assert "tamper" in (tmp_path / "acme/hooks/plugsmith/rules.json").read_text()
    dialogue = [*BASICS[1:4], ("Team template", "rules" + ENTER), ("Make this marketplace", ENTER)]
    assert converse("new", ["market", "--kind", "marketplace"], tmp_path, dialogue)[0] == 0
    assert "rules" in (tmp_path / "market/marketplace.yaml").read_text()


def test_a_plugin_of_two_skills_gets_no_hook_and_teaches_no_word_of_ours(tmp_path):
    dialogue = [*FOR_SKILLS[:-1], ("Another skill", "y" + ENTER), *skill("plan"), NO_MORE, *END]
    status, shown = converse("new", ["acme"], tmp_path, dialogue)
    skills = tree(tmp_path / "acme/skills")
    assert (status, list(skills)) == (0, ["plan/SKILL.md", "review/SKILL.md"])
    assert "review: Does it." in shown
    assert not (tmp_path / "acme/hooks").exists()
    read = shown + skills["plan/SKILL.md"].decode() + (tmp_path / "acme/README.md").read_text()
    assert not re.findall(r"guard|harness|preset|recipe|detector|template|\bprove\b", read)
    assert "acme/skills/plan/SKILL.md" in shown
    assert "To publish it" in shown


URL_GUARD = typed(("Guard what", DOWN * list(SUBJECTS).index("url")), ("Name", "pdp"), ("Address", "https://a.example"))
NEW_SECRET = typed(("Send which secret", DOWN), ("Secret's name", ""))
GUARD_END = typed(("On a", ""), ("Message", ""))


def test_a_url_guard_brings_a_new_secret_in_the_wizard(tmp_path):
    dialogue = [*FOR_SKILLS, *add("guard"), *URL_GUARD, *NEW_SECRET, *GUARD_END, *END]
    assert converse("new", ["acme"], tmp_path, dialogue)[0] == 0
    assert yaml.safe_load((tmp_path / "acme/plugin.yaml").read_text())["guards"][0]["secret"] == "policy_token"
    assert manifest(tmp_path / "acme")["userConfig"]["policy_token"]["sensitive"] is True


@pytest.mark.parametrize(
    ("answers", "sent", "declared"),
    [
        (typed(("Send which secret", "")), None, ["token"]),
        (typed(("Send which secret", UP)), "token", ["token"]),
        (NEW_SECRET, "policy_token", ["token", "policy_token"]),
    ],
)
def test_plugin_add_offers_a_url_guard_a_secret(make_plugin, answers, sent, declared):
    root = make_plugin({"options": [{"name": "token", "description": "T", "secret": True}]})
    assert converse("add", ["guard"], root, [*URL_GUARD, *answers, *GUARD_END])[0] == 0
    assert yaml.safe_load((root / "plugin.yaml").read_text())["guards"][0].get("secret") == sent
    assert list(manifest(root)["userConfig"]) == declared
    run("sync", "--check", cwd=root)


def test_the_purpose_harness_equals_its_recipe(tmp_path):
    assert converse("new", ["asked/acme"], tmp_path, [("What is it for", DOWN * 2 + ENTER), *BASICS[1:], *END])[0] == 0
    run("new", "told/acme", "--yes", "--recipe", "harness", cwd=tmp_path)
    assert tree(tmp_path / "asked") == tree(tmp_path / "told")


def test_escape_goes_back_and_answers_are_kept(tmp_path):
    dialogue = [
        ("What is it for", ESC),
        *typed(("What is it for", ""), ("Name", "one"), ("Description", "Mine"), ("Author", ""), ("License", "")),
        *[(question, ESC) for question in ("Guards", "License", "Author", "Description", "Name")],
        *typed(("What is it for", DOWN), ("Name", "-more"), ("Description", ""), ("Author", ""), ("License", "MIT")),
        *skill("review"),
        NO_MORE,
        ("Make this plugin", ESC),
        ("Another skill", ESC),
        ("Argument", "[file]" + ENTER),
        NO_MORE,
        *END,
    ]
    assert converse("new", [], tmp_path, dialogue)[0] == 0
    root = tmp_path / "one-more"
    assert (manifest(root)["description"], manifest(root)["license"]) == ("Mine", "MIT")
    assert "[file]" in (root / "skills/review/SKILL.md").read_text() and not (root / "hooks").exists()


def test_answers_are_changed_and_dropped_at_the_summary(tmp_path):
    dialogue = [
        *FOR_SKILLS[:4],
        *skill("review"),
        NO_MORE,
        *add("skill"),
        *skill("spare"),
        *[DROP, ("Drop what", UP + ENTER), DROP, ("Drop what", ENTER)],  # the second skill, and the licence
        *[CHANGE, *typed(("Change what", DOWN), ("Description", CLEAR + "Better"))],
        *[CHANGE, *typed(("Change what", UP), ("Name", ""), ("Description", " Well."), ("Who may", ""), ("Arg", ""))],
        *[CHANGE, *typed(("Change what", UP * 2), ("Guards", " "))],
        *END,
    ]
    status, shown = converse("new", ["acme", "--license", "MIT"], tmp_path, dialogue)
    root = tmp_path / "acme"
    assert status == 0 and "review: Does it. Well." in shown and "git: Blocks forced pushes" in shown
    assert manifest(root)["description"] == "Better" and "license" not in manifest(root)
    assert [path.name for path in (root / "skills").iterdir()] == ["review"]
    assert yaml.safe_load((root / "plugin.yaml").read_text())["guards"] == [{"preset": "git"}]


def test_a_part_that_another_needs_stays_and_a_part_that_does_not_fit_can_be_mended(tmp_path):
    dialogue = [
        *FOR_SKILLS,
        *[*add("secret"), *typed(("Name", "token"), ("Description", "T"))],
        *[*add("action"), *typed(("Name", "ship"), ("Program", ""), ("Secrets", ""))],
        *[DROP, ("Drop what", DOWN + ENTER)],
        *[*add("hook"), *typed(("Name", "h"), ("When", ""), ("Do what", ""), ("Text", "${user_config.absent}"))],
        *typed(("What now", ""), ("Name", ""), ("When", ""), ("Do what", ""), ("Text", CLEAR + "Hello")),
        *END,
    ]
    status, shown = converse("new", ["acme"], tmp_path, dialogue)
    wiring = yaml.safe_load((tmp_path / "acme/plugin.yaml").read_text())
    assert (status, shown.count("error:")) == (0, 2)
    assert wiring["options"][0]["name"] == "token"
    assert wiring["hooks"] == [{"name": "h", "when": "session-start", "context": "Hello"}]


@pytest.mark.parametrize(
    ("word", "ours"),
    [("command", "plugin-add skill"), ("PreToolUse", "plugin-add guard"), ("Stop", "plugin-add hook --when stop")],
)
def test_the_hosts_words_lead_to_ours(tmp_path, word, ours):
    assert ours in run("add", word, "x", cwd=tmp_path, status=2).text


def test_an_event_given_as_a_moment_leads_to_the_moment(make_plugin):
    done = run("add", "hook", "x", "--when", "PreToolUse", "--context", "a", cwd=make_plugin({}), status=2)
    assert "Write before-tool, or give PreToolUse as event. To block a call, add a guard." in done.text


def test_a_hook_at_any_event_can_be_asked_for(make_plugin):
    root = make_plugin({})
    dialogue = typed(("Name", "h"), ("When", UP), ("Event", ""), ("Matcher", "Bash"), ("Program", "sh scripts/h.sh"))
    assert converse("add", ["hook"], root, dialogue)[0] == 0
    hook = {"name": "h", "event": "PreToolUse", "matcher": "Bash", "run": ["sh", "scripts/h.sh"]}
    assert yaml.safe_load((root / "plugin.yaml").read_text())["hooks"] == [hook]
    assert "`h`: At PreToolUse (matcher: Bash; run: sh scripts/h.sh)" in (root / "README.md").read_text()


def test_the_summary_shows_what_a_project_brings_and_its_names_are_taken(tmp_path):
    settings = {"permissions": {}, "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make test"}]}]}}
    files = {"skills/review/SKILL.md": "---\ndescription: Theirs.\n---\nGo.\n", "settings.json": json.dumps(settings)}
    write_tree(tmp_path / ".claude", files)
    dialogue = [
        *typed(("What is it for", DOWN * 3), ("Project folder", "")),
        *BASICS[1:5],
        *add("skill"),
        *typed(("Name", "review"), ("review exists already", "2")),
        *skill("")[1:],
        *END,
    ]
    status, shown = converse("new", ["acme"], tmp_path, dialogue)
    summary = " ".join(shown.partition("Nothing has been written")[0].split())
    assert status == 0
    for row in "skill review: Theirs.", "hook stop: At Stop (run: make test)", "not moved permissions":
        assert row in summary
    assert sorted(path.name for path in (tmp_path / "acme/skills").iterdir()) == ["review", "review2"]


def test_enter_takes_a_teams_licence_in_its_own_words(tmp_path):
    write_tree(tmp_path, {"rules/policy.yaml": "defaults: {license: Acme internal}"})
    assert converse("new", ["acme", "--template", "rules"], tmp_path, FOR_SKILLS + END)[0] == 0
    assert manifest(tmp_path / "acme")["license"] == "Acme internal"
