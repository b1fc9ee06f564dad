"""Guards with `url`, against a server on loopback."""

import json
import shutil
import ssl
import subprocess
import threading

import pytest
from hooked import Hooked, bash, tool
from loopback import serving
from pydantic import ValidationError

TOKEN = "canary-7f3a9c1e5b"
DENY = {"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": "Frozen until Monday."}}


def guarded(tmp_path, url, options=(), **keys):
    secret = {"name": "policy_token", "description": "A token.", "secret": True}
    guard = {"name": "central", "url": url, "secret": "policy_token", **keys}
    plugin = Hooked(tmp_path, options=[secret, *options], guards=[guard])
    plugin.env["CLAUDE_PLUGIN_OPTION_POLICY_TOKEN"] = TOKEN
    return plugin


def always(status, text, *headers):
    return serving(lambda handler, body: (status, text, *headers))


def test_the_server_gets_the_hosts_event_and_the_secret(tmp_path):
    with always(200, json.dumps(DENY)) as server:
        reply = guarded(tmp_path, server.url).send(tool("Monitor", command="ship 배포"))
    assert reply.verdict == "block"
    assert "Frozen until Monday." in reply.stderr
    assert server.headers[0]["Authorization"] == f"Bearer {TOKEN}"
    sent = server.bodies[0]
    assert (sent["hook_event_name"], sent["tool_name"]) == ("PreToolUse", "Bash")
    assert sent["tool_input"] == {"command": "ship 배포"}


@pytest.mark.parametrize(
    ("status", "text", "verdict"),
    [
        (200, "", "pass"),
        (204, "", "pass"),
        (200, "\ufeff{}\r\n", "pass"),
        (200, '{"hookSpecificOutput": {"permissionDecision": "allow"}}', "pass"),
        (200, '{"hookSpecificOutput": {"permissionDecision": "ask"}}', "ask"),
        (200, '{"systemMessage": "Careful."}', "warn"),
        (200, '{"decision": "block", "reason": "No."}', "block"),
        (200, '{"permissionDecision": "deny"}', "block"),
        (200, '{"allow": false}', "block"),
        (200, '{"result": {"allow": false}}', "block"),
        (200, '{"error": "no such policy"}', "block"),
        (200, '{"hookSpecificOutput": {"permissionDecision": "maybe"}}', "block"),
        *((200, text, "block") for text in ("ok", "<html>Sign in</html>", "[]", "null", "true", '{"a":')),
        *((status, "{}", "block") for status in (401, 404, 500, 503)),
    ],
)
def test_only_an_answer_that_is_understood_lets_a_call_pass(tmp_path, status, text, verdict):
    with always(status, text) as server:
        assert guarded(tmp_path, server.url).send(bash("ls")).verdict == verdict


def test_the_request_sent_back_is_no_pass(tmp_path):
    with serving(lambda handler, body: (200, json.dumps(body))) as server:
        assert guarded(tmp_path, server.url).send(bash("ls")).verdict == "block"


def test_an_answer_that_is_cut_short_is_no_empty_pass(tmp_path):
    with always(200, "", ("content-length", 50)) as server:
        assert "cut short" in guarded(tmp_path, server.url).send(bash("ls")).stderr


@pytest.mark.parametrize("status", [301, 302, 307])
def test_a_redirect_is_not_followed(tmp_path, status):
    with always(200, "{}") as other, always(status, "", ("location", other.url)) as server:
        assert guarded(tmp_path, server.url).send(bash("ls")).verdict == "block"
    assert not other.bodies


def test_no_proxy_sees_a_request_to_loopback(tmp_path):
    with always(200, "{}") as proxy, always(200, "{}") as server:
        plugin = guarded(tmp_path, server.url)
        plugin.env["http_proxy"] = proxy.url
        assert plugin.send(bash("ls")).verdict == "pass"
    assert (len(server.bodies), proxy.bodies) == (1, [])


@pytest.mark.parametrize(
    ("action", "verdict"), [("block", "block"), ("ask", "block"), ("warn", "warn"), ("log", "pass")]
)
def test_an_outage_or_a_timeout_blocks_unless_the_guard_only_warns_or_logs(tmp_path, action, verdict):
    released = threading.Event()
    with serving(lambda handler, body: (released.wait(), "")) as server:
        plugin = guarded(tmp_path, server.url + "/key-in-path", action=action, timeout=1)
        slow = plugin.send(bash("ls"))
        released.set()
    down = plugin.send(bash("ls"))
    assert (slow.verdict, down.verdict) == (verdict, verdict)
    assert "key-in-path" not in slow.stdout + down.stdout
    assert len(plugin.log) == 2


def test_a_secret_that_the_server_repeats_is_masked(tmp_path):
    with serving(
        lambda handler, body: (200, json.dumps({"decision": "block", "reason": str(handler.headers)}))
    ) as server:
        reply = guarded(tmp_path, server.url).send(bash("ls"))
    assert "Bearer [secret]" in reply.stderr
    assert TOKEN not in reply.stdout + reply.stderr


def test_a_missing_secret_blocks_and_says_how_to_set_it(tmp_path):
    with always(200, "{}") as server:
        plugin = guarded(tmp_path, server.url)
        del plugin.env["CLAUDE_PLUGIN_OPTION_POLICY_TOKEN"]
        assert "--config policy_token=" in plugin.send(bash("ls")).stderr
    assert not server.bodies


@pytest.mark.parametrize(
    "url",
    [
        *("http://policy.example.com/", "http://127.0.0.1.example.com/", "http://localhost@example.com/"),
        *("https://user:word@example.com/", "policy.example.com/judge", "file:///judge", "https://example.com:port/"),
    ],
)
def test_an_unsafe_address_is_refused_in_the_spec_and_as_an_options_value(tmp_path, url):
    with pytest.raises(ValidationError):
        guarded(tmp_path / "spec", url)
    plugin = guarded(tmp_path, "${user_config.where}", [{"name": "where", "description": "An address."}])
    plugin.env["CLAUDE_PLUGIN_OPTION_WHERE"] = url
    assert "its url " in plugin.send(bash("ls")).stderr


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_https_is_verified_against_the_authorities_that_claude_code_is_given(tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with serving(context=context) as server:
        plugin = guarded(tmp_path, server.url)
        assert "CERTIFICATE_VERIFY_FAILED" in plugin.send(bash("ls")).stderr
        plugin.env["NODE_EXTRA_CA_CERTS"] = str(certificate)
        assert plugin.send(bash("ls")).verdict == "pass"
    assert len(server.bodies) == 1


def test_an_address_may_have_letters_outside_ascii(tmp_path):
    paths = []
    with serving(lambda handler, body: paths.append(handler.path) or (200, "{}")) as server:
        assert guarded(tmp_path, f"{server.url}/é?team=a%20b").send(bash("ls")).verdict == "pass"
    assert paths == ["/in/%C3%A9?team=a%20b"]


def test_a_token_in_the_address_is_refused(tmp_path):
    with pytest.raises(ValidationError, match="holds a secret"):
        guarded(tmp_path, f"https://policy.example.com/judge?token={TOKEN}")
    assert guarded(tmp_path, "https://a1b2c3d4e5.example.com/judge?team=shop&key=${user_config.team}").rules
