"""Skills, agents, language servers and output styles: what is written, and what is refused."""

import json

import pytest
import yaml
from commands import make, run, tree, write_tree
from samples import manifest, write_plugin

from plugsmith.spec.skill_body import missing_rules

GO = {"name": "go", "run": "gopls", "languages": {".go": "go"}}
SHIP = {"name": "ship", "run": "python3 scripts/ship.py"}
SECRET = {"name": "token", "description": "A token.", "secret": True}


def skill(**keys):
    return {"skills": [{"name": "s", "description": "Does it.", **keys}]}


def agent(**keys):
    return {"agents": [{"name": "a", "description": "Helps.", **keys}]}


def fields(path):
    return yaml.safe_load(path.read_text().split("---\n")[1])


REFUSED = [
    (skill(invocation="user") | agent(skills=["acme:s"]), "would not preload it"),
    (skill(invocation="user") | {"hooks": [{"name": "h", "when": "prompt", "skill": "s"}]}, "only the user may start"),
    (skill(body='```sh\ncp "$1" out\n```'), "Write ${1} for a shell"),
    (skill(body="Run `awk '{print $2}' log`."), "$(2) for awk"),
    (skill(body="!`gh pr view $ARGUMENTS`"), "such as Bash(gh pr view *)"),
    (skill(body="!`ls *.py`", approve=["Bash(lsof *)"]), "such as Bash(ls *)"),
    *(
        (skill(body=f"!`{command}`"), "put the command into a script")
        for command in ("date > out.txt", "if true; then make; fi", "make # why", "{ make; }")
    ),
    (skill(model="sonet"), "Did you mean sonnet?"),
    (agent(model="gpt-4"), "has no model gpt-4"),
    (agent(model="claude-opus"), "Did you mean opus?"),
    (agent(tools=["all", "Read"]), "Write `all` alone"),
    (agent(tools=["Read", "KillShell"]), "no longer has the tool KillShell"),
    (agent(color="teal"), "unknown color"),
    (agent(effort="huge"), "unknown effort"),
    (skill(agent="explore"), "Did you mean Explore?"),
    (skill(agent="a", actions=["ship"]) | agent() | {"actions": [SHIP]}, "has no Bash"),
    (skill(context="fork"), "fork: true"),
    (skill(scripts=["../x.py"]), "cannot be a file in scripts/"),
    (skill(scripts=["x.rb"]), "no starter script"),
    (skill(references=["x.pdf"]), "no starter reference"),
    ({"repository": "https://ann:canary@example.com/a/b"}, "without credentials"),
    ({"dependencies": ["acme"]}, "cannot depend on itself"),
    ({"dependencies": ["base@1.2"]}, "NAME@MARKETPLACE"),
    ({"output_styles": [{"name": name, "description": "A.", "always": True} for name in "ab"]}, "takes only one"),
    ({"lsp": [GO | {"initializationOptions": {"a": 1}}]}, "Write `initialization_options`"),
    ({"lsp": [GO | {"settings": "strict"}]}, "no table of keys"),
    ({"lsp": [GO | {"settings": {"a": ["${user_config.token}"]}}], "options": [SECRET]}, "cannot be used here"),
    ({"lsp": [GO | {"settings": {"a": "ghp_" + "a1B2c3D4e5" * 4}}]}, "a token is written out"),
    ({"lsp": [GO, GO | {"name": "other"}]}, ".go files go to go already"),
    ({"lsp": [GO | {"languages": {".d.ts": "typescript"}}]}, "last suffix"),
    ({"lsp": [GO | {"languages": {}}]}, "for no file"),
    ({"lsp": [GO | {"run": "node server.js"}]}, "the plugin has no file server.js"),
    ({"lsp": [GO | {"env": {"T": "${user_config.token}"}}], "options": [SECRET]}, "cannot be used here"),
    ({"output_styles": [{"name": "o", "description": "O.", "body": "${CLAUDE_PLUGIN_ROOT}"}]}, "does not replace"),
]


@pytest.mark.parametrize(("spec", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_a_fault_is_refused_at_its_line_and_nothing_is_written(tmp_path, spec, message):
    write_tree(tmp_path, {"spec.yaml": yaml.safe_dump(spec)})
    done = run("new", "acme", "--spec", "spec.yaml", cwd=tmp_path, status=2)
    assert message in done.text
    assert "spec.yaml:" in done.text
    assert "canary" not in done.text
    assert list(tree(tmp_path)) == ["spec.yaml"]


def test_what_only_looks_like_a_fault_is_accepted(make_plugin):
    models = ["Opus", "sonnet[1m]", "claude-opus-4-7", "us.anthropic.claude-sonnet-4-5-20250929-v1:0", "acme/large"]
    agents = [{"name": f"a{number}", "description": "A.", "model": each} for number, each in enumerate(models)]
    body = 'Review $0, then `$1`. Wow!`x`\n```sh\ncp "${1}" $ARGUMENTS[0]\n```'
    root = make_plugin(skill(body=body) | {"agents": agents})
    assert body in (root / "skills/s/SKILL.md").read_text()
    assert "allowed-tools" not in fields(root / "skills/s/SKILL.md")


@pytest.mark.parametrize(
    ("body", "approved", "added"),
    [
        ("!`git diff | head -5`", [], ["Bash(git diff)", "Bash(head -5)"]),
        ("!`git diff | head -5`", ["Bash(git:*)"], ["Bash(head -5)"]),
        ("!`gh pr view $ARGUMENTS`", ["Read, Bash(gh pr *)"], []),
        ("!`make $ARGUMENTS`", ["Bash"], []),
        ("!`make 'a;b' 2>&1`", [], ["Bash(make 'a;b')"]),
        ("!`grep '> #' notes`", [], ["Bash(grep '> #' notes)"]),
        ("```!\n# why\nmake a\nmake a\n```", [], ["Bash(make a)"]),
    ],
)
def test_each_fixed_command_gets_an_exact_rule(body, approved, added):
    assert missing_rules(body, approved) == added


def test_the_manifest_names_its_repository_and_dependencies(make_plugin):
    root = make_plugin({"repository": "https://example.com/a/b", "dependencies": "policy"})
    written = json.loads((root / ".claude-plugin/plugin.json").read_text())
    assert (written["repository"], written["dependencies"]) == ("https://example.com/a/b", ["policy"])


def test_plugin_add_knows_the_skills_and_agents_on_disk(make_plugin):
    root = make_plugin(skill(invocation="user") | agent(tools="all", color="Green"))
    before = tree(root)
    preload = run("add", "agent", "b", "--description", "B.", "--skill", "s", cwd=root, status=2)
    pointer = run("add", "hook", "h", "--when", "prompt", "--skill", "s", cwd=root, status=2)
    assert all("only the user" in done.text and "--skill" in done.text for done in (preload, pointer))
    assert tree(root) == before
    run("add", "skill", "t", "--description", "T.", "--agent", "a", cwd=root)
    assert fields(root / "skills/t/SKILL.md").items() >= {"context": "fork", "agent": "acme:a"}.items()
    assert fields(root / "agents/a.md").items() >= {"tools": "*", "color": "green"}.items()


def test_a_stored_hook_that_points_to_a_user_only_skill_still_syncs_and_is_named(make_plugin):
    root = make_plugin(skill(invocation="user"))
    write_tree(root, {"plugin.yaml": "hooks: [{name: h, when: prompt, skill: s}]\n"})
    assert "which only the user may start" in run("sync", cwd=root).text


def test_a_language_server_joins_those_written_by_hand(tmp_path):
    theirs = {"command": "gopls", "extensionToLanguage": {".go": "go"}}
    root = write_plugin(tmp_path / "p", {".lsp.json": {"go": theirs}})
    flags = ["--run", "clangd -j 2", "--language", ".c=c", "--language", "*.C=cpp", "--timeout", "90"]
    assert "exists already" in run("add", "lsp", "go", *flags, cwd=root, status=2).text
    run("add", "lsp", "c", *flags, cwd=root)
    ours = {"command": "clangd", "args": ["-j", "2"], "extensionToLanguage": {".c": "c", ".C": "cpp"}}
    assert json.loads((root / ".lsp.json").read_text()) == {"go": theirs, "c": ours | {"startupTimeout": 90000}}
    run("sync", "--check", cwd=root)


def test_an_output_style_is_named_in_a_manifest_that_lists_them(tmp_path):
    root = write_plugin(tmp_path / "p", manifest(outputStyles="./styles") | {"styles/old.md": "Old."})
    run("add", "output-style", "terse", "--description", "Short.", cwd=root)
    listed = json.loads((root / ".claude-plugin/plugin.json").read_text())["outputStyles"]
    assert listed == ["./styles", "./output-styles/terse.md"]


@pytest.mark.parametrize("path", ["skills/s/SKILL.md", "commands/s.md"])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_an_action_is_attached_once_and_the_skill_keeps_its_text(tmp_path, path, line_end):
    text = b"---\nname: s\ndescription: Mine.\n---\nMy words.".replace(b"\n", line_end)
    root = write_tree(make(tmp_path / "p", {"actions": [SHIP]}), {path: text})
    assert "Did you mean ship?" in run("add", "skill", "s", "--action", "shipp", cwd=root, status=2).text
    run("add", "skill", "s", "--action", "ship", "--dry-run", cwd=root)
    assert (root / path).read_bytes() == text
    run("add", "skill", "s", "--action", "ship", cwd=root)
    assert "requests ship already" in run("add", "skill", "s", "--action", "ship", cwd=root).text
    after = (root / path).read_bytes()
    assert after.startswith(text + line_end * 2 + b"## Action: ship")
    assert after.count(b"## Action") == 1
    assert after.count(line_end) == after.count(b"\n")


def test_only_one_output_style_can_always_apply(tmp_path):
    root = make(tmp_path / "acme", {"output_styles": [{"name": "a", "description": "A.", "always": True}]})
    second = ["output-style", "b", "--description", "B."]
    assert "the output style a always applies" in run("add", *second, "--always", cwd=root, status=2).text
    run("add", *second, cwd=root)


def test_languages_may_be_given_with_commas(tmp_path):
    root = make(tmp_path / "acme", {})
    run("add", "lsp", "go", "--run", "gopls", "--languages", "go=go, .mod=gomod", cwd=root)
    assert json.loads((root / ".lsp.json").read_text())["go"]["extensionToLanguage"] == {".go": "go", ".mod": "gomod"}


def test_the_hosts_keys_as_flags_lead_to_ours(tmp_path):
    root = make(tmp_path / "acme", {})
    assert "under `run`" in run("add", "lsp", "go", "--command", "gopls", cwd=root, status=2).text
    assert "write `approve`" in run("add", "skill", "s", "--allowed-tools=Read", cwd=root, status=2).text
    run("add", "skill", "s", "--description", "Does it.", "--argument-hint", "--context", cwd=root)


def test_a_language_servers_settings_keep_their_types_and_spelling(tmp_path):
    table = "{onSave: true, depth: 2, version: 3.10, quoted: 'true', no: no, unset: null, list: [1, {a: '1'}]}"
    root = make(tmp_path / "acme", f"lsp: [{{name: go, run: gopls, languages: {{.go: go}}, settings: {table}}}]")
    run("sync", "--check", cwd=root)
    scalars = {"onSave": True, "depth": 2, "version": "3.10", "quoted": "true", "no": "no", "unset": None}
    assert json.loads((root / ".lsp.json").read_text())["go"]["settings"] == scalars | {"list": [1, {"a": "1"}]}
