import json
import socket

import pytest

from plugsmith.prove import process
from plugsmith.prove.model import Call


def bash(command):
    return Call("Bash", {"command": command})


def test_a_call_is_computed_from_an_earlier_result(host):
    def script():
        first = yield bash("echo 20")
        second, third = yield [bash(f"echo $(({first.text} + 1))"), bash("false")]
        assert (second.text, third.is_error) == ("21", True)

    run = host.run("Count.", script())
    assert len(run.results) == 3
    assert host.version() == host.release


def test_each_subagent_follows_its_own_script(host):
    def agent(word):
        task = {"description": word, "prompt": f"Say {word}.", "subagent_type": "general-purpose"}
        return Call("Agent", task | {"run_in_background": False}, script=[bash(f"echo {word}"), f"Said {word}."])

    run = host.run("Delegate.", [agent("one"), agent("two"), bash("echo three")])
    texts = [result.text for result in run.results]
    assert "Said one." in texts[0]
    assert "Said two." in texts[2]
    assert (texts[1], texts[3], texts[4]) == ("one", "two", "three")


def test_a_subagent_with_the_persons_own_words_is_another_conversation(reference_host):
    task = {"description": "d", "prompt": "Go.", "subagent_type": "general-purpose", "run_in_background": False}
    run = reference_host.run("Go.", [Call("Agent", task), bash("echo after")])
    assert run.results[-1].text == "after"


def test_prompts_take_turns_in_one_session(host):
    run = host.run(["First.", "Second."], ["Noted.", bash("echo later")])
    assert [result.text for result in run.results] == ["later"]
    assert "Second." not in json.dumps(run.requests[0])
    assert "Second." in json.dumps(run.requests[1])


def test_an_error_in_the_script_reaches_the_caller(reference_host):
    def script():
        yield bash("true")
        raise KeyError("mistake")

    with pytest.raises(KeyError, match="mistake"):
        reference_host.run("Go.", script())


def test_the_callers_environment_stays_outside(reference_host, monkeypatch):
    monkeypatch.setenv("CALLERS_OWN", "private")
    [result] = reference_host.run("Go.", [bash("env")]).results
    assert "CALLERS_OWN" not in result.text
    assert f"HOME={reference_host.home}\n" in result.text


@pytest.mark.skipif(not process.can_seal(), reason="no network namespace can be made here")
@pytest.mark.parametrize("sealed", [True, False])
def test_a_sealed_host_cannot_reach_a_server_of_the_callers(reference_host, sealed):
    reference_host.sealed = sealed
    with socket.create_server(("127.0.0.1", 0)) as server:
        knock = f"python3 -c 'import socket; socket.create_connection({json.dumps(server.getsockname())})'"
        [result] = reference_host.run("Go.", [bash(knock)]).results
    assert result.is_error == sealed


def test_a_silent_host_is_stopped(reference_host):
    hook = {"hooks": [{"type": "command", "command": "sleep 30"}]}
    with pytest.raises(TimeoutError):
        reference_host.run(settings={"hooks": {"UserPromptSubmit": [hook]}}, patience=2)
