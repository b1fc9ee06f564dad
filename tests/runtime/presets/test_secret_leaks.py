"""`secret-files` before the call: it stops what would show a secret, and nothing that would not."""

import os
import re
import shutil
import subprocess

import pytest
from commands import write
from judging import Session

CANARY = "canary-7c1ed40b9a55"
GITHUB_TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
KEY = "-----BEGIN PRIVATE KEY-----\n" + "MIIEvQ1bA2dA3nB4gkqhkiG9w0BAQEFAASC5BKcw6ggSj7AgEAAoIBAQ8\n" * 3
FILES = {
    ".gitignore": ".env\n.env.local\n*.pem\nout/\n",
    ".env": f"APP=shop\nAPI_KEY={CANARY}\nDB_PASSWORD=postgres\n",
    ".env.example": "APP=shop\nAPI_KEY=your-key-goes-here\n",
    "apps/내 web/.env.local": f'\ufeffexport SESSION_SECRET="{CANARY}"\r\n',
    "config/credentials.json": f'{{"client_secret": "{CANARY}"}}',
    "locales/credentials.json": '{"password": "Password", "forgotPassword": "Forgot?", "token": "Enter your token"}',
    "node_modules/x/.env": "LIBRARY_TOKEN=not-ours-0123456789\n",
    "src/app.py": "key = env['API_KEY']  # TODO\nSESSION_SECRET = client_secret = None\n",
    "package.json": "{}",
    "web/.env.development": "NEXT_PUBLIC_API=http://localhost:4000\nFEATURE=1\n",
    "k8s/secrets.yaml": "data:\n  - secretKey: DATABASE_PASSWORD\n",
}
needs_rg = pytest.mark.skipif(not shutil.which("rg"), reason="ripgrep is not on PATH; .ci/run installs it")


@pytest.fixture
def project(tmp_path):
    for name, text in FILES.items():
        write(tmp_path / "app" / name, text)
    subprocess.run("git init -q && git add -A", shell=True, cwd=tmp_path / "app", check=True)
    return tmp_path / "app"


@pytest.fixture
def session(project):
    return Session([{"preset": "secret-files"}], project, project.parent / "home", DEPLOY_TOKEN=CANARY, MODE="dev")


def leaks(command, project):
    """Whether the real program prints the canary. These commands only read."""
    env = {"PATH": os.environ["PATH"], "DEPLOY_TOKEN": CANARY, "MODE": "dev"}
    done = subprocess.run(["bash", "-c", command], cwd=project, env=env, stdin=subprocess.DEVNULL, capture_output=True)
    return CANARY.encode() in done.stdout + done.stderr


READING = r"""
grep -rn API_KEY .
grep -r API_KEY
grep -rn TODO .
grep -rn API_KEY src
grep -rni api_key .
grep -rn api_key .
grep -rl API_KEY .
grep -rc API_KEY .
grep -rw API .
grep -r 'TODO\|API_KEY' .
grep -r 'TODO|API_KEY' .
grep -rE 'TODO|API_KEY' .
grep -rF 'API.KEY' .
grep -r -e TODO -e SESSION_SECRET apps
grep -r '^[[:upper:]]\+_KEY=' .
grep -r -A 1 ^APP .
grep -r --include='*.py' API_KEY .
grep -r --include='*.json' TODO .
grep -r --include='*.json' client_secret .
grep -r --exclude=.env API_KEY .
grep -r --exclude='.env*' SESSION_SECRET .
grep -r --exclude-dir=apps SESSION_SECRET .
grep -r --exclude-dir={apps,config} _SECRET .
grep -rho 'API_[A-Z]*' .
grep -rho 'API_KEY=.*' .
grep -rn API_KEY . | wc -l
grep -rn API_KEY . | head -5
grep -rn API_KEY . | grep -v '\.env'
grep -rn API_KEY . | grep -v node_modules
grep -rn API_KEY . > /dev/null
grep -r API_KEY . missing
cd apps && grep -r SECRET *
cd src && grep -r API_KEY ..
grep TODO config/*.json
grep secret config/*.json
git grep API_KEY
git grep FEATURE
grep -r FEATURE .
cat web/.env.development k8s/secrets.yaml
diff -r config src
diff -ruN config src
diff -rN -x credentials.json config src
diff -rqN config src
git diff --no-index config src
git grep client_secret
git grep client_secret -- src
git grep --no-index API_KEY
find . -type f | xargs grep API_KEY
find . -type f -print0 | xargs -0 grep SESSION_SECRET
find . -type f -print0 | xargs -0 grep TODO
find . -type f -print0 | xargs -0 grep -l API_KEY
find . -name '*.py' | xargs grep API_KEY
find . -type f | grep '\.py$' | xargs cat
find . -type f ! -name '.env*' -exec grep API_KEY {} +
find . -path ./apps -prune -o -type f -exec grep SESSION_SECRET {} +
find . -maxdepth 1 -type f -exec cat {} \;
find src -type f -exec cat {} \;
find . -type f -exec wc -l {} +
find . -maxdepth 1 -type f | while read f; do head "$f"; done
cat $(grep -rl API_KEY .)
grep -rl TODO . | xargs cat
for f in $(ls -A); do cat "$f"; done
for f in $(ls); do cat "$f"; done
ls -A | grep json | xargs cat
git ls-files -oi --exclude-standard | xargs grep API_KEY
git ls-files | xargs grep API_KEY
cat locales/credentials.json
cat config/credentials.json
grep -o '^[A-Z_]*=' .env
grep -o '=.*' .env
sed 's/=.*/=hidden/' .env
sed 's/=.*/&/' .env
awk -F= '{print $1}' .env
cat .env | cut -d= -f1
grep KEY .env | wc -l
cat .env | tee /dev/stderr | wc -l
cut -d= -f1 config/credentials.json
sha256sum .env
printenv
env | sort
env | grep TOKEN
env | grep -i mode
env | cut -d= -f1
env | sed 's/=.*//'
printenv DEPLOY_TOKEN
printenv MODE
set
export -p
export MODE=test && true
declare -x MODE=test
set -e
declare -p DEPLOY_TOKEN
env MODE=test true
echo $DEPLOY_TOKEN
echo $MODE
printf '%s\n' "${DEPLOY_TOKEN:-none}"
copy=$DEPLOY_TOKEN; echo "is $copy" >&2
echo "${DEPLOY_TOKEN:+set}" ${#DEPLOY_TOKEN}
echo $DEPLOY_TOKEN | wc -c
""".strip().splitlines()
RIPGREP = """
rg API_KEY
rg --hidden API_KEY
rg -uu API_KEY
rg -u API_KEY
rg --hidden --no-ignore SESSION_SECRET .
rg -g '*' API_KEY
rg -uu -g '!.env' API_KEY
rg -uu -g '!apps' SESSION_SECRET
rg -uu -g '!apps/**' SESSION_SECRET
rg -uu -t py API_KEY
rg -uuS api_key
rg client_secret
rg -t json client_secret
rg -g '*.{py,ts}' client_secret
rg --files -uu | xargs grep API_KEY
rg --files | xargs grep API_KEY
""".strip().splitlines()


@pytest.mark.parametrize("commands", [READING, pytest.param(RIPGREP, marks=needs_rg)], ids=["shell", "ripgrep"])
def test_a_call_is_stopped_exactly_when_the_real_program_prints_the_secret(session, project, commands):
    truth = {command: "block" if leaks(command, project) else "allow" for command in commands}
    assert {command: session.bash(command) for command in commands} == truth
    assert set(truth.values()) == {"block", "allow"}


@pytest.mark.parametrize(
    "command",
    [
        "grep -rniE 'key|secret' . {}",
        "git grep client_secret -- {}",
        "find . {} -type f -exec grep -iE 'key|secret' {{}} +",
        pytest.param("rg -uu -i 'key|secret' {}", marks=needs_rg),
    ],
)
def test_the_spelling_in_the_reason_passes_and_shows_no_secret(session, project, command):
    reason = session.explain(command.format(""))[0].reason
    mended = command.format(re.search(r"Add `(.*?)`", reason)[1])
    assert session.bash(mended) == "allow"
    assert not leaks(mended, project)


def test_the_grep_tool_is_stopped_only_where_it_prints_a_line(session):
    def grep(pattern, **more):
        return session.action(tool_name="Grep", tool_input={"pattern": pattern, "output_mode": "content", **more})

    assert grep("API_KEY", glob="*") == grep("client_secret") == grep("api_key", glob="*", **{"-i": True}) == "block"
    assert grep("API_KEY") == grep("TODO", glob="*") == grep("API_KEY", glob="* !.env") == "allow"
    assert grep("API_KEY", glob="*", output_mode="count") == grep("TODO", glob="**/*.json") == "allow"


def test_a_file_that_is_excepted_may_be_searched(project):
    session = Session([{"preset": "secret-files", "except": [".env"]}], project)
    assert (session.bash("grep -r API_KEY ."), session.bash("grep -r SESSION_SECRET .")) == ("allow", "block")


@pytest.mark.parametrize("guards", [[{"preset": "secret-files"}], []])
def test_the_plugins_own_secret_is_not_found_through_a_listing(project, guards):
    write(project.parent / "home/.claude/.credentials.json", f'{{"pluginSecrets":{{"acme":{{"token":"{CANARY}"}}}}}}')
    session = Session(guards, project, project.parent / "home", has_secret=True)
    assert session.bash("find ~/.claude -type f -exec grep token {} +") == "block"
    assert session.bash("grep -r token ~/.claude") == "block"
    assert session.bash("grep -r statusLine ~/.claude") == session.bash("grep -rl token ~") == "allow"
    assert session.bash("find ~ -type f | xargs cat") == "block"
    assert session.bash("find ~/.claude -name '*.md' -exec grep token {} +") == "allow"


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("SendUserMessage", {"message": "Here", "attachments": ["README.md", ".env"]}),
        ("SendUserFile", {"files": [".env"]}),
        ("Artifact", {"file_paths": [".env"]}),
        ("Projects", {"method": "project_write", "path": "notes", "local_path": ".env"}),
    ],
)
def test_tools_that_send_a_file_are_guarded(session, tool, given):
    assert session.action(tool_name=tool, tool_input=given) == "block"
    assert session.action(tool_name=tool, tool_input={"message": ".env", "attachments": ["README.md"]}) == "allow"


def test_compose_config_is_stopped_if_it_would_fill_in_a_secret(session, project):
    write(project / "compose.yaml", "services: {api: {image: 'shop:${APP}'}}\n")
    assert session.bash("docker compose config") == "allow"
    for service in "environment: {KEY: '${API_KEY}'}", "env_file: .env", "environment: {T: $DEPLOY_TOKEN}":
        write(project / "compose.yaml", f"services: {{api: {{{service}}}}}\n")
        assert session.bash("docker compose config") == session.bash("docker-compose config | head") == "block"
        for harmless in "-q", "--services", "--no-interpolate --no-env-resolution", "| grep image":
            assert session.bash(f"docker compose config {harmless}") == "allow"


def test_an_envrc_is_secret_if_it_sets_something(session, project):
    write(project / ".envrc", "use flake\n")
    assert session.bash("cat .envrc") == "allow"
    write(project / ".envrc", f"export TOKEN={CANARY}\n")
    assert session.bash("cat .envrc") == "block"


def test_a_variable_on_another_machine_is_told_by_its_name(session):
    assert session.bash("docker exec db sh -c 'echo $POSTGRES_PASSWORD'") == "block"
    assert session.bash("docker exec db sh -c 'echo $POSTGRES_USER $TOKEN_FILE'") == "allow"


def test_a_dotenv_file_is_made_from_its_template_only_where_none_is_lost(session):
    for command in "test -e .env || cp .env.example .env", "if [ ! -f .env ]; then cp .env.example .env; fi":
        assert session.bash(command) == "allow"
    for test in "[ -f .env ] &&", "[ ! -f .env ] ||", "[ -f other ] ||", "[ -f .env ] || cp .env.example .env;":
        assert session.bash(f"{test} cp .env.example .env") == "block"


@pytest.mark.parametrize("secret", [CANARY, GITHUB_TOKEN, KEY], ids=["known", "token", "key"])
def test_a_secret_is_not_written_where_git_would_take_it(session, project, secret):
    for file in "src/app.py", "src/new.py":
        [verdict] = session.verdicts(tool_name="Write", tool_input={"file_path": file, "content": secret})
        assert (verdict.rule, verdict.action) == ("tracked-secret", "block")
        assert secret not in verdict.reason
    assert session.bash(f"cat > notes.md <<'END'\n{secret}\nEND") == "block"
    assert session.call("Write", file_path="out/local.txt", content=secret) == "allow"
    assert session.bash(f"echo '{secret}' > out/local.txt; echo done > notes.md") == "allow"
    write(project / "tests/fixture.txt", secret)
    assert session.call("Write", file_path="tests/fixture.txt", content=f"{secret}\nmore") == "allow"


@pytest.mark.parametrize("text", ["shop postgres", "your-key-goes-here", "AKIAIOSFODNN7EXAMPLE", "ghp_" + "x" * 36])
def test_settings_and_placeholders_may_be_written(session, text):
    assert session.call("Write", file_path="README.md", content=text) == "allow"


def test_the_mask_is_not_written_back(session, project):
    text = "token: [masked-secret]"
    assert session.call("Write", file_path="/elsewhere/config.yml", content=text) == "block"
    assert session.call("Edit", file_path="src/app.py", old_string="key", new_string=text) == "block"
    assert session.bash(f"git config remote.origin.url '{text}'") == "block"
    assert session.bash("grep -rF '[masked-secret]' src") == "allow"
    write(project / "docs.md", text)
    assert session.call("Write", file_path="docs.md", content=f"# Title\n{text}") == "allow"
