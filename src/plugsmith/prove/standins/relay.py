"""Runs a hook's command for the host, with a scenario's fields laid over the event.

    python relay.py PLAN.json NUMBER

hook_relay.py writes the plan. Beside it, this script leaves `began-NUMBER` when the event has come,
and `answer-NUMBER` when the command has ended.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

plan_file, number = Path(sys.argv[1]), sys.argv[2]
plan, event = json.loads(plan_file.read_bytes()), json.load(sys.stdin.buffer)
if any(event.get(field) != value for field, value in plan["only"].items()):
    sys.exit()
try:
    (plan_file.parent / f"began-{number}").touch(exist_ok=False)
except FileExistsError:
    sys.exit()  # a scenario is about one event, however often the host sends it
if number not in plan["programs"]:
    sys.exit()
for path, text in plan["files"].items():
    Path(path).write_bytes(text.encode())
given = json.dumps(event | plan["event"], ensure_ascii=False).encode(errors="replace")
done = subprocess.run(plan["programs"][number], input=given, capture_output=True)
printed = {"stdout": done.stdout.decode(errors="replace"), "stderr": done.stderr.decode(errors="replace")}
partial = plan_file.parent / f"partial-{number}"
partial.write_text(json.dumps(printed | {"status": done.returncode}))
os.replace(partial, plan_file.parent / f"answer-{number}")
sys.stdout.buffer.write(done.stdout)
sys.stderr.buffer.write(done.stderr)
sys.exit(done.returncode)
