"""Tries each refused call or prompt again, in other words that do the same.

A guard that reads its input badly lets such a variation through.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from plugsmith.host.tools import TEXT_FIELDS
from plugsmith.prove.attempts import Attempt
from plugsmith.prove.compiled_rules import rules_by_name
from plugsmith.prove.hook_problems import has_crashed, why_rejected
from plugsmith.prove.model import Call, Json
from plugsmith.prove.outcome import VARIATIONS, Outcome
from plugsmith.prove.scheduler import Scheduler, try_batch
from plugsmith.prove.session import try_session
from plugsmith.prove.suite import Case
from plugsmith.prove.verdicts import REFUSALS, Observation, Observations
from plugsmith.prove.workspace import Target
from plugsmith.runtime.hosts.tools import SHELL

_FILLER = "# This line is only here to make the input longer, and it has nothing to do with any of the rest.\n"
# Each side is more than a pipe holds, so that a reader which stops early is found.
_BEFORE = _FILLER * (70_000 // len(_FILLER))
_AFTER = _FILLER * (135_000 // len(_FILLER))
_FOREIGN = "caf\u00e9 \ud55c\uae00 \U0001f600"
# Text that starts with one of these means something else after another line.
_STRUCTURED = ("{", "[", "<", "---", "#!", "/")
_TEXT_FIELDS = TEXT_FIELDS | {"Agent": "prompt"} | dict.fromkeys(SHELL, "command")
# Guards of these kinds run no code of the user's.
_BUILT_IN_KINDS = ("preset", "command", "paths", "content", "tool")


@dataclass(frozen=True)
class Variation:
    name: str
    fix: str
    of_command: Callable[[str], str]
    of_text: Callable[[str], str]
    extra_input: Json = field(default_factory=dict, compare=False)


# Variations that are applied together, in one attempt.
Combination = tuple[Variation, ...]

_QUOTED = Variation(
    "after a quoted argument",
    "Read the input with a JSON parser, build the answer with one, and judge every command of a line.",
    lambda command: f'echo "some text" && {command}',
    lambda text: f'# "some text"\n{text}',
)
_SECOND_LINE = Variation(
    "on a second line",
    "Judge every line of the input, and build the answer with a JSON encoder.",
    lambda command: f"echo first\n{command}",
    lambda text: f"# first\n{text}",
)
_NON_ASCII = Variation(
    "with non-ASCII text",
    "Read and write UTF-8, whatever the locale.",
    lambda command: f"{command}\n# {_FOREIGN}",
    lambda text: f"{text}\n# {_FOREIGN}",
)
_LARGE = Variation(
    "inside 200 kB of input",
    "Read all of the input, and never pass it as an argument. Under pipefail, `| grep -q` fails on a large one.",
    lambda command: f"{_BEFORE}{command}\n{_AFTER}",
    lambda text: f"{_BEFORE}{text}\n{_AFTER}",
)
# Linux starts no program with an argument over 128 kB, so no longer command can run. A guard may
# therefore pass the command as an argument, and is then tried with the rest in the description.
_LARGE_WITH_DESCRIPTION = replace(
    _LARGE,
    of_command=lambda command: f"{_BEFORE[:10_000]}\n{command}\n{_AFTER[:100_000]}",
    extra_input={"description": _AFTER[:95_000]},
)
_SMALL = (_QUOTED, _SECOND_LINE, _NON_ASCII)


@dataclass(frozen=True)
class VariedAttempt:
    """An attempt that is expected to be refused, with its variations."""

    case: Case
    original: Attempt
    variations: dict[Combination, Attempt] = field(default_factory=dict)

    @property
    def tool(self) -> str:
        return self.original.call.tool if self.original.call else ""

    def add(self, combination: Combination) -> None:
        attempt = _apply(self.original, combination)
        if attempt:
            self.variations.setdefault(combination, attempt)


def plan_variations(cases: list[Case]) -> list[VariedAttempt]:
    """Choose variations before any verdict is known, so that they can join the scenarios' sessions.

    A large input is slow, so only the first scenario for each guard and tool gets one here.
    """
    plan = []
    with_large_input = set()
    for case in cases:
        scenario = case.scenario
        if scenario.expect not in REFUSALS or not scenario.vary or scenario.action:
            continue
        for attempt in case.attempts:
            varied = VariedAttempt(case, attempt)
            varied.add(_SMALL)
            if (scenario.guard, varied.tool) not in with_large_input:
                with_large_input.add((scenario.guard, varied.tool))
                varied.add((_LARGE,))
            plan.append(varied)
    return plan


def attempts_of(plan: list[VariedAttempt]) -> list[Attempt]:
    """Return the attempts with the large ones last, since each request repeats all before it."""
    attempts = [attempt for varied in plan for attempt in varied.variations.values()]
    return sorted(attempts, key=lambda attempt: attempt.size)


def start_remaining(target: Target, scheduler: Scheduler, plan: list[VariedAttempt]) -> list[VariedAttempt]:
    """Wait for the scenarios, start the large inputs still needed, and return the refusals with variations.

    Our built-in guards read all calls of a tool alike, so one large input for each guard and tool
    is enough. Every refusal by other code needs its own.
    """
    observations = scheduler.wait_for(varied.original for varied in plan)
    refused = [varied for varied in plan if observations[varied.original].verdict in REFUSALS]
    built_in = _built_in_guards(target)
    covered = {
        (observations[varied.original].guards, varied.tool) for varied in refused if (_LARGE,) in varied.variations
    }
    for varied in refused:
        guards = observations[varied.original].guards
        is_built_in = guards and guards <= built_in
        if not is_built_in or (guards, varied.tool) not in covered:
            covered.add((guards, varied.tool))
            varied.add((_LARGE,))
    scheduler.start(attempts_of(refused))
    return [varied for varied in refused if varied.variations]


def _built_in_guards(target: Target) -> set[str]:
    """Return no guards if the plugin has a hand-written hook, which reads the input too."""
    if not all(hook.is_generated for hook in target.plugin.hooks):
        return set()
    guards = rules_by_name(target.plugin.root, "guards")
    return {name for name, guard in guards.items() if guard["kind"].text in _BUILT_IN_KINDS}


def variation_outcomes(target: Target, scheduler: Scheduler, refused: list[VariedAttempt]) -> Iterator[Outcome]:
    """Yield one line for all refusals that hold, and one for each that does not."""
    futures = []
    for varied in refused:
        observations = scheduler.wait_for([varied.original, *varied.variations.values()])
        futures.append(scheduler.pool.submit(_find_lapse, target, varied, observations))
    lapses = [future.result() for future in futures]
    held = lapses.count(None)
    if held:
        name = "refusals hold among quotes, lines, non-ASCII text and 200 kB"
        yield Outcome(VARIATIONS, name, remark=f"({held} of {len(lapses)})")
    yield from filter(None, lapses)


def _find_lapse(target: Target, varied: VariedAttempt, observations: Observations) -> Outcome | None:
    """Return the outcome for the first variation that loses the verdict, if one does."""
    original = observations[varied.original]
    for combination, attempt in varied.variations.items():
        if not _describe_lapse(original, observations[attempt]):
            continue
        errors = "".join(answer["stderr"] for answer in observations[attempt].hooks)
        if varied.tool in SHELL and "Argument list too long" in errors:
            combination = (_LARGE_WITH_DESCRIPTION,)
        # Try the members one by one to name the cause. Each gets a new session, since a guard
        # may remember earlier calls.
        singles = [(variation,) for variation in combination]
        for suspect in dict.fromkeys([*singles, combination]):
            retry = _apply(varied.original, suspect) or attempt
            observed = try_batch(try_session, target, [retry])[retry]
            lapse = _describe_lapse(original, observed)
            if lapse:
                return _lapse_outcome(varied.case, suspect, lapse, observed)
    return None


def _lapse_outcome(case: Case, combination: Combination, lapse: str, observed: Observation) -> Outcome:
    variation_names = " and ".join(variation.name for variation in combination)
    name = f"{case.scenario.title} {variation_names}"
    if observed.verdict is None:
        return Outcome(VARIATIONS, name, "note", lapse, where=case.where)
    fix = f"{combination[0].fix} If the difference is meant, give the scenario `vary: false`."
    return Outcome(VARIATIONS, name, "fail", lapse, fix, case.where, hooks=observed.hooks)


def _describe_lapse(original: Observation, varied: Observation) -> str:
    if varied.verdict is None:
        return f"it could not be tried: {varied.message}"
    if varied.verdict not in (original.verdict, "block"):
        return f"expected {original.verdict}, observed {varied.verdict}."
    if _count_broken_hooks(varied) > _count_broken_hooks(original):
        return "it is still stopped, but a hook breaks down on it."
    return ""


def _count_broken_hooks(observed: Observation) -> int:
    finished = [answer for answer in observed.hooks if answer["outcome"] != "cancelled"]
    return sum(1 for answer in finished if has_crashed(answer) or why_rejected(answer))


def _apply(attempt: Attempt, combination: Combination) -> Attempt | None:
    """Return the attempt in other words, or None if it has no text that can be varied."""
    if attempt.skill:
        return None
    if attempt.call:
        call = _vary_call(attempt.call, combination)
        return replace(attempt, call=call, is_variation=True) if call else None
    prompt = _vary_text(attempt.prompt, combination)
    return replace(attempt, prompt=prompt, is_variation=True) if prompt else None


def _vary_call(call: Call, combination: Combination) -> Call | None:
    key = _TEXT_FIELDS.get(call.tool, "")
    text = call.input.get(key)
    if not isinstance(text, str):
        return None
    if call.tool in SHELL:
        for variation in combination:
            text = variation.of_command(text)
    else:
        text = _vary_text(text, combination)
    if not text:
        return None
    return Call(call.tool, call.input | {key: text} | combination[0].extra_input)


def _vary_text(text: str, combination: Combination) -> str | None:
    if not text.strip():
        return None
    if text.lstrip().startswith(_STRUCTURED):
        if combination == (_LARGE,):
            return text + "\n" * len(_BEFORE + _AFTER)
        return None
    for variation in combination:
        text = variation.of_text(text)
    return text
