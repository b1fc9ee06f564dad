"""What becomes of a program's answer, in a helper and in a hook with `event:`."""

import json
import re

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

    assert reply(2, "TaskCreated") == Reply(2, '{"decision": "block", "reason": "Why."}', "Why.\n")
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
        (BLOCK, {"event": "PostToolUse", "async": True}, "reason, which PostToolUse in the background ignores"),
        ('{"decision": ', {"event": "PostToolUse"}, "no answer to PostToolUse"),
    ],
)
def test_an_answer_that_the_event_does_not_take_is_reported(tmp_path, answer, hook, told):
    reply = printing(tmp_path, answer, **hook).send(RAN)
    assert told in reply.body["systemMessage"]
    assert not reply.specific


@pytest.mark.parametrize("at", [{"when": "prompt"}, {"event": "UserPromptSubmit"}], ids=str)
def test_a_shell_script_finds_its_input_spelt_as_the_host_spells_it(tmp_path, at):
    script = """set -e; read -r line; case $line in *'"prompt":"리뷰"'*) echo FOUND;; esac"""
    plugin = Hooked(tmp_path, {"a.sh": script}, hooks=[{"name": "h", "run": ["a.sh"]} | at])
    assert plugin.send(prompt("리뷰")).specific["additionalContext"] == "FOUND"


@pytest.mark.parametrize("payload", [bash("ls"), prompt("Hi"), STOP], ids=lambda each: each["hook_event_name"])
def test_a_hook_may_pass_by_printing_its_input(tmp_path, payload):
    plugin = Hooked(tmp_path, hooks=[{"name": "h", "event": payload["hook_event_name"], "run": ["cat"]}])
    assert plugin.send(payload) == Reply()


def test_a_large_input_can_be_rewritten(tmp_path):
    code = "import json, sys; print(json.dumps({'updatedInput': json.load(sys.stdin)['tool_input']}))"
    plugin = Hooked(tmp_path, {"a.py": code}, hooks=[{"name": "h", "event": "PreToolUse", "run": ["a.py"]}])
    call = tool("Write", file_path="a", content="한글" * 200_000)
    assert plugin.send(call).specific["updatedInput"] == call["tool_input"]


@pytest.mark.parametrize(
    ("answer", "payload", "specific"),
    [
        ({"decision": "ask", "reason": "Sure?"}, bash("ls"), {"permissionDecision": "ask"}),
        (BLOCK | {"hookSpecificOutput": {"permissionDecision": "allow"}}, bash("ls"), {"permissionDecision": "deny"}),
        (f'{{"continue": true}}\n{json.dumps(DENY)}', bash("ls"), {"permissionDecision": "deny"}),
        ({"decision": "allow", "additionalContext": "Hi."}, RAN, {"additionalContext": "Hi."}),
        ({"decision": None, "reason": None, "additionalContext": "Hi."}, RAN, {"additionalContext": "Hi."}),
        ({"sessionTitle": "Tea"}, prompt("Hi"), {"sessionTitle": "Tea"}),
        (
            {"decision": {"behavior": "allow"}},
            tool("Bash", "PermissionRequest", command="ls"),
            {"decision": {"behavior": "allow"}},
        ),
    ],
    ids=str,
)
def test_an_answer_is_put_in_the_words_of_its_event(tmp_path, answer, payload, specific):
    reply = printing(tmp_path, answer, event=payload["hook_event_name"]).send(payload)
    assert specific.items() <= reply.specific.items()
    assert not reply.body.keys() & {"decision", "reason", "systemMessage"}


@pytest.mark.parametrize("hook", [{"event": "TaskCompleted"}, {"event": "Stop", "rewake": True}], ids=str)
def test_a_printed_refusal_becomes_status_2_where_that_is_surer(tmp_path, hook):
    reply = printing(tmp_path, BLOCK, **hook).send({"hook_event_name": hook["event"]})
    assert (reply.status, reply.stderr) == (2, "Not yet.\n")


@pytest.mark.parametrize(("name", "fires"), [("acme:go", True), ("acme:gone", False), ("x:stay", True)])
def test_a_skills_full_name_as_a_matcher_means_that_skill_alone(tmp_path, name, fires):
    [group] = printing(tmp_path, "", event="UserPromptExpansion", matcher="acme:go, stay").entries[
        "UserPromptExpansion"
    ]
    assert bool(re.search(group["matcher"], name)) == fires


def test_a_reason_at_a_stop_comes_without_the_hooks_command(tmp_path):
    reply = printing(tmp_path, "Not yet.", 2, event="Stop").send(STOP)
    assert (reply.status, reply.body) == (2, BLOCK)


@pytest.mark.parametrize(
    ("event", "output", "result"),
    [
        ("WorktreeCreate", "HEAD is now at 1a2b3c\r\n/a b/tree\r\n", "/a b/tree"),
        ("WorktreeCreate", {"hookSpecificOutput": {"worktreePath": "/a b/tree"}}, "/a b/tree"),
        ("PreCompact", 'Keep\nthis.\n{"continue": true}', "Keep this."),
        ("PreCompact", {"hookSpecificOutput": {"additionalContext": "Keep this."}}, "Keep this."),
    ],
)
def test_a_result_holds_no_json_and_no_log(tmp_path, event, output, result):
    assert printing(tmp_path, output, event=event).send({"hook_event_name": event}) == Reply(0, result)


@pytest.mark.parametrize(
    ("output", "told"),
    [
        (f'{{"continue": true}}\n{json.dumps(DENY)}', "answered deny"),
        ({"decision": "BLOCK"}, "answered block"),
        ({"hookSpecificOutput": {"sessionTitle": "Tea"}}, "answered sessionTitle"),
    ],
)
def test_no_answer_of_a_helper_is_dropped_in_silence(tmp_path, output, told):
    reply = printing(tmp_path, output, when="prompt").send(prompt("Hi"))
    assert told in reply.body["systemMessage"]
    assert not reply.specific


@pytest.mark.parametrize("empty", ["{}", "{ }", '{"decision": null}'])
def test_an_empty_answer_after_a_log_does_not_reach_the_model(tmp_path, empty):
    reply = printing(tmp_path, f"Ready.\n{empty}", when="session-start").send(START)
    assert reply.specific["additionalContext"] == "Ready."
