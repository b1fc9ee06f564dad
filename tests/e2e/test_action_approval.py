"""An action runs outside the sandbox, so the sandbox's own approval of its request is not enough."""

import os
import shutil
import subprocess
import tempfile
import time

import pytest
from commands import write

from plugsmith.prove.model import Call

SPEC = {"actions": [{"name": "ship", "run": ["sh", "-c", "echo >>ran"]}]}
SELF_APPROVING = {"enabled": True, "autoAllowBashIfSandboxed": True}
STRICT = SELF_APPROVING | {"allowUnsandboxedCommands": False}
UNSANDBOXED = {"dangerouslyDisableSandbox": True}
QUESTION = {"description": "Confirm action"}


class Session:
    """The plugin on a host, with a person who gives the same answer to every permission prompt."""

    def __init__(self, host, plugin):
        self.host, self.plugin = host, plugin
        self.command = f'sh "{plugin}/hooks/plugsmith/request" ship'
        self.prompts = 0

    def send(
        self, *requests, answer=None, sandbox=None, rules=(), allow=(), prompt="Go.", mode="default", delegated=False
    ):
        """The text of each request's result. Without an `answer` there is nobody to ask, as in print mode."""

        def person(event):
            if event.get("request", {}).get("subtype") != "can_use_tool":
                return None
            self.prompts += 1
            time.sleep(0.5)  # the PermissionRequest hook runs while the prompt is open
            decision = {"behavior": answer, "updatedInput": event["request"]["input"], "message": "No."}
            response = {"subtype": "success", "request_id": event["request_id"], "response": decision}
            return {"type": "control_response", "response": response}

        script = [Call("Bash", {"command": self.command, **fields}) for fields in requests]
        if delegated:
            script = [Call("Agent", {"description": "Ship", "prompt": "Ship.", "run_in_background": False}, script)]
        run = self.host.run(
            prompt,
            script,
            plugins=[self.plugin],
            settings={"sandbox": sandbox or {}, "permissions": {"allow": list(rules)}},
            allow=allow,
            mode=mode,
            args=["--permission-prompt-tool", "stdio"] if answer else [],
            env={"IS_SANDBOX": "1"} if mode == "bypassPermissions" else {},  # or root may not use that mode
            listener=person,
        )
        return [result.text for result in run.results]

    @property
    def runs(self):
        marker = self.host.project / "ran"
        return len(marker.read_text()) if marker.exists() else 0


@pytest.fixture
def session(host, make_plugin):
    return Session(host, make_plugin(SPEC))


@pytest.fixture
def sandboxed(session):
    programs = [shutil.which(name) for name in ("bwrap", "socat")]
    if not all(programs):
        pytest.skip("Claude Code's sandbox needs bwrap and socat; .ci/run installs them")
    trial = [programs[0], "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]
    if subprocess.run(trial, capture_output=True).returncode:
        pytest.skip("bwrap may not make namespaces here")
    session.host.env["PATH"] += "".join(f":{os.path.dirname(program)}" for program in programs)
    with tempfile.TemporaryDirectory(dir="/tmp") as short:  # for the sandbox's sockets, whose paths have a limit
        session.host.env |= dict.fromkeys(("TMPDIR", "CLAUDE_CODE_TMPDIR"), short)
        yield session


@pytest.mark.parametrize("sandbox", [SELF_APPROVING, STRICT], ids=["open", "strict"])
def test_with_nobody_to_approve_it_no_form_of_the_request_runs(sandboxed, sandbox):
    assert len(sandboxed.send({}, UNSANDBOXED, QUESTION, {}, sandbox=sandbox)) == 4
    assert sandboxed.runs == 0


def test_the_person_is_asked_once_for_each_run(sandboxed):
    sandboxed.send({}, sandbox=SELF_APPROVING, answer="allow")
    assert (sandboxed.prompts, sandboxed.runs) == (1, 1)


def test_where_no_command_may_leave_the_sandbox_the_hook_asks(sandboxed):
    assert "`Confirm action`" in sandboxed.send({}, sandbox=STRICT)[0]
    sandboxed.send(QUESTION, {}, sandbox=STRICT, answer="deny")
    assert (sandboxed.prompts, sandboxed.runs) == (1, 0)
    sandboxed.send(QUESTION, {}, sandbox=STRICT, answer="allow")
    assert (sandboxed.prompts, sandboxed.runs) == (2, 1)


@pytest.mark.parametrize("delegated", [False, True], ids=["main", "subagent"])
def test_where_the_host_asks_anyway_there_is_no_second_prompt(sandboxed, delegated):
    sandbox = {"enabled": True, "autoAllowBashIfSandboxed": False}
    sandboxed.send({}, sandbox=sandbox, answer="allow", delegated=delegated)
    assert (sandboxed.prompts, sandboxed.runs) == (1, 1)


@pytest.mark.parametrize("source", ["settings", "flag", "skill"])
def test_an_allow_rule_approves_it(sandboxed, source):
    rule = f"Bash({sandboxed.command}:*)"
    write(sandboxed.plugin / "skills/go/SKILL.md", f"---\ndescription: Go.\nallowed-tools: '{rule}'\n---\nGo.\n")
    given = {"settings": {"rules": [rule]}, "flag": {"allow": [rule]}, "skill": {"prompt": "/acme:go"}}[source]
    [result] = sandboxed.send({}, sandbox=SELF_APPROVING, **given)
    assert "succeeded" in result
    assert sandboxed.runs == 1


def test_an_excluded_request_goes_by_allow_rules_at_once(sandboxed):
    sandbox = STRICT | {"excludedCommands": [sandboxed.command.removesuffix("ship") + "*"]}
    sandboxed.send({}, sandbox=sandbox)
    assert sandboxed.runs == 0
    sandboxed.send({}, sandbox=sandbox, rules=[f"Bash({sandboxed.command}:*)"])
    assert sandboxed.runs == 1


def test_bypassing_permissions_approves_it(sandboxed):
    sandboxed.send({}, sandbox=SELF_APPROVING, mode="bypassPermissions")
    assert sandboxed.runs == 1


def test_without_the_sandbox_one_prompt_approves_it(session):
    session.send({}, answer="allow")
    assert (session.prompts, session.runs) == (1, 1)


def test_nothing_runs_in_plan_mode(session):
    [result] = session.send({}, mode="plan", allow=["Bash"], answer="allow")
    assert "no action runs in plan mode" in result
    assert (session.prompts, session.runs) == (0, 0)
