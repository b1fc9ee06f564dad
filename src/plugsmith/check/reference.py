"""Generates the page that lists the rules. `python -m plugsmith.check.reference` writes docs/rules.md."""

import re
from pathlib import Path
from typing import Any

from plugsmith.check.rule import Rule
from plugsmith.check.rules import TOPICS
from plugsmith.host.versions import HOSTS

_INTRODUCTION = f"""# Rules

These are the mistakes that `plugin-check` finds. `plugin-check --explain RULE` shows one in the terminal, and
[checks.md](checks.md) says how to switch one off. `python -m plugsmith.check.reference` generates this page.

An **error** is certain. A **warning** could be a misreading of a script, or matters only on some versions or machines.
A **note** is worth knowing. A rule that names no version applies to Claude Code {", ".join(HOSTS)}.

A **guard** is a hook that is meant to block a tool call or a prompt. `onFailure` is short for `"onFailure": "block"`,
which makes Claude Code block the call when the hook itself fails.
"""


def traits(rule: Rule[Any]) -> str:
    """Return a line such as "Warning; affects 2.1.150; `--fix` repairs clear cases"."""
    phrases = [rule.severity.capitalize()]
    if rule.hosts != HOSTS:
        phrases.append(f"affects {' and '.join(rule.hosts)}")
    if rule.repairs:
        phrases.append("`--fix` repairs clear cases")
    return "; ".join(phrases)


def page() -> str:
    paragraphs = [_INTRODUCTION.rstrip()]
    for topic, rules in TOPICS.items():
        paragraphs.append(f"## {topic}")
        for rule in rules:
            paragraphs.append(f"### {rule.id}")
            paragraphs.append(f"*{traits(rule)}.* {_markdown(rule.title)} {_markdown(rule.effect)}")
            paragraphs.append(f"**Fix:** {_markdown(rule.fix)}")
    return "\n\n".join(paragraphs) + "\n"


def _markdown(text: str) -> str:
    """Escape Markdown's special characters, except between backticks."""
    return re.sub(r"(`[^`]*`)|[\\*_$<\[]", lambda found: found[1] or f"\\{found[0]}", text)


if __name__ == "__main__":
    Path("docs/rules.md").write_text(page(), encoding="utf-8")
