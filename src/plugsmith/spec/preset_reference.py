"""Writes docs/presets.md from the presets' own rules: python -m plugsmith.spec.preset_reference"""

from pathlib import Path

from plugsmith.spec.guards.preset import CREDENTIALS_GUARD
from plugsmith.spec.presets import PRESETS, Preset

_START = """\
# Presets

Generated from the rules by `python -m plugsmith.spec.preset_reference`. [guards.md](guards.md) says how commands
are read, and `plugin-explain COMMAND` shows which rule a command meets.

```yaml
guards:
  - preset: git
    except: [delete-branch]     # switch one rule off
  - preset: secret-files
    except: [.env.test]         # or leave a path alone
  - preset: protected-branch
    branches: [main, release/*]
    action: ask                 # block, ask or warn
```

A preset blocks, unless its section says that it asks. The model is told a rule's reason and what to do instead.
A guard's `message` replaces the latter.
"""
_END = """\
## What no guard can see

Guards stop an agent's mistakes. They are no sandbox against someone who sets out to evade them. A guard reads the
text of one call, so it does not see what a script, a Makefile, a package script or a git alias does inside, or what an
MCP server does.
[guards.md](guards.md#what-no-guard-can-see) has the full list, and what to use in those cases.
"""


def _section(name: str, preset: Preset) -> str:
    notes = [preset.about.summary]
    if preset.about.takes_paths:
        notes.append("Its `except` takes paths as well as rule ids.")
    if preset.action == "ask":
        notes.append("It asks, unless its guard has another `action`.")
    if preset.guards:
        source = f"[{name}.yaml](../src/plugsmith/spec/presets/{name}.yaml)"
        notes.append(f"{source} lists every command, as guards that you can copy and change.")
    if name not in PRESETS:
        notes.append("Every plugin that declares a secret gets this guard. It cannot be chosen, softened or excepted.")
    watches = f"Watches {', '.join(preset.about.tools)}."
    return "\n".join([f"## {name}", "", *notes, "", watches, "", *_table(preset), ""])


def _table(preset: Preset) -> list[str]:
    lines = [_row("Rule", "Why", "Instead", "Stops", "Passes"), _row(*["---"] * 5)]
    for rule in preset.rules:
        why = rule.reason[0].upper() + rule.reason[1:]
        lines.append(_row(f"`{rule.id}`", why, rule.instead, f"`{rule.stops}`", f"`{rule.passes}`"))
    return lines


def _row(*cells: str) -> str:
    escaped = [cell.replace("|", "\\|") for cell in cells]
    return f"| {' | '.join(escaped)} |"


def page() -> str:
    presets = PRESETS | {CREDENTIALS_GUARD.preset: CREDENTIALS_GUARD.definition}
    sections = [_section(name, preset) for name, preset in presets.items()]
    return "\n".join([_START, *sections, _END])


if __name__ == "__main__":
    Path("docs/presets.md").write_text(page(), encoding="utf-8")
