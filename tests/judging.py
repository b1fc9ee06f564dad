"""Judges calls in process, as the hook does. Commands are only ever text here."""

import json
from pathlib import Path

from plugsmith.runtime.judge.decide import judge
from plugsmith.runtime.judge.event import Event

CASES = Path(__file__).parent / "cases"
DEFAULT_PRESETS = [{"preset": name} for name in ("git", "delete", "secret-files")]


class Session:
    """A project, a home folder and some guards of the plugin `acme`."""

    def __init__(self, guards=DEFAULT_PRESETS, project="/home/dev/work/app", home="/home/dev", **environ):
        self.guards = [{"name": guard.get("preset", "rule"), **guard} for guard in guards]
        self.project = str(project)
        self.environ = {name: str(value) for name, value in {"HOME": home, **environ}.items()}

    def event(self, name="PreToolUse", **payload):
        payload = {"hook_event_name": name, "cwd": self.project, **payload}
        return Event(payload, self.project, "acme", environ=self.environ)

    def verdicts(self, name="PreToolUse", **payload):
        return judge(self.event(name, **payload), {"guards": self.guards})

    def action(self, name="PreToolUse", **payload):
        return next((verdict.action for verdict in self.verdicts(name, **payload)), "allow")

    def call(self, tool, **tool_input):
        return self.action(tool_name=tool, tool_input={key: str(value) for key, value in tool_input.items()})

    def bash(self, command):
        return self.call("Bash", command=command)

    def explain(self, command):
        return self.verdicts(tool_name="Bash", tool_input={"command": command})

    def commands(self, command):
        return self.event(tool_name="Bash", tool_input={"command": command}).commands


def labelled(name):
    """The (verdict, command) pairs of a file in cases/verdicts, or of cases/commands.jsonl."""
    if name == "commands":
        cases = map(json.loads, (CASES / "commands.jsonl").read_text("utf-8").splitlines())
        return [(case["expect"], case["command"]) for case in cases]
    lines = (CASES / "verdicts" / f"{name}.txt").read_text("utf-8").splitlines()
    return [tuple(line.replace("⏎", "\n").split(" ", 1)) for line in lines if not line.startswith("#")]
