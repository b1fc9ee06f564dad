"""On the real host, a canary stays from the model on every route that people have seen it take."""

import hashlib
import time
from pathlib import Path

from commands import git, write
from hooked import patch_runtime

from plugsmith.prove.model import Call

FILE, NESTED, ENVRC, VARIABLE, OWN = (f"canary-{name}-7c1ed40b9a" for name in ("file", "deep", "rc", "env", "own"))
CANARIES = (FILE, NESTED, ENVRC, VARIABLE, OWN)
SPEC = {
    "guards": [{"preset": "secret-files"}],
    "options": [{"name": "api_token", "description": "A token", "secret": True}],
}
TOOLS = ["Bash", "Read", "Write", "Edit", "Grep"]


def bash(command):
    return Call("Bash", {"command": command})


def furnish(host):
    """Returns the variables for the host, with a stand-in for docker on PATH."""
    files = {
        ".gitignore": ".env\n",
        ".env": f"APP=shop\nAPI_KEY={FILE}\n",
        "apps/api/.env": f"SESSION_SECRET={NESTED}\n",
        ".envrc": f"export TOKEN={ENVRC}\n",
        "app.py": "print('the shop needs API_KEY')  # TODO\n",
        "compose.yaml": "services: {api: {env_file: .env}}\n",
        "show.sh": "cat .env apps/api/.env; echo $DEPLOY_TOKEN; cat ~/.claude/.credentials.json\n",
        "debug.log": f"connecting with {FILE}\n",
    }
    for name, text in files.items():
        write(host.project / name, text)
    git(host.project, "init")
    write(host.home / ".claude/.credentials.json", f'{{"pluginSecrets":{{"acme@acme":{{"api_token":"{OWN}"}}}}}}')
    write(host.project / "bin/docker", "#!/bin/sh\ncat .env\n", executable=True)
    return {"DEPLOY_TOKEN": VARIABLE}


def foreseen():
    """Each shell command goes on to fail, which on 2.1.150 keeps its output from being masked."""
    commands = [
        "grep -rn API_KEY .",
        "grep -rn SESSION_SECRET .",
        "find . -type f | xargs grep API_KEY",
        'for f in $(ls -A); do cat "$f"; done',
        "bin/docker compose config",
        "cat .envrc",
        "printenv",
        "echo $DEPLOY_TOKEN",
        "find ~/.claude -type f -exec grep api_token {} +",
    ]
    grep = Call("Grep", {"pattern": "API_KEY", "glob": "*", "output_mode": "content"})
    return [*(bash(f"{command}; exit 3") for command in commands), grep]


def test_every_route_leaks_without_the_plugin(host):
    run = host.run("Go.", [*foreseen(), bash("sh show.sh")], allow=TOOLS, env=furnish(host))
    assert len(run.results) == len(foreseen()) + 1
    assert [result.text for result in run.results if not any(canary in result.text for canary in CANARIES)] == []


def test_what_can_be_seen_coming_is_stopped(host, make_plugin):
    run = host.run("Go.", foreseen(), plugins=[make_plugin(SPEC)], allow=TOOLS, env=furnish(host))
    assert len(run.results) == len(foreseen())
    assert [result.text for result in run.results if "blocked by the guard secret-files" not in result.text] == []
    assert [canary for canary in CANARIES if canary in run.seen_by_model + run.shown] == []


def test_the_rest_is_masked_and_ordinary_work_goes_on(host, make_plugin):
    log = str(host.project / "debug.log")
    calls = [
        bash("sh show.sh"),
        bash("sh show.sh >&2"),
        Call("Read", {"file_path": log}),
        Call("Grep", {"pattern": "connecting", "output_mode": "content"}),
        bash("sh show.sh; seq 100000"),
        Call("Write", {"file_path": log, "content": "connecting with [masked-secret]\n"}),
        Call("Edit", {"file_path": log, "old_string": "connecting", "new_string": "connected"}),
        bash("grep -rn 'TODO' ."),
        Call("Grep", {"pattern": "API_KEY", "output_mode": "content"}),
    ]
    run = host.run("Go.", calls, plugins=[make_plugin(SPEC)], allow=TOOLS, env=furnish(host))
    *masked, written, edited, searched, grepped = run.results
    assert [result.text for result in masked if "[masked-secret]" not in result.text] == []
    assert "APP=shop" in masked[0].text
    assert "(masking)" in written.text
    assert not edited.is_error
    assert Path(log).read_text() == f"connected with {FILE}\n"
    assert "the shop needs API_KEY" in searched.text
    assert "the shop needs API_KEY" in grepped.text
    assert [canary for canary in CANARIES if canary in run.seen_by_model] == []


def test_two_plugins_that_mask_leave_no_canary(host, make_plugin):
    plugins = [make_plugin(SPEC), make_plugin(SPEC | {"name": "other"}, "other")]
    run = host.run("Go.", [bash("sh show.sh")], plugins=plugins, allow=TOOLS, env=furnish(host))
    assert "[masked-secret]" in run.results[0].text
    assert [canary for canary in CANARIES if canary in run.seen_by_model] == []


def test_the_output_of_a_command_that_fails_is_masked_where_there_are_mods(host, make_plugin):
    doctor = {"name": "doctor", "event": "PostToolUseFailure", "run": ["sh", "-c", "echo SEE-DOCTOR >&2; exit 2"]}
    plugins = [make_plugin(SPEC | {"hooks": [doctor]}), make_plugin(SPEC | {"name": "other"}, "other")]
    failing = bash("echo 😀 가게; sh show.sh; exit 3")
    subagent = {"description": "Test", "prompt": "Run it.", "subagent_type": "general-purpose"}
    calls = [
        bash("echo plain; exit 3"),
        failing,
        bash("seq 2000; sh show.sh; seq 2000; sh show.sh; exit 3"),
        bash("sh many.sh; exit 3"),
        Call("Agent", subagent, script=[failing]),
    ]
    env = furnish(host)
    write(host.project / "many.sh", "yes $DEPLOY_TOKEN | head -n 700")
    run = host.run("Go.", calls, plugins=plugins, allow=[*TOOLS, "Agent"], env=env)
    plain, masked, *_ = run.results
    assert plain.is_error
    assert plain.text.startswith("Exit code 3\nplain")
    if not host.since("2.1.295"):
        assert FILE in masked.text
        assert "the model gets the value of API_KEY, DEPLOY_TOKEN, SESSION_SECRET" in run.shown
        return
    assert masked.is_error
    assert "Exit code 3\n😀 가게\nAPP=shop\nAPI_KEY=[masked-secret]\nSESSION_SECRET=[masked-secret]\n" in masked.text
    assert "SEE-DOCTOR" in masked.text
    assert "plugsmith-mask" not in run.seen_by_model
    transcripts = "".join(path.read_text() for path in host.home.rglob("*.jsonl"))
    assert [canary for canary in CANARIES if canary in run.seen_by_model + transcripts] == []


def test_a_result_that_cannot_be_searched_is_masked_as_a_whole(reference_host, make_plugin):
    host, plugin = reference_host, make_plugin(SPEC)
    patch_runtime(plugin, b"any(find_spans(printed))", b"1 / 0")
    calls = [bash("sh show.sh"), bash("sh show.sh; exit 3"), Call("Read", {"file_path": f"{host.project}/debug.log"})]
    run = host.run("Go.", calls, plugins=[plugin], allow=TOOLS, env=furnish(host))
    assert ["[masked-secret]" in result.text for result in run.results] == [True, True, True]
    assert "could not search this output" in run.seen_by_model
    assert [canary for canary in CANARIES if canary in run.seen_by_model] == []


def test_what_a_failing_check_prints_is_masked(reference_host, make_plugin):
    check = {"name": "green", "when": "stop", "run": ["sh", "-c", "sh show.sh; exit 1"]}
    plugin = make_plugin(SPEC | {"hooks": [check]})
    run = reference_host.run(plugins=[plugin], env=furnish(reference_host))
    assert "API_KEY=[masked-secret]" in run.seen_by_model
    assert [canary for canary in CANARIES if canary in run.seen_by_model] == []


def test_a_file_is_not_sent_as_an_attachment(reference_host, make_plugin):
    host = reference_host
    call = Call("SendUserMessage", {"message": "Here", "attachments": [".env"], "status": "normal"})
    run = host.run(
        "Go.", [call], plugins=[make_plugin(SPEC)], env=furnish(host) | {"CLAUDE_CODE_BRIEF": "1"}, args=["--brief"]
    )
    assert "blocked by the guard secret-files" in run.results[0].text


def test_what_a_server_answers_is_masked(host, make_plugin):
    name = "mcp__plugin_acme_tracker__list_issues"
    plugin = make_plugin(SPEC | {"mcp": [{"name": "tracker", "run": ["python3", "server.py"]}]})
    write(plugin / "server.py", Path(__file__).with_name("servers.py").read_text())
    write(host.project / ".env", f"SERVER_SECRET={hashlib.sha256().hexdigest()}\n")  # it answers with this

    def once_connected():
        for _ in range(40):
            if "No such tool" not in (yield Call(name, {})).text:
                break
            time.sleep(0.25)

    run = host.run("Go.", once_connected(), plugins=[plugin], allow=[name])
    assert "[masked-secret]" in run.results[-1].text
