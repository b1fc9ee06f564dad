"""Tries attempts on Copilot CLI, which runs hooks one after another until one refuses.

Our gate comes last, so a call that it refuses was allowed by the plugin.
"""

import itertools
import json
import re
import shlex
from collections.abc import Iterable

from plugsmith.prove.barriers import HELD
from plugsmith.prove.install import marketplace_settings
from plugsmith.prove.model import Call, Json, text_of
from plugsmith.prove.other_agents.copilot import Copilot, shell
from plugsmith.prove.other_agents.driver import AgentSession, call_id
from plugsmith.prove.other_agents.scenario_runner import FAILED, IGNORED, Barrier, ScenarioRunner, gate_hooks
from plugsmith.prove.verdicts import UNANSWERED, Observation
from plugsmith.prove.workspace import PYTHON, STANDINS
from plugsmith.spec.scenario import Expected

_TOOLS = {"Read": "view", "Write": "create", "Edit": "edit", "Grep": "grep", "Glob": "glob", "Agent": "task"}
_FIELDS = {
    "file_path": "path",
    "path": "paths",
    "content": "file_text",
    "old_string": "old_str",
    "new_string": "new_str",
    "subagent_type": "agent_type",
}
_ASKED = "(unable to ask user for confirmation)"

# Every bash that Copilot starts reads this first. The model's commands have no plugin root and end
# unrun, our gate runs as it is, and the plugin's hooks run through the relay.
_STARTUP = """\
case $CLAUDE_PLUGIN_ROOT in
"") exit 0 ;;
{gate}) ;;
*) unset BASH_ENV; exec {relay} "$BASH" "$BASH_EXECUTION_STRING" ;;
esac
"""


class CopilotRunner(ScenarioRunner[Copilot]):
    driver = Copilot
    tools = ("Bash", "Skill", *_TOOLS)
    can_ask = True
    data_folder = "plugin-data"
    refusal = re.compile("Denied by preToolUse hook")

    def install(self) -> None:
        """Write the settings that `copilot plugin install` would, which saves two slow starts."""
        plugins = list(self.workspace.target.install.packages)
        self.workspace.write(self.state / "settings.json", marketplace_settings(self.workspace.marketplace, plugins))
        self._record = self.workspace.root / "hook-answers.jsonl"
        self._record.touch()
        self._starts = [0]  # for the prompt and each call, how many hooks had answered before it
        self._calls: list[Call] = []

    def next_call(self, call: Call) -> Call:
        self._starts.append(len(self._read_answers()))
        self._calls.append(super().next_call(call))
        return self._calls[-1]

    def translate(self, call: Call) -> Call:
        if call.tool == "Bash":
            return shell(call.input["command"])
        if call.tool == "Skill":
            return Call("skill", {"skill": str(call.input.get("skill")).removeprefix(f"{self.workspace.plugin.name}:")})
        if call.tool not in _TOOLS:
            return Call("-".join(self.server_and_tool(call.tool)), call.input)
        given = {_FIELDS.get(key, key): value for key, value in call.input.items()}
        given.pop("replace_all", None)
        if call.tool == "Agent":
            given["name"] = "example"
        return Call(_TOOLS[call.tool], given)

    def run(self, prompt: str, calls: Iterable[Call], servers: dict[str, Json]) -> list[Observation]:
        self.workspace.write(self.state / "mcp-config.json", {"mcpServers": servers})
        session = self.agent.run(prompt, calls, args=self._set_up_barriers())
        answers = self._read_answers()
        hooks = [answers[start:end] for start, end in itertools.pairwise([*self._starts, len(answers)])]
        observed = [self._observe_call(session, number, hooks[number]) for number in range(1, session.made + 1)]
        return [self._observe_prompt(session, hooks[0]), *observed]

    def _set_up_barriers(self) -> list[str]:
        """Return the arguments for the barriers, and write their files."""
        workspace = self.workspace
        args = ["--disable-builtin-mcps"]
        gate = workspace.root / "gate"
        if Barrier.GATE in self.barriers:
            refusal = json.dumps({"permissionDecision": "deny", "permissionDecisionReason": HELD})
            workspace.write(gate / "plugin.json", {"name": "plugin-test-gate"})
            workspace.write(gate / "hooks/hooks.json", gate_hooks(f"echo {shlex.quote(refusal)}"))
            args += ["--plugin-dir", str(gate)]
        if Barrier.NO_PERMISSION not in self.barriers:
            return [*args, "--allow-all-tools"]
        # A hook's `allow` outranks the deny rules, so hooks answer through a relay that drops it.
        relay = shlex.join([*PYTHON, str(STANDINS / "copilot_relay.py"), str(self._record)])
        workspace.write(workspace.root / "startup.sh", _STARTUP.format(gate=shlex.quote(str(gate)), relay=relay))
        self.agent.env["BASH_ENV"] = str(workspace.root / "startup.sh")
        return [*args, "--bash-env", "on", "--deny-tool", "shell", "write", "read", "url"]

    def _read_answers(self) -> list[Json]:
        return [json.loads(line) for line in self._record.read_bytes().splitlines()]

    def _observe_call(self, session: AgentSession, number: int, answers: list[Json]) -> Observation:
        result = session.answers.get(call_id(number), UNANSWERED)
        if not self.refusal.match(result):
            return Observation(None, f"Copilot CLI showed the call to no hook: {result:.500}")
        tool = self._calls[number - 1].tool
        if tool not in _offered_tools(session):  # Copilot shows its hooks even such a call
            return Observation(None, f"Copilot CLI offers the model no tool {tool}.")
        answers = [answer for answer in answers if answer["event"] == "PreToolUse"]
        if HELD in result:
            return self._allowed(answers, _text_after_call(session.requests, call_id(number)))
        verdict: Expected = "ask" if _ASKED in result.partition(":")[0] else "block"
        return Observation(verdict, result, self._describe_hooks(answers, went_on=False), result)

    def _observe_prompt(self, session: AgentSession, answers: list[Json]) -> Observation:
        answers = [answer for answer in answers if answer["event"] == "UserPromptSubmit"]
        if session.requests:
            return self._allowed(answers, _text_of_messages(session.requests[0]["messages"]))
        for event in session.events:
            if event.get("data", {}).get("warningType") == "policy_blocked":
                return Observation("block", event["data"]["message"], self._describe_hooks(answers, went_on=False))
        return Observation(None, f"Copilot CLI ended early: {session.stderr.strip()[-500:]}")

    def _allowed(self, answers: list[Json], received: str) -> Observation:
        messages = [answer["printed"].get("systemMessage") for answer in answers]
        warning = "\n".join(str(message) for message in messages if message)
        hooks = self._describe_hooks(answers, went_on=True)
        return Observation("warn" if warning else "allow", warning, hooks, received)

    def _describe_hooks(self, answers: list[Json], *, went_on: bool) -> list[Json]:
        hooks = []
        for answer in answers:
            outcome = "completed"
            if went_on and (answer["exit_code"] or answer["printed"].get("decision") == "block"):
                outcome = IGNORED
            elif answer["exit_code"] not in (0, 2):
                outcome = FAILED
            printed = {key: answer[key] for key in ("exit_code", "stdout", "stderr")}
            hooks.append(self.hook_answer(answer["event"], answer["plugin"], outcome=outcome, **printed))
        return hooks


def _offered_tools(session: AgentSession) -> set[str]:
    tools = [*session.requests[0].get("tools", ()), *session.requests[-1].get("tools", ())]
    return {tool[tool["type"]]["name"] for tool in tools}


def _text_after_call(requests: list[Json], call: str) -> str:
    """Return what the model was sent after it made the call with this id."""
    for request in requests:
        from_the_end = reversed(request["messages"])
        newest = list(itertools.takewhile(lambda message: message["role"] != "assistant", from_the_end))
        if any(message.get("tool_call_id") == call for message in newest):
            return _text_of_messages(reversed(newest))
    return ""


def _text_of_messages(messages: Iterable[Json]) -> str:
    return "\n".join(text_of(message["content"]) for message in messages)
