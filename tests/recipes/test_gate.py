import time

import pytest
from recipes.driver import BUILT, Refusal, evaluation


@pytest.mark.parametrize("settings", ["", "[format]\ncode = exit 0"])
def test_a_missing_gate_is_refused_before_planning(run, settings):
    run.configure(settings)
    before = run.snapshot()
    with pytest.raises(Refusal, match=r"(?s)has no gate.*\.ai/harness\.ini"):
        run.start()
    assert run.snapshot() == before
    run.configure("[commands]\ntests = exit 0")
    assert run.start()["step"] == "clarify"


def test_a_formatter_runs_before_the_checks_and_the_diff(run):
    run.configure("[commands]\nlint = grep -q tidy a.py\n[format]\ncode = echo tidy > a.py")
    run.reach("gate")
    (run.project / "a.py").write_text("messy\n")
    assert run.take("gate", BUILT)["step"] == "evaluate"
    assert "+tidy" in run.page("brief.md") and "messy" not in run.page("brief.md")


def test_a_formatters_failure_goes_back_to_the_generator(run):
    run.configure("[commands]\ntests = exit 0\n[format]\ncode = echo line $((6 * 7)); exit 2")
    run.reach("gate")
    assert "the gate failed (format code)" in run.take("gate", BUILT)["event"]
    assert "line 42" in run.page("brief.md")


def test_a_formatter_alone_is_no_gate(run):
    run.configure("[gate]\nrequired = no\n[format]\ncode = exit 0")
    assert "NOT RUN" in run.reach("evaluate")["event"]
    assert "NOT RUN" in run.page("brief.md")


def test_a_gate_that_is_taken_away_is_never_passed_silently(run):
    run.reach("gate")
    run.configure("")
    assert "1. This project has no gate yet." in run.words()
    before = run.snapshot()
    with pytest.raises(Refusal, match=r"(?s)has no gate.*\.ai/harness\.ini"):
        run.take("gate", BUILT)
    assert run.snapshot() == before


def test_a_waived_gate_is_on_the_record(run):
    run.configure("[gate]\nrequired = no")
    run.reach("evaluate")
    assert "NOT RUN" in run.page("brief.md")
    run.take("evaluate", evaluation())
    assert "NOT RUN" in run.page("sprint-1/eval-log-r1.md")
    assert "NOT RUN" in run.page("summary.md")


def test_waiving_does_not_skip_commands_that_are_there(run):
    run.configure("[gate]\nrequired = no\n[commands]\ntests = exit 1")
    run.reach("gate")
    assert run.take("gate", BUILT)["step"] == "gate"


def test_every_command_runs_in_the_project_and_failures_go_back_to_the_generator(run):
    run.configure("[commands]\ntypes = echo bad $((6 * 7))% >&2; exit 3\nlint = ./no-such-linter\ntests = touch marker")
    run.reach("gate")
    now = run.take("gate", BUILT)
    assert now["agent"] == "acme:generator"
    assert now["event"].endswith("the gate failed (types, lint); retry 1 of 3.")
    assert (run.project / "marker").exists()
    for page in "brief.md", "sprint-1/gate-r1.md":
        assert "types: failed with status 3" in run.page(page) and "bad 42%" in run.page(page)


@pytest.mark.parametrize(("setting", "retries"), [("", 3), ("retries = 0", 0), ("retries = 1", 1)])
def test_the_failure_after_the_last_retry_halts(run, setting, retries):
    run.configure(f"[gate]\n{setting}\n[commands]\ntests = exit 1")
    run.reach("gate")
    for _ in range(2):
        assert [run.take("gate", BUILT)["verdict"] for _ in range(retries + 1)] == [""] * retries + ["HALT"]
        run.take("resume", {"choice": "retry", "note": "Once more."})


def test_the_last_retry_may_pass_and_costs_no_round_and_the_next_round_has_its_own(run):
    run.configure("[commands]\ntests = test -e mended")
    run.reach("gate")
    for number, met in (1, 9), (2, 10):
        assert [run.take("gate", BUILT)["step"] for _ in range(3)] == ["gate"] * 3
        (run.project / "mended").touch()
        assert f"round {number}:" in run.round(met)["event"]
        assert "gate failed" not in run.page("brief.md")
        (run.project / "mended").unlink()


def test_a_hanging_command_is_stopped_with_its_children(run):
    child = "(until [ -e .ai/go ]; do sleep 0.05; done; touch late) & wait"
    run.configure(f"[gate]\ntimeout = 1\n[commands]\ntests = {child}\nlint = touch never")
    run.reach("gate")
    assert "failed (tests, lint)" in run.take("gate", BUILT)["event"]
    assert "tests: stopped, the gate's time was up" in run.page("brief.md")
    (run.project / ".ai/go").touch()
    time.sleep(0.3)
    assert [path.name for path in run.project.iterdir()] == [".ai"]


def test_long_coloured_or_binary_output_is_cut_to_its_two_ends(run):
    run.configure("[commands]\ntests = printf '\\033[31mFIRST\\377\\n'; seq 500000; echo LAST; exit 1")
    run.reach("gate")
    run.take("gate", BUILT)
    page = run.page("sprint-1/gate-r1.md")
    assert "\nFIRST\ufffd\n1\n" in page and "500000\nLAST\n" in page and "bytes left out" in page
    assert len(page) < 13_000


def test_a_blocked_generator_calls_the_person_without_running_the_gate(run):
    run.configure("[commands]\ntests = touch marker")
    assert run.reach("resume")["verdict"] == "HALT"
    assert "Install the ledger package." in run.words()
    assert not (run.project / "marker").exists()


@pytest.mark.parametrize("section", ["commands", "format"])
def test_a_program_that_is_not_installed_is_refused_before_planning(run, section):
    sections = {"commands": "tests = exit 0", section: "a = no-such-program --check"}
    run.configure("\n".join(f"[{name}]\n{line}" for name, line in sections.items()))
    before = run.snapshot()
    with pytest.raises(Refusal, match="needs no-such-program"):
        run.start()
    assert run.snapshot() == before
    run.configure("[commands]\na = ./not-written-yet.sh\nb = CI=1 true\nc = cd src && true\nd = if true; then :; fi")
    assert run.start()["step"] == "clarify"


def test_a_failed_gate_leaves_no_secret_in_the_trail(run, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "canary-of-the-shell-1")
    (run.project / "api").mkdir()
    dotenv = '\ufeffexport DB_PASSWORD="canary p@ss 2" # ours\r\nAPP=shop-front-1\r\nPG_PASS=postgres\r\n'
    (run.project / ".env").write_bytes(dotenv.encode())
    (run.project / "api/.env.test").write_text("DB_URL=postgres://app:canary-3@db/shop\nSTRIPE_KEY=canary-4f9a\n")
    (run.project / ".env.example").write_text("API_KEY=change-me-1\n")
    prints = "cat .env api/.env.test .env.example; printenv DEPLOY_TOKEN; echo postgres is down"
    run.configure(f"[commands]\ntests = {prints}; exit 1")
    run.reach("gate")
    run.take("gate", BUILT)
    trail = b"".join(path.read_bytes() for path in (run.project / ".ai").rglob("*") if path.is_file())
    assert b"canary" not in trail
    page = run.page("sprint-1/gate-r1.md")
    assert "APP=shop-front-1" in page and "change-me-1" in page and "\npostgres is down" in page
