"""Every preset that a user can choose: the runtime's modules, and the YAML files here, which hold `command` guards."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from plugsmith.runtime.hosts.tools import SHELL
from plugsmith.runtime.judge import presets as modules
from plugsmith.runtime.judge.presets import About, PresetRule

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass(frozen=True)
class Preset:
    about: About
    rules: tuple[PresetRule, ...]
    action: str = "block"  # unless the guard says otherwise
    guards: dict[str, dict[str, Any]] = field(default_factory=dict)  # of a YAML file: each rule's guard, by its id


def from_module(name: str) -> Preset:
    module = modules.load(name)
    return Preset(module.ABOUT, module.RULES)


def _from_file(path: Path) -> Preset:
    data = yaml.load(path.read_text("utf-8"), _LOADER)
    rules = []
    for rule in data["rules"]:
        guard = rule["guard"]
        examples = {"stops": rule["stops"], "passes": rule["passes"]}
        rules.append(PresetRule(guard["name"], rule["reason"], instead=guard["message"], **examples))
    about = About(data["hint"], data["summary"], SHELL, is_default=data["default"])
    return Preset(about, tuple(rules), data["action"], {rule["guard"]["name"]: rule["guard"] for rule in data["rules"]})


PRESETS = {name: from_module(name) for name in modules.NAMES}
PRESETS |= {path.stem: _from_file(path) for path in sorted(Path(__file__).parent.glob("*.yaml"))}
