"""plugin-new --from: a project's own set-up becomes a plugin."""

import json
import shlex

import pytest
import yaml
from commands import git, run, tree, write
from hooked import Hooked, bash, tool

from plugsmith.prove.model import Call

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
PASSWORD = "canary-7c1ed40b9a55"
GUARD = '#!/bin/sh\r\n. "$CLAUDE_PROJECT_DIR"/.claude/hooks/words.sh\r\nif grep -q "$WORD"; then exit 2; fi\r\n'


def hook(command, matcher=None, **keys):
    return {"hooks": [{"type": "command", "command": command, **keys}], **({"matcher": matcher} if matcher else {})}


SETTINGS = {
    "permissions": {"allow": ["Bash(ls:*)"]},
    "hooks": {
        "PreToolUse": [hook('"$CLAUDE_PROJECT_DIR"/.claude/hooks/no_touch.sh', "Bash")],
        "PostToolUse": [hook("echo $((1 + 1)) >> edits", "Edit|MultiEdit|Write", timeout=5)],
        "SessionStart": [hook("python3 .claude/hooks/greet.py 'to you'", "startup")],
        "Stop": [{"hooks": [{"type": "prompt", "prompt": "Is it done?"}]}],
    },
}
SERVERS = {
    "tracker": {"command": "npx", "args": ["tracker"], "env": {"API_KEY": PASSWORD, "HOST": "${HOST}"}},
    "wiki": {"type": "http", "url": "https://wiki.example/mcp", "headers": {"Authorization": f"Bearer {TOKEN}"}},
    "code": {"command": "npx", "args": ["code"], "env": {"GITHUB_TOKEN": "${GITHUB_TOKEN}"}},
    "db": {"command": "npx", "args": ["db", f"postgres://app:{PASSWORD}@db/shop"]},
    "cli": {"command": "npx", "args": ["cli", "--api-key", PASSWORD]},
    "old": {"type": "sse", "url": "https://old.example/sse"},
}
FILES = {
    ".claude/settings.json": "\ufeff" + json.dumps(SETTINGS),
    ".claude/settings.local.json": json.dumps({"env": {"TOKEN": PASSWORD}}),
    ".claude/hooks/no_touch.sh": GUARD,
    ".claude/hooks/words.sh": "WORD=forbidden\n",
    ".claude/hooks/greet.py": "import sys; print('GREETINGS', sys.argv[1])\n",
    ".claude/hooks/.env": f"KEY={PASSWORD}\n",
    ".claude/hooks/node_modules/x/index.js": "",
    ".claude/skills/배포/notes.md": f"Use {TOKEN}.\n",
    ".claude/skills/ship/SKILL.md": "---\ndescription: Ship. Use to ship.\n---\nRead .claude/skills/ship/steps.md.\n",
    ".claude/skills/ship/steps.md": "Steps.\n",
    ".claude/commands/plan.md": "---\ndescription: Plan.\n---\nSave it in .claude/plans/ or .claude/agents/.\n",
    ".claude/commands/db/reset.md": "---\ndescription: Reset.\n---\nReset it.\n",
    ".claude/agents/README.md": "About our agents.\n",
    ".claude/agents/triage.md": (
        "---\nname: triage\ndescription: Sorts.\ntools: mcp__tracker__list\npermissionMode: plan\n---\n"
    ),
}


@pytest.fixture
def project(tmp_path):
    for name, text in FILES.items():
        write(tmp_path / "our app" / name, text)
    return tmp_path / "our app"


def convert(project, status=0):
    return run("new", "acme", "--from", project, "--author", "Acme", cwd=project.parent, status=status)


def wiring(project):
    return yaml.safe_load((project.parent / "acme/plugin.yaml").read_text())


def test_the_project_is_untouched_and_no_secret_is_copied(project):
    write(project / ".mcp.json", json.dumps({"mcpServers": SERVERS}))
    before = tree(project)
    done = convert(project)
    assert tree(project) == before
    everything = b"".join(tree(project.parent / "acme").values()).decode() + done.out
    assert TOKEN not in everything
    assert PASSWORD not in everything
    assert [option["name"] for option in wiring(project)["options"]] == [
        "tracker_api_key",
        "wiki_token",
        "github_token",
    ]
    servers = {server["name"]: server for server in wiring(project)["mcp"]}
    assert servers["wiki"]["headers"] == {"Authorization": "Bearer ${user_config.wiki_token}"}
    assert servers["tracker"]["env"]["HOST"] == "${HOST}"
    assert "mcp__plugin_acme_tracker__list" in (project.parent / "acme/agents/triage.md").read_text()
    for server in "db", "cli", "old":
        assert f"the MCP server {server}:" in done.text
    run("sync", "--check", cwd=project.parent / "acme")


def test_what_could_not_move_is_listed(project):
    listed = convert(project).text.partition("Not moved:")[2]
    for item in (
        "permissions of",
        "settings.local.json",
        "the Stop hook",
        "hooks/.env",
        "README.md",
        "permissionMode of",
    ):
        assert item in listed
    assert "skills/배포/notes.md: a token" in listed
    assert not (project.parent / "acme/hooks/node_modules").exists()


def test_only_paths_of_files_that_moved_are_rewritten(project):
    convert(project)
    files = tree(project.parent / "acme")
    assert b"Read ${CLAUDE_PLUGIN_ROOT}/skills/ship/steps.md." in files["skills/ship/SKILL.md"]
    assert files["commands/plan.md"].decode() == FILES[".claude/commands/plan.md"]
    assert b'"${CLAUDE_PLUGIN_ROOT}"/hooks/words.sh\n' in files["hooks/no_touch.sh"]


def test_a_guard_outside_the_folder_is_copied_and_a_helper_is_not(project):
    write(project / "tools/check.py", "raise SystemExit(2)\n")
    write(project / "tools/lint.py", "print('fine')\n")
    hooks = {
        "PreToolUse": [hook("python3 tools/check.py"), hook("python3 tools/lint.py", "Read")],
        "Stop": [hook("sh $CLAUDE_PROJECT_DIR/gone.sh")],
    }
    write(project / ".claude/settings.json", json.dumps({"hooks": hooks}))
    done = convert(project)
    assert [guard["run"][-1] for guard in wiring(project)["guards"]] == ["${CLAUDE_PLUGIN_ROOT}/scripts/tools/check.py"]
    assert [each["run"][-1] for each in wiring(project)["hooks"]] == ["${CLAUDE_PROJECT_DIR}/tools/lint.py"]
    assert "its script gone.sh is missing" in done.text


@pytest.mark.parametrize("matcher", [None, "*", "mcp__wiki__.*|Bash"])
def test_a_guard_for_many_tools_sees_them_all(project, tmp_path, matcher):
    write(project / ".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [hook("exit 2", matcher)]}}))
    convert(project)
    [guard] = wiring(project)["guards"]
    hooked = Hooked(tmp_path / "hooked", guards=[guard | {"run": ["sh", "-c", "exit 2"]}])
    assert [hooked.send(call).verdict for call in (tool("mcp__wiki__edit"), bash("ls"))] == ["block", "block"]
    assert hooked.send(tool("Read", file_path="a")).verdict == ("pass" if matcher and "|" in matcher else "block")


@pytest.mark.parametrize(
    "words",
    [
        ["notify", "--token", TOKEN],
        ["curl", "-H", f"X-Api-Key: {PASSWORD}"],
        ["curl", "-u", f"me:{PASSWORD}"],
        ["relay", "--header", f"Authorization: Bearer {PASSWORD}"],
        ["serve", "--config", json.dumps({"apiKey": PASSWORD})],
        ["sh", "-c", f"NTFY_TOKEN={PASSWORD} send"],
        ["serve", f"${{DB:-postgres://app:{PASSWORD}@db/x}}"],
    ],
    ids=range(7),
)
def test_a_secret_that_is_written_out_is_never_copied(project, words):
    write(project / ".claude/settings.json", json.dumps({"hooks": {"Stop": [hook(shlex.join(words))]}}))
    env = {
        "DB": f"Server=db;Password={PASSWORD};",
        "URL": f"${{U:-redis://:{PASSWORD}@db}}",
        "AUTH_DOMAIN": "a.example",
    }
    servers = {"args": {"command": words[0], "args": words[1:]}, "env": {"command": "serve", "env": env}}
    write(project / ".mcp.json", json.dumps({"mcpServers": servers}))
    done = convert(project)
    everything = b"".join(tree(project.parent / "acme").values()).decode() + done.out
    assert PASSWORD not in everything
    assert TOKEN not in everything
    assert "the Stop hook: its command holds a secret" in done.text
    assert [option["name"] for option in wiring(project)["options"]] == ["env_db", "env_url"]


def test_a_guard_keeps_what_it_protects_and_its_data(project):
    script = 'grep -q "$CLAUDE_PROJECT_DIR/.claude/hooks" && exit 2\ncat "$(dirname "$0")/../../.claude/rules.txt"\n'
    write(project / ".claude/hooks/own.sh", script)
    write(project / ".claude/rules.txt", "")
    hooks = {"PreToolUse": [hook("sh .claude/hooks/own.sh", "(Edit|Write)")], "Stop": [hook(f"say '{'a. ' * 200}'")]}
    write(project / ".claude/settings.json", json.dumps({"hooks": hooks}))
    assert "hooks/own.sh:2 finds a folder from its own place" in convert(project).text
    files = tree(project.parent / "acme")
    assert files["hooks/own.sh"].decode() == script
    assert "rules.txt" in files
    assert wiring(project)["guards"][0]["tools"] == ["Edit", "Write"]


def test_links_out_of_the_project_and_ignored_files_stay(project, tmp_path):
    (project / ".claude/skills/mine").symlink_to(write(tmp_path / "home/mine/SKILL.md", "Mine").parent)
    (project / ".claude/skills/ship/loop").symlink_to("..")
    write(project / ".claude/hooks/run.log", "")
    write(project / ".gitignore", "*.log\n")
    git(project, "init")
    done = convert(project)
    assert "skills/mine: it is a link out of the project" in done.text
    assert "hooks/run.log: git ignores it" in done.text


@pytest.mark.parametrize(("ignored", "is_copied"), [("mine.json\nscripts/", False), (".claude/", True)])
def test_a_private_file_or_folder_stays_unless_git_ignores_the_whole_set_up(project, tmp_path, ignored, is_copied):
    write(project / ".claude/hooks/load.sh", "cat mine.json")
    write(project / ".claude/mine.json", '{"who": "PRIVATE-NOTE"}')
    write(project / ".claude/scripts/own.sh", "echo PRIVATE-NOTE")
    write(project / ".gitignore", ignored)
    git(project, "init")
    convert(project)
    copies = [path for path, content in tree(tmp_path / "acme").items() if b"PRIVATE-NOTE" in content]
    assert copies == (["mine.json", "scripts/own.sh"] if is_copied else [])


def test_a_password_in_a_script_is_taken_out(project, tmp_path):
    kept = 'TOKEN="$1"\ntoken = args.token1\nKEY_FILE=/etc/key1\nPASSWORD_LENGTH=12345678901\n'
    secret = "DB_PASSWORD=tr0ub4dor9\nconst apiKey = 'c4nary-55aa-91';\nURL=postgres://app:s3cret-pw@db/shop\n"
    write(project / ".claude/hooks/db.sh", kept + secret)
    assert "hooks/db.sh: a token, key or password is replaced" in convert(project).text
    for value in "tr0ub4dor9", "c4nary-55aa-91", "s3cret-pw":
        secret = secret.replace(value, "TOKEN-REMOVED")
    assert (tmp_path / "acme/hooks/db.sh").read_text() == kept + secret


@pytest.mark.parametrize(
    "hooks", [[], {"Nope": [hook("true")]}, {"Stop": "x"}, {"Stop": [{"hooks": [1]}]}, {"Stop": [hook("")]}]
)
def test_hooks_that_never_ran_are_listed(project, hooks):
    write(project / ".claude/settings.json", json.dumps({"hooks": hooks}))
    convert(project)
    assert "hooks" not in wiring(project)


@pytest.mark.parametrize(("text", "said"), [('{\n"hooks": ,}', "settings.json:2: is not valid JSON"), ("[]", "object")])
def test_broken_settings_are_refused_and_nothing_is_written(project, text, said):
    write(project / ".claude/settings.json", text)
    assert said in convert(project, status=2).text
    assert not (project.parent / "acme").exists()


def test_a_folder_without_a_set_up_is_refused(tmp_path):
    assert "has no .claude folder" in convert(write(tmp_path / "app/README.md", "").parent, status=2).text


def test_the_plugin_does_in_another_project_what_the_set_up_did(host, project):
    convert(project)
    plugin = project.parent / "acme"
    calls = [Call("Bash", {"command": f"touch {name}"}) for name in ("forbidden", "fine")]
    calls.append(Call("Write", {"file_path": str(host.project / "new"), "content": ""}))
    session = host.run("/acme:ship", calls, plugins=[plugin])
    assert sorted(path.name for path in host.project.iterdir()) == ["edits", "fine", "new"]
    assert "GREETINGS to you" in session.seen_by_model
    assert f"Read {plugin}/skills/ship/steps.md" in session.seen_by_model
    write(plugin / "hooks/no_touch.sh", "#!/bin/sh\nexit 1\n")
    [result] = host.run("Go.", [Call("Bash", {"command": "touch crashed"})], plugins=[plugin]).results
    assert result.is_error
    assert not (host.project / "crashed").exists()


@pytest.mark.parametrize("encoding", ["cp949", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_token_is_taken_out_in_any_encoding(project, encoding):
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    (project / ".claude/hooks/send.ps1").write_bytes(f"{mark}# 배포\r\n$t = '{TOKEN}'\r\n".encode(encoding))
    picture = b"\x89PNG\0\xff .claude/hooks/words.sh"
    (project / ".claude/skills/ship/a.png").write_bytes(picture)
    convert(project)
    made = tree(project.parent / "acme")
    assert made["hooks/send.ps1"] == f"{mark}# 배포\r\n$t = 'TOKEN-REMOVED'\r\n".encode(encoding)
    assert made["skills/ship/a.png"] == picture


def test_files_as_windows_and_touch_leave_them(project):
    (project / ".claude/hooks/no_touch.sh").write_bytes(f"\ufeff{GUARD}".encode())
    (project / ".claude/hooks/words.sh").write_bytes(b"WORD=forbidden\r\n")
    (project / ".mcp.json").write_bytes(b"\n")
    convert(project)
    made = tree(project.parent / "acme")
    assert made["hooks/no_touch.sh"].startswith(b"#!/bin/sh\n")
    assert made["hooks/words.sh"] == b"WORD=forbidden\n"
