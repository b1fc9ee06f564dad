"""plugin-remove undoes plugin-add, and loses nothing of the user's."""

import json

import pytest
from commands import commit, run, tree, write_tree
from samples import agent, hook, manifest, write_plugin

from plugsmith.errors import UserError
from plugsmith.spec import edit

DESCRIBED = ["--description", "Does it."]
ADDITIONS = [
    ["skill", "x", *DESCRIBED, "--script", "a.py", "--reference", "api"],
    ["agent", "x", *DESCRIBED],
    ["output-style", "x", *DESCRIBED],
    ["guard", "x", "--command", "terraform destroy"],
    ["guard", "x", "--python", "guards/x.py", "--tools", "Bash"],
    ["option", "x", *DESCRIBED],
    ["secret", "x", *DESCRIBED],
    ["action", "x"],
    ["hook", "x", "--when", "session-start", "--context-file", "rules/x.md"],
    ["hook", "x", "--when", "stop", "--run", "python3 scripts/x.py"],
    ["detector", "x"],
    ["mcp", "x", "--run", "python3 server.py"],
    ["lsp", "x", "--run", "gopls", "--language", ".go=go"],
]
WOVEN = """
options:
  - {name: token, description: A token., secret: true}
  - {name: region, description: Where.}
actions:
  - {name: ship, run: python3 scripts/ship.py, secrets: [token]}
mcp:
  - {name: tracker, run: npx tracker}
skills:
  - {name: deploy, description: Deploy., actions: [ship], body: "Go to ${user_config.region}."}
  - {name: audit, description: Audit., agent: reader}
  - {name: style, description: Style.}
  - {name: release-now, description: Release.}
  - {name: notes, description: Notes.}
hooks:
  - {name: typed, event: UserPromptExpansion, matcher: notes, run: python3 scripts/typed.py}
agents:
  - {name: reader, description: Reads., skills: [style], tools: [mcp__tracker__list]}
guards:
  - {name: freeze, skill: deploy}
  - {name: later, skill: "acme:release*"}
"""


@pytest.mark.parametrize("addition", ADDITIONS, ids=lambda words: " ".join(words[:3]))
def test_removing_a_part_gives_back_the_plugin_as_it_was(make_plugin, addition):
    root = make_plugin({"guards": ["git"]})
    before = tree(root)
    run("add", *addition, cwd=root)
    added = tree(root)
    assert "Nothing was written" in run("remove", *addition[:2], "--dry-run", cwd=root).text
    assert tree(root) == added
    run("remove", *addition[:2], cwd=root)
    assert tree(root) == before


def test_the_last_guard_takes_the_runtime_with_it(make_plugin):
    root = make_plugin({"guards": ["git"]})
    run("remove", "guard", "git", cwd=root)
    assert not [path for path in tree(root) if path.startswith(("hooks/", "tests/"))]
    run("sync", "--check", cwd=root)


def test_a_part_that_another_names_stays_until_that_one_is_gone(make_plugin):
    root = make_plugin(WOVEN)
    before = tree(root)
    for part, user in {
        "secret token": "the action ship",
        "option region": "the skill deploy",
        "action ship": "the skill deploy",
        "mcp tracker": "the agent reader",
        "skill deploy": "the guard freeze",
        "skill style": "the agent reader",
        "skill notes": "the hook typed",
        "skill release-now": "a pattern",
        "agent reader": "the skill audit",
    }.items():
        assert f": {user} names it" in run("remove", *part.split(), "--force", cwd=root, status=1).text
    assert tree(root) == before
    for part in ("guard freeze", "skill /acme:deploy", "action ship", "secret token", "skill audit", "agent reader"):
        run("remove", *part.split(), cwd=root)
    run("sync", "--check", cwd=root)


def test_a_hand_written_hook_counts_as_a_user(tmp_path):
    root = write_plugin(tmp_path / "p", agent() | hook("true", "SubagentStop", "^p:a$"))
    assert "a hook names it" in run("remove", "agent", "a", "--force", cwd=root, status=1).text


def test_edited_files_are_left_and_named(make_plugin):
    root = make_plugin({"guards": [{"name": "mine", "python": "guards/mine.py", "tools": ["Bash"]}]})
    edits = {
        "guards/mine.py": "def check(event):\n    pass\n",
        "tests/all.yaml": "- {bash: ls, expect: allow, guard: mine}",
    }
    write_tree(root, edits)
    said = run("remove", "guard", "mine", cwd=root).text
    assert "guards/mine.py is left, because you have edited it" in said
    assert "tests/all.yaml still has scenarios for the guard mine" in said
    assert {path: (root / path).read_text() for path in edits} == edits
    assert "mine" not in (root / "plugin.yaml").read_text()


def test_a_script_that_two_parts_share_goes_with_the_second(make_plugin):
    root = make_plugin({"actions": [{"name": name, "run": "python3 scripts/job.py"} for name in "ab"]})
    run("remove", "action", "a", cwd=root)
    assert (root / "scripts/job.py").exists()
    run("remove", "action", "b", cwd=root)
    assert not (root / "scripts").exists()


def test_an_edited_skill_goes_only_by_force_and_its_text_is_kept(make_plugin):
    root = make_plugin({"skills": [{"name": "s", "description": "Do.", "scripts": ["a.py", "b.py"]}]})
    before = tree(write_tree(root, {"skills/s/SKILL.md": "Mine.", "skills/s/scripts/a.py": "1", "skills/s/n.txt": "2"}))
    assert "holds your own work" in run("remove", "skill", "s", cwd=root, status=1).text
    assert tree(root) == before
    assert "left in skills/s/SKILL.md.bak" in run("remove", "skill", "s", "--force", cwd=root).text
    assert tree(root / "skills/s") == {"SKILL.md.bak": b"Mine.", "scripts/a.py": b"1", "n.txt": b"2"}


def test_an_attached_action_is_no_edit(make_plugin):
    root = make_plugin({"skills": [{"name": "s", "description": "Do."}]})
    run("add", "action", "ship", cwd=root)
    run("add", "skill", "s", "--action", "ship", cwd=root)
    run("remove", "skill", "s", cwd=root)
    assert not (root / "skills").exists()


def test_the_manifest_no_longer_lists_a_removed_agent(tmp_path):
    root = write_plugin(tmp_path / "p", manifest(agents=["./agents/a.md"]) | agent())
    run("add", "agent", "b", *DESCRIBED, cwd=root)
    run("remove", "agent", "b", cwd=root)
    assert json.loads((root / ".claude-plugin/plugin.json").read_text())["agents"] == ["./agents/a.md"]


def test_a_teams_guard_stays_and_its_starter_skill_does_not_come_back(tmp_path):
    starter = "---\nname: s\ndescription: Do.\n---\nDo.\n"
    commit(tmp_path / "team", {"policy.yaml": "require: {guards: [git]}", "files/skills/s/SKILL.md": starter})
    run("new", "acme", "--yes", "--template", "team", cwd=tmp_path)
    root = tmp_path / "acme"
    assert "requires the guard git" in run("remove", "guard", "git", cwd=root, status=1).text
    run("remove", "skill", "s", cwd=root)
    run("sync", cwd=root)
    assert not (root / "skills").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["gaurd", "git"], "Did you mean guard?"),
        (["guard", "gti"], "Did you mean git?"),
        (["guard"], "Give one of: git."),
        (["skill", "../x"], "has no skill ../x"),
        (["mcp", "pad"], "was not written by plugsmith"),
    ],
)
def test_a_mistake_is_explained(make_plugin, words, message):
    root = write_tree(make_plugin({"guards": ["git"]}), {".mcp.json": '{"pad": {"command": "pad"}}'})
    assert message in run("remove", *words, cwd=root, status=2).text


@pytest.mark.parametrize(
    ("before", "index", "after"),
    [
        ("g:\n  # a\n  - a # x\n  # b\n  - b\n", 0, "g:\n  # a\n  # b\n  - b\n"),
        ("g:\n- a\n-\n  n: b\n  l:\n  - 1\n# end\nf: 1", 1, "g:\n- a\n# end\nf: 1"),
        ("g:\n- m: |\n    x\n    - y\n- b", 0, "g:\n- b"),
        ("g:\r\n- a\r\n- b\r\n", 1, "g:\r\n- a\r\n"),
        ("g: [a, {n: b}, c] # x\n", 1, "g: [a, c] # x\n"),
        ("g: [a, b]\n", 1, "g: [a]\n"),
        ("g: [\n  a, # x\n  b\n]\n", 1, "g: [\n  a, # x\n  \n]\n"),
        ("f: 1\n\nG: a\n\nh: 2\n", 0, "f: 1\n\nh: 2\n"),
        ("f: 1\ng:\n  n: a\n  m: b\n", 0, "f: 1\n"),
        ("g:\n- a\n", 0, "g:\n"),
        ('{"f": 1, "g": ["a"]}', 0, '{"f": 1, "g":}'),
    ],
)
def test_an_item_is_cut_and_the_rest_stays(before, index, after):
    assert edit.remove(before.encode(), "f", "g", index).decode() == after


def test_an_item_whose_anchor_is_used_elsewhere_is_left_to_the_user():
    with pytest.raises(UserError, match="cannot be changed safely"):
        edit.remove(b"g:\n- {n: a, t: &t [x]}\n- {n: b, t: *t}\n", "f", "g", 0)


HAND_NAMED = {
    ".claude-plugin/plugin.json": json.dumps({"name": "acme", "outputStyles": "./styles"}),
    "agents/code-review.md": "---\nname: critic\ndescription: Reviews.\n---\nReview.",
    "skills/audit/SKILL.md": "---\ndescription: Audit.\ncontext: fork\nagent: acme:critic\n---\nAudit.",
    "styles/terse.md": "---\nname: Few Words\ndescription: Short.\n---\nBe short.",
    "hooks/hooks.json": json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}),
}


@pytest.mark.parametrize("name", ["critic", "acme:critic", "code-review"])
def test_an_agent_is_in_use_under_the_name_in_its_frontmatter(tmp_path, name):
    done = run("remove", "agent", name, "--force", cwd=write_tree(tmp_path, HAND_NAMED), status=1)
    assert "the skill audit names it" in done.text


@pytest.mark.parametrize("name", ["Few Words", "terse"])
def test_a_style_is_found_in_the_manifests_folder(tmp_path, name):
    run("remove", "output-style", name, "--force", cwd=write_tree(tmp_path, HAND_NAMED))
    assert [path.name for path in (tmp_path / "styles").iterdir()] == ["terse.md.bak"]


def test_the_hosts_words_get_advice(tmp_path):
    write_tree(tmp_path, HAND_NAMED)
    assert "Run: plugin-remove skill" in run("remove", "command", "audit", cwd=tmp_path, status=2).text
    assert "Remove its entry by hand" in run("remove", "hook", "Stop", cwd=tmp_path, status=2).text


@pytest.mark.parametrize(
    ("page", "who"),
    [("rules/x.md", "hook intro"), ("skills/s/references/api.md", "skill s"), ("output-styles/t.md", "output style t")],
)
def test_any_text_that_the_model_gets_can_name_a_part(make_plugin, page, who):
    spec = {
        "skills": [{"name": "s", "description": "Do.", "references": ["api"]}],
        "agents": [{"name": "critic", "description": "Reviews."}],
        "hooks": [{"name": "intro", "when": "session-start", "context_file": "rules/x.md"}],
    }
    root = write_tree(make_plugin(spec), {page: "Then ask acme:critic."})
    assert f"{page}:1: the {who} names it" in run("remove", "agent", "critic", cwd=root, status=1).text
