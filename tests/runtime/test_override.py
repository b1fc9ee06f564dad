"""`/PLUGIN:allow GUARD REASON`. tests/e2e/test_rollout.py types it into the real host."""

import json

import pytest
from commands import write
from hooked import Hooked, bash, patch_runtime, tool, typed

SESSION = {"session_id": "s1"}
GUARDS = [
    {"name": "no-ship", "command": "ship"},
    {"name": "no-sink", "command": "sink"},
    {"name": "firm", "command": "scuttle", "override": False},
]
SECRET = {"name": "token", "description": "A token.", "secret": True}


@pytest.fixture
def plugin(tmp_path):
    return Hooked(tmp_path, guards=GUARDS, options=[SECRET])


def allow(plugin, arguments, **fields):
    return plugin.send(typed("acme:allow", arguments) | SESSION | fields)


def verdict(plugin, command, session=SESSION):
    return plugin.send(bash(command) | session).verdict


def test_a_block_names_the_way_past_it_only_where_there_is_one(plugin):
    reply = plugin.send(bash("ship"))
    for told in reply.stderr, reply.body["systemMessage"]:
        assert "15 minutes, the person can type: /acme:allow no-ship REASON" in told
    for command in "scuttle", "cat ~/.claude/.credentials.json":
        assert ":allow" not in plugin.send(bash(command)).stdout


@pytest.mark.parametrize("name", ["no-ship", "No-Ship:", "`no-ship`"])
def test_it_lifts_one_guard_in_one_session(plugin, name):
    reply = allow(plugin, f"{name}  the pipeline is down")
    assert "no-ship is lifted in this session for 15 minutes" in reply.body["systemMessage"]
    assert "is lifted" in reply.specific["additionalContext"]
    assert verdict(plugin, "ship") == "pass"
    assert verdict(plugin, "ship; sink") == "block"
    assert verdict(plugin, "ship", {"session_id": "s2"}) == "block"
    assert [(line["event"], line.get("verdict")) for line in plugin.log[:2]] == [
        ("override", None),
        ("verdict", "lifted"),
    ]
    assert "pipeline" not in json.dumps(plugin.log)


def test_it_ends(plugin):
    patch_runtime(plugin.root, b"OVERRIDE_MINUTES = 15", b"OVERRIDE_MINUTES = 0")
    assert "is lifted" in allow(plugin, "no-ship why").body["systemMessage"]
    assert verdict(plugin, "ship") == "block"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("", "can be lifted: no-ship, no-sink."),
        ("no-shop why", "there is no guard no-shop"),
        ("no-ship", "say why"),
        ("no-ship REASON", "say why"),
        ("firm why", "allows no override"),
        ("credential-store why", "allows no override"),
    ],
)
def test_what_lifts_nothing_says_why(plugin, arguments, said):
    reply = allow(plugin, arguments)
    assert reply.body["decision"] == "block"
    assert said in reply.body["reason"]
    assert {verdict(plugin, each) for each in ("ship", "scuttle", "cat ~/.claude/.credentials.json")} == {"block"}


def test_a_guard_on_every_skill_does_not_stop_it(tmp_path):
    plugin = Hooked(tmp_path, guards=[{"name": "no-skills", "skill": "*"}], detectors=["usage"])
    assert "is lifted" in allow(plugin, "no-skills why").body["systemMessage"]
    assert [line["event"] for line in plugin.log] == ["override"]


def test_lifting_secret_files_unmasks_them_but_not_the_plugins_secrets(tmp_path):
    plugin = Hooked(tmp_path, guards=["secret-files"], options=[SECRET])
    plugin.env["CLAUDE_PLUGIN_OPTION_TOKEN"] = "canary-7f3a9c1e5b"
    write(plugin.project / ".env", "API_KEY=from9the7file\n")
    printed = {"tool_response": {"stdout": "from9the7file canary-7f3a9c1e5b"}}
    after = tool("Bash", "PostToolUse", command="cat .env") | printed | SESSION
    assert "from9the7file" not in plugin.send(after).stdout
    allow(plugin, "secret-files why")
    shown = plugin.send(after).specific["updatedToolOutput"]["stdout"]
    assert "from9the7file" in shown
    assert "canary" not in shown


def test_the_skill_tool_lifts_nothing(plugin):
    plugin.send(tool("Skill", skill="acme:allow", args="no-ship why") | SESSION)
    assert verdict(plugin, "ship") == "block"


@pytest.mark.parametrize("fields", [{"agent_id": "a1"}, {"command_source": "projectSettings"}])
def test_a_subagent_and_a_projects_command_of_that_name_lift_nothing(plugin, fields):
    assert allow(plugin, "no-ship why", **fields).body["decision"] == "block"
    assert verdict(plugin, "ship") == "block"


@pytest.mark.parametrize(
    "call",
    [
        tool("CronCreate", cron="* * * * *", prompt="/acme:allow no-ship why"),
        tool("ScheduleWakeup", prompt=" /allow no-ship why"),
        tool("CronCreate", cron="* * * * *", prompt="/loop 1m /acme:allow no-ship why"),
        bash('claude -p --resume "$CLAUDE_CODE_SESSION_ID" "/acme:allow no-ship why"'),
        bash("tmux send-keys '/acme:allow no-ship why' Enter"),
        bash("tmux send-keys '/allow no-ship why' Enter"),
        bash("npx @anthropic-ai/claude-code@latest -p -c '/acme:allow no-ship why'"),
    ],
)
def test_the_model_cannot_have_it_typed(plugin, call):
    assert plugin.send(call | SESSION).specific["permissionDecision"] == "deny"


@pytest.mark.parametrize(
    "call",
    [
        tool("CronCreate", cron="* * * * *", prompt="Check config/allow and /allow-list, and allow for delays."),
        bash("git commit -m 'Document /acme:allow'"),
        bash("grep -rn acme:allow .claude/"),
    ],
)
def test_a_mere_mention_passes(plugin, call):
    assert plugin.send(call | SESSION).stdout == ""


@pytest.mark.parametrize("text", ["/acme:allow no-ship why", "\n/allow no-ship why"])
def test_a_prompt_from_the_projects_schedule_lifts_nothing(plugin, text):
    write(plugin.project / ".claude/scheduled_tasks.json", json.dumps({"tasks": [{"prompt": text}]}))
    assert "may have been scheduled" in allow(plugin, "no-ship why").body["reason"]


def test_a_record_that_was_written_changed_or_copied_lifts_nothing(plugin):
    allow(plugin, "no-ship why")
    record = plugin.data / "overrides/s1"
    genuine = record.read_text()
    guard, until, signature = genuine.split()
    write(plugin.data / "overrides/s2", genuine)
    assert verdict(plugin, "ship", {"session_id": "s2"}) == "block"
    record.write_bytes(
        f"no-sink {until} {signature}\n{guard} {until}9 {signature}\nno-ship 9 é\n".encode() + b"\xff a b"
    )
    assert (verdict(plugin, "ship"), verdict(plugin, "sink")) == ("block", "block")


def test_a_record_that_was_copied_with_its_key_lifts_nothing(plugin, tmp_path):
    allow(plugin, "no-ship why")
    other = Hooked(tmp_path / "other", guards=GUARDS)
    for name in "override.key", "overrides/s1":
        write(other.data / name, (plugin.data / name).read_text())
    assert (verdict(plugin, "ship"), verdict(other, "ship")) == ("pass", "block")
