"""Copies a plugin's hand-written hooks into the hooks files of Codex and Copilot CLI.

Once such an agent has a hooks file of its own, it no longer reads Claude Code's. Codex drops a
whole file over one value that it does not expect, so only what the agent understands is copied.
"""

import math
from collections.abc import Iterator
from typing import Any

from plugsmith.host.other_agents import OtherAgent
from plugsmith.layout import RUNTIME

# The keys of a handler that are copied, each only if its value has this type.
_COPIED_KEYS = {
    "type": str,
    "command": str,
    "url": str,
    "statusMessage": str,
    "async": bool,
    "headers": dict,
    "allowedEnvVars": list,
}
_CLAUDE_CODE_ONLY_KEYS = ("if", "args", "asyncRewake")
_MAX_SECONDS = 24 * 60 * 60

EventGroups = list[tuple[str, Any]]  # pairs of an event and a matcher group


def matcher_groups(events: object) -> Iterator[tuple[str, Any]]:
    """Yield `(event, group)` for each matcher group of a "hooks" object. Skip what is malformed."""
    if not isinstance(events, dict):
        return
    for event, groups in events.items():
        if isinstance(groups, list):
            for group in groups:
                yield event, group


def copy_groups(agent: OtherAgent, groups: EventGroups) -> EventGroups:
    """Copy the matcher groups with just those handlers that the agent can run."""
    copies = []
    for event, group in groups:
        if event not in agent.events or not isinstance(group, dict):
            continue
        if not isinstance(group.get("hooks"), list):
            continue
        handlers = [each for each in group["hooks"] if can_run(agent, each)]
        if not handlers:
            continue
        copy: dict[str, Any] = {}
        if isinstance(group.get("matcher"), str):
            copy["matcher"] = group["matcher"]
        copy["hooks"] = [_copy_handler(agent, event, each) for each in handlers]
        copies.append((event, copy))
    return copies


def can_run(agent: OtherAgent, handler: object) -> bool:
    """Say whether the agent would run a hand-written handler as it is meant."""
    if not isinstance(handler, dict) or handler.get("type") not in agent.handler_types:
        return False
    key = "command" if handler["type"] == "command" else "url"
    target = handler.get(key)
    if not isinstance(target, str) or RUNTIME in target.replace("\\", "/"):
        return False
    return handler.keys().isdisjoint(_CLAUDE_CODE_ONLY_KEYS)


def _copy_handler(agent: OtherAgent, event: str, handler: dict[str, Any]) -> dict[str, Any]:
    copy: dict[str, Any] = {}
    for key, value in handler.items():
        if key in _COPIED_KEYS and isinstance(value, _COPIED_KEYS[key]):
            copy[key] = value
    timeout = handler.get("timeout")
    if isinstance(timeout, int | float) and timeout > 0:
        copy["timeout"] = math.ceil(min(timeout, agent.most_seconds.get(event, _MAX_SECONDS)))
    if handler.get("onFailure") == "block" and event == "PreToolUse":
        copy["onFailure"] = "block"
    return copy
