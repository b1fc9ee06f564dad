"""Guards and programs in worktrees, subfolders and submodules."""

import json

import pytest
from commands import commit, git, write_tree
from hooked import Hooked, tool
from judging import Session

FROZEN = {"paths": ["services/api/migrations/**"], "except": ["services/api/migrations/README.md"]}
NESTED, SIBLING = "app/.claude/worktrees/task", "app-task"


@pytest.fixture
def top(tmp_path):
    """A monorepo with a worktree inside it and one beside it, and another repository."""
    commit(tmp_path / "app", {"services/api/main.py": "", "web/index.js": ""})
    for worktree in NESTED, SIBLING:
        git(tmp_path / "app", "worktree", "add", "--detach", tmp_path / worktree)
    commit(tmp_path / "other", {"README.md": ""})
    return tmp_path


def session(top, guard, start="app", cwd=None):
    judge = Session([guard], project=top / start)
    judge.cwd = top / (cwd or start)
    return judge


@pytest.mark.parametrize("start", ["app", "app/services/api", "app/web", SIBLING])
@pytest.mark.parametrize("checkout", ["app", NESTED, SIBLING, "other"])
@pytest.mark.parametrize("moved", [False, True])
def test_a_pattern_holds_from_the_top_of_any_checkout(top, start, checkout, moved):
    judge = session(top, FROZEN, start, checkout if moved else None)
    folder = top / checkout / "services/api"
    assert judge.call("Write", file_path=folder / "migrations/1.sql") == "block"
    assert judge.bash(f"cd {folder} && echo x > migrations/1.sql") == "block"
    assert judge.bash(f"rm -r {folder}") == "block"
    assert judge.call("Write", file_path=folder / "migrations/README.md") == "allow"
    assert judge.call("Write", file_path=folder / "main.py") == "allow"


@pytest.mark.parametrize("checkout", ["app", NESTED, SIBLING])
def test_a_pattern_holds_from_the_sessions_folder_in_every_worktree(top, checkout):
    judge = session(top, {"paths": ["migrations/**"]}, "app/services/api")
    assert judge.call("Write", file_path=top / checkout / "services/api/migrations/1.sql") == "block"
    assert judge.call("Write", file_path=top / checkout / "web/migrations/1.sql") == "allow"


def test_the_folder_that_holds_worktrees_lends_them_no_pattern(top):
    file = top / NESTED / "web/index.js"
    assert session(top, {"paths": [".claude/**"]}).call("Write", file_path=file) == "allow"
    assert session(top, {"paths": ["*.js"], "except": [".claude/**"]}).call("Write", file_path=file) == "block"


def test_a_submodule_is_seen_from_its_own_top_and_from_the_checkout_around_it(top):
    git(top / SIBLING, "-c", "protocol.file.allow=always", "submodule", "add", top / "other", "vendor/lib")
    for pattern in "vendor/lib/src/**", "src/**":
        assert session(top, {"paths": [pattern]}).call("Write", file_path=top / SIBLING / "vendor/lib/src/a") == "block"


def test_a_repository_of_dotfiles_is_no_project(tmp_path):
    commit(tmp_path, {"work/notes.txt": ""})
    judge = Session(project=tmp_path / "work", home=tmp_path)
    assert judge.bash("rm -rf ~/photos") == "block"
    assert judge.event(tool_name="Bash", tool_input={"command": "ls"}).project == str(tmp_path / "work")


@pytest.mark.parametrize(
    ("start", "cwd", "command", "rule"),
    [
        ("app", NESTED, "rm -rf .", "whole-project"),
        ("app", NESTED, "rm -rf ./*", "whole-project"),
        ("app", NESTED, "rm -rf .git", "git-folder"),
        ("app", NESTED, "rm -rf ../../../.git", "git-folder"),
        ("app", NESTED, "rm -rf build", None),
        ("app", SIBLING, "rm -rf build", None),
        ("app", SIBLING, "rm -rf .", "whole-project"),
        ("app", SIBLING, "rm -rf ../app", "whole-project"),
        ("app", "app", f"rm -rf ../{SIBLING}/build", None),
        ("app", "app", "rm -rf .claude/worktrees", "whole-project"),
        ("app", "app", "rm -rf .claude/worktrees/gone", None),
        ("app", "app", "rm -rf ../other/build", "outside-project"),
        ("app/services/api", None, "rm -rf ../../web/dist", None),
        ("app/services/api", None, 'rm -rf "$(git rev-parse --show-toplevel)/build"', None),
        ("app/services/api", None, "rm -rf .", "whole-project"),
        ("app/services/api", None, "rm -rf ..", "whole-project"),
        ("app/services/api", None, "rm -rf ../../.git", "git-folder"),
        ("app/services/api", None, "rm -rf ../../..", "outside-project"),
    ],
)
def test_a_delete_is_judged_by_the_checkout_that_it_lands_in(top, start, cwd, command, rule):
    verdicts = session(top, {"preset": "delete"}, start, cwd).explain(command)
    assert [verdict.rule for verdict in verdicts] == ([rule] if rule else [])


@pytest.mark.parametrize(
    ("start", "cwd", "folder", "project"),
    [
        ("app", "app/web", "app", "app"),
        ("app", f"{NESTED}/web", NESTED, NESTED),
        ("app/services/api", "app/services/api", "app/services/api", "app"),
        ("app/services/api", SIBLING, f"{SIBLING}/services/api", SIBLING),
        ("app", "other", "other", "other"),
    ],
)
def test_programs_run_in_the_checkout_where_the_agent_is(top, start, cwd, folder, project):
    where = ["sh", "-c", 'echo "$PWD $CLAUDE_PROJECT_DIR $1"; exit 1', "sh", "${CLAUDE_PROJECT_DIR}"]
    plugin = Hooked(
        top / "plugin",
        {"own.py": "def check(event): return event.project + '!'"},
        guards=[{"name": "own", "python": "own.py"}],
        hooks=[
            {"name": "green", "when": "stop", "run": where},
            {"name": "lint", "when": "after-edit", "paths": "web/*.js", "run": where},
        ],
    )
    plugin.env["CLAUDE_PROJECT_DIR"] = str(top / start)
    here = {"cwd": str(top / cwd)}
    assert plugin.send({"hook_event_name": "Stop"} | here).body["reason"].endswith(" ".join([str(top / folder)] * 3))
    assert f"{top / project}!" in plugin.send(tool("Bash", command="ls") | here).stderr
    edited = tool("Edit", "PostToolUse", file_path=str(top / SIBLING / "web/index.js"))
    assert f"\\n{top / SIBLING}" in json.dumps(plugin.send(edited | here).body)


@pytest.fixture
def large(tmp_path, monkeypatch):
    monkeypatch.setattr("plugsmith.runtime.disk.wildcards.NAMES_PER_PATTERN", 20)
    monkeypatch.setattr("plugsmith.runtime.disk.wildcards.NAMES_PER_CALL", 60)
    files = {f"pkgs/p{number}/{name}.md": "" for number in range(15) for name in "abc"}
    return write_tree(tmp_path, files | {"config/prod.env": ""})


def test_what_could_not_be_looked_at_and_could_be_guarded_asks(large):
    judge = Session(project=large)
    assert judge.bash("wc -l pkgs/*/*.md") == "allow"
    assert judge.bash("wc -l pkgs/*/*.md; cat config/*") == "block"
    assert judge.bash("wc -l pkgs/*/a*.md pkgs/*/b*.md pkgs/*/c*.md; cat config/*") == "ask"
    assert judge.bash("cat pkgs/*/*") == "ask"


def test_a_guard_on_paths_asks_only_where_the_wildcard_could_reach_them(large):
    def verdict(pattern):
        return Session([{"paths": [pattern]}], project=large).bash("sed -i s/a/b/ pkgs/*/*.md")

    assert [verdict(each) for each in ("pkgs/unseen/**", "db/**", "*.lock", "NOTICE.md")] == [
        "ask",
        "allow",
        "allow",
        "ask",
    ]
