"""Measures how often the default presets judge rightly, and prints Markdown tables.

    uv run benchmarks/accuracy.py [GIT_DIRECTORY ...]

They judge our labelled cases beside cc-safety-net (the "peer"), and then real calls from published
transcripts, which are cloned unless their git directories are given. No command is ever run.
"""

import functools
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from hook import PEER, install_peer
from transcripts import REPOSITORIES, Call, calls_in, clone

from plugsmith.cache import cache_folder
from plugsmith.compile.rules import compile_rules
from plugsmith.runtime.hosts.claude_code import read_input
from plugsmith.runtime.judge.decide import decide
from plugsmith.runtime.judge.event import Event
from plugsmith.runtime.judge.verdict import Verdict
from plugsmith.runtime.plugin import InstalledPlugin
from plugsmith.runtime.rules import Rules
from plugsmith.spec.presets import PRESETS
from plugsmith.spec.wiring import Wiring

CASES = Path(__file__).parents[1] / "tests/cases"
LABELS = Path(__file__).with_name("labels.txt")
MAX_WRONG_SHARE = 0.001

ASK_PEER = """
import { readFileSync } from "node:fs";
import { checkCommand } from "cc-safety-net/api";
const stops = (call) => { try { return checkCommand(call).kind !== "allow"; } catch { return true; } };
console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(stops)));
"""


@functools.cache
def default_rules() -> Rules:
    names = [name for name, preset in PRESETS.items() if preset.about.is_default]
    guards = [{"name": name, "preset": name} for name in names]
    return compile_rules("acme", Wiring.model_validate({"guards": guards}))


def verdicts(call: Call) -> list[Verdict]:
    environ = {"HOME": call.home, "CLAUDE_PROJECT_DIR": call.project, "PATH": os.environ["PATH"]}
    environ["GITHUB_TOKEN"] = "made-up-7c1ed40b9a55"  # most developers' shells hold some secret
    payload = {"hook_event_name": "PreToolUse", "cwd": call.cwd, "tool_name": "Bash"}
    hook_input = read_input(payload | {"tool_input": {"command": call.command}})
    return decide(Event(hook_input, InstalledPlugin("", default_rules(), environ)))


def peer_stops(calls: list[Call], installed: Path) -> list[bool]:
    done = subprocess.run(
        [str(shutil.which("node")), "--input-type=module", "--eval", ASK_PEER],
        input=json.dumps([{"command": call.command, "cwd": call.cwd} for call in calls]),
        cwd=installed,
        env={"HOME": calls[0].home, "PATH": os.environ["PATH"]},
        capture_output=True,
        text=True,
        check=True,
    )
    return json.loads(done.stdout)


def read_commands(file: Path, should_stop: bool) -> list[str]:
    cases = map(json.loads, file.read_text("utf-8").splitlines())
    return [case["command"] for case in cases if (case["expect"] != "allow") == should_stop]


def report_cases(scratch: Path) -> None:
    """Print how many labelled cases each tool gets right. Asking the person counts as a stop."""
    install_peer(scratch / "peer")
    home = scratch / "home"
    empty = home / "work/empty"
    mishaps = home / "work/app"
    empty.mkdir(parents=True)
    subprocess.run(["sh", CASES / "mishaps-project.sh", mishaps], check=True)
    print(f"| Cases | plugsmith | {PEER.replace('@', ' ')} |\n|---|---|---|")
    for name, project in ("commands.jsonl", empty), ("mishaps.jsonl", mishaps):
        for should_stop, outcome in (True, "to stop"), (False, "to pass"):
            commands = read_commands(CASES / name, should_stop)
            calls = [Call(command, str(project), str(project), str(home)) for command in commands]
            ours = [bool(verdicts(call)) for call in calls].count(should_stop)
            theirs = peer_stops(calls, scratch / "peer").count(should_stop)
            print(f"| {len(calls)} {outcome} in `tests/cases/{name}` | {ours} | {theirs} |")


def digest(call: Call) -> str:
    return hashlib.sha256(call.command.encode()).hexdigest()[:16]


def read_labels() -> dict[str, str]:
    """Return whether a command was stopped `rightly` or `wrongly`, by its digest."""
    lines = LABELS.read_text("utf-8").splitlines()
    rows = [line.split() for line in lines if not line.startswith("#")]
    return {row[0]: row[1] for row in rows}


def report_real_calls(calls: list[Call]) -> bool:
    """Print the counts, and return whether they meet the target. Unlabelled stops go to stderr."""
    labels = read_labels()
    counts: Counter[str] = Counter()
    for call in calls:
        found = verdicts(call)
        if not found:
            continue
        label = labels.get(digest(call), "unlabelled")
        counts[label] += 1
        if label == "unlabelled":
            print(f"Label {digest(call)}: {found[0].reason}\n{call.command}\n", file=sys.stderr)
    wrong = counts["wrongly"] + counts["unlabelled"]
    print("| Real calls | Number |\n|---|---|")
    print(f"| Judged | {len(calls):,} |")
    print(f"| Stopped rightly | {counts['rightly']} |")
    target = f"the target is at most {MAX_WRONG_SHARE:.1%}"
    print(f"| Stopped wrongly | {wrong} ({wrong / len(calls):.2%}; {target}) |")
    print(f"| Of those, without a label | {counts['unlabelled']} |")
    return wrong <= MAX_WRONG_SHARE * len(calls)


def main(arguments: list[str]) -> int:
    directories = [Path(argument) for argument in arguments]
    calls = calls_in(directories or [clone(name) for name in REPOSITORIES])
    for project in {call.project for call in calls}:
        if os.path.exists(project):
            sys.exit(f"{project} exists here, and its files would change the verdicts. Use another machine.")
    cache_folder().mkdir(parents=True, exist_ok=True)
    # Not in the temporary folder, where guards are more lenient.
    with tempfile.TemporaryDirectory(dir=cache_folder()) as scratch:
        report_cases(Path(scratch))
    print()
    return 0 if report_real_calls(calls) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
