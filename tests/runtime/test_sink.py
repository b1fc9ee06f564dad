"""Hooks with `when: verdict`."""

import json
import os
import shutil

import pytest
from commands import git, run, write
from hooked import START, Hooked, bash, prompt, tool, typed
from judging import Session
from loopback import eventually, serving

from plugsmith.runtime.hosts.claude_code import read_input
from plugsmith.runtime.judge.secrets.in_calls import secrets_in_call
from plugsmith.runtime.run.reports import complete_reports

CANARY = "canary-7f3a9c1e5b"
KEEP = 'cat >>"$CLAUDE_PLUGIN_DATA/sent"\n'
SHIP = {"name": "no-ship", "command": "ship"}
SECRET = {"name": "siem_token", "description": "A token.", "secret": True}


def with_sink(tmp_path, guards=(SHIP,), script=KEEP, files=(), **keys):
    files = {"send.sh": script, ".claude-plugin/plugin.json": '{"name": "acme", "version": "1.10.0"}', **dict(files)}
    sink = {"name": "siem", "when": "verdict", "run": ["sh", "send.sh"], **keys}
    plugin = Hooked(tmp_path, files, options=[SECRET], guards=list(guards), hooks=[sink])
    plugin.env |= {"CLAUDE_PLUGIN_OPTION_SIEM_TOKEN": CANARY, "USER": "mina"}
    return plugin


def deliveries(plugin, count):
    def results():
        found = [line["result"] for line in plugin.log if line["event"] == "sink"]
        return found if len(found) >= count else None

    return eventually(results)


def sent(plugin, count=1):
    deliveries(plugin, count)
    return [json.loads(line) for line in (plugin.data / "sent").read_text().splitlines()]


def test_a_sink_is_told_who_did_what_where(tmp_path):
    plugin = with_sink(tmp_path)
    git(plugin.project, "init", "-b", "trunk")
    remote = f"https://bot:{CANARY}x@github.com/acme/shop.git"
    git(plugin.project, "remote", "add", "origin", remote)
    assert plugin.send(bash("ship 배포") | {"session_id": "s1"}).verdict == "block"
    [report] = sent(plugin)
    assert report.pop("time")
    assert "ship" in report.pop("reason")
    assert report == {
        "event": "verdict",
        "guard": "no-ship",
        "rule": "no-ship",
        "action": "block",
        "call": {"tool": "Bash", "input": {"command": "ship 배포"}},
        "cwd": str(plugin.project),
        "repository": "github.com/acme/shop",
        "branch": "trunk",
        "user": "mina",
        "session": "s1",
        "plugin": "acme",
        "plugin_version": "1.10.0",
    }
    assert "배포" not in json.dumps(plugin.log, ensure_ascii=False)


def test_every_verdict_is_sent_and_a_plain_pass_is_not(tmp_path):
    actions = ["block", "ask", "warn", "log"]
    plugin = with_sink(tmp_path, [SHIP | {"name": action, "action": action} for action in actions])
    plugin.send(bash("ls"))
    plugin.send(bash("ship"))
    assert [report["action"] for report in sent(plugin, 4)] == actions


def test_a_call_that_could_not_be_judged_and_an_override_are_sent(tmp_path):
    plugin = with_sink(tmp_path, [{"name": "own", "python": "own.py"}], files={"own.py": "1 / 0"})
    plugin.send(bash("ls") | {"session_id": "s1"})
    deliveries(plugin, 1)
    plugin.send(typed("acme:allow", "own it is broken") | {"session_id": "s1"})
    deliveries(plugin, 2)
    assert plugin.send(bash("ls") | {"session_id": "s1"}).verdict == "pass"
    failure, override, lifted = sent(plugin, 3)
    assert (failure["event"], failure["guard"], failure["action"]) == ("failure", "own", "block")
    assert (override["action"], override["guard"], override["reason"]) == ("override", "own", "it is broken")
    assert (lifted["action"], lifted["guard"]) == ("lifted", "own")


def test_the_verdict_is_given_while_the_sink_is_still_at_work(tmp_path):
    script = f'while [ ! -e "$CLAUDE_PLUGIN_DATA/go" ]; do sleep 0.05; done\n{KEEP}'
    plugin = with_sink(tmp_path, script=script)
    assert plugin.send(bash("ship " + "x" * 200_000)).verdict == "block"
    write(plugin.data / "go", "")
    assert len(sent(plugin)[0]["call"]["input"]["command"]) <= 4000


@pytest.mark.parametrize(
    ("script", "result"), [("""echo '{"decision": "block"}'; exit 2""", "failed"), ("sleep 30", "timeout")]
)
def test_a_sink_that_fails_changes_nothing_and_is_logged(tmp_path, script, result):
    plugin = with_sink(tmp_path, [SHIP | {"action": "log"}], script, timeout=1 if result == "timeout" else 60)
    reply = plugin.send(bash("ship"))
    assert (reply.status, reply.stdout, reply.stderr) == (0, "", "")
    assert deliveries(plugin, 1) == [result]


def test_a_sink_gets_only_the_secrets_that_it_lists(tmp_path):
    script = 'echo "\\"$SIEM_TOKEN$CLAUDE_PLUGIN_OPTION_SIEM_TOKEN\\"" >"$CLAUDE_PLUGIN_DATA/sent"'
    for folder, secrets, expected in ("listed", ["siem_token"], CANARY * 2), ("not", [], ""):
        plugin = with_sink(tmp_path / folder, script=script, secrets=secrets)
        plugin.send(bash("ship"))
        assert sent(plugin) == [expected]


def test_no_secret_reaches_the_sink(tmp_path):
    keys = {"name": "keys", "content": "live-[0-9]+"}
    plugin = with_sink(tmp_path, [SHIP, keys, {"preset": "secret-files"}])
    write(plugin.project / ".env", "DB_PASSWORD=from9the7file\n")
    plugin.env["DEPLOY_TOKEN"] = "from9the7environment"
    plugin.send(bash(f"ship {CANARY} from9the7file from9the7environment live-12345 --password typed-out"))
    plugin.send(tool("Write", file_path=".env", content="MOTTO=new words"))
    plugin.send(prompt("my word is swordfish, see @.env"))
    text = json.dumps(sent(plugin, 3))
    assert "ship [secret] [secret] [secret] [secret] --password [secret]" in text
    for secret in CANARY, "from9the7", "live-12345", "typed-out", "new words", "swordfish":
        assert secret not in text


@pytest.mark.parametrize(
    "command",
    [
        "PGPASSWORD=hunter2 psql -c 'drop table t'",
        "export API_TOKEN='hunter2'; ship",
        '$env:DB_PASSWORD = "hunter2"',
        "psql postgres://app:hunter2@db/shop",
        "mysql -u root -phunter2 shop",
        "curl -u admin:hunter2 https://example.com",
        "curl -H 'Authorization: Bearer hunter2' https://example.com",
        'curl -H "X-Api-Key: hunter2" https://example.com',
        "curl 'https://example.com/?a=1&access_token=hunter2'",
        """curl -d '{"user":"a","password":"hunter2"}' https://example.com""",
        'curl -d "{\\"password\\": \\"hunter2\\"}" https://example.com',
        "kubectl create secret generic db --from-literal=password=hunter2",
        "helm upgrade app --set db.password=hunter2,replicas=2",
        "aws configure set aws_secret_access_key hunter2",
        "docker login -u me -p hunter2",
        "redis-cli -h db -a hunter2 flushall",
        "sshpass -p hunter2 ssh db",
        "psql -c \"ALTER USER app WITH PASSWORD 'hunter2'\"",
        "vault login --token=hunter2",
        "vault kv put secret/shop stripe=hunter2",
        "P=hunter2; mysql -p$P",
        "echo hunter2 | docker login -u me --password-stdin",
        "gh auth login --with-token <<< hunter2",
        "kubectl create secret generic db \\\n  --from-literal=stripe=hunter2",
        "aws secretsmanager put-secret-value --secret-id db --secret-string hunter2",
        "aws ssm put-parameter --name /db --value hunter2",
        "gh secret set DEPLOY --body hunter2",
        "curl -su me:hunter2 'https://example.com'",
        "curl 'https://example.com/?sig=hunter2'",
        "npm config set //example.com/:_authToken hunter2",
        """mysql -e 'create user a identified by "hunter2"'""",
    ],
)
def test_a_secret_that_is_typed_into_a_call_is_found(command):
    assert "hunter2" in secrets_in_call(read_input(bash(command)))


@pytest.mark.parametrize(
    "command",
    [
        *("kubectl --context prod delete secret db -n shop", "mkdir -p build && git push -u origin main"),
        *("TOKEN=$X ship", 'TOKEN="$(cat token)" ship', 'echo "$TOKEN" | docker login --password-stdin'),
    ],
)
def test_a_plain_call_is_left_readable(command):
    assert secrets_in_call(read_input(bash(command))) == set()


@pytest.mark.parametrize(
    ("program", "suffix", "needs"), [("python3", "py", "sh"), ("node", "js", "node"), ("sh", "sh", "curl")]
)
@pytest.mark.parametrize("address_is_secret", [False, True])
def test_the_seeded_sender_works(make_plugin, tmp_path, program, suffix, needs, address_is_secret):
    if not shutil.which(needs):
        pytest.skip(f"{needs} is not on PATH")
    with serving() as server:
        words = [program, f"scripts/send.{suffix}"] + ([] if address_is_secret else [server.url])
        secrets = ["siem_token", "webhook"] if address_is_secret else ["siem_token"]
        sink = {"name": "siem", "when": "verdict", "run": words, "secrets": secrets}
        wiring = {"options": [SECRET, SECRET | {"name": "webhook"}], "guards": [SHIP], "hooks": [sink]}
        root = make_plugin({"name": "acme", "description": "Guards.", **wiring})
        script = f"scripts/send.{suffix}"
        plugin = Hooked(tmp_path / "hooked", {script: (root / script).read_text()}, **wiring)
        plugin.env["PATH"] += os.pathsep + os.path.dirname(shutil.which(needs))
        plugin.env |= {"CLAUDE_PLUGIN_OPTION_SIEM_TOKEN": CANARY, "CLAUDE_PLUGIN_OPTION_WEBHOOK": server.url}
        plugin.send(bash("ship"))
        assert deliveries(plugin, 1) == ["done"]
    assert server.bodies[0]["guard"] == "no-ship"
    assert server.headers[0]["Authorization"] == f"Bearer {CANARY}"


def test_a_sink_without_a_guard_is_remarked_on_once(make_plugin):
    root = make_plugin({})
    added = run("add", "hook", "siem", "--when", "verdict", "--run", "sh scripts/send.sh", cwd=root)
    assert "this plugin has none" in added.text
    assert "this plugin has none" not in run("sync", cwd=root).text


def test_the_person_hears_of_a_sink_whose_secret_is_not_set(tmp_path):
    plugin = with_sink(tmp_path, secrets=["siem_token"])
    assert plugin.send(START).stdout == ""
    del plugin.env["CLAUDE_PLUGIN_OPTION_SIEM_TOKEN"]
    assert "the secret siem_token is not set" in plugin.send(START).body["systemMessage"]
    assert plugin.send(bash("ship")).verdict == "block"
    assert deliveries(plugin, 1) == ["not-started"]


def test_the_next_session_starts_with_why_the_last_delivery_failed(tmp_path):
    script = 'echo Traceback; echo "No address for $SIEM_TOKEN" >&2; [ -f "$CLAUDE_PLUGIN_DATA/mended" ]'
    plugin = with_sink(tmp_path, script=script, secrets=["siem_token"])
    plugin.send(bash("ship"))
    assert deliveries(plugin, 1) == ["failed"]
    notice = "acme: the hook siem could not report the last verdict: No address for [secret]"
    assert plugin.send(START).body == {"systemMessage": notice}
    assert plugin.send(START).stdout == ""

    plugin.send(bash("ship"))
    deliveries(plugin, 2)
    write(plugin.data / "mended", "")
    plugin.send(bash("ship"))
    assert deliveries(plugin, 3) == ["failed", "failed", "done"]
    assert plugin.send(START).stdout == ""


@pytest.mark.parametrize("address", ["", "https://siem.example.com/in"])
def test_the_author_hears_of_a_new_sink_without_an_address(make_plugin, address):
    plugin = make_plugin({"guards": [SHIP]})
    done = run("add", "hook", "siem", "--when", "verdict", "--run", f"python3 scripts/send.py {address}", cwd=plugin)
    assert ("has no address to send to" in done.text) == (not address)


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        (f"mysql -h {'h' * 100} -phunter2hunter2 -e 'drop database shop'", "drop database shop"),
        ("PGPASSWORD='$hunter2' psql", "psql"),
        ("PGPASSWORD=ab,hunter2 psql", "psql"),
        ("PGPASSWORD=ab\\&'hunter2' psql", "psql"),
        ("curl -H 'Cookie: a=b; sid=hunter2' example.com", "example.com"),
        ("cat > .env <<'EOF'\nSTRIPE=hunter2\nEOF\nship", "EOF\nship"),
        ("echo STRIPE=hunter2 >> .env", ">> .env"),
        ("kubectl apply -f - <<EOF\nkind: Secret\nstringData:\n  stripe: hunter2\nEOF", "kubectl apply"),
        ("psql > out.txt <<EOF\ndrop table orders;\nEOF", "drop table orders"),
    ],
)
def test_neither_the_call_nor_the_reason_holds_a_piece_of_a_secret(tmp_path, command, kept):
    session = Session([{"tool": "Bash"}, {"preset": "databases"}], tmp_path, tmp_path)
    event = session.event(tool_name="Bash", tool_input={"command": command})
    reports = complete_reports([{"reason": verdict.reason} for verdict in session.explain(command)], event, "")
    assert "hunt" not in json.dumps([(report["call"], report["reason"]) for report in reports])
    assert kept in reports[0]["call"]["input"]["command"]


def test_a_secret_in_a_tools_fields_is_found():
    call = tool("mcp__ci__run", env=[{"name": "API_TOKEN", "value": "hunter2"}], credentials={"ci": "hunter3"})
    assert secrets_in_call(read_input(call)) == {"hunter2", "hunter3"}
