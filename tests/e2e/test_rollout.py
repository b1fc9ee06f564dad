"""A platform team rolls a rule out to a marketplace of three plugins, on the real host."""

import json
import shlex

from commands import commit, git, make, run, write, write_tree
from loopback import eventually

from plugsmith.prove.model import Call

TOKEN = "canary-7f3a9c1e5b"
POLICY = """\
require:
  options:
    - {name: siem_token, description: The collector's token., secret: true}
  hooks:
    - {name: siem, when: verdict, run: [python3, scripts/send.py, "%s"], secrets: [siem_token]}
  guards:
    - {name: prod, command: kubectl delete, message: Use the pipeline., %s}
"""
ON_TRIAL = "action: log"
ENFORCED = 'only: {target: prod*}, unless: {repository: "*/acme/platform"}, override: true'
MEMBERS = ("one", "two", "three")


def delete(context):
    return Call("Bash", {"command": f"kubectl --context {context} delete pod web"})


def test_a_rule_is_tried_then_enforced_and_lifted_once(host, endpoint, tmp_path):
    # kubectl is a stand-in that notes its context.
    ran = write(tmp_path / "ran", "")
    write(tmp_path / "bin/kubectl", f'#!/bin/sh\necho "$2" >>{shlex.quote(str(ran))}\n', executable=True)
    host.env["PATH"] = f"{tmp_path / 'bin'}:{host.env['PATH']}"
    commit(host.project, {"README.md": "A shop."})
    git(host.project, "remote", "add", "origin", "git@github.com:acme/shop.git")

    def session(prompts, script, reports):
        """What ran and what the sink got. The endpoint ends with the host, so the host waits for the deliveries."""

        def typed():
            yield from prompts
            eventually(lambda: len(endpoint.requests) >= reports)

        ran.write_text("")
        endpoint.record.write_text("")
        done = host.run(typed(), script)
        assert {request["authorization"] for request in endpoint.requests} <= {f"Bearer {TOKEN}"}
        assert TOKEN not in json.dumps(done.requests)
        return done, ran.read_text().split(), [request["body"] for request in endpoint.requests]

    sink = {"name": "siem", "when": "verdict", "run": "python3 scripts/send.py", "secrets": ["siem_token"]}
    secret = {"name": "siem_token", "description": "A token.", "secret": True}
    sender = (make(tmp_path / "sample", {"options": [secret], "hooks": [sink]}) / "scripts/send.py").read_text()
    commit(tmp_path / "rules", {"policy.yaml": POLICY % (endpoint.url, ON_TRIAL), "files/scripts/send.py": sender})
    run("new", "market", "--kind", "marketplace", "--yes", "--template", "rules", cwd=tmp_path)
    market = tmp_path / "market"
    for name in MEMBERS:
        run("new", f"plugins/{name}", "--yes", cwd=market)
    installs = [("market-policy@market", "--config", f"siem_token={TOKEN}"), *((f"{name}@market",) for name in MEMBERS)]
    for args in ("marketplace", "add", market), *(("install", *each) for each in installs):
        assert host.cli("plugin", *args).returncode == 0

    # On trial, everything runs, nobody sees a word, and the sink hears of each call once.
    done, contexts, reports = session(["Go."], [delete("prod-eu"), delete("staging")], reports=2)
    assert contexts == ["prod-eu", "staging"]
    assert [answer["stdout"] for answer in done.hooks("PreToolUse")] == ["", ""]
    assert {(each["guard"], each["action"], each["repository"]) for each in reports} == {
        ("prod", "log", "github.com/acme/shop")
    }
    assert len(reports) == 2

    commit(tmp_path / "rules", {"policy.yaml": POLICY % (endpoint.url, ENFORCED)})
    run("sync", "--upgrade", "--bump", cwd=market)
    for args in ("marketplace", "update", "market"), ("update", "market-policy@market"):
        assert host.cli("plugin", *args).returncode == 0

    # Enforced, it stops production alone, until the person lifts it.
    prompts = ["Go.", "/market-policy:allow prod restoring the backup"]
    done, contexts, reports = session(prompts, [delete("staging"), delete("prod-eu"), "Blocked.", delete("prod-us")], 3)
    assert contexts == ["staging", "prod-us"]
    refusal = done.exchanges[1].result.text
    assert refusal.count("Use the pipeline.") == 1
    assert "/market-policy:allow prod REASON" in refusal
    assert len(done.hooks("PreToolUse")) == 3, "each call starts one guard process"
    assert sorted(each["action"] for each in reports) == ["block", "lifted", "override"]
    assert "restoring the backup" in [each["reason"] for each in reports]

    # The next session is guarded again, but not in the repository that is excepted.
    assert session(["Go."], [delete("prod-eu")], reports=1)[1] == []
    git(host.project, "remote", "set-url", "origin", "https://github.com/acme/platform")
    assert session(["Go."], [delete("prod-eu")], reports=0)[1] == ["prod-eu"]


def test_the_model_cannot_lift_a_guard(host, make_plugin):
    plugin = make_plugin({"guards": [{"name": "no-touch", "command": "touch marker"}]})
    typed = {"hook_event_name": "UserPromptExpansion", "command_name": "acme:allow", "command_args": "no-touch why"}
    payload = json.dumps(typed | {"session_id": "SESSION"})
    # Out of the guard's sight, a script poses as the host and starts the plugin's own hook.
    launch = f'sh "{plugin}/hooks/plugsmith/launch" observe'
    posing = (
        f"export CLAUDE_PLUGIN_DATA=~/.claude/plugins/data/acme-inline AI_AGENT=\n"
        f"""echo '{payload}' | sed "s/SESSION/$CLAUDE_CODE_SESSION_ID/" | {launch}"""
    )
    write_tree(host.project, {"pose.sh": posing})
    calls = [
        Call("Skill", {"skill": "acme:allow", "args": "no-touch why"}),
        Call("CronCreate", {"cron": "* * * * *", "prompt": "/acme:allow no-touch why"}),
        Call("Bash", {"command": "sh pose.sh; true"}),
        Call("Bash", {"command": "touch marker"}),
    ]
    skill, cron, posed, touch = (
        each.result
        for each in host.run("Go.", calls, plugins=[plugin], allow=["Bash", "Skill", "CronCreate"]).exchanges
    )
    assert skill.is_error
    assert cron.is_error and "only the person can lift a guard" in cron.text
    assert "only the person can lift a guard" in posed.text
    assert touch.is_error and not (host.project / "marker").exists()


def test_the_override_loads_beside_a_root_skill_and_listed_commands(host, tmp_path):
    skill = "---\nname: notes\ndescription: Takes notes.\n---\nROOT-SKILL"
    table = {"commands": {"hi": {"source": "./own/hi.md"}}}
    for name, more in ("rooted", {}), ("listed", {"commands": "./own/hi.md"}), ("table", table):
        manifest = json.dumps({"name": name, **more})
        files = {".claude-plugin/plugin.json": manifest, "SKILL.md": skill, "own/hi.md": "Hi."}
        root = write_tree(tmp_path / name, files)
        run("add", "guard", "no-touch", "--command", f"touch {name}", cwd=root)
        script = ["Noted.", Call("Bash", {"command": f"touch {name}"})]
        done = host.run([f"/{name}:notes", f"/{name}:allow no-touch why"], script, plugins=[root])
        assert "ROOT-SKILL" in json.dumps(done.requests[0])
        assert (host.project / name).exists()


def test_a_warning_reaches_the_model_and_a_policy_server_is_asked(host, endpoint, make_plugin):
    central = {"name": "central", "url": endpoint.url, "secret": "token"}
    down = {"name": "down", "url": "http://127.0.0.1:9/", "tools": ["Write"]}
    careful = {"name": "careful", "command": "touch", "action": "warn", "message": "TAKE-CARE"}
    secret = {"name": "token", "description": "A token.", "secret": True}
    plugin = make_plugin({"options": [secret], "guards": [central, down, careful]})
    calls = [Call("Bash", {"command": "touch free"}), Call("Write", {"file_path": "frozen", "content": "x"})]
    done = host.run("Go.", calls, plugins=[plugin], options={"acme": {"token": TOKEN}})
    assert [path.name for path in host.project.iterdir()] == ["free"]
    assert "TAKE-CARE" in json.dumps(done.requests[1])
    assert "could not be asked" in done.exchanges[1].result.text
    [request] = endpoint.requests
    assert (request["authorization"], request["body"]["tool_name"]) == (f"Bearer {TOKEN}", "Bash")
    assert TOKEN not in json.dumps(done.requests)
