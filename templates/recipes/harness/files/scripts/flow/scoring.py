"""The arithmetic: ambiguity, quality, and what follows a round. Pure and exact."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from .exact import show
from .replies import Clarity, Evaluation, Finding
from .settings import Settings

Verdict = Literal["PASS", "RETRY", "PIVOT", "HALT"]


@dataclass(frozen=True)
class Score:
    pass_rate: Fraction
    issues: Fraction  # B
    weaknesses: Fraction  # C
    weighted: Fraction
    quality: Fraction  # `weighted`, or less where a critical finding holds it under the threshold
    unbounded: Fraction = Fraction(0)  # with every penalty in full, so it shows progress that a floor or a cap hides


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    why: str
    stalled: bool = False


def ambiguity(clarity: Clarity, settings: Settings) -> Fraction:
    return 1 - (
        settings.goal_weight * clarity.goal
        + settings.constraints_weight * clarity.constraints
        + settings.criteria_weight * clarity.criteria
    )


def score(evaluation: Evaluation, settings: Settings) -> Score:
    pass_rate = Fraction(sum(check.passed for check in evaluation.checks), len(evaluation.checks))
    issues, weaknesses = _soundness(evaluation.issues, settings), _soundness(evaluation.weaknesses, settings)
    quality = weighted = 10 * (
        settings.contract_weight * pass_rate + settings.issues_weight * issues + settings.weaknesses_weight * weaknesses
    )
    # Penalties alone cannot promise this: with C at 0, the default weights still give 9.0.
    if any(finding.severity == "critical" for finding in evaluation.issues + evaluation.weaknesses):
        quality = min(weighted, settings.threshold - settings.critical_margin)
    unbounded = 10 * (
        settings.contract_weight * pass_rate
        + settings.issues_weight * (1 - sum(_penalties(evaluation.issues, settings)))
        + settings.weaknesses_weight * (1 - sum(_penalties(evaluation.weaknesses, settings)))
    )
    return Score(pass_rate, issues, weaknesses, weighted, quality, unbounded)


def decide(
    now: Score, earlier: list[Fraction], stalls: int, settings: Settings, last_unbounded: Fraction | None = None
) -> Decision:
    """`earlier` holds the qualities of the rounds before this one, and `stalls` how many of them stalled."""
    if now.pass_rate == 1 and now.quality >= settings.threshold:
        return Decision("PASS", f"every item is met and the quality is at least {show(settings.threshold)}")
    if now.quality < settings.pivot_below:
        return Decision("PIVOT", f"the quality is below {show(settings.pivot_below)}")
    if len(earlier) + 1 >= settings.max_rounds:
        return Decision("HALT", f"the limit of rounds, {settings.max_rounds}, is reached")
    if not earlier:
        return Decision("RETRY", "it is the first try")
    gain = now.quality - earlier[-1]
    if gain >= settings.min_gain:
        return Decision("RETRY", f"the quality rose by {show(gain)}")
    if last_unbounded is not None and now.unbounded - last_unbounded >= settings.min_gain:
        return Decision(
            "RETRY", f"with every finding counted in full, it gained {show(now.unbounded - last_unbounded)}"
        )
    why = f"a gain of {show(gain)} is under {show(settings.min_gain)}: stall {stalls + 1} of {settings.max_stalls}"
    return Decision("HALT" if stalls + 1 >= settings.max_stalls else "RETRY", why, stalled=True)


def _penalties(findings: list[Finding], settings: Settings) -> list[Fraction]:
    cost = {"minor": settings.minor_penalty, "major": settings.major_penalty, "critical": settings.critical_penalty}
    return [cost[finding.severity] for finding in findings]


def _soundness(findings: list[Finding], settings: Settings) -> Fraction:
    penalties = [Fraction(0), *_penalties(findings, settings)]
    lost = max(penalties) if settings.penalties == "worst" else sum(penalties)
    return max(Fraction(0), Fraction(1) - lost)
