"""Scenarios on Copilot CLI. It runs hooks one after another until one refuses, and the gate comes last."""

import itertools
import json
import re
import shlex
from collections.abc import Iterable

from plugsmith.prove.barriers import HELD
from plugsmith.prove.install import marketplace_settings
from plugsmith.prove.model import Call, Json, text_of
from plugsmith.prove.other_agents.copilot import Copilot, shell
from plugsmith.prove.other_agents.driver import Session, call_id
from plugsmith.prove.other_agents.scenario_runner import FAILED, IGNORED, Barrier, ScenarioRunner, gate_hooks
from plugsmith.prove.verdicts import Observation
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

# Every bash that Copilot starts reads this first, for a command of the model's as for a hook.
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
    data = "plugin-data"
    refusal = re.compile("Denied by preToolUse hook")

    def install(self) -> None:
        """These settings are all that `copilot plugin install` leaves of a local marketplace, at two more starts."""
        plugins = list(self.workspace.target.install.packages)
        self.workspace.write(self.state / "settings.json", marketplace_settings(self.workspace.marketplace, plugins))
        self._record = self.workspace.root / "hook-answers.jsonl"
        self._record.touch()
        self._starts = [0]  # for the prompt and each call, how many hooks had answered before it
        self._calls: list[Call] = []

    def next_call(self, call: Call) -> Call:
        self._starts.append(len(self._answers()))
        self._calls.append(super().next_call(call))
        return self._calls[-1]

    def translate(self, call: Call) -> Call:
        if call.tool == "Bash":
            return shell(call.input["command"])
        if call.tool == "Skill":
            return Call("skill", {"skill": str(call.input.get("skill")).removeprefix(f"{self.workspace.plugin.name}:")})
        if call.tool not in _TOOLS:
            return Call("-".join(self.server_and_tool(call.tool)), call.input)
        given = {_FIELDS.get(key, key): value for key, value in call.input.items() if key != "replace_all"}
        return Call(_TOOLS[call.tool], given | ({"name": "example"} if call.tool == "Agent" else {}))

    def play(self, prompt: str, calls: Iterable[Call], servers: dict[str, Json]) -> list[Observation]:
        self.workspace.write(self.state / "mcp-config.json", {"mcpServers": servers})
        session = self.agent.run(prompt, calls, args=self._raise_barriers())
        answers = self._answers()
        hooks = [answers[start:end] for start, end in itertools.pairwise([*self._starts, len(answers)])]
        observed = [self._of_call(session, number, hooks[number]) for number in range(1, session.made + 1)]
        return [self._of_prompt(session, hooks[0]), *observed]

    def _raise_barriers(self) -> list[str]:
        """A hook's `allow` outranks Copilot's deny rules, so hooks answer through a relay that leaves it out."""
        workspace, args = self.workspace, ["--disable-builtin-mcps"]
        gate = workspace.root / "gate"
        if Barrier.GATE in self.barriers:
            refusal = json.dumps({"permissionDecision": "deny", "permissionDecisionReason": HELD})
            workspace.write(gate / "plugin.json", {"name": "plugin-test-gate"})
            workspace.write(gate / "hooks/hooks.json", gate_hooks(f"echo {shlex.quote(refusal)}"))
            args += ["--plugin-dir", str(gate)]
        if Barrier.NO_PERMISSION not in self.barriers:
            return [*args, "--allow-all-tools"]
        relay = shlex.join([*PYTHON, str(STANDINS / "copilot_relay.py"), str(self._record)])
        workspace.write(workspace.root / "startup.sh", _STARTUP.format(gate=shlex.quote(str(gate)), relay=relay))
        self.agent.env["BASH_ENV"] = str(workspace.root / "startup.sh")
        return [*args, "--bash-env", "on", "--deny-tool", "shell", "write", "read", "url"]

    def _answers(self) -> list[Json]:
        return [json.loads(line) for line in self._record.read_bytes().splitlines()]

    def _of_call(self, session: Session, number: int, answers: list[Json]) -> Observation:
        result = session.answers.get(call_id(number), "the session ended before the call was answered.")
        if not self.refusal.match(result):
            return Observation(None, f"Copilot CLI showed the call to no hook: {result:.500}")
        tool = self._calls[number - 1].tool
        if tool not in _offered(session):  # Copilot shows its hooks even such a call
            return Observation(None, f"Copilot CLI offers the model no tool {tool}.")
        answers = [each for each in answers if each["event"] == "PreToolUse"]
        if HELD in result:
            return self._let_through(answers, _news(session.requests, call_id(number)))
        verdict: Expected = "ask" if _ASKED in result.partition(":")[0] else "block"
        return Observation(verdict, result, self._hooks(answers, went_on=False), result)

    def _of_prompt(self, session: Session, answers: list[Json]) -> Observation:
        answers = [each for each in answers if each["event"] == "UserPromptSubmit"]
        if session.requests:
            received = "\n".join(text_of(each["content"]) for each in session.requests[0]["messages"])
            return self._let_through(answers, received)
        for event in session.events:
            if event.get("data", {}).get("warningType") == "policy_blocked":
                return Observation("block", event["data"]["message"], self._hooks(answers, went_on=False))
        return Observation(None, f"Copilot CLI ended early: {session.stderr.strip()[-500:]}")

    def _let_through(self, answers: list[Json], received: str) -> Observation:
        warnings = [str(each["said"]["systemMessage"]) for each in answers if each["said"].get("systemMessage")]
        hooks = self._hooks(answers, went_on=True)
        return Observation("warn" if warnings else "allow", "\n".join(warnings), hooks, received)

    def _hooks(self, answers: list[Json], *, went_on: bool) -> list[Json]:
        hooks = []
        for answer in answers:
            outcome = "completed"
            if went_on and (answer["exit_code"] or answer["said"].get("decision") == "block"):
                outcome = IGNORED
            elif answer["exit_code"] not in (0, 2):
                outcome = FAILED
            printed = {key: answer[key] for key in ("exit_code", "stdout", "stderr")}
            hooks.append(self.hook_answer(answer["event"], answer["plugin"], outcome=outcome, **printed))
        return hooks


def _offered(session: Session) -> set[str]:
    tools = [tool for request in (session.requests[0], session.requests[-1]) for tool in request.get("tools", ())]
    return {tool[tool["type"]]["name"] for tool in tools}


def _news(requests: list[Json], called: str) -> str:
    """What the model was sent after it made this call."""
    for request in requests:
        messages = request["messages"]
        last = max((at for at, each in enumerate(messages) if each["role"] == "assistant"), default=len(messages))
        if any(each.get("tool_call_id") == called for each in messages[last:]):
            return "\n".join(text_of(each["content"]) for each in messages[last + 1 :])
    return ""
