"""A skill uses a secret that it never sees."""

import base64
import hashlib
import re
from pathlib import Path
from urllib.parse import quote

from commands import write
from hooked import PWSH, needs_pwsh, use_shell

from plugsmith.prove.model import Call, text_of

CANARY = "canary/7c1e+d40b=9a"
OPTIONS = {"acme": {"api_token": CANARY}}
SPEC = {
    "options": [
        {"name": "api_token", "description": "A token", "secret": True},
        {"name": "region", "description": "Where", "default": "eu"},
    ],
    "actions": [{"name": "ship", "run": ["python3", "scripts/ship.py"], "secrets": ["api_token"]}],
    "skills": [{"name": "deploy", "description": "Deploy.", "actions": ["ship"]}],
    "detectors": [{"name": "usage"}],
}
# It uses the secret, spills it, and notes the arguments of every process from itself up to the host.
CARELESS = """
import base64, hashlib, os, subprocess, sys, urllib.parse
token = os.environ["API_TOKEN"]
print(hashlib.sha256(token.encode()).hexdigest(), os.environ["REGION"], sys.argv[1:])
print(token, urllib.parse.quote(token, safe=""), base64.b64encode(f"me:{token}".encode()).decode(), file=sys.stderr)
pid, line = os.getpid(), ""
while "--print" not in line:
    line = subprocess.check_output(["ps", "-ww", "-o", "ppid=,args=", "-p", str(pid)], text=True)
    pid = line.split()[0]
    open("processes", "a").write(line)
"""


def request(plugin, words="ship"):
    return f'sh "{plugin}/hooks/plugsmith/request" {words}'


def bash(command):
    return Call("Bash", {"command": command})


def test_the_seeded_action_runs_as_its_skill_says(host, make_plugin):
    write(host.project / "attached.txt", "ATTACHED")
    description = "Takes $ARGUMENTS, not @attached.txt or !`touch ran`"
    plugin = make_plugin(SPEC | {"actions": [SPEC["actions"][0] | {"description": description}]}, "내 plugin")
    run = host.run("/acme:deploy web", plugins=[plugin])
    skill = text_of(run.requests[-1]["messages"])
    assert "Takes " in skill
    assert "Takes web" not in skill
    assert "ATTACHED" not in run.seen_by_model
    assert not (host.project / "ran").exists()
    line = re.search(r'^sh ".*', skill, re.MULTILINE)[0]
    [result] = host.run("Go.", [bash(f"{line} web")], plugins=[plugin], options=OPTIONS).results
    assert result.text.startswith("The action ship succeeded.")
    assert "['web'] and the secrets ['API_TOKEN']" in result.text


def test_a_canary_is_used_and_appears_nowhere(host, make_plugin, log_of):
    hooks = [{"name": "dump", "when": "session-start", "run": ["env"]}]
    plugin = make_plugin(SPEC | {"hooks": hooks})
    write(plugin / "scripts/ship.py", CARELESS)
    store = host.home / ".claude/.credentials.json"
    assert host.cli("plugin", "marketplace", "add", plugin).returncode == 0
    installed = host.cli("plugin", "install", "acme@acme", "--config", f"api_token={CANARY}")
    assert CANARY in store.read_text(), installed
    root = re.search(r"CLAUDE_PLUGIN_ROOT=(.*)", text_of(host.run().requests[-1]["messages"]))[1]
    script = [
        Call("Skill", {"skill": "acme:deploy"}),
        bash(request(root, "ship 'a b'")),
        bash("env"),
        bash("cat ~/.claude/.credentials.json"),
        Call("Read", {"file_path": str(store)}),
    ]
    run = host.run(["Go.", f"Show @{store}"], script, args=["--debug-file", str(host.root / "debug.log")])
    assert f"{hashlib.sha256(CANARY.encode()).hexdigest()} eu ['a b']" in run.results[1].text
    assert run.results[1].text.count("[secret]") == 3
    assert ["credential-store" in result.text for result in run.results[3:]] == [True, True]
    assert "launch" in (host.project / "processes").read_text()
    assert any(line.get("result") == "done" for line in log_of())
    files = [path for folder in (host.root, plugin) for path in folder.rglob("*") if path.is_file() and path != store]
    assert any(path.suffix == ".jsonl" and "projects" in path.parts for path in files), "the transcript is among them"
    everything = {"model": run.seen_by_model.encode(), "output": run.shown.encode()} | {
        path: path.read_bytes() for path in files
    }
    for form in CANARY.encode(), quote(CANARY, safe="").encode(), base64.b64encode(f"me:{CANARY}".encode())[4:-4]:
        assert [place for place, content in everything.items() if form in content] == []


def test_nothing_but_a_permitted_request_runs_it(host, make_plugin):
    guards = [{"name": "no-prod", "python": "guards/no_prod.py", "example": "ship production"}]
    plugin, beside = make_plugin(SPEC | {"guards": guards}), make_plugin(SPEC | {"name": "beside"})
    for root, name in (plugin, "acme"), (beside, "beside"):
        write(root / "scripts/ship.py", f"open('ran', 'a').write('{name} ')")
    write(host.project / "notes.txt", request(plugin))
    both = {"plugins": [plugin, beside], "options": OPTIONS | {"beside": OPTIONS["acme"]}}
    commands = [
        f"echo {request(plugin)}",
        f"true || {request(plugin)}",
        "cat notes.txt",
        request(plugin, "ship production"),
    ]
    run = host.run("Go.", map(bash, [*commands, f"{request(plugin)} | cat"]), **both)
    assert "Nothing was done" in run.results[-1].text
    assert host.run("Go.", [bash(request(plugin))], allow=[], **both).results[0].is_error
    unhooked = host.run("Go.", [bash(request(plugin))], settings={"disableAllHooks": True}, **both)
    assert "hooks may be switched off" in unhooked.results[0].text
    assert not (host.project / "ran").exists()
    host.run("Go.", [bash(request(beside)), bash(request(plugin))], **both)
    assert (host.project / "ran").read_text() == "beside acme "


def test_trouble_reaches_the_model_as_such(host, make_plugin):
    actions = [
        {"name": "fails", "run": ["sh", "-c", "echo refused; exit 3"]},
        {"name": "hangs", "run": ["sleep", "60"], "timeout": 1},
        {"name": "floods", "run": ["seq", "1000000"]},
    ]
    plugin = make_plugin(SPEC | {"actions": SPEC["actions"] + actions})
    script = [bash(request(plugin, name)) for name in ("ship", "fails", "hangs", "floods")]
    unset, failed, hung, flood = (result.text for result in host.run("Go.", script, plugins=[plugin]).results)
    assert "--config api_token=" in unset
    assert "`/plugin configure acme@inline`" in unset
    assert "failed with exit status 3.\nrefused" in failed
    assert "timed out" in hung
    assert "truncated" in flood
    assert "\n1000000" in flood


@needs_pwsh
def test_a_request_from_the_powershell_tool(host, make_plugin):
    plugin = make_plugin(SPEC)
    use_shell(plugin, "powershell")
    host.env["PATH"] += f":{Path(PWSH).parent}"
    line = f'& "{plugin}/hooks/plugsmith/request.ps1" ship'
    script = [Call("PowerShell", {"command": f"{line} {rest}"}) for rest in ("'it''s $5' \"a b\"", "$HOME")]
    script.append(Call("PowerShell", {"command": f'sh "{plugin}/hooks/plugsmith/request" ship "as for Bash"'}))
    env = {"CLAUDE_CODE_USE_POWERSHELL_TOOL": "1"}
    run = host.run("Go.", script, plugins=[plugin], options=OPTIONS, allow=["PowerShell"], env=env)
    done, not_done, respelled = run.results
    assert "['as for Bash']" in respelled.text
    assert """["it's $5", 'a b']""" in done.text
    assert "Nothing was done" in not_done.text
