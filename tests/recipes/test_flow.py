"""Whole runs of the state script: what follows what, and what the trail and the briefs then hold."""

import random
import shutil
from pathlib import Path

import pytest
from commands import tree
from recipes.driver import BUILT, CLEAR, RUN, VAGUE, Driver, Refusal, contract, evaluation, plan, trail

BAD = {"met": 1, "issues": ["critical"]}  # quality 2.8


def outcome(now):
    return now["verdict"], now["step"]


def test_questions_go_to_the_person_until_the_requirement_is_clear(run):
    run.start()
    assert run.take("clarify", VAGUE)["questions"] == {"Q1": "(errors) May a refund exceed the payment?"}
    assert "Q1 (errors) May a refund exceed the payment?" in run.words()
    run.take("answer", {"answers": {"Q1": "Never."}})
    assert list(run.take("clarify", VAGUE)["questions"]) == ["Q2"]
    run.take("answer", {"answers": {"Q2": "정말 안 됩니다."}})
    assert run.take("clarify", CLEAR)["agent"] == "acme:planner"
    assert "Answer: Never." in run.page("brief.md")
    assert "Answer: 정말 안 됩니다." in run.page("brief.md")


def test_a_setting_has_a_question_put_once_even_though_the_score_passes(run):
    run.configure("[planning]\nask_when_clear = yes\n[commands]\ntests = exit 0")
    run.start()
    assert list(run.take("clarify", VAGUE | CLEAR)["questions"]) == ["Q1"]
    assert "May a refund exceed the payment?" in run.page("summary.md")
    assert run.take("answer", {"answers": {"Q1": "Never."}})["step"] == "plan"
    assert "Answer: Never." in run.page("brief.md")


def test_a_question_that_is_open_when_the_score_passes_is_not_lost(run):
    run.start()
    assert run.take("clarify", VAGUE | CLEAR)["step"] == "plan"
    for text in run.page("brief.md"), run.page("summary.md"), run.words():
        assert "May a refund exceed the payment?" in text


@pytest.mark.parametrize(
    ("penalties", "severity", "counts", "verdicts"),
    [
        ("cumulative", "critical", [6, 4, 2, 0], "RETRY RETRY RETRY PASS"),
        ("worst", "major", [6, 4, 2, 0], "RETRY RETRY RETRY PASS"),
        ("cumulative", "critical", [4, 4, 4], "RETRY RETRY HALT"),
        ("cumulative", "critical", [2, 4, 6], "RETRY RETRY HALT"),
    ],
)
def test_fewer_findings_at_the_same_quality_are_no_stall(run, penalties, severity, counts, verdicts):
    run.configure(f"[quality]\npenalties = {penalties}\n[commands]\ntests = exit 0")
    run.reach("gate")
    assert [run.round(issues=[severity] * count)["verdict"] for count in counts] == verdicts.split()


def test_a_run_of_the_first_release_goes_on(run):
    shutil.copytree(Path(__file__).with_name("run-0.1.0"), run.trail, dirs_exist_ok=True)
    assert run.next()["step"] == "evaluate"
    assert "stall 1 of 2" in run.take("evaluate", evaluation(9))["event"]
    run.take("gate", BUILT)
    assert "NO DIFF" in run.page("brief.md")
    assert outcome(run.take("evaluate", evaluation())) == ("PASS", "done")


def test_two_sprints_leave_the_whole_trail(run):
    run.reach("gate", "Refund", "Report")
    assert outcome(run.round(9)) == ("RETRY", "gate")
    assert "C10: Behaviour 10 holds." in run.page("sprint-1/feedback-r1.md")
    assert run.page("sprint-1/feedback-r1.md") in run.page("brief.md")
    assert outcome(run.round()) == ("PASS", "contract")
    run.take("contract", contract(2))
    assert "Feedback" not in run.page("brief.md")
    assert outcome(run.round(2, 2, ["minor"])) == ("PASS", "done")

    assert set(tree(run.trail)) == {
        *("requirement.md", "state.json", "brief.md", "spec.md", "summary.md"),
        *("sprint-1/contract.md", "sprint-1/eval-log-r1.md", "sprint-1/feedback-r1.md", "sprint-1/eval-log-r2.md"),
        *("sprint-2/contract.md", "sprint-2/eval-log-r1.md"),
        *("sprint-1/diff-r1.md", "sprint-1/diff-r2.md", "sprint-2/diff-r1.md"),
    }
    assert "10 x (0.6 x pass rate 1.0 + 0.3 x B 0.9 + 0.1 x C 1.0) = 9.7" in run.page("sprint-2/eval-log-r1.md")
    assert "Sprint 1: Refund (passed, quality 10.0 in round 2)" in run.page("summary.md")
    assert "DONE" in run.words()


@pytest.mark.parametrize(
    ("met", "verdicts"),
    [
        ([5, 6, 7, 8, 9], "RETRY RETRY RETRY RETRY HALT"),
        ([5, 6, 7, 8, 10], "RETRY RETRY RETRY RETRY PASS"),
        ([9, 9, 9], "RETRY RETRY HALT"),
        ([5, 5, 7, 7], "RETRY RETRY RETRY HALT"),  # a gain between two stalls does not forgive the first
        ([9, 1], "RETRY PIVOT"),
    ],
)
def test_rounds(run, met, verdicts):
    run.reach("gate")
    assert [run.round(count)["verdict"] for count in met] == verdicts.split()


def test_each_sprint_has_its_own_rounds_and_stalls(run):
    run.reach("gate", "Refund", "Report")
    assert [run.round(met)["verdict"] for met in (8, 8, 9, 10)] == ["RETRY", "RETRY", "RETRY", "PASS"]
    run.take("contract", contract())
    assert [run.round(met)["verdict"] for met in (9, 9, 9)] == ["RETRY", "RETRY", "HALT"]


def test_pivot_plans_again_once_and_then_calls_the_person(run):
    run.reach("gate", "Refund", "Report", "Export")
    run.round()
    run.take("contract", contract())
    assert outcome(run.round(**BAD)) == ("PIVOT", "plan")
    assert run.page("sprint-2/feedback-r1.md") in run.page("brief.md")
    (run.trail / "spec.md").write_text("The first spec, with a person's edit.")

    run.take("plan", plan("Smaller report", spec="The second spec."))
    assert run.page("spec-v1.md") == "The first spec, with a person's edit."
    assert run.page("spec.md") == "The second spec.\n"
    summary = run.page("summary.md")
    assert "1: Refund (passed" in summary and "2: Report (abandoned" in summary and "3: Smaller report (open" in summary
    run.take("contract", contract())
    assert outcome(run.round(**BAD)) == ("PIVOT", "resume")
    assert run.next()["agent"] == ""


def test_the_code_of_an_abandoned_sprint_goes_to_the_next_evaluation(run):
    run.reach("gate")
    (run.project / "refund.py").touch()
    run.take("gate", {"files": ["refund.py"]})
    run.take("evaluate", evaluation(**BAD))
    for step, reply in ("plan", plan("Credit")), ("contract", contract()), ("gate", BUILT):
        run.take(step, reply)
    assert "## Files changed in this sprint\n\n- refund.py\n" in run.page("brief.md")


def test_pivot_calls_the_person_at_once_where_the_settings_say_so(run):
    run.configure("[rounds]\nauto_replans = 0\n[commands]\ntests = exit 0")
    run.reach("gate")
    assert outcome(run.round(**BAD)) == ("PIVOT", "resume")


def test_retry_after_halt_gives_a_fresh_allowance_and_overwrites_no_log(run):
    run.reach("gate")
    assert [run.round(9)["step"] for _ in range(3)] == ["gate", "gate", "resume"]
    assert "HALT, waiting for the person" in run.page("summary.md")
    assert run.take("resume", {"choice": "retry", "note": "Use the ledger."})["agent"] == "acme:generator"
    assert "Use the ledger." in run.page("brief.md")
    assert [run.round(9)["verdict"] for _ in range(3)] == ["RETRY", "RETRY", "HALT"]
    assert len(list(run.trail.glob("sprint-1/eval-log-r*.md"))) == 6


def test_replan_by_the_person_checks_the_ambiguity_again(run):
    run.reach("resume")
    assert run.take("resume", {"choice": "replan", "note": "Credit notes instead."})["step"] == "clarify"
    assert "Credit notes instead." in run.page("brief.md")
    run.take("clarify", CLEAR)
    run.take("plan", plan("Credit"))
    run.take("contract", contract())
    assert outcome(run.round()) == ("PASS", "done")


def test_a_weak_contract_is_revised_before_the_next_round_and_the_revision_recorded(run):
    assert run.reach("revise")["agent"] == "acme:planner"
    assert "Nothing covers a second refund." in run.page("brief.md")
    before, revised = run.page("sprint-1/contract.md"), contract(11) | {"reason": "Repeats were missed."}
    revised["items"][0]["text"] = "The endpoint refuses it."
    assert run.take("revise", revised)["step"] == "gate"

    assert run.page("sprint-1/contract-v1.md") == before
    assert run.page("sprint-1/contract.md").endswith(
        "## Patterns\n\n- patterns/api.md\n\n"
        "## Revision 1\n\nBefore round 2. Repeats were missed.\n\n"
        "- The evaluator found: Nothing covers a second refund.\n"
        "- Added C11: Behaviour 11 holds.\n"
        "- Reworded C1, which was: Behaviour 1 holds.\n"
    )
    with pytest.raises(Refusal, match="no verdict on C11"):
        run.round(10, 10)
    assert outcome(run.take("evaluate", evaluation(11, 11))) == ("PASS", "done")


def test_only_the_person_can_have_an_item_dropped(run):
    run.reach("revise")
    with pytest.raises(Refusal, match="drops C10"):
        run.take("revise", contract(9) | {"reason": "It is hard."})
    run.take("revise", contract(10) | {"reason": "That belongs to a later sprint."})
    assert "No item changed." in run.page("sprint-1/contract.md")
    run.take("gate", BUILT | {"blocked": "C10 contradicts C1."})
    run.take("resume", {"choice": "revise", "note": "Drop C10."})
    run.take("revise", contract(9) | {"reason": "The person dropped it."})
    assert "Dropped C10: Behaviour 10 holds." in run.page("sprint-1/contract.md")
    run.take("gate", BUILT)
    assert "Drop C10." in run.page("brief.md")  # or the evaluator would ask for it again, from the spec
    run.take("evaluate", evaluation(8, 9, gaps=["C9 is vague."]))
    with pytest.raises(Refusal, match="drops C9"):
        run.take("revise", contract(8) | {"reason": "Again."})


def test_a_gap_found_at_halt_is_still_revised_before_the_next_round(run):
    run.configure("[rounds]\nmax_rounds = 1\n[commands]\ntests = exit 0")
    run.reach("gate")
    assert outcome(run.round(9, gaps=["C3 is vague."])) == ("HALT", "resume")
    assert run.take("resume", {"choice": "retry", "note": "Go on."})["step"] == "revise"


def test_a_gap_in_a_sprint_that_passed_reaches_the_next_contract_and_the_summary(run):
    run.reach("gate", "Refund", "Report")
    assert outcome(run.round(gaps=["Nothing covers currencies."])) == ("PASS", "contract")
    assert "Nothing covers currencies." in run.page("brief.md")
    assert "Nothing covers currencies." in run.page("summary.md")


def test_the_evaluator_gets_file_names_but_no_words_of_the_generator_and_no_earlier_verdict(run):
    run.reach("gate", "Refund", "Report")
    (run.project / "refund.py").touch()
    run.round(9, issues=["major"])
    run.take("gate", {"files": [str(run.project / "refund.py")], "blocked": "MY REASONING"})
    run.take("resume", {"choice": "retry"})
    now = run.take("gate", {"files": ["./refund.py"], "blocked": None})

    assert (now["agent"], now["prompt"]) == ("acme:evaluator", f"Read {run.trail}/brief.md and do what it says.")
    brief = run.page("brief.md")
    assert "## Files changed in this sprint\n\n- refund.py\n\n" in brief
    assert "C10: Behaviour 10 holds." in brief and "Report: Report works." in brief and "tests: passed" in brief
    assert not [word for word in ("MY REASONING", "Fault 0", "quality", "RETRY") if word in brief]


@pytest.mark.parametrize("step", ["clarify", "plan", "contract", "gate", "evaluate", "revise"])
def test_every_agent_is_given_the_rules(run, step):
    (run.plugin / "rules/team.md").write_text("Money is counted in cents.")
    run.reach(step)
    assert "Money is counted in cents." in run.page("brief.md")


def test_patterns_are_chosen_for_each_sprint(run):
    run.reach("evaluate", "Refund endpoint", "Refund screen")
    assert "patterns/api.md" in run.page("brief.md") and "patterns/interface.md" not in run.page("brief.md")
    run.take("evaluate", evaluation())
    run.take("contract", {"items": [{"id": "C1", "text": "A migration adds the column."}]})
    chosen = [name for name in ("api", "interface", "storage") if f"patterns/{name}.md" in run.page("brief.md")]
    assert chosen == ["interface", "storage"]


def test_a_persons_edit_of_the_spec_reaches_the_agents(run):
    run.reach("gate")
    (run.trail / "spec.md").write_text("Refunds need ```two``` signatures.")
    run.next()
    assert "````\nRefunds need ```two``` signatures.\n````" in run.page("brief.md")


def test_pages_that_were_in_the_folder_before_the_run_are_kept(run):
    for name in "spec", "summary", "brief":
        (run.trail / f"{name}.md").write_text(f"My {name}.")
    run.reach("gate")
    assert [run.page(f"{name}-v0.md") for name in ("spec", "summary", "brief")] == [
        "My spec.",
        "My summary.",
        "My brief.",
    ]


@pytest.mark.parametrize(
    "step", ["clarify", "answer", "plan", "contract", "gate", "evaluate", "revise", "resume", "done"]
)
def test_a_run_is_picked_up_from_a_copy_of_the_trail_with_other_line_ends(run, tmp_path, step):
    before = run.reach(step)
    clone = Driver(tmp_path / "clone")
    shutil.copytree(run.trail, clone.trail, dirs_exist_ok=True)
    for name, data in tree(clone.trail).items():
        (clone.trail / name).write_bytes(data.replace(b"\n", b"\r\n"))
    (clone.trail / "brief.md").unlink()
    after = clone.next()
    assert (after["step"], after["event"], after["questions"]) == (step, before["event"], before["questions"])
    assert clone.page("brief.md") == run.page("brief.md").replace(str(run.project), str(clone.project))


@pytest.mark.parametrize("writes", range(5))
def test_a_step_that_is_interrupted_at_any_write_can_be_repeated(run, tmp_path, monkeypatch, writes):
    whole, revised = Driver(tmp_path / "whole"), contract(11) | {"reason": "Repeats."}
    for driver in run, whole:
        driver.reach("revise")
    whole.take("revise", revised)
    allowed, fsync = iter(range(writes)), trail.os.fsync

    def fill_the_disk(descriptor):
        if next(allowed, None) is None:
            raise OSError("No space left on device")
        fsync(descriptor)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(trail.os, "fsync", fill_the_disk)
        run.take("revise", revised)
    assert run.next()["step"] == "revise"
    run.take("revise", revised)
    assert tree(run.trail) | {"brief.md": b""} == tree(whole.trail) | {"brief.md": b""}


def test_a_command_that_was_overtaken_by_another_changes_nothing(run):
    run.reach("plan")
    slow = trail.Trail(run.project, RUN)
    state = slow.load()
    run.take("plan", plan())
    with pytest.raises(Refusal, match="Another command"):
        slow.commit(state)
    assert run.next()["step"] == "contract"


@pytest.mark.parametrize("seed", range(4))
def test_on_a_random_walk_only_a_whole_and_sound_sprint_passes_and_the_person_is_called_in_time(run, seed):
    dice = random.Random(seed)
    run.configure("[commands]\ntests = test ! -e broken")
    now, unattended = run.start(), 0
    for _ in range(80):
        met, issues = (
            dice.choice([0, 6, 8, 9, 9, 10]),
            dice.choices(["minor", "major", "critical"], k=dice.randrange(3)),
        )
        replies = {
            "clarify": dice.choice([CLEAR, VAGUE]),
            "answer": {"answers": dict.fromkeys(now["questions"], "Yes.")},
            "plan": plan(*"ABCDEF"),
            "contract": contract(),
            "gate": BUILT | {"blocked": "Help." if dice.random() < 0.05 else None},
            "evaluate": evaluation(met, issues=issues, gaps=["Vague."] * dice.randrange(2)),
            "revise": contract() | {"reason": "None needed."},
            "resume": {"choice": dice.choice(["retry", "revise", "replan"]), "note": "Go on."},
        }
        (run.project / "broken").unlink(missing_ok=True)
        if broken := dice.random() < 0.2:
            (run.project / "broken").touch()
        step, now = now["step"], run.take(now["step"], replies[now["step"]])
        assert not (broken and now["step"] == "evaluate")
        assert (now["verdict"] == "PASS") == (step == "evaluate" and met == 10 and set(issues) <= {"minor"})
        unattended = 0 if step in ("contract", "resume") else unattended + (step == "evaluate")
        assert unattended <= 5
