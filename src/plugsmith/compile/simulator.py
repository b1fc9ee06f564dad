"""Judges example calls by a plugin's compiled rules, with the runtime's own code and no host."""

import contextlib
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from plugsmith.runtime.hosts.claude_code import read_input
from plugsmith.runtime.judge.decide import decide, objections
from plugsmith.runtime.judge.event import Event
from plugsmith.runtime.judge.verdict import ACTIONS, Objection
from plugsmith.runtime.plugin import InstalledPlugin
from plugsmith.runtime.rules import GuardRule, Rules
from plugsmith.spec.guards.base import ExampleCall
from plugsmith.spec.scenario import Scenario
from plugsmith.spec.scope import PluginScope
from plugsmith.spec.surroundings import Surroundings

_NOWHERE = "/plugsmith-examples"  # guards look at the disk, and must find nothing there


class Simulator:
    """A guard with a script of its own is not run here.

    `stand_ins` maps each such guard to an example text, and it stops just the calls with that text.
    """

    def __init__(self, rules: Rules, scope: PluginScope, stand_ins: Mapping[str, str | None]) -> None:
        environ = {"HOME": f"{_NOWHERE}/home", "CLAUDE_PROJECT_DIR": f"{_NOWHERE}/project"}
        self.plugin = InstalledPlugin(f"{_NOWHERE}/plugin", rules | {"skills": list(scope.skills)}, environ)
        self.scope = scope
        self.stand_ins = stand_ins
        self._evaluated: dict[str, list[dict[str, str]]] = {}  # asking every guard is the costly part

    def allows(self, call: ExampleCall) -> bool:
        return self.verdict(call) == "allow"

    def verdict(self, call: ExampleCall, by: str | None = None) -> str | None:
        """Return the strongest action that the guards take, or "allow".

        Return None if the guard `by` does not take that action, or if it differs between the events
        that can bring the call about: a skill can be both typed and invoked.
        """
        verdicts = set()
        for actions in self._evaluate(call):
            strongest = min(actions.values(), key=ACTIONS.index, default="allow")
            if by is not None and actions.get(by) != strongest:
                return None
            verdicts.add(strongest)
        return verdicts.pop() if len(verdicts) == 1 else None

    def _evaluate(self, call: ExampleCall) -> list[dict[str, str]]:
        """For each event that can bring the call about, map the objecting guards to their actions."""
        key = repr(call)
        if key not in self._evaluated:
            scenario = Scenario.model_validate(call | {"expect": "allow"})
            with self._installed(scenario) as plugin:
                payloads = self._payloads(scenario)
                self._evaluated[key] = [self._actions(payload, plugin) for payload in payloads]
        return self._evaluated[key]

    @contextlib.contextmanager
    def _installed(self, scenario: Scenario) -> Iterator[InstalledPlugin]:
        """Yield the plugin, in a scratch project if the scenario sets a repository, branch or target."""
        if not scenario.setting:
            yield self.plugin
            return
        with tempfile.TemporaryDirectory(prefix="plugsmith-") as scratch:
            project, home = Path(scratch, "project").resolve(), Path(scratch, "home").resolve()
            project.mkdir()
            environ = Surroundings(**scenario.setting).arrange(project, home)
            environ |= {"HOME": str(home), "CLAUDE_PROJECT_DIR": str(project)}
            environ["PATH"] = os.environ.get("PATH", "")
            yield InstalledPlugin(self.plugin.root, self.plugin.rules, environ)

    def _actions(self, payload: dict[str, Any], plugin: InstalledPlugin) -> dict[str, str]:
        verdicts = decide(Event(read_input(payload), plugin), self._check)
        return {verdict.guard: verdict.action for verdict in reversed(verdicts)}

    def _check(self, event: Event, guard: GuardRule) -> Iterable[Objection]:
        if guard["name"] not in self.stand_ins:
            return objections(event, guard)
        example = self.stand_ins[guard["name"]]
        if example and any(example in str(value) for value in event.input.values()):
            return [Objection("")]
        return []

    def _payloads(self, scenario: Scenario) -> Iterator[dict[str, Any]]:
        if scenario.prompt:
            yield {"hook_event_name": "UserPromptSubmit", "prompt": scenario.prompt}
            return
        tool, tool_input = scenario.call
        if scenario.skill:
            skill = self.scope.skill(scenario.skill)
            yield {"hook_event_name": "UserPromptExpansion", "command_name": skill}
            tool, tool_input = "Skill", {"skill": skill}
        yield {"hook_event_name": "PreToolUse", "tool_name": self.scope.tool(tool), "tool_input": tool_input}
