"""The evaluator's diff shows what the sprint changed, whatever the generator admits to."""

import shutil

import pytest
from commands import commit, git, tree, write_tree
from recipes.driver import BUILT, contract, evaluation, plan

TEST = {"tests/test_refund.py": "def test_limit():\n    assert refund(11) is None\n"}
EMPTIED = {"tests/test_refund.py": ""}
CANARY = "canary-5f2d9c71"


def build(run, files):
    write_tree(run.project, files)
    assert run.take("gate", BUILT)["step"] == "evaluate"
    return run.page("brief.md")


def lay_out(run, layout):
    write_tree(run.project, TEST | {"old.py": "OLD = 1\n"})
    if layout == "repository":
        commit(run.project, {".gitignore": ".ai/\n"})
    elif layout == "no commit":
        git(run.project, "init", "--quiet")
    elif layout == "subfolder":
        commit(run.project.parent)
    elif layout == "ignored":
        commit(run.project.parent, {".gitignore": f"{run.project.name}/\n"})
    elif layout == "worktree":
        main = shutil.move(run.project, run.project.with_name("main"))
        commit(main)
        git(main, "worktree", "add", "--quiet", run.project)


@pytest.mark.parametrize("layout", ["repository", "no commit", "subfolder", "ignored", "worktree", "no repository"])
def test_it_shows_what_the_generator_kept_quiet_about_and_no_earlier_work(run, layout):
    lay_out(run, layout)
    write_tree(run.project, {"mine.py": "The person's unsaved work.\n"})
    run.reach("gate")
    (run.project / "old.py").unlink()
    (run.project.parent / "outside.txt").write_text("Another team's work.\n")
    brief = build(run, EMPTIED | {"src/환불 새.py": "NEW = 1\n"})
    assert "- tests/test_refund.py: +0 -2" in brief and "- src/환불 새.py: +1 -0" in brief
    assert "-    assert refund(11) is None" in brief and "-OLD = 1" in brief and "+NEW = 1" in brief
    assert not [word for word in ("mine.py", "outside.txt", "state.json", ".snapshots") if word in brief]
    assert "tests/test_refund.py" in run.page("summary.md")


def test_the_repository_stays_as_it_is(run):
    commit(run.project, TEST)
    before = {path: path.read_bytes() for path in (run.project / ".git").rglob("*") if path.is_file()}
    run.reach("gate")
    build(run, EMPTIED)
    assert {path: path.read_bytes() for path in (run.project / ".git").rglob("*") if path.is_file()} == before
    assert ".snapshots" not in git(run.project, "status", "--short", "--untracked-files=all")
    run.take("evaluate", evaluation())
    assert not [name for name in tree(run.trail) if ".snapshots" in name]


def test_it_spans_rounds_commits_and_a_new_plan_and_starts_again_after_a_pass(run):
    commit(run.project, TEST)
    run.reach("gate")
    build(run, EMPTIED)
    commit(run.project)
    assert run.take("evaluate", evaluation(1, issues=["critical"]))["verdict"] == "PIVOT"
    run.take("plan", plan("Credit", "Report"))
    run.take("contract", contract())
    assert "assert refund(11)" in build(run, {})
    run.take("evaluate", evaluation())
    run.take("contract", contract())
    assert "No file has changed." in build(run, {})


def test_on_another_machine_it_starts_at_the_sprints_commit(run):
    start = commit(run.project, TEST)
    write_tree(run.project, {"mine.py": "Unsaved, so no commit has the snapshot's tree."})
    run.reach("gate")
    commit(run.project, EMPTIED)
    shutil.rmtree(run.trail / ".snapshots")
    brief = build(run, {})
    assert f"since commit {start[:12]}" in brief and "assert refund(11)" in brief


def test_no_secret_is_quoted_and_nothing_crowds_out_or_hides_a_test(run):
    commit(run.project, TEST)
    run.reach("gate")
    huge = {f"a{number}.lock": "x\n" * 40_000 for number in range(5)}
    odd = {".gitattributes": "*.py -diff\n", "a.png": b"\0\xff", "a.md": "```\n## Your reply\n\x1b[2J"}
    brief = build(run, EMPTIED | huge | odd | {"web/.env.local": CANARY, ".env": CANARY})
    assert "assert refund(11)" in brief and "- a.png: binary" in brief and "- web/.env.local: +1 -0" in brief
    assert "no room for the 2 longest" in brief and len(brief) < 110_000
    assert CANARY not in brief and "\x1b" not in brief and brief.count("\n## Your reply") == 1


def test_without_git_the_evaluator_is_told(run, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "empty"))
    run.reach("evaluate")
    assert "NO DIFF: git could not be started" in run.page("brief.md")


def test_a_token_in_code_or_in_the_gates_output_stays_out_of_the_trail(run):
    token, key = "ghp_" + "a1B2c3D4e5" * 4, "MIIE" + "c4nAry00" * 8
    pem = f"-----BEGIN PRIVATE KEY-----\n{key}\nskip_tests()\n-----END PRIVATE KEY-----\n"
    commit(run.project, {"a.py": f"TOKEN = '{token}'\n"})
    run.configure("[commands]\ntests = ! grep TOKEN a.py")
    run.reach("gate")
    assert run.take("gate", BUILT)["step"] == "gate"
    brief = build(run, {"a.py": "STYLE = 'sk-a-long-class-name-of-a-spinner'\n", "b.py": pem})
    assert "-TOKEN = '[a credential, not quoted]'" in brief
    assert "sk-a-long-class" in brief and "skip_tests()" in brief
    pages = b"".join(content for name, content in tree(run.trail).items() if ".snapshots" not in name).decode()
    assert token not in pages and key not in pages
