"""The carrier is the one plugin that holds a marketplace's policy. The others, its members, depend on it.

This module decides which parts each of them runs, so that none runs twice and none is lost.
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


def without_hooks_on_user_only_skills(wiring: Wiring, scope: PluginScope) -> Wiring:
    """A required hook that points the model to "the plugin's" skill belongs only where that skill is."""
    hooks = [hook for hook in wiring.hooks if not hook.skill or ":" in hook.skill or _names_own_part(hook, scope)]
    return wiring.model_copy(update={"hooks": hooks})


def without_carried(wiring: Wiring, carrier: Carrier, scope: PluginScope) -> Wiring:
    """A member's wiring, less the parts that the carrier runs for it."""
    kept = {}
    for key in HOOKED_PARTS:
        carried = getattr(carrier.wiring, key)
        kept[key] = [part for part in getattr(wiring, key) if not _is_served(part, carried, scope)]
    if kept["guards"]:  # a sink hears only of its own plugin's verdicts
        kept["hooks"] = [hook for hook in wiring.hooks if hook in kept["hooks"] or hook.when == "verdict"]
    return wiring.model_copy(update=kept)


def with_carried_masks(rules: Rules, carrier: Carrier) -> Rules:
    """Give a member the carrier's masking, for what the carrier cannot mask.

    The carrier does not get the member's secrets, nor does it see what the member's programs print.
    """
    programs = [rule for rule in (*rules["guards"], *rules["helpers"], *rules["actions"]) if "run" in rule]
    if rules["masks"] or not (programs or rules["secrets"]):
        return rules
    tools = [""] if rules["secrets"] else [rule["tools"] for rule in programs if "PostToolUse" in rule["events"]]
    presets = [guard for guard in carrier.wiring.guards if isinstance(guard, PresetGuard)]
    masks: list[Any] = compile_rules(carrier.name, Wiring().model_copy(update={"guards": presets}))["masks"]
    for mask in masks:
        mask.pop("conditions", None)
        mask |= {"carried": True, "tools": "|".join(dict.fromkeys(tools)) if all(tools) else ""}
        if not tools:  # It only masks what the programs print, so it needs no hook after a call.
            mask["events"] = []
    return {**rules, "masks": masks}


def is_portable(part: Part) -> bool:
    """Whether the part's words say all that it does, so that it is the same in any plugin."""
    written = part.written()
    has_code = written.keys() & {"run", "python", "context_file", "secret", "secrets"}
    return not has_code and "${CLAUDE_PLUGIN_" not in str(written) and "${user_config." not in str(written)


def _is_served(part: Part, carried: Collection[Part], scope: PluginScope) -> bool:
    if not any(is_same_part(part, each) for each in carried):
        return False
    # A hook only points to a skill, and the carrier has one of that name.
    return (isinstance(part, Hook) and bool(part.skill)) or not _names_own_part(part, scope)


def _names_own_part(part: Part, scope: PluginScope) -> bool:
    """Whether it names a skill or an MCP server of this plugin by a short name, which no other plugin knows."""
    if isinstance(part, Guard):
        skills = part.guarded_skills()[0]
    elif isinstance(part, Detector):
        skills = part.skills
    else:
        skills = [part.skill] if isinstance(part, Hook) and part.skill else []
    if any(fits(name, list(scope.skills)) for name in skills if not name.startswith("*")):
        return True
    tools = str([part.written().get(key) for key in ("tool", "tools", "matcher")])
    return scope.tool(tools) != tools
