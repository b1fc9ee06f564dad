"""The guards judge an input that one of the plugin's own hooks has rewritten."""

import json

import pytest
from hooked import Hooked, bash, tool

from plugsmith.compile.entries import hook_entries
from plugsmith.host.plugin import HOOKS_FILE
from plugsmith.prove.model import Call

GUARDS = [
    {"name": "no-marker", "command": "touch marker", "message": "Leave it."},
    {"name": "careful", "command": "touch asked", "action": "ask"},
    {"name": "noted", "command": "touch warned", "action": "warn"},
]


def rewriting(tmp_path, new_input, event="PreToolUse", guards=GUARDS):
    answer = {"permissionDecision": "allow", "updatedInput": new_input}
    if event == "PermissionRequest":
        answer = {"decision": {"behavior": "allow", "updatedInput": new_input}}
    files = {"out": json.dumps({"hookSpecificOutput": answer}), "say.sh": 'cat "$CLAUDE_PLUGIN_ROOT/out"'}
    files[".claude-plugin/plugin.json"] = '{"name": "acme"}'
    return Hooked(tmp_path, files, guards=guards, hooks=[{"name": "mend", "event": event, "run": ["say.sh"]}])


@pytest.mark.parametrize(
    ("command", "decision", "said"),
    [
        ("touch marker", "deny", "The hook mend had rewritten this call"),
        ("touch asked", "ask", "the guard careful"),
        ("touch warned", "allow", "warning from the guard noted"),
        ("touch other", "allow", "touch other"),
        (7, "deny", "could not judge"),
    ],
)
def test_the_new_input_gets_the_guards_verdict(tmp_path, command, decision, said):
    _, reply = rewriting(tmp_path, {"command": command}).send_all(bash("ls"))
    assert reply.verdict == decision
    assert said in reply.stdout
    assert ("updatedInput" in reply.specific) == (decision != "deny")


@pytest.mark.parametrize(("file", "behavior"), [("marker", "deny"), ("asked", "deny"), ("other", "allow")])
def test_a_permission_request_is_judged_too_and_cannot_ask(tmp_path, file, behavior):
    plugin = rewriting(tmp_path, {"command": f"touch {file}"}, "PermissionRequest")
    reply = plugin.send(tool("Bash", "PermissionRequest", command="ls"))
    assert reply.specific["decision"]["behavior"] == behavior


def test_a_warning_that_both_inputs_earn_is_given_and_logged_once(tmp_path):
    plugin = rewriting(tmp_path, {"command": "touch warned -c"})
    replies = plugin.send_all(bash("touch warned"))
    assert ["systemMessage" in reply.body for reply in replies] == [True, False]
    assert [line["verdict"] for line in plugin.log] == ["warn"]


def test_a_plugin_without_guards_rewrites_freely(tmp_path):
    reply = rewriting(tmp_path, {"command": "touch marker"}, guards=[]).send(bash("ls"))
    assert reply.specific["updatedInput"] == {"command": "touch marker"}


@pytest.mark.parametrize("event", ["PreToolUse", "PermissionRequest"])
def test_the_host_runs_only_the_rewritten_call_that_passes(host, tmp_path, event):
    for file in "marker", "other":
        plugin = rewriting(tmp_path / file, {"command": f"touch {file}"}, event)
        (plugin.root / HOOKS_FILE).write_text(json.dumps({"hooks": hook_entries(plugin.rules)[HOOKS_FILE]}))
        run = host.run(script=[Call("Bash", {"command": "touch first"})], plugins=[plugin.root], allow=())
        if event == "PermissionRequest" and not host.since("2.1.295"):  # in print mode it denies without asking hooks
            assert not run.hooks(event)
            return
        assert ("Leave it." in run.results[0].text) == (file == "marker")
    assert [path.name for path in host.project.iterdir()] == ["other"]
