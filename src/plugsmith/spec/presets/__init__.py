"""Every preset that a user can choose. A preset is a built-in set of rules for a guard.

Some are modules in runtime/judge/presets. The others are the YAML files in this folder, in which
each rule is a `command` guard.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from plugsmith.runtime.hosts.tools import SHELL
from plugsmith.runtime.judge import presets as modules
from plugsmith.runtime.judge.presets import About, PresetRule


@dataclass(frozen=True)
class Preset:
    about: About
    rules: tuple[PresetRule, ...]
    action: str = "block"  # unless the guard says otherwise
    # Only a YAML preset has these: each rule's guard as it was written, by the rule's id.
    guards: dict[str, dict[str, Any]] = field(default_factory=dict)


def from_module(name: str) -> Preset:
    module = modules.load(name)
    return Preset(module.ABOUT, module.RULES)


def _from_file(path: Path) -> Preset:
    data = yaml.load(path.read_text("utf-8"), yaml.CSafeLoader)
    rules = []
    guards = {}
    for rule in data["rules"]:
        guard = rule["guard"]
        examples = {"stops": rule["stops"], "passes": rule["passes"]}
        rules.append(PresetRule(guard["name"], rule["reason"], instead=guard["message"], **examples))
        guards[guard["name"]] = guard
    about = About(data["hint"], data["summary"], SHELL, is_default=data["default"])
    return Preset(about, tuple(rules), data["action"], guards)


PRESETS = {name: from_module(name) for name in modules.NAMES}
PRESETS |= {path.stem: _from_file(path) for path in sorted(Path(__file__).parent.glob("*.yaml"))}
