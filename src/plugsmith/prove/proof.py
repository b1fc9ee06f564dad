"""The whole proof of one plugin on one build. Sessions run side by side, and outcomes come in a fixed order."""

import os
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from plugsmith.prove import process
from plugsmith.prove.attempts import Attempt, scenario_attempts, skill_attempts
from plugsmith.prove.expectations import Seen, judge_paths, judge_scenario, untested_guards, watches_skills
from plugsmith.prove.faults import BlockingHook, prove_closed
from plugsmith.prove.loading import prove_loading
from plugsmith.prove.outcome import CLOSED, LEAKS, LOADS, PATHS, SCENARIOS, Outcome
from plugsmith.prove.session import batches, try_batch
from plugsmith.prove.stage import Bench
from plugsmith.spec.scenario import Scenario

_ANY_SKILL = "another-plugin:hello"
_WORKERS = min((os.cpu_count() or 1) + 2, 8)  # more than the cores, since a hanging hook only waits


def prove(
    bench: Bench, scenarios: list[tuple[str, Scenario]], blocking: list[BlockingHook], keyword: str = ""
) -> Generator[Outcome, None, None]:
    """Only what has `keyword` in its group, its name or its file."""

    def chosen(*names: str) -> bool:
        return keyword.casefold() in " ".join(names).casefold()

    plugin = bench.plugin
    tried = [
        (where, each, scenario_attempts(bench, each))
        for where, each in scenarios
        if chosen(SCENARIOS, each.title, where)
    ]
    skills = plugin.skill_names or ([_ANY_SKILL] if watches_skills(plugin) else [])
    pairs = {name: skill_attempts(bench, name) for name in skills if chosen(PATHS, name)}
    pairs = {name: pair for name, pair in pairs.items() if len(pair) == 2}
    leaks = any(chosen(LEAKS, secret) for secret in plugin.secrets)
    attempts = [each for *_, some in tried for each in some] + [each for pair in pairs.values() for each in pair]

    pool = ThreadPoolExecutor(_WORKERS)
    try:
        loading = pool.submit(_collect, LOADS, partial(prove_loading, bench)) if chosen(LOADS) or leaks else None
        sessions: dict[Attempt, Future[Seen]] = {}
        for batch in batches(attempts):
            sessions |= dict.fromkeys(batch, pool.submit(try_batch, bench, batch))
        broken = [
            pool.submit(_collect, CLOSED, partial(prove_closed, bench, hook))
            for hook in blocking
            if chosen(CLOSED, hook.name)
        ]

        def seen(some: list[Attempt]) -> Seen:
            return {attempt: sessions[attempt].result()[attempt] for attempt in some}

        yield from loading.result() if loading else ()
        for where, scenario, some in tried:
            yield judge_scenario(plugin, where, scenario, seen(some))
        if chosen(SCENARIOS):
            yield from untested_guards(plugin, [scenario for _, scenario in scenarios], seen(attempts))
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
