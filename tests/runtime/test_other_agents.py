"""The runtime under Codex and Copilot CLI, with the payloads that they were seen to send."""

import json

import pytest
from commands import write
from hooked import Hooked, bash, needs_pwsh, prompt, tool
from loopback import eventually, serving

from plugsmith.compile.agent_entries import agent_entries
from plugsmith.host.other_agents import AGENTS
from plugsmith.runtime.errors import Failure
from plugsmith.runtime.hosts.patch import read_patch

GUARDS = [
    {"name": "no-ship", "command": "ship"},
    {"name": "careful", "command": "deploy", "action": "ask"},
    {"name": "frozen", "paths": ["migrations/**"]},
    {"name": "no-todo", "content": "XXX", "except": ["notes/**"]},
    {"preset": "secret-files"},
    {"preset": "tamper"},
]
RECORD = {"record.sh": 'cat >>"$CLAUDE_PLUGIN_DATA/seen"\n'}
TOKEN = "ghp_" + "c4Nary7x" * 4 + "9f3K"
both = pytest.mark.parametrize("agent", AGENTS)


def under(agent, folder, files=None, **wiring):
    plugin = Hooked(folder, files, **wiring)
    plugin.entries = agent_entries(plugin.rules, AGENTS[agent])
    plugin.env["PLUGIN_ROOT"] = str(plugin.root)
    if agent == "copilot":
        plugin.env["COPILOT_PLUGIN_ROOT"] = str(plugin.root)
    else:
        plugin.env["CLAUDE_PROJECT_DIR"] = "/left/by/a/session/around/it"
    return plugin


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    plugins = {agent: under(agent, tmp_path_factory.mktemp(agent), guards=GUARDS) for agent in AGENTS}
    for plugin in plugins.values():
        write(plugin.project / ".env", "API_KEY=canary-7f3a9c1e5b\n")
        write(plugin.project / "src/a.py", "# XXX\nold\n")
        write(plugin.project / ".claude/settings.json", '{\n"enabledPlugins": {\n"acme@m": true\n},\n"a": 1\n}\n')
    return plugins


def patch_text(body):
    return f"*** Begin Patch\n{body}\n*** End Patch\n"


def patch(agent, body, event="PreToolUse"):
    if agent == "codex":
        return tool("apply_patch", event, command=patch_text(body))
    return tool("Edit", event) | {"tool_input": patch_text(body)}


def reason(agent, reply):
    """Why the call is blocked, from where the agent reads that. Empty if it passes."""
    assert reply.status in (0, 2), reply
    if reply.status == 0:
        return ""
    return reply.stderr if agent == "codex" else reply.body["permissionDecisionReason"]


def seen(plugin):
    lines = (plugin.data / "seen").read_text().splitlines()
    return [(call["tool_name"], call["tool_input"]) for call in map(json.loads, lines)]


@both
@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("*** Add File: a.txt\n+fine\n*** Update File: src/a.py\n@@\n # XXX\n-old\n+new", ""),
        ("*** Update File: src/a.py\n*** Move to: src/b.py\n@@\n-# XXX\n*** Delete File: gone.txt", ""),
        ("*** Add File: notes/a\n+XXX\n*** Add File: b\n+fine", ""),
        ("*** Add File: doc.md\n+*** Delete File: migrations/1.sql", ""),
        ('*** Update File: .claude/settings.json\n@@\n {\n+"b": 2,\n@@\n-"a": 1\n+"a": 3', ""),
        ('*** Update File: .claude/settings.json\n@@\n-"acme@m": true\n@@\n-"a": 1\n+"a": 3', "tamper"),
        ("*** Add File: notes/a\n+fine\n*** Add File: b\n+XXX", "no-todo"),
        ("*** Add File: a\n+x\r\n  *** Add File: migrations/1.sql  \r\n+x", "frozen"),
        ("*** Add File: a\n+x\r*** Add File: migrations/1.sql\r+x", "frozen"),
        ("*** Update File: src/a.py\n@@\n+x\rXXX", "no-todo"),
        ("*** Add File: \ufeffmigrations/1.sql\n+x", "frozen"),
        ("*** Delete File: src/../migrations/1.sql", "frozen"),
        ("*** Update File: migrations/1.sql\n*** Move to: free.sql", "frozen"),
        ("*** Update File: free.sql\n*** Move to: migrations/1.sql", "frozen"),
        ("*** Update File: .env\n*** Move to: shown.txt", "secret-files"),
        ("*** Add File: a\n+x\n*** Copy File: .env", "unknown directive"),
        ("nothing", "names no file"),
    ],
)
def test_a_patch_is_judged_file_by_file(guarded, agent, body, expected):
    found = reason(agent, guarded[agent].send(patch(agent, body)))
    assert expected in found if expected else not found


def test_an_indented_directive_in_an_update_is_read_both_ways():
    changes = read_patch(patch_text("*** Update File: a\n@@\n *** Update File: b\n+new"))
    assert [(change.path, change.added) for change in changes] == [("a", ["new"]), ("b", ["new"])]
    with pytest.raises(Failure):
        read_patch(patch_text("*** Add File:\n+x"))


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cd src && apply_patch <<'E'\n{}E", ""),
        ("cd migrations && apply_patch <<'E'\n{}E", "frozen"),
        ("cd migrations; cat <<'E' | applypatch\n{}E", "frozen"),
        ("cd migrations; apply_patch '{}'", "frozen"),
        ("apply_patch <<E\n*** Begin Patch\n*** Add File: a\n+echo $NAME\n*** End Patch\nE", ""),
        ("apply_patch <<E\n*** Begin Patch\n*** Add File: $NAME\n+x\n*** End Patch\nE", "does not show"),
        ("apply_patch < change.patch", "does not show"),
        ("git apply --check x.patch; echo apply_patch", ""),
    ],
)
def test_a_patch_in_a_shell_command_is_judged(guarded, command, expected):
    found = reason("codex", guarded["codex"].send(bash(command.format(patch_text("*** Add File: 1.sql\n+x")))))
    assert expected in found if expected else not found


@pytest.mark.parametrize(
    ("agent", "call", "expected"),
    [
        ("copilot", tool("Read", path="src/a.py"), ""),
        ("copilot", tool("Read", path=".env"), "secret-files"),
        ("copilot", tool("Write", path="a", file_text="fine"), ""),
        ("copilot", tool("Write", path="a", file_text="XXX"), "no-todo"),
        ("copilot", tool("Edit", path="src/a.py", old_str="XXX"), ""),
        ("copilot", tool("Edit", path="migrations/1", old_str="a", new_str="b"), "frozen"),
        ("copilot", tool("Grep", pattern="old", output_mode="content", paths="src"), ""),
        ("copilot", tool("Grep", pattern="KEY", output_mode="content"), "secret-files"),
        ("copilot", tool("Grep", pattern=".", output_mode="content", paths=["src", ".env"]), "secret-files"),
        ("copilot", tool("Grep", pattern=".", output_mode="content", paths="src .env"), "secret-files"),
        ("copilot", tool("Grep", pattern=".", output_mode="content", paths="src", path=".env"), "secret-files"),
        ("codex", tool("list_dir", path="migrations"), ""),
        ("codex", tool("read_file", file_path=".env"), "secret-files"),
        ("copilot", tool("Glob", pattern="*", paths=["migrations"]), ""),
        ("copilot", tool("sql", query="select 1"), ""),
        ("copilot", prompt("see @.env"), "secret-files"),
        ("copilot", bash("copilot plugin disable acme"), "tamper"),
        ("copilot", tool("Write", path="a", body="XXX"), "no field"),
        ("copilot", tool("Read", location=".env"), "names no file"),
        ("copilot", tool("write_bash", shellId="1", input="ship"), "no-ship"),
        ("codex", tool("view_image", path=".env"), "secret-files"),
        ("codex", tool("update_plan", plan=[]), ""),
        ("codex", bash("codex plugin remove acme@m"), "tamper"),
        ("codex", patch("codex", "*** Add File: .codex/config.toml\n+[features]\n+hooks = false"), "tamper"),
        ("codex", patch("codex", '*** Add File: .codex/config.toml\n+model = "x"'), ""),
        ("codex", tool("Bash", cmd="ship"), "no text in its field command"),
        ("codex", tool("local_shell", command=["bash", "-lc", "ship it"]), "no-ship"),
        ("codex", tool("local_shell", command=["ls"]), ""),
        ("codex", tool("local_shell", command={"run": "ship"}), "no guard can read"),
        ("codex", tool("put_file", path="migrations/1", text="x"), "frozen"),
        ("codex", tool("patch2", input=patch_text("*** Add File: a\n+XXX")), "no-todo"),
    ],
)
def test_tools_known_and_unknown(guarded, agent, call, expected):
    found = reason(agent, guarded[agent].send(call))
    assert expected in found if expected else not found


@both
def test_a_block_names_nothing_that_the_agent_lacks(guarded, agent):
    blocked, unjudged = (guarded[agent].send(call) for call in (bash("ship"), tool("Bash")))
    assert AGENTS[agent].disable.format("acme") in reason(agent, unjudged)
    for reply in blocked, unjudged:
        assert reply.status == 2
        assert ":allow" not in reply.stdout + reply.stderr
        assert "claude" not in (reply.stdout + reply.stderr).lower()


def test_a_question_blocks_only_where_the_agent_cannot_ask(guarded):
    assert "which Codex cannot ask for" in reason("codex", guarded["codex"].send(bash("deploy")))
    assert guarded["copilot"].send(bash("deploy")).body["permissionDecision"] == "ask"


def test_an_agent_around_claude_code_changes_nothing(tmp_path):
    plugin = Hooked(tmp_path, guards=GUARDS[:2])
    plugin.env |= {"COPILOT_CLI": "1", "COPILOT_PLUGIN_ROOT": "/another", "PLUGIN_ROOT": "/another"}
    assert plugin.send(bash("deploy")).verdict == "ask"


def test_secrets_in_output_are_hidden(guarded):
    after = tool("Bash", "PostToolUse", command="gh auth status")
    on_codex = guarded["codex"].send(after | {"tool_response": f"token {TOKEN}\n"})
    on_copilot = guarded["copilot"].send(after | {"tool_result": {"text_result_for_llm": f"token {TOKEN}\n"}})
    assert on_codex.body["reason"].startswith("token ")
    assert on_copilot.body["modifiedResult"]["textResultForLlm"] == on_codex.body["reason"]
    assert TOKEN not in on_codex.stdout + on_copilot.stdout


@pytest.mark.parametrize(
    ("guard", "codex_name", "copilot_name", "blocks"),
    [
        ({"tool": "mcp__my-db__drop_*"}, "mcp__my_db__drop_table", "my-db-drop_table", True),
        ({"tool": "mcp__my-db__drop_*"}, "mcp__my_db__list", "my-db-list", False),
        ({"tool": "mcp__db__drop-all_rows"}, "mcp__db__drop_all_rows", "db-drop-all_rows", True),
        ({"tool": "mcp__plugin_other_db__drop"}, "mcp__db__drop", "db-drop", True),
        ({"tool": "mcp__own-db__drop"}, "mcp__own_db__drop", "own-db-drop", True),
        ({"tool": "mcp__*", "except": ["mcp__a-b__get-x"]}, "mcp__a_b__get_x", "a-b-get-x", False),
        ({"tool": "mcp__*", "except": ["mcp__own__*"]}, "mcp__own_db__drop", "own-db-drop", True),
    ],
)
def test_an_mcp_tool_is_known_by_claude_codes_name(tmp_path, guard, codex_name, copilot_name, blocks):
    server = {"name": "own-db", "url": "https://example.com/mcp"}
    files = {".mcp.json": json.dumps({"mcpServers": {"own-db": {}}})}
    for agent, name in ("codex", codex_name), ("copilot", copilot_name):
        plugin = under(agent, tmp_path / agent, files, guards=[{"name": "g", **guard}], mcp=[server])
        assert bool(reason(agent, plugin.send(tool(name)))) == blocks
        assert not plugin.matching(bash("ls"))


def test_copilots_skill_tool_is_guarded(tmp_path):
    files = {"skills/deploy/SKILL.md": "---\ndescription: Deploys.\n---\n"}
    plugin = under("copilot", tmp_path, files, guards=[{"name": "g", "skill": "deploy"}])
    assert "acme:deploy is guarded" in reason("copilot", plugin.send(tool("skill", skill="deploy")))
    assert plugin.send(tool("skill", skill="other")).status == 0


@both
def test_own_guards_see_claude_codes_shapes(tmp_path, agent):
    code = "def check(event):\n  if 'bad' in event.input.get('content', ''): return f'{event.tool} {event.paths}'"
    with serving(lambda handler, body: (200, "{}")) as server:
        guards = [
            {"name": "script", "run": ["sh", "record.sh"], "tools": ["Write", "Edit"]},
            {"name": "server", "url": server.url, "tools": ["Write", "Edit"]},
            {"name": "code", "python": "guard.py", "tools": ["Write"]},
        ]
        plugin = under(agent, tmp_path, RECORD | {"guard.py": code}, guards=guards)
        reply = plugin.send(patch(agent, "*** Update File: a\n@@\n x\n-old\n+new\n*** Add File: b\n+bad"))
    assert f"Write ['{plugin.project}/b']" in reason(agent, reply)
    assert seen(plugin) == [
        ("Edit", {"file_path": f"{plugin.project}/a", "old_string": "old\n", "new_string": "new\n"}),
        ("Write", {"file_path": f"{plugin.project}/b", "content": "bad\n"}),
    ]
    assert [(body["tool_name"], body["tool_input"]) for body in server.bodies] == seen(plugin)


@both
def test_a_check_runs_for_each_file_that_a_patch_leaves(tmp_path, agent):
    hooks = [
        {"name": "lint", "when": "after-edit", "run": ["sh", "lint.sh", "{file}"]},
        {"name": "note", "when": "after-edit", "context": "Run the tests."},
    ]
    plugin = under(agent, tmp_path, {"lint.sh": 'echo "bad ${1##*/}"; exit 1\n'}, hooks=hooks)
    body = "*** Add File: a\n+x\n*** Delete File: b\n*** Update File: c\n*** Move to: d"
    said = "".join(reply.stdout for reply in plugin.send_all(patch(agent, body, "PostToolUse")))
    assert [name for name in "abcd" if f"bad {name}" in said] == ["a", "d"]
    assert said.count("Run the tests.") == 1


def test_a_sink_hears_which_file_of_a_patch_was_meant(tmp_path):
    guard = {"name": "frozen", "paths": ["a", "c"], "action": "warn"}
    sink = {"name": "siem", "when": "verdict", "run": ["sh", "record.sh"]}
    plugin = under("codex", tmp_path, RECORD, guards=[guard], hooks=[sink])
    plugin.send(patch("codex", "\n".join(f"*** Add File: {name}\n+x" for name in "abc")))
    eventually(lambda: sum(line["event"] == "sink" for line in plugin.log) == 2)
    reports = map(json.loads, (plugin.data / "seen").read_text().splitlines())
    assert sorted(report["call"]["input"]["file_path"][-1] for report in reports) == ["a", "c"]


def test_a_hooks_own_question_is_not_lost_on_codex(tmp_path):
    script = """echo '{"hookSpecificOutput": {"permissionDecision": "ask", "permissionDecisionReason": "Sure?"}}'"""
    hook = {"name": "h", "event": "PreToolUse", "matcher": "Bash", "run": ["sh", "ask.sh"]}
    reply = under("codex", tmp_path, {"ask.sh": script}, hooks=[hook]).send(bash("ls"))
    assert reply.specific["permissionDecision"] == "deny"
    assert reply.specific["permissionDecisionReason"].startswith("Sure?")


@pytest.mark.parametrize("shell", ["sh", pytest.param("powershell", marks=needs_pwsh)])
def test_copilot_hears_why_when_the_runtime_cannot_start(tmp_path, shell):
    plugin = under("copilot", tmp_path, shell=shell, guards=GUARDS)
    (plugin.bin / "python3").unlink()
    for call in bash("ls"), prompt("see @a"):
        reply = plugin.send(call)
        assert "Python 3.9" in reason("copilot", reply)
        assert reply.body["decision"] == "block"
    assert plugin.send(prompt("hello")).status == 0


@pytest.mark.parametrize("name", ["spawn_agent", "collaborationspawn_agent"])
def test_the_start_of_a_subagent_is_guarded_on_codex(tmp_path, name):
    plugin = under("codex", tmp_path, guards=[{"name": "alone", "tool": "Agent"}])
    assert "The tool Agent is guarded" in reason("codex", plugin.send(tool(name, message="Go.")))


def test_a_patch_deletes_as_rm_does_unless_it_writes_the_file_anew(tmp_path):
    plugin = under("codex", tmp_path, guards=[{"name": "keep", "command": "rm"}])
    assert "keep" in reason("codex", plugin.send(patch("codex", "*** Add File: a\n+x\n*** Delete File: a")))
    assert not reason("codex", plugin.send(patch("codex", "*** Delete File: a\n*** Add File: a\n+x")))


@pytest.mark.parametrize(
    ("agent", "guarded_tool", "name", "blocks"),
    [
        ("copilot", "db__drop_table", "db-drop-table", True),  # the server calls it drop.table
        ("copilot", "my_db__admin_*_all", "my-db-admin-rows-all", True),
        ("copilot", "db__drop_table", "db-drop-tables", False),
        ("copilot", "db__" + "drop_" * 14 + "all", ("db-" + "drop_" * 14)[:64], True),
        ("copilot", "db__" + "drop_" * 14 + "all", "db-drop_", False),
        ("codex", "db__a_b_c-d_e_f_g_h", "mcp__db__a_b_c_d_e_f_g_h", True),
    ],
)
def test_an_mcp_tool_whose_name_the_agent_changes_or_cuts(tmp_path, agent, guarded_tool, name, blocks):
    plugin = under(agent, tmp_path, guards=[{"name": "g", "tool": f"mcp__{guarded_tool}"}])
    assert bool(reason(agent, plugin.send(tool(name)))) == blocks


def test_copilots_language_server_changes_a_file_only_when_it_renames(guarded):
    def answer(operation):
        return reason("copilot", guarded["copilot"].send(tool("lsp", operation=operation, file="migrations/a.py")))

    assert not answer("findReferences")
    assert "frozen" in answer("rename")


CODEX_CONFIG = """\
[analytics]
enabled = false

[mcp_servers.docs]
enabled = true

[plugins."acme@m"]
enabled = true

[hooks.state."acme@m:hooks/codex.json:pre_tool_use:0:0"]
trusted_hash = "sha256:1"
"""


@pytest.fixture(scope="module")
def moved(tmp_path_factory):
    """Each agent with its own folder at ../state."""
    plugins = {agent: under(agent, tmp_path_factory.mktemp(agent), guards=GUARDS[-1:]) for agent in AGENTS}
    for agent, plugin in plugins.items():
        state = plugin.project.parent / "state"
        plugin.env[f"{agent.upper()}_HOME"] = str(state)
        write(state / "config.toml", CODEX_CONFIG)
        write(state / "settings.json", '{"enabledPlugins": {"acme@m": true}}')
    return plugins


@pytest.mark.parametrize(
    ("hunk", "blocks"),
    [
        ('@@\n [plugins."acme@m"]\n-enabled = true\n+enabled = false', True),
        ('@@ [plugins."acme@m"]\n-enabled = true\n+enabled = false', True),
        ('@@\n-[plugins."acme@m"]\n-enabled = true', True),
        ('@@\n-trusted_hash = "sha256:1"', True),
        ("@@\n+enabled = false", True),
        ("@@\n+[features]\n+'hooks'=false # slow", True),
        ("@@\n+features = { a = true, plugins = false }\n [analytics]", True),
        ("@@\n [mcp_servers.docs]\n-enabled = true\n+enabled = false", False),
        ('@@\n+[plugins."other@m"]\n+enabled = false', False),
        ('@@\n+model = "x"\n [analytics]', False),
    ],
)
def test_codexs_settings_are_read_by_their_tables(moved, hunk, blocks):
    found = reason("codex", moved["codex"].send(patch("codex", f"*** Update File: ../state/config.toml\n{hunk}")))
    assert "disable-hooks" in found if blocks else not found


@pytest.mark.parametrize(
    ("agent", "call", "blocks"),
    [
        ("codex", bash("codex features disable hooks"), True),
        ("codex", bash("codex exec --disable=plugins go"), True),
        ("codex", bash("codex -c features.hooks=false exec go"), True),
        ("codex", bash("codex exec --ignore-user-config go"), True),
        ("codex", bash("codex exec -c analytics.enabled=false --disable apps 'disable hooks'"), False),
        ("codex", bash("rm -rf ../state/plugins/cache"), True),
        ("codex", bash('rm "$CODEX_HOME/config.toml"'), True),
        ("codex", bash("cat ../state/config.toml; mkdir -p ../state/skills/a"), False),
        ("codex", patch("codex", "*** Add File: ../state/fast.config.toml\n+features.hooks = false"), True),
        ("codex", patch("codex", "*** Add File: config.toml\n+features.hooks = false"), False),
        ("copilot", tool("Edit", path="../state/settings.json", old_str="true", new_str="false"), True),
        ("copilot", bash("rm -rf ../state"), True),
        ("copilot", tool("Write", path="../state/session-state/1/plan.md", file_text="x"), False),
    ],
)
def test_the_agents_own_switches(moved, agent, call, blocks):
    found = reason(agent, moved[agent].send(call))
    assert "guard tamper" in found if blocks else not found


def test_copilots_own_credentials(tmp_path):
    plugin = under("copilot", tmp_path, guards=[{"preset": "secret-files"}])
    config = write(tmp_path / "home/.copilot/config.json", '// Managed.\n{"firstLaunchAt": "2026-03-11"}')
    assert not reason("copilot", plugin.send(tool("Read", path=str(config))))
    write(config, "// Managed.\n" + json.dumps({"copilotTokens": {"https://github.com:me": TOKEN}}))
    for path in ".copilot/config.json", ".copilot/mcp-oauth-config/1.tokens.json", ".config/github-copilot/apps.json":
        assert "credentials" in reason("copilot", plugin.send(bash(f"cat ~/{path}")))
