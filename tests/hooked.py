"""Runs a plugin's generated hooks through a real shell, with the input that Claude Code (the host) would give them.

    plugin = Hooked(tmp_path, guards=["git"])
    assert plugin.send(bash("git push --force")).verdict == "block"

`tool`, `bash`, `prompt`, `typed` and `START` are such inputs, which the code below calls payloads.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from commands import write, write_tree

from plugsmith.compile.entries import hook_entries
from plugsmith.compile.rules import compile_rules
from plugsmith.compile.runtime_files import runtime_files
from plugsmith.host.other_agents import AGENTS
from plugsmith.runtime.start.cache import digest
from plugsmith.signature import signed_json
from plugsmith.spec.wiring import Wiring

PYTHON = Path(sys.executable).resolve()
START = {"hook_event_name": "SessionStart"}
PWSH = shutil.which("pwsh")
needs_pwsh = pytest.mark.skipif(not PWSH, reason="pwsh is not on PATH; .ci/run installs it")


def patch_runtime(root, old, new, file="runtime"):
    """Change a file of the runtime so that it still passes its own verification."""
    path = root / "hooks/plugsmith" / file
    rules = root / "hooks/plugsmith/rules.json"
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))
    compiled = json.loads(rules.read_bytes())
    compiled["files"][file] = digest(path.read_bytes())
    rules.write_bytes(signed_json(compiled))


def use_shell(root, shell):
    """Have the host start the plugin's hooks with this shell. By itself it takes PowerShell only on Windows."""
    if shell == "powershell":
        for path in root.glob("hooks/*.json"):
            path.write_text(path.read_text().replace('"type": "command"', '"type": "command", "shell": "powershell"'))
    return root


def shorten_deadline(root):
    """Give the hook 2 seconds to judge a call."""
    patch_runtime(root, b"\nSECONDS = 10\n", b"\nSECONDS = 2\n")


def shorten_python_guards_limit(root):
    """Give a Python guard 1 second to answer."""
    patch_runtime(root, b"\nSECONDS = 8 ", b"\nSECONDS = 1 ")


def tool(name, event="PreToolUse", **tool_input):
    return {"hook_event_name": event, "tool_name": name, "tool_input": tool_input}


def bash(command):
    return tool("Bash", command=command)


def prompt(text):
    return {"hook_event_name": "UserPromptSubmit", "prompt": text}


def typed(skill, arguments=""):
    """The payload when a person types `/skill arguments`."""
    return {
        "hook_event_name": "UserPromptExpansion",
        "command_name": skill,
        "command_args": arguments,
        "prompt": f"/{skill} {arguments}",
    }


@dataclass
class Reply:
    """What a hook's process answered. `Reply()` is a silent success."""

    status: int = 0
    stdout: str = ""
    stderr: str = ""

    @property
    def body(self):
        return json.loads(self.stdout or "{}")

    @property
    def specific(self):
        return self.body.get("hookSpecificOutput", {})

    @property
    def verdict(self):
        """What the host would make of the reply: "block", "warn", "pass", or the hook's own permission decision."""
        assert self.status in (0, 2), self
        if self.status == 2:
            return "block"
        if self.specific.get("permissionDecision"):
            return self.specific["permissionDecision"]
        return "warn" if "systemMessage" in self.body else "pass"


class Hooked:
    """A plugin in `folder`, beside an empty project. `wiring` takes the keys of plugin.yaml, such as `guards`.

    `files` are the files that its author would add. The hooks' whole PATH is the folder `bin`, which holds python3
    and a few shell tools.
    """

    def __init__(self, folder, files=None, name="acme", shell="sh", **wiring):
        self.shell = shell  # the one that the host would start the hooks with
        self.wiring = Wiring.model_validate(wiring)
        self.root = folder / name
        self.data = folder / "data"
        self.project = folder / "project"
        self.bin = folder / "bin"
        self.runtime = self.root / "hooks/plugsmith"
        self.rules = compile_rules(name, self.wiring, has_file=(files or {}).__contains__)
        by_file = hook_entries(self.rules)
        self.entries = {event: groups for file in by_file.values() for event, groups in file.items()}
        write_tree(self.root, runtime_files(self.rules))
        write_tree(self.root, files or {})
        for each in self.data, self.project, self.bin:
            each.mkdir(parents=True)
        for program in "sh", "sleep", "mkdir", "dirname", "readlink", "cat":
            (self.bin / program).symlink_to(shutil.which(program))
        (self.bin / "python3").symlink_to(PYTHON)
        self.env = {
            "PATH": str(self.bin),
            "HOME": str(folder / "home"),
            "CLAUDE_PLUGIN_ROOT": str(self.root),
            "CLAUDE_PLUGIN_DATA": str(self.data),
            "CLAUDE_PROJECT_DIR": str(self.project),
        }

    def load_entries(self):
        """Take the hooks from the plugin's files, for one that a command has made."""
        files = [json.loads(path.read_text()) for path in self.root.glob("hooks/*.json") if path.stem not in AGENTS]
        self.entries = {event: groups for file in files for event, groups in file["hooks"].items()}

    def put_on_path(self, name, script):
        (self.bin / name).unlink(missing_ok=True)
        write(self.bin / name, f"#!/bin/sh\n{script}\n", executable=True)

    def matching(self, payload):
        """The hooks that the host would start."""
        name = payload.get("tool_name", "")

        def matches(matcher):
            if re.fullmatch(r"[\w|]+", matcher):  # the host takes this as a list of exact names
                return name in matcher.split("|")
            return re.search(matcher, name)

        groups = self.entries.get(payload["hook_event_name"], [])
        return [hook for group in groups if matches(group.get("matcher", "")) for hook in group["hooks"]]

    def start(self, hook, stdin, sh="/bin/sh"):
        shell = [PWSH, "-NoProfile", "-NonInteractive", "-Command"] if self.shell == "powershell" else [sh, "-c"]
        done = subprocess.run(
            [*shell, hook["command"]],
            input=stdin,
            env=self.env,
            cwd=self.project,
            capture_output=True,
            timeout=hook["timeout"],
        )
        return Reply(done.returncode, os.fsdecode(done.stdout), os.fsdecode(done.stderr))

    def encode(self, payload):
        return json.dumps({"cwd": str(self.project), **payload}, ensure_ascii=False).encode()

    def send_all(self, payload):
        """The reply of each process that the host would start."""
        return [self.start(hook, self.encode(payload)) for hook in self.matching(payload)]

    def send(self, payload):
        """The reply of the one process that the host would start, or a silent success if it would start none."""
        replies = self.send_all(payload)
        assert len(replies) <= 1, "a call starts one process"
        return replies[0] if replies else Reply()

    def request(self, words):
        """What the model gets when it asks for an action, as in `request("ship web")`.

        The model runs a stub, the script `request`. The hook then runs the action and replaces the stub's output.
        """
        payload = tool("Bash", "PostToolUse", command=f'sh "{self.runtime}/request" {words}')
        return self.after_stub(payload)

    def after_stub(self, payload, stub_env=None):
        """Run the stub, and hand what it printed to the PostToolUse hook."""
        stub = subprocess.run(["/bin/sh", self.runtime / "request"], env=stub_env or {}, capture_output=True, text=True)
        ended = {"hook_event_name": "PostToolUse", "tool_response": {"stdout": stub.stdout}}
        return self.send(payload | ended).specific["updatedToolOutput"]["stdout"]

    @property
    def log(self):
        path = self.data / "events.jsonl"
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []
