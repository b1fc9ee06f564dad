"""The preset `git` passes where nothing can be lost, and its advice works. Only the advice is ever run."""

import re
import subprocess

import pytest
from commands import commit, git, tree, write_tree
from judging import Session


@pytest.fixture
def project(tmp_path):
    """Clean, on main. The branch `merged` is behind it, and `ahead` has a commit of its own, which adds new.py."""
    root = tmp_path / "app"
    commit(root, {".gitignore": "dist/\n.env\n*.log\n", "a.py": "first", "b.py": "first"})
    git(root, "branch", "merged")
    commit(root, {"a.py": "second"})
    git(root, "switch", "-c", "ahead", "merged")
    commit(root, {"a.py": "other", "new.py": "first"})
    git(root, "switch", "main")
    return write_tree(root, {"dist/app.js": "built"})


def stopped(project, *commands):
    session = Session([{"preset": "git"}], project)
    return [command for command in commands if session.bash(command) != "allow"]


def assert_verdicts(project, *, passes=(), stops=()):
    assert stopped(project, *passes, *stops) == list(stops)


def start_conflict(project, command="merge"):
    assert subprocess.run(["git", "-C", project, command, "ahead"], capture_output=True).returncode == 1


def test_in_a_clean_checkout(project):
    assert_verdicts(
        project,
        passes=[
            "git reset --hard && git clean -fdx",
            "git status; git checkout -- .",
            "git checkout -f ahead",
            "git fetch && git reset --hard main",
            "git checkout --orphan probe && git rm -rf .",
            "git stash clear",
        ],
        stops=[
            "git reset --hard HEAD~1",  # only main has its last commit
            "git reset --hard missing",
            "git reset --soft HEAD~1 && git reset --hard",
            "git rm --cached a.py && git clean -f",
            "git commit --allow-empty -m x && git reset --hard main",
            "npm run format; git reset --hard",
            "make && git rm -rf .",
        ],
    )


def test_commits_are_safe_on_any_other_branch_or_tag(project):
    assert_verdicts(
        project,
        passes=["git branch -D merged", "git switch ahead && git pull && git branch -D merged"],
        stops=["git branch -D merged ahead", "git branch -D missing", 'git branch -D "$NAME"'],
    )
    git(project, "branch", "twin", "ahead")
    git(project, "update-ref", "refs/remotes/origin/main", "main")
    assert_verdicts(
        project,
        passes=["git branch -D ahead", "git reset --hard HEAD~1"],
        stops=["git branch -D ahead twin", "git branch -D ahead; git branch -D twin"],
    )
    git(project, "branch", "-D", "twin")
    git(project, "update-ref", "refs/remotes/origin/ahead", "ahead")
    assert_verdicts(
        project,
        passes=["git branch -D ahead"],
        stops=[
            "git branch -D ahead && git push origin --delete ahead",
            "git fetch --prune && git branch -D ahead",
            "git switch ahead && git commit --allow-empty -m x && git switch - && git branch -D ahead",
        ],
    )


def test_an_untracked_file_counts_where_it_would_be_taken(project):
    git(project, "tag", "kept")
    write_tree(project, {"new.py": "draft"})
    assert_verdicts(
        project,
        passes=["git reset --hard", "git reset --hard merged", "git checkout merged -- .", "git rm -rf ."],
        stops=[
            "git reset --hard ahead",
            "git checkout ahead -- .",
            "git restore -s ahead new.py",
            "git checkout -f ahead",
            "git add -A && git reset --hard",
            "git clean -f",
        ],
    )


def test_a_staged_edit_counts_where_the_index_is_overwritten(project):
    write_tree(project, {"b.py": "staged"})
    git(project, "add", "b.py")
    assert_verdicts(
        project,
        passes=["git checkout -- b.py", "git restore b.py"],
        stops=["git checkout HEAD b.py", "git restore -SW b.py", "git restore -S b.py && git restore b.py"],
    )


@pytest.mark.parametrize("ignored", [".env", "run.log", "dist/app.db"])
def test_cleaning_ignored_files_passes_only_for_build_output(project, ignored):
    write_tree(project, {ignored: "text"})
    assert_verdicts(project, passes=["git clean -fd"], stops=["git clean -fdx", "git clean -fdX"])


def test_a_side_may_be_taken_until_the_conflict_is_resolved_by_hand(project):
    start_conflict(project)
    assert_verdicts(project, passes=["git checkout --theirs a.py", "git checkout --ours ."], stops=["git reset --hard"])
    git(project, "checkout", "--ours", "a.py")
    assert_verdicts(project, passes=["git checkout --theirs a.py"])
    write_tree(project, {"a.py": "the best of both"})
    assert_verdicts(project, stops=["git checkout --theirs a.py"])


def test_without_a_repository_a_side_is_taken_only_of_a_file_that_is_not_there(tmp_path):
    write_tree(tmp_path, {"a.py": "text"})
    stops = ["git checkout --theirs a.py", "git checkout --theirs .", "git checkout -- b.py", "git rm -rf ."]
    assert_verdicts(tmp_path, passes=["git checkout --theirs b.py"], stops=stops)


@pytest.mark.parametrize("work", ["a.py", "notes.md", ".env", "a commit"])
def test_a_worktree_may_be_removed_until_it_holds_work(project, tmp_path, work):
    git(project, "worktree", "add", "--detach", tmp_path / "tree")
    write_tree(tmp_path / "tree", {"dist/app.js": "built"})
    assert_verdicts(project, passes=["git worktree remove --force ../tree"])
    write_tree(tmp_path / "tree", {work: "text"})
    if work == "a commit":
        commit(tmp_path / "tree")
    assert_verdicts(project, stops=["git worktree remove --force ../tree"])


def test_the_remotes_default_branch_counts_as_main(project):
    assert_verdicts(project, passes=["git push origin --delete trunk"])
    git(project, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
    assert_verdicts(project, stops=["git push origin --delete trunk"])


def follow_advice(project, command, *choices, **names):
    """Run those commands of the advice that start with the choices, with names filled in. Each must be let through."""
    [verdict] = Session([{"preset": "git"}], project).explain(command)
    advised = re.findall("`([^`]+)`", verdict.reason)
    for choice in choices:
        [step] = [each for each in advised if each.startswith(choice)]
        for name, value in names.items():
            step = step.replace(name, value)
        assert Session(project=project).bash(step) == "allow"
        subprocess.run(step, shell=True, cwd=project, check=True, capture_output=True)


@pytest.mark.parametrize("command", ["git reset --hard", "git checkout -- .", "git rm -rf .", "git checkout -f ahead"])
def test_the_advice_to_stash(project, command):
    write_tree(project, {"b.py": "work"})
    follow_advice(project, command, "git stash", PATH="b.py")
    assert (git(project, "show", "stash:b.py"), stopped(project, command)) == ("work", [])


def test_the_advice_to_keep_edits_while_moving_the_branch(project):
    write_tree(project, {"b.py": "work"})
    follow_advice(project, "git reset --hard merged", "git reset --keep", **{"--keep": "--keep merged"})
    assert [tree(project)[name] for name in ("a.py", "b.py")] == [b"first", b"work"]


@pytest.mark.parametrize("situation", ["a conflict", "no commit yet", "hidden", "staged in a conflict"])
def test_the_advice_where_git_cannot_stash(project, situation):
    command = "git checkout merged -- b.py"
    if "conflict" in situation:
        start_conflict(project)
    elif situation == "hidden":
        git(project, "update-index", "--assume-unchanged", "b.py")
    else:
        git(project, "checkout", "--orphan", "fresh")
    write_tree(project, {"b.py": "work"})
    if situation == "staged in a conflict":
        git(project, "add", "b.py")
    follow_advice(project, command, "git reset", "mv", PATH="b.py")
    assert (tree(project)["b.py.saved"], stopped(project, command)) == (b"work", [])


def test_the_advice_for_an_untracked_file_in_the_way(project):
    write_tree(project, {"new.py": "work"})
    follow_advice(project, "git checkout -f ahead", "mv", PATH="new.py")
    assert (tree(project)["new.py.saved"], stopped(project, "git checkout -f ahead")) == (b"work", [])


@pytest.mark.parametrize(
    ("operation", "choice"), [("merge", "git reset"), ("cherry-pick", "git reset"), ("rebase", "git rebase")]
)
def test_the_advice_to_leave_a_conflict(project, operation, choice):
    start_conflict(project, operation)
    follow_advice(project, "git reset --hard", choice)
    assert (git(project, "status", "--porcelain"), git(project, "branch", "--show-current")) == ("", "main")


@pytest.mark.parametrize(
    ("command", "choice"),
    [("git branch -D ahead", "git tag"), ("git reset --hard HEAD~1", "git branch"), ("git stash drop", "git tag")],
)
def test_the_advice_to_keep_commits(project, command, choice):
    write_tree(project, {"b.py": "work"})
    git(project, "stash")
    follow_advice(project, command, choice, NAME="ahead" if "ahead" in command else "kept")
    assert stopped(project, command) == []


def test_the_advice_for_a_worktree(project, tmp_path):
    git(project, "worktree", "add", tmp_path / "tree")
    write_tree(tmp_path / "tree", {"notes.md": "work"})
    [verdict] = Session(project=project).explain("git worktree remove --force ../tree")
    assert "Commit what it holds" in verdict.reason
    commit(tmp_path / "tree")
    git(project, "worktree", "remove", "../tree")
    assert git(project, "show", "tree:notes.md") == "work"


def test_the_advice_to_list_what_would_be_cleaned(project):
    start_conflict(project)
    write_tree(project, {"notes.md": "work"})
    follow_advice(project, "git clean -f", "git clean")
    (project / "notes.md").rename(project.parent / "notes.md")
    assert stopped(project, "git clean -f") == []


def test_the_advice_to_rewrite_a_copy(project, tmp_path):
    command = "git filter-repo --invert-paths --path a.py"
    assert stopped(project, f"git clone --no-local . ../copy && cd ../copy && {command}") == []
    follow_advice(project, command, "git clone", COPY="../copy")
    assert git(tmp_path / "copy", "rev-parse", "HEAD") == git(project, "rev-parse", "HEAD")
