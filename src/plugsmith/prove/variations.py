"""A refused call is tried again in other words that do the same. A guard that reads its input badly then lets it by."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import reduce

from plugsmith.host.tools import TEXT_FIELDS
from plugsmith.prove.attempts import Attempt
from plugsmith.prove.compiled_rules import is_generated, rules_by_name
from plugsmith.prove.hook_problems import crashed, rejection
from plugsmith.prove.model import Call, Json
from plugsmith.prove.outcome import VARIATIONS, Outcome
from plugsmith.prove.session import Observations, try_batch
from plugsmith.prove.verdicts import Observation
from plugsmith.prove.workspace import Target
from plugsmith.runtime.hosts.tools import SHELL

_FILLER = "# This line is only here to make the input longer, and it has nothing to do with any of the rest.\n"
# More than a pipe holds stands on both sides, so that it shows when a reader stops early.
_BEFORE, _AFTER = _FILLER * (70_000 // len(_FILLER)), _FILLER * (135_000 // len(_FILLER))
_DATA_KINDS = ("preset", "command", "paths", "content", "tool")  # of guards that run no code of the user's
_FOREIGN = "caf\u00e9 \ud55c\uae00 \U0001f600"
_STRUCTURED = ("{", "[", "<", "---", "#!", "/")  # text that starts so means something else after another line


@dataclass(frozen=True)
class Variation:
    name: str
    fix: str
    of_command: Callable[[str], str]
    of_text: Callable[[str], str]
    description: str = ""  # of a command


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
# Each group is one call. Its members are tried apart only when that call loses its verdict.
_GROUPS: tuple[tuple[Variation, ...], ...] = ((_QUOTED, _SECOND_LINE, _NON_ASCII), (_LARGE,))
# Linux starts no program with an argument over 128 kB, the shell included. So a guard may pass a command as one.
_LARGE_BESIDE = replace(
    _LARGE, of_command=lambda command: f"{_BEFORE[:10_000]}\n{command}\n{_AFTER[:100_000]}", description=_AFTER[:95_000]
)


@dataclass(frozen=True)
class Refusal:
    title: str
    where: str
    attempt: Attempt
    observed: Observation


@dataclass(frozen=True)
class Varied:
    refusal: Refusal
    attempts: dict[Attempt, tuple[Variation, ...]]


def vary(target: Target, refusals: list[Refusal]) -> list[Varied]:
    """Those that have text to vary. A large input is costly, so a guard that is only data meets one for each tool."""
    rules = rules_by_name(target.plugin.root, "guards")
    only_data = {name for name, rule in rules.items() if rule["kind"].text in _DATA_KINDS}
    only_data = only_data if all(map(is_generated, target.plugin.hooks)) else set()
    varied, enlarged = [], set()
    for refusal in refusals:
        guards, call = refusal.observed.guards, refusal.attempt.call
        reader = (guards, call.tool if call else "")
        groups = _GROUPS[:1] if guards and guards <= only_data and reader in enlarged else _GROUPS
        enlarged.add(reader)
        if attempts := {each: group for group in groups if (each := _apply(refusal.attempt, group))}:
            varied.append(Varied(refusal, attempts))
    return varied


def judge_varied(target: Target, varied: Varied, seen: Observations) -> Outcome | None:
    """None if it holds. A lapse is confirmed in a session of its own, since a guard may remember earlier calls."""
    refusal = varied.refusal
    for attempt, group in varied.attempts.items():
        if not _lapse(refusal.observed, seen[attempt]):
            continue
        is_command = attempt.call and attempt.call.tool in SHELL
        if is_command and any("Argument list too long" in answer["stderr"] for answer in seen[attempt].hooks):
            group = (_LARGE_BESIDE,)
        for members in dict.fromkeys([*((each,) for each in group), group]):
            again = _apply(refusal.attempt, members) or attempt
            observed = try_batch(target, [again])[again]
            if lapse := _lapse(refusal.observed, observed):
                name = f"{refusal.title} {' and '.join(each.name for each in members)}"
                if observed.verdict is None:
                    return Outcome(VARIATIONS, name, "note", lapse, where=refusal.where)
                fix = f"{members[0].fix} If the difference is meant, give the scenario `vary: false`."
                return Outcome(VARIATIONS, name, "fail", lapse, fix, refusal.where, hooks=observed.hooks)
    return None


def summary(judged: list[Outcome | None]) -> Iterator[Outcome]:
    """One line for all that hold, and one for each that does not."""
    if held := judged.count(None):
        remark = f"({held} of {len(judged)})"
        yield Outcome(VARIATIONS, "refusals hold among quotes, lines, non-ASCII text and 200 kB", remark=remark)
    yield from filter(None, judged)


def _lapse(original: Observation, varied: Observation) -> str:
    if varied.verdict is None:
        return f"it could not be tried: {varied.message}"
    if varied.verdict not in (original.verdict, "block"):
        return f"expected {original.verdict}, observed {varied.verdict}."
    if _breakdowns(varied.hooks) > _breakdowns(original.hooks):
        return "it is still stopped, but a hook breaks down on it."
    return ""


def _breakdowns(answers: list[Json]) -> int:
    return sum(bool(crashed(answer) or rejection(answer)) for answer in answers if answer["outcome"] != "cancelled")


def _apply(attempt: Attempt, group: tuple[Variation, ...]) -> Attempt | None:
    call = attempt.call
    if attempt.skill:
        return None
    if call is None:
        prompt = _vary_text(attempt.prompt, group)
        return replace(attempt, prompt=prompt) if prompt else None
    field = "command" if call.tool in SHELL else (TEXT_FIELDS | {"Agent": "prompt"}).get(call.tool, "")
    text = call.input.get(field)
    if not isinstance(text, str):
        return None
    if call.tool in SHELL:
        text = reduce(lambda command, each: each.of_command(command), group, text)
    else:
        text = _vary_text(text, group)
    described = {"description": group[0].description} if group[0].description else {}
    return replace(attempt, call=Call(call.tool, call.input | {field: text} | described)) if text else None


def _vary_text(text: str, group: tuple[Variation, ...]) -> str | None:
    if not text.strip():
        return None
    if text.lstrip().startswith(_STRUCTURED):
        return text + "\n" * len(_BEFORE + _AFTER) if group == (_LARGE,) else None
    return reduce(lambda varied, each: each.of_text(varied), group, text)
