"""What becomes of a program's answer, in a helper and in a hook with `event:`."""

import json

import pytest
from hooked import START, Hooked, Reply, bash, needs_pwsh, prompt, tool

DENY = {"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": "Not that."}}
BLOCK = {"decision": "block", "reason": "Not yet."}
STOP = {"hook_event_name": "Stop", "session_id": "one"}
AGAIN = STOP | {"stop_hook_active": True}
RAN = tool("Bash", "PostToolUse", command="ls")
TOKEN = "canary-0123456789"


def printing(tmp_path, output, status=0, wiring=None, **hook):
    files = {"out": output if isinstance(output, str) else json.dumps(output, indent=2)}
    files["say.sh"] = f'cat "$CLAUDE_PLUGIN_ROOT/out"; echo; echo "${{COMPLAINT:-}}" >&2; exit {status}'
    return Hooked(tmp_path, files, hooks=[{"name": "h", "run": ["say.sh"]} | hook], **wiring or {})


@pytest.mark.parametrize("noise", ["", "checking {a}\n"])
@pytest.mark.parametrize(("when", "payload"), [("before-tool", bash("ls")), ("prompt", prompt("Hi"))])
@pytest.mark.parametrize("answer", [DENY, BLOCK, {"permissionDecision": "allow"}, {"continue": False}], ids=str)
def test_a_helpers_decision_is_reported_and_never_reaches_the_model(tmp_path, answer, when, payload, noise):
    reply = printing(tmp_path, noise + json.dumps(answer), when=when).send(payload)
    assert reply.verdict == "warn"
    assert f"event: {payload['hook_event_name']}" in reply.body["systemMessage"]
    assert reply.specific.get("additionalContext", "") == noise.strip()


def test_a_helpers_context_and_message_are_unwrapped(tmp_path):
    answer = {"systemMessage": "For you.", "hookSpecificOutput": {"additionalContext": "For it."}}
    reply = printing(tmp_path, answer, when="session-start").send(START)
    assert (reply.body["systemMessage"], reply.specific["additionalContext"]) == ("For you.", "For it.")


@pytest.mark.parametrize("data", ['{"decision": "use postgres"}', '{"a": 1}\n{"a": 2}', "{broken"])
def test_other_json_is_a_helpers_output(tmp_path, data):
    assert printing(tmp_path, data, when="session-start").send(START).specific["additionalContext"] == data


def test_a_checks_printed_refusal_is_its_failure(tmp_path):
    held = printing(tmp_path / "a", BLOCK, when="stop").send(STOP).body
    assert held == {"decision": "block", "reason": "acme: the check h failed. Mend that before you finish.\nNot yet."}
    told = printing(tmp_path / "b", BLOCK, when="after-tool").send(RAN).specific["additionalContext"]
    assert told == "acme: the check h failed after this call of Bash.\nNot yet."


def test_holds_are_counted_for_each_turn_and_session(tmp_path):
    plugin = printing(tmp_path, "red", 1, when="stop", repeat=2)
    stops = [STOP, STOP | {"session_id": "two"}, AGAIN, AGAIN, AGAIN, STOP, AGAIN, AGAIN]
    assert ["decision" in plugin.send(each).body for each in stops] == [1, 1, 1, 0, 0, 1, 1, 0]


def test_without_a_place_to_count_a_check_holds_once(tmp_path):
    plugin = printing(tmp_path, "red", 1, when="stop", repeat=5)
    del plugin.env["HOME"], plugin.env["CLAUDE_PLUGIN_DATA"]
    assert ["decision" in plugin.send(each).body for each in (STOP, AGAIN)] == [True, False]


@pytest.mark.parametrize("at", [{"when": "prompt"}, {"event": "UserPromptSubmit"}], ids=str)
def test_a_hook_gets_the_secrets_that_it_lists_and_they_are_masked(tmp_path, at):
    options = [{"name": name, "description": "A token", "secret": True} for name in ("token", "other")]
    hook = {"name": "h", "run": ["sh", "-c", "echo $TOKEN ${#TOKEN} $OTHER."], "secrets": ["token"]}
    plugin = Hooked(tmp_path, hooks=[hook | at], options=options)
    assert "the secret token is not set" in "".join(each.stdout for each in plugin.send_all(prompt("Hi")))
    plugin.env |= {"CLAUDE_PLUGIN_OPTION_TOKEN": TOKEN, "CLAUDE_PLUGIN_OPTION_OTHER": "another-canary"}
    assert plugin.send_all(prompt("Hi"))[-1].specific["additionalContext"] == "[secret] 17 ."


@pytest.mark.parametrize("at", [{"when": "after-tool"}, {"event": "PostToolUse"}], ids=str)
def test_what_a_guard_hides_in_a_tools_output_is_hidden_in_a_hooks(tmp_path, at):
    plugin = printing(tmp_path, {"additionalContext": f"saw {TOKEN}"}, wiring={"guards": ["secret-files"]}, **at)
    (plugin.project / ".env").write_text(f"API_KEY={TOKEN}\n")
    said = "".join(each.stdout for each in plugin.send_all(RAN | {"tool_response": {"stdout": TOKEN}}))
    assert "saw " in said
    assert TOKEN not in said


@pytest.mark.parametrize("shell", ["sh", pytest.param("powershell", marks=needs_pwsh)])
def test_exit_statuses_reach_the_host(tmp_path, shell):
    def reply(status, event):
        plugin = printing(tmp_path / f"{event}{status}", "", status, {"shell": shell}, event=event)
        plugin.env["COMPLAINT"] = "Why."
        return plugin.send({"hook_event_name": event})

    assert reply(2, "TaskCreated") == Reply(2, "", "Why.\n")
    failed = "acme: the hook h failed: its program ended with status 2, which stops nothing here: Why.\n"
    assert reply(2, "SessionEnd") == Reply(1, "", failed)
    assert reply(0, "SessionEnd") == Reply()


@pytest.mark.parametrize("answer", [DENY, DENY["hookSpecificOutput"], BLOCK, f"stray\n{json.dumps(DENY)}"], ids=str)
def test_a_refusal_of_the_wrong_shape_still_refuses(tmp_path, answer):
    specific = printing(tmp_path, answer, event="PreToolUse").send(bash("ls")).specific
    assert (specific["hookEventName"], specific["permissionDecision"]) == ("PreToolUse", "deny")


@pytest.mark.parametrize(
    ("answer", "hook", "told"),
    [
        ({"updatedInput": {}}, {"event": "PostToolUse"}, "updatedInput, which PostToolUse ignores"),
        (BLOCK, {"event": "PostToolUse", "async": True}, "decision, which PostToolUse in the background ignores"),
        ('{"decision": ', {"event": "PostToolUse"}, "no answer to PostToolUse"),
    ],
)
def test_an_answer_that_the_event_does_not_take_is_reported(tmp_path, answer, hook, told):
    reply = printing(tmp_path, answer, **hook).send(RAN)
    assert told in reply.body["systemMessage"]
    assert not reply.specific
