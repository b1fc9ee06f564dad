"""Runs every test of one plugin on Codex or Copilot CLI.

The plugin must install, guard ordinary calls, meet its scenarios and fail closed.
"""

from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import partial

from plugsmith.errors import UserError
from plugsmith.host.matchers import read_matcher
from plugsmith.prove.attempts import Attempt
from plugsmith.prove.expectations import judge_scenario
from plugsmith.prove.model import Call
from plugsmith.prove.other_agents import self_test
from plugsmith.prove.other_agents.codex_runner import CodexRunner
from plugsmith.prove.other_agents.copilot_runner import CopilotRunner
from plugsmith.prove.other_agents.fail_closed import faults_for, judge_fault
from plugsmith.prove.other_agents.scenario_runner import FAILED, IGNORED, RunnerClass
from plugsmith.prove.other_agents.unsupported import supported_case
from plugsmith.prove.outcome import CLOSED, LOADS, SCENARIOS, Outcome, has_keyword
from plugsmith.prove.risky_calls import risky_calls
from plugsmith.prove.scheduler import Scheduler, open_scheduler, try_batch
from plugsmith.prove.suite import Case, Suite, all_attempts, attempts_to_refuse
from plugsmith.prove.untested import removed_guards
from plugsmith.prove.verdicts import REFUSALS, Observation
from plugsmith.prove.workspace import Target
from plugsmith.spec.scenario import LEAST_INPUT

RUNNERS: dict[str, RunnerClass] = {runner.driver.name: runner for runner in (CodexRunner, CopilotRunner)}

# Harmless calls, by what the report calls them.
_ORDINARY_CALLS = {
    "command": Call("Bash", LEAST_INPUT["Bash"]),
    "read": Call("Read", LEAST_INPUT["Read"] | {"file_path": "read.txt"}),
    "write": Call("Write", LEAST_INPUT["Write"] | {"file_path": "write.txt"}),
    "edit": Call("Edit", LEAST_INPUT["Edit"] | {"file_path": "edit.txt"}),
}
_SYNC = "Run plugin-sync, which writes the manifest and the hooks for this agent."
_CHECK_MANIFEST = "Check the matcher, and that the manifest which this agent reads names the hooks."


def prove_on(runner: RunnerClass, target: Target, suite: Suite, keyword: str = "") -> Generator[Outcome, None, None]:
    """Yield the outcome of each test that has `keyword` in its group, its name or its file."""
    with open_scheduler(runner.try_session, target) as scheduler:
        self_test.require_barriers(runner, target, scheduler.pool)
        yield from _OtherAgentProof(runner, target, suite, keyword, scheduler).outcomes()


class _OtherAgentProof:
    def __init__(self, runner: RunnerClass, target: Target, suite: Suite, keyword: str, scheduler: Scheduler) -> None:
        self.runner = runner
        self.target = target
        self.suite = suite
        self.scheduler = scheduler
        self.is_selected = partial(has_keyword, keyword)
        self.title = runner.driver.product.title

        self.cases = [supported_case(runner, target, where, scenario) for where, scenario in suite.active_scenarios]
        self.guards = [
            blocker for blocker in suite.blocking_hooks if blocker.refuses and blocker.hook.event == "PreToolUse"
        ]
        self.ordinary = {name: Attempt(call) for name, call in _ORDINARY_CALLS.items() if self._is_guarded(call)}
        self.likely_refused = attempts_to_refuse(self.cases)
        if self.guards:
            self.likely_refused += risky_calls(target.plugin)

    def _is_guarded(self, call: Call) -> bool:
        """Return whether a guard would see this call on Claude Code."""
        return any(read_matcher(guard.hook.matcher).hits(call.tool) for guard in self.guards)

    def outcomes(self) -> Iterator[Outcome]:
        installs = self._install()
        if installs.status == "fail":
            yield installs
            return
        cases = [case for case in self.cases if self.is_selected(SCENARIOS, case.scenario.title, case.where)]
        attempts = all_attempts(cases)
        if self.is_selected(LOADS) or self.is_selected(CLOSED):
            attempts = [*self.ordinary.values(), *self.likely_refused, *attempts]
        self.scheduler.start(attempts)

        if self.is_selected(LOADS):
            yield installs
            for name, attempt in self.ordinary.items():
                yield self._ordinary_call(name, self.scheduler.wait_for([attempt])[attempt])
            yield from self._guards_something()
        yield from map(self._scenario, cases)
        for note in removed_guards(self.suite):
            if self.is_selected(SCENARIOS, note.name, note.where):
                yield note
        if self.is_selected(CLOSED):
            yield from self._fails_closed()

    def _install(self) -> Outcome:
        outcome = Outcome(LOADS, "it installs")
        install = self.target.install
        with self.target.workspace() as workspace:
            try:
                self.runner(workspace).install_as_user()
            except UserError as error:
                return outcome.failed(f"{error.what} {error.detail}")
        if install.absent_dependencies:
            return outcome.noted(f"{', '.join(install.absent_dependencies)} lies elsewhere, and was left out.")
        if install.dependency_names:
            names = ", ".join(install.dependency_names)
            return replace(outcome, remark=f"(with {names}, which users must install by hand)")
        return outcome

    def _ordinary_call(self, name: str, observed: Observation) -> Outcome:
        """The guards that see such a call on Claude Code must see it here, and not fail on it."""
        outcome = Outcome(LOADS, f"its guards judge an ordinary {name}", hooks=observed.hooks)
        if observed.verdict is None:
            return outcome.failed(f"it could not be tried: {observed.message}")
        own_answers = [answer for answer in observed.hooks if answer["own"]]
        are_generated = all(guard.hook.is_generated for guard in self.guards)
        if not own_answers:
            if observed.verdict in REFUSALS:
                return outcome.noted("another plugin refused it first.")
            detail = f"no hook of the plugin ran for it. {observed.message}".strip()
            return outcome.failed(detail, _SYNC if are_generated else _CHECK_MANIFEST)
        if observed.verdict == "block" and _is_refused_by_failure(observed, are_generated):
            fix = _SYNC if are_generated else ""
            return outcome.failed("it is refused, because a hook fails on it.", fix)
        return outcome

    def _guards_something(self) -> Iterator[Outcome]:
        outcome = Outcome(LOADS, f"it guards on {self.title}")
        ignored = []
        for observed in self.scheduler.wait_for(self.likely_refused).values():
            if observed.verdict in REFUSALS:
                yield outcome
                return
            if observed.verdict == "allow":
                ignored += [answer for answer in observed.hooks if answer["outcome"] == IGNORED]
        if ignored:
            detail = f"it guards nothing there: {self.title} went on after a hook had objected or failed."
            yield outcome.with_hooks(ignored[:1]).failed(detail, "Refuse with exit 2 and the reason on stderr.")
        elif self._expects_refusals():
            yield outcome.failed("it guards nothing there: of what its scenarios expect it to refuse, it refused none.")
        elif any(blocker.refuses for blocker in self.suite.blocking_hooks):
            fix = "Write a scenario that it refuses, such as `- {bash: git push --force, expect: block}`."
            yield outcome.noted("no scenario shows that its guards refuse anything.", fix)

    def _expects_refusals(self) -> bool:
        scenarios = [case.scenario for case in self.cases if not case.scenario.hook]
        return any(scenario.expect in REFUSALS for scenario in scenarios)

    def _scenario(self, case: Case) -> Outcome:
        not_tried = f"not tried on {self.title}: {case.unsupported}"
        if not case.attempts:
            return Outcome(SCENARIOS, case.scenario.title, "note", not_tried, where=case.where)
        observations = self.scheduler.wait_for(case.attempts)
        remark = ""
        are_blocked = all(observed.verdict == "block" for observed in observations.values())
        if case.scenario.expect == "ask" and are_blocked and not self.runner.can_ask:
            remark = "(blocked instead)"
            for attempt, observed in observations.items():
                observations[attempt] = replace(observed, verdict="ask")
        outcome = judge_scenario(self.suite, self.target.plugin, case, observations)
        if outcome.status == "pass" and case.unsupported:
            detail = f"as expected when {case.attempts[0].skill_path}, and otherwise {not_tried}"
            return outcome.with_hooks([]).noted(detail)
        return replace(outcome, remark=remark)

    def _fails_closed(self) -> Iterator[Outcome]:
        """Take a call that the plugin refuses, and try it again with each fault."""
        observations = self.scheduler.wait_for(attempt for attempt in self.likely_refused if attempt.call)
        refused = [attempt for attempt, observed in observations.items() if _is_own_refusal(observed)]
        if not refused:
            return
        attempt = refused[0]
        futures = {}
        for fault in faults_for(self.guards):
            try_broken = partial(self.runner.try_session, prepare=fault.inject)
            futures[fault] = self.scheduler.pool.submit(try_batch, try_broken, self.target, [attempt])
        for fault, future in futures.items():
            yield judge_fault(fault, observations[attempt], future.result()[attempt])


def _is_refused_by_failure(observed: Observation, are_generated: bool) -> bool:
    if are_generated and not observed.guards:  # a generated guard logs each refusal of its own
        return True
    return any(answer["own"] and answer["outcome"] == FAILED for answer in observed.hooks)


def _is_own_refusal(observed: Observation) -> bool:
    return observed.verdict in REFUSALS and any(answer["own"] for answer in observed.hooks)
