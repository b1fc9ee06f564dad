"""`only` and `unless` by repository and branch, in real checkouts."""

import pytest
from commands import git, write
from hooked import Hooked, bash
from judging import Session

from plugsmith.runtime.disk.remotes import repository_name, repository_of

ACME, SANDBOX = "github.com/acme/app", "github.com/me/sandbox"


def repository(folder, *urls, branch="topic"):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-b", branch)
    git(folder, "commit", "--allow-empty", "-m", "Start")
    for name, url in zip(("origin", "upstream"), urls, strict=False):
        git(folder, "remote", "add", name, url)
    return folder


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    work = tmp_path_factory.mktemp("work").resolve()
    app = repository(work / "app", "git@github.com:Acme/App.git", branch="main")
    sandbox = repository(work / "sandbox", f"https://{SANDBOX}")
    repository(work / "fork", f"https://{SANDBOX}", f"https://{ACME}")
    repository(work / "bare")
    git(sandbox, "branch", "main")
    git(sandbox, "branch", "other")
    git(sandbox, "tag", "v1")
    git(app, "worktree", "add", "-b", "topic", work / "tree")
    git(app, "worktree", "add", "--detach", work / "detached")
    git(sandbox, "-c", "protocol.file.allow=always", "submodule", "add", app, "vendor")
    git(sandbox / "vendor", "remote", "set-url", "origin", f"https://{ACME}")
    (sandbox / "link").symlink_to(app)
    (sandbox / "src").mkdir()
    return work


def sessions(work, guard, key, inside, outside):
    conditions = [{"only": {key: inside}}, {"unless": {key: outside}}]
    return [Session([guard | each], work / "sandbox", work / "home") for each in conditions]


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("git@github.com:acme/app.git", ACME),
        ("github.com:/acme/app", ACME),
        ("ssh://git@ssh.github.com:443/acme/app.git/", ACME),
        ("HTTPS://x-access-token:canary@GitHub.com:443/Acme/App.GIT", ACME),
        ("git+ssh://git@gitlab.example.com:2222/group/sub/app.git", "gitlab.example.com/group/sub/app"),
        ("git@ssh.dev.azure.com:v3/acme/web/app", "dev.azure.com/acme/web/app"),
        ("https://acme@dev.azure.com/acme/web/_git/app", "dev.azure.com/acme/web/app"),
        ("https://me:can/ary@github.com/acme/app", ""),
        ("https://github.com/acme/app?token=canary", ACME),
        *((path, "") for path in ("/srv/app.git", "../app", "file:///srv/app", "C:\\work\\app", "")),
    ],
)
def test_a_remote_in_any_spelling(url, name):
    assert repository_name(url) == name


def test_aliases_lead_to_the_real_repository(tmp_path):
    write(tmp_path / ".gitconfig", "[include]\n\tpath = ~/more\n")
    write(tmp_path / "more", '\ufeff[URL "git@work:acme/"]\r\n\tInsteadOf = "acme:" # short\r\n')
    write(tmp_path / ".ssh/config", "Host other\n  HostName example.com\nHost work\n  HostName github.com\n")
    assert repository_of(str(repository(tmp_path / "app", "acme:app")), {"HOME": str(tmp_path)}) == ACME
    assert repository_of(str(tmp_path), {"HOME": str(tmp_path)}) == ""


@pytest.mark.parametrize(
    ("command", "action"),
    [
        ("git push -f", "allow"),
        ("cd src && git push -f", "allow"),
        ("git -C ../app status && git push -f", "allow"),
        ("(cd ../app && git fetch); git push -f", "allow"),
        ("git push -f && git -C ../app push -f", "block"),
        *((f"cd {folder} && git push -f", "block") for folder in ("../app", "../tree", "vendor", "link", "../fork")),
        *((f"cd {folder} && git push -f", "block") for folder in ("../bare", "..", "$DIR", "missing")),
        ("git clone https://github.com/acme/app new && cd new && git push -f", "block"),
        ("git --git-dir=../app/.git push -f", "block"),
        ("GIT_DIR=../app/.git git push -f", "block"),
        ("git push -f git@github.com:acme/app.git", "block"),
        ("git remote set-url origin git@github.com:acme/app && git push -f", "block"),
        ("git submodule foreach git push -f", "block"),
        ("ssh build git push -f", "block"),
        ("find .. -name .git -execdir git push -f ';'", "block"),
    ],
)
def test_each_command_counts_in_its_own_repository(work, command, action):
    both = sessions(work, {"preset": "git"}, "repository", "*/acme/*", "me/sandbox")
    assert [session.bash(command) for session in both] == [action, action]


@pytest.mark.parametrize(
    ("command", "action"),
    [
        ("gh pr merge 1", "allow"),
        ("gh pr merge 1 -R acme/app", "block"),
        ("gh pr merge https://github.com/acme/app/pull/1", "block"),
        ("GH_REPO=acme/app gh pr merge 1", "block"),
        ("make -C ../app deploy", "block"),
        ("rm notes.txt", "allow"),
        ("rm ../app/notes.txt", "block"),
        ("rm -r ../build", "allow"),
        ("rm -r ..", "block"),
        ("rm -r /", "block"),
    ],
)
def test_a_command_that_reaches_into_another_repository(work, command, action):
    both = sessions(work, {"command": ["gh pr merge", "make deploy", "rm"]}, "repository", "*/acme/*", SANDBOX)
    assert [session.bash(command) for session in both] == [action, action]


def test_a_file_counts_in_the_repository_that_holds_it(work):
    for session in sessions(work, {"paths": "*.sql"}, "repository", "*/acme/*", SANDBOX):
        assert session.call("Write", file_path="new/1.sql") == "allow"
        assert session.call("Write", file_path="vendor/new/1.sql") == "block"
        assert session.call("Write", file_path="link/1.sql") == "block"
        assert session.bash("echo x > 1.sql; echo x > vendor/notes.txt") == "allow"
        assert session.bash("echo x > vendor/1.sql") == "block"


def test_text_counts_where_it_is_written(work):
    session = Session([{"content": "secret", "unless": {"repository": SANDBOX}}], work / "app")
    assert session.bash("cd ../sandbox && echo secret > notes.txt") == "allow"
    assert session.bash("cd ../sandbox && echo secret > ../app/notes.txt") == "block"


@pytest.mark.parametrize(
    ("command", "action"),
    [
        ("make deploy", "allow"),
        ("cd ../tree && make deploy", "allow"),
        ("make deploy && git switch main", "allow"),
        ("git checkout other && make deploy", "allow"),
        ("git checkout notes.txt && make deploy", "allow"),
        ("git -C ../tree switch main && make deploy", "allow"),
        ("cd ../app && git switch -c fix && make deploy", "allow"),
        ("git push origin HEAD:topic", "allow"),
        ("cd ../app && git switch -c fix; make deploy", "block"),
        ("cd ../app && make deploy", "block"),
        ("cd ../detached && make deploy", "block"),
        *((f"git checkout {name} && make deploy", "block") for name in ("main", "-", "v1", "$BRANCH")),
        ("gh pr checkout 7 && make deploy", "block"),
        ("git push origin HEAD:main", "block"),
        ("git push --all", "block"),
    ],
)
def test_the_branch(work, command, action):
    both = sessions(work, {"command": ["make deploy", "git push"]}, "branch", "main", ["topic", "other", "fix"])
    assert [session.bash(command) for session in both] == [action, action]


def test_an_exempt_command_still_sets_the_scene_for_a_guarded_one(work):
    session = Session([{"preset": "protected-branch", "only": {"branch": "main"}}], work / "sandbox")
    assert session.bash("git switch main && git commit -m wip") == "block"


def test_all_keys_of_one_condition_must_hold_and_any_condition_of_a_list(work):
    def action(unless):
        return Session([{"command": "make", "unless": unless}], work / "sandbox").bash("make")

    assert action({"repository": SANDBOX, "branch": "topic"}) == "allow"
    assert action({"repository": SANDBOX, "branch": "main"}) == "block"
    assert action([{"repository": SANDBOX}, {"branch": "main"}]) == "allow"


@pytest.mark.parametrize(("name", "verdict"), [(ACME, "block"), (SANDBOX, "pass")])
@pytest.mark.parametrize(
    "subject", [{"python": "guards/no.py"}, {"run": ["sh", "guards/no.sh"]}, {"tool": "Bash"}], ids=str
)
def test_the_shipped_runtime_starts_no_guard_where_it_is_off(tmp_path, subject, name, verdict):
    files = {"guards/no.py": "def check(event):\n    return 'No.'\n", "guards/no.sh": "echo No. >&2; exit 2\n"}
    hooked = Hooked(tmp_path, files, guards=[{"name": "no", "unless": {"repository": SANDBOX}, **subject}])
    repository(hooked.project, f"https://{name}")
    reply = hooked.send(bash("make"))
    assert reply.verdict == verdict
    assert verdict == "pass" or f"The repository is {ACME}" in reply.stderr + reply.stdout


@pytest.mark.parametrize(("name", "is_masked"), [(ACME, True), (SANDBOX, False)])
def test_output_is_masked_only_where_the_guard_applies(tmp_path, name, is_masked):
    hooked = Hooked(tmp_path, guards=[{"preset": "secret-files", "unless": {"repository": SANDBOX}}])
    repository(hooked.project, f"https://{name}")
    write(hooked.project / ".env", "API_TOKEN=canary-8f3k2j9x7q1m\n")
    ended = {"hook_event_name": "PostToolUse", "tool_response": {"stdout": "canary-8f3k2j9x7q1m"}}
    assert ("updatedToolOutput" in hooked.send(bash("make") | ended).specific) == is_masked


def test_a_plugin_ships_only_what_its_conditions_need(tmp_path):
    def runtime(name, **condition):
        return (Hooked(tmp_path / name, guards=[{"preset": "git", **condition}]).runtime / "runtime").read_text()

    assert "judge/conditions/" not in runtime("none")
    assert "conditions/targets.py" not in runtime("branch", only={"branch": "main"})
    assert "conditions/targets.py" in runtime("target", only={"target": "prod"})


@pytest.mark.parametrize(
    ("command", "action"),
    [
        ('git push -u origin "$(git branch --show-current)"', "allow"),
        ("B=$(git rev-parse --abbrev-ref HEAD); git push origin $B", "allow"),
        ("git push origin; echo wait a while; git switch main", "allow"),
        ("git push origin $(cd ../app; git branch --show-current)", "block"),
        ("git switch main; B=$(git branch --show-current); git switch topic && git push origin $B", "block"),
        ("A=$(git config my.branch); B=$(git branch --show-current); git push origin $A", "block"),
        ("git push origin HEAD:heads/main", "block"),
        ("git stash branch main && git push", "block"),
    ],
)
def test_a_push_that_asks_git_for_its_branch(work, command, action):
    both = sessions(work, {"command": "git push"}, "branch", "main", "topic")
    assert [session.bash(command) for session in both] == [action, action]
