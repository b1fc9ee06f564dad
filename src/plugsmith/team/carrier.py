"""Decides which of a marketplace's plugins runs which part, so that none runs twice or is lost.

The carrier is the one plugin that holds a marketplace's policy. The others, its members, depend
on it. A plugin's wiring is the parts that its plugin.yaml and its team's policy give it.
"""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plugsmith.compile.rules import compile_rules
from plugsmith.runtime.judge.skills import fits
from plugsmith.runtime.rules import Rules
from plugsmith.spec.base import Part
from plugsmith.spec.guards.base import Guard
from plugsmith.spec.guards.preset import PresetGuard
from plugsmith.spec.hook import Hook
from plugsmith.spec.policy import is_same_part
from plugsmith.spec.scope import PluginScope
from plugsmith.spec.wiring import Detector, Wiring
from plugsmith.team.source import TemplateSource

HOOKED_PARTS = ("guards", "detectors", "hooks")


@dataclass(frozen=True)
class Carrier:
    """A carrier, as a member sees it."""

    name: str
    root: Path
    source: TemplateSource
    wiring: Wiring  # what it runs in the member's place


def without_hooks_on_missing_skills(wiring: Wiring, scope: PluginScope) -> Wiring:
    """Drop each hook that points the model to a skill by a short name that this plugin lacks."""
    hooks = []
    for hook in wiring.hooks:
        has_short_name = hook.skill and ":" not in hook.skill
        if not has_short_name or _names_own_part(hook, scope):
            hooks.append(hook)
    return wiring.model_copy(update={"hooks": hooks})


def without_carried(wiring: Wiring, carrier: Carrier, scope: PluginScope) -> Wiring:
    """Take out of a member's wiring the parts that the carrier runs for it."""
    kept = {}
    for key in HOOKED_PARTS:
        carried = getattr(carrier.wiring, key)
        kept[key] = [part for part in getattr(wiring, key) if not _is_carried(part, carried, scope)]
    # A hook at the moment `verdict` hears only of its own plugin's guards, so it stays with them.
    if kept["guards"]:
        kept["hooks"] = [hook for hook in wiring.hooks if hook in kept["hooks"] or hook.when == "verdict"]
    return wiring.model_copy(update=kept)


def with_carried_masks(rules: Rules, carrier: Carrier) -> Rules:
    """Give a member the carrier's masks, which are the rules that hide secrets in output.

    The carrier cannot do that for it: it gets neither the member's secrets nor its programs' output.
    """
    parts = (*rules["guards"], *rules["helpers"], *rules["actions"])
    programs = [rule for rule in parts if "run" in rule or rule["kind"] == "python"]
    if rules["masks"] or not (programs or rules["secrets"]):
        return rules
    matchers = [""] if rules["secrets"] else [rule["tools"] for rule in programs if "PostToolUse" in rule["events"]]
    presets = [guard for guard in carrier.wiring.guards if isinstance(guard, PresetGuard)]
    only_presets = Wiring().model_copy(update={"guards": presets})
    masks: list[Any] = compile_rules(carrier.name, only_presets)["masks"]
    for mask in masks:
        mask.pop("conditions", None)
        mask |= {"carried": True, "tools": _join_matchers(matchers)}
        if not matchers:  # it only masks what the programs print, so it needs no hook after a call
            mask["events"] = []
    return {**rules, "masks": masks}


def _join_matchers(matchers: list[str]) -> str:
    if "" in matchers:  # an empty matcher covers every tool
        return ""
    return "|".join(dict.fromkeys(matchers))


def is_portable(part: Part) -> bool:
    """Check that the part uses no file, secret or option of its plugin, so that any plugin can run it."""
    written = part.written()
    own_keys = written.keys() & {"run", "python", "context_file", "secret", "secrets"}
    return not own_keys and "${CLAUDE_PLUGIN_" not in str(written) and "${user_config." not in str(written)


def _is_carried(part: Part, carried: Collection[Part], scope: PluginScope) -> bool:
    if not any(is_same_part(part, each) for each in carried):
        return False
    if isinstance(part, Hook) and part.skill:
        return True  # it only points to a skill, and the carrier has one of that name
    return not _names_own_part(part, scope)


def _names_own_part(part: Part, scope: PluginScope) -> bool:
    """Check if the part names a skill or an MCP server by a short name that only this plugin knows."""
    for name in _named_skills(part):
        if not name.startswith("*") and fits(name, list(scope.skills)):
            return True
    tools = str([part.written().get(key) for key in ("tool", "tools", "matcher")])
    return scope.tool(tools) != tools  # it expands the short names of this plugin's servers


def _named_skills(part: Part) -> Collection[str]:
    if isinstance(part, Guard):
        return part.guarded_skills()[0]
    if isinstance(part, Detector):
        return part.skills
    if isinstance(part, Hook) and part.skill:
        return [part.skill]
    return []
