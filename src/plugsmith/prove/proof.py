"""The whole proof of one plugin on one build. Sessions run side by side, and outcomes come in a fixed order."""

import os
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from plugsmith.prove import process
from plugsmith.prove.attempts import Attempt, scenario_attempts
from plugsmith.prove.breaking import BlockingHook
from plugsmith.prove.checkouts import checkout_trials
from plugsmith.prove.expectations import (
    Suite,
    gone_hooks,
    hook_names,
    judge_hook,
    judge_scenario,
    retired_scenarios,
    untested_parts,
)
from plugsmith.prove.faults import prove_closed, refused_alone
from plugsmith.prove.hook_trials import try_hook
from plugsmith.prove.loading import prove_loading
from plugsmith.prove.outcome import CHECKOUTS, CLOSED, LEAKS, LOADS, PATHS, SCENARIOS, Outcome
from plugsmith.prove.paths import judge_paths, skill_pairs
from plugsmith.prove.session import Observations, batches, try_batch
from plugsmith.prove.stage import Bench

_WORKERS = min((os.cpu_count() or 1) + 2, 8)  # more than the cores, since a hanging hook only waits


def prove(bench: Bench, suite: Suite, keyword: str = "") -> Generator[Outcome, None, None]:
    """Only what has `keyword` in its group, its name or its file."""

    def chosen(*names: str) -> bool:
        return keyword.casefold() in " ".join(names).casefold()

    plugin = bench.plugin
    hooks = hook_names(plugin)
    tried = [
        (where, each, scenario_attempts(bench, each))
        for where, each in suite.scenarios
        if chosen(SCENARIOS, each.title, where) and each.guard not in suite.retired and each.hook in (None, *hooks)
    ]
    pairs = {name: pair for name, pair in skill_pairs(bench).items() if chosen(PATHS, name)}
    leaks = any(chosen(LEAKS, secret) for secret in plugin.secrets)
    attempts = [each for *_, some in tried for each in some] + [each for pair in pairs.values() for each in pair]
    moved = [each for each in checkout_trials(plugin) if chosen(CHECKOUTS, each.guard)]
    sessions: dict[Attempt, Future[Observations]] = {}

    def seen(some: list[Attempt]) -> Observations:
        return {attempt: sessions[attempt].result()[attempt] for attempt in some}

    def closed(blocker: BlockingHook) -> Iterator[Outcome]:
        if blocker.refuses or refused_alone(bench, blocker.hook, seen(attempts)):
            yield prove_closed(bench, blocker)

    pool = ThreadPoolExecutor(_WORKERS)
    try:
        loading = pool.submit(_collect, LOADS, partial(prove_loading, bench)) if chosen(LOADS) or leaks else None
        for batch in batches([*attempts, *(attempt for each in moved for attempt in each.attempts)]):
            sessions |= dict.fromkeys(batch, pool.submit(try_batch, bench, batch))
        trials = [pool.submit(try_hook, bench, where, each) if each.hook else None for where, each, _ in tried]
        blockers = (each for each in suite.blocking_hooks if chosen(CLOSED, each.name))
        broken = [pool.submit(_collect, CLOSED, partial(closed, blocker)) for blocker in blockers]

        yield from loading.result() if loading else ()
        for (where, scenario, some), hook_trial in zip(tried, trials, strict=True):
            if hook_trial:
                yield judge_hook(suite, scenario, hook_trial.result())
            else:
                yield judge_scenario(suite, plugin, where, scenario, seen(some))
        yield from (each for each in gone_hooks(suite, plugin) if chosen(SCENARIOS, each.name, each.where))
        yield from (each for each in retired_scenarios(suite) if chosen(SCENARIOS, each.name, each.where))
        if chosen(SCENARIOS):
            yield from untested_parts(suite, plugin, seen(attempts))
        for trial in moved:
            yield from trial.outcomes(seen(trial.attempts))
        for name, pair in pairs.items():
            yield judge_paths(plugin, name, seen(pair))
        for future in broken:
            yield from future.result()
        yield from bench.canaries.outcomes() if leaks else ()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        bench.stopped.set()
        process.end_all()
        pool.shutdown()


def _collect(group: str, work: Callable[[], Iterator[Outcome]]) -> list[Outcome]:
    try:
        return list(work())
    except TimeoutError as error:
        return [Outcome(group, "the session", "fail", str(error), "Give each hook a timeout.")]
