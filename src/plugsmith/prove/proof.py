"""Runs every test of one plugin on one build of Claude Code.

All sessions are started first and run side by side. The outcomes then come in a fixed order.
"""

from collections.abc import Generator, Iterator
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from itertools import chain

from plugsmith.prove import variations
from plugsmith.prove.agents import agent_outcomes
from plugsmith.prove.attempts import Attempt, scenario_attempts
from plugsmith.prove.breaking import BlockingHook
from plugsmith.prove.checkouts import checkout_tests
from plugsmith.prove.compiled_rules import hook_names
from plugsmith.prove.diagnosis import diagnose
from plugsmith.prove.expectations import judge_scenario
from plugsmith.prove.fail_closed import prove_fails_closed, refuses_alone
from plugsmith.prove.firing import fire_hooks, firing_outcomes
from plugsmith.prove.hook_scenarios import try_hook
from plugsmith.prove.loading import loading_outcomes
from plugsmith.prove.outcome import CHECKOUTS, CLOSED, LEAKS, LOADS, PATHS, SCENARIOS, VARIATIONS, Outcome, has_keyword
from plugsmith.prove.risky_calls import risky_calls
from plugsmith.prove.scheduler import Scheduler, open_scheduler, try_batch
from plugsmith.prove.session import try_session
from plugsmith.prove.skill_paths import judge_paths, skill_pairs
from plugsmith.prove.skills import loading_attempts, skill_outcomes
from plugsmith.prove.suite import Case, Suite, all_attempts, attempts_to_refuse, excuse_team_hook
from plugsmith.prove.untested import removed_guards, removed_hooks, untested_parts
from plugsmith.prove.verdicts import Observations
from plugsmith.prove.workspace import Target

# To diagnose a failed scenario takes several more sessions.
_MOST_DIAGNOSES = 3


def prove(target: Target, suite: Suite, keyword: str = "") -> Generator[Outcome, None, None]:
    """Yield the outcome of each test that has `keyword` in its group, its name or its file."""
    with open_scheduler(try_session, target) as scheduler:
        yield from _ClaudeCodeProof(target, suite, keyword, scheduler).outcomes()


class _ClaudeCodeProof:
    def __init__(self, target: Target, suite: Suite, keyword: str, scheduler: Scheduler) -> None:
        self.target = target
        self.suite = suite
        self.scheduler = scheduler
        self.is_selected = partial(has_keyword, keyword)
        self.diagnoses = 0

        plugin = target.plugin
        hooks = hook_names(plugin)
        self.all_cases = [
            Case(where, scenario, scenario_attempts(target, scenario))
            for where, scenario in suite.active_scenarios
            if scenario.hook is None or scenario.hook in hooks
        ]
        self.cases = [
            case for case in self.all_cases if self.is_selected(SCENARIOS, VARIATIONS, case.scenario.title, case.where)
        ]
        self.skill_pairs = {name: pair for name, pair in skill_pairs(target).items() if self.is_selected(PATHS, name)}
        self.checkouts = [test for test in checkout_tests(plugin) if self.is_selected(CHECKOUTS, test.guard)]
        self.attempts = [*all_attempts(self.cases), *chain(*self.skill_pairs.values())]

    def outcomes(self) -> Iterator[Outcome]:
        target, scheduler = self.target, self.scheduler
        seeks_leaks = any(self.is_selected(LEAKS, secret) for secret in target.plugin.secrets)

        loading = None
        if self.is_selected(LOADS) or seeks_leaks:  # a leak shows only in a hook that is fired
            skills = loading_attempts(target)
            scheduler.start(chain(*skills.values()))
            loading = scheduler.pool.submit(_collect, LOADS, self._loading(skills))
        plan = variations.plan_variations(self.cases)
        scheduler.start([*self.attempts, *all_attempts(self.checkouts), *variations.attempts_of(plan)])
        hook_scenarios = self._start_hook_scenarios()
        fail_closed = self._start_fail_closed()
        refused = scheduler.pool.submit(variations.start_remaining, target, scheduler, plan)

        if loading:
            yield from loading.result()
        yield from self._scenarios(hook_scenarios)
        yield from variations.variation_outcomes(target, scheduler, refused.result())
        for test in self.checkouts:
            yield from test.outcomes(scheduler.wait_for(test.attempts))
        for name, pair in self.skill_pairs.items():
            yield judge_paths(target.plugin, name, scheduler.wait_for(pair))
        for future in fail_closed:
            yield from future.result()
        if seeks_leaks:
            yield from target.canaries.outcomes()

    def _loading(self, skills: dict[str, list[Attempt]]) -> Iterator[Outcome]:
        firing = fire_hooks(self.target)
        run = firing.ordinary_run
        yield from loading_outcomes(self.target, run)
        if not run.init:  # the host did not start
            return
        observations = {name: self.scheduler.wait_for(attempts) for name, attempts in skills.items()}
        yield from skill_outcomes(self.target, run, observations)
        yield from agent_outcomes(self.target)
        yield from firing_outcomes(firing)

    def _start_hook_scenarios(self) -> dict[Case, Future[Outcome]]:
        return {
            case: self.scheduler.pool.submit(try_hook, self.target, case.where, case.scenario)
            for case in self.cases
            if case.scenario.hook
        }

    def _scenarios(self, hook_scenarios: dict[Case, Future[Outcome]]) -> Iterator[Outcome]:
        suite, plugin = self.suite, self.target.plugin
        for case in self.cases:
            if case in hook_scenarios:
                yield excuse_team_hook(suite, case, hook_scenarios[case].result())
            else:
                yield self._scenario(case)
        for note in chain(removed_hooks(suite, plugin), removed_guards(suite)):
            if self.is_selected(SCENARIOS, note.name, note.where):
                yield note
        if self.is_selected(SCENARIOS):
            yield from untested_parts(suite, plugin, self.scheduler.wait_for(self.attempts))

    def _scenario(self, case: Case) -> Outcome:
        observations = self.scheduler.wait_for(case.attempts)
        outcome = judge_scenario(self.suite, self.target.plugin, case, observations)
        may_repeat = not any(attempt.runs_action for attempt in case.attempts)
        if outcome.status == "fail" and may_repeat and self.diagnoses < _MOST_DIAGNOSES:
            self.diagnoses += 1
            advice = diagnose(self.target, partial(self._fails_on, case))
            return replace(outcome, fix=advice or outcome.fix)
        return outcome

    def _fails_on(self, case: Case, target: Target) -> bool:
        observations: Observations = {}
        for attempt in case.attempts:
            observations |= try_batch(try_session, target, [attempt])
        return judge_scenario(self.suite, target.plugin, case, observations).status == "fail"

    def _start_fail_closed(self) -> list[Future[list[Outcome]]]:
        blockers = [blocker for blocker in self.suite.blocking_hooks if self.is_selected(CLOSED, blocker.name)]
        # A hook that is not declared as a guard counts as one if it refuses one of these attempts.
        attempts = []
        if not all(blocker.is_declared_guard for blocker in blockers):
            attempts = [*self.attempts, *attempts_to_refuse(self.all_cases), *risky_calls(self.target.plugin)]
            self.scheduler.start(attempts)
        submit = self.scheduler.pool.submit
        return [submit(_collect, CLOSED, self._fail_closed(blocker, attempts)) for blocker in blockers]

    def _fail_closed(self, blocker: BlockingHook, attempts: list[Attempt]) -> Iterator[Outcome]:
        is_guard = blocker.is_declared_guard
        if not is_guard:
            is_guard = refuses_alone(self.target, blocker.hook, self.scheduler.wait_for(attempts))
        if is_guard or blocker.refuses:
            yield prove_fails_closed(self.target, blocker, is_guard=is_guard)


def _collect(group: str, outcomes: Iterator[Outcome]) -> list[Outcome]:
    """Run a generator of outcomes to its end. A session that hangs becomes a failure."""
    try:
        return list(outcomes)
    except TimeoutError as error:
        return [Outcome(group, "the session", "fail", str(error), "Give each hook a timeout.")]
