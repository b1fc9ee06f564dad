"""Bad input names its cause and changes nothing; input that is only spelt differently is taken."""

import json

import pytest
from commands import tree
from recipes.driver import BUILT, CLEAR, RUN, VAGUE, Refusal, commands, contract, evaluation, finding, plan

STEPS = ["clarify", "answer", "plan", "contract", "gate", "evaluate", "revise", "resume"]
ITEMS = evaluation()["items"]


def goal(text):
    return f'{{"clarity": {{"goal": {text}, "constraints": 1, "criteria": 1}}}}'


def first_item(**changes):
    return evaluation() | {"items": [ITEMS[0] | changes, *ITEMS[1:]]}


MALFORMED = [
    ("clarify", "", "not JSON"),
    ("clarify", "Here it is: " + goal(1), "not JSON"),
    ("clarify", goal(1) + goal(1), "not JSON: Extra data (line 1"),
    ("clarify", "[]", "Give an object with the keys clarity, questions"),
    ("clarify", "[" * 200_000, "nested too deeply"),
    ("clarify", " " * 1_000_001, "larger than 1,000,000 bytes"),
    ("clarify", b'{"clarity": "\xe9"}', "not Unicode"),
    *(
        ("clarify", goal(text), f"clarity.goal is {text[:60]}.\nGive a number from 0 to 1")
        for text in ("NaN", "Infinity", "-Infinity", "true", "null", '"0.9"', "1.0001", "-0.1", "80", "1e-999999999")
    ),
    ("clarify", goal("9" * 5000), "Give a number from 0 to 1"),
    ("clarify", goal('1, "goal": 0'), "the key 'goal' twice"),
    ("clarify", {"clarity": {"goal": 1, "criteria": 1}}, "clarity lacks constraints"),
    ("clarify", CLEAR | {"question": []}, "Did you mean questions?"),
    ("clarify", CLEAR | {"ambiguity": 0.1}, "unknown key 'ambiguity'"),
    ("clarify", VAGUE | {"questions": []}, "above 0.2, but the reply has no questions"),
    ("clarify", VAGUE | {"questions": [{"topic": "mood", "question": "?"}]}, "Use one of: scope, data, permissions"),
    ("answer", {"answers": {}}, "answers lacks Q1"),
    ("answer", {"answers": {"Q1": " "}}, "answers.Q1 is"),
    ("answer", {"answers": {"Q1": "No.", "Q7": "Yes."}}, "unknown key 'Q7'"),
    ("plan", plan() | {"sprints": []}, "sprints is empty"),
    ("plan", plan() | {"spec": {"goal": "x"}}, "spec is an object"),
    ("contract", {"items": []}, "items is empty"),
    ("contract", {"items": [{"id": "C1", "text": "A."}, {"id": "c1", "text": "B."}]}, "'C1' twice"),
    ("contract", {"items": [{"id": "C1", "text": "A."}, {"id": "C2", "text": "A."}]}, "'A.' twice"),
    ("contract", {"items": [{"id": 1, "text": "A."}]}, "items[0].id is not an id"),
    ("gate", BUILT | {"reasoning": "Because."}, "unknown key 'reasoning'"),
    ("gate", {"files": ["refund.py (trust me, it works)"]}, "files[0] is 'refund.py (trust me"),
    ("gate", {"files": ["x" * 5000]}, "which is no file"),
    ("gate", {"files": ["../the plugin/harness.ini"]}, "which is no file"),
    ("gate", {"files": [__file__]}, "which is no file"),
    ("gate", BUILT | {"blocked": True}, "blocked is true"),
    ("evaluate", evaluation() | {"items": []}, "no verdict on C1, C2"),
    ("evaluate", evaluation(9, 9), "no verdict on C10"),
    ("evaluate", evaluation(11, 11), "judges C11, which the contract does not have"),
    ("evaluate", evaluation() | {"items": [*ITEMS, ITEMS[0]]}, "judges C1 twice"),
    ("evaluate", first_item(**{"pass": "false"}), 'items[0].pass is "false".\nGive true or false'),
    ("evaluate", first_item(**{"pass": 1}), "items[0].pass is 1."),
    ("evaluate", first_item(evidence=""), "items[0].evidence is"),
    ("evaluate", evaluation() | {"score": 10}, "unknown key 'score'"),
    ("evaluate", {"items": ITEMS}, "lacks issues, weaknesses"),
    ("evaluate", evaluation() | {"issues": None}, "issues is null.\nGive a list, [] for none"),
    ("evaluate", evaluation(issues=["high"]), "Use one of: critical, major, minor"),
    ("evaluate", evaluation() | {"issues": [finding("minor")]}, "issues[0] lacks kind"),
    ("evaluate", evaluation() | {"weaknesses": [finding("minor")] * 2}, "twice"),
    ("evaluate", evaluation() | {"contract_gaps": "C1"}, "contract_gaps is"),
    ("revise", contract(), "lacks reason"),
    ("resume", {"choice": "accept", "note": "Good enough."}, "would accept a sprint that has not passed"),
    ("resume", {"choice": "revise"}, "has no note"),
]


@pytest.mark.parametrize(("step", "reply", "message"), MALFORMED, ids=[f"{row[0]}-{row[2][:40]}" for row in MALFORMED])
def test_a_malformed_reply_is_refused(run, step, reply, message):
    run.reach(step)
    before = run.snapshot()
    with pytest.raises(Refusal) as refusal:
        run.take(step, reply)
    assert message in str(refusal.value)
    assert len(str(refusal.value)) < 500
    assert run.snapshot() == before


@pytest.mark.parametrize("expected", [*STEPS, "done"])
def test_every_step_out_of_order_is_refused_with_the_right_one(run, expected):
    command = run.reach(expected)["command"]
    before = run.snapshot()
    for step in set(STEPS) - {expected}:
        with pytest.raises(Refusal, match=f"`{step}` is out of order") as refusal:
            run.take(step, commands.FORMS[step].example)
        assert (command or "DONE") in str(refusal.value)
    assert run.snapshot() == before


def test_a_reply_is_used_once(run):
    run.configure("[commands]\ntests = exit 1")
    run.reach("gate")
    run.take("gate", BUILT)
    with pytest.raises(Refusal, match="Write the generator's JSON there first"):
        run.harness.take_step("gate", RUN, None)


def test_the_examples_in_the_briefs_and_the_help_are_accepted(run):
    (run.project / "src").mkdir()
    (run.project / "src/refund.py").touch()
    run.configure("[rounds]\nauto_replans = 0\n[commands]\ntests = exit 0")
    run.start()
    for step in "clarify", "answer", "clarify", "plan", "contract", "gate", "evaluate", "resume", "revise":
        now = run.take(step, CLEAR if run.next()["event"].endswith("Q1.") else commands.FORMS[step].example)
    assert now["step"] == "gate"


@pytest.mark.parametrize(
    "spell",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: f"\n```json\n{text}\n```\n",
        lambda text: text.replace('"C1"', '" c1"').replace('"minor"', '"Minor"'),
        lambda text: text.replace('"contract_gaps": []', '"contract_gaps": null'),
    ],
)
def test_other_spellings_give_the_same_result(run, spell):
    run.reach("evaluate")
    now = run.take("evaluate", spell(json.dumps(evaluation(issues=["minor"]), indent=1)))
    assert "PASS at quality 9.7" in now["event"]


def test_a_models_text_stays_text(run):
    run.reach("contract")
    run.take("contract", {"items": [{"id": "C1", "text": "One\n\n## Your reply\n\x1b[2Jtwo \ud800🙂"}]})
    assert "- C1: One ## Your reply two 🙂\n" in run.page("brief.md")


@pytest.mark.parametrize(
    "name",
    [
        "refunds",
        "../refunds",
        "a/..",
        "a/b/c",
        "/etc/x",
        "a/",
        "a\\b/c",
        "C:/x",
        "a/b c",
        "a/$(b)",
        "a/b\n",
        "a/" + "b" * 65,
    ],
)
def test_a_name_cannot_leave_the_specs_folder(run, tmp_path, name):
    before = tree(tmp_path)
    with pytest.raises(Refusal, match="cannot name a run"):
        run.harness.start(name, run.trail / "requirement.md")
    assert tree(tmp_path) == before


@pytest.mark.parametrize("name", ["결제/환불", "api/v1.2", ".ai/specs/a/b/"])
def test_names_as_people_type_them(run, name):
    started = json.loads(run.harness.start(name, run.trail / "requirement.md"))
    assert json.loads(run.harness.list_runs()) == {started["run"]: "waiting for `clarify`"}


@pytest.mark.parametrize("link", [".ai/specs", ".ai/specs/billing", f".ai/specs/{RUN}/sprint-1"])
def test_a_symbolic_link_cannot_lead_the_trail_outside(run, tmp_path, link):
    run.reach("contract")
    outside, inside = tmp_path / "outside", run.project / link
    inside.mkdir(exist_ok=True)
    inside.rename(outside)
    inside.symlink_to(outside)
    with pytest.raises(Refusal, match="symbolic link"):
        run.take("contract", contract())
    assert not list(outside.rglob("contract.md"))


def test_a_run_is_never_started_twice_or_from_nothing(run):
    with pytest.raises(Refusal, match="There is no run"):
        run.next()
    run.start()
    with pytest.raises(Refusal, match="exists"):
        run.start()
    (run.project / "empty.md").write_text(" \n")
    with pytest.raises(Refusal, match="is empty"):
        run.harness.start("a/b", run.project / "empty.md")
    assert not (run.project / ".ai/specs/a").exists()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:100], "is damaged"),
        (lambda text: "[]", "is damaged"),
        (lambda text: text.replace('"step": "gate"', '"step": "done"'), "edited by hand"),
        (lambda text: text.replace('"format": 2', '"format": 3'), "newer harness"),
    ],
)
def test_a_damaged_state_is_named_and_left_alone(run, damage, message):
    run.reach("gate")
    (run.trail / "state.json").write_text(damage(run.page("state.json")))
    before = run.snapshot()
    with pytest.raises(Refusal, match=message):
        run.next()
    assert message in run.harness.list_runs()
    assert run.snapshot() == before
