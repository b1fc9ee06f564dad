"""plugin-new --from with settings, servers and scripts as people really write them."""

import json

import pytest
import yaml
from commands import run, tree, write
from samples import matcher_group

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
PASSWORD = "canary-7c1ed40b9a55"


@pytest.fixture
def app(tmp_path):
    write(tmp_path / "app/.claude/commands/plan.md", "---\ndescription: Plan.\n---\nPlan it.\n")
    return tmp_path / "app"


def convert(app, *, hooks=None, servers=None):
    """Return the new plugin.yaml, and what the command printed."""
    write(app / ".claude/settings.json", json.dumps({"hooks": hooks or {}}))
    write(app / ".mcp.json", json.dumps({"mcpServers": servers or {}}))
    done = run("new", "acme", "--from", app, "--author", "Acme", cwd=app.parent)
    return yaml.safe_load((app.parent / "acme/plugin.yaml").read_text()), done.text


def test_different_secrets_never_share_an_option(app):
    servers = {
        "one": {"command": "serve", "env": {"API_KEY_1": PASSWORD, "API_KEY_2": f"{PASSWORD}2"}},
        "two": {"command": "serve", "env": {"A": "${DB_TOKEN_1}", "B": "${DB_TOKEN_2}", "C": "${DB_TOKEN_1}"}},
        "git": {"command": "serve", "env": {"GITHUB_TOKEN": PASSWORD}},
        "github": {"command": "serve", "env": {"GITHUB_TOKEN": TOKEN}},
    }
    spec, _ = convert(app, servers=servers)
    assert [server["secrets"] for server in spec["mcp"]] == [
        ["one_api_key_1", "one_api_key_2"],
        ["db_token_1", "db_token_2"],
        ["github_token"],
        ["github_token_2"],
    ]


def test_a_number_or_true_in_a_server_is_spelt_as_in_json(app):
    spec, _ = convert(app, servers={"a": {"command": "serve", "args": [80], "env": {"DEBUG": True}}})
    assert (spec["mcp"][0]["run"], spec["mcp"][0]["env"]) == (["serve", "80"], {"DEBUG": "true"})


@pytest.mark.parametrize(
    ("servers", "message"),
    [
        (["a"], "mcpServers of .mcp.json: it must be an object"),
        ({"a": {"command": "serve", "env": {"HOST": None}}}, "HOST must be a string"),
        ({"a": {"command": "serve", "args": "-v"}}, "its args must be a list"),
        ({"a": {"type": "HTTP", "url": "https://a.example"}}, 'its type is "HTTP"'),
        ({"a": {"command": "serve", "timeout": 5}}, "timeout of the MCP server a:"),
    ],
)
def test_what_a_server_loses_is_named(app, servers, message):
    assert message in convert(app, servers=servers)[1]


@pytest.mark.parametrize(
    ("group", "message"),
    [
        (matcher_group("true", type="Command"), 'its type is "Command"'),
        (matcher_group("true", ["Edit", "Write"]), "its matcher must be one string"),
        (matcher_group("true", args=5), "its args must be a list"),
        (matcher_group("true", timeout="30"), "timeout of the PostToolUse hook: it must be a number"),
        (matcher_group("true", statusMessage="Wait"), "statusMessage of the PostToolUse hook"),
        (matcher_group("true", onFailure="block"), "onFailure of the PostToolUse hook"),
    ],
)
def test_what_a_hook_loses_is_named(app, group, message):
    assert message in convert(app, hooks={"PostToolUse": [group]})[1]


def test_a_hook_that_blocks_when_it_fails_becomes_a_guard(app):
    spec, _ = convert(app, hooks={"PreToolUse": [matcher_group("vet-call", "Bash", onFailure="block")]})
    assert [guard["run"] for guard in spec["guards"]] == [["vet-call"]]


def test_a_script_in_utf_16_that_refuses_becomes_a_guard(app):
    write(app / ".claude/hooks/a.ps1", "").write_text("exit 2\r\n", encoding="utf-16")
    spec, _ = convert(app, hooks={"PreToolUse": [matcher_group("pwsh -File .claude/hooks/a.ps1", "Bash")]})
    assert [guard["name"] for guard in spec["guards"]] == ["a"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("hooks/a.sh", f"# padded\0\nDB_PASSWORD={PASSWORD}\n"),
        ("hooks/a.py", f'DB_PASSWORD: str = "{PASSWORD}"\n'),
        ("hooks/a.js", f'const dbPassword\t= "{PASSWORD}";\n'),
        ("skills/a/notes.md", f"padded\0\n{TOKEN}\n"),
        ("skills/a/cache.db", f"SQLite format 3\0\0{TOKEN}\0"),
    ],
    ids=["nul", "type", "tab", "markdown", "binary"],
)
def test_no_secret_is_copied_with_a_file(app, name, text):
    write(app / ".claude" / name, text)
    _, printed = convert(app)
    everything = b"".join(tree(app.parent / "acme").values()).decode()
    assert PASSWORD not in everything
    assert TOKEN not in everything
    assert f"{name}:" in printed


def test_a_link_to_a_secret_file_stays(app):
    write(app / ".env", "NOTE=PRIVATE-NOTE\n")
    (app / ".claude/hooks").mkdir()
    (app / ".claude/hooks/config").symlink_to("../../.env")
    assert "hooks/config: it holds secrets" in convert(app)[1]
    assert not (app.parent / "acme/hooks/config").exists()


def test_scripts_of_the_same_name_stay_apart(app):
    sources = ["scripts/c.sh", "c.sh", ".claude/scripts/c.sh"]
    for source in sources:
        write(app / source, f"echo number {sources.index(source)} >&2; exit 2\n")
    spec, _ = convert(app, hooks={"PreToolUse": [matcher_group(f"sh {source}") for source in sources]})
    copies = [app.parent / "acme" / guard["run"][1].removeprefix("${CLAUDE_PLUGIN_ROOT}/") for guard in spec["guards"]]
    assert [copy.read_text().split()[2] for copy in copies] == ["0", "1", "2"]


@pytest.mark.parametrize(("timeout", "in_background"), [(30, True), (1, False)])
def test_a_hook_at_the_end_keeps_its_time(app, timeout, in_background):
    spec, said = convert(app, hooks={"SessionEnd": [matcher_group("make tidy", timeout=timeout)]})
    assert (spec["hooks"][0]["timeout"], spec["hooks"][0].get("async", False)) == (timeout, in_background)
    assert ("now runs in the background" in said) == in_background
