"""Which requests count as approved."""

import os

import pytest
from commands import write
from hooked import Hooked, Reply, bash, tool

SANDBOX = {"SANDBOX_RUNTIME": "1"}
PROMPT = {"hook_event_name": "PermissionRequest"}
DONE = "The action ship succeeded."


@pytest.fixture
def plugin(tmp_path):
    return Hooked(tmp_path, actions=[{"name": "ship", "run": ["sh", "-c", ": >ran"]}])


def request(plugin, words="ship", mode="default", **fields):
    call = tool("Bash", command=f'sh "{plugin.runtime}/request" {words}', **fields)
    return call | {"session_id": "one", "permission_mode": mode}


def test_a_sandboxed_request_is_told_how_to_ask_again(plugin):
    first = plugin.after_stub(request(plugin), SANDBOX)
    assert "`dangerouslyDisableSandbox: true`" in first
    assert "`Confirm action`" in first
    second = plugin.after_stub(request(plugin, dangerouslyDisableSandbox=True), SANDBOX)
    assert "dangerouslyDisableSandbox" not in second
    assert "`Confirm action`" in second
    assert not (plugin.project / "ran").exists()
    assert [line["result"] for line in plugin.log] == ["not-started"] * 2


def test_output_that_got_lost_approves_nothing(plugin):
    reply = plugin.send(request(plugin) | {"hook_event_name": "PostToolUse", "tool_response": {"stdout": ""}})
    assert "Nothing was done" in reply.stdout


def test_a_prompt_approves_one_run_of_the_call_that_it_showed(plugin):
    call = request(plugin, "ship staging")
    assert plugin.send(call | PROMPT) == Reply()
    for other in request(plugin, "ship production"), call | {"session_id": "two"}, call | {"agent_id": "a"}:
        assert plugin.after_stub(other, SANDBOX).startswith("Nothing was done")
    assert plugin.after_stub(call, SANDBOX) == DONE
    assert plugin.after_stub(call, SANDBOX).startswith("Nothing was done")


def test_a_refused_prompt_approves_no_later_request(plugin):
    call = request(plugin)
    plugin.send(call | PROMPT)
    assert plugin.send(call).verdict == "pass"
    assert plugin.after_stub(call, SANDBOX).startswith("Nothing was done")


def test_a_request_can_have_itself_put_to_the_person(plugin):
    call = request(plugin, description="Confirm action: ship it")
    assert plugin.after_stub(call, SANDBOX).startswith("Nothing was done"), "the words alone approve nothing"
    assert plugin.send(call).verdict == "ask"
    assert plugin.after_stub(request(plugin), SANDBOX).startswith("Nothing was done")
    assert plugin.after_stub(call, SANDBOX) == DONE


def test_a_note_that_cannot_be_written_approves_nothing(plugin):
    write(plugin.data / "prompts", "a file in the folder's place")
    call = request(plugin, description="Confirm action")
    assert plugin.send(call).verdict == "ask"
    assert "could not be noted" in plugin.after_stub(call, SANDBOX)


def test_old_notes_are_cleared_away(plugin):
    old = write(plugin.data / "prompts/old", "")
    os.utime(old, (0, 0))
    plugin.send(request(plugin) | PROMPT)
    assert not old.exists()


def test_bypassing_permissions_needs_no_prompt(plugin):
    assert plugin.after_stub(request(plugin, mode="bypassPermissions"), SANDBOX) == DONE


def test_nothing_runs_in_plan_mode(plugin):
    call = request(plugin, mode="plan")
    assert plugin.send(call).specific["permissionDecision"] == "deny"
    plugin.send(call | PROMPT)
    assert "plan mode" in plugin.after_stub(call)
    assert not (plugin.project / "ran").exists()


@pytest.mark.parametrize("command", ["ls", "gh pr list --search request", "sh ./request ship"])
def test_other_calls_are_left_alone(plugin, command):
    call = bash(command) | {"permission_mode": "plan"}
    assert plugin.send(call) == plugin.send(call | PROMPT) == Reply()
    assert not (plugin.data / "prompts").exists()
