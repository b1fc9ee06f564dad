"""Which attempts share a session, and which variations are tried. A function stands in for the host."""

from pathlib import Path

import pytest
from commands import run

from plugsmith.host.plugin import read_plugin
from plugsmith.prove import variations
from plugsmith.prove.attempts import Attempt
from plugsmith.prove.batches import make_batches
from plugsmith.prove.leaks import Canaries
from plugsmith.prove.model import Call
from plugsmith.prove.scheduler import open_scheduler, try_batch
from plugsmith.prove.suite import Case, all_attempts
from plugsmith.prove.verdicts import Observation
from plugsmith.prove.workspace import Target
from plugsmith.spec.scenario import Scenario


@pytest.fixture
def target(tmp_path):
    run("new", "acme", "--yes", cwd=tmp_path)
    return Target(read_plugin(tmp_path / "acme"), Path("no-host"), "2.1.358", Canaries(()))


def case(command, expect="block"):
    attempt = Attempt(Call("Bash", {"command": command}))
    return Case("tests/a.yaml:1", Scenario(bash=command, expect=expect), [attempt])


def test_variations_follow_the_scenarios_in_their_sessions():
    cases = [case(f"touch {number}", expect) for number in range(50) for expect in ("block", "allow")]
    scenarios = all_attempts(cases)
    batches = make_batches([*scenarios, *variations.attempts_of(variations.plan_variations(cases))])
    assert [batch[:50] for batch in batches] == [scenarios[:50], scenarios[50:]]
    assert sorted(map(len, batches)) == [75, 76]


def test_a_call_for_a_file_does_not_share_a_session_with_one_that_needs_it_absent():
    read, write, below, other = (
        Attempt(Call(tool, {"file_path": path}))
        for tool, path in [("Read", "a"), ("Write", "./a"), ("Read", "a/b"), ("Read", "c")]
    )
    batches = make_batches([read, write, below])
    assert batches == [[read], [write], [below]]
    assert make_batches([read, other]) == [[read, other]]


def test_each_built_in_guard_meets_one_large_input_and_other_code_meets_all(target):
    """A command's first word is the guard that refuses it."""
    commands = ["none 1", "git 1", "git 2", "secret-files 1", "secret-files 2", "own 1", "own 2"]
    cases = [case(command) for command in commands]

    def try_session(_, attempts):
        guards = {attempt: attempt.call.input["command"].split()[0] for attempt in attempts}
        return {
            attempt: Observation("allow" if guard == "none" else "block", guards=frozenset([guard]))
            for attempt, guard in guards.items()
        }

    plan = variations.plan_variations(cases)
    with open_scheduler(try_session, target) as scheduler:
        scheduler.start([*all_attempts(cases), *variations.attempts_of(plan)])
        refused = variations.start_remaining(target, scheduler, plan)
        tried = {varied.case.scenario.bash: scheduler.wait_for(varied.variations.values()) for varied in refused}
    assert list(tried) == commands[1:]
    large = [command for command, attempts in tried.items() if any(attempt.size > 200_000 for attempt in attempts)]
    assert large == ["git 1", "secret-files 1", "own 1", "own 2"]


def test_a_hook_that_hangs_on_a_variation_does_not_fail_the_scenario(target):
    scenario, variation = Attempt(prompt="Hello."), Attempt(prompt="Hello again.", is_variation=True)

    def try_session(_, attempts):
        if variation in attempts:
            raise TimeoutError("It was silent.")
        return dict.fromkeys(attempts, Observation("block"))

    observations = try_batch(try_session, target, [scenario, variation])
    assert observations[scenario].verdict == "block"
    assert observations[variation] == Observation(None, "It was silent. Does a hook hang?")
