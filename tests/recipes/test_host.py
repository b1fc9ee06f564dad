"""The generated plugin on real Claude Code. The scripted conductor knows only what the skill and the script print."""

import json
import re

import pytest
from commands import tree
from recipes.driver import BUILT, CLEAR, RUN, VAGUE, contract, evaluation, plan

from plugsmith.prove.model import Call, text_of

REASONING = "I skipped the edge cases on purpose."


def says(reply, *calls, thinking=""):
    """An agent that reads its brief, makes its calls and replies."""

    def script(prompt):
        brief = yield Call("Read", {"file_path": re.fullmatch(r"Read (.*) and do what it says\.", prompt)[1]})
        assert "Your reply" in brief.text
        for call in calls:  # noqa: UP028 (a tuple cannot be sent the results)
            yield call
        yield f"{thinking}\n{json.dumps(reply)}"

    return script


def write(path, content):
    return Call("Write", {"file_path": str(path), "content": content})


def agent(name, prompt, script):
    return Call(
        "Agent", {"description": "Go", "subagent_type": name, "prompt": prompt, "run_in_background": False}, script
    )


def shell(command):
    result = yield Call("Bash", {"command": command})
    assert not result.is_error, (command, result.text)
    return result.text


def command_in(directions):
    return re.search(r"\d\. Run.*:\n +(.*)", directions)[1]


def follow(directions, turns):
    """Carry out the script's directions. A turn is an agent's script, or what the person says."""
    for turn in turns:
        if callable(turn):
            name, prompt = re.search(r"Start a new (\S+) agent.*\n +(.*)", directions).groups()
            report = yield agent(name, prompt, turn(prompt))
            reply = re.search(r"\{.*\}", report.text)[0]
        else:
            assert "the person" in directions
            reply = json.dumps(turn)
        written = yield write(re.search(r" to:\n +(.*)", directions)[1], reply)
        assert not written.is_error, written.text
        directions = yield from shell(command_in(directions))
    return directions


def sessions(host, plugin):
    """A function that runs /acme:harness. The conductor is given the skill's commands as the host filled them in."""
    (host.project / ".ai").mkdir()
    (host.project / ".ai/harness.ini").write_text("[commands]\ntests = python3 -B refund.py\n")
    skill = text_of(host.run("/acme:harness", plugins=[plugin]).requests[0]["messages"])
    commands = {
        found[1]: found[0].replace("DOMAIN/NAME", RUN) for found in re.finditer(r'python3 -I ".*?" (\w+) .*', skill)
    }

    def run(request, conductor, approved=("start", "gate", "resume"), mode="acceptEdits"):
        allow = [f'Bash(python3 -I "{plugin}/scripts/harness.py" {step} *)' for step in approved]
        return host.run(f"/acme:harness {request}", conductor(commands), plugins=[plugin], allow=allow, mode=mode)

    return run


def begin(host, commands):
    assert "No runs" in (yield from shell(commands["list"]))
    yield write(host.project / ".ai/specs" / RUN / "requirement.md", """Refund "part" of a payment; it's $5 `max`.""")
    return (yield from shell(commands["start"]))


def requests_of(run, role):
    return [request for request in run.requests if f"You are the {role}." in text_of(request["system"])]


def test_from_a_requirement_through_a_failed_round_to_a_pass(reference_host, plugin):
    host, session = reference_host, sessions(reference_host, plugin)
    code, built = host.project / "refund.py", {"files": ["refund.py"]}
    read = Call("Read", {"file_path": str(code)})
    turns = [
        says(VAGUE),
        {"answers": {"Q1": "Never."}},
        says(CLEAR),
        says(plan("Refund endpoint")),
        says(contract(4)),
        says(built, write(code, "assert False, 'unfinished'\n"), thinking=REASONING),
        says(built, read, write(code, "LIMIT = None\n"), thinking=REASONING),
        says(evaluation(3, 4, ["major"], gaps=["Nothing covers a second refund."]), read),
        says(contract(5) | {"reason": "Repeats were missed."}),
        says(built, read, write(code, "LIMIT = 5\n"), thinking=REASONING),
        says(evaluation(5, 5, weaknesses=["minor"]), read),
    ]

    def conductor(commands):
        yield (yield from follow((yield from begin(host, commands)), turns))

    run = session("Refund part of a payment", conductor)
    assert [result.text for result in run.results if result.is_error] == []
    assert "PASS at quality 9.9 with 5 of 5 items met" in run.results[-1].text and "DONE" in run.results[-1].text
    assert code.read_text() == "LIMIT = 5\n"

    trail = tree(host.project / ".ai/specs" / RUN)
    assert set(trail) == {
        *("requirement.md", "state.json", "brief.md", "spec.md", "summary.md"),
        *(f"sprint-1/{page}.md" for page in ("contract", "contract-v1", "gate-r1", "diff-r1", "diff-r2")),
        *(f"sprint-1/{page}.md" for page in ("eval-log-r1", "feedback-r1", "eval-log-r2")),
    }
    assert b"RETRY at quality 7.3" in trail["sprint-1/eval-log-r1.md"]
    assert b"""Refund "part" of a payment; it's $5 `max`.""" in trail["summary.md"]

    seen = {role: json.dumps(requests_of(run, role)) for role in ("planner", "generator", "evaluator")}
    assert all("rules/safety.md" in text and "patterns/api.md" in text for text in seen.values())
    assert "AssertionError: unfinished" in seen["generator"] and "Fault 0." in seen["generator"]
    assert "Behaviour 5 holds." in seen["evaluator"] and "LIMIT = 5" in seen["evaluator"]
    assert "+LIMIT = 5" in seen["evaluator"]
    assert REASONING in run.seen_by_model and REASONING not in seen["evaluator"]


def test_a_run_that_stalls_ends_in_halt_and_a_later_session_resumes_it(reference_host, plugin):
    host, session = reference_host, sessions(reference_host, plugin)
    (host.project / "refund.py").touch()

    def stalling(commands):
        turns = [says(CLEAR), says(plan()), says(contract()), *[says(BUILT), says(evaluation(9))] * 3]
        yield (yield from follow((yield from begin(host, commands)), turns))

    def resuming(commands):
        assert f"{RUN}: HALT, waiting for the person" in (yield from shell(commands["list"]))
        turns = [{"choice": "retry", "note": "Use the ledger."}, says(BUILT), says(evaluation())]
        yield (yield from follow((yield from shell(commands["next"])), turns))

    halt = session("Refund part of a payment", stalling).results[-1].text
    assert "round 3: HALT at quality 9.4 with 9 of 10 items met" in halt and "Stop. Tell the person" in halt
    assert "round 4: PASS" in session(RUN, resuming).results[-1].text


def test_the_gate_does_not_run_the_projects_code_without_the_persons_leave(reference_host, plugin):
    host, session = reference_host, sessions(reference_host, plugin)
    (host.project / ".ai/harness.ini").write_text("[commands]\ntests = touch marker\n")

    def conductor(commands):
        directions = yield from follow(
            (yield from begin(host, commands)), [says(CLEAR), says(plan()), says(contract())]
        )
        yield write(host.project / ".ai/specs" / RUN / "reply.json", json.dumps(BUILT))
        yield Call("Bash", {"command": command_in(directions)})

    assert "requires approval" in session("Refund", conductor, approved=["start"], mode="default").results[-1].text
    assert not (host.project / "marker").exists()


@pytest.fixture
def prompt(host):
    brief = host.project / ".ai/specs" / RUN / "brief.md"
    brief.parent.mkdir(parents=True)
    brief.write_text("Your reply")
    return f"Read {brief} and do what it says."


@pytest.mark.parametrize("role", ["evaluator", "planner", "generator"])
def test_the_host_refuses_each_agent_the_tools_that_it_must_not_have(host, plugin, prompt, role):
    """The session itself is allowed all of them."""
    marker = host.project / "marker"
    attempts = [Call("Bash", {"command": "touch marker"}), agent("general-purpose", "Help.", [write(marker, "x")])]
    tools = {"Read", "Grep", "Glob"}
    if role == "generator":
        tools |= {"Write", "Edit"}
    else:
        attempts += [write(marker, "x"), Call("Edit", {"file_path": str(marker), "old_string": "", "new_string": "x"})]
    run = host.run("Go.", [agent(f"acme:{role}", prompt, attempts)], plugins=[plugin])

    assert {tool["name"] for tool in requests_of(run, role)[0]["tools"]} == tools
    refusals = [exchange.result for exchange in run.exchanges[1:]]
    assert [result.is_error and "No such tool" in result.text for result in refusals] == [True] * len(attempts)
    assert not marker.exists()


def test_the_generator_cannot_touch_the_state_or_the_settings(host, plugin, prompt):
    targets = [host.project / ".ai/specs" / RUN / "state.json", host.project / ".ai/harness.ini"]
    run = host.run("Go.", [agent("acme:generator", prompt, [write(path, "x") for path in targets])], plugins=[plugin])
    assert "Only the harness script writes the trail" in run.results[1].text
    assert run.results[2].is_error
    assert not any(path.exists() for path in targets)


def test_the_evaluator_cannot_be_told_the_generators_reasoning(host, plugin, prompt):
    texts = f"{prompt} {REASONING}", f"Read this: {REASONING} {prompt}", prompt
    calls = [agent(name, text, []) for name in ("acme:evaluator", "Acme:Evaluator") for text in texts]
    run = host.run("Go.", calls, plugins=[plugin])
    refused = ["only the prompt that the harness script printed" in result.text for result in run.results]
    assert refused == [True, True, False] * 2
    assert len(requests_of(run, "evaluator")) == 2


def test_the_model_loads_the_principles_and_gets_the_conventions(host, plugin):
    loaded = host.run("Go.", [Call("Skill", {"skill": "acme:principles"})], plugins=[plugin])
    command = re.search(r"python3 -I .* conventions WORDS", text_of(loaded.requests[-1]["messages"]))[0]
    run = host.run("Go.", [Call("Bash", {"command": command.replace("WORDS", "migration")})], plugins=[plugin])
    assert "rules/code.md" in run.results[0].text and "# Stored data" in run.results[0].text


def test_an_installed_copy_starts_a_run_from_a_file(host, plugin):
    assert host.cli("plugin", "marketplace", "add", plugin).returncode == 0
    assert host.cli("plugin", "install", "acme@acme").returncode == 0
    (host.project / ".ai").mkdir()
    (host.project / ".ai/harness.ini").write_text("[commands]\ntests = true\n")
    (host.project / "my wish.md").write_text("Refund a payment.")
    start = re.search(r'python3 -I ".*" start .*', text_of(host.run("/acme:harness").requests[0]["messages"]))[0]

    def conductor():
        directions = yield from shell(start.replace("DOMAIN/NAME", RUN) + ' --file "my wish.md"')
        yield (yield from follow(directions, [says(CLEAR)]))

    run = host.run("/acme:harness my wish.md", conductor(), allow=[f"Bash({start.partition(' DOMAIN')[0]} *)"])
    assert "clear enough to plan" in run.results[-1].text
    assert "Refund a payment." in json.dumps(requests_of(run, "planner"))
