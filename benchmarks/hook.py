"""The whole hook command, launcher included, beside a bare Python start and the best public guard."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import Result, command, paired

from plugsmith.spec.presets import PRESETS

PEER = "cc-safety-net@2.4.5"
PYTHON = Path(sys.executable).resolve()
DEFAULTS = [name for name, preset in PRESETS.items() if preset.about.is_default]
PASSING = "git status --short && ls -la src | head -20"
BLOCKED = "git -C . push -fu origin main"  # only ever text for the guards
PRINTED = "".join(f"-rw-r--r-- 1 dev dev 4096 Jan  1 12:00 module_{number}.py\n" for number in range(20))
DOTENV = "APP=shop\nPORT=3000\nAPI_KEY=made-up-7c1ed40b9a55\nDATABASE_URL=postgres://app:made-up-41f0@db/shop\n"
TOKEN = {"name": "token", "description": "A token", "secret": True}
ROUNDS = 60

# The peak of the hook's largest process. This runs in a small Python, because a child starts at its parent's size.
PEAK = """
import os, resource, sys
os.waitpid(os.posix_spawn("/bin/sh", ["sh", "-c", sys.argv[1]], os.environ), 0)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


class Hook:
    """A plugin's hook commands, by event, with the environment that the host would give them."""

    def __init__(self, folder: Path, lines: dict[str, str], root: Path) -> None:
        self.lines = lines
        self.line = lines["PreToolUse"]
        self.project = folder / "project"
        for name in "project/.git", "project/src", "project/tests", "home", "data", "bin":
            (folder / name).mkdir(parents=True)
        (self.project / ".env").write_text(DOTENV)
        self.python3 = folder / "bin/python3"
        self.python3.symlink_to(PYTHON)
        self.env = {
            "PATH": os.pathsep.join([str(folder / "bin"), os.defpath]),
            "HOME": str(folder / "home"),
            "CLAUDE_PLUGIN_ROOT": str(root),
            "CLAUDE_PLUGIN_DATA": str(folder / "data"),
            "CLAUDE_PROJECT_DIR": str(self.project),
        }

    def start(self, argv: list[str], text: str, **more: object) -> subprocess.CompletedProcess[str]:
        payload = {"session_id": "s", "cwd": str(self.project), "hook_event_name": "PreToolUse", "tool_name": "Bash"}
        stdin = json.dumps(payload | {"tool_input": {"command": text}} | more)
        return subprocess.run(argv, input=stdin, env=self.env, cwd=self.project, capture_output=True, text=True)

    def judging(self, text: str) -> Callable[[], None]:
        def call() -> None:
            done = self.start(["/bin/sh", "-c", self.line], text)
            if ('"deny"' in done.stdout) != (text == BLOCKED) or (done.returncode and text != BLOCKED):
                raise RuntimeError(f"wrong verdict on {text}: {done}")

        return call

    def masking(self) -> None:
        after = {"hook_event_name": "PostToolUse", "tool_response": {"stdout": PRINTED, "stderr": ""}}
        done = self.start(["/bin/sh", "-c", self.lines["PostToolUse"]], PASSING, **after)
        if done.returncode or done.stdout or done.stderr:
            raise RuntimeError(f"the hook after the call had something to say: {done}")

    def prompting(self) -> None:
        prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "Mend the test that fails, and say why it did."}
        done = self.start(["/bin/sh", "-c", self.lines["UserPromptSubmit"]], "", **prompt)
        if done.returncode or done.stdout or done.stderr:
            raise RuntimeError(f"the hook at a prompt had something to say: {done}")

    def megabytes(self) -> float:
        return float(self.start([str(PYTHON), "-I", "-S", "-c", PEAK, self.line], PASSING).stdout)


def generated(folder: Path, guards: list[object], *options: object) -> Hook:
    folder.mkdir()
    spec = {"name": "acme", "author": "Acme", "guards": guards, "options": options}
    (folder / "spec.yaml").write_text(json.dumps(spec))
    command("plugin-new", folder / "acme", "--spec", folder / "spec.yaml")
    hooks = json.loads((folder / "acme/hooks/hooks.json").read_text())["hooks"]
    lines = {event: groups[0]["hooks"][0]["command"] for event, groups in hooks.items()}
    return Hook(folder, lines, folder / "acme")


def many_rules(count: int) -> Iterator[object]:
    for number in range(count):
        subjects = {
            "command": f"tool{number} destroy",
            "paths": [f"frozen{number}/**"],
            "content": f"key{number}_[0-9a-z]+",
            "tool": f"mcp__server{number}__delete_.*",
        }
        yield dict([("name", f"rule-{number}"), list(subjects.items())[number % len(subjects)]])


def behind_a_shim(hook: Hook) -> Hook:
    """Like a version manager's, it costs several times the start of Python."""
    hook.python3.unlink()
    hook.python3.write_text(f'#!/bin/sh\nsleep 0.1\nexec "{PYTHON}" "$@"\n')
    hook.python3.chmod(0o755)
    return hook


def install_peer(folder: Path) -> None:
    flags = ["--ignore-scripts", "--no-audit", "--no-fund"]
    subprocess.run(["npm", "install", "--prefix", folder, *flags, PEER], check=True, capture_output=True)


def peer(folder: Path) -> Hook:
    install_peer(folder)
    line = f'"{shutil.which("node")}" "$CLAUDE_PLUGIN_ROOT/dist/bin/cc-safety-net.js" hook --coding-cli'
    return Hook(folder, {"PreToolUse": line}, folder / "node_modules/cc-safety-net")


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        default = generated(Path(scratch, "default"), [*DEFAULTS])
        large = generated(Path(scratch, "large"), [*DEFAULTS, *many_rules(200)])
        shimmed = behind_a_shim(generated(Path(scratch, "shimmed"), [*DEFAULTS]))
        in_python = generated(Path(scratch, "python"), [*DEFAULTS, {"name": "own", "python": "guards/own.py"}])
        with_secret = generated(Path(scratch, "secret"), [*DEFAULTS, {"name": "own", "python": "guards/own.py"}], TOKEN)
        with_secret.env["CLAUDE_PLUGIN_OPTION_TOKEN"] = "made-up-5f2d9c71"
        bare, passing, after, blocked, prompt, forked, restarted, more, shim, theirs = paired(
            lambda: default.start([str(PYTHON), "-I", "-S", "-c", "pass"], PASSING),
            default.judging(PASSING),
            default.masking,
            default.judging(BLOCKED),
            default.prompting,
            in_python.judging(PASSING),
            with_secret.judging(PASSING),
            large.judging(PASSING),
            shimmed.judging(PASSING),
            peer(Path(scratch, "peer")).judging(PASSING),
            rounds=ROUNDS,
        )
        yield Result("default hook, a pass / python3 -I -S -c pass", passing / bare, 2.0)
        yield Result("hooks before and after a call / python3 -I -S -c pass", (passing + after) / bare, 3.8)
        yield Result("default hook, a block / python3 -I -S -c pass", blocked / bare, 3.0)
        yield Result("a plain prompt / python3 -I -S -c pass", prompt / bare, 0.6)
        yield Result("default hook and a Python guard / python3 -I -S -c pass", forked / bare, 2.8)
        yield Result("the same while a secret is set / python3 -I -S -c pass", restarted / bare)
        yield Result("hook with 200 more rules / without", more / passing, 1.2)
        yield Result("hook behind a 100 ms shim / without", shim / passing, 1.2)
        yield Result(f"{PEER} / hook", theirs / passing, 2.5, at_least=True)
        yield Result("hook, peak memory", default.megabytes(), 20, "MB")
        shutil.rmtree(Path(default.env["CLAUDE_PLUGIN_DATA"], "plugsmith"))
        yield Result("hook, peak memory of the first call, which compiles", default.megabytes(), 20, "MB")
