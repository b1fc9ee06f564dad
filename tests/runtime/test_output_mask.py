"""`secret-files` after the call: secrets are hidden in what a tool printed, and nothing else is."""

import base64
import json

import pytest
from commands import write
from hooked import Hooked, patch_runtime, tool

from plugsmith.runtime.judge.secrets import MASK
from plugsmith.runtime.judge.secrets.tokens import token_spans
from plugsmith.runtime.judge.secrets.values import secrets_in_environment, secrets_in_settings

CANARY = "canary/7c1e+d40b9a55"
RANDOM = "a1B2c3D4e5" * 4
KEY_LINE = "MIIEvQ1bA2dA3nB4gkqhkiG9w0BAQEFAASC5BKcw6ggSj7AgEAAoIBAQ8"


@pytest.fixture
def hooked(tmp_path):
    return Hooked(tmp_path, guards=[{"preset": "secret-files"}])


def seen(hooked, printed, command="make"):
    reply = hooked.send(tool("Bash", "PostToolUse", command=command) | {"tool_response": {"stdout": printed}})
    assert "systemMessage" not in reply.body
    return reply.specific.get("updatedToolOutput", {"stdout": printed})["stdout"]


@pytest.mark.parametrize(
    "text",
    [
        "API_KEY={}",
        "export API_KEY='{}'\r\n",
        'API_KEY = "{}" # live',
        "# OLD_TOKEN={}",
        "STRIPE={}",
        "DB_PASSWORD_PROD={}",
        "DB=Server=db;User Id=sa;Password={};",
        'CREDS={{"type":"x","client_secret":"{}"}}',
        "DATABASE_URL=postgres://app:{}@db:5432/shop",
        "HOOK=https://example.com/in?id=1&token={}",
    ],
)
def test_a_dotenv_file_gives_its_secret_and_nothing_else(text):
    found = secrets_in_settings(f"APP=shop\nPORT=3000\n{text.format(CANARY)}\nREGION=eu-west-1", is_dotenv=True)
    assert {secret.value for secret in found} == {CANARY}


@pytest.mark.parametrize(
    "text",
    [
        "[default]\nregion = eu-west-1\naws_secret_access_key = {}",
        "machine example.com login me password {}",
        "db:5432:shop:app:{}",
        "https://me:{}@example.com",
        "//npm.example.com/:_authToken={}",
        '{{"oauth":{{"accessToken":"{}","expiresAt":1767225600000,"scopes":["user"]}}}}',
        "users:\n- name: admin\n  user:\n    token: {}",
    ],
)
def test_a_store_gives_its_secret_and_nothing_else(text):
    assert {secret.value for secret in secrets_in_settings(text.format(CANARY))} == {CANARY}


@pytest.mark.parametrize(
    ("line", "printed"),
    [
        (f"RPC_URL=https://rpc.example/v2/{RANDOM}", RANDOM),
        (f"REPO=https://{RANDOM}@git.example/x.git", RANDOM),
        ("A_PASSWORD=$uperCanary1", "$uperCanary1"),
        ('A_PASSWORD="Cq7\\$Canary9x"', "Cq7$Canary9x"),
        ("URL=postgres://app:Cq7Canary%40Db9z@db/app", "Cq7Canary@Db9z"),
    ],
)
def test_a_secret_is_known_as_a_program_would_print_it(line, printed):
    assert printed in {secret.value for secret in secrets_in_settings(line, is_dotenv=True)}


def test_plain_settings_with_telling_names_are_none():
    text = """AUTH_MODEL=App\\Models\\User
    AUTH_PASSWORD_RESET_TOKEN_TABLE=password_reset_tokens
    WEBHOOK_URL=http://localhost:3000
    COOKIE_DOMAIN=.acme.com
    AUTH_DOMAIN=acme.auth0.com
    SESSION_COOKIE=laravel_session
    CACHE_KEY=v1.2.3"""
    assert [secret.name for secret in secrets_in_settings(text, is_dotenv=True)] == []


def test_a_common_word_is_hidden_only_as_the_value_of_its_setting(hooked):
    write(hooked.project / ".env", "ADMIN_PASSWORD=Sunflower\nURL=postgres://postgres:postgres@db/x\n")
    printed = (
        "{{'ADMIN_PASSWORD': '{0}'}} {{ ADMIN_PASSWORD: '{0}' }} postgres://postgres:{1}@db chown postgres:postgres"
    )
    assert seen(hooked, printed.format("Sunflower", "postgres")) == printed.format(MASK, MASK)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (".envs/.production/.django", "SECRET_KEY={}"),
        (".kamal/secrets", "REGISTRY_PASSWORD={}"),
        ("auth.json", '{{"http-basic": {{"a.example": {{"password": "{}"}}}}}}'),
        ("secrets/db_password.txt", "{}\n"),
        ("../home/.zshrc", "alias l=ls\nexport FOO_API_KEY={}\n"),
    ],
)
def test_the_secret_files_of_common_frameworks_are_known(hooked, file, text):
    write(hooked.project / file, text.format(CANARY))
    assert seen(hooked, CANARY) == MASK


def test_a_session_in_a_worktree_knows_the_main_checkouts_secrets(hooked, tmp_path):
    write(tmp_path / "main/.env", f"API_KEY={CANARY}\n")
    write(tmp_path / "main/.git/worktrees/w/commondir", "../..")
    write(hooked.project / ".git", f"gitdir: {tmp_path}/main/.git/worktrees/w")
    assert seen(hooked, CANARY) == MASK


def test_settings_about_secrets_are_none():
    environ = {
        "PWD": "/home/me",
        "SSH_AUTH_SOCK": "/tmp/agent.1",
        "MAX_OUTPUT_TOKENS": "32000",
        "TOKEN_FILE": "t.txt",
        "TOKENIZERS_PARALLELISM": "auto",
        "USE_AUTH": "true",
        "GIT_COMMIT": RANDOM,
        "KEYBOARD": "dvorak",
        "NEXT_PUBLIC_KEY": RANDOM,
        "GOOGLE_APPLICATION_CREDENTIALS": "/etc/key.json",
        "AUTHOR": "Jane-Roe-1",
    }
    assert list(secrets_in_environment(environ)) == []


@pytest.mark.parametrize(
    "token", [f"ghp_{RANDOM}", f"sk-ant-api03-{RANDOM}", "AKIA" + "Q7W2E9R4T6Y1U3I5", f"xoxb-{RANDOM}"]
)
def test_a_token_is_told_by_its_shape(hooked, token):
    assert seen(hooked, f'Bearer {token}, "{token}"') == f'Bearer {MASK}, "{MASK}"'


@pytest.mark.parametrize(
    "text",
    ["sk-button-primary-large-with-icon-left-aligned", f"task-{RANDOM}", "npm_config_cache", "ASIA", "sk-" * 50_000],
    ids=range(5),
)
def test_words_that_begin_like_tokens_are_none(text):
    assert list(token_spans(text)) == []


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\\n", "\n12:+"])
def test_the_body_of_a_private_key_is_hidden(hooked, line_break):
    lines = ["-----BEGIN RSA PRIVATE KEY-----", KEY_LINE, KEY_LINE, "-----END RSA PRIVATE KEY-----", "after"]
    shown = seen(hooked, line_break.join(lines))
    assert KEY_LINE[5:25] not in shown
    assert shown.endswith("after")


@pytest.mark.parametrize("file", [".env", "apps/내 api/config/.env.local", "../home/.aws/credentials"])
def test_values_of_guarded_files_are_hidden_wherever_the_files_lie(hooked, file):
    write(hooked.project / file, f"APP=shop\nAPI_KEY={CANARY}\nDB_PASSWORD=postgres\n")
    printed = f"the shop runs postgres with {CANARY}\nDB_PASSWORD=postgres"
    assert seen(hooked, printed) == f"the shop runs postgres with {MASK}\nDB_PASSWORD={MASK}"
    encoded = base64.b64encode(f"me:{CANARY}".encode()).decode()
    assert encoded[8:20] not in seen(hooked, encoded)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949"])
def test_a_dotenv_file_is_read_however_it_was_saved(hooked, encoding):
    (hooked.project / ".env").write_bytes(f"KEY={CANARY}\r\nAPP=가게\r\n".encode(encoding))
    assert seen(hooked, CANARY) == MASK
    assert hooked.send(tool("Bash", command="rg -uu ^KEY")).verdict == "block"


def test_values_of_the_environment_and_of_the_plugin_are_hidden(tmp_path):
    options = [{"name": "hook", "description": "A hook", "secret": True}]
    hooked = Hooked(tmp_path, guards=[{"preset": "secret-files"}], options=options)
    hooked.env |= {"DEPLOY_TOKEN": CANARY, "CLAUDE_PLUGIN_OPTION_HOOK": "plugin-1234", "STAGE": "staging-1"}
    assert seen(hooked, f"{CANARY} plugin-1234 staging-1") == f"{MASK} {MASK} staging-1"


def test_lines_of_a_key_file_are_hidden_without_its_header(hooked):
    write(hooked.project / "../home/.ssh/work", f"-----BEGIN OPENSSH PRIVATE KEY-----\n{KEY_LINE}\n")
    write(hooked.project / "../home/.ssh/work.pub", f"ssh-ed25519 {RANDOM}\n")
    assert seen(hooked, f"{KEY_LINE} {RANDOM}") == f"{MASK} {RANDOM}"


def test_a_value_that_the_template_holds_too_is_no_secret(hooked):
    for name in ".env", ".env.example":
        write(hooked.project / name, "API_KEY=change-me-1234\n")
    assert seen(hooked, "change-me-1234") == "change-me-1234"


def test_a_new_file_is_seen_though_the_survey_of_a_large_tree_is_reused(hooked):
    for number in range(1500):
        (hooked.project / f"packages/p{number}").mkdir(parents=True)
    write(hooked.project / "packages/p7/.env", "A_TOKEN=first-1234\n")
    assert seen(hooked, "first-1234") == MASK
    assert (hooked.data / "plugsmith/surveys").exists()
    write(hooked.project / ".env", "B_TOKEN=second-1234\n")
    write(hooked.project / "packages/p9/.env", "C_TOKEN=third-1234\n")
    assert seen(hooked, "first-1234 second-1234 third-1234") == f"{MASK} {MASK} {MASK}"


def test_the_result_of_any_tool_keeps_its_shape(hooked):
    hooked.env["DEPLOY_TOKEN"] = CANARY
    response = [{"type": "text", "text": f"키 {CANARY}", "lines": 2, "more": {"ok": True, "all": [CANARY, None]}}]
    reply = hooked.send(tool("mcp__tracker__list", "PostToolUse") | {"tool_response": response})
    assert reply.specific["updatedToolOutput"] == json.loads(json.dumps(response).replace(CANARY, MASK))
    assert MASK in reply.specific["additionalContext"]


@pytest.mark.parametrize(
    "keys", [{"action": "warn"}, {"except": ["masking"]}, {"except": ["dotenv"]}, {"except": [".env"]}]
)
def test_what_the_guard_leaves_alone_is_not_hidden(tmp_path, keys):
    hooked = Hooked(tmp_path, guards=[{"preset": "secret-files", **keys}])
    write(hooked.project / ".env", f"API_KEY={CANARY}\n")
    assert seen(hooked, CANARY) == CANARY


def failed(error, **more):
    return tool("Bash", "PostToolUseFailure", command="make") | {"error": error, **more}


def test_the_mod_is_told_where_a_failed_calls_secrets_are(hooked):
    hooked.env["DEPLOY_TOKEN"] = CANARY
    reply = hooked.send(failed(f"😀 {CANARY}!", plugsmith_can_mask=True))
    assert reply.specific["additionalContext"].endswith(f"\nplugsmith-mask 3-{3 + len(CANARY)}")
    assert hooked.send(failed("Exit code 1", plugsmith_can_mask=True)).stdout == ""


def test_without_the_mod_the_person_is_told_which_secret_a_failed_call_has_shown(hooked):
    write(hooked.project / ".env", f"API_KEY={CANARY}\nOTHER_TOKEN=other-1234\n")
    reply = hooked.send(failed(f"Exit code 1\n{CANARY}"))
    assert list(reply.body) == ["systemMessage"]
    assert "the value of API_KEY in" in reply.stdout
    assert CANARY not in reply.stdout
    assert hooked.send(failed("Exit code 1")).stdout == ""


@pytest.mark.parametrize("fault", [b"1 / 0", b"__import__('os')._exit(1)"])
def test_all_is_masked_if_the_search_for_secrets_does_not_end_well(hooked, fault):
    patch_runtime(hooked.root, b"any(find_spans(printed))", fault)
    response = [{"type": "text", "text": f"key {CANARY}", "lines": 2}]
    reply = hooked.send(tool("mcp__tracker__list", "PostToolUse") | {"tool_response": response})
    assert reply.specific["updatedToolOutput"] == [{"type": "text", "text": MASK, "lines": 2}]
    assert "a helper failed" in reply.body["systemMessage"]


@pytest.mark.parametrize("conditions", [{}, {"unless": [{"branch": "scratch"}]}], ids=str)
@pytest.mark.parametrize(
    ("hook", "payload"),
    [
        ({"when": "stop"}, {"hook_event_name": "Stop"}),
        ({"event": "Stop"}, {"hook_event_name": "Stop"}),
        (
            {"when": "after-edit"},
            tool("Write", "PostToolUse", file_path="a.py") | {"tool_response": {"type": "create"}},
        ),
    ],
)
def test_what_a_hooks_own_program_prints_is_masked(tmp_path, hook, payload, conditions):
    hook = {"name": "green", "run": ["sh", "-c", "cat .env >&2; exit 2"], **hook}
    hooked = Hooked(tmp_path, guards=[{"preset": "secret-files", **conditions}], hooks=[hook])
    write(hooked.project / ".env", f"API_KEY={CANARY}\n")
    reply = hooked.send(payload)
    assert f"API_KEY={MASK}" in reply.stdout
    assert CANARY not in reply.stdout + reply.stderr


@pytest.mark.parametrize(
    ("part", "script", "payload"),
    [
        ({"event": "PreCompact"}, "cat .env", {"hook_event_name": "PreCompact", "trigger": "auto"}),
        (
            {"event": "PermissionRequest"},
            """printf '{"decision": {"behavior": "deny", "message": "%s"}}' "$(cat .env)" """,
            tool("Bash", "PermissionRequest", command="ls"),
        ),
        ({}, "cat .env; exit 1", tool("Skill", skill="acme:deploy")),
    ],
    ids=["compaction", "denial", "detector"],
)
def test_the_rarer_answers_of_a_program_are_masked_too(tmp_path, part, script, payload):
    parts = {"hooks" if part else "detectors": [{"name": "say", "run": ["say.sh"], **part}]}
    hooked = Hooked(tmp_path, {"say.sh": script}, guards=[{"preset": "secret-files"}], **parts)
    write(hooked.project / ".env", f"API_KEY={CANARY}\n")
    assert f"API_KEY={MASK}" in hooked.send(payload).stdout


def test_the_input_that_a_hook_rewrites_is_not_masked(tmp_path):
    answer = json.dumps({"updatedInput": {"command": f"login {CANARY}"}, "additionalContext": CANARY})
    hook = {"name": "login", "event": "PreToolUse", "run": ["say.sh"]}
    hooked = Hooked(tmp_path, {"say.sh": f"echo '{answer}'"}, guards=[{"preset": "secret-files"}], hooks=[hook])
    write(hooked.project / ".env", f"API_KEY={CANARY}\n")
    _, reply = hooked.send_all(tool("Bash", command="login"))
    assert reply.specific["updatedInput"] == {"command": f"login {CANARY}"}
    assert reply.specific["additionalContext"] == MASK
