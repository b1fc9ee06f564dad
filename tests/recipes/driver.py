"""The harness's state script, importable, and the replies that tests give it."""

import json
import shutil
import sys
from pathlib import Path
from unittest import mock

from commands import tree

FILES = Path(__file__).parents[2] / "templates/recipes/harness/files"

with (
    mock.patch.object(sys, "dont_write_bytecode", True),
    mock.patch.object(sys, "path", [*sys.path, f"{FILES}/scripts"]),
):
    from flow import commands, conventions, exact, fields, refusal, replies, scoring, settings, trail

__all__ = ["commands", "conventions", "exact", "fields", "replies", "scoring", "settings", "trail"]

Refusal = refusal.Refusal
RUN = "billing/refunds"

CLEAR = {"clarity": {"goal": 1, "constraints": 1, "criteria": 1}}
VAGUE = {
    "clarity": {"goal": 0.5, "constraints": 0.5, "criteria": 0.5},
    "questions": [{"topic": "errors", "question": "May a refund exceed the payment?"}],
}
BUILT = {"files": []}


def plan(*titles, spec="# Refunds\n\nStaff can refund a payment."):
    return {"spec": spec, "sprints": [{"title": title, "goal": f"{title} works."} for title in titles or ["Refund"]]}


def contract(count=10):
    return {"items": [{"id": f"C{n}", "text": f"Behaviour {n} holds."} for n in range(1, count + 1)]}


def finding(severity, number=0, **more):
    return {"severity": severity, "where": f"refund.py:{number}", "what": f"Fault {number}.", "fix": "Mend it."} | more


def evaluation(met=10, of=10, issues=(), weaknesses=(), gaps=()):
    """With ten items and no findings, the quality is 4 + 0.6 for each item met."""
    return {
        "items": [{"id": f"C{n}", "pass": n <= met, "evidence": f"refund.py:{n}"} for n in range(1, of + 1)],
        "issues": [finding(severity, n, kind="defect") for n, severity in enumerate(issues)],
        "weaknesses": [finding(severity, n) for n, severity in enumerate(weaknesses, 100)],
        "contract_gaps": list(gaps),
    }


class Driver:
    """A copy of the recipe's files and a project. As in real use, each call reads the run from the disk again."""

    def __init__(self, root):
        self.plugin, self.project = root / "the plugin", root / "프로젝트"
        shutil.copytree(FILES, self.plugin)
        (self.plugin / ".claude-plugin").mkdir()
        (self.plugin / ".claude-plugin/plugin.json").write_text('{"name": "acme"}')
        self.script = str(self.plugin / "scripts/harness.py")
        self.trail = self.project / ".ai/specs" / RUN
        self.trail.mkdir(parents=True)
        (self.trail / "requirement.md").write_text("Let staff refund a payment.")
        self.configure("[commands]\ntests = exit 0")
        self.harness = commands.Harness(self.script, self.project, as_json=True)

    def configure(self, text):
        (self.project / ".ai/harness.ini").write_text(text, encoding="utf-8")

    def start(self):
        return json.loads(self.harness.start(RUN, None))

    def next(self):
        return json.loads(self.harness.next(RUN))

    def words(self):
        return commands.Harness(self.script, self.project).next(RUN)

    def take(self, step, reply):
        raw = reply if isinstance(reply, bytes) else (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        (self.trail / "reply.json").write_bytes(raw)
        return json.loads(self.harness.take_step(step, RUN, None))

    def reach(self, step, *titles):
        """Start a run, and take the shortest way to the step."""
        way = {"clarify": CLEAR, "plan": plan(*titles), "contract": contract(), "gate": BUILT}
        if step == "answer":
            way = {"clarify": VAGUE}
        elif step == "revise":
            way["evaluate"] = evaluation(9, gaps=["Nothing covers a second refund."])
        elif step == "resume":
            way["gate"] = BUILT | {"blocked": "Install the ledger package."}
        else:
            way["evaluate"] = evaluation()
        now = self.start()
        while now["step"] != step:
            now = self.take(now["step"], way[now["step"]])
        return now

    def round(self, *args, **keywords):
        assert self.take("gate", BUILT)["step"] == "evaluate"
        return self.take("evaluate", evaluation(*args, **keywords))

    def page(self, name):
        return (self.trail / name).read_text(encoding="utf-8")

    def snapshot(self):
        return {name: data for name, data in tree(self.project).items() if not name.endswith("reply.json")}
