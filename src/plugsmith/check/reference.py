"""The rules' documentation, from the rules. `python -m plugsmith.check.reference` writes docs/rules.md."""

import re
from pathlib import Path
from typing import Any

from plugsmith.check.rule import Rule
from plugsmith.check.rules import TOPICS
from plugsmith.host.versions import HOSTS

_INTRODUCTION = f"""# Rules

Generated from the rules by `python -m plugsmith.check.reference`. `plugin-check --explain RULE` shows one of them;
[checks.md](checks.md) says how to run them and switch them off.

An **error** is certain. A **warning** rests on a reading of script text, or bites only on some hosts or machines.
A **note** is worth knowing. "All hosts" are {", ".join(HOSTS)}.
"""


def traits(rule: Rule[Any]) -> str:
    hosts = "all hosts" if rule.hosts == HOSTS else " and ".join(rule.hosts)
    return f"{rule.severity}; bites on {hosts}" + ("; `--fix` repairs the certain cases" if rule.repairs else "")


def page() -> str:
    lines = [_INTRODUCTION]
    for topic, rules in TOPICS.items():
        lines.append(f"## {topic}\n")
        for rule in rules:
            lines.append(f"### {rule.id}\n\n{_markdown(rule.title)} {_markdown(rule.effect)}\n")
            lines.append(f"- Fix: {_markdown(rule.fix)}\n- {traits(rule).capitalize()}.\n")
    return "\n".join(lines)


def _markdown(text: str) -> str:
    """Escaped, except for what is marked as code already."""
    return re.sub(r"(`[^`]*`)|[\\*_$<\[]", lambda found: found[1] or f"\\{found[0]}", text)


if __name__ == "__main__":
    Path("docs/rules.md").write_text(page(), encoding="utf-8")
