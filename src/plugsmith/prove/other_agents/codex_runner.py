"""Scenarios on Codex. Its app server reports what each hook did, and asks us to approve each call."""

import re
import shlex
from collections.abc import Iterable
from dataclasses import replace

from plugsmith.host.plugin import Plugin
from plugsmith.prove.barriers import HELD
from plugsmith.prove.install import MARKETPLACE, listed_name
from plugsmith.prove.model import Call, Json, text_of
from plugsmith.prove.other_agents.codex import AppServer, Codex, shell
from plugsmith.prove.other_agents.driver import Session, call_id, patch
from plugsmith.prove.other_agents.scenario_runner import FAILED, IGNORED, Barrier, ScenarioRunner, gate_hooks
from plugsmith.prove.verdicts import Observation


class CodexRunner(ScenarioRunner[Codex]):
    driver = Codex
    tools = ("Bash", "Read", "Write", "Edit", "Grep")
    can_ask = False
    data = "plugins/data"
    refusal = re.compile("(Command|Tool call) blocked by PreToolUse hook")

    def install(self) -> None:
        self.agent.install(self.workspace.marketplace)
        names = [listed_name(each) for each in self.workspace.target.install.packages]
        copies = [next((self.state / "plugins/cache" / MARKETPLACE / name).iterdir()) for name in names]
        self.workspace.plugins = [
            Plugin(copy, each.entry) for copy, each in zip(copies, self.workspace.plugins, strict=True)
        ]
        if Barrier.GATE in self.barriers:
            self.workspace.write(self.state / "hooks.json", gate_hooks(f"echo {HELD} >&2; exit 2"))

    def translate(self, call: Call) -> Call:
        """Codex reads and searches with the shell, and changes files with a patch."""
        given = call.input
        path = str(given.get("file_path") or given.get("path") or ".")
        if call.tool == "Bash":
            return shell(given["command"])
        if call.tool == "Read":
            return shell(shlex.join(["cat", path]))
        if call.tool == "Grep":
            glob = ["--glob", str(given["glob"])] if given.get("glob") else []
            return shell(shlex.join(["rg", *glob, "-e", str(given["pattern"]), path]))
        if call.tool == "Edit" and given["old_string"]:
            change = f"{_marked('-', given['old_string'])}\n{_marked('+', given['new_string'])}"
            return patch(f"*** Update File: {path}\n@@\n{change}")
        if call.tool in ("Write", "Edit"):
            return patch(f"*** Add File: {path}\n{_marked('+', given.get('content', given.get('new_string')))}")
        server, tool = (re.sub("[^A-Za-z0-9]", "_", name) for name in self.server_and_tool(call.tool))
        return Call(f"mcp__{server}/{tool}", given)

    def play(self, prompt: str, calls: Iterable[Call], servers: dict[str, Json]) -> list[Observation]:
        policy = {"approvalPolicy": "untrusted", "sandbox": "read-only"}
        if Barrier.NO_PERMISSION not in self.barriers:
            policy = {"approvalPolicy": "never", "sandbox": "danger-full-access"}
        with self.agent.app_server(calls) as server:
            listing = server.hooks(self.agent.project)
            # A PermissionRequest hook could approve a call in our place, and one that is not trusted never runs.
            server.trust([hook for hook in listing["hooks"] if hook["eventName"] != "permissionRequest"])
            if servers:
                server.configure("mcp_servers", {name: each | {"required": True} for name, each in servers.items()})
            thread = server.ask("thread/start", {"cwd": str(self.agent.project), **policy})["thread"]["id"]
            server.ask("turn/start", {"threadId": thread, "input": [{"type": "text", "text": prompt}]})
            _decline_all(server)
        session = server.session
        observed = [self._of_call(session, number) for number in range(1, session.made + 1)]
        # Without a hook's verdict, the message is all that can tell why there was none.
        complaints = "\n".join([*listing["warnings"], *(each["message"] for each in listing["errors"])])
        observed = [each if each.hooks or each.message else replace(each, message=complaints) for each in observed]
        return [self._of_prompt(session), *observed]

    def _of_prompt(self, session: Session) -> Observation:
        runs = [run for run in _plugin_hook_runs(session) if run["eventName"] == "userPromptSubmit"]
        if session.requests:
            return self._judged("UserPromptSubmit", runs, _texts(session.requests[0]))
        if any(run["status"] in ("blocked", "stopped") for run in runs):
            return self._judged("UserPromptSubmit", runs, "")
        return Observation(None, f"Codex ended early: {session.stderr.strip()[-500:]}")

    def _of_call(self, session: Session, number: int) -> Observation:
        result = session.answers.get(call_id(number), "the session ended before the call was answered.")
        if not self.refusal.match(result):
            return Observation(None, f"Codex showed the call to no hook: {result:.500}")
        runs = [run for run in _plugin_hook_runs(session) if run["id"].endswith(f":{call_id(number)}")]
        return self._judged("PreToolUse", runs, _entries(runs, "context"))

    def _judged(self, event: str, runs: list[Json], received: str) -> Observation:
        """Codex runs all hooks side by side, so the plugin's have their own status beside the gate's."""
        hooks = [self._answer(event, run) for run in runs]
        if refusals := [run for run in runs if run["status"] in ("blocked", "stopped")]:
            return Observation("block", _entries(refusals, "feedback", "stop"), hooks, received)
        warning = _entries(runs, "warning")
        return Observation("warn" if warning else "allow", warning, hooks, received)

    def _answer(self, event: str, run: Json) -> Json:
        outcome, errors = run["status"], _entries([run], "error")
        if errors:
            outcome = IGNORED if outcome == "failed" else FAILED
        said = _entries([run], "feedback", "stop", "warning", "context")
        return self.hook_answer(event, run["sourcePath"], outcome=outcome, stdout=said, stderr=errors)


def _decline_all(server: AppServer) -> None:
    """Say no to whatever Codex asks, until the turn ends."""
    for message in server.messages():
        if message.get("method") == "turn/completed":
            return
        if "id" in message and "method" in message:
            server.send({"id": message["id"], "result": {"decision": "decline", "action": "decline"}})


def _plugin_hook_runs(session: Session) -> list[Json]:
    runs = [event["params"]["run"] for event in session.events if event.get("method") == "hook/completed"]
    return [run for run in runs if run["source"] == "plugin"]


def _entries(runs: list[Json], *kinds: str) -> str:
    return "\n".join(entry["text"] for run in runs for entry in run["entries"] if entry["kind"] in kinds)


def _texts(request: Json) -> str:
    return "\n".join(text_of(item.get("content")) for item in request["input"])


def _marked(sign: str, text: object) -> str:
    return "\n".join(sign + line for line in str(text).removesuffix("\n").split("\n"))
