"""Computes a requirement's ambiguity, a round's quality, and the verdict on that round.

harness.ini explains each formula. All numbers are exact fractions.
"""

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
    pass_rate: Fraction  # the share of the contract's items that are met
    issues: Fraction  # 1 less the penalties for issues; the pages call it B
    weaknesses: Fraction  # 1 less the penalties for weaknesses; the pages call it C
    weighted: Fraction  # the three above, weighted, from 0 to 10
    quality: Fraction  # `weighted`, or less where a critical finding holds it under the threshold
    # `weighted` with every penalty in full. It shows progress while B or C is still stuck at 0.
    unbounded: Fraction = Fraction(0)


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    reason: str
    stalled: bool = False  # the round gained too little over the one before


def ambiguity(clarity: Clarity, settings: Settings) -> Fraction:
    return 1 - (
        settings.goal_weight * clarity.goal
        + settings.constraints_weight * clarity.constraints
        + settings.criteria_weight * clarity.criteria
    )


def score(evaluation: Evaluation, settings: Settings) -> Score:
    pass_rate = Fraction(evaluation.items_met, len(evaluation.checks))
    issue_penalties = _list_penalties(evaluation.issues, settings)
    weakness_penalties = _list_penalties(evaluation.weaknesses, settings)

    def weigh(issues: Fraction, weaknesses: Fraction) -> Fraction:
        return 10 * (
            settings.contract_weight * pass_rate
            + settings.issues_weight * issues
            + settings.weaknesses_weight * weaknesses
        )

    issues = _deduct(issue_penalties, settings)
    weaknesses = _deduct(weakness_penalties, settings)
    weighted = weigh(issues, weaknesses)
    quality = weighted
    # A critical finding must fail the round, and its penalty alone may not be enough:
    # even with C at 0, the default weights give 9.0.
    if any(finding.severity == "critical" for finding in evaluation.issues + evaluation.weaknesses):
        quality = min(weighted, settings.threshold - settings.critical_margin)
    unbounded = weigh(Fraction(1) - sum(issue_penalties), Fraction(1) - sum(weakness_penalties))
    return Score(pass_rate, issues, weaknesses, weighted, quality, unbounded)


def decide(
    now: Score,
    earlier: list[Fraction],
    stalls: int,
    settings: Settings,
    last_unbounded: Fraction | None = None,
) -> Decision:
    """`earlier` holds the qualities of the rounds before this one, and `stalls` how many stalled."""
    if now.pass_rate == 1 and now.quality >= settings.threshold:
        threshold = show(settings.threshold)
        return Decision("PASS", f"every item is met and the quality is at least {threshold}")
    if now.quality < settings.pivot_below:
        return Decision("PIVOT", f"the quality is below {show(settings.pivot_below)}")
    if len(earlier) + 1 >= settings.max_rounds:
        return Decision("HALT", f"the limit of rounds, {settings.max_rounds}, is reached")
    if not earlier:
        return Decision("RETRY", "it is the first try")

    gain = now.quality - earlier[-1]
    if gain >= settings.min_gain:
        return Decision("RETRY", f"the quality rose by {show(gain)}")
    if last_unbounded is not None:
        unbounded_gain = now.unbounded - last_unbounded
        if unbounded_gain >= settings.min_gain:
            reason = f"with every finding counted in full, it gained {show(unbounded_gain)}"
            return Decision("RETRY", reason)

    stalls += 1
    reason = f"a gain of {show(gain)} is under {show(settings.min_gain)}"
    reason += f": stall {stalls} of {settings.max_stalls}"
    if stalls >= settings.max_stalls:
        return Decision("HALT", reason, stalled=True)
    return Decision("RETRY", reason, stalled=True)


def _list_penalties(findings: list[Finding], settings: Settings) -> list[Fraction]:
    by_severity = {
        "minor": settings.minor_penalty,
        "major": settings.major_penalty,
        "critical": settings.critical_penalty,
    }
    return [by_severity[finding.severity] for finding in findings]


def _deduct(penalties: list[Fraction], settings: Settings) -> Fraction:
    """Return what the penalties leave of 1, which is never less than 0."""
    if settings.penalties == "worst":
        penalties = sorted(penalties)[-1:]
    return max(Fraction(0), Fraction(1) - sum(penalties))
