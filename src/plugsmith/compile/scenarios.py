"""Each guard's first scenarios: calls that it stops, and near ones that it leaves alone.

They are guessed from the guard's words and kept only where the runtime's judge agrees, so a fresh plugin passes them.
"""

import contextlib
import itertools
import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Any

from plugsmith.compile.rules import Rules, compile_rules, scoped
from plugsmith.runtime.hosts import tools
from plugsmith.runtime.judge import presets
from plugsmith.runtime.judge.decide import judge
from plugsmith.runtime.judge.event import Event
from plugsmith.runtime.judge.verdict import ACTIONS
from plugsmith.spec.edit import dump
from plugsmith.spec.guard import Guard
from plugsmith.spec.scenario import FOLDER, LEAST_INPUT, Scenario
from plugsmith.spec.wiring import Wiring

Guess = dict[str, Any]  # a scenario without its verdict

_NOWHERE = "/plugsmith-examples"  # the judge looks at the disk, and must find nothing there
_EVERYDAY: list[Guess] = [{"bash": "git status"}, {"bash": "echo hello"}, {"read": "notes.txt"}]
_FEW = 100
_HEADER = """\
# Scenarios for the guard {}, yours to change. plugin-test tries them on Claude Code, and never carries them out.
# Each has one of bash, read, write, edit, tool, prompt or skill, and expects allow, block, ask or warn.
"""


def scenario_files(
    name: str, wiring: Wiring, skills: Iterable[str], needed: Callable[[str], bool] = lambda path: True
) -> dict[str, str]:
    """tests/GUARD.yaml, where that is `needed`, for each guard that some call can be shown to set off."""
    whole, files = _Court(name, wiring, list(skills)), {}
    for guard in wiring.guards:
        if not needed(path := f"{FOLDER}/{guard.id}.yaml"):
            continue
        # Trying each guard's calls on all others is quadratic. No guard can lift a block, and one that stops a call
        # which was to pass costs only a note in plugin-test.
        alone = len(wiring.guards) > _FEW and guard.action == "block"
        court = _Court(name, wiring.model_copy(update={"guards": [guard]}), whole.skills) if alone else whole
        guesses = list(_guesses(guard, name, court.skills))
        if stopped := [guess for guess in guesses if court.verdict(guess, by=guard.id) == guard.action]:
            passing = [guess for guess in guesses if court.verdict(guess) == "allow"]
            passing = passing or [guess for guess in _EVERYDAY if court.verdict(guess) == "allow"][:1]
            scenarios = [guess | {"expect": guard.action} for guess in stopped]
            scenarios += [guess | {"expect": "allow"} for guess in passing]
            lines = (f"- {dump(scenario | {'guard': guard.id}, flow=True)}" for scenario in scenarios)
            files[path] = _HEADER.format(guard.id) + "".join(dict.fromkeys(lines))
    return files


def _guesses(guard: Guard, plugin: str, skills: list[str]) -> Iterator[Guess]:
    if guard.preset:
        for rule in presets.load(guard.preset).RULES:
            yield from ({"bash": rule.stops}, {"bash": rule.passes})
        yield from ({"bash": f"git push origin {_instance(branch)}"} for branch in guard.branches[:1])
        if guard.preset == "secret-files":
            yield from ({"read": ".env"}, {"read": ".env.example"}, {"prompt": "Explain @.env"})
    elif guard.command:
        command = " ".join([guard.command, *guard.flags[:1]])
        yield from ({"bash": command}, {"bash": f"cd src && {command}"}, {"bash": shlex.join(["echo", command])})
        yield from [{"bash": guard.command}] if guard.flags else []
    elif guard.paths:
        for path in map(_instance, guard.paths[:3]):
            yield from [] if path.startswith(("/", "..")) else [{"write": path}]
            word = path[:2] + shlex.quote(path[2:]) if path.startswith("~/") else shlex.quote(path)
            yield from ({"bash": f"echo text > {word}"}, {"bash": f"cat {word}"})
    elif guard.content:
        literal = re.sub(r"\\b|\\(\W)", r"\1", guard.content)
        texts = [guard.example] if guard.example else literal.split("|")[:1] * (not re.search(r"[\\[(*+?{]", literal))
        yield from ({"write": "example.txt", "content": text} for text in [*texts, "plain words"])
    elif guard.tool:
        yield from ({"tool": tool} for tool in itertools.islice(_tools(guard.tool, guard.example), 3))
    elif guard.skill:
        own = [skill for skill in skills if fnmatchcase(skill, guard.skill.removeprefix(f"{plugin}:"))]
        name = guard.skill.replace("*", "example")
        yield from ({"skill": skill} for skill in own[:2] or [name if ":" in name else f"another-plugin:{name}"])
        yield {"skill": "another-plugin:hello"}
    elif guard.example:
        yield from _carrying(guard.example, guard.tools or tools.SHELL)


def _instance(pattern: str) -> str:
    """A path that a glob matches."""
    path = re.sub(r"\{([^{},]*),[^{}]*\}|\[([^\]!^])[^\]]*\]", r"\1\2", pattern).replace("**/", "")
    path = re.sub(r"(?<=/)$|\*\*$", "example.txt", path)
    return re.sub(r"\*+", "example", path).replace("?", "x")


def _tools(pattern: str, example: str | None) -> Iterator[str]:
    """Tools that every host offers, or for which plugin-test supplies a stand-in."""
    one_branch = re.sub(r"\((?:\?:)?([^()|]*)[^()]*\)", r"\1", pattern).strip("^$")
    made_up = re.sub(r"(\.|\\w|\[[^\]]*\])[*+]", "example", one_branch).split("|")
    for tool in dict.fromkeys([example or "", *made_up, *(f"{name}__example" for name in made_up[:1]), *LEAST_INPUT]):
        offered = tool in LEAST_INPUT or re.fullmatch(r"mcp__[\w-]+__[\w-]+", tool, re.ASCII)
        if offered and tool.count("__") <= 2 and re.fullmatch(pattern, tool):
            yield tool


def _carrying(text: str, watched: Iterable[str]) -> Iterator[Guess]:
    """A call of the first suitable tool with the text in it, and the same call without."""
    for tool in watched:
        if tool in tools.SHELL:
            return iter([{"bash": text}, {"bash": "echo hello"}])
        if tool in tools.WRITE:
            return iter([{"write": "example.txt", "content": each} for each in (text, "plain words")])
        if tool == "Read":
            return iter([{"read": text}, {"read": "notes.txt"}])
        key = {"Agent": "prompt", "Grep": "pattern", "Glob": "pattern", "WebSearch": "query"}.get(tool)
        key = ("url" if text.startswith("https://") else "prompt") if tool == "WebFetch" else key
        if key or tool.startswith("mcp__"):
            return iter([{"tool": tool, "input": {key or "text": text}}, {"tool": tool}])
    return iter(())


class _Court:
    """Judges a guess by the whole wiring, as the hooks will. A custom guard is taken to stop just its example."""

    def __init__(self, name: str, wiring: Wiring, skills: list[str]) -> None:
        self.name, self.wiring, self.skills = name, wiring, skills
        self.rules: Rules = compile_rules(name, wiring)
        self.examples = {guard.id: guard.example for guard in wiring.guards if guard.python and guard.example}
        self._heard: dict[str, list[dict[str, str]]] = {}  # judging by every guard is the costly part

    def verdict(self, guess: Guess, by: str | None = None) -> str | None:
        """The verdict, if it is the same on every path and the guard `by` has a part in it."""
        found = set()
        for actions in self._hear(guess):
            strongest = min(actions.values(), key=ACTIONS.index, default="allow")
            found.add(strongest if by is None or actions.get(by) == strongest else None)
        return found.pop() if len(found) == 1 else None

    def _hear(self, guess: Guess) -> list[dict[str, str]]:
        """For each path, the action of each guard that objects."""
        if (key := repr(guess)) not in self._heard:
            self._heard[key] = []
            with contextlib.suppress(ValueError):  # the guess is no valid scenario
                payloads = self._payloads(Scenario.model_validate(guess | {"expect": "allow"}))
                self._heard[key] = [*map(self._actions, payloads)]
        return self._heard[key]

    def _actions(self, payload: dict[str, Any]) -> dict[str, str]:
        event = Event(payload, f"{_NOWHERE}/project", self.name, self.skills, {"HOME": f"{_NOWHERE}/home"})
        actions = {verdict.guard: verdict.action for verdict in reversed(judge(event, self.rules))}
        for guard in self.rules["guards"] if self.examples else ():
            example = self.examples.get(guard["name"])
            if example and event.tool in guard["tools"] and any(example in str(v) for v in event.input.values()):
                actions[guard["name"]] = guard.get("action", "block")
        return actions

    def _payloads(self, scenario: Scenario) -> Iterator[dict[str, Any]]:
        if scenario.prompt:
            yield {"hook_event_name": "UserPromptSubmit", "prompt": scenario.prompt}
            return
        tool, given = scenario.call
        if scenario.skill:
            skill = scenario.skill if ":" in scenario.skill else f"{self.name}:{scenario.skill}"
            if skill.startswith(f"{self.name}:") and skill.partition(":")[2] not in self.skills:
                return
            yield {"hook_event_name": "UserPromptExpansion", "command_name": skill}
            tool, given = "Skill", {"skill": skill}
        yield {"hook_event_name": "PreToolUse", "tool_name": scoped(self.name, self.wiring, tool), "tool_input": given}
