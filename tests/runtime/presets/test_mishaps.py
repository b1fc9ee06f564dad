"""What goes wrong in public incident reports, beside its harmless neighbours, under the default plugin's presets."""

import json

from judging import CASES, Session

from plugsmith.spec.presets import PRESETS

DEFAULT_GUARDS = [{"preset": name} for name, preset in PRESETS.items() if preset.about.is_default]


def test_each_case_has_its_verdict(mishaps_project, home):
    session = Session(DEFAULT_GUARDS, mishaps_project, home)
    cases = [json.loads(line) for line in (CASES / "mishaps.jsonl").read_text("utf-8").splitlines()]
    owed = {case["command"]: case["expect"] for case in cases}
    given = {command: "allow" if session.bash(command) == "allow" else "stop" for command in owed}
    assert given == owed
