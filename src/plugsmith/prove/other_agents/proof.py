"""The proof of one plugin on Codex or Copilot CLI: it installs, guards, meets its scenarios and fails closed."""

from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from plugsmith.errors import UserError
from plugsmith.host.matchers import read_matcher
from plugsmith.prove.attempts import Attempt, scenario_attempts
from plugsmith.prove.compiled_rules import is_generated
from plugsmith.prove.model import Call
from plugsmith.prove.other_agents import self_test
from plugsmith.prove.other_agents.codex_runner import CodexRunner
from plugsmith.prove.other_agents.copilot_runner import CopilotRunner
from plugsmith.prove.other_agents.fail_closed import faults_for, judge_fault
from plugsmith.prove.other_agents.scenario_runner import FAILED, IGNORED, ScenarioRunner, try_batch
from plugsmith.prove.other_agents.unsupported import why_not_attempt, why_not_scenario
from plugsmith.prove.outcome import CLOSED, LOADS, SCENARIOS, Outcome
from plugsmith.prove.proof import session_pool
from plugsmith.prove.risky_calls import provocations
from plugsmith.prove.session import Observations, batches
from plugsmith.prove.suite import Suite, judge_scenario, retired_scenarios
from plugsmith.prove.verdicts import REFUSALS, Observation
from plugsmith.prove.workspace import Target
from plugsmith.spec.scenario import LEAST_INPUT, Scenario

RUNNERS: dict[str, type[ScenarioRunner[Any]]] = {kind.driver.name: kind for kind in (CodexRunner, CopilotRunner)}

_ORDINARY = {"Bash": "command", "Read": "read", "Write": "write", "Edit": "edit"}
_SYNC = "Run plugin-sync, which writes the manifest and the hooks for this agent."
_CHECK_MANIFEST = "Check the matcher, and that the manifest which this agent reads names the hooks."


def prove_on(
    kind: type[ScenarioRunner[Any]], target: Target, suite: Suite, keyword: str = ""
) -> Generator[Outcome, None, None]:
    """Only what has `keyword` in its group, its name or its file."""
    with session_pool(target) as pool:
        self_test.require_barriers(kind, target, pool)
        yield from _Proof(kind, target, suite, keyword, pool).outcomes()


@dataclass(frozen=True)
class _Case:
    where: str
    scenario: Scenario
    attempts: list[Attempt]  # those that the agent can try
    left_out: str  # why it cannot try the rest


def _case(kind: type[ScenarioRunner[Any]], target: Target, where: str, scenario: Scenario) -> _Case:
    if why := why_not_scenario(kind, target, scenario):
        return _Case(where, scenario, [], why)
    reasons = {each: why_not_attempt(kind, each) for each in scenario_attempts(target, scenario)}
    attempts = [replace(each, alone=not each.call) for each, why in reasons.items() if not why]  # one prompt a session
    return _Case(where, scenario, attempts, " ".join(reasons.values()).strip())


class _Proof:
    def __init__(
        self, kind: type[ScenarioRunner[Any]], target: Target, suite: Suite, keyword: str, pool: ThreadPoolExecutor
    ) -> None:
        self.kind, self.target, self.suite, self.keyword, self.pool = kind, target, suite, keyword, pool
        self.title = kind.driver.product.title
        self._sessions: dict[Attempt, Future[Observations]] = {}
        self.cases = [
            _case(kind, target, where, each) for where, each in suite.scenarios if each.guard not in suite.retired
        ]
        self.guards = [each for each in suite.blocking_hooks if each.refuses and each.hook.event == "PreToolUse"]
        self.ordinary = {
            name: Attempt(Call(tool, LEAST_INPUT[tool] | ({} if tool == "Bash" else {"file_path": f"{name}.txt"})))
            for tool, name in _ORDINARY.items()
            if any(read_matcher(each.hook.matcher).hits(tool) for each in self.guards)
        }
        self.provocations = provocations(target.plugin) if self.guards else []

    def outcomes(self) -> Iterator[Outcome]:
        installs = self._installs()
        if self._chosen(LOADS) or installs.status == "fail":
            yield installs
        if installs.status == "fail":
            return
        chosen = [each for each in self.cases if self._chosen(SCENARIOS, each.scenario.title, each.where)]
        attempts = [attempt for each in chosen for attempt in each.attempts]
        if self._chosen(LOADS) or self._chosen(CLOSED):
            attempts = [*self.ordinary.values(), *self._to_be_refused(), *self.provocations, *attempts]
        self._start(attempts)
        if self._chosen(LOADS):
            yield from (self._ordinary_call(name, attempt) for name, attempt in self.ordinary.items())
            yield from self._guards_something()
        yield from map(self._scenario, chosen)
        yield from (each for each in retired_scenarios(self.suite) if self._chosen(SCENARIOS, each.name, each.where))
        if self._chosen(CLOSED):
            yield from self._fails_closed()

    def _chosen(self, *names: str) -> bool:
        return self.keyword.casefold() in " ".join(names).casefold()

    def _to_be_refused(self) -> list[Attempt]:
        return [attempt for each in self.cases if each.scenario.expect in REFUSALS for attempt in each.attempts]

    def _start(self, attempts: list[Attempt]) -> None:
        for batch in batches(list(dict.fromkeys(attempts))):
            self._sessions.update(dict.fromkeys(batch, self.pool.submit(try_batch, self.kind, self.target, batch)))

    def _seen(self, attempts: Iterable[Attempt]) -> Observations:
        return {attempt: self._sessions[attempt].result()[attempt] for attempt in attempts}

    def _installs(self) -> Outcome:
        install = self.target.install
        with self.target.workspace() as workspace:
            try:
                self.kind(workspace).install_as_user()
            except UserError as error:
                return Outcome(LOADS, "it installs", "fail", f"{error.what} {error.detail}")
        if absent := install.absent_dependencies:
            return Outcome(LOADS, "it installs", "note", f"{', '.join(absent)} lies elsewhere, and was left out.")
        others = ", ".join(each.name for each in list(install.packages)[1:])
        return Outcome(LOADS, "it installs", remark=others and f"(with {others}, which users must install by hand)")

    def _ordinary_call(self, name: str, attempt: Attempt) -> Outcome:
        """Its guards watch this kind of call on Claude Code, so they must see it here, and not stumble over it."""
        seen = self._seen([attempt])[attempt]
        outcome = partial(Outcome, LOADS, f"its guards judge an ordinary {name}", hooks=seen.hooks)
        own = [each for each in seen.hooks if each["own"]]
        if seen.verdict is None:
            return outcome("fail", f"it could not be tried: {seen.message}")
        if not own and seen.verdict in REFUSALS:
            return outcome("note", "another plugin refused it first.")
        are_generated = all(is_generated(each.hook) for each in self.guards)
        if not own:
            fix = _SYNC if are_generated else _CHECK_MANIFEST
            return outcome("fail", f"no hook of the plugin ran for it. {seen.message}".strip(), fix)
        is_unexplained = are_generated and not seen.guards
        if seen.verdict == "block" and (is_unexplained or any(each["outcome"] == FAILED for each in own)):
            return outcome("fail", "it is refused, because a hook fails on it.", _SYNC if are_generated else "")
        return outcome()

    def _guards_something(self) -> Iterator[Outcome]:
        outcome = partial(Outcome, LOADS, f"it guards on {self.title}")
        seen = self._seen([*self._to_be_refused(), *self.provocations]).values()
        expects_refusals = any(each.scenario.expect in REFUSALS and not each.scenario.hook for each in self.cases)
        ignored = [
            hook for each in seen for hook in each.hooks if hook["outcome"] == IGNORED and each.verdict == "allow"
        ]
        if any(each.verdict in REFUSALS for each in seen):
            yield outcome()
        elif ignored:
            detail = f"it guards nothing there: {self.title} went on after a hook had objected or failed."
            yield outcome("fail", detail, "Refuse with exit 2 and the reason on stderr.", hooks=ignored[:1])
        elif expects_refusals:
            yield outcome(
                "fail", "it guards nothing there: of what its scenarios expect it to refuse, it refused none."
            )
        elif any(each.refuses for each in self.suite.blocking_hooks):
            fix = "Write a scenario that it refuses, such as `- {bash: git push --force, expect: block}`."
            yield outcome("note", "no scenario shows that its guards refuse anything.", fix)

    def _scenario(self, case: _Case) -> Outcome:
        where, scenario, attempts, left_out = case.where, case.scenario, case.attempts, case.left_out
        if not attempts:
            return Outcome(SCENARIOS, scenario.title, "note", f"not tried on {self.title}: {left_out}", where=where)
        seen, remark = self._seen(attempts), ""
        if (
            scenario.expect == "ask"
            and not self.kind.can_ask
            and all(each.verdict == "block" for each in seen.values())
        ):
            seen = {attempt: replace(observed, verdict="ask") for attempt, observed in seen.items()}
            remark = "(blocked instead)"
        outcome = judge_scenario(self.suite, self.target.plugin, where, scenario, seen)
        if outcome.status == "pass" and left_out:
            detail = f"as expected when {attempts[0].path}, and otherwise not tried on {self.title}: {left_out}"
            return replace(outcome, status="note", detail=detail, hooks=[])
        return replace(outcome, remark=remark)

    def _fails_closed(self) -> Iterator[Outcome]:
        seen = self._seen(each for each in (*self._to_be_refused(), *self.provocations) if each.call)
        attempt = next((each for each, observed in seen.items() if _is_own_refusal(observed)), None)
        if not attempt:
            return
        faults = faults_for(self.guards)
        tried = [self.pool.submit(try_batch, self.kind, self.target, [attempt], fault.make) for fault in faults]
        for fault, broken in zip(faults, tried, strict=True):
            yield judge_fault(fault, seen[attempt], broken.result()[attempt])


def _is_own_refusal(observed: Observation) -> bool:
    return observed.verdict in REFUSALS and any(each["own"] for each in observed.hooks)
