"""docs/presets.md, made from the presets' own rules."""

from pathlib import Path

from plugsmith.runtime.judge import presets
from plugsmith.spec.guards.preset import CREDENTIALS_GUARD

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
    action: ask                 # block (default), ask or warn
```

The model is told a rule's reason and what to do instead. A guard's `message` replaces the latter.
"""
_END = """\
## What no guard can see

Guards stop an agent's mistakes. They are no sandbox against someone who sets out to evade them. A guard reads the
text of one call, so it does not see what a script, a Makefile, a package script or a git alias does inside, what runs
on another machine or in a container, what an MCP server does, or which files a search of a whole folder opens.
[guards.md](guards.md#what-no-guard-can-see) has the full list, and what to use in those cases.
"""


def _section(name: str) -> str:
    preset = presets.load(name)
    notes = [preset.ABOUT.summary]
    if preset.ABOUT.takes_paths:
        notes.append("Its `except` takes paths as well as rule ids.")
    if name not in presets.NAMES:
        notes.append("Every plugin that declares a secret gets this guard. It cannot be chosen, softened or excepted.")
    rows = [
        (f"`{rule.id}`", rule.reason[0].upper() + rule.reason[1:], rule.instead, f"`{rule.stops}`", f"`{rule.passes}`")
        for rule in preset.RULES
    ]
    table = [("Rule", "Why", "Instead", "Stops", "Passes"), ("---",) * 5, *rows]
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in table]
    return "\n".join([f"## {name}", "", *notes, "", f"Watches {', '.join(preset.ABOUT.tools)}.", "", *lines, ""])


def page() -> str:
    return "\n".join([_START, *map(_section, (*presets.NAMES, CREDENTIALS_GUARD.preset)), _END])


if __name__ == "__main__":
    Path("docs/presets.md").write_text(page(), encoding="utf-8")
