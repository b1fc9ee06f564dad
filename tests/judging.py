"""Judges tool calls in this process, as the hook does. Commands are only ever text here.

assert Session().bash("git push --force") == "block"
"""

import json
from pathlib import Path

from plugsmith.compile.rules import compile_rules
from plugsmith.runtime.hosts.claude_code import read_input
from plugsmith.runtime.judge.decide import decide
from plugsmith.runtime.judge.event import Event
from plugsmith.runtime.plugin import InstalledPlugin
from plugsmith.spec.wiring import Wiring

CASES = Path(__file__).parent / "cases"
DEFAULT_PRESETS = [{"preset": name} for name in ("git", "delete", "secret-files")]


class Session:
    """A project, a home folder and some guards of the plugin `acme`."""

    def __init__(
        self, guards=DEFAULT_PRESETS, project="/home/dev/work/app", home="/home/dev", has_secret=False, **environ
    ):
        named = [{"name": guard.get("preset", "rule"), **guard} for guard in guards]
        secrets = [{"name": "token", "description": "A token", "secret": True}] if has_secret else []
        rules = compile_rules("acme", Wiring.model_validate({"guards": named, "options": secrets}))
        environ = {"HOME": home, "CLAUDE_PROJECT_DIR": project, **environ}
        environ = {name: str(value) for name, value in environ.items()}
        self.plugin = InstalledPlugin(environ.get("CLAUDE_PLUGIN_ROOT", ""), rules, environ)
        self.project = self.cwd = str(project)
        self.transcript = ""

    def started_at(self, time, transcript):
        """Files from this time on are the session's own. Without it, every file is older."""
        transcript.write_text(json.dumps({"type": "user", "timestamp": time}) + "\n")
        self.transcript = str(transcript)
        return self

    def event(self, name="PreToolUse", **payload):
        common = {"hook_event_name": name, "cwd": str(self.cwd), "transcript_path": self.transcript}
        return Event(read_input(common | payload), self.plugin)

    def verdicts(self, name="PreToolUse", **payload):
        return decide(self.event(name, **payload))

    def action(self, name="PreToolUse", **payload):
        """The action of the first verdict, or "allow" if no guard objects."""
        return next((verdict.action for verdict in self.verdicts(name, **payload)), "allow")

    def call(self, tool, **tool_input):
        return self.action(tool_name=tool, tool_input={key: str(value) for key, value in tool_input.items()})

    def bash(self, command):
        return self.call("Bash", command=command)

    def explain(self, command):
        """The verdicts on a Bash command, with their reasons."""
        return self.verdicts(tool_name="Bash", tool_input={"command": command})

    def commands(self, command):
        """The single commands that the runtime finds in a Bash command line."""
        return self.event(tool_name="Bash", tool_input={"command": command}).commands


def labelled(name):
    """The (verdict, command) pairs of a file in cases/verdicts, or of cases/commands.jsonl."""
    if name == "commands":
        cases = map(json.loads, (CASES / "commands.jsonl").read_text("utf-8").splitlines())
        return [(case["expect"], case["command"]) for case in cases]
    lines = (CASES / "verdicts" / f"{name}.txt").read_text("utf-8").splitlines()
    return [tuple(line.replace("⏎", "\n").split(" ", 1)) for line in lines if not line.startswith("#")]
