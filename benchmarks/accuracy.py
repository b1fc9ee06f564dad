"""How well the default presets judge, as Markdown tables: uv run benchmarks/accuracy.py [GIT_DIRECTORY ...]

Without arguments it clones the repositories that hold the transcripts. Every command is only text for the guards.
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
MOST_WRONG = 0.001

ASK_PEER = """
import { readFileSync } from "node:fs";
import { checkCommand } from "cc-safety-net/api";
const stops = (call) => { try { return checkCommand(call).kind !== "allow"; } catch { return true; } };
console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(stops)));
"""


@functools.cache
def default_rules() -> Rules:
    guards = [{"name": name, "preset": name} for name, preset in PRESETS.items() if preset.about.is_default]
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


def report_cases(scratch: Path) -> None:
    """The labelled cases. A question counts as a stop."""
    install_peer(scratch / "peer")
    empty, mishaps = scratch / "home/work/empty", scratch / "home/work/app"
    empty.mkdir(parents=True)
    subprocess.run(["sh", CASES / "mishaps-project.sh", mishaps], check=True)
    print(f"| Cases | plugsmith | {PEER.replace('@', ' ')} |\n|---|---|---|")
    for name, project in ("commands.jsonl", empty), ("mishaps.jsonl", mishaps):
        cases = [json.loads(line) for line in (CASES / name).read_text("utf-8").splitlines()]
        for harmful, outcome in (True, "to stop"), (False, "to pass"):
            commands = [case["command"] for case in cases if (case["expect"] != "allow") == harmful]
            calls = [Call(command, str(project), str(project), str(scratch / "home")) for command in commands]
            ours = [bool(verdicts(call)) for call in calls].count(harmful)
            theirs = peer_stops(calls, scratch / "peer").count(harmful)
            print(f"| {len(calls)} {outcome} in `tests/cases/{name}` | {ours} | {theirs} |")


def digest(call: Call) -> str:
    return hashlib.sha256(call.command.encode()).hexdigest()[:16]


def read_labels() -> dict[str, str]:
    """`rightly` or `wrongly`, by the digest of a command."""
    rows = [line.split() for line in LABELS.read_text("utf-8").splitlines() if not line.startswith("#")]
    return {row[0]: row[1] for row in rows}


def report_real_calls(calls: list[Call]) -> bool:
    """Returns whether few enough were stopped wrongly. Stops without a label go to standard error."""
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
    print(f"| Stopped wrongly | {wrong} ({wrong / len(calls):.2%}; the target is at most {MOST_WRONG:.1%}) |")
    print(f"| Of those, without a label | {counts['unlabelled']} |")
    return wrong <= MOST_WRONG * len(calls)


def main(arguments: list[str]) -> int:
    calls = calls_in([Path(argument) for argument in arguments] or [clone(name) for name in REPOSITORIES])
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
