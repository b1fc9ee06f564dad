"""Guards that are hook scripts."""

import json
import shlex
import shutil

import pytest
from commands import run, tree
from hooked import Hooked, bash, shorten_deadline, tool, typed

CANARY = "canary-5f2d9c71"
SHOWS_INPUT = "cat >&2; exit 2"


def guarded(tmp_path, script, **keys):
    guard = {"name": "own", "run": ["sh", "guards/own.sh"], **keys}
    secret = {"name": "token", "description": "A token", "secret": True}
    plugin = Hooked(tmp_path, {"guards/own.sh": script}, guards=[guard], options=[secret])
    plugin.env["CLAUDE_PLUGIN_OPTION_TOKEN"] = CANARY
    return plugin


def says(**reply):
    return f"printf %s {shlex.quote(json.dumps(reply))}"


def decides(decision, **more):
    specific = {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": "Because."}
    return says(hookSpecificOutput=specific | more)


@pytest.mark.parametrize(
    "script",
    ["", "echo", "echo {}", "cat", "echo checked >&2", decides("allow"), says(decision="approve", reason="Fine.")],
)
def test_a_pass_says_nothing_to_the_host(tmp_path, script):
    reply = guarded(tmp_path, script).send(bash("ls"))
    assert (reply.status, reply.stdout) == (0, "")


@pytest.mark.parametrize(
    ("script", "verdict"),
    [
        ("echo Because. >&2; exit 2", "block"),
        ("echo Because.; exit 2", "block"),
        (decides("allow") + "; exit 2", "block"),
        (decides("deny"), "block"),
        (decides("deny", severity="high"), "block"),
        ("printf '\\357\\273\\277'; " + decides("deny") + "; printf '\\r\\n'", "block"),
        (says(decision="block", reason="Because."), "block"),
        (
            says(permissionDecision="deny", reason="Because.", hookSpecificOutput={"permissionDecision": "allow"}),
            "block",
        ),
        (says(permissionDecision="ask", reason="Because.", hookSpecificOutput={"permissionDecision": "deny"}), "block"),
        (says(hookSpecificOutput={"permissionDecision": "deny"}, systemMessage="Because."), "block"),
        (says(**{"continue": False, "stopReason": "Because."}), "block"),
        ("echo starting; " + decides("deny"), "block"),
        (f"{decides('allow')}; echo; {decides('deny')}; echo; {decides('allow')}", "block"),
        (decides("ask"), "ask"),
        (f"echo 검사; {decides('ask')}; echo; echo done", "ask"),
        (says(systemMessage="Because."), "warn"),
    ],
)
def test_its_decision_is_honoured(tmp_path, script, verdict):
    reply = guarded(tmp_path, script, message="Open a ticket.").send(bash("ls"))
    assert reply.verdict == verdict
    assert "the guard own: Because. Open a ticket." in reply.stdout


@pytest.mark.parametrize("action", ["ask", "warn"])
def test_the_guards_action_softens_a_refusal(tmp_path, action):
    assert guarded(tmp_path, "exit 2", action=action).send(bash("ls")).verdict == action


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo oops >&2; exit 1", "status 1, where 0 passes and 2 refuses: oops"),
        (decides("allow") + "; exit 70", "status 70"),
        ("kill -9 $$", "status -9"),
        ("sleep 30", "timed out after 1 s"),
        ("command=$(jq -r .tool_input.command); exit 0", "a program that is missing"),
        ("echo BLOCKED", "text and no answer: BLOCKED"),
        ("echo '{\"a\":'", "no answer that Claude Code knows"),
        ("echo '{\"a\":'; echo {}", "no answer that Claude Code knows"),
        ("echo false", "text and no answer"),
        (says(hookSpecificOutput="deny"), "no JSON object"),
        (says(allow=False), "no answer that Claude Code knows"),
        (says(allow=False, systemMessage="No."), "unknown key 'allow'"),
        (says(**{"continue": "false", "stopReason": "No."}), "neither true nor false"),
        ("if true; then\necho a", "it crashed"),
        ("set -u; echo $UNSET_NAME", "own.sh: "),
        ("set -e; cat >/dev/null; python3 no-such.py", "it crashed"),
        (decides("Deny"), "none of deny, ask and allow"),
        (decides(["deny"]), "none of deny, ask and allow"),
        (decides("allow", updatedInput={"command": "ls -l"}), "cannot change a call"),
    ],
)
def test_a_failure_blocks_even_for_a_warning(tmp_path, script, cause):
    reply = guarded(tmp_path, script, action="warn", timeout=1).send(bash("ls"))
    assert reply.status == 2
    assert "the guard own failed" in reply.stderr
    assert cause in reply.stderr


@pytest.mark.parametrize("script", ["if true; then\necho a", "echo 'a", "fi"])
def test_bashs_syntax_error_is_a_failure(tmp_path, script):
    plugin = guarded(tmp_path, script, action="warn", run=[shutil.which("bash"), "guards/own.sh"])
    assert "it crashed" in plugin.send(bash("ls")).stderr


@pytest.mark.parametrize("script", ["if true; then", "jq .; exit 0"])
def test_a_shell_that_speaks_korean_still_fails_closed(tmp_path, script):
    plugin = guarded(tmp_path, script, action="warn", run=[shutil.which("bash"), "guards/own.sh"])
    plugin.env |= {"LANG": "C.UTF-8", "LANGUAGE": "ko"}
    assert "the guard own failed" in plugin.send(bash("ls")).stderr


@pytest.mark.parametrize("reason", ["grep: use rg.", "src/a.py: 3: has a key", "own.sh: not that"])
def test_a_reason_is_not_taken_for_a_crash(tmp_path, reason):
    assert guarded(tmp_path, f"echo '{reason}' >&2; exit 2", action="warn").send(bash("ls")).verdict == "warn"


@pytest.mark.parametrize(
    ("script", "logs", "verdict"),
    [
        (f"echo checking; {decides('allow')}", False, "pass"),
        ("echo checking; echo {}", False, "pass"),
        ("echo checking; cat", False, "pass"),
        ("echo '✅ 통과'", False, "block"),
        ("echo '✅ 통과'", True, "pass"),
        ("echo checking; echo '{\"a\":'", True, "block"),
        (f"echo checking; {decides('deny')}", True, "block"),
    ],
)
def test_plain_text_is_a_log_beside_an_answer_or_where_the_guard_says_so(tmp_path, script, logs, verdict):
    assert guarded(tmp_path, script, logs=logs).send(bash("ls")).verdict == verdict


def test_it_can_pass_a_large_call_by_printing_it(tmp_path):
    call = tool("Write", file_path="a", content="한글\n" * 200_000)
    assert guarded(tmp_path, "cat", tools=["Write"]).send(call).verdict == "pass"


SAVED_ON_WINDOWS = """\
#!/usr/bin/env bash
main() {
    read -r call
    [[ $call != *"$1"* ]] || { echo "거부" >&2; exit 2; }
}
if [[ "${BASH_SOURCE[0]}" == "$0" ]]; then main "$@"; fi
exit 0
""".replace("\n", "\r\n")


@pytest.mark.parametrize("start", ["", "\ufeff"], ids=["crlf", "bom"])
@pytest.mark.parametrize("shell", [[], ["bash", "-eu"], ["bash", "-euo", "pipefail"], ["bash", "--norc"]], ids=" ".join)
def test_a_shell_script_with_crlf_judges_like_a_clean_one(tmp_path, start, shell):
    plugin = guarded(tmp_path / "a b", start + SAVED_ON_WINDOWS, run=[*shell, "guards/own.sh", "zap"])
    (plugin.bin / "bash").symlink_to(shutil.which("bash"))
    (plugin.root / "guards/own.sh").chmod(0o755)
    assert plugin.send(bash("ls")).verdict == "pass"
    assert "the guard own: 거부" in plugin.send(bash("zap")).stderr


@pytest.mark.parametrize(("name", "mode"), [("own.py", 0o755), ("own", 0o755), ("own", 0o644)])
def test_the_interpreter_of_a_first_line_with_crlf_is_found(tmp_path, name, mode):
    files = {f"guards/{name}": "#!/usr/bin/env python3\r\nprint('{}')\r\n"}
    plugin = Hooked(tmp_path, files, guards=[{"name": "own", "run": [f"guards/{name}"]}])
    (plugin.root / "guards" / name).chmod(mode)
    assert plugin.send(bash("ls")).verdict == "pass"


def test_a_missing_script_or_interpreter_is_a_failure(tmp_path):
    plugin = guarded(tmp_path / "script", "", action="warn")
    (plugin.root / "guards/own.sh").unlink()
    assert "guards/own.sh is missing" in plugin.send(bash("ls")).stderr
    plugin = guarded(tmp_path / "interpreter", "", action="warn", run=["ruby", "guards/own.sh"])
    assert "ruby could not be started" in plugin.send(bash("ls")).stderr


@pytest.mark.parametrize(("script", "mode"), [("#!/usr/bin/env bash\n[[ a == a ]]", 0o644), ("true", 0o755)])
def test_a_script_that_cannot_start_by_itself_gets_its_interpreter(tmp_path, script, mode):
    plugin = guarded(tmp_path, script, run=["guards/own.sh"])
    (plugin.bin / "bash").symlink_to(shutil.which("bash"))
    (plugin.root / "guards/own.sh").chmod(mode)
    assert plugin.send(bash("ls")).verdict == "pass"


def test_it_runs_once_for_a_call_that_several_processes_serve(tmp_path):
    hooks = [{"name": name, "when": "before-tool", "context": name * 6000} for name in "ab"]
    guards = [{"name": "own", "run": ["sh", "own.sh"]}]
    plugin = Hooked(tmp_path, {"own.sh": "echo ran >> runs"}, guards=guards, hooks=hooks)
    assert len(plugin.send_all(bash("ls"))) == 2
    assert (plugin.project / "runs").read_text() == "ran\n"


def test_its_timeout_outlasts_the_deadline_and_ends_before_the_hosts(tmp_path):
    plugin = guarded(tmp_path, "sleep 2.5", timeout=100)
    shorten_deadline(plugin.root)
    assert plugin.send(bash("ls")).verdict == "pass"
    assert plugin.matching(bash("ls"))[0]["timeout"] > 120


def test_its_context_reaches_the_model(tmp_path):
    reply = guarded(tmp_path, decides("allow", additionalContext="Mind the index.")).send(bash("ls"))
    assert reply.specific == {"hookEventName": "PreToolUse", "additionalContext": "Mind the index."}


def test_it_gets_no_secret_and_can_pass_none_on(tmp_path):
    reply = guarded(tmp_path, f'echo "[$CLAUDE_PLUGIN_OPTION_TOKEN] {"x" * 185} {CANARY}"').send(bash("ls"))
    assert "[] x" in reply.stderr
    assert "canary" not in reply.stdout + reply.stderr


@pytest.mark.parametrize(
    ("tools", "call", "name", "given"),
    [
        ([], bash("ls 한글"), "Bash", {"command": "ls 한글"}),
        ([], tool("Monitor", command="ls"), "Bash", {"command": "ls"}),
        (["Bash"], tool("Bash", "PreSkillShellCommand", command="ls"), "Bash", {"command": "ls"}),
        (["Bash", "PowerShell"], tool("PowerShell", command="ls"), "PowerShell", {"command": "ls"}),
        (["Write"], tool("Edit", file_path="a", new_string="b"), "Write", {"file_path": "a", "content": "b"}),
        (
            ["Write", "Edit"],
            tool("NotebookEdit", notebook_path="a", new_source="b"),
            "Edit",
            {"file_path": "a", "old_string": "", "new_string": "b"},
        ),
        (["Skill"], typed("acme:deploy", "web"), "Skill", {"args": "web", "skill": "acme:deploy"}),
        (["Skill"], tool("Skill", skill="/acme:deploy", args="web"), "Skill", {"args": "web", "skill": "acme:deploy"}),
    ],
)
def test_every_way_to_a_tool_looks_like_the_tool_that_it_expects(tmp_path, tools, call, name, given):
    text = guarded(tmp_path, SHOWS_INPUT, tools=tools).send(call).stderr.partition("own: ")[2]
    seen = json.loads(text.splitlines()[0])
    assert (seen["hook_event_name"], seen["tool_name"]) == ("PreToolUse", name)
    assert f'"tool_input":{json.dumps(given, ensure_ascii=False, separators=(",", ":"))}' in text


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"run": "sh guards/a.sh | cat"}, "shell syntax"),
        ({"run": "sh guards/a.sh {file}"}, "a guard gets no {file}"),
        ({"run": "ruby guards/a.rb"}, "has no file guards/a.rb"),
        ({"run": "sh guards/a.sh ${user_config.token}"}, "secret"),
        ({"run": "sh guards/a.sh", "timeout": 0}, "timeout cannot be 0"),
        ({"command": "zap", "timeout": 5}, "Use it with run"),
    ],
)
def test_what_cannot_work_is_refused(make_plugin, keys, said):
    root = make_plugin({"options": [{"name": "token", "description": "A token", "secret": True}]})
    before = tree(root)
    flags = [word for key, value in keys.items() for word in (f"--{key}", value)]
    done = run("add", "guard", "a", *flags, cwd=root, status=None)
    assert done.status
    assert said in done.text
    assert tree(root) == before


@pytest.mark.parametrize(
    "script",
    [
        "cat .env >&2; exit 2",
        "cat .env >&2; exit 1",
        "cat .env; exit 2",
        'printf \'{"decision": "block", "reason": "%s"}\' "$(cat .env)"',
    ],
)
def test_a_script_that_quotes_a_secret_of_the_project_has_it_masked(tmp_path, script):
    guards = ["secret-files", {"name": "own", "run": ["sh", "guards/own.sh"]}]
    plugin = Hooked(tmp_path, {"guards/own.sh": script}, guards=guards)
    (plugin.project / ".env").write_text(f"API_KEY={CANARY}\n")
    reply = plugin.send(bash("ls"))
    assert reply.verdict == "block" and "API_KEY=[masked-secret]" in reply.stderr
    assert CANARY not in reply.stdout + reply.stderr
