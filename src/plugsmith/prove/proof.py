"""The whole proof of one plugin on one build. Sessions run side by side, and outcomes come in a fixed order."""

import contextlib
import math
import os
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

from plugsmith.prove import process
from plugsmith.prove.agents import prove_agents
from plugsmith.prove.attempts import Attempt, scenario_attempts
from plugsmith.prove.breaking import BlockingHook
from plugsmith.prove.checkouts import checkout_trials
from plugsmith.prove.compiled_rules import hook_names
from plugsmith.prove.diagnosis import blame
from plugsmith.prove.fail_closed import prove_closed, refused_alone
from plugsmith.prove.firing import firing_outcomes, take_tour
from plugsmith.prove.hook_scenarios import try_hook
from plugsmith.prove.loading import loading_outcomes
from plugsmith.prove.outcome import CHECKOUTS, CLOSED, LEAKS, LOADS, PATHS, SCENARIOS, VARIATIONS, Outcome
from plugsmith.prove.risky_calls import provocations
from plugsmith.prove.session import Observations, batches, try_batch
from plugsmith.prove.skill_paths import judge_paths, skill_pairs
from plugsmith.prove.skills import loading_attempts, skill_outcomes
from plugsmith.prove.suite import Suite, gone_hooks, judge_hook, judge_scenario, retired_scenarios, untested_parts
from plugsmith.prove.variations import Refusal, Varied, judge_varied, summary, vary
from plugsmith.prove.verdicts import REFUSALS
from plugsmith.prove.workspace import Target
from plugsmith.spec.scenario import Scenario

_WORKERS = min((os.cpu_count() or 1) + 2, 8)  # more than the cores, since a hanging hook only waits
_VARIED_PER_SESSION = 30  # they are the last to start, and one long session would leave a core idle
_MOST_EXPLAINED = 3  # failed scenarios, each of which is tried again in its author's conditions


@dataclass(frozen=True)
class _Trial:
    where: str
    scenario: Scenario
    attempts: list[Attempt]


def prove(target: Target, suite: Suite, keyword: str = "") -> Generator[Outcome, None, None]:
    """Only what has `keyword` in its group, its name or its file."""
    with session_pool(target) as pool:
        yield from _Proof(target, suite, keyword, pool).outcomes()


@contextlib.contextmanager
def session_pool(target: Target) -> Iterator[ThreadPoolExecutor]:
    """Threads to run sessions in. No session outlives it."""
    pool = ThreadPoolExecutor(_WORKERS)
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        target.stopped.set()
        process.end_all()
        pool.shutdown()


class _Proof:
    """A task of the pool waits only for tasks that were submitted before it, so the pool cannot lock up."""

    def __init__(self, target: Target, suite: Suite, keyword: str, pool: ThreadPoolExecutor) -> None:
        self.target, self.suite, self.keyword, self.pool = target, suite, keyword, pool
        self._sessions: dict[Attempt, Future[Observations]] = {}
        hooks = (None, *hook_names(target.plugin))
        self.trials = [
            _Trial(where, each, scenario_attempts(target, each))
            for where, each in suite.scenarios
            if each.guard not in suite.retired and each.hook in hooks
        ]

    def outcomes(self) -> Iterator[Outcome]:
        target, suite, plugin, chosen = self.target, self.suite, self.target.plugin, self._chosen
        trials = [each for each in self.trials if chosen(SCENARIOS, VARIATIONS, each.scenario.title, each.where)]
        pairs = {name: pair for name, pair in skill_pairs(target).items() if chosen(PATHS, name)}
        moved = [each for each in checkout_trials(plugin) if chosen(CHECKOUTS, each.guard)]
        leaks = any(chosen(LEAKS, secret) for secret in plugin.secrets)
        attempts = _joined([*(each.attempts for each in trials), *pairs.values()])

        loading = self._start_loading() if chosen(LOADS) or leaks else None
        self._start(attempts + _joined(each.attempts for each in moved))
        hook_trials = [
            self.pool.submit(try_hook, target, each.where, each.scenario) if each.scenario.hook else None
            for each in trials
        ]
        broken = self._start_breaking(attempts)
        varied = self.pool.submit(self._start_variations, trials)

        yield from loading.result() if loading else ()
        yield from self._scenarios(trials, hook_trials)
        leftovers = (*gone_hooks(suite, plugin), *retired_scenarios(suite))
        yield from (each for each in leftovers if chosen(SCENARIOS, each.name, each.where))
        if chosen(SCENARIOS):
            yield from untested_parts(suite, plugin, self._seen(attempts))
        yield from self._variations(varied.result())
        for trial in moved:
            yield from trial.outcomes(self._seen(trial.attempts))
        for name, pair in pairs.items():
            yield judge_paths(plugin, name, self._seen(pair))
        for future in broken:
            yield from future.result()
        yield from target.canaries.outcomes() if leaks else ()

    def _chosen(self, *names: str) -> bool:
        return self.keyword.casefold() in " ".join(names).casefold()

    def _start(self, attempts: list[Attempt]) -> None:
        for batch in batches([each for each in attempts if each not in self._sessions]):
            self._sessions.update(dict.fromkeys(batch, self.pool.submit(try_batch, self.target, batch)))

    def _seen(self, attempts: Iterable[Attempt]) -> Observations:
        return {attempt: self._sessions[attempt].result()[attempt] for attempt in attempts}

    def _start_loading(self) -> Future[list[Outcome]]:
        target, skills = self.target, loading_attempts(self.target)

        def outcomes() -> Iterator[Outcome]:
            tour = take_tour(target)
            yield from loading_outcomes(target, tour.runs[0])
            if tour.runs[0].init:
                yield from skill_outcomes(target, tour.runs[0], {name: self._seen(skills[name]) for name in skills})
                yield from prove_agents(target)
                yield from firing_outcomes(tour)

        self._start(_joined(skills.values()))
        return self.pool.submit(_collect, LOADS, outcomes)

    def _start_breaking(self, attempts: list[Attempt]) -> list[Future[list[Outcome]]]:
        target = self.target
        blockers = [each for each in self.suite.blocking_hooks if self._chosen(CLOSED, each.name)]
        if not all(each.is_declared for each in blockers):
            refused = _joined(each.attempts for each in self.trials if each.scenario.expect in REFUSALS)
            attempts = list(dict.fromkeys([*attempts, *refused, *provocations(target.plugin)]))
            self._start(attempts)

        def outcomes(blocker: BlockingHook) -> Iterator[Outcome]:
            is_guard = blocker.is_declared or refused_alone(target, blocker.hook, self._seen(attempts))
            if is_guard or blocker.refuses:
                yield prove_closed(target, blocker, is_guard=is_guard)

        return [self.pool.submit(_collect, CLOSED, partial(outcomes, blocker)) for blocker in blockers]

    def _start_variations(self, trials: list[_Trial]) -> list[Varied]:
        refusals = [
            Refusal(each.scenario.title, each.where, attempt, observed)
            for each in trials
            if each.scenario.expect in REFUSALS and each.scenario.vary
            for attempt, observed in self._seen(each.attempts).items()
            if observed.verdict in REFUSALS and not each.scenario.action
        ]
        varied = vary(self.target, refusals)
        # Each request repeats the inputs before it, so every session gets its share of the large ones, at its end.
        attempts = sorted(_joined(each.attempts for each in varied), key=lambda each: each.size)
        sessions = math.ceil(len(attempts) / _VARIED_PER_SESSION)
        for number in range(sessions):
            self._start(attempts[number::sessions])
        return varied

    def _variations(self, varied: list[Varied]) -> Iterator[Outcome]:
        judged = [self.pool.submit(judge_varied, self.target, each, self._seen(each.attempts)) for each in varied]
        yield from summary([future.result() for future in judged])

    def _scenarios(self, trials: list[_Trial], hook_trials: list[Future[Outcome] | None]) -> Iterator[Outcome]:
        explained = 0
        for trial, hook_trial in zip(trials, hook_trials, strict=True):
            if hook_trial:
                yield judge_hook(self.suite, trial.scenario, hook_trial.result())
                continue
            outcome = self._judge(trial, self._seen(trial.attempts))
            runs_a_program = any(each.carried_out for each in trial.attempts)
            if outcome.status == "fail" and explained < _MOST_EXPLAINED and not runs_a_program:
                explained += 1
                outcome = replace(outcome, fix=blame(self.target, partial(self._fails, trial)) or outcome.fix)
            yield outcome

    def _judge(self, trial: _Trial, seen: Observations) -> Outcome:
        return judge_scenario(self.suite, self.target.plugin, trial.where, trial.scenario, seen)

    def _fails(self, trial: _Trial, target: Target) -> bool:
        return self._judge(trial, {each: try_batch(target, [each])[each] for each in trial.attempts}).status == "fail"


def _joined(groups: Iterable[Iterable[Attempt]]) -> list[Attempt]:
    return [attempt for group in groups for attempt in group]


def _collect(group: str, work: Callable[[], Iterator[Outcome]]) -> list[Outcome]:
    try:
        return list(work())
    except TimeoutError as error:
        return [Outcome(group, "the session", "fail", str(error), "Give each hook a timeout.")]
