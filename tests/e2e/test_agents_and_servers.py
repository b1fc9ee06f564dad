"""Generated agents and MCP servers on the real host."""

import hashlib
import time
from pathlib import Path

from commands import run as command
from commands import write

from plugsmith.prove.model import Call

CANARY = "canary-3b8e61f0"
OPTIONS = [
    {"name": "api_token", "description": "A token", "secret": True},
    {"name": "region", "description": "Where", "default": "eu"},
]
GUARD = {"name": "no-delete", "tool": "mcp__tracker__delete_.*", "example": "mcp__tracker__delete_issue"}
CALLS = [Call(f"mcp__plugin_acme_tracker__{name}", {}) for name in ("list_issues", "delete_issue")]


def once_connected():
    """The host may begin a turn while a server is still starting."""
    for _ in range(40):
        if "No such tool" not in (yield CALLS[0]).text:
            break
        time.sleep(0.25)
    yield CALLS[1]


def call_both(host, plugin):
    options, tools = {"acme": {"api_token": CANARY}}, [call.tool for call in CALLS]
    run = host.run("Go.", once_connected(), plugins=[plugin], options=options, allow=tools)
    listed, deleted = run.results[-2:]
    assert not listed.is_error, listed
    assert "blocked by the guard no-delete" in deleted.text
    assert CANARY not in run.seen_by_model + run.shown
    return listed.text


def test_an_agent_has_only_its_tools(host, make_plugin):
    plugin = make_plugin(
        {"agents": [{"name": "reviewer", "description": "Reviews --- a diff: 리뷰.", "body": "REVIEWER-BODY"}]}
    )
    attempts = [
        Call("Read", {"file_path": str(write(host.project / "seen", "text"))}),
        Call("Write", {"file_path": str(host.project / "written"), "content": ""}),
        Call("Bash", {"command": "touch touched"}),
    ]
    task = {"description": "Review", "prompt": "Review.", "subagent_type": "acme:reviewer", "run_in_background": False}
    run = host.run("Go.", [Call("Agent", task, script=attempts)], plugins=[plugin])
    own = next(request for request in run.requests if "REVIEWER-BODY" in str(request["system"]))
    assert {tool["name"] for tool in own["tools"]} == {"Read", "Grep", "Glob"}
    assert [result.is_error for result in run.results[1:]] == [False, True, True]
    assert [path.name for path in host.project.iterdir()] == ["seen"]


def test_a_program_gets_its_secret_and_is_guarded_by_its_plain_name(host, make_plugin):
    server = {
        "name": "tracker",
        "run": ["python3", "server.py"],
        "secrets": ["api_token"],
        "env": {"REGION": "${user_config.region}"},
    }
    plugin = make_plugin({"options": OPTIONS, "mcp": [server], "guards": [GUARD]})
    write(plugin / "server.py", Path(__file__).with_name("servers.py").read_text())
    command("sync", cwd=plugin)
    assert call_both(host, plugin).startswith(f"{hashlib.sha256(CANARY.encode()).hexdigest()} eu []")


def test_an_http_server_gets_its_secret_as_a_bearer_token(host, make_plugin, endpoint):
    server = {"name": "tracker", "url": f"{endpoint.url}/mcp", "secrets": ["api_token"]}
    call_both(host, make_plugin({"options": OPTIONS, "mcp": [server], "guards": [GUARD]}))
    calls = [request for request in endpoint.requests if request["body"]["method"] == "tools/call"]
    assert [(call["authorization"], call["body"]["params"]["name"]) for call in calls] == [
        (f"Bearer {CANARY}", "list_issues")
    ]


def test_a_hook_finds_the_plugins_own_agent_by_its_plain_name(host, make_plugin):
    hooks = [{"name": name, "event": "SubagentStop", "matcher": name, "run": ["touch", name]} for name in ("own", "ow")]
    plugin = make_plugin({"agents": [{"name": "own", "description": "Looks."}], "hooks": hooks})
    task = {"description": "Look", "prompt": "Look.", "subagent_type": "acme:own", "run_in_background": False}
    host.run("Go.", [Call("Agent", task)], plugins=[plugin])
    assert [path.name for path in host.project.iterdir()] == ["own"]
    command("check", "--strict", cwd=plugin)
