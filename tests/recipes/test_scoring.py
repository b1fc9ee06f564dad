"""Each formula and branch at its edges. Expected values are worked out on paper."""

import json
from fractions import Fraction

import pytest
from recipes.driver import evaluation, exact, fields, replies, scoring, settings

DEFAULTS = settings.Settings()


def score(reply, chosen=DEFAULTS):
    ids = [item["id"] for item in reply["items"]]
    return scoring.score(replies.read_evaluation(fields.parse_reply(json.dumps(reply)), ids), chosen)


@pytest.mark.parametrize(
    ("goal", "constraints", "criteria", "ambiguity", "step"),
    [
        ("1", "1", "1", "0.0", "plan"),
        ("0", "0", "0", "1.0", "answer"),
        ("1", "0", "0", "0.6", "answer"),
        ("0", "1", "0", "0.7", "answer"),
        ("0", "0", "1", "0.7", "answer"),
        ("0.8", "0.8", "0.8", "0.2", "plan"),
        ("0.5", "1", "1", "0.2", "plan"),
        ("0.95", "0.7", "0.7", "0.2", "plan"),
        ("0.65", "0.9", "0.9", "0.2", "plan"),
        ("8e-1", "0.80", "0.8", "0.2", "plan"),
        ("0.79", "0.8", "0.8", "0.204", "answer"),
        ("0.8", "0.8", "0.79999999999999999999", "0.200...", "answer"),
    ],
)
def test_ambiguity(run, goal, constraints, criteria, ambiguity, step):
    run.start()
    clarity = f'{{"goal": {goal}, "constraints": {constraints}, "criteria": {criteria}}}'
    now = run.take("clarify", f'{{"clarity": {clarity}, "questions": [{{"topic": "scope", "question": "Who?"}}]}}')
    assert now["event"].startswith(f"Ambiguity {ambiguity} is")
    assert now["step"] == step


@pytest.mark.parametrize(
    ("met", "of", "issues", "weaknesses", "cumulative", "worst"),
    [
        (4, 4, "", "", "10", "10"),
        (0, 4, "", "", "4", "4"),
        (5, 6, "", "", "9", "9"),
        (6, 7, "", "", "64/7", "64/7"),
        (4, 4, "minor", "", "9.7", "9.7"),
        (4, 4, "major", "", "8.8", "8.8"),
        (4, 4, "critical", "", "8.2", "8.2"),
        (4, 4, "", "minor", "9.9", "9.9"),
        (4, 4, "", "major", "9.6", "9.6"),
        (4, 4, "", "critical", "8.9", "8.9"),
        (4, 4, "minor minor minor", "minor", "9", "9.6"),
        (4, 4, "minor minor minor", "minor minor", "8.9", "9.6"),
        (4, 4, "minor major", "major minor", "8", "8.4"),
        (4, 4, "critical major", "", "7", "8.2"),
        (4, 4, "critical critical critical", "", "7", "8.2"),
        (4, 4, "", "major major major", "9", "9.6"),
        (4, 4, "", "critical critical", "8.9", "8.9"),
        (0, 4, "critical critical", "critical critical", "0", "1.6"),
    ],
)
def test_quality(met, of, issues, weaknesses, cumulative, worst):
    reply = evaluation(met, of, issues.split(), weaknesses.split())
    assert score(reply).quality == Fraction(cumulative)
    assert score(reply, settings.Settings(penalties="worst")).quality == Fraction(worst)


@pytest.mark.parametrize("threshold", ["5", "7.5", "9", "10"])
@pytest.mark.parametrize("where", ["issues", "weaknesses"])
def test_a_critical_finding_never_passes_however_mild_the_penalties(threshold, where):
    mild = settings.Settings(threshold=Fraction(threshold), minor_penalty=0, major_penalty=0, critical_penalty=0)
    now = score(evaluation(**{where: ["critical"]}), mild)
    assert now.quality == Fraction(threshold) - Fraction("0.1")
    assert scoring.decide(now, [], 0, mild).verdict != "PASS"


@pytest.mark.parametrize(("kind", "quality"), [("convention", "8.2"), ("Missing logic", "8.2"), ("defect", "9.7")])
def test_a_broken_convention_or_missing_logic_is_critical_whatever_the_evaluator_calls_it(kind, quality):
    reply = evaluation(issues=["minor"])
    reply["issues"][0]["kind"] = kind
    assert score(reply).quality == Fraction(quality)


@pytest.mark.parametrize(
    ("every_item", "quality", "earlier", "stalls", "verdict", "stalled"),
    [
        (True, "9", "", 0, "PASS", False),
        (True, "8.9999", "", 0, "RETRY", False),
        (False, "9.9", "", 0, "RETRY", False),
        (True, "9", "8.9 8.9 8.9 8.9", 1, "PASS", False),  # passing comes before every limit
        (False, "5", "", 0, "RETRY", False),
        (False, "4.9999", "", 0, "PIVOT", False),
        (False, "4.9", "5 6 7 8", 1, "PIVOT", False),  # before the round limit and the stall
        (False, "8", "5 6 7", 0, "RETRY", False),
        (True, "8.9", "5 6 7 8", 0, "HALT", False),  # the fifth round, whatever the gain
        (False, "9.1", "8.8", 0, "RETRY", False),  # in floating point this gain is under 0.3
        (False, "9.1", "8.8 8.8", 1, "RETRY", False),
        (False, "9.0999", "8.8", 0, "RETRY", True),
        (False, "9.0999", "8.8 8.8", 1, "HALT", True),
        (False, "6", "8", 0, "RETRY", True),
        (False, "7", "8 6", 1, "RETRY", False),  # the gain is over the last round, not the best
        (False, "263/30", "254/30", 0, "RETRY", False),
    ],
)
def test_decision(every_item, quality, earlier, stalls, verdict, stalled):
    now = scoring.Score(Fraction(1 if every_item else "0.99"), 1, 1, Fraction(quality), Fraction(quality))
    decision = scoring.decide(now, [Fraction(one) for one in earlier.split()], stalls, DEFAULTS)
    assert (decision.verdict, decision.stalled) == (verdict, stalled)


@pytest.mark.parametrize(
    ("setting", "rounds", "verdicts"),
    [
        ("[quality]\nthreshold = 8.8", [(10, ["major"])], "PASS"),
        ("[quality]\nmajor_penalty = 0.3", [(10, ["major"])], "PASS"),
        ("[quality]\nminor_penalty = 0.34", [(10, ["minor"])], "RETRY"),
        ("[quality]\ncritical_penalty = 1", [(4, ["critical"])], "PIVOT"),
        ("[quality]\ncritical_margin = 4.1", [(10, ["critical"])], "PIVOT"),
        ("[quality]\npenalties = worst", [(10, ["minor"] * 9)], "PASS"),
        ("[quality]\ncontract_weight = 0.9\nissues_weight = 0.1\nweaknesses_weight = 0", [(10, ["major"])], "PASS"),
        ("[rounds]\npivot_below = 7.1", [(5, [])], "PIVOT"),
        ("[rounds]\nmax_rounds = 1", [(9, [])], "HALT"),
        ("[rounds]\nmax_stalls = 1", [(9, [])] * 2, "RETRY HALT"),
        ("[rounds]\nmin_gain = 0", [(9, [])] * 5, "RETRY RETRY RETRY RETRY HALT"),
    ],
)
def test_each_number_is_a_setting(run, setting, rounds, verdicts):
    run.configure(f"{setting}\n[commands]\ntests = exit 0")
    run.reach("gate")
    assert [run.round(met, issues=issues)["verdict"] for met, issues in rounds] == verdicts.split()


@pytest.mark.parametrize(
    "setting", ["max_ambiguity = 0.3", "goal_weight = 0.5\nconstraints_weight = 0.5\ncriteria_weight = 0"]
)
def test_planning_numbers_are_settings(run, setting):
    run.configure(f"[planning]\n{setting}\n[commands]\ntests = exit 0")
    run.start()
    assert run.take("clarify", {"clarity": {"goal": 1, "constraints": 1, "criteria": 0}})["step"] == "plan"


@pytest.mark.parametrize(
    ("value", "shown"),
    [("9", "9.0"), ("10", "10.0"), ("0.05", "0.05"), ("8.9999", "8.999..."), ("26/3", "8.666..."), ("-0.6", "-0.6")],
)
def test_a_number_is_never_rounded_for_display(value, shown):
    assert exact.show(Fraction(value)) == shown
