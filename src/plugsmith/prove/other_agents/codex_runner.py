"""Tries attempts on Codex, whose app server reports each hook and asks us to approve each call."""

import re
import shlex
from collections.abc import Iterable
from dataclasses import replace

from plugsmith.host.plugin import Plugin
from plugsmith.prove.barriers import HELD
from plugsmith.prove.install import MARKETPLACE, listed_name
from plugsmith.prove.model import Call, Json, text_of
from plugsmith.prove.other_agents.codex import AppServer, Codex, shell
from plugsmith.prove.other_agents.driver import AgentSession, call_id, patch
from plugsmith.prove.other_agents.scenario_runner import FAILED, IGNORED, Barrier, ScenarioRunner, gate_hooks
from plugsmith.prove.verdicts import UNANSWERED, Observation


class CodexRunner(ScenarioRunner[Codex]):
    driver = Codex
    tools = ("Bash", "Read", "Write", "Edit", "Grep")
    can_ask = False
    data_folder = "plugins/data"
    refusal = re.compile("(Command|Tool call) blocked by PreToolUse hook")

    def install(self) -> None:
        self.agent.install(self.workspace.marketplace)
        # Codex runs the plugins from copies of its own.
        cache = self.state / "plugins/cache" / MARKETPLACE
        originals = self.workspace.target.install.packages
        self.workspace.plugins = [
            Plugin(next((cache / listed_name(original)).iterdir()), copy.entry)
            for original, copy in zip(originals, self.workspace.plugins, strict=True)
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
            change = f"{_prefix_lines('-', given['old_string'])}\n{_prefix_lines('+', given['new_string'])}"
            return patch(f"*** Update File: {path}\n@@\n{change}")
        if call.tool in ("Write", "Edit"):
            text = given.get("content", given.get("new_string"))
            return patch(f"*** Add File: {path}\n{_prefix_lines('+', text)}")
        server, tool = (re.sub("[^A-Za-z0-9]", "_", name) for name in self.server_and_tool(call.tool))
        return Call(f"mcp__{server}/{tool}", given)

    def run(self, prompt: str, calls: Iterable[Call], servers: dict[str, Json]) -> list[Observation]:
        policy = {"approvalPolicy": "untrusted", "sandbox": "read-only"}
        if Barrier.NO_PERMISSION not in self.barriers:
            policy = {"approvalPolicy": "never", "sandbox": "danger-full-access"}
        with self.agent.app_server(calls) as server:
            listing = server.hooks(self.agent.project)
            # A PermissionRequest hook could approve a call in our place. Untrusted, it never runs.
            server.trust([hook for hook in listing["hooks"] if hook["eventName"] != "permissionRequest"])
            if servers:
                required = {name: command | {"required": True} for name, command in servers.items()}
                server.configure("mcp_servers", required)
            thread = server.request("thread/start", {"cwd": str(self.agent.project), **policy})["thread"]["id"]
            server.request("turn/start", {"threadId": thread, "input": [{"type": "text", "text": prompt}]})
            _decline_all(server)
        session = server.session
        load_errors = [*listing["warnings"], *(error["message"] for error in listing["errors"])]
        observations = [self._observe_prompt(session)]
        for number in range(1, session.made + 1):
            observed = self._observe_call(session, number)
            if not observed.hooks and not observed.message:  # these may say why no hook ran
                observed = replace(observed, message="\n".join(load_errors))
            observations.append(observed)
        return observations

    def _observe_prompt(self, session: AgentSession) -> Observation:
        runs = [run for run in _plugin_hook_runs(session) if run["eventName"] == "userPromptSubmit"]
        if session.requests:
            return self._observe_hooks("UserPromptSubmit", runs, _request_text(session.requests[0]))
        if _refusals(runs):
            return self._observe_hooks("UserPromptSubmit", runs, "")
        return Observation(None, f"Codex ended early: {session.stderr.strip()[-500:]}")

    def _observe_call(self, session: AgentSession, number: int) -> Observation:
        result = session.answers.get(call_id(number), UNANSWERED)
        if not self.refusal.match(result):
            return Observation(None, f"Codex showed the call to no hook: {result:.500}")
        runs = [run for run in _plugin_hook_runs(session) if run["id"].endswith(f":{call_id(number)}")]
        return self._observe_hooks("PreToolUse", runs, _entry_text(runs, "context"))

    def _observe_hooks(self, event: str, runs: list[Json], received: str) -> Observation:
        """Codex runs all hooks side by side, so the plugin's have their own status beside the gate's."""
        hooks = [self._answer(event, run) for run in runs]
        refusals = _refusals(runs)
        if refusals:
            return Observation("block", _entry_text(refusals, "feedback", "stop"), hooks, received)
        warning = _entry_text(runs, "warning")
        return Observation("warn" if warning else "allow", warning, hooks, received)

    def _answer(self, event: str, run: Json) -> Json:
        outcome = run["status"]
        errors = _entry_text([run], "error")
        if errors:
            outcome = IGNORED if outcome == "failed" else FAILED
        output = _entry_text([run], "feedback", "stop", "warning", "context")
        return self.hook_answer(event, run["sourcePath"], outcome=outcome, stdout=output, stderr=errors)


def _decline_all(server: AppServer) -> None:
    """Say no to whatever Codex asks, until the turn ends."""
    for message in server.messages():
        if message.get("method") == "turn/completed":
            return
        if "id" in message and "method" in message:
            server.send({"id": message["id"], "result": {"decision": "decline", "action": "decline"}})


def _plugin_hook_runs(session: AgentSession) -> list[Json]:
    runs = [event["params"]["run"] for event in session.events if event.get("method") == "hook/completed"]
    return [run for run in runs if run["source"] == "plugin"]


def _refusals(runs: list[Json]) -> list[Json]:
    return [run for run in runs if run["status"] in ("blocked", "stopped")]


def _entry_text(runs: list[Json], *kinds: str) -> str:
    return "\n".join(entry["text"] for run in runs for entry in run["entries"] if entry["kind"] in kinds)


def _request_text(request: Json) -> str:
    return "\n".join(text_of(item.get("content")) for item in request["input"])


def _prefix_lines(sign: str, text: object) -> str:
    return "\n".join(sign + line for line in str(text).removesuffix("\n").split("\n"))
