"""The hook reads a user's files as the tools that own them do, however they were saved or typed."""

import pytest
from commands import git
from hooked import Hooked, tool
from judging import Session

from plugsmith.runtime.disk.remotes import repository_of
from plugsmith.runtime.disk.repository import current_branch
from plugsmith.runtime.judge.secrets import MASK
from plugsmith.runtime.judge.secrets.values import secrets_in_settings
from plugsmith.runtime.run.helpers import decode_context

URL = "git@github.com:acme/app.git"
CANARY = "canary7c1ed40b9a55"


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.mark.parametrize(
    "config",
    [
        f'\ufeff[remote "origin"]\r\n\turl = {URL}\r\n',
        f'[Remote "origin"] URL = "{URL}" ; mine\n',
        f"[remote.origin]\nurl = {URL}\n",
        '[remote "origin"]\nurl = git@github.com:\\\nacme/app.git\n',
        '[remote "origin"]\nurl = git@github.com:"acme/app".git # "mine"\n',
        f'[remote "origin"]\n# from C:\\work\\\nurl = {URL}\n',
        f'[remote "origin"]\nproxy = C:\\\\\nurl = {URL}\n',
    ],
)
def test_a_git_config_names_the_repository_that_git_reads_in_it(tmp_path, config):
    git(tmp_path, "init", "--quiet")
    save(tmp_path / ".git/config", config)
    assert git(tmp_path, "config", "remote.origin.url") == URL
    assert repository_of(str(tmp_path), {"HOME": str(tmp_path)}) == "github.com/acme/app"


@pytest.mark.parametrize("head", ["ref: refs/heads/main\r\n", "ref:refs/heads/main", "ref:\t refs/heads/main \n"])
def test_head_names_the_branch_that_git_reads_in_it(tmp_path, head):
    git(tmp_path, "init", "--quiet")
    save(tmp_path / ".git/HEAD", head)
    assert current_branch(str(tmp_path)) == git(tmp_path, "branch", "--show-current") == "main"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_context_file_takes_any_line_end(line_end):
    content = "# Rules\n\n환불\n".replace("\n", line_end).encode("utf-8-sig")
    assert decode_context(content, "rules.md") == "# Rules\n\n환불"


@pytest.mark.parametrize(
    "text",
    [
        "API_KEY={}\t# live",
        "API_KEY={}#live",
        "API_KEY={} ; live",
        "export API_KEY={};",
        "export\tAPI_KEY={}",
        "export REGION=eu API_KEY={}",
        'set "API_KEY={}"',
        "API_KEY=\u201c{}\u201d",
        "API_KEY={}\N{ZERO WIDTH SPACE}",
        "API_KEY={}\x1a",
        'API_KEY="{}\\n"',
        "API_KEY=${{API_KEY:-{}}}",
        "API_KEYS=first4e1f9a7b20c3,{}",
        'API_TOKEN="Bearer {}"',
    ],
)
def test_a_dotenv_file_gives_the_value_that_a_program_would_load(text):
    found = secrets_in_settings(f"APP=shop\n{text.format(CANARY)}\nPORT=3000", is_dotenv=True)
    assert CANARY in {secret.value for secret in found}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ('A_SECRET="one-canary\ntwo-canary\nlast-canary"\nremark', {"one-canary", "two-canary", "last-canary"}),
        ('A_SECRET="unclosed-canary\nAPP=shop\nremark', {"unclosed-canary"}),
        ('export A_SECRET="a=1 canary=2"', {"a=1 canary=2"}),
        (f'KEY_FILE="begin\n{CANARY}"', {CANARY}),
        ("A_SECRET=host=database1;port=5432", {"host=database1;port=5432"}),
        ("A_SECRET=${OTHER:-}\nB_SECRET=${B:-${C}}\nPORT=${PORT:-3000}", set()),
    ],
)
def test_a_dotenv_file_gives_no_more_than_its_secrets(text, values):
    assert {secret.value for secret in secrets_in_settings(text, is_dotenv=True)} == values


@pytest.mark.parametrize(
    ("content", "printed"),
    [
        ("DB_PASSWORD=비밀번호-canary\r\nAPP=shop".encode("utf-16"), "비밀번호-canary"),
        (f"\ufeffDB_PASSWORD={CANARY}\r\nAPP=shop".encode("utf-16-be"), CANARY),
        (f"DB_PASSWORD={CANARY}\r\nAPP=shop".encode("utf-16"), "\0".join(CANARY)),
        ("APP=shop\r\n".encode("utf-16") + f"DB_PASSWORD={CANARY}\n".encode(), CANARY),
        ("DB_PASSWORD=grün-canary\nAPP=shop".encode("cp1252"), "grün-canary"),
        ("DB_PASSWORD=grün-canary\nAPP=shop".encode("cp1252"), "gr\ufffdn-canary"),
    ],
    ids=["utf-16", "big-endian", "raw-bytes", "appended-utf-8", "cp1252", "cp1252-as-utf-8"],
)
def test_the_hook_masks_a_secret_in_any_encoding_of_a_dotenv_file(tmp_path, content, printed):
    hooked = Hooked(tmp_path, guards=[{"preset": "secret-files"}])
    save(hooked.project / ".env", content)
    call = tool("Bash", "PostToolUse", command="make") | {"tool_response": {"stdout": f"shop has {printed} now"}}
    assert hooked.send(call).specific["updatedToolOutput"]["stdout"] == f"shop has {MASK} now"


GCLOUD = ".config/gcloud/configurations/config_default"


@pytest.mark.parametrize(
    ("program", "file", "text", "encoding"),
    [
        ("kubectl", ".kube/config", "current-context: {}\t# mine\n", "utf-8"),
        ("kubectl", ".kube/config", "kind: Config\r\ncurrent-context: {}\r\n", "utf-16"),
        ("kubectl", ".kube/config", '{{"current-context": "{}"}}', "utf-16"),
        ("gcloud", GCLOUD, "[core]\nProject = {} ; mine\n", "utf-8"),
        ("gcloud", GCLOUD, '[core]\nproject = "{}" # mine\n', "utf-8-sig"),
        ("terraform", ".terraform/environment", "{}\r\n", "utf-16"),
    ],
)
def test_a_tools_settings_name_its_target(tmp_path, program, file, text, encoding):
    for target, action in ("prod", "block"), ("dev", "allow"):
        save(tmp_path / file, text.format(target).encode(encoding))
        session = Session([{"command": program, "only": {"target": "prod"}}], tmp_path, tmp_path)
        assert session.bash(f"{program} zap") == action


@pytest.mark.parametrize(
    ("program", "file", "text"),
    [
        ("kubectl", ".kube/config", "current-context: prod\n---\ncurrent-context: dev\n"),
        ("mysql", ".my.cnf", "[client]\nHost = prod\n"),
    ],
)
def test_settings_that_may_name_the_target_exempt_nothing(tmp_path, program, file, text):
    save(tmp_path / file, text)
    session = Session([{"command": program, "only": {"target": "prod"}}], tmp_path, tmp_path)
    assert session.bash(f"{program} zap") == "block"
